//! The models' textures: each image once, in one atlas of exact texels or one of compressed blocks.
//!
//! Every mip level is a tile of its own, and shaders wrap and blend them. So an image of any size
//! keeps its texels, and takes no more room than they do.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use throng_asset::Model;
use throng_asset::data::blocks::BLOCK_SIDE;
use throng_gpu::internal::{Recorder, TooLarge};

use super::growth::{GrowingTexture, with_spare};
use super::image::{Format, Image};
use super::packer::{Packer, Tile, area, padded};
use super::transfer::{Region, Transfer};

/// A fingerprint, and which of the images with it this is.
pub(super) type ImageId = (u64, u32);

/// The exact one is first.
pub(super) fn atlas_index(format: Format) -> usize {
    usize::from(format != Format::Rgba8)
}

pub(super) struct Atlas {
    format: Format,
    pub packer: Packer,
    pub texture: GrowingTexture,
    /// On the GPU.
    capacity_texels: u64,
}

/// An image, and where it lies.
pub(super) struct Shared {
    /// One for each texture that has it. Any of them gives its texels.
    users: Vec<Image>,
    /// By mip level, as far as they have been placed.
    pub tiles: Vec<Tile>,
    sent_mips: u32,
    sent_rows: u32,
}

impl Shared {
    pub fn image(&self) -> &Image {
        &self.users[0]
    }

    /// What is left to take of the upload budget, or a little less.
    pub fn unsent_bytes(&self) -> u64 {
        let image = self.image();
        let strips = |mip: u32| {
            let sent = if mip == self.sent_mips { self.sent_rows } else { 0 };
            u64::from((image.mip_size(mip)[1] - sent) / BLOCK_SIDE)
        };
        (self.sent_mips..image.mip_count).map(|mip| strips(mip) * image.strip_bytes(mip)).sum()
    }
}

pub(super) struct Textures {
    pub atlases: [Atlas; 2],
    pub images: BTreeMap<ImageId, Shared>,
}

impl Textures {
    pub fn new(device: &wgpu::Device) -> Self {
        let layered = wgpu::TextureViewDimension::D2Array;
        let atlas = |label: &'static str, format: Format| Atlas {
            format,
            packer: Packer::new(&device.limits()),
            texture: GrowingTexture::new(device, label, format.texture_format(), layered),
            capacity_texels: 0,
        };
        let exact = atlas("Textures::exact", Format::Rgba8);
        let compressed = atlas("Textures::compressed", Format::compressed(device.features()));
        Self { atlases: [exact, compressed], images: BTreeMap::new() }
    }

    /// Notes that a model uses its images, and gives the id of each of its textures.
    pub fn acquire(&mut self, model: &Model) -> Vec<(ImageId, Image)> {
        let images = Image::all_of(model, self.atlases[1].format).into_iter();
        let acquire = |image: Image| {
            let print = image.fingerprint();
            let mut alike = self.images.range((print, 0)..=(print, u32::MAX));
            let unused = (print, alike.clone().next_back().map_or(0, |((_, nth), _)| nth + 1));
            let id = alike
                .find(|(_, held)| held.image().looks_like(&image))
                .map_or(unused, |(&id, _)| id);
            let empty = Shared { users: Vec::new(), tiles: Vec::new(), sent_mips: 0, sent_rows: 0 };
            self.images.entry(id).or_insert(empty).users.push(image.clone());
            (id, image)
        };
        images.map(acquire).collect()
    }

    /// Undoes [`Self::acquire`] for one texture.
    pub fn release(&mut self, id: ImageId, image: &Image) {
        let shared = self.images.get_mut(&id).expect("an image outlives its users");
        let user = shared.users.iter().position(|user| user.is(image));
        shared.users.swap_remove(user.expect("each user is listed"));
        if shared.users.is_empty() {
            let packer = &mut self.atlases[atlas_index(image.format)].packer;
            shared.tiles.drain(..).for_each(|tile| packer.free(tile));
            self.images.remove(&id);
        }
    }

    /// Finds a tile for every mip level that has none.
    pub fn place(&mut self) -> Result<(), TooLarge> {
        let mut unplaced = Vec::new();
        for (&id, shared) in &self.images {
            let mips = shared.tiles.len() as u32..shared.image().mip_count;
            unplaced.extend(mips.map(|mip| (id, shared.image().mip_size(mip))));
        }
        let mut texels = self.atlases.each_ref().map(|atlas| atlas.packer.used_texels);
        for (id, size) in &unplaced {
            texels[atlas_index(self.images[id].image().format)] += area(padded(*size));
        }
        self.atlases.iter_mut().zip(texels).for_each(|(atlas, all)| atlas.packer.expect(all));
        // The sort is stable, so an image's mip levels stay in their order.
        unplaced.sort_by_key(|&(_, size)| Reverse(area(size)));
        for (id, size) in unplaced {
            let shared = self.images.get_mut(&id).expect("it was just listed");
            let packer = &mut self.atlases[atlas_index(shared.image().format)].packer;
            shared.tiles.push(packer.allocate(size)?);
        }
        Ok(())
    }

    /// Has the GPU hold all that has been placed or reserved.
    pub fn grow(&mut self, recorder: &mut Recorder<'_>) {
        for Atlas { packer, texture, capacity_texels, .. } in &mut self.atlases {
            if packer.capacity_texels() > *capacity_texels {
                packer.reserve(with_spare(*capacity_texels), [0; 2]);
                *capacity_texels = packer.capacity_texels();
                texture.grow(recorder, packer.extent());
            }
        }
    }

    /// Sends as much of an image as the budget allows, and says whether all has now gone.
    pub fn upload(&mut self, transfer: &mut Transfer<'_>, id: ImageId) -> bool {
        let shared = self.images.get_mut(&id).expect("an image outlives its users");
        let Shared { users, tiles, sent_mips, sent_rows } = shared;
        let image = &users[0];
        for mip in *sent_mips..image.mip_count {
            let region = Region {
                texture: self.atlases[atlas_index(image.format)].texture.view.texture(),
                origin: tiles[mip as usize].origin,
                size: image.mip_size(mip),
                strip_rows: BLOCK_SIDE,
                strip_bytes: image.strip_bytes(mip),
            };
            if !transfer.texture(&region, sent_rows, |rows| image.rows(mip, rows)) {
                return false;
            }
            (*sent_mips, *sent_rows) = (mip + 1, 0);
        }
        true
    }

    pub fn used_bytes(&self) -> u64 {
        self.atlases.iter().map(|atlas| atlas.format.bytes_of(atlas.packer.used_texels)).sum()
    }

    pub fn capacity_bytes(&self) -> u64 {
        self.atlases.iter().map(|atlas| atlas.format.bytes_of(atlas.capacity_texels)).sum()
    }
}
