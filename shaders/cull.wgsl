// For each unit: its frames; and in each view whether it shows, its level and its rasteriser.
// A workgroup takes one page, and counts the page's units in each bucket.

@group(0) @binding(1) var<uniform> views: array<View, MAX_VIEWS>;
@group(0) @binding(5) var<storage, read> looks: array<Look>;
@group(0) @binding(6) var<storage, read_write> poses: array<vec2<u32>>;
@group(0) @binding(20) var<storage, read_write> states: array<u32>;
@group(0) @binding(21) var<storage, read_write> counts: array<atomic<u32>>;
// Each texel holds the farthest depth below it, made to grow with distance.
@group(0) @binding(22) var depth_pyramid: texture_2d_array<f32>;

const BUCKETS = 2u * MAX_LEVELS;
const MASK_WORDS = PAGE_SLOTS / 32u;
// A unit must shrink this far below a level's threshold to leave a finer level for it.
const HYSTERESIS = 0.9;
// Keeps the rasteriser's edge functions within 32 bits, however a pose stretches a triangle.
const COMPUTE_MAX_RADIUS_PX = 700.0;

// For each bucket, a bit for each slot in it. Ranks come from these, in a fixed order.
var<workgroup> masks: array<atomic<u32>, BUCKETS * MASK_WORDS>;
// For each level, the largest diagonal in pixels at which it may be drawn.
var<workgroup> level_limits_px: array<f32, MAX_LEVELS>;
var<workgroup> tallies: array<atomic<u32>, COUNTERS + MAX_LEVELS>;

struct Bounds {
    position: vec3<f32>,
    to_center: vec3<f32>,
    radius: f32,
    diagonal: f32,
}

fn remember(slot: u32, playback: Playback) {
    let transform = transforms[slot];
    let address = frame.first_history + HISTORY_PAIRS * slot;
    poses[address] = bitcast<vec2<u32>>(transform.position_xy);
    poses[address + 1u] = bitcast<vec2<u32>>(transform.position_z_and_scale);
    poses[address + 2u] = transform.rotation;
    poses[address + 3u] = vec2(playback.clip_and_flags >> JUMPS_SHIFT, frame.number);
}

fn pose_unit(slot: u32, model: ModelInfo, margin: f32) -> Bounds {
    let playback = playbacks[slot];
    if frame.first_history != NONE {
        remember(slot, playback);
    }
    var placement: Placement;
    var sphere: vec4<f32>;
    if (playback.clip_and_flags & (IS_FADING | IS_ATTACHED)) != 0u {
        let address = load_pose(slot).x - POSE_IS_BLENDED;
        placement = blended_placement(address);
        sphere = blended_sphere(address);
    } else {
        let clip = load_clip(model, playback.clip_and_flags & 0xffffu);
        let sample = sample_frames(clip, clip_seconds(playback, clip));
        poses[frame.first_pose + slot] = vec2(sample.address, bitcast<u32>(sample.fraction));
        placement = unpack_placement(transforms[slot]);
        sphere = vec4(place_offset(placement, pose_center(sample)), clip.radius);
    }
    return Bounds(placement.position, sphere.xyz, sphere.w * RADIUS_MARGIN * placement.scale + margin, model.diagonal * placement.scale);
}

// The largest diagonal in pixels at which a view may draw a level.
fn level_limit_px(v: u32, page: Page, level: u32) -> f32 {
    let error = load_level(page.model_address, level).error;
    return select(views[v].max_error_px / max(error, 1e-20), -error * views[v].biased_height_px, error < 0.0);
}

// Whether the camera that a view serves would draw a unit past its casting levels, if it looked
// straight at it. Turning the camera so changes no shadow.
fn is_too_coarse_to_cast(v: u32, page: Page, settings: Settings, diagonal: f32, distance: f32) -> bool {
    if settings.coarsest_casting_level + 1u >= page.level_count {
        return false;
    }
    let camera = views[v].parent;
    let w = length(views[camera].w_row.xyz) * distance + views[camera].w_row.w;
    return diagonal * views[camera].pixels_per_unit <= w * level_limit_px(camera, page, settings.coarsest_casting_level + 1u);
}

