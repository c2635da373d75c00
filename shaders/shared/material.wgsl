// Materials and their textures.

@group(0) @binding(11) var texture_sampler: sampler;
@group(0) @binding(12) var textures_64: texture_2d_array<f32>;
@group(0) @binding(13) var textures_256: texture_2d_array<f32>;
@group(0) @binding(14) var textures_512: texture_2d_array<f32>;
@group(0) @binding(15) var textures_1024: texture_2d_array<f32>;
@group(0) @binding(16) var textures_2048: texture_2d_array<f32>;

const DOUBLE_SIDED = 1u;
const MAGNIFY_NEAREST = 2u;
// The same for V, shifted left by one.
const CLAMP_U = 4u;
const MIRROR_U = 16u;

// Set in a surface's material address where the level keeps its UVs.
const USES_TEXTURE = 0x80000000u;

struct Material {
    uv_min: vec2<f32>,
    uv_extent: vec2<f32>,
    // The layer, and above 16 bits the logarithm of the side; 0 for no texture.
    texture: u32,
    max_mip: f32,
    alpha_cutoff: f32,
    flags: u32,
}

fn load_material(address: u32) -> Material {
    let a = float_word(address & ~USES_TEXTURE);
    let b = tables[(address & ~USES_TEXTURE) + 1u];
    return Material(a.xy, a.zw, b.x, bitcast<f32>(b.y), bitcast<f32>(b.z), b.w);
}

fn material_address(rig: Rig, level: Level, vertex: Vertex) -> u32 {
    return (rig.materials_address + 2u * (vertex.surface.w >> 20u)) | select(0u, USES_TEXTURE, level.textured != 0u);
}

// Stored texture coordinates, and their change from one pixel to the next.
struct Uv {
    at: vec2<f32>,
    along_x: vec2<f32>,
    along_y: vec2<f32>,
}

// The mip level is chosen here, not by the sampler, so both rasterisers choose the same.
fn base_color_texel(address: u32, stored: Uv) -> vec4<f32> {
    if address < USES_TEXTURE {
        return vec4(1.0);
    }
    let material = load_material(address);
    if material.texture == 0u {
        return vec4(1.0);
    }
    let log_side = material.texture >> 16u;
    let side = f32(1u << log_side);
    let along_x = stored.along_x * material.uv_extent * side;
    let along_y = stored.along_y * material.uv_extent * side;
    let mip = min(0.5 * log2(max(max(dot(along_x, along_x), dot(along_y, along_y)), 1.0)), material.max_mip);

    var uv = material.uv_min + material.uv_extent * stored.at;
    let mirrors = (vec2(material.flags) & vec2(MIRROR_U, MIRROR_U << 1u)) != vec2(0u);
    let clamps = (vec2(material.flags) & vec2(CLAMP_U, CLAMP_U << 1u)) != vec2(0u);
    let margin = vec2(0.5 * exp2(ceil(mip)) / side);
    uv = select(uv, 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0), mirrors);
    uv = select(uv, clamp(uv, margin, 1.0 - margin), clamps | mirrors);
    if (material.flags & MAGNIFY_NEAREST) != 0u && mip == 0.0 {
        uv = (floor(uv * side) + 0.5) / side;
    }

    let layer = material.texture & 0xffffu;
    switch log_side {
        case 6u: { return textureSampleLevel(textures_64, texture_sampler, uv, layer, mip); }
        case 8u: { return textureSampleLevel(textures_256, texture_sampler, uv, layer, mip); }
        case 9u: { return textureSampleLevel(textures_512, texture_sampler, uv, layer, mip); }
        case 10u: { return textureSampleLevel(textures_1024, texture_sampler, uv, layer, mip); }
        default: { return textureSampleLevel(textures_2048, texture_sampler, uv, layer, mip); }
    }
}

fn is_cut_out(address: u32, alpha: f32, front_facing: bool) -> bool {
    let material = load_material(address);
    return alpha < material.alpha_cutoff || !(front_facing || (material.flags & DOUBLE_SIDED) != 0u);
}
