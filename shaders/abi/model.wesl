// A model's records in `tables`.

// One instance of a draw of a small LOD is several units. Above a LOD's id, a vertex has its
// place among them; and both a vertex and a draw have their number, less one.
const COPY_SHIFT = 22u;
const COPIES_SHIFT = 27u;

// What skinning needs of a model. It lies at the model's address.
struct Rig {
    // A bone's place in the bone texture is this, plus a frame's address times `bone_count`.
    matrix_bias: u32,
    bone_count: u32,
    pose_scale: f32,
    materials_address: u32,
    // A morph weight is the float in `tables` that this, plus a frame's address times `morph_count`,
    // plus the morph target's index, counts to.
    weight_bias: u32,
    morph_count: u32,
    // 0 for a model with no regions, skins or outfits.
    wardrobe_address: u32,
    // From one skin's materials to the next's.
    skin_words: u32,
}

const MAX_REGIONS = 4u;
// A dress's first number has the skin, the outfits' options, and a bit for each region with a colour.
const SKIN_MASK = 31u;
const COLORED_SHIFT = 28u;

// A word follows it for each skin and region: the mean colour as painted, and its mean brightness.
struct Wardrobe {
    skin_count: u32,
    region_count: u32,
    // MAX_REGIONS if none takes the team's colour.
    team_region: u32,
    // An `OutfitPart` for each part, or 0 if there are no outfits.
    parts_address: u32,
}

struct OutfitPart {
    // Where its outfit's option lies in a dress.
    shift: u32,
    mask: u32,
    // A bit for each option that shows it.
    options: u32,
    unused: u32,
}

struct ModelInfo {
    diagonal: f32,
    lod_count: u32,
    clips_address: u32,
    sockets_address: u32,
    team_color: vec3<f32>,
    // A frame's bounding radius is the float in `tables` that this, plus its address, counts to.
    radius_bias: u32,
}

// Lengths are shares of the model's diagonal.
struct Lod {
    // Or, if negative, minus the share of the view's height at which the LOD starts.
    error: f32,
    triangle_count: f32,
    mean_edge: f32,
    unused: u32,
    clusters_address: u32,
    cluster_count: u32,
    instances_per_job: u32,
    textured: u32,
}

// A frame is one word: the middle of the pose, then the time.
struct Clip {
    frames_address: u32,
    frame_count: u32,
    start: f32,
    duration: f32,
}

struct Socket {
    // Rows of `bind_from_socket`.
    rows: mat3x4<f32>,
    bone: u32,
}

const CASTS_SHADOWS = 1u;
const RECEIVES_SHADOWS = 2u;
// Its material moves vertices or discards pixels.
const NEEDS_HARDWARE = 4u;

// What the host has set for a model.
struct Settings {
    flags: u32,
    coarsest_casting_lod: u32,
    // In world units.
    bounds_margin: f32,
    // Its material's id, which is 0 for the built-in one.
    material: u32,
}

// 256 slots of one model, or a visit to them.
struct Page {
    model_address: u32,
    first_count: u32,
    // The number of visits that its model has.
    count_stride: u32,
    // Zero for an empty page, and while its model loads. It shares a word with the index.
    lod_count: u32,
    model_index: u32,
}

// A baked vertex, as its two halves.
struct Vertex {
    // X and Y; Z, part and team weight; four bones.
    shape: vec4<u32>,
    // Weights; UV; colour; normal and material.
    surface: vec4<u32>,
}

// What a morph target adds to a vertex is one word: six half floats for the position and the normal,
// and then the target's index, 1 more than its control's or else 0, and its default weight as a half.
const CONTROL_SHIFT = 12u;

const JOB_VERTICES = 512u;
const JOB_INSTANCES = 64u;
// A pixel's id is a job, and below it this many bits of triangle.
const JOB_TRIANGLE_BITS = 10u;

const FACING_FRONT = 0u;
const FACING_CUTOUT = 2u;

// A vertex takes two words. A triangle takes one: the addresses of its whole vertices, then three
// indices of ten bits into the cluster's own, which are welded wherever shading alone differs.
struct Cluster {
    vertices_address: u32,
    vertex_count: u32,
    triangles_address: u32,
    triangle_count: u32,
    // 2^20 over each count, rounded up: exact as a divisor of any index in a job.
    per_vertex: u32,
    per_triangle: u32,
    facing: u32,
}
