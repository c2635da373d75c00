//! How much of each pool and atlas some models take.

use throng_asset::Model;

use super::clusters::Clusters;
use super::image::{Format, Image};
use super::mesh::{MeshLayout, weld};
use super::packer::{area, enclosing, padded};
use super::pools::Pool;
use super::records::word_count;
use super::textures::atlas_index;
use crate::api::ModelMemory;

#[derive(Clone, Copy, Default)]
pub(super) struct Room {
    /// By [`Pool`].
    pub lengths: [u64; Pool::ALL.len()],
    /// By atlas.
    pub texels: [u64; 2],
    pub largest_tiles: [[u32; 2]; 2],
    texture_bytes: u64,
}

impl Room {
    /// Adds a model, as if it shared no image with another.
    pub fn add(&mut self, model: &Model, features: wgpu::Features) {
        let (data, layout) = (model.data(), MeshLayout::of(model.data()));
        let words = word_count(data, &Clusters::of(data, &weld(data)));
        for pool in Pool::ALL {
            self.lengths[pool as usize] += pool.need(data, &layout).unwrap_or(words);
        }
        let images = Image::all_of(model, Format::compressed(features));
        for (index, image) in images.iter().enumerate() {
            if images[..index].iter().any(|earlier| earlier.looks_like(image)) {
                continue;
            }
            let atlas = atlas_index(image.format);
            let texels: u64 =
                (0..image.mip_count).map(|mip| area(padded(image.mip_size(mip)))).sum();
            self.texels[atlas] += texels;
            self.texture_bytes += image.format.bytes_of(texels);
            self.largest_tiles[atlas] = enclosing(self.largest_tiles[atlas], image.mip_size(0));
        }
    }

    pub fn memory(&self) -> ModelMemory {
        let [vertices, indices, bone_rows, words] =
            Pool::ALL.map(|pool| self.lengths[pool as usize] * pool.unit_bytes());
        ModelMemory {
            mesh_bytes: vertices + indices + words,
            bone_texture_bytes: bone_rows,
            texture_bytes: self.texture_bytes,
        }
    }
}

impl ModelMemory {
    /// What a model takes on a device with these features. It needs no device.
    pub fn of(model: &Model, features: wgpu::Features) -> Self {
        let mut room = Room::default();
        room.add(model, features);
        room.memory()
    }
}
