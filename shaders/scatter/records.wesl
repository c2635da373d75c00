// What the CPU and the scatter's passes hand each other. A test compares these with their Rust twins.

const GROUP_SIZE = 256u;
const MAX_ITEMS_PER_CANDIDATE = 16u;
const MAX_EXCLUSIONS = 256u;
const MAX_COLORS = 8u;
const MAX_CLIPS = 16u;
// A chunk's side spans this many steps of an item's X and Z, which reach half a side beyond it.
const STEPS_PER_SIDE = 32768u;

// A chunk's error code is the highest that any of its candidates met.
const ERROR_TOO_MANY = 1u;
const ERROR_STRAYED = 2u;
const ERROR_ITEM = 3u;
const ERROR_DENSITY = 4u;

struct Item {
    xz: u32,
    y: f32,
    // From the low end: yaw (10 bits), scale (10), and a blade's candidate or a model's clip and phase (12).
    pose: u32,
    // Square roots of linear light (6 bits each), then the ground normal's X and Z (7 each).
    color_and_normal: u32,
}

// One chunk to generate.
struct Job {
    origin: vec2<f32>,
    // In chunks of its own level.
    place: vec2<i32>,
    seed: u32,
    density: f32,
    level: u32,
    capacity: u32,
    // Its part of the pool.
    slot: u32,
    steps_per_unit: f32,
}

// The box round a chunk's items: X and Z in steps, Y in the world.
struct Header {
    low: vec3<f32>,
    count: u32,
    high: vec3<f32>,
    max_scale: f32,
}

// One chunk to draw or to place.
struct Shown {
    // Where step 0 lies.
    corner: vec2<f32>,
    step: f32,
    slot: u32,
    // Candidate k's blades are gone at this distance over the root of k + 1.
    reach: f32,
    // Its colour in the heat map, or 0.
    heat: u32,
    // For models: what tells this placing from the slot's last one, or 0 to empty the slot.
    stamp: u32,
    unused: u32,
}

fn item_steps(item: Item) -> vec2<f32> {
    return vec2(f32(item.xz & 0xffffu), f32(item.xz >> 16u));
}

fn item_yaw(item: Item) -> f32 {
    return f32(item.pose & 1023u) * (6.2831853 / 1024.0);
}

fn item_scale(item: Item) -> f32 {
    return exp2(f32((item.pose >> 10u) & 1023u) / 64.0 - 8.0);
}

fn item_detail(item: Item) -> u32 {
    return item.pose >> 20u;
}

fn item_color_roots(item: Item) -> vec3<f32> {
    return vec3<f32>((vec3(item.color_and_normal) >> vec3(0u, 6u, 12u)) & vec3(63u)) / 63.0;
}

fn item_normal(item: Item) -> vec3<f32> {
    let tilt = vec2<f32>((vec2(item.color_and_normal) >> vec2(18u, 25u)) & vec2(127u)) / 63.0 - 1.0;
    return vec3(tilt.x, sqrt(max(1.0 - dot(tilt, tilt), 0.0)), tilt.y);
}
