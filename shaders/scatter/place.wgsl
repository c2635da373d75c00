// Turns a chunk's records into units, in the slots that the renderer keeps for its field.

struct Placing {
    // Each clip's playback at phase 0.
    clips: array<vec4<u32>, MAX_CLIPS>,
    first_slot: u32,
    capacity: u32,
    layers: u32,
    colors_team_area: u32,
    slope_share: f32,
    unused: array<u32, 3>,
}

@group(0) @binding(0) var<storage, read> placing: Placing;
@group(0) @binding(1) var<storage, read> chunks: array<Shown>;
@group(0) @binding(2) var<storage, read> headers: array<Header>;
@group(0) @binding(3) var<storage, read> pool: array<Item>;
@group(0) @binding(4) var<storage, read_write> transforms: array<ThrongTransform>;
@group(0) @binding(5) var<storage, read_write> playbacks: array<Playback>;
@group(0) @binding(6) var<storage, read_write> looks: array<Look>;
// For each of the pool's chunks, how many of its slots hold a unit.
@group(0) @binding(7) var<storage, read_write> unit_counts: array<u32>;

const WHITE = 0x3fffffffu;

// A dispatch has a row of threads for each chunk.
@compute @workgroup_size(GROUP_SIZE)
fn place_units(@builtin(global_invocation_id) id: vec3<u32>) {
    let chunk = chunks[id.y];
    let count = select(0u, headers[chunk.slot].count, chunk.stamp != 0u);
    if id.x == 0u {
        unit_counts[chunk.slot] = count;
    }
    if id.x >= placing.capacity {
        return;
    }
    let address = chunk.slot * placing.capacity + id.x;
    let slot = placing.first_slot + address;
    if id.x >= count {
        looks[slot] = Look();
        return;
    }
    let item = pool[address];
    let xz = chunk.corner + item_steps(item) * chunk.step;
    let up = normalize(mix(vec3(0.0, 1.0, 0.0), item_normal(item), placing.slope_share));
    let tilt = Placement(vec3(0.0), 1.0, normalize(vec4(up.z, 0.0, -up.x, 1.0 + up.y)));
    let turn = Placement(vec3(0.0), 1.0, vec4(0.0, sin(0.5 * item_yaw(item)), 0.0, cos(0.5 * item_yaw(item))));
    transforms[slot] = throng_transform(vec3(xz.x, item.y, xz.y), compose(tilt, turn).rotation, item_scale(item));

    // A new stamp leaves no motion vectors. The generation stays even, which no crowd unit's is.
    let marks = ((chunk.stamp & 15u) << JUMPS_SHIFT) | ((chunk.stamp >> 4u) << (GENERATION_SHIFT + 1u));
    let clip = placing.clips[item_detail(item) % MAX_CLIPS];
    playbacks[slot] = Playback(clip.x + ((item_detail(item) / MAX_CLIPS) << 23u), clip.y | marks, clip.zw);

    let roots = vec3<u32>(item_color_roots(item) * 1023.0 + 0.5);
    let color = roots.r | (roots.g << 10u) | (roots.b << 20u);
    let colors = select(vec2(color, 0u), vec2(WHITE, color | HAS_TEAM_COLOR), placing.colors_team_area != 0u);
    looks[slot] = Look(placing.layers, 0u, colors.x, colors.y);
}
