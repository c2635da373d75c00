// One field of grass in one view. Relative space is the world moved so that the eye is its origin.

import package::scatter::records::{Item, Shown, item_detail, item_steps};

// An instance draws this many blades: some GPUs are slow with instances of a few vertices.
const BATCH_BLADES = 128u;
// After both draws' arguments: the blades of each, and the chunks in view.
const FIRST_TALLY = 10u;

struct GrassView {
    clip_from_relative: mat4x4<f32>,
    planes: array<vec4<f32>, 6>,
    // From a blade's foot to its tip: share of the height, half the width, share of the item's
    // colour, and brightness. The second set lies on the single triangle that it turns into.
    rows: array<vec4<f32>, 4>,
    flat_rows: array<vec4<f32>, 4>,
    eye: vec3<f32>,
    height: f32,
    stem_color: vec3<f32>,
    lean: f32,
    // The wave numbers of the gusts, along the wind.
    gusts_per_unit: vec2<f32>,
    // How far a gust bends a blade, as a share of its height.
    wind: vec2<f32>,
    // Of the gusts, of their sideways swell and of the flutter, at the eye.
    phases: vec3<f32>,
    // Blades are single triangles from here on.
    curved_distance: f32,
    max_distance: f32,
    // The inverse of the distance at which thinning starts.
    widening: f32,
    // How far a blade of scale 1 can reach from its foot, unwidened, and its greatest half width.
    extent: vec2<f32>,
    shown_count: u32,
    capacity: u32,
    // The capacity in 32s, rounded up.
    chunk_words: u32,
    // Enough to number a chunk's blades.
    blade_bits: u32,
    culls: u32,
    // A chunk's blades are in the order of their candidates.
    is_ordered: u32,
    unused: vec2<u32>,
}

struct List {
    curved_end: u32,
    flat_end: u32,
    // A blade's place in its chunk, and above that the chunk's place in `shown`.
    blades: array<u32>,
}

@group(0) @binding(0) var<uniform> view: GrassView;
@group(0) @binding(1) var<storage, read> pool: array<Item>;
@group(0) @binding(2) var<storage, read> shown: array<Shown>;

fn foot_from_eye(chunk: Shown, item: Item) -> vec3<f32> {
    let xz = (chunk.corner - view.eye.xz) + item_steps(item) * chunk.step;
    return vec3(xz.x, item.y - view.eye.y, xz.y);
}

// From here on, a blade is thinned out.
fn gone_distance(chunk: Shown, item: Item) -> f32 {
    return min(chunk.reach * inverseSqrt(f32(item_detail(item) + 1u)), view.max_distance);
}
