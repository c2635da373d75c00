//! The models on the GPU: meshes, bone matrices, textures and their tables.
//!
//! They share a few buffers and textures, in which each has ranges that the next can use again.
//! Those grow by copies on the GPU. When they have stayed too large for a while, the models go
//! into a smaller set a little at a time, which then takes over.

mod clusters;
mod growth;
mod image;
mod long_vertices;
mod materials;
mod mesh;
mod packer;
mod pools;
mod ranges;
mod records;
mod room;
mod store;
mod textures;
mod transfer;
mod wardrobe;

use std::sync::Arc;

use throng_asset::Model;
use throng_asset::data::Facing;
use throng_crowd::sync::Update;
use throng_gpu::internal::{Binding, Recorder, Resources, TooLarge, Uploader};

use crate::abi::{COPY_SHIFT, MAX_LODS, VertexFeatures};
use crate::api::Result;
pub(crate) use pools::Pools;
pub(crate) use ranges::Ranges;
use room::Room;
use store::{ResidentModel, Store};
use transfer::{MIN_BUDGET_BYTES, Transfer};

const MAX_MODELS: u32 = (1 << COPY_SHIFT) / MAX_LODS;
/// Frames for which spare room is kept, in case more models come.
const IDLE_FRAMES: u32 = 120;
/// Frames that the move to a smaller store is spread over, unless the budget makes it more.
const MOVE_FRAMES: u64 = 120;
const MIN_MOVE_BYTES: u64 = 1 << 20;
/// Less spare room than this is not worth a move.
const NEGLIGIBLE_BYTES: u64 = 256 << 10;

pub(crate) struct Models {
    /// By the crowd's model index. It is shared with statistics that arrive after it has changed.
    pub wanted: Arc<[Option<Model>]>,
    pub has_cutouts: bool,
    pub vertex_features: VertexFeatures,
    pub most_triangles: usize,
    /// Changes when addresses in the tables lose their meaning.
    pub epoch: u64,
    /// Changes whenever a model becomes whole, goes or moves.
    pub version: u64,
    pub budget_bytes: u64,
    store: Store,
    /// The smaller store that the models are moving to.
    successor: Option<Store>,
    reserved: Room,
    /// The crowd's.
    layout_version: Option<u64>,
    sparse_frames: u32,
    frame_bytes: u64,
    /// Its own, so that the statistics can tell models from units.
    uploader: Uploader,
    sampler: wgpu::Sampler,
    device: wgpu::Device,
}