fn choose_level(v: u32, level_count: u32, diagonal_px: f32, old_state: u32) -> u32 {
    if views[v].fixed_level != NONE {
        return min(views[v].fixed_level, level_count - 1u);
    }
    let old_status = old_state >> STATUS_SHIFT;
    let remembers = (views[v].flags & VIEW_HAS_HISTORY) != 0u && (old_status == VISIBLE || old_status == OCCLUDED);
    let old_level = select(MAX_LEVELS, (old_state >> 9u) % MAX_LEVELS, remembers);
    var level = level_count - 1u;
    while level > 0u && diagonal_px > level_limits_px[level] * select(1.0, HYSTERESIS, level > old_level) {
        level--;
    }
    return level;
}

fn saving_ns(v: u32, level: Level, diagonal_px: f32) -> f32 {
    let place = clamp(0.5 * log2(max(level.mean_edge * diagonal_px, 1.0)), 0.0, 3.0);
    let shares = max(vec4(0.0), 1.0 - abs(place - vec4(0.0, 1.0, 2.0, 3.0)));
    return level.triangle_count * dot(vec4(unpack2x16float(views[v].saving_ns.x), unpack2x16float(views[v].saving_ns.y)), shares);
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
    let level = choose_level(v, page.level_count, diagonal_px, old_state);
    var bucket = 2u * level;
    let clear_of_near = past_near > bounds.radius;
    if culls && clear_of_near && views[v].pyramid_layer != NONE && is_occluded(v, center.xyz, bounds.radius) {
        return OCCLUDED << STATUS_SHIFT | bucket << 8u;
    }

    if (views[v].flags & VIEW_COMPUTES) != 0u && in_frustum && clear_of_near && (settings.flags & NEEDS_HARDWARE) == 0u {
        let saving = saving_ns(v, load_level(page.model_address, level), diagonal_px);
        if saving > 0.0 && bounds.radius * pixels_per_unit <= COMPUTE_MAX_RADIUS_PX {
            bucket++;
            atomicAdd(&tallies[COUNT_SAVING], u32(min(saving / f32(SAVING_UNIT_NS) + 0.5, 1e6)));
        }
    }
    return VISIBLE << STATUS_SHIFT | bucket << 8u;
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
    if page.level_count == 0u {
        return;
    }
    if offset < COUNTERS + MAX_LEVELS {
        atomicStore(&tallies[offset], 0u);
    }
    let slot = page_index * PAGE_SLOTS + offset;
    let layers = looks[slot].layers;
    let settings = load_settings(page.model_index);
    var bounds: Bounds;
    if layers != 0u {
        bounds = pose_unit(slot, load_model_info(page.model_address), settings.bounds_margin);
    }

    var finest_level = NONE;
    var nearest_miss = CULLED;
    for (var v = 0u; v < frame.view_count; v++) {
        atomicStore(&masks[offset], 0u);
        if offset < page.level_count {
            level_limits_px[offset] = level_limit_px(v, page, offset);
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
            finest_level = min(finest_level, select(NONE, bucket / 2u, status == VISIBLE));
            nearest_miss = max(nearest_miss, status);
        }
        tally_unseen(status);
        workgroupBarrier();

        if status == VISIBLE {
            state |= count_below(bucket, offset);
        }
        states[state_index] = state;
        if offset < 2u * page.level_count {
            atomicStore(&counts[count_index(v, page, offset)], count_below(offset, PAGE_SLOTS));
        }
        if offset < COUNTERS {
            flush_tally(v, offset);
        }
        workgroupBarrier();
    }

    // With one view, its own counts are the overall ones.
    if frame.view_count > 1u {
        if finest_level != NONE {
            atomicAdd(&tallies[COUNTERS + finest_level], 1u);
        } else {
            tally_unseen(nearest_miss);
        }
        workgroupBarrier();
        if offset < COUNTERS + MAX_LEVELS {
            flush_tally(frame.view_count, offset);
        }
    }
}
