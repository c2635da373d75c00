// Records of models and pages. They share one buffer because a stage may bind only eight.

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(2) var<storage, read> tables: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read> transforms: array<ThrongTransform>;

fn float_word(address: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(tables[address]);
}

// What skinning needs of a model. It lies at the model's address.
struct Rig {
    // A bone's place in the bone texture is this, plus a frame's address times `bone_count`.
    matrix_bias: u32,
    bone_count: u32,
    pose_scale: f32,
    materials_address: u32,
}

fn load_rig(model_address: u32) -> Rig {
    let a = tables[model_address];
    return Rig(a.x, a.y, bitcast<f32>(a.z), a.w);
}

struct ModelInfo {
    diagonal: f32,
    level_count: u32,
    clips_address: u32,
    sockets_address: u32,
    team_color: vec4<f32>,
}

fn load_model_info(model_address: u32) -> ModelInfo {
    let a = tables[model_address + 1u];
    return ModelInfo(bitcast<f32>(a.x), a.y, a.z, a.w, float_word(model_address + 2u));
}

// Lengths are shares of the model's diagonal.
struct Level {
    // Or, if negative, minus the share of the view's height at which the level starts.
    error: f32,
    triangle_count: f32,
    mean_edge: f32,
    unused: u32,
    clusters_address: u32,
    cluster_count: u32,
    units_per_job: u32,
    textured: u32,
}

fn load_level(model_address: u32, level: u32) -> Level {
    let a = float_word(model_address + 3u + 2u * level);
    let b = tables[model_address + 4u + 2u * level];
    return Level(a.x, a.y, a.z, 0u, b.x, b.y, b.z, b.w);
}

// A frame is one word: the middle of the pose, then the time.
struct Clip {
    frames_address: u32,
    frame_count: u32,
    start: f32,
    duration: f32,
    radius: f32,
}

fn load_clip(model: ModelInfo, clip: u32) -> Clip {
    let a = tables[model.clips_address + 2u * clip];
    let radius = float_word(model.clips_address + 2u * clip + 1u).x;
    return Clip(a.x, a.y, bitcast<f32>(a.z), bitcast<f32>(a.w), radius);
}

struct Socket {
    // Rows of `bind_from_socket`.
    rows: mat3x4<f32>,
    bone: u32,
}

fn load_socket(model: ModelInfo, socket: u32) -> Socket {
    let at = model.sockets_address + 4u * socket;
    return Socket(mat3x4(float_word(at), float_word(at + 1u), float_word(at + 2u)), tables[at + 3u].x);
}

const CASTS_SHADOWS = 1u;
const RECEIVES_SHADOWS = 2u;
// Its material moves vertices or discards pixels.
const NEEDS_HARDWARE = 4u;

// What the host has set for a model.
struct Settings {
    flags: u32,
    coarsest_casting_level: u32,
    // In world units.
    bounds_margin: f32,
    // Index into the renderer's materials, of which 0 is the built-in one.
    material: u32,
}

fn load_settings(model_index: u32) -> Settings {
    let a = tables[frame.settings_address + model_index];
    return Settings(a.x, a.y, bitcast<f32>(a.z), a.w);
}

// In `counts`, a view has a run for each model, in it one for each bucket, and in that an element
// for each page. Their prefix sum so sorts units by model, bucket and slot.
struct Page {
    model_address: u32,
    first_count: u32,
    // The number of pages that its model has.
    count_stride: u32,
    // Zero for an empty page. It shares a word with the index.
    level_count: u32,
    model_index: u32,
}

fn unpack_page(word: vec4<u32>) -> Page {
    return Page(word.x, word.y, word.z, word.w & 0xffu, word.w >> 8u);
}

fn load_page(page: u32) -> Page {
    return unpack_page(tables[frame.pages_address + page]);
}

// The first page of the model with this index.
fn load_model_page(model_index: u32) -> Page {
    return unpack_page(tables[frame.models_address + model_index]);
}

fn count_index(view_index: u32, page: Page, bucket: u32) -> u32 {
    return view_index * frame.counts_per_view + page.first_count + bucket * page.count_stride;
}

// Where a level's list starts in `lists`. One past a view's last level is a list of all its
// units, whose `first_job` is the number of jobs.
fn level_list_index(view_index: u32, level_id: u32) -> u32 {
    return (view_index * (frame.level_id_count + 1u) + level_id) * 4u;
}

// A moment between two frames.
struct FrameSample {
    address: u32,
    fraction: f32,
}

fn next_frame(sample: FrameSample) -> u32 {
    return sample.address + u32(sample.fraction > 0.0);
}

fn pose_center(sample: FrameSample) -> vec3<f32> {
    let before = float_word(sample.address).xyz;
    return before + (float_word(next_frame(sample)).xyz - before) * sample.fraction;
}
