//! Block-compresses the textures that can bear it, judged by what decoding them again gives.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use basisu::fastenc::bc7f;
use image::RgbaImage;
use rayon::prelude::*;
use throng_asset::data::blocks::{self, Bc7Block, BlockTexels, Etc2Block};
use throng_asset::data::{Map, ModelData, Span, Storage, TextureData, TextureRef};

use super::measure::{Patch, material_patches, mean_color};
use super::texel::{Encoding, Sampler};
use crate::cache::{BakeCache, reuse_or};

/// Smaller textures take too little memory to risk any error.
const MIN_SIDE: u32 = 32;
/// A source's image of no more than this side and this many colours is a palette or pixel art.
const PALETTE_SIDE: u32 = 256;
const PALETTE_COLORS: usize = 256;
/// The share of a material's area whose triangles may be past a [`Tolerance`].
const STRAY_AREA_SHARE: f32 = 0.01;

/// What compression may cost, in steps of a byte.
#[derive(Clone, Copy)]
struct Tolerance {
    /// Root mean square over the texels and their channels.
    texels: f32,
    /// Of a triangle's mean in any channel. It guards the few texels that colour a large area.
    triangle: u8,
}

const BC7: Tolerance = Tolerance { texels: 4.0, triangle: 3 };
/// A step of a normal map is under half a degree, and its fine noise hides more of the same.
const BC7_NORMALS: Tolerance = Tolerance { texels: 8.0, triangle: 6 };
/// Looser, since devices with ETC2 have little memory and small pixels.
const ETC2: Tolerance = Tolerance { texels: 6.0, triangle: 8 };

/// One material's use of a texture.
struct Use<'a> {
    /// None for the weights of regions.
    map: Option<Map>,
    used: TextureRef,
    /// Where the source's own surface reads it. The texels of a level's atlas all show alike.
    patches: Option<&'a [Patch]>,
}

/// Moves each texture that stays close from the model's texels to its blocks.
pub(crate) fn compress(data: &mut ModelData, cache: Option<&BakeCache>) {
    let made = reuse_or(cache, &Input(data), || all_compressed(data));
    let texels = std::mem::take(&mut data.texels);
    for (texture, made) in data.meta.textures.iter_mut().zip(made.iter()) {
        (texture.storage, texture.texels) = match made {
            Some((storage, blocks)) => (*storage, Span::append(&mut data.blocks, blocks)),
            None => {
                (Storage::Rgba8, Span::append(&mut data.texels, &texels[texture.texels.range()]))
            }
        };
    }
}

/// All that the choice depends on: the textures, and where surfaces read them.
struct Input<'a>(&'a ModelData);

impl Hash for Input<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let ModelData { meta, texels, vertices, indices, .. } = self.0;
        format!("{:?}", (&meta.materials, &meta.textures)).hash(state);
        meta.skins.iter().for_each(|skin| format!("{:?}", skin.materials).hash(state));
        (texels.as_flattened(), indices).hash(state);
        vertices.iter().for_each(|own| (own.position, own.uv, own.material()).hash(state));
    }
}

fn all_compressed(data: &ModelData) -> Vec<Option<(Storage, Vec<Bc7Block>)>> {
    let patches = material_patches(data);
    let mut uses: Vec<Vec<Use<'_>>> = data.meta.textures.iter().map(|_| Vec::new()).collect();
    let skins =
        (0..data.skin_count()).flat_map(|skin| data.skin_materials(skin).iter().zip(&patches));
    for (material, patches) in skins {
        let maps = Map::ALL.into_iter().filter_map(|map| Some((Some(map), material.map(map)?)));
        for (map, used) in maps.chain(material.region_texture.map(|used| (None, used))) {
            let patches = (!material.is_atlas).then_some(&patches[..]);
            uses[used.texture as usize].push(Use { map, used, patches });
        }
    }
    let textures = data.meta.textures.par_iter().zip(&uses);
    textures.map(|(texture, uses)| compressed(data, texture, uses)).collect()
}

