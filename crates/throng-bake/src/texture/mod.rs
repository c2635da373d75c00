//! Decodes images and bakes them to textures with mip levels.

mod compress;
mod decode;
mod ktx2;
mod measure;
mod remap;
mod resample;
mod tangents;
mod texel;
mod uv_raster;

use glam::Vec4;
use image::RgbaImage;
use throng_asset::data::{
    AlphaMode, MAX_REGIONS, MAX_TEXTURE_SIDE, Map, ModelData, Span, TextureData, TextureRef,
};

pub(crate) use compress::{as_blocks_show, compress};
pub(crate) use decode::{decode, pixel_count};
pub(crate) use measure::measure_materials;
pub(crate) use resample::scaled_down;
pub(crate) use tangents::follow_tangents;
pub(crate) use texel::{Encoding, Sampler};
pub(crate) use uv_raster::CHECKED_POINTS;

use crate::error::{Checked, ensure};
use crate::limits::{MAX_TEXELS, TEXTURE_SIDES};
use crate::source::{Image, Material, Primitive, TextureUse};
use remap::Remapped;

/// Textures that take more than this as RGBA8 get a warning. It is three maps of the largest size.
const LARGE_MEBIBYTES: usize = 64;

/// What became of one of a material's maps.
#[derive(Clone, Copy)]
pub(crate) enum Baked {
    /// There is none, or it could not be read.
    Nothing,
    /// It has this linear value everywhere.
    Flat(Vec4),
    Texture(TextureRef),
}

/// Everything that decides a baked texture's texels.
#[derive(Clone, Copy, PartialEq)]
struct Request {
    image: usize,
    alpha_mode: AlphaMode,
    encoding: Encoding,
    /// Whether the material has a factor that an image of one colour can be folded into.
    may_fold: bool,
}

/// Adds textures to a model, each once.
pub(crate) struct TextureBaker<'a> {
    images: &'a [Image],
    largest_side: u32,
    done: Vec<(Request, Baked)>,
}

impl<'a> TextureBaker<'a> {
    pub fn new(images: &'a [Image], largest_side: u32) -> Self {
        Self { images, largest_side, done: Vec::new() }
    }

    /// Bakes one map of a material that these primitives use.
    pub fn bake(
        &mut self,
        material: &Material,
        map: Map,
        primitives: &[&Primitive],
        data: &mut ModelData,
    ) -> Checked<Baked> {
        let Some(mut used) = material.maps[map as usize] else { return Ok(Baked::Nothing) };
        let request = Request {
            image: used.image,
            alpha_mode: match map {
                Map::BaseColor => material.data.alpha_mode,
                _ => AlphaMode::Opaque,
            },
            encoding: Encoding::of(map),
            may_fold: !matches!(map, Map::Normal | Map::Occlusion),
        };
        let has_own_uvs = primitives.iter().flat_map(|p| &p.other_uvs).any(|other| other.0 == map);
        let known = self.done.iter().find(|(other, baked)| {
            let is_texture = matches!(baked, Baked::Texture(_));
            *other == request
                || is_texture && *other == Request { may_fold: other.may_fold, ..request }
        });
        let baked = match known.filter(|_| !has_own_uvs) {
            Some(&(_, baked)) => baked,
            None => match self.images[used.image].pixels(&mut data.meta.warnings) {
                None => Baked::Nothing,
                Some(pixels) if has_own_uvs => {
                    let remapped = remap::remap(&pixels, map, used, primitives, self.largest_side);
                    used.wrap = Default::default();
                    match remapped {
                        Remapped::Image(pixels) => self.store(request, pixels, data)?,
                        Remapped::Mean(mean) => {
                            data.meta.warnings.push(format!(
                                "material {:?}: its {} map has texture coordinates of its own that do not \
                                 fit those of its other maps, so its mean value stands in",
                                material.data.name,
                                map_name(map)
                            ));
                            let mean =
                                RgbaImage::from_pixel(1, 1, request.encoding.encode(mean).into());
                            if map == Map::Normal {
                                Baked::Nothing
                            } else {
                                self.store(request, mean, data)?
                            }
                        }
                    }
                }
                Some(pixels) => {
                    let baked = self.store(request, pixels, data)?;
                    self.done.push((request, baked));
                    baked
                }
            },
        };
        Ok(match baked {
            Baked::Texture(texture) => {
                Baked::Texture(TextureRef { wrap: used.wrap, nearest: used.nearest, ..texture })
            }
            other => other,
        })
    }

