// What the CPU writes for the 2D layer. Each struct and flag has a twin in Rust.

const KIND_MASK = 3u;
const KIND_IMAGE = 0u;
const KIND_TEXTURE = 1u;
const KIND_GLYPH = 2u;
const KIND_SHAPE = 3u;
const IS_ADDITIVE = 4u;
const IS_OPAQUE = 8u;
const IS_PIXEL_EXACT = 16u;
const IS_CLIPPED = 32u;
const IS_STYLED = 64u;
const IS_ON_SCREEN = 128u;
const IS_MARKER = 256u;
const IS_WORLD_SIZED = 512u;
const IS_ON_GROUND = 1024u;
const IS_DEPTH_TESTED = 2048u;
const IS_AT_POINT = 4096u;
const HAS_NORMAL = 8192u;
// From here up, nine bits each: the X and Z of the normal of a marker on the ground.
const NORMAL_SHIFT = 14u;

const IMAGE_INDEX_MASK = 0xfffffu;
const NO_ORDER = 0xffffffffu;

// A glyph's texels hold distances up to these, in texels: to sharp corners in RGB, true in alpha.
const SHARP_REACH = 2.0f;
const TRUE_REACH = 10.0f;

struct Quad {
    // The corner where the image's top left goes.
    origin: vec2<f32>,
    // Negative where flipped.
    size: vec2<f32>,
    // The rotation's cosine and sine.
    axis: u32,
    color: u32,
    // An image's id, or a shape's filled share.
    source: u32,
    flags: u32,
}

// Follows a quad that is styled, clipped or a marker.
struct Extension {
    // An image's crop; a glyph's growth; or a shape's radius, border, border colour and track colour.
    style: vec4<u32>,
    // A clip rectangle; or a marker's point (else its anchor, stamp and lift) and greatest distance.
    place: vec4<u32>,
}

struct ImageRecord {
    // What trimming left, in shares of the whole image.
    kept: vec4<f32>,
    uv_origin: vec2<f32>,
    uv_size: vec2<f32>,
    page: u32,
    id: u32,
    is_opaque: u32,
    unused: u32,
}

// Quads that follow one another in the painter's order, and are stored together.
struct Run {
    first_candidate: u32,
    // Where their slots are listed. Markers have no list: each takes two slots.
    order_address: u32,
    base_slot: u32,
}

struct ViewRecord {
    clip_from_relative: mat4x4<f32>,
    eye: vec3<f32>,
    pixels_per_unit: f32,
    size_px: vec2<f32>,
    camera_center: vec2<f32>,
    // The 2D camera's scale and rotation, as a complex number.
    camera_turn: vec2<f32>,
    camera_center_px: vec2<f32>,
    scale_factor: f32,
    near_depth: f32,
    draw_distance: f32,
    layers: u32,
    candidate_count: u32,
    run_count: u32,
    batch_count: u32,
    ground_repeats: u32,
    ground_origin: vec2<f32>,
    // 0 where the view has no ground.
    ground_texels_per_unit: f32,
    unused: u32,
}

struct Counters {
    visible: atomic<u32>,
    stale: atomic<u32>,
}
