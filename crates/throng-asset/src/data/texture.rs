//! Textures: their sizes, their mip levels and how their texels are stored.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::blocks::{self, BLOCK_SIDE};
use super::{ModelData, Span};

/// The largest width or height of a texture.
pub const MAX_TEXTURE_SIDE: u32 = 2048;

/// An image with a full chain of mip levels. The first row is at V = 0.
///
/// A texel of level `m` is the mean of a square of `2^m` texels of the image. So where a size does
/// not halve evenly it is rounded up, and the last row or column reaches past the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextureData {
    /// The side of the smallest square that holds it and is a power of two.
    pub side: u32,
    /// True for colours, false for data such as normals.
    pub srgb: bool,
    /// Its place in the model's texels, or in its blocks.
    pub texels: Span,
    /// Width and height, up to [`MAX_TEXTURE_SIDE`].
    #[serde(skip)]
    pub size: [u32; 2],
    /// Which of the model's arrays holds it.
    #[serde(skip)]
    pub storage: Storage,
}

/// How a texture's texels are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Storage {
    /// Exactly.
    #[default]
    Rgba8,
    /// As BC7 blocks.
    Bc7 {
        /// Whether it is opaque, and stays close when its blocks are made into ETC2.
        allows_etc2: bool,
    },
}

impl TextureData {
    /// An uncompressed texture of this width and height, whose mip levels lie at `texels`.
    pub fn new(size: [u32; 2], srgb: bool, texels: Span) -> Self {
        let side = size[0].max(size[1]).next_power_of_two();
        Self { side, srgb, texels, size, storage: Storage::Rgba8 }
    }

    /// Number of mip levels, down to one texel.
    pub fn mip_count(&self) -> u32 {
        self.side.ilog2() + 1
    }

    /// The width and height of one mip level.
    pub fn mip_size(&self, mip: u32) -> [u32; 2] {
        self.size.map(|texels| texels.div_ceil(1 << mip))
    }

    /// Where one mip level lies in the model's texels, or in its blocks.
    pub fn mip_range(&self, mip: u32) -> Range<usize> {
        let unit = if self.storage == Storage::Rgba8 { 1 } else { BLOCK_SIDE };
        let length = |mip: u32| -> usize {
            self.mip_size(mip).map(|texels| texels.div_ceil(unit) as usize).iter().product()
        };
        let start = self.texels.first as usize + (0..mip).map(length).sum::<usize>();
        start..start + length(mip)
    }
}

impl ModelData {
    /// One mip level of a texture as RGBA8, row by row.
    pub fn mip_texels(&self, texture: &TextureData, mip: u32) -> Cow<'_, [[u8; 4]]> {
        self.texel_rows(texture, mip, 0..texture.mip_size(mip)[1])
    }

    /// One of those texels, by its column and row.
    pub fn texel(&self, texture: &TextureData, mip: u32, [x, y]: [u32; 2]) -> [u8; 4] {
        let (first, [width, _]) = (texture.mip_range(mip).start, texture.mip_size(mip));
        if texture.storage == Storage::Rgba8 {
            return self.texels[first + (y * width + x) as usize];
        }
        let block = &self.blocks[first + (y / 4 * width.div_ceil(4) + x / 4) as usize];
        blocks::decode_bc7(block)[(y % 4 * 4 + x % 4) as usize]
    }

    /// Some rows of them, from a multiple of four on.
    pub fn texel_rows(
        &self,
        texture: &TextureData,
        mip: u32,
        rows: Range<u32>,
    ) -> Cow<'_, [[u8; 4]]> {
        let width = texture.mip_size(mip)[0];
        if texture.storage != Storage::Rgba8 {
            let size = [width, rows.len() as u32];
            return blocks::join(self.block_rows(texture, mip, rows), size, blocks::decode_bc7)
                .into();
        }
        let [start, end] = [rows.start, rows.end].map(|row| (row * width) as usize);
        self.texels[texture.mip_range(mip)][start..end].into()
    }

    /// The blocks that hold those rows of a compressed texture.
    pub fn block_rows(
        &self,
        texture: &TextureData,
        mip: u32,
        rows: Range<u32>,
    ) -> &[blocks::Bc7Block] {
        let across = texture.mip_size(mip)[0].div_ceil(BLOCK_SIDE);
        let [start, end] =
            [rows.start, rows.end].map(|row| (row.div_ceil(BLOCK_SIDE) * across) as usize);
        &self.blocks[texture.mip_range(mip)][start..end]
    }
}
