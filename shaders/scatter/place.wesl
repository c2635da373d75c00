// Turns a chunk's items into instances, in the slots that the renderer keeps for its field.

import package::lib::math::stir;
import package::lib::placement::{Placement, compose_rotations};
import package::resident::external::{ExternalInstance, clear_instance, write_instance};
import package::scatter::records::{
    GROUP_SIZE, Header, Item, MAX_CLIPS, Shown, item_color_roots, item_detail, item_normal, item_scale, item_steps,
    item_yaw,
};

struct Placing {
    capacity: u32,
    slope_share: f32,
    unused: vec2<u32>,
}

@group(0) @binding(0) var<uniform> placing: Placing;
@group(0) @binding(1) var<storage, read> chunks: array<Shown>;
@group(0) @binding(2) var<storage, read> headers: array<Header>;
@group(0) @binding(3) var<storage, read> pool: array<Item>;
// For each of the pool's chunks, how many of its slots hold a unit.
@group(0) @binding(4) var<storage, read_write> unit_counts: array<u32>;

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
    let index = chunk.slot * placing.capacity + id.x;
    if id.x >= count {
        clear_instance(index);
        return;
    }
    let item = pool[index];
    let xz = chunk.corner + item_steps(item) * chunk.step;
    let up = normalize(mix(vec3(0.0, 1.0, 0.0), item_normal(item), placing.slope_share));
    let tilt = normalize(vec4(up.z, 0.0, -up.x, 1.0 + up.y));
    let turn = vec4(0.0, sin(0.5 * item_yaw(item)), 0.0, cos(0.5 * item_yaw(item)));
    let placement = Placement(vec3(xz.x, item.y, xz.y), item_scale(item), compose_rotations(tilt, turn));
    let phase = f32(item_detail(item) / MAX_CLIPS) / 256.0;
    let seed = stir(item.xz ^ item.pose);
    write_instance(index, ExternalInstance(placement, item_color_roots(item), item_detail(item) % MAX_CLIPS, phase, seed, chunk.stamp));
}
