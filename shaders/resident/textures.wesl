// Baked materials and their textures.

import package::abi::material::{
    BLENDS, DOUBLE_SIDED, IS_COMPRESSED, MAGNIFY_NEAREST, MATERIAL_WORDS, MIRROR_U, Map, Material, REPEAT_U, Tile,
    USES_TEXTURE,
};
import package::abi::model::{Lod, Rig, Vertex};
import package::resident::tables::{float_word, tables};

@group(0) @binding(11) var texture_sampler: sampler;
// Two atlases, each with and without sRGB decoding.
@group(0) @binding(12) var exact_colors: texture_2d_array<f32>;
@group(0) @binding(13) var exact_data: texture_2d_array<f32>;
@group(0) @binding(14) var compressed_colors: texture_2d_array<f32>;
@group(0) @binding(15) var compressed_data: texture_2d_array<f32>;

fn load_material(address: u32) -> Material {
    let at = address & ~USES_TEXTURE;
    let range = float_word(at + 2u);
    let a = tables[at + 3u];
    let b = tables[at + 4u];
    let c = tables[at + 5u];
    return Material(tables[at], tables[at + 1u], range.xy, range.zw, a.x, a.y, a.z, a.w, b.x, bitcast<f32>(b.y), bitcast<f32>(b.z), b.w, c.x, c.y);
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

fn material_address(rig: Rig, lod: Lod, skin: u32, vertex: Vertex) -> u32 {
    return (rig.materials_address + skin * rig.skin_words + MATERIAL_WORDS * (vertex.surface.w >> 20u)) | select(0u, USES_TEXTURE, lod.textured != 0u);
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

fn load_map(address: u32) -> Map {
    let a = tables[address];
    return Map(bitcast<vec2<f32>>(a.xy), a.z, a.w);
}

fn load_tile(map_address: u32, mip: u32) -> Tile {
    let a = tables[map_address + 1u + mip];
    return Tile(bitcast<vec2<f32>>(a.xy), bitcast<f32>(a.z), a.w);
}

fn sample_atlas(map: Map, is_data: bool, texel: vec2<f32>, layer: u32) -> vec4<f32> {
    if (map.flags & IS_COMPRESSED) != 0u {
        let uv = texel / vec2<f32>(textureDimensions(compressed_colors));
        if is_data {
            return textureSampleLevel(compressed_data, texture_sampler, uv, layer, 0.0);
        }
        return textureSampleLevel(compressed_colors, texture_sampler, uv, layer, 0.0);
    }
    let uv = texel / vec2<f32>(textureDimensions(exact_colors));
    if is_data {
        return textureSampleLevel(exact_data, texture_sampler, uv, layer, 0.0);
    }
    return textureSampleLevel(exact_colors, texture_sampler, uv, layer, 0.0);
}

// Trilinear filtering. The mip level is chosen here, so both rasterisers choose the same.
fn filter_map(address: u32, is_data: bool, place: Uv) -> vec4<f32> {
    if address == 0u {
        return vec4(1.0);
    }
    let map = load_map(address);
    let along_x = place.along_x * map.size;
    let along_y = place.along_y * map.size;
    let stretch = max(dot(along_x, along_x), dot(along_y, along_y));
    let mip = min(0.5 * log2(max(stretch, 1.0)), f32(map.max_mip));

    let repeats = (vec2(map.flags) & vec2(REPEAT_U, REPEAT_U << 1u)) != vec2(0u);
    let mirrors = (vec2(map.flags) & vec2(MIRROR_U, MIRROR_U << 1u)) != vec2(0u);
    var uv = select(place.at, fract(place.at), repeats);
    uv = select(uv, 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0), mirrors);
    if (map.flags & MAGNIFY_NEAREST) != 0u && mip == 0.0 {
        uv = (floor(uv * map.size) + 0.5) / map.size;
    }

    // Each level takes one tap, or four where it repeats and the point is at its edge. They are a
    // loop because a software driver runs every branch, and would pay for them all in each pixel.
    let blend = fract(mip);
    var color = vec4(0.0);
    for (var tap = 0u; tap < select(4u, 8u, blend > 0.0); tap++) {
        let tile = load_tile(address, u32(mip) + tap / 4u);
        let extent = map.size * tile.scale;
        let last = ceil(extent) - 0.5;
        let at = uv * extent;
        // Far enough in that filtering reads no other tile.
        let inside = clamp(at, vec2(0.5), last);
        let spill = select(vec2(0.0), abs(at - inside), repeats);
        let crosses = (vec2(tap) & vec2(1u, 2u)) != vec2(0u);
        let texel = select(inside, select(vec2(0.5), last, at < inside), crosses);
        let shares = select(1.0 - spill, spill, crosses);
        let weight = select(1.0 - blend, blend, tap >= 4u) * shares.x * shares.y;
        color += sample_atlas(map, is_data, tile.origin + texel, tile.layer) * weight;
        tap |= select(0u, 3u, all(spill == vec2(0.0)));
    }
    return color;
}

// A map of colours.
fn sample_map(address: u32, place: Uv) -> vec4<f32> {
    return filter_map(address, false, place);
}

// The weight of each region on a LOD that keeps its UVs.
fn sample_regions(material: Material, place: Uv) -> vec4<f32> {
    return unpack4x8unorm(material.region_weights) * filter_map(material.region_map, true, place);
}

// The texels of the maps other than the base colour. Each is 1 where there is no map.
struct Details {
    normal: vec3<f32>,
    metallic_roughness: vec3<f32>,
    emissive: vec3<f32>,
    occlusion: f32,
}

// One loop over those that it has keeps the shader short.
fn sample_details(material: Material, place: Uv) -> Details {
    var details = Details(vec3(1.0), vec3(1.0), vec3(1.0), 1.0);
    var left = vec4(material.normal_map, material.metallic_roughness_map, material.emissive_map, material.occlusion_map);
    while any(left != vec4(0u)) {
        let address = max(max(left.x, left.y), max(left.z, left.w));
        let is_read = left == vec4(address);
        let texel = filter_map(address, !is_read.z, place).rgb;
        details.normal = select(details.normal, texel, is_read.x);
        details.metallic_roughness = select(details.metallic_roughness, texel, is_read.y);
        details.emissive = select(details.emissive, texel, is_read.z);
        details.occlusion = select(details.occlusion, texel.r, is_read.w);
        left = select(left, vec4(0u), is_read);
    }
    return details;
}

// How much of a pixel a masked or blended material covers.
fn material_opacity(address: u32, alpha: f32, front_facing: bool) -> f32 {
    let factors = load_factors(address);
    let opacity = select(step(factors.alpha_cutoff, alpha), alpha, (factors.flags & BLENDS) != 0u);
    return select(0.0, opacity, front_facing || (factors.flags & DOUBLE_SIDED) != 0u);
}
