// Keeps the quads that a view can see, in their order: mark, prefix sum, compact, plan.

import package::lib::grid::group_index;
import package::sprite::place::{corner_of, images, place, quads, soft_margin, view};
import package::sprite::records::{
    Counters, IMAGE_INDEX_MASK, KIND_GLYPH, KIND_IMAGE, KIND_MASK, KIND_SHAPE, NO_ORDER, Run,
};

struct DrawArguments {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
}

// A third reading of the quads' buffer.
@group(0) @binding(5) var<storage, read> orders: array<u32>;
// After the view's runs, one for each batch's start and one for the last's end.
@group(0) @binding(6) var<storage, read> runs: array<Run>;
// One for each candidate and one more, which the sum turns into the total.
@group(0) @binding(7) var<storage, read_write> ranks: array<u32>;
@group(0) @binding(8) var<storage, read_write> counters: Counters;
@group(0) @binding(9) var<storage, read_write> visible_slots: array<u32>;
@group(0) @binding(10) var<storage, read_write> draws: array<DrawArguments>;

const GROUP_SIZE = 256u;

fn slot_of(candidate: u32) -> u32 {
    var index = 0u;
    for (var left = view.run_count; left > 1u; left -= left / 2u) {
        let middle = index + left / 2u;
        index = select(index, middle, runs[middle].first_candidate <= candidate);
    }
    let run = runs[index];
    let offset = candidate - run.first_candidate;
    if run.order_address == NO_ORDER {
        return run.base_slot + 2u * offset;
    }
    return run.base_slot + orders[run.order_address + offset];
}

// A bit for each side of the view that the point is beyond.
fn sides_passed(clip: vec4<f32>) -> u32 {
    let sides = select(vec4(1u, 2u, 4u, 8u), vec4(0u), vec4(clip.xy, -clip.xy) < vec4(clip.w));
    return sides.x | sides.y | sides.z | sides.w;
}

fn is_finite(v: vec4<f32>) -> bool {
    return all((bitcast<vec4<u32>>(v) & vec4(0x7f800000u)) != vec4(0x7f800000u));
}

fn is_visible(slot: u32) -> bool {
    let quad = quads[slot];
    if any(quad.size == vec2(0.0)) || !is_finite(vec4(quad.origin, quad.size)) {
        return false;
    }
    let kind = quad.flags & KIND_MASK;
    if kind == KIND_IMAGE || kind == KIND_GLYPH {
        let index = quad.source & IMAGE_INDEX_MASK;
        if index >= arrayLength(&images) || images[index].id != quad.source {
            atomicAdd(&counters.stale, 1u);
            return false;
        }
    }
    let placed = place(quad, slot);
    if placed.px_per_unit <= 0.0 {
        return false;
    }
    let low = select(vec2(0.0), -soft_margin(quad, placed), kind == KIND_SHAPE);
    let high = 1.0 - low;
    let top = sides_passed(corner_of(placed, low)) & sides_passed(corner_of(placed, vec2(high.x, low.y)));
    let bottom = sides_passed(corner_of(placed, high)) & sides_passed(corner_of(placed, vec2(low.x, high.y)));
    return (top & bottom) == 0u;
}

@compute @workgroup_size(GROUP_SIZE)
fn mark(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let candidate = group_index(group, groups) * GROUP_SIZE + thread;
    if candidate < view.candidate_count {
        ranks[candidate] = u32(is_visible(slot_of(candidate)));
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn compact(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    if index < view.candidate_count && ranks[index] != ranks[index + 1u] {
        visible_slots[ranks[index]] = slot_of(index);
    }
    if index < view.batch_count {
        let first = ranks[runs[view.run_count + index].first_candidate];
        let end = ranks[runs[view.run_count + index + 1u].first_candidate];
        draws[index] = DrawArguments(6u * (end - first), 1u, 6u * first, 0u, 0u);
    }
    if index == 0u {
        atomicAdd(&counters.visible, ranks[view.candidate_count]);
    }
}
