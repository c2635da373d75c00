// A baked material's record in `tables`.

const DOUBLE_SIDED = 1u;
const UNLIT = 2u;
const BLENDS = 4u;
// It has more maps than a base colour.
const HAS_DETAIL_MAPS = 8u;
// Each triangle is shaded with its own normal.
const FLAT_SHADED = 16u;
// Its UVs were made for one LOD, and mean nothing to a host.
const HAS_LEVEL_UVS = 32u;

// A map's flags.
const MAGNIFY_NEAREST = 1u;
const IS_COMPRESSED = 2u;
// The same for V, shifted left by one. With neither, it clamps.
const REPEAT_U = 4u;
const MIRROR_U = 16u;

// A material's use of a texture. A tile follows it for each mip level up to `max_mip`.
struct Map {
    // In texels.
    size: vec2<f32>,
    max_mip: u32,
    flags: u32,
}

// Where a mip level lies in its atlas.
struct Tile {
    // In texels.
    origin: vec2<f32>,
    // Of the map's size. Its last texel reaches past that where this leaves a fraction.
    scale: f32,
    layer: u32,
}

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
    // Addresses. 0 is no map.
    base_color_map: u32,
    normal_map: u32,
    metallic_roughness_map: u32,
    emissive_map: u32,
    occlusion_map: u32,
    normal_scale: f32,
    occlusion_strength: f32,
    region_map: u32,
    // A byte for each region, which multiplies that map.
    region_weights: u32,
    // Among the model's distinct names.
    named_index: u32,
}

const MATERIAL_WORDS = 6u;
