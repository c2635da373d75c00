// How the environment, the lights and their clusters are stored. All of it may change.
//
// They share one storage texture, since hosts may already use all the buffers and sampled textures
// that a stage can have. An address counts its texels row by row.

const THRONG_PRIVATE_ROW_TEXELS = 2048u;

@group(1) @binding(5) var throng_private_light_data: texture_storage_2d<rgba32uint, read>;

fn throng_private_texel_at(address: u32) -> vec2<u32> {
    return vec2(address % THRONG_PRIVATE_ROW_TEXELS, address / THRONG_PRIVATE_ROW_TEXELS);
}

fn throng_private_light_texel(address: u32) -> vec4<u32> {
    return textureLoad(throng_private_light_data, throng_private_texel_at(address));
}

// A light's key is its index, and above that the top of its range as a float: nine bits of the
// mantissa, then five of the exponent, which are its level.
const THRONG_PRIVATE_LIGHT_INDEX_BITS = 18u;
const THRONG_PRIVATE_LIGHT_LEVEL_SHIFT = 27u;
const THRONG_PRIVATE_FIRST_RANGE_EXPONENT = 117u;

fn throng_private_light_range(key: u32) -> f32 {
    return bitcast<f32>((((key >> THRONG_PRIVATE_LIGHT_INDEX_BITS) + 1u) << 14u) + (THRONG_PRIVATE_FIRST_RANGE_EXPONENT << 23u));
}

// A level's clusters are cubes of the world, whose side is the longest range of its lights.
fn throng_private_clusters_per_unit(level: u32) -> f32 {
    return bitcast<f32>((253u - THRONG_PRIVATE_FIRST_RANGE_EXPONENT - level) << 23u);
}

// The low five bits differ within any block of 27 clusters, so no list holds one light twice.
fn throng_private_cluster_hash(cluster: vec3<i32>, level: u32) -> u32 {
    let at = vec3<u32>(cluster);
    let sum = at.x * 0x9e3779b1u + at.y * 0x85ebca77u + at.z * 0xc2b2ae3du + level * 0x27d4eb2fu;
    let stirred = (sum ^ (sum >> 15u)) * 0x2c1b3c6du;
    return ((stirred >> 16u) << 5u) | ((at.x + 3u * at.y + 9u * at.z) & 31u);
}

// The environment comes first: an octahedral map for each of five steps of roughness. A texel
// holds the light at its four corners, so one load is enough to blend them.
const THRONG_PRIVATE_ENVIRONMENT_SIDE = 256u;
const THRONG_PRIVATE_ENVIRONMENT_STEPS = 5u;

fn throng_private_environment_side(step: u32) -> u32 {
    return max(THRONG_PRIVATE_ENVIRONMENT_SIDE >> (2u * step), 32u);
}

fn throng_private_environment_address(step: u32) -> u32 {
    return min(step, 1u) * (256u * 256u - 1024u) + select(0u, 64u * 64u - 1024u, step > 1u) + step * 1024u;
}

// Takes the lower half of the octahedron out to the square's corners, or back.
fn throng_private_fold(at: vec2<f32>) -> vec2<f32> {
    return (1.0 - abs(at.yx)) * select(vec2(-1.0), vec2(1.0), at >= vec2(0.0));
}

// Nine bits a channel, and five of a shared exponent.
fn throng_private_unpack_radiance(packed: u32) -> vec3<f32> {
    return vec3<f32>((vec3(packed) >> vec3(0u, 9u, 18u)) & vec3(511u)) * bitcast<f32>(((packed >> 27u) + 103u) << 23u);
}

fn throng_private_environment_step(direction: vec3<f32>, step: u32) -> vec3<f32> {
    let flat = direction.xz / max(dot(abs(direction), vec3(1.0)), 1e-20);
    let side = throng_private_environment_side(step);
    let at = (select(flat, throng_private_fold(flat), direction.y < 0.0) * 0.5 + 0.5) * f32(side);
    let texel = min(vec2<u32>(at), vec2(side - 1u));
    let past = at - vec2<f32>(texel);
    let corners = throng_private_light_texel(throng_private_environment_address(step) + texel.y * side + texel.x);
    let upper = mix(throng_private_unpack_radiance(corners.x), throng_private_unpack_radiance(corners.y), past.x);
    let lower = mix(throng_private_unpack_radiance(corners.z), throng_private_unpack_radiance(corners.w), past.x);
    return mix(upper, lower, past.y);
}
