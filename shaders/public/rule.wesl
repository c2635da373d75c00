// What a user's rule sees. Names that go on with "private" may change.

// One cell of the field's grid. Later versions may add members.
struct ThrongCandidate {
    cell: vec2<i32>,
    // On the ground, where its first item would stand.
    position: vec3<f32>,
    normal: vec3<f32>,
    // The mean number of its items by the built-in rules.
    density: f32,
    seed: u32,
}

// One blade or model. Later versions may add members: change the one that you are given.
struct ThrongItem {
    position: vec3<f32>,
    // Radians about +Y.
    yaw: f32,
    scale: f32,
    // Linear, from 0 to 1.
    color: vec3<f32>,
    // A model's: an index into its field's clips, and the share of that played at time 0.
    clip: u32,
    phase: f32,
    seed: u32,
}

fn throng_private_stir(bits: u32) -> u32 {
    let once = (bits ^ (bits >> 16u)) * 0x9e3779b1u;
    let twice = (once ^ (once >> 15u)) * 0x85ebca77u;
    return twice ^ (twice >> 16u);
}

fn throng_private_hash(seed: u32, cell: vec2<i32>) -> u32 {
    return throng_private_stir(throng_private_stir(seed ^ bitcast<u32>(cell.x)) + bitcast<u32>(cell.y));
}

// From 0 to just under 1. Each stream gives another number for the same seed.
fn throng_random(seed: u32, stream: u32) -> f32 {
    return f32(throng_private_stir(seed + stream * 0x632be5abu) >> 8u) / 16777216.0;
}

// Smooth noise from 0 to 1, with features about 1 apart.
fn throng_noise(at: vec2<f32>, seed: u32) -> f32 {
    let cell = vec2<i32>(floor(at));
    let salt = throng_private_stir(seed + 1u);
    let corners = vec4<f32>(vec4(
        throng_private_hash(salt, cell),
        throng_private_hash(salt, cell + vec2(1, 0)),
        throng_private_hash(salt, cell + vec2(0, 1)),
        throng_private_hash(salt, cell + vec2(1, 1)),
    ) >> vec4(8u)) / 16777216.0;
    let past = smoothstep(vec2(0.0), vec2(1.0), fract(at));
    let rows = mix(corners.xz, corners.yw, past.x);
    return mix(rows.x, rows.y, past.y);
}

// Patches with ragged edges, from 0 to 1.
fn throng_private_patches(at: vec2<f32>, seed: u32) -> f32 {
    // Turning the grids hides their lines.
    let turned = mat2x2(0.8, 0.6, -0.6, 0.8) * at;
    return smoothstep(0.15, 0.85, 0.65 * throng_noise(turned, seed) + 0.35 * throng_noise(at * 3.7, seed + 1u));
}

// The hooks. Each stands in where a rule has none of its own.
fn throng_density(candidate: ThrongCandidate) -> f32 {
    return candidate.density;
}

fn throng_place(candidate: ThrongCandidate, item: ThrongItem) -> ThrongItem {
    return item;
}
