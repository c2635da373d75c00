// Baked materials and their textures.

import package::abi::material::{
    BLENDS, CLAMP_U, DOUBLE_SIDED, MAGNIFY_NEAREST, MAP_MIP_SHIFT, MAP_SIDE_SHIFT, MATERIAL_WORDS, MIRROR_U,
    Material, USES_TEXTURE,
};
import package::abi::model::{Lod, Rig, Vertex};
import package::resident::tables::{float_word, tables};

@group(0) @binding(11) var texture_sampler: sampler;
@group(0) @binding(12) var textures_64: texture_2d_array<f32>;
@group(0) @binding(13) var textures_256: texture_2d_array<f32>;
@group(0) @binding(14) var textures_512: texture_2d_array<f32>;
@group(0) @binding(15) var textures_1024: texture_2d_array<f32>;
@group(0) @binding(16) var textures_2048: texture_2d_array<f32>;

fn load_material(address: u32) -> Material {
    let at = address & ~USES_TEXTURE;
    let range = float_word(at + 2u);
    let a = tables[at + 3u];
    let b = tables[at + 4u];
    return Material(tables[at], tables[at + 1u], range.xy, range.zw, a.x, a.y, a.z, a.w, b.x, bitcast<f32>(b.y), bitcast<f32>(b.z));
}

struct Factors {
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emissive: vec3<f32>,
    alpha_cutoff: f32,
    flags: u32,
}

fn load_factors(address: u32) -> Factors {
    let packed = tables[(address & ~USES_TEXTURE) + address / USES_TEXTURE];
    let bytes = unpack4x8unorm(packed.x);
    let halves = vec4(unpack2x16float(packed.y), unpack2x16float(packed.z));
    return Factors(bytes.x, bytes.y, bytes.z, halves.xyz, halves.w, packed.w);
}

fn material_address(rig: Rig, lod: Lod, vertex: Vertex) -> u32 {
    return (rig.materials_address + MATERIAL_WORDS * (vertex.surface.w >> 20u)) | select(0u, USES_TEXTURE, lod.textured != 0u);
}

// Texture coordinates, and their change from one pixel to the next.
struct Uv {
    at: vec2<f32>,
    along_x: vec2<f32>,
    along_y: vec2<f32>,
}

fn material_uv(material: Material, stored: Uv) -> Uv {
    return Uv(material.uv_min + material.uv_extent * stored.at, material.uv_extent * stored.along_x, material.uv_extent * stored.along_y);
}

// The mip level is chosen here, not by the sampler, so both rasterisers choose the same.
fn sample_map(map: u32, place: Uv) -> vec4<f32> {
    if map == 0u {
        return vec4(1.0);
    }
    let log_side = (map >> MAP_SIDE_SHIFT) & 15u;
    let side = f32(1u << log_side);
    let stretch = max(dot(place.along_x, place.along_x), dot(place.along_y, place.along_y)) * side * side;
    let mip = min(0.5 * log2(max(stretch, 1.0)), f32((map >> MAP_MIP_SHIFT) & 15u));

    var uv = place.at;
    let mirrors = (vec2(map) & vec2(MIRROR_U, MIRROR_U << 1u)) != vec2(0u);
    let clamps = (vec2(map) & vec2(CLAMP_U, CLAMP_U << 1u)) != vec2(0u);
    let margin = vec2(0.5 * exp2(ceil(mip)) / side);
    uv = select(uv, 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0), mirrors);
    uv = select(uv, clamp(uv, margin, 1.0 - margin), clamps | mirrors);
    if (map & MAGNIFY_NEAREST) != 0u && mip == 0.0 {
        uv = (floor(uv * side) + 0.5) / side;
    }

    let layer = map & 0xffffu;
    switch log_side {
        case 6u: { return textureSampleLevel(textures_64, texture_sampler, uv, layer, mip); }
        case 8u: { return textureSampleLevel(textures_256, texture_sampler, uv, layer, mip); }
        case 9u: { return textureSampleLevel(textures_512, texture_sampler, uv, layer, mip); }
        case 10u: { return textureSampleLevel(textures_1024, texture_sampler, uv, layer, mip); }
        default: { return textureSampleLevel(textures_2048, texture_sampler, uv, layer, mip); }
    }
}

// How much of a pixel a masked or blended material covers.
fn material_opacity(address: u32, alpha: f32, front_facing: bool) -> f32 {
    let factors = load_factors(address);
    let opacity = select(step(factors.alpha_cutoff, alpha), alpha, (factors.flags & BLENDS) != 0u);
    return select(0.0, opacity, front_facing || (factors.flags & DOUBLE_SIDED) != 0u);
}