    /// Bakes a map of the regions' weights. Returns it with the factors that multiply it.
    pub fn bake_regions(
        &mut self,
        used: TextureUse,
        data: &mut ModelData,
    ) -> Checked<([u8; MAX_REGIONS], Option<TextureRef>)> {
        let Some(mut pixels) = self.images[used.image].pixels(&mut data.meta.warnings) else {
            return Ok(Default::default());
        };
        let factors = region_factors(&mut pixels);
        let texture = add_texture(data, &pixels, Encoding::Weights, AlphaMode::Opaque)?;
        Ok((
            factors,
            Some(TextureRef { texture, wrap: used.wrap, nearest: used.nearest, max_mip: 0 }),
        ))
    }

    fn store(
        &self,
        request: Request,
        mut pixels: RgbaImage,
        data: &mut ModelData,
    ) -> Checked<Baked> {
        let Request { alpha_mode, encoding, .. } = request;
        if alpha_mode == AlphaMode::Opaque {
            pixels.pixels_mut().for_each(|pixel| pixel[3] = 255);
        }
        let first = pixels[(0, 0)];
        if pixels.pixels().all(|&pixel| pixel == first) {
            if request.may_fold {
                return Ok(Baked::Flat(encoding.decode(first.0)));
            }
            pixels = RgbaImage::from_pixel(1, 1, first);
        }

        let pixels = resample::scaled_down(pixels, self.largest_side, encoding);
        let texture = add_texture(data, &pixels, encoding, alpha_mode)?;
        Ok(Baked::Texture(TextureRef {
            texture,
            wrap: Default::default(),
            nearest: false,
            max_mip: 0,
        }))
    }
}

/// Adds an image with its mip levels, and returns its index among the model's textures.
pub(crate) fn add_texture(
    data: &mut ModelData,
    image: &RgbaImage,
    encoding: Encoding,
    alpha_mode: AlphaMode,
) -> Checked<u32> {
    ensure!(
        data.texels.len() + image.pixels().len() / 3 * 4 <= MAX_TEXELS,
        TooLarge,
        "its textures take over {} MiB; lower --texture-size, or `texture_size` in a recipe",
        MAX_TEXELS >> 18
    );
    let texture =
        TextureData::new(image.dimensions().into(), encoding == Encoding::Srgb, Span::default());
    Ok(add_texels(data, texture, &resample::mip_chain(image, alpha_mode, encoding)))
}

/// Adds a texture with these mip levels. Skins and regions often repeat one, and then share it.
pub(crate) fn add_texels(data: &mut ModelData, texture: TextureData, chain: &[[u8; 4]]) -> u32 {
    let may_share = !data.meta.skins.is_empty() || !data.meta.regions.is_empty();
    let is_same = |other: &TextureData| {
        may_share
            && (other.size, other.srgb) == (texture.size, texture.srgb)
            && data.texels[other.texels.range()] == *chain
    };
    let index = data.meta.textures.iter().take_while(|other| !is_same(other)).count();
    if index == data.meta.textures.len() {
        data.meta
            .textures
            .push(TextureData { texels: Span::append(&mut data.texels, chain), ..texture });
    }
    index as u32
}

/// The factors for a map of the regions' weights: 0 for each that is not in it. If the last is
/// not, the map is made opaque, which compresses better.
pub(crate) fn region_factors(map: &mut RgbaImage) -> [u8; MAX_REGIONS] {
    let factors = std::array::from_fn(|region| {
        u8::MAX * u8::from(map.pixels().any(|texel| texel[region] > 0))
    });
    if factors[3] == 0 {
        map.pixels_mut().for_each(|texel| texel[3] = u8::MAX);
    }
    factors
}

/// Warns if the source's textures are far larger than a crowd's character needs, and says which
/// `texture_size` would mend that.
pub(crate) fn warn_of_large_textures(data: &mut ModelData) {
    let mebibytes_at = |side: u32| {
        let texels = |texture: &TextureData| {
            let [width, height] = texture.size.map(|texels| texels.min(side) as usize);
            width * height / 3 * 4
        };
        data.meta.textures.iter().map(texels).sum::<usize>().div_ceil(1 << 18)
    };
    let now = mebibytes_at(MAX_TEXTURE_SIDE);
    let smaller = TEXTURE_SIDES.into_iter().rfind(|&side| mebibytes_at(side) <= LARGE_MEBIBYTES);
    if let Some(side) = smaller.filter(|_| now > LARGE_MEBIBYTES) {
        data.meta.warnings.push(format!(
            "its {} textures take {now} MiB of a GPU without block compression, and about a \
             quarter of that with it; `--texture-size {side}`, or `texture_size = {side}` in a \
             recipe, makes that {} MiB",
            data.meta.textures.len(),
            mebibytes_at(side)
        ));
    }
}

fn map_name(map: Map) -> &'static str {
    match map {
        Map::BaseColor => "base colour",
        Map::Normal => "normal",
        Map::MetallicRoughness => "metallic-roughness",
        Map::Emissive => "emissive",
        Map::Occlusion => "occlusion",
    }
}
