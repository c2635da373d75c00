// One camera or shadow cascade.

const MAX_VIEWS = 255u;

const VIEW_CULLS = 1u;
// Last frame's states are this view's.
const VIEW_HAS_HISTORY = 2u;
const VIEW_REVERSED_DEPTH = 4u;
const VIEW_COMPUTES = 8u;
// It is no camera's: it draws the depth of the models that cast shadows.
const VIEW_DEPTH_ONLY = 16u;
const VIEW_MIRRORED = 32u;
const VIEW_CLAMPS_DEPTH = 64u;
const VIEW_HAS_BUDGET = 128u;
const VIEW_IS_CASCADE = 256u;
// The view before it is the next finer cascade of the same camera.
const VIEW_FOLLOWS_CASCADE = 512u;
// The host has cleared this cascade's depth map, and drawn into it.
const VIEW_HAS_HOST_CASTERS = 1024u;
const VIEW_SUPERSAMPLED = 2048u;
// Culling adds up what the software rasteriser would save, whether or not the view has its passes.
const VIEW_WEIGHS_COMPUTE = 4096u;
// Three bits: the logarithm of the software rasteriser's samples a pixel.
const VIEW_SAMPLES_SHIFT = 16u;
// From here up: the camera that a cascade serves, or else the view itself.
const VIEW_PARENT_SHIFT = 24u;

// Relative space is the world moved so that `eye` is its origin, which keeps far places precise.
struct View {
    clip_from_relative: mat4x4<f32>,
    // Of unit normal and positive inside. The near plane is last.
    planes: array<vec4<f32>, 6>,
    // A point's clip-space W in the camera that chooses LODs.
    w_row: vec4<f32>,
    eye: vec3<f32>,
    layers: u32,
    size_px: vec2<u32>,
    // At a clip-space W of 1.
    pixels_per_unit: f32,
    max_error_px: f32,
    // The view's height, times the LOD bias.
    biased_height_px: f32,
    draw_distance: f32,
    fixed_lod: u32,
    flags: u32,
    // Within its batch.
    index: u32,
    // What the compute path costs this view before it saves anything, in SAVING_UNIT_NS.
    compute_overhead: u32,
    // Its layer of the depth pyramid, or NONE.
    pyramid_layer: u32,
    // When drawing occluders, the least diagonal of one.
    min_size_px: f32,
    // The viewport's least depth, and its greatest less that.
    depth_range: vec2<f32>,
    // Half floats: the nanoseconds that the software rasteriser saves on a triangle with edges of 1,
    // 4, 16 and 64 pixels. A unit goes to it where this is positive.
    saving_ns: vec2<u32>,
}