/// The blocks of every mip level, unless the texture must stay as it is.
fn compressed(
    data: &ModelData,
    texture: &TextureData,
    uses: &[Use<'_>],
) -> Option<(Storage, Vec<Bc7Block>)> {
    if texture.side < MIN_SIDE {
        return None;
    }
    let encode = |mip: u32| encode_bc7(&data.mip_texels(texture, mip), texture.mip_size(mip));
    let original = &data.texels[texture.mip_range(0)];
    let is_exact = uses.iter().any(|own| own.used.nearest)
        || uses.iter().any(|own| own.patches.is_some()) && is_palette(texture, original);
    let is_close = |decoded: Vec<[u8; 4]>, tolerance: Tolerance| {
        if is_exact {
            return decoded == original;
        }
        if uses.iter().any(|own| own.map.is_none()) {
            return weights_error(original, &decoded) <= tolerance.texels;
        }
        texel_error(original, &decoded) <= tolerance.texels
            && uses.iter().all(|own| keeps_triangles(texture, own, [original, &decoded], tolerance))
    };

    let mut made = encode(0);
    let tolerance =
        if uses.iter().all(|own| own.map == Some(Map::Normal)) { BC7_NORMALS } else { BC7 };
    if !is_close(blocks::join(&made, texture.size, blocks::decode_bc7), tolerance) {
        return None;
    }
    let allows_etc2 = original.iter().all(|texel| texel[3] == u8::MAX)
        && is_close(blocks::join(&blocks::etc2_from_bc7(&made), texture.size, decode_etc2), ETC2);
    made.extend((1..texture.mip_count()).flat_map(encode));
    Some((Storage::Bc7 { allows_etc2 }, made))
}

/// An image as it looks once it is compressed. Compressing that again changes little.
pub(crate) fn as_blocks_show(mut image: RgbaImage) -> RgbaImage {
    let (size, texels) = (image.dimensions().into(), image.as_chunks_mut().0);
    let decoded = blocks::join(&encode_bc7(texels, size), size, blocks::decode_bc7);
    texels.copy_from_slice(&decoded);
    image
}

fn encode_bc7(texels: &[[u8; 4]], [width, _]: [u32; 2]) -> Vec<Bc7Block> {
    let rows_of_blocks = texels.par_chunks((width * blocks::BLOCK_SIDE) as usize);
    let encode_row = |row: &[[u8; 4]]| {
        let row = Vec::from_iter(blocks::split(row, [width, row.len() as u32 / width]));
        let mut made = Vec::with_capacity(row.len());
        for run in row.chunk_by(PartialEq::eq) {
            let mut block = Bc7Block::default();
            let flags = bc7f::flags::DEFAULT_PARTIALLY_ANALYTICAL;
            bc7f::fast_pack_bc7_auto_rgba(&mut block, &run[0], flags);
            made.extend(std::iter::repeat_n(block, run.len()));
        }
        made
    };
    rows_of_blocks.flat_map_iter(encode_row).collect()
}

fn decode_etc2(block: &Etc2Block) -> BlockTexels {
    let mut texels = [0; 16];
    texture2ddecoder::decode_etc2_rgb_block(block, &mut texels);
    texels.map(u32::to_le_bytes).map(|[blue, green, red, alpha]| [red, green, blue, alpha])
}

fn is_palette(texture: &TextureData, texels: &[[u8; 4]]) -> bool {
    texture.side <= PALETTE_SIDE && HashSet::<_>::from_iter(texels).len() <= PALETTE_COLORS
}

/// A colour counts as much as it is opaque, so the clear parts of an image do not flatter it.
fn texel_error(original: &[[u8; 4]], decoded: &[[u8; 4]]) -> f32 {
    let (mut squares, mut weights) = (0_u64, 0_u64);
    for (old, new) in original.iter().zip(decoded) {
        let square = |channel: usize| u64::from(old[channel].abs_diff(new[channel])).pow(2);
        let weight = u64::from(old[3].max(new[3]));
        squares += (0..4).map(square).sum::<u64>() * weight;
        weights += 3 * weight;
    }
    (squares as f32 / weights.max(1) as f32).sqrt()
}

fn weights_error(original: &[[u8; 4]], decoded: &[[u8; 4]]) -> f32 {
    let pairs = std::iter::zip(original.as_flattened(), decoded.as_flattened());
    let squares: u64 = pairs.map(|(old, new)| u64::from(old.abs_diff(*new)).pow(2)).sum();
    (squares as f32 / (4 * original.len()) as f32).sqrt()
}

fn keeps_triangles(
    texture: &TextureData,
    own: &Use<'_>,
    images: [&[[u8; 4]]; 2],
    tolerance: Tolerance,
) -> bool {
    let encoding = if texture.srgb { Encoding::Srgb } else { Encoding::Data };
    let samplers = images.map(|texels| Sampler::of_texels(texels, texture, own.used.wrap, 0));
    let strays = |patch: &&Patch| {
        let [old, new] =
            samplers.map(|from| encoding.encode(mean_color(patch, |uv| from.bilinear(uv))));
        old.iter().zip(new).any(|(old, new)| old.abs_diff(new) > tolerance.triangle)
    };
    let strays = own.patches.unwrap_or_default().iter().filter(strays);
    strays.map(|patch| patch.area_share).sum::<f32>() <= STRAY_AREA_SHARE
}
