//! The models on the GPU: meshes, bone matrices, textures and their tables.
//!
//! Models are appended to shared buffers and textures. When one does not fit, or most of the room
//! holds removed models, everything is uploaded afresh, so the cost stays amortised and nothing
//! fragments.

mod clusters;
mod materials;
mod mesh;
mod pools;
mod records;

use std::sync::Arc;

use throng_asset::Model;
use throng_asset::data::Facing;
use throng_gpu::internal::{Recorder, TooLarge};

use crate::abi::{COPY_SHIFT, MAX_LODS, Word};
use crate::api::Result;
use mesh::MeshLayout;
use pools::Extents;
pub(crate) use pools::Pools;

const MAX_MODELS: u32 = (1 << COPY_SHIFT) / MAX_LODS;

/// A model that is on the GPU.
pub(crate) struct ResidentModel {
    pub model: Model,
    revision: u64,
    /// Of its records in the tables.
    pub address: u32,
    pub first_vertex: u32,
    pub first_index: u32,
    pub mesh: MeshLayout,
}

pub(crate) struct Models {
    /// By the crowd's model index.
    pub by_index: Vec<Option<ResidentModel>>,
    pub pools: Pools,
    /// The models' part of the tables.
    pub tables: Vec<Word>,
    /// How much of `tables` the GPU has.
    pub uploaded_words: usize,
    /// The same models, for statistics that arrive after they have changed.
    pub snapshot: Arc<[Option<Model>]>,
    pub has_cutouts: bool,
    /// Some vertex has more than four weights.
    pub has_wide_weights: bool,
    pub most_triangles: usize,
    /// Changes when addresses in the tables lose their meaning.
    pub epoch: u64,
    used: Extents,
    /// The software rasteriser's clusters are wanted.
    with_clusters: bool,
}

impl Models {
    pub fn new(device: &wgpu::Device, with_clusters: bool) -> Self {
        Self {
            by_index: Vec::new(),
            pools: Pools::new(device, Extents::default()),
            tables: Vec::new(),
            uploaded_words: 0,
            snapshot: Arc::default(),
            has_cutouts: false,
            has_wide_weights: false,
            most_triangles: 0,
            epoch: 0,
            used: Extents::default(),
            with_clusters,
        }
    }

    /// Forgets what it holds, so that the next [`Self::update`] uploads everything.
    pub fn forget(&mut self) {
        self.epoch += 1;
        self.by_index.clear();
        self.snapshot = Arc::default();
        self.tables.clear();
        self.uploaded_words = 0;
        self.used = Extents::default();
    }

    /// Makes the GPU hold these models, each with the number that tells it from any other.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        wanted: &[Option<(&Model, u64)>],
    ) -> Result<()> {
        let held = self
            .by_index
            .iter()
            .map(|resident| resident.as_ref().map(|resident| resident.revision));
        if held.eq(wanted.iter().map(|wanted| wanted.map(|(_, revision)| revision))) {
            return Ok(());
        }
        TooLarge::check("the crowd, in models,", wanted.len() as u64, MAX_MODELS.into())?;
        self.by_index.resize_with(wanted.len(), || None);
        let (mut living, mut added) = (Extents::default(), Extents::default());
        for (resident, wanted) in self.by_index.iter_mut().zip(wanted) {
            resident.take_if(|resident| {
                wanted.is_none_or(|(_, revision)| revision != resident.revision)
            });
            let extents = wanted.map(|(model, _)| Extents::of(model)).unwrap_or_default();
            living += extents;
            if resident.is_none() {
                added += extents;
            }
        }

        let is_first = self.used == Extents::default();
        if !(self.used + added).fits(&self.pools.capacity)
            || living.bytes() * 3 < self.pools.capacity.bytes()
        {
            let capacity = living.capacity(&recorder.device.limits(), !is_first)?;
            self.forget();
            self.by_index.resize_with(wanted.len(), || None);
            self.pools = Pools::new(recorder.device, capacity);
        }
        for (index, wanted) in wanted.iter().enumerate() {
            if let (Some((model, revision)), None) = (wanted, &self.by_index[index]) {
                self.by_index[index] = Some(self.append(recorder.queue, index, model, *revision));
            }
        }

        self.snapshot =
            wanted.iter().map(|wanted| wanted.map(|(model, _)| model.clone())).collect();
        let levels = || wanted.iter().flatten().flat_map(|(model, _)| &model.data().meta.levels);
        self.has_cutouts =
            levels().flat_map(|level| &level.draws).any(|draw| draw.facing == Facing::Cutout);
        self.has_wide_weights = levels().any(|level| level.weights > 4);
        self.most_triangles = levels().map(|level| level.triangle_count()).max().unwrap_or(0);
        Ok(())
    }

    fn append(
        &mut self,
        queue: &wgpu::Queue,
        index: usize,
        model: &Model,
        revision: u64,
    ) -> ResidentModel {
        let (data, place) = (model.data(), self.used);
        let vertices = mesh::push_wide_weights(&mut self.tables, data);
        let (mesh, address) = (MeshLayout::of(data), self.tables.len() as u32);
        records::push_model(
            &mut self.tables,
            data,
            &place,
            self.with_clusters.then_some(&vertices),
        );
        self.pools.upload(queue, data, &place, &mesh.fill(data, &vertices, index as u32, address));
        self.used += Extents::of(model);
        ResidentModel {
            model: model.clone(),
            revision,
            address,
            first_vertex: place.vertices as u32,
            first_index: place.indices as u32,
            mesh,
        }
    }
}
