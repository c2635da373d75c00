//! Sizes past which a source is refused, so that a bad file cannot take all memory or time.
//!
//! `docs/baking.md` lists them.

use std::cell::Cell;

pub(crate) use throng_asset::data::MAX_CLIP_SECONDS;
use throng_asset::data::MAX_TEXTURE_SIDE;

use crate::error::{Checked, ensure};

/// Bytes in any one file that is read, and in all the buffers that one refers to.
pub(crate) const MAX_FILE_BYTES: usize = 1 << 30;
/// Bytes in a recipe.
pub(crate) const MAX_RECIPE_BYTES: usize = 4 << 20;
/// Objects in a file's JSON. Parsed, one takes hundreds of bytes.
pub(crate) const MAX_JSON_OBJECTS: usize = 1_500_000;
/// Arrays and values in a file's JSON.
pub(crate) const MAX_JSON_VALUES: usize = 10_000_000;
/// Primitives and their morph targets, counting each use of a mesh.
pub(crate) const MAX_PRIMITIVES: usize = 1_000_000;
/// Bytes of encoded images and decompressed geometry together.
pub(crate) const MAX_DECODED_BYTES: usize = 512 << 20;
/// Numbers read from all accessors together, counting each use.
pub(crate) const MAX_NUMBERS: usize = 100_000_000;
/// Vertices, and likewise triangles, counting each use of a mesh.
pub(crate) const MAX_MESH_ELEMENTS: usize = 4_000_000;
/// Nodes in a file.
pub(crate) const MAX_NODES: usize = 100_000;
/// Keys in all clips of a file, once steps and cubics are written as lines.
pub(crate) const MAX_KEYS: usize = 20_000_000;
/// Matrices in the bone texture, at 24 bytes each.
pub(crate) const MAX_MATRICES: usize = 1 << 24;
/// Either side of a source image, in pixels.
pub(crate) const MAX_IMAGE_SIDE: u32 = 16_384;
/// Pixels in all the images of a file.
pub(crate) const MAX_PIXELS: usize = 1 << 31;
/// Texels of all baked textures with their mip levels, at 4 bytes each.
pub(crate) const MAX_TEXELS: usize = 1 << 27;
/// The brightest light that a half-float target holds.
pub(crate) const MAX_EMISSIVE: f32 = 65504.0;
/// What ufbx may hold while it reads a file, and likewise of its result.
#[cfg(feature = "fbx")]
pub(crate) const MAX_FBX_MEMORY_BYTES: usize = 1 << 30;
/// Files that one folder or pattern of clips stands for.
pub(crate) const MAX_CLIP_FILES: usize = 4096;
/// `[[region]]` entries in a recipe.
pub(crate) const MAX_REGION_ENTRIES: usize = 64;
/// Names under `KHR_materials_variants`. Each primitive has a place for every one.
pub(crate) const MAX_VARIANTS: usize = 64;
/// What `texture_size` may be.
pub(crate) const TEXTURE_SIDES: [u32; 7] = [32, 64, 128, 256, 512, 1024, MAX_TEXTURE_SIDE];
/// The highest fixed frame rate.
pub(crate) const MAX_FPS: f32 = 1000.0;

/// What is left of a limit on a whole file.
pub(crate) struct Budget {
    left: Cell<usize>,
    limit: usize,
    what: &'static str,
}

impl Budget {
    pub fn new(limit: usize, what: &'static str) -> Self {
        Self { left: Cell::new(limit), limit, what }
    }

    pub fn spend(&self, amount: usize) -> Checked<()> {
        let Self { left, limit, what } = self;
        ensure!(amount <= left.get(), TooLarge, "the file is over the limit of {limit} {what}");
        left.set(left.get() - amount);
        Ok(())
    }
}
