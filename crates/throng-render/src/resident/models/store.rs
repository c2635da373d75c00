//! A set of pools and atlases, and the models that lie in them or are on their way.

use std::collections::BTreeSet;

use throng_asset::Model;
use throng_gpu::internal::TooLarge;

use super::clusters::Clusters;
use super::image::Image;
use super::mesh::{MeshLayout, weld};
use super::pools::{Claims, Pool, Pools, Staged};
use super::records::{self, Words};
use super::room::Room;
use super::textures::{ImageId, Textures};
use super::transfer::Transfer;
use super::{long_vertices, wardrobe};
use crate::abi::MATRICES_PER_ROW;

/// Building a vertex's clusters and records takes about as long as sending this many bytes.
const BUILD_BYTES_PER_VERTEX: u64 = 2048;

/// A model that has a place on the GPU.
pub(crate) struct ResidentModel {
    pub model: Model,
    pub mesh: MeshLayout,
    claims: Claims,
    images: Vec<(ImageId, Image)>,
    progress: Progress,
}

enum Progress {
    Waiting,
    /// With its welded vertices.
    Clustered(Vec<u32>, Clusters),
    Sending(Box<Staged>),
    Whole,
}

impl ResidentModel {
    /// Of its records in the tables.
    pub fn address(&self) -> u32 {
        self.claims.start(Pool::Words) as u32
    }

    pub fn first_vertex(&self) -> u32 {
        self.claims.start(Pool::Vertices) as u32
    }

    pub fn first_index(&self) -> u32 {
        self.claims.start(Pool::Indices) as u32
    }

    /// Clones of a model share their data, and so are the same.
    pub fn is(&self, model: &Model) -> bool {
        std::ptr::eq(self.model.data(), model.data())
    }
}

pub(super) struct Store {
    pub pools: Pools,
    pub textures: Textures,
    /// By the crowd's model index.
    models: Vec<Option<ResidentModel>>,
    /// Indices of those that are not whole, in the order that they are sent.
    pub queue: Vec<usize>,
    /// A new store might hold the same models in less room.
    pub has_holes: bool,
    is_placed: bool,
}

