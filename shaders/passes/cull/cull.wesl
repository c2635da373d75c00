// For each instance in each view: whether it shows, its LOD and its rasteriser. A workgroup takes
// one page, and counts the page's instances in each bucket.

import package::abi::frame::{MAX_LODS, NONE, PAGE_SLOTS, frame};
import package::abi::lists::{
    COUNTERS, COUNT_OCCLUDED, COUNT_SAVING, COUNT_TOO_FAR, CULLED, OCCLUDED, SAVING_UNIT_NS, STATUS_SHIFT, TOO_FAR,
    VISIBLE,
};
import package::abi::model::{CASTS_SHADOWS, Lod, ModelInfo, NEEDS_HARDWARE, Page, Settings};
import package::abi::view::{VIEW_COMPUTES, VIEW_CULLS, VIEW_DEPTH_ONLY, VIEW_HAS_HISTORY, VIEW_REVERSED_DEPTH};
import package::lib::grid::group_index;
import package::passes::cull::counts::count_index;
import package::resident::instances::{looks, transforms};
import package::resident::poses::{bounding_radius, load_pose, place_pose};
import package::resident::tables::{load_lod, load_model_info, load_page, load_settings};
import package::views::view::views;

@group(0) @binding(20) var<storage, read_write> states: array<u32>;
@group(0) @binding(21) var<storage, read_write> counts: array<atomic<u32>>;
// Each texel holds the farthest depth below it, made to grow with distance.
@group(0) @binding(22) var depth_pyramid: texture_2d_array<f32>;

const BUCKETS = 2u * MAX_LODS;
const MASK_WORDS = PAGE_SLOTS / 32u;
// A unit must shrink this far below a LOD's threshold to leave a finer LOD for it.
const HYSTERESIS = 0.9;
// Keeps the rasteriser's edge functions within 32 bits, however a pose stretches a triangle.
const COMPUTE_MAX_RADIUS_PX = 700.0;

// For each bucket, a bit for each slot in it. Ranks come from these, in a fixed order.
var<workgroup> masks: array<atomic<u32>, BUCKETS * MASK_WORDS>;
// For each LOD, the largest diagonal in pixels at which it may be drawn.
var<workgroup> lod_limits_px: array<f32, MAX_LODS>;
var<workgroup> tallies: array<atomic<u32>, COUNTERS + MAX_LODS>;

struct Bounds {
    position: vec3<f32>,
    to_center: vec3<f32>,
    radius: f32,
    diagonal: f32,
}

fn load_bounds(slot: u32, model: ModelInfo, margin: f32) -> Bounds {
    let pose = load_pose(slot);
    let placed = place_pose(pose, transforms[slot]);
    let scale = placed.placement.scale;
    return Bounds(placed.placement.position, placed.to_center, bounding_radius(pose, model) * scale + margin, model.diagonal * scale);
}

// The largest diagonal in pixels at which a view may draw a LOD.
fn lod_limit_px(v: u32, page: Page, lod: u32) -> f32 {
    let error = load_lod(page.model_address, lod).error;
    return select(views[v].max_error_px / max(error, 1e-20), -error * views[v].biased_height_px, error < 0.0);
}

// Whether the camera that a view serves would draw a unit past its casting LODs, if it looked
// straight at it. Turning the camera so changes no shadow.
fn is_too_coarse_to_cast(v: u32, page: Page, settings: Settings, diagonal: f32, distance: f32) -> bool {
    if settings.coarsest_casting_lod + 1u >= page.lod_count {
        return false;
    }
    let camera = views[v].parent;
    let w = length(views[camera].w_row.xyz) * distance + views[camera].w_row.w;
    return diagonal * views[camera].pixels_per_unit <= w * lod_limit_px(camera, page, settings.coarsest_casting_lod + 1u);
}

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
    let place = clamp(0.5 * log2(max(lod.mean_edge * diagonal_px, 1.0)), 0.0, 3.0);
    let shares = max(vec4(0.0), 1.0 - abs(place - vec4(0.0, 1.0, 2.0, 3.0)));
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
    let nearest = matrix * vec4(center - views[v].planes[5].xyz * radius, 1.0);
    let depth = nearest.z / nearest.w * select(1.0, -1.0, (views[v].flags & VIEW_REVERSED_DEPTH) != 0u);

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
    return depth - abs(depth) * 1e-6 > farthest;
}

