//! Materials.

use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Facing, MAX_REGIONS};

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

impl Wrap {
    /// The texel that `index` stands for along a side of `side` texels.
    #[inline]
    pub fn apply(self, index: i32, side: i32) -> i32 {
        match self {
            Self::Repeat => index.rem_euclid(side),
            Self::Clamp => index.clamp(0, side - 1),
            Self::Mirror => index.rem_euclid(2 * side).min((-1 - index).rem_euclid(2 * side)),
        }
    }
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

/// A surface, in glTF's metallic-roughness model.
///
/// Its base colour factor is folded into the vertex colours. All its maps share the vertex's UV.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MaterialData {
    /// The source's name for it. Far levels may use copies of it that differ in `mean`.
    pub name: String,
    /// sRGB. Multiplies the vertex colour.
    pub base_color_texture: Option<TextureRef>,
    /// From 0 to 1.
    pub metallic: f32,
    /// Perceptual, from 0 to 1.
    pub roughness: f32,
    /// Data. Green multiplies `roughness`, and blue `metallic`.
    pub metallic_roughness_texture: Option<TextureRef>,
    /// Data: a tangent-space normal, with +X towards rising U and +Y towards falling V.
    pub normal_texture: Option<TextureRef>,
    /// Multiplies that normal's X and Y.
    pub normal_scale: f32,
    /// Data. Ambient light is multiplied by `1 + occlusion_strength * (red - 1)`.
    pub occlusion_texture: Option<TextureRef>,
    /// From 0 to 1.
    pub occlusion_strength: f32,
    /// Linear light that it gives off. It may be over 1.
    pub emissive: [f32; 3],
    /// sRGB. Multiplies `emissive`.
    pub emissive_texture: Option<TextureRef>,
    /// Whether it shows its base colour whatever the light.
    pub unlit: bool,
    /// What levels without UVs are shaded with, in place of the factors and maps.
    pub mean: MaterialMean,
    /// A vertex's UV is `uv_min + uv_extent * stored`, with any texture transform applied.
    pub uv_min: [f32; 2],
    /// See `uv_min`.
    pub uv_extent: [f32; 2],
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether back faces show.
    pub double_sided: bool,
    /// Whether it is shaded with each triangle's own normal, in place of its vertices'.
    #[serde(skip)]
    pub flat_shaded: bool,
    /// Whether its UVs and maps were made for one level of detail, and are not the source's.
    /// Such a material is opaque, and its base colour's alpha is 1 less the team weight.
    #[serde(skip)]
    pub is_atlas: bool,
    /// Its share in each region on a textured level, in 255ths.
    #[serde(skip)]
    pub region_weights: [u8; MAX_REGIONS],
    /// Data, with a channel for each region. Multiplies `region_weights`.
    #[serde(skip)]
    pub region_texture: Option<TextureRef>,
}

/// Each factor times its map, averaged over the surface that uses a material.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MaterialMean {
    /// From 0 to 1.
    pub metallic: f32,
    /// Perceptual, from 0 to 1.
    pub roughness: f32,
    /// What ambient light is multiplied by, with the strength applied.
    pub occlusion: f32,
    /// Linear light.
    pub emissive: [f32; 3],
}

impl Default for MaterialMean {
    /// Matt, and no metal.
    fn default() -> Self {
        Self { metallic: 0.0, roughness: 1.0, occlusion: 1.0, emissive: [0.0; 3] }
    }
}

impl Default for MaterialData {
    /// Opaque, matt, and no metal.
    fn default() -> Self {
        let mean = MaterialMean::default();
        Self {
            name: String::new(),
            base_color_texture: None,
            metallic: mean.metallic,
            roughness: mean.roughness,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: mean.emissive,
            emissive_texture: None,
            unlit: false,
            mean,
            uv_min: [0.0; 2],
            uv_extent: [0.0; 2],
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            flat_shaded: false,
            is_atlas: false,
            region_weights: [0; MAX_REGIONS],
            region_texture: None,
        }
    }
}

/// What a material may use a texture for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Map {
    /// See [`MaterialData::base_color_texture`].
    BaseColor,
    /// See [`MaterialData::normal_texture`].
    Normal,
    /// See [`MaterialData::metallic_roughness_texture`].
    MetallicRoughness,
    /// See [`MaterialData::emissive_texture`].
    Emissive,
    /// See [`MaterialData::occlusion_texture`].
    Occlusion,
}

impl Map {
    /// Every kind, from the one that shows most. `map as usize` is its index here.
    pub const ALL: [Self; 5] =
        [Self::BaseColor, Self::Normal, Self::MetallicRoughness, Self::Emissive, Self::Occlusion];

    /// Whether its texels are colours rather than data.
    pub fn is_srgb(self) -> bool {
        matches!(self, Self::BaseColor | Self::Emissive)
    }
}

impl MaterialData {
    /// How its triangles are rasterised.
    pub fn facing(&self) -> Facing {
        match (self.alpha_mode, self.double_sided) {
            (AlphaMode::Opaque, false) => Facing::Front,
            (AlphaMode::Opaque, true) => Facing::Both,
            _ => Facing::Cutout,
        }
    }

    /// One of its maps.
    pub fn map(&self, map: Map) -> Option<TextureRef> {
        match map {
            Map::BaseColor => self.base_color_texture,
            Map::Normal => self.normal_texture,
            Map::MetallicRoughness => self.metallic_roughness_texture,
            Map::Emissive => self.emissive_texture,
            Map::Occlusion => self.occlusion_texture,
        }
    }

    /// One of its maps, to change.
    pub fn map_mut(&mut self, map: Map) -> &mut Option<TextureRef> {
        match map {
            Map::BaseColor => &mut self.base_color_texture,
            Map::Normal => &mut self.normal_texture,
            Map::MetallicRoughness => &mut self.metallic_roughness_texture,
            Map::Emissive => &mut self.emissive_texture,
            Map::Occlusion => &mut self.occlusion_texture,
        }
    }

    /// Each factor times its map, given each map's linear value, which is 1 where there is none.
    pub fn apply_maps(&self, value: impl Fn(Map) -> Vec4) -> MaterialMean {
        let packed = value(Map::MetallicRoughness);
        MaterialMean {
            metallic: self.metallic * packed.z,
            roughness: self.roughness * packed.y,
            occlusion: 1.0 + self.occlusion_strength * (value(Map::Occlusion).x - 1.0),
            emissive: (Vec3::from(self.emissive) * value(Map::Emissive).truncate()).into(),
        }
    }

    /// The texture coordinates that a vertex's stored ones, or a blend of several, stand for.
    pub fn uv(&self, stored: Vec2) -> Vec2 {
        Vec2::from(self.uv_min) + Vec2::from(self.uv_extent) * stored / 65535.0
    }
}

/// The same on every platform, as a bake must be.
fn portable_pow(x: f32, power: f32) -> f32 {
    libm::pow(x.into(), power.into()) as f32
}

/// Decodes one sRGB channel.
pub fn linear_from_srgb8(encoded: u8) -> f32 {
    let x = f32::from(encoded) / 255.0;
    if x <= 0.04045 { x / 12.92 } else { portable_pow((x + 0.055) / 1.055, 2.4) }
}

/// Encodes one linear channel as sRGB, clamped.
pub fn srgb8_from_linear(linear: f32) -> u8 {
    let x = if linear <= 0.003_130_8 {
        linear * 12.92
    } else {
        1.055 * portable_pow(linear, 1.0 / 2.4) - 0.055
    };
    (x * 255.0).round() as u8
}
