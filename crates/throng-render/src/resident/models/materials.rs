//! A baked material's record.

use half::f16;
use throng_asset::data::{AlphaMode, Map, MaterialData, MaterialMean, TextureRef, Wrap};

use crate::abi::{self, MAP_MIP_SHIFT, MAP_SIDE_SHIFT, Word};

/// `layers` has the layer and the side of each of the model's textures, as a map's word does.
pub(super) fn material_record(material: &MaterialData, layers: &[u32]) -> abi::Material {
    let map = |map: Map| material.map(map).map_or(0, |used| map_word(used, layers));
    let has_detail = Map::ALL.into_iter().any(|kind| kind != Map::BaseColor && map(kind) != 0);
    let flags = abi::flags([
        (abi::DOUBLE_SIDED, material.double_sided),
        (abi::UNLIT, material.unlit),
        (abi::BLENDS, material.alpha_mode == AlphaMode::Blend),
        (abi::HAS_DETAIL_MAPS, has_detail),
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
        unused: 0,
    }
}

fn map_word(used: TextureRef, layers: &[u32]) -> u32 {
    let [wrap_u, wrap_v] = used.wrap.map(|wrap| match wrap {
        Wrap::Repeat => 0,
        Wrap::Clamp => abi::CLAMP_U,
        Wrap::Mirror => abi::MIRROR_U,
    });
    let layer = layers[used.texture as usize];
    let max_mip = u32::from(used.max_mip).min(layer >> MAP_SIDE_SHIFT);
    layer
        | max_mip << MAP_MIP_SHIFT
        | wrap_u
        | wrap_v << 1
        | (abi::MAGNIFY_NEAREST * u32::from(used.nearest))
}
