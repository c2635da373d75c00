// For each instance in each view of a batch: whether it shows, its LOD and its rasteriser. A workgroup
// takes one visit, and counts its instances in each bucket.

import package::abi::frame::{MAX_LODS, NONE, PAGE_SLOTS, frame};
import package::abi::lists::{
    COUNTERS, COUNT_OCCLUDED, COUNT_SAVING, COUNT_TOO_FAR, CULLED, OCCLUDED, SAVING_UNIT_NS, STATUS_SHIFT, TOO_FAR,
    VISIBLE,
};
import package::abi::model::{Lod, NEEDS_HARDWARE, Page, Settings};
import package::abi::view::{VIEW_DEPTH_ONLY, VIEW_HAS_HISTORY, VIEW_REVERSED_DEPTH, VIEW_WEIGHS_COMPUTE};
import package::lib::grid::group_index;
import package::passes::cull::counts::count_index;
import package::passes::cull::sight::{Bounds, HYSTERESIS, load_bounds, lod_limit_px, sight};
import package::resident::instances::looks;
import package::resident::tables::{load_lod, load_model_info, load_settings};
import package::resident::visits::{load_visit, visited_slot};
import package::views::view::views;

@group(0) @binding(20) var<storage, read_write> states: array<u32>;
@group(0) @binding(21) var<storage, read_write> counts: array<atomic<u32>>;
// Each texel holds the farthest depth below it, made to grow with distance.
@group(0) @binding(22) var depth_pyramid: texture_2d_array<f32>;
// From one batch to the next: each slot's finest LOD so far, and above that its nearest miss.
@group(0) @binding(23) var<storage, read_write> summaries: array<u32>;

const BUCKETS = 2u * MAX_LODS;
const MASK_WORDS = PAGE_SLOTS / 32u;
// Keeps the rasteriser's edge functions within 32 bits, however a pose stretches a triangle.
const COMPUTE_MAX_RADIUS_PX = 700.0;

// For each bucket, a bit for each slot in it. Ranks come from these, in a fixed order.
var<workgroup> masks: array<atomic<u32>, BUCKETS * MASK_WORDS>;
// For each LOD, the largest diagonal in pixels at which it may be drawn.
var<workgroup> lod_limits_px: array<f32, MAX_LODS>;
var<workgroup> tallies: array<atomic<u32>, COUNTERS + MAX_LODS>;

fn choose_lod(v: u32, lod_count: u32, diagonal_px: f32, old_state: u32) -> u32 {
    if views[v].fixed_lod != NONE {
        return min(views[v].fixed_lod, lod_count - 1u);
    }
    let old_status = old_state >> STATUS_SHIFT;
    let remembers = (views[v].flags & VIEW_HAS_HISTORY) != 0u && (old_status == VISIBLE || old_status == OCCLUDED);
    let old_lod = select(MAX_LODS, (old_state >> 9u) % MAX_LODS, remembers);
    var lod = lod_count - 1u;
    while lod > 0u && diagonal_px > lod_limits_px[lod] * select(1.0, HYSTERESIS, lod > old_lod) {
        lod--;
    }
    return lod;
}

fn saving_ns(v: u32, lod: Lod, diagonal_px: f32) -> f32 {
    let edge_px = lod.mean_edge * diagonal_px;
    let passed = saturate((edge_px * edge_px - vec3(1.0, 16.0, 256.0)) / vec3(15.0, 240.0, 3840.0));
    let shares = vec4(1.0, passed) - vec4(passed, 0.0);
    return lod.triangle_count * dot(vec4(unpack2x16float(views[v].saving_ns.x), unpack2x16float(views[v].saving_ns.y)), shares);
}