// A state without its rank.
fn classify(v: u32, page: Page, settings: Settings, bounds: Bounds, old_state: u32) -> u32 {
    let center = vec4((bounds.position - views[v].eye) + bounds.to_center, 1.0);
    let past_near = dot(views[v].planes[5], center);
    var inside = past_near;
    for (var i = 0; i < 5; i++) {
        inside = min(inside, dot(views[v].planes[i], center));
    }
    let in_frustum = inside >= -bounds.radius;
    let culls = (views[v].flags & VIEW_CULLS) != 0u;
    if culls && !in_frustum {
        return CULLED << STATUS_SHIFT;
    }
    if length(center.xyz) > views[v].draw_distance {
        return TOO_FAR << STATUS_SHIFT;
    }

    if (views[v].flags & VIEW_DEPTH_ONLY) != 0u {
        let distance = length(center.xyz) - bounds.radius;
        if (settings.flags & CASTS_SHADOWS) == 0u || is_too_coarse_to_cast(v, page, settings, bounds.diagonal, distance) {
            return CULLED << STATUS_SHIFT;
        }
    }

    let w_row = views[v].w_row;
    let nearest_w = dot(w_row, center) - bounds.radius * length(w_row.xyz);
    let pixels_per_unit = views[v].pixels_per_unit / max(nearest_w, 1e-12);
    let diagonal_px = bounds.diagonal * pixels_per_unit;
    if diagonal_px < views[v].min_size_px {
        return CULLED << STATUS_SHIFT;
    }
    let lod = choose_lod(v, page.lod_count, diagonal_px, old_state);
    var bucket = 2u * lod;
    let clear_of_near = past_near > bounds.radius;
    if culls && clear_of_near && views[v].pyramid_layer != NONE && is_occluded(v, center.xyz, bounds.radius) {
        return (OCCLUDED << STATUS_SHIFT) | (bucket << 8u);
    }

    if (views[v].flags & VIEW_COMPUTES) != 0u && in_frustum && clear_of_near && (settings.flags & NEEDS_HARDWARE) == 0u {
        let saving = saving_ns(v, load_lod(page.model_address, lod), diagonal_px);
        if saving > 0.0 && bounds.radius * pixels_per_unit <= COMPUTE_MAX_RADIUS_PX {
            bucket++;
            atomicAdd(&tallies[COUNT_SAVING], u32(min(saving / f32(SAVING_UNIT_NS) + 0.5, 1e6)));
        }
    }
    return (VISIBLE << STATUS_SHIFT) | (bucket << 8u);
}

// Units in a bucket whose place in the page is below `offset`.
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

// Moves one of the page's tallies to a view's counter.
fn flush_tally(v: u32, counter: u32) {
    let tally = atomicExchange(&tallies[counter], 0u);
    let index = frame.first_counter + v * COUNTERS + counter;
    // Only whether the saving passes the overhead matters, and stopping there keeps it in range.
    if tally > 0u && (counter != COUNT_SAVING || atomicLoad(&counts[index]) < views[v].compute_overhead) {
        atomicAdd(&counts[index], select(tally, min(tally, views[v].compute_overhead), counter == COUNT_SAVING));
    }
}

@compute @workgroup_size(PAGE_SLOTS)
fn cull(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) offset: u32) {
    let page_index = group_index(group, groups);
    if page_index >= frame.page_count {
        return;
    }
    let page = load_page(page_index);
    if page.lod_count == 0u {
        return;
    }
    if offset < COUNTERS + MAX_LODS {
        atomicStore(&tallies[offset], 0u);
    }
    let slot = page_index * PAGE_SLOTS + offset;
    let layers = looks[slot].layers;
    let settings = load_settings(page.model_index);
    var bounds: Bounds;
    if layers != 0u {
        bounds = load_bounds(slot, load_model_info(page.model_address), settings.bounds_margin);
    }

    var finest_lod = NONE;
    var nearest_miss = CULLED;
    for (var v = 0u; v < frame.view_count; v++) {
        atomicStore(&masks[offset], 0u);
        if offset < page.lod_count {
            lod_limits_px[offset] = lod_limit_px(v, page, offset);
        }
        workgroupBarrier();

        let state_index = v * frame.slot_capacity + slot;
        var state = CULLED << STATUS_SHIFT;
        if (layers & views[v].layers) != 0u {
            state = classify(v, page, settings, bounds, states[state_index]);
        }
        let status = state >> STATUS_SHIFT;
        let bucket = (state >> 8u) % BUCKETS;
        if status == VISIBLE {
            atomicOr(&masks[bucket * MASK_WORDS + offset / 32u], 1u << (offset % 32u));
        }
        if (views[v].flags & VIEW_DEPTH_ONLY) == 0u {
            finest_lod = min(finest_lod, select(NONE, bucket / 2u, status == VISIBLE));
            nearest_miss = max(nearest_miss, status);
        }
        tally_unseen(status);
        workgroupBarrier();

        if status == VISIBLE {
            state |= count_below(bucket, offset);
        }
        states[state_index] = state;
        if offset < 2u * page.lod_count {
            atomicStore(&counts[count_index(v, page, offset)], count_below(offset, PAGE_SLOTS));
        }
        if offset < COUNTERS {
            flush_tally(v, offset);
        }
        workgroupBarrier();
    }

    // With one view, its own counts are the overall ones.
    if frame.view_count > 1u {
        if finest_lod != NONE {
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
