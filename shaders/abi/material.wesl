// A baked material's record in `tables`.

const DOUBLE_SIDED = 1u;
const UNLIT = 2u;
const BLENDS = 4u;
// It has more maps than a base colour.
const HAS_DETAIL_MAPS = 8u;

// A map is a word: its layer, then from these bits on the logarithm of its side, its coarsest mip
// level and its flags. 0 is no map.
const MAP_SIDE_SHIFT = 16u;
const MAP_MIP_SHIFT = 20u;
const MAGNIFY_NEAREST = 0x1000000u;
// The same for V, shifted left by one.
const CLAMP_U = 0x2000000u;
const MIRROR_U = 0x8000000u;

// Set in a surface's material address where the LOD keeps its UVs.
const USES_TEXTURE = 0x80000000u;

// Each is bytes of metallic, roughness and occlusion; half floats of emissive red and green; those
// of emissive blue and the alpha cutoff; and flags.
alias PackedFactors = vec4<u32>;

struct Material {
    // All that a LOD without UVs reads.
    mean: PackedFactors,
    factors: PackedFactors,
    uv_min: vec2<f32>,
    uv_extent: vec2<f32>,
    base_color_map: u32,
    normal_map: u32,
    metallic_roughness_map: u32,
    emissive_map: u32,
    occlusion_map: u32,
    normal_scale: f32,
    occlusion_strength: f32,
}

const MATERIAL_WORDS = 5u;
