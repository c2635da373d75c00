// What the CPU and the passes hand each other. A test compares these with their Rust twins.

const PAGE_SLOTS = 256u;
const MAX_LEVELS = 16u;
const MAX_VIEWS = 255u;
const SHADE_TILE_PX = 8u;
// Of the circles that show bounds.
const CIRCLE_SEGMENTS = 24u;
// One instance of a small level draws several units. Above a level's id, a vertex has its place
// among them; and both a vertex and a draw have their number, less one.
const COPY_SHIFT = 22u;
const COPIES_SHIFT = 27u;
const NONE = 0xffffffffu;
// Covers the rounding of rotations and half floats.
const RADIUS_MARGIN = 1.004;

// What is the same for all views. An address is an index into `tables`.
struct Frame {
    // The crowd's clock: low word, then high.
    tick: vec2<u32>,
    slot_capacity: u32,
    page_count: u32,
    view_count: u32,
    pages_address: u32,
    settings_address: u32,
    models_address: u32,
    draws_address: u32,
    part_sets_address: u32,
    // A level's id is its model's index times MAX_LEVELS, plus its own.
    level_id_count: u32,
    draw_count: u32,
    counts_per_view: u32,
    // Where the counters start in `counts`.
    first_counter: u32,
    // Where the visible slots start in `lists`, after each view's level lists.
    first_visible: u32,
    fade_count: u32,
    link_count: u32,
    // Most jobs that a view's pixel ids can tell apart.
    job_limit: u32,
    // Where this frame's parts start in `poses`. The histories' is NONE unless motion is tracked.
    first_pose: u32,
    first_history: u32,
    first_blended: u32,
    // Where the last frame's did, for this many slots.
    previous_first_pose: u32,
    previous_first_history: u32,
    previous_slot_capacity: u32,
    // Counts frames, wrapping.
    number: u32,
}

const VIEW_CULLS = 1u;
// Last frame's states are this view's.
const VIEW_HAS_HISTORY = 2u;
const VIEW_REVERSED_DEPTH = 4u;
const VIEW_COMPUTES = 8u;
// It is no camera's: it draws the depth of the models that cast shadows.
const VIEW_DEPTH_ONLY = 16u;

// Relative space is the world moved so that `eye` is its origin, which keeps far places precise.
struct View {
    clip_from_relative: mat4x4<f32>,
    // Of unit normal and positive inside. The near plane is last.
    planes: array<vec4<f32>, 6>,
    // A point's clip-space W in the camera that chooses levels.
    w_row: vec4<f32>,
    eye: vec3<f32>,
    layers: u32,
    size_px: vec2<u32>,
    // At a clip-space W of 1.
    pixels_per_unit: f32,
    max_error_px: f32,
    // The view's height, times the level bias.
    biased_height_px: f32,
    draw_distance: f32,
    fixed_level: u32,
    flags: u32,
    index: u32,
    // What the compute path costs this view before it saves anything, in SAVING_UNIT_NS.
    compute_overhead: u32,
    // Its layer of the depth pyramid, or NONE.
    pyramid_layer: u32,
    // When drawing occluders, the least diagonal of one.
    min_size_px: f32,
    // The camera that a cascade serves, or else this view.
    parent: u32,
    // Half floats: the nanoseconds that the compute rasteriser saves on a triangle with edges of 1,
    // 4, 16 and 64 pixels. A unit goes to it where this is positive.
    saving_ns: vec2<u32>,
}

const PLAYS_FROM_ZERO = 0x10000u;
const PLAYS_BACK = 0x20000u;
const IS_FADING = 0x40000u;
const IS_ATTACHED = 0x80000u;
// Above the flags: four bits that change when a unit jumps, then the low eight of its generation.
const JUMPS_SHIFT = 20u;
const GENERATION_SHIFT = 24u;

struct Playback {
    // The top 32 bits of `rate * tick`, plus this, run over two laps of the clip.
    phase: u32,
    // The low 16 bits index the model's clips, of which 0 is the rest pose.
    clip_and_flags: u32,
    rate: vec2<u32>,
}

const HAS_TEAM_COLOR = 0x80000000u;
const TRANSPARENCY_SHIFT = 24u;

// Colours are square roots of linear light, ten bits a channel.
struct Look {
    layers: u32,
    // The index of its set of hidden parts, and above that 255 less its opacity.
    parts_and_transparency: u32,
    tint: u32,
    team_color: u32,
}

struct Link {
    slot: u32,
    parent_slot: u32,
    socket: u32,
    parent_link: u32,
}

// Up to four moments of a model's clips, by weight.
struct Mix {
    weights: vec4<f32>,
    frames: vec4<u32>,
    fractions: vec4<f32>,
}

// As a mix's first weight, it says that the pose pass has written the unit's matrices. The other
// weights are then the pose's middle in model space, and the first frame is the matrices' address.
const POSED_WEIGHT = -1.0;
const MATRIX_PAIRS = 6u;
const BLENDED_PAIRS = 12u;
// A slot's transform, then its jumps and generation, then the frame's number.
const HISTORY_PAIRS = 4u;

// A unit that fades or is attached, as the blend pass leaves it.
struct Blended {
    // Its position is that of the topmost carrier.
    placement: Placement,
    // From there to the middle of the pose, in the world's axes and units.
    to_center: vec3<f32>,
    radius: f32,
    mix: Mix,
}

// A slot's pose is a frame's address and the bits of the next frame's share. With this bit, it is
// the address in `poses` of its `Blended` and, for a fading unit, that of its fade's.
const POSE_IS_BLENDED = 0x80000000u;

// A slot's state in a view is its rank among its page's units in the same bucket (8 bits), that
// bucket (5 bits: level times two, plus one for the compute rasteriser), and one of these.
const STATUS_SHIFT = 13u;
const CULLED = 0u;
const VISIBLE = 1u;
const TOO_FAR = 2u;
const OCCLUDED = 3u;

// Counters of each view. Those of all views together come after the last view's, followed by
// one for each level.
const COUNT_TOO_FAR = 0u;
const COUNT_OCCLUDED = 1u;
const COUNT_SAVING = 2u;
const COUNT_OVERFLOW = 3u;
const COUNTERS = 4u;
const SAVING_UNIT_NS = 4u;

// One level's visible units in one view: first the hardware's, then the compute rasteriser's.
struct LevelList {
    first_visible: u32,
    unit_count: u32,
    compute_count: u32,
    first_job: u32,
}

// Depth in the visibility buffer: nearer is greater, and nothing drawn is 0. The same function
// turns a key back into a float's bits.
fn depth_key(view_flags: u32, bits: u32) -> u32 {
    return select(0x3f800000u - bits, bits, (view_flags & VIEW_REVERSED_DEPTH) != 0u);
}
