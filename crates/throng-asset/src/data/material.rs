//! Materials and textures.

use serde::{Deserialize, Serialize};

use super::Span;

/// The sides that a baked texture may have, in texels. Each is one array at run time.
pub const TEXTURE_SIDES: [u32; 5] = [64, 256, 512, 1024, 2048];

/// A square image with a full chain of mip levels. The first row is at V = 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextureData {
    /// One of [`TEXTURE_SIDES`].
    pub side: u32,
    /// True for colours, false for data such as normals.
    pub srgb: bool,
    /// Its place in the model's texels.
    pub texels: Span,
}

impl TextureData {
    /// Number of mip levels, down to one texel.
    pub fn mip_count(&self) -> u32 {
        self.side.ilog2() + 1
    }

    /// Where one mip level lies in the model's texels. Its side is `side >> mip`.
    pub fn mip_range(&self, mip: u32) -> std::ops::Range<usize> {
        let area = |mip: u32| (self.side >> mip).pow(2) as usize;
        let start = self.texels.first as usize + (0..mip).map(area).sum::<usize>();
        start..start + area(mip)
    }
}

/// What a texture shows outside the range from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wrap {
    /// It tiles.
    #[default]
    Repeat,
    /// It holds its edge.
    Clamp,
    /// It tiles, every other copy mirrored.
    Mirror,
}

/// A material's use of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextureRef {
    /// Index into the model's textures.
    pub texture: u32,
    /// Along U, then V.
    pub wrap: [Wrap; 2],
    /// Magnify without smoothing.
    pub nearest: bool,
    /// The coarsest mip level to sample. Past it, an atlas bleeds into the model's colour.
    pub max_mip: u8,
}

/// What alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// Pixels below this cutoff are not drawn.
    Mask(f32),
    /// Opacity.
    Blend,
}

/// A surface. Its base colour factor is folded into the vertex colours.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MaterialData {
    /// The source's name for it.
    pub name: String,
    /// Multiplies the vertex colour.
    pub base_color_texture: Option<TextureRef>,
    /// A vertex's UV is `uv_min + uv_extent * stored`, with any texture transform applied.
    pub uv_min: [f32; 2],
    /// See `uv_min`.
    pub uv_extent: [f32; 2],
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether back faces show.
    pub double_sided: bool,
}

/// Decodes one sRGB channel.
pub fn linear_from_srgb8(encoded: u8) -> f32 {
    let x = f32::from(encoded) / 255.0;
    if x <= 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) }
}

/// Encodes one linear channel as sRGB, clamped.
pub fn srgb8_from_linear(linear: f32) -> u8 {
    let x =
        if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (x * 255.0).round() as u8
}