// Whether the pyramid is nearer than a sphere everywhere that the cube round it covers.
fn is_occluded(v: u32, center: vec3<f32>, radius: f32) -> bool {
    let matrix = views[v].clip_from_relative;
    let middle = matrix * vec4(center, 1.0);
    let rows = transpose(matrix);
    let reach = radius * vec4(length(rows[0].xyz), length(rows[1].xyz), 0.0, length(rows[3].xyz));
    let near_w = middle.w - reach.w;
    let far_w = middle.w + reach.w;
    let low = min((middle.xy - reach.xy) / near_w, (middle.xy - reach.xy) / far_w);
    let high = max((middle.xy + reach.xy) / near_w, (middle.xy + reach.xy) / far_w);

    let side = f32(textureDimensions(depth_pyramid).x);
    let first = vec2<u32>(clamp((vec2(low.x, -high.y) * 0.5 + 0.5) * side, vec2(0.0), vec2(side - 1.0)));
    let last = vec2<u32>(clamp((vec2(high.x, -low.y) * 0.5 + 0.5) * side, vec2(0.0), vec2(side - 1.0)));
    // The finest mip level at which two texels a side cover the rectangle.
    let mip = 32u - countLeadingZeros(max(max(last.x - first.x, last.y - first.y), 1u) - 1u);
    let a = first >> vec2(mip);
    let b = last >> vec2(mip);
    let layer = views[v].pyramid_layer;
    let farthest = max(
        max(textureLoad(depth_pyramid, a, layer, i32(mip)).x, textureLoad(depth_pyramid, vec2(b.x, a.y), layer, i32(mip)).x),
        max(textureLoad(depth_pyramid, vec2(a.x, b.y), layer, i32(mip)).x, textureLoad(depth_pyramid, b, layer, i32(mip)).x),
    );
    // All points of one depth lie in a plane, however the near plane is tilted.
    let outwards = select(1.0, -1.0, (views[v].flags & VIEW_REVERSED_DEPTH) != 0u);
    let behind = outwards * rows[2] - (farthest + abs(farthest) * 1e-6) * rows[3];
    return dot(behind, vec4(center, 1.0)) > radius * length(behind.xyz);
}

// A state without its rank.
fn classify(v: u32, page: Page, settings: Settings, bounds: Bounds, old_state: u32, offset: u32) -> u32 {
    let seen = sight(v, page, settings, bounds);
    let diagonal_px = bounds.diagonal * seen.pixels_per_unit;
    if seen.status != VISIBLE || diagonal_px < views[v].min_size_px {
        return select(seen.status, CULLED, seen.status == VISIBLE) << STATUS_SHIFT;
    }
    let lod = choose_lod(v, page.lod_count, diagonal_px, old_state);
    var bucket = 2u * lod;
    if seen.is_clear && views[v].pyramid_layer != NONE && is_occluded(v, seen.center, bounds.radius) {
        return (OCCLUDED << STATUS_SHIFT) | (bucket << 8u);
    }

    if (views[v].flags & VIEW_WEIGHS_COMPUTE) != 0u && seen.is_clear && (settings.flags & NEEDS_HARDWARE) == 0u {
        let saving = saving_ns(v, load_lod(page.model_address, lod), diagonal_px);
        if saving > 0.0 && bounds.radius * seen.pixels_per_unit <= COMPUTE_MAX_RADIUS_PX {
            bucket++;
            // Dithered, since most units of a far crowd save less than one step.
            atomicAdd(&tallies[COUNT_SAVING], u32(min(saving / f32(SAVING_UNIT_NS) + fract(0.618 * f32(offset) + 0.5), 1e6)));
        }
    }
    return (VISIBLE << STATUS_SHIFT) | (bucket << 8u);
}

// Units in a bucket whose place in the visit is below `offset`.
fn count_below(bucket: u32, offset: u32) -> u32 {
    var count = 0u;
    for (var word = 0u; word < offset / 32u; word++) {
        count += countOneBits(atomicLoad(&masks[bucket * MASK_WORDS + word]));
    }
    if offset % 32u != 0u {
        count += countOneBits(atomicLoad(&masks[bucket * MASK_WORDS + offset / 32u]) << (32u - offset % 32u));
    }
    return count;
}