impl Models {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            wanted: Arc::default(),
            has_cutouts: false,
            vertex_features: VertexFeatures::default(),
            most_triangles: 0,
            epoch: 0,
            version: 0,
            budget_bytes: u64::MAX,
            store: Store::new(device),
            successor: None,
            reserved: Room::default(),
            layout_version: None,
            sparse_frames: 0,
            frame_bytes: 0,
            uploader: Uploader::default(),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("Models::sampler"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
            device: device.clone(),
        }
    }

    /// The model with this index, if all of it is on the GPU.
    pub fn whole(&self, index: usize) -> Option<&ResidentModel> {
        self.store.whole(index)
    }

    /// Indices of those that are not whole yet.
    pub fn loading(&self) -> &[usize] {
        &self.store.queue
    }

    pub fn pools(&self) -> &Pools {
        &self.store.pools
    }

    pub fn pools_mut(&mut self) -> &mut Pools {
        &mut self.store.pools
    }

    pub fn resources(&self) -> Resources<'_> {
        let (pools, [exact, compressed]) = (&self.store.pools, &self.store.textures.atlases);
        Resources::default()
            .with(Binding::Tables, &pools.tables)
            .with(Binding::BoneTexture, &pools.bones.view)
            .with(Binding::ExactColors, &exact.texture.view)
            .with(Binding::ExactData, &exact.texture.plain_view)
            .with(Binding::CompressedColors, &compressed.texture.view)
            .with(Binding::CompressedData, &compressed.texture.plain_view)
            .with(Binding::TextureSampler, &self.sampler)
    }

    pub fn gpu_bytes(&self) -> u64 {
        let stores = std::iter::once(&self.store).chain(&self.successor);
        stores.map(|store| store.capacity_bytes() + store.pools.layout_bytes()).sum()
    }

    /// Keeps room for all of these at once, in place of any earlier ones.
    pub fn reserve<'a>(&mut self, models: impl IntoIterator<Item = &'a Model>) {
        self.store.has_holes |= self.reserved.memory().total_bytes() > 0;
        (self.reserved, self.successor) = (Room::default(), None);
        models.into_iter().for_each(|model| self.reserved.add(model, self.device.features()));
        self.store.reserve(&self.reserved);
    }

    /// Has the next [`Self::update`] upload everything.
    pub fn forget(&mut self) {
        self.replace_store(self.new_store());
    }

    /// Follows a crowd's models, and sends what is left of this frame's budget.
    pub fn update(&mut self, recorder: &mut Recorder<'_>, update: &Update<'_>) -> Result<()> {
        if update.is_first() || self.layout_version != Some(update.layout_version()) {
            self.follow(update)?;
        }
        let budget = self.budget_bytes.max(MIN_BUDGET_BYTES).saturating_sub(self.frame_bytes);
        let mut uploader = std::mem::take(&mut self.uploader);
        let is_paced = self.budget_bytes < self.reserved.memory().total_bytes();
        uploader.reserve(recorder.device, if is_paced { self.budget_bytes } else { 0 });
        let mut transfer =
            Transfer { recorder: recorder.with_uploader(&mut uploader), bytes_left: budget };
        let result = self.upload(&mut transfer);
        self.frame_bytes += budget - transfer.bytes_left;
        uploader.finish(recorder.encoder);
        self.uploader = uploader;
        Ok(result?)
    }

    /// Renews the budget, and gives what was taken of it.
    pub fn end_frame(&mut self) -> u64 {
        let needed = self.store.used_bytes().max(self.reserved.memory().total_bytes());
        let is_sparse = self.store.has_holes
            && self.store.capacity_bytes() > needed + needed / 2 + NEGLIGIBLE_BYTES;
        self.sparse_frames = if is_sparse { self.sparse_frames.saturating_add(1) } else { 0 };
        if self.sparse_frames < IDLE_FRAMES {
            self.successor = None;
        } else if self.successor.is_none() {
            self.successor = Some(self.new_store());
        }
        self.uploader.end_frame();
        std::mem::take(&mut self.frame_bytes)
    }

    fn follow(&mut self, update: &Update<'_>) -> Result<()> {
        TooLarge::check("the crowd, in models,", update.models().len() as u64, MAX_MODELS.into())?;
        self.layout_version = Some(update.layout_version());
        self.epoch += u64::from(update.is_first());
        let models = || update.models().map(|entry| entry.map(|(model, _)| model));
        let identity = |model: Option<&Model>| model.map(|model| std::ptr::from_ref(model.data()));
        if !models().map(identity).eq(self.wanted.iter().map(|model| identity(model.as_ref()))) {
            self.wanted = models().map(|model| model.cloned()).collect();
            self.version += 1;
            std::iter::once(&mut self.store)
                .chain(&mut self.successor)
                .for_each(|it| it.follow(&self.wanted));

            let levels =
                || self.wanted.iter().flatten().flat_map(|model| &model.data().meta.levels);
            self.has_cutouts =
                levels().flat_map(|level| &level.draws).any(|draw| draw.facing == Facing::Cutout);
            self.vertex_features = VertexFeatures::of(self.wanted.iter().flatten());
            self.most_triangles = levels().map(|level| level.triangle_count()).max().unwrap_or(0);
        }
        // Those that units are waiting for go first.
        if self.store.queue.len() > 1 {
            let mut is_unused = vec![true; self.wanted.len()];
            update.page_models().flatten().for_each(|index| is_unused[index] = false);
            self.store.queue.sort_by_key(|&index| is_unused[index]);
        }
        Ok(())
    }

    fn upload(&mut self, transfer: &mut Transfer<'_>) -> Result<(), TooLarge> {
        let finished = match self.store.upload(transfer, u64::MAX) {
            // At the device's limit, they may still fit without the holes.
            Err(_) if self.store.has_holes => {
                self.forget();
                self.store.upload(transfer, u64::MAX)
            }
            result => result,
        };
        self.version += finished? as u64;

        let Some(mut successor) = self.successor.take() else { return Ok(()) };
        let pace = (self.store.used_bytes() / MOVE_FRAMES).max(MIN_MOVE_BYTES);
        match successor.upload(transfer, pace) {
            Ok(_) if successor.queue.is_empty() => self.replace_store(successor),
            Ok(_) => self.successor = Some(successor),
            // They pack no better there.
            Err(_) => self.store.has_holes = false,
        }
        Ok(())
    }

    fn new_store(&self) -> Store {
        let mut store = Store::new(&self.device);
        store.reserve(&self.reserved);
        store.follow(&self.wanted);
        store
    }

    fn replace_store(&mut self, store: Store) {
        (self.store, self.successor, self.sparse_frames) = (store, None, 0);
        self.layout_version = None;
        self.epoch += 1;
        self.version += 1;
    }
}
