//! The records of baked materials and their maps.

use std::collections::HashMap;

use half::f16;
use throng_asset::data::{
    AlphaMode, Map, MaterialData, MaterialMean, Metadata, ModelData, TextureRef, Wrap,
};

use super::image::Format;
use super::records::Words;
use super::textures::Shared;
use crate::abi::{self, Word};

pub(super) const MATERIAL_WORDS: usize = size_of::<abi::Material>() / size_of::<Word>();

/// Those of every skin in turn.
pub(super) fn all_materials(data: &ModelData) -> impl Iterator<Item = &MaterialData> {
    (0..data.skin_count()).flat_map(|skin| data.skin_materials(skin))
}

/// Each of [`Map::ALL`], and then the map of regions.
pub(super) fn maps_of(material: &MaterialData) -> [Option<TextureRef>; Map::ALL.len() + 1] {
    std::array::from_fn(|at| {
        Map::ALL.get(at).map_or(material.region_texture, |&it| material.map(it))
    })
}

/// The words that [`push_materials`] adds.
pub(super) fn material_words(data: &ModelData) -> usize {
    let maps = all_materials(data).flat_map(maps_of).flatten();
    let map_words: u32 = maps.map(|used| 2 + max_mip(&data.meta, used)).sum();
    all_materials(data).count() * MATERIAL_WORDS + map_words as usize
}

/// Appends the maps and then the materials, and gives the first material's address.
pub(super) fn push_materials(words: &mut Words, data: &ModelData, images: &[&Shared]) -> u32 {
    let (meta, named) =
        (&data.meta, HashMap::<_, u32>::from_iter(data.material_names().into_iter().zip(0..)));
    let record = |(index, material): (usize, &MaterialData)| {
        let mut push =
            |used: TextureRef| push_map(words, meta, used, images[used.texture as usize]);
        let maps = maps_of(material).map(|used| used.map_or(0, &mut push));
        let named_index = named[&meta.materials[index % meta.materials.len()].name[..]];
        abi::Material { named_index, ..material_record(material, maps) }
    };
    let records = Vec::from_iter(all_materials(data).enumerate().map(record));
    words.push(records)
}

fn material_record(material: &MaterialData, maps: [u32; Map::ALL.len() + 1]) -> abi::Material {
    let map = |map: Map| maps[map as usize];
    let has_detail = Map::ALL.into_iter().any(|kind| kind != Map::BaseColor && map(kind) != 0);
    let flags = abi::flags([
        (abi::DOUBLE_SIDED, material.double_sided),
        (abi::UNLIT, material.unlit),
        (abi::BLENDS, material.alpha_mode == AlphaMode::Blend),
        (abi::HAS_DETAIL_MAPS, has_detail),
        (abi::FLAT_SHADED, material.flat_shaded),
        (abi::HAS_LEVEL_UVS, material.is_atlas),
    ]);
    let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 };
    let pack =
        |MaterialMean { metallic, roughness, occlusion, emissive: [red, green, blue] }| -> Word {
            let bytes =
                [metallic, roughness, occlusion, 0.0].map(|share| (share * 255.0).round() as u8);
            let halves =
                [red, green, blue, cutoff].map(|x| f16::from_f32(x).min(f16::MAX).to_bits());
            let [first, second]: [u32; 2] = bytemuck::cast(halves);
            [u32::from_le_bytes(bytes), first, second, flags]
        };
    abi::Material {
        mean: pack(material.mean),
        factors: pack(material.apply_maps(|_| glam::Vec4::ONE)),
        uv_min: material.uv_min,
        uv_extent: material.uv_extent,
        base_color_map: map(Map::BaseColor),
        normal_map: map(Map::Normal),
        metallic_roughness_map: map(Map::MetallicRoughness),
        emissive_map: map(Map::Emissive),
        occlusion_map: map(Map::Occlusion),
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        region_map: maps[Map::ALL.len()],
        region_weights: u32::from_le_bytes(material.region_weights),
        ..Default::default()
    }
}

fn max_mip(meta: &Metadata, used: TextureRef) -> u32 {
    u32::from(used.max_mip).min(meta.textures[used.texture as usize].mip_count() - 1)
}

fn push_map(words: &mut Words, meta: &Metadata, used: TextureRef, shared: &Shared) -> u32 {
    let [wrap_u, wrap_v] = used.wrap.map(|wrap| match wrap {
        Wrap::Repeat => abi::REPEAT_U,
        Wrap::Clamp => 0,
        Wrap::Mirror => abi::MIRROR_U,
    });
    let flags = abi::flags([
        (abi::MAGNIFY_NEAREST, used.nearest),
        (abi::IS_COMPRESSED, shared.image().format != Format::Rgba8),
    ]);
    let address = words.push([abi::Map {
        size: meta.textures[used.texture as usize].size.map(|texels| texels as f32),
        max_mip: max_mip(meta, used),
        flags: flags | wrap_u | wrap_v << 1,
    }]);
    words.push((0..=max_mip(meta, used)).map(|mip| {
        let wgpu::Origin3d { x, y, z: layer } = shared.tiles[mip as usize].origin;
        abi::Tile { origin: [x as f32, y as f32], scale: 1.0 / (1_u32 << mip) as f32, layer }
    }));
    address
}