fn tally_unseen(status: u32) {
    if status == TOO_FAR || status == OCCLUDED {
        atomicAdd(&tallies[select(COUNT_OCCLUDED, COUNT_TOO_FAR, status == TOO_FAR)], 1u);
    }
}

// Moves one of the visit's tallies to a view's counter.
fn flush_tally(v: u32, counter: u32) {
    let tally = atomicExchange(&tallies[counter], 0u);
    let index = frame.first_counter + (v - frame.first_view) * COUNTERS + counter;
    // Only whether the saving passes the overhead matters, and stopping there keeps it in range.
    if tally > 0u && (counter != COUNT_SAVING || atomicLoad(&counts[index]) < views[v].compute_overhead) {
        atomicAdd(&counts[index], select(tally, min(tally, views[v].compute_overhead), counter == COUNT_SAVING));
    }
}

@compute @workgroup_size(PAGE_SLOTS)
fn cull(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) offset: u32) {
    let visit = group_index(group, groups);
    let page = load_visit(visit);
    if page.lod_count == 0u {
        return;
    }
    if offset < COUNTERS + MAX_LODS {
        atomicStore(&tallies[offset], 0u);
    }
    let has_slot = visited_slot(visit, offset) != NONE;
    let slot = select(0u, visited_slot(visit, offset), has_slot);
    let layers = select(0u, looks[slot].layers, has_slot);
    let settings = load_settings(page.model_index);
    var bounds: Bounds;
    if layers != 0u {
        bounds = load_bounds(slot, load_model_info(page.model_address), settings.bounds_margin);
    }

    var finest_lod = MAX_LODS;
    var nearest_miss = CULLED;
    if frame.first_view > 0u && has_slot {
        finest_lod = summaries[slot] & 0xffu;
        nearest_miss = summaries[slot] >> 8u;
    }
    for (var v = frame.first_view; v < frame.end_view; v++) {
        atomicStore(&masks[offset], 0u);
        if offset < page.lod_count {
            lod_limits_px[offset] = lod_limit_px(v, page, offset);
        }
        workgroupBarrier();

        let state_index = (v - frame.first_view) * frame.slot_capacity + slot;
        var state = CULLED << STATUS_SHIFT;
        if (layers & views[v].layers) != 0u {
            state = classify(v, page, settings, bounds, states[state_index], offset);
        }
        let status = state >> STATUS_SHIFT;
        let bucket = (state >> 8u) % BUCKETS;
        if status == VISIBLE {
            atomicOr(&masks[bucket * MASK_WORDS + offset / 32u], 1u << (offset % 32u));
        }
        if (views[v].flags & VIEW_DEPTH_ONLY) == 0u {
            finest_lod = min(finest_lod, select(MAX_LODS, bucket / 2u, status == VISIBLE));
            nearest_miss = max(nearest_miss, status);
        }
        tally_unseen(status);
        workgroupBarrier();

        if status == VISIBLE {
            state |= count_below(bucket, offset);
        }
        if has_slot {
            states[state_index] = state;
        }
        if offset < 2u * page.lod_count {
            atomicStore(&counts[count_index(v - frame.first_view, page, offset)], count_below(offset, PAGE_SLOTS));
        }
        if offset < COUNTERS {
            flush_tally(v, offset);
        }
        workgroupBarrier();
    }

    // With one view, its own counts are the overall ones.
    if frame.end_view < frame.view_count {
        if has_slot {
            summaries[slot] = finest_lod | (nearest_miss << 8u);
        }
    } else if frame.view_count > 1u {
        if finest_lod != MAX_LODS {
            atomicAdd(&tallies[COUNTERS + finest_lod], 1u);
        } else {
            tally_unseen(nearest_miss);
        }
        workgroupBarrier();
        if offset < COUNTERS + MAX_LODS {
            flush_tally(frame.view_count, offset);
        }
    }
}