impl Store {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            pools: Pools::new(device),
            textures: Textures::new(device),
            models: Vec::new(),
            queue: Vec::new(),
            has_holes: false,
            is_placed: true,
        }
    }

    /// The model with this index, if all of it is on the GPU.
    pub fn whole(&self, index: usize) -> Option<&ResidentModel> {
        self.models.get(index)?.as_ref().filter(|it| matches!(it.progress, Progress::Whole))
    }

    /// Lets go of the models that are not wanted, and queues those that are new.
    pub fn follow(&mut self, wanted: &[Option<Model>]) {
        let mut retired = Vec::from_iter(self.models.drain(wanted.len().min(self.models.len())..));
        self.models.resize_with(wanted.len(), || None);
        self.queue.retain(|&index| index < wanted.len());
        for (index, (held, wanted)) in self.models.iter_mut().zip(wanted).enumerate() {
            if let Some(old) =
                held.take_if(|held| wanted.as_ref().is_none_or(|model| !held.is(model)))
            {
                retired.push(Some(old));
                self.queue.retain(|&queued| queued != index);
            }
            if let (None, Some(model)) = (&held, wanted) {
                *held = Some(ResidentModel {
                    model: model.clone(),
                    mesh: MeshLayout::of(model.data()),
                    claims: Claims::default(),
                    images: self.textures.acquire(model),
                    progress: Progress::Waiting,
                });
                self.queue.push(index);
                self.is_placed = false;
            }
        }
        // Only now, so that an image which a new model has too stays where it is.
        for old in retired.into_iter().flatten() {
            self.pools.release(old.claims);
            old.images.iter().for_each(|(id, image)| self.textures.release(*id, image));
            self.has_holes = true;
        }
    }

    pub fn reserve(&mut self, room: &Room) {
        // Models of several sizes that come and go never pack perfectly.
        let with_slack = |amount: u64| amount + amount / 8;
        self.pools.reserve(room.lengths.map(with_slack));
        for (index, atlas) in self.textures.atlases.iter_mut().enumerate() {
            atlas.packer.reserve(with_slack(room.texels[index]), room.largest_tiles[index]);
        }
    }

    /// Sends as much as the budget allows, up to `pace_bytes`, and gives the number of models that
    /// became whole. Building meshes counts against the budget, but not against the pace.
    pub fn upload(
        &mut self,
        transfer: &mut Transfer<'_>,
        pace_bytes: u64,
    ) -> Result<usize, TooLarge> {
        let staged = self.place().and_then(|()| self.stage(transfer.bytes_left, pace_bytes));
        self.pools.grow(&mut transfer.recorder);
        self.textures.grow(&mut transfer.recorder);
        let held_back =
            staged?.min(transfer.bytes_left).max(transfer.bytes_left.saturating_sub(pace_bytes));
        transfer.bytes_left -= held_back;

        let Self { pools, textures, models, queue, .. } = self;
        let finish = |&&index: &&usize| {
            let resident = models[index].as_mut().expect("only held models are queued");
            let ResidentModel { model, claims, images, progress, .. } = resident;
            let Progress::Sending(staged) = progress else { return false };
            let is_whole = images.iter().all(|&(id, _)| textures.upload(transfer, id))
                && pools.upload(transfer, model.data(), claims, staged);
            if is_whole {
                *progress = Progress::Whole;
            }
            is_whole
        };
        let finished = queue.iter().take_while(finish).count();
        queue.drain(..finished);
        transfer.bytes_left += held_back;
        Ok(finished)
    }

    /// Finds room for all the queued models at once, so that each pool grows at most once.
    fn place(&mut self) -> Result<(), TooLarge> {
        if self.is_placed {
            return Ok(());
        }
        for ResidentModel { model, mesh, claims, .. } in self.models.iter_mut().flatten() {
            for pool in Pool::ALL {
                if let Some(length) = pool.need(model.data(), mesh) {
                    self.pools.claim(claims, pool, length)?;
                }
            }
        }
        self.textures.place()?;
        self.is_placed = true;
        Ok(())
    }

    /// Builds the meshes and records of the models that this budget reaches, and of no others:
    /// that takes longer than sending them does. Gives the share of the budget that this took.
    fn stage(&mut self, budget_bytes: u64, mut pace_bytes: u64) -> Result<u64, TooLarge> {
        let (mut counted, mut bytes_left, mut built_bytes) = (BTreeSet::new(), budget_bytes, 0);
        for &index in &self.queue {
            if bytes_left == 0 || pace_bytes == 0 {
                break;
            }
            let resident = self.models[index].as_mut().expect("only held models are queued");
            let data = resident.model.data();
            let images =
                Vec::from_iter(resident.images.iter().map(|(id, _)| &self.textures.images[id]));
            if matches!(resident.progress, Progress::Waiting | Progress::Clustered(..)) {
                let build_bytes = BUILD_BYTES_PER_VERTEX * data.vertices.len() as u64;
                // One that is over the budget gets two frames to itself.
                let is_over = build_bytes > bytes_left;
                if is_over && bytes_left < budget_bytes {
                    break;
                }
                bytes_left = bytes_left.saturating_sub(build_bytes);
                built_bytes += build_bytes;
                let (welded, clusters) =
                    match std::mem::replace(&mut resident.progress, Progress::Waiting) {
                        Progress::Clustered(welded, clusters) => (welded, clusters),
                        _ => {
                            let welded = weld(data);
                            let clusters = Clusters::of(data, &welded);
                            if is_over {
                                resident.progress = Progress::Clustered(welded, clusters);
                                break;
                            }
                            (welded, clusters)
                        }
                    };
                let word_count = records::word_count(data, &clusters);
                self.pools.claim(&mut resident.claims, Pool::Words, word_count)?;

                let address = resident.address();
                let mut words = Words::with_header(data, address, word_count);
                let mut vertices = long_vertices::push(&mut words, data);
                wardrobe::push_colors(&mut words, data, &mut vertices);
                let first_matrix = resident.claims.start(Pool::BoneRows) as u32 * MATRICES_PER_ROW;
                let words =
                    records::finish(words, data, first_matrix, &images, (&clusters, &vertices));
                let mesh = resident.mesh.fill(data, (&vertices, &welded), index as u32, address);
                resident.progress = Progress::Sending(Box::new(Staged::new(mesh, words)));
            }
            if let Progress::Sending(staged) = &resident.progress {
                let uncounted = resident.images.iter().filter(|(id, _)| counted.insert(*id));
                let texture_bytes: u64 =
                    uncounted.map(|(id, _)| self.textures.images[id].unsent_bytes()).sum();
                let unsent_bytes = staged.unsent_bytes(data) + texture_bytes;
                bytes_left = bytes_left.saturating_sub(unsent_bytes);
                pace_bytes = pace_bytes.saturating_sub(unsent_bytes);
            }
        }
        Ok(built_bytes)
    }

    pub fn used_bytes(&self) -> u64 {
        self.pools.used_bytes() + self.textures.used_bytes()
    }

    pub fn capacity_bytes(&self) -> u64 {
        self.pools.capacity_bytes() + self.textures.capacity_bytes()
    }
}
