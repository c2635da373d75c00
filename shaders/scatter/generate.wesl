// One thread takes one candidate. Everything about it follows from the seed and its cell.

import package::public::rule::{
    ThrongCandidate, ThrongItem, throng_density, throng_place, throng_private_hash, throng_private_patches,
    throng_private_stir, throng_random,
};
import package::scatter::map::{MapInfo, blend_taps, find_taps, ground_height, ground_normal};
import package::scatter::records::{
    ERROR_DENSITY, ERROR_ITEM, ERROR_STRAYED, ERROR_TOO_MANY, GROUP_SIZE, Item, Job, MAX_COLORS, MAX_EXCLUSIONS,
    MAX_ITEMS_PER_CANDIDATE, STEPS_PER_SIDE,
};

// A box with round corners, which a circle and a path are too.
struct Exclusion {
    center: vec2<f32>,
    axis: vec2<f32>,
    half_size: vec2<f32>,
    radius: f32,
    unused: u32,
}

struct RuleSet {
    height_map: MapInfo,
    density_map: MapInfo,
    // Least X and Z, then greatest.
    area: vec4<f32>,
    // Each is a start and a width.
    scale_range: vec2<f32>,
    yaw_range: vec2<f32>,
    spacing: f32,
    jitter: f32,
    min_normal_y: f32,
    // A chunk has two to the power of this many cells a side.
    side_bits: u32,
    patches_per_unit: f32,
    patch_share: f32,
    color_count: u32,
    blends_colors: u32,
    // 0 for grass.
    clip_count: u32,
    exclusion_count: u32,
    unused: vec2<u32>,
    colors: array<vec4<f32>, MAX_COLORS>,
    exclusions: array<Exclusion, MAX_EXCLUSIONS>,
}

@group(0) @binding(0) var<uniform> rules: RuleSet;
@group(0) @binding(2) var<storage, read> densities: array<f32>;
@group(0) @binding(3) var<storage, read> jobs: array<Job>;
// For each candidate: its number of items, which the prefix sum turns into its first one's place.
@group(0) @binding(4) var<storage, read_write> counts: array<u32>;
// For each candidate: a bit for each item that it keeps.
@group(0) @binding(5) var<storage, read_write> masks: array<u32>;
// For each job: its accepted items, then its error code.
@group(0) @binding(6) var<storage, read_write> tallies: array<atomic<u32>>;
@group(0) @binding(7) var<storage, read_write> pool: array<Item>;

// Walks down the quadtree, two bits of the index a step, with the quarters shuffled in each node.
// So every start of a chunk's list is spread evenly over it, and a coarse chunk's candidates are
// the first quarter of each of its children's.
fn find_cell(job: Job, index: u32) -> vec2<i32> {
    var cell = job.place;
    var digits = index;
    for (var depth = rules.side_bits + job.level; depth > 0u; depth--) {
        let quarter = throng_private_hash(job.seed + depth * 0x3c6ef372u, cell) ^ digits;
        cell = 2 * cell + vec2<i32>(vec2(quarter, quarter ^ (quarter >> 1u)) & vec2(1u));
        digits >>= 2u;
    }
    return cell;
}

fn seed_of_item(seed: u32, nth: u32) -> u32 {
    return throng_private_stir(seed + nth + 1u);
}

fn spot_in_cell(cell: vec2<i32>, seed: u32) -> vec3<f32> {
    let shares = vec2<f32>(vec2(seed, seed >> 8u) & vec2(255u)) / 256.0;
    let at = (vec2<f32>(cell) + (0.5 + (shares - 0.5) * rules.jitter)) * rules.spacing;
    return vec3(at.x, ground_height(rules.height_map, at), at.y);
}

fn mapped_density(at: vec2<f32>) -> f32 {
    if rules.density_map.size.x == 0u {
        return 1.0;
    }
    let taps = find_taps(rules.density_map, at);
    return saturate(blend_taps(taps, vec4(densities[taps.indices.x], densities[taps.indices.y], densities[taps.indices.z], densities[taps.indices.w])));
}

fn make_candidate(job: Job, index: u32) -> ThrongCandidate {
    let cell = find_cell(job, index);
    let seed = throng_private_hash(job.seed, cell);
    let position = spot_in_cell(cell, seed_of_item(seed, 0u));
    let normal = ground_normal(rules.height_map, position.xz);
    let density = select(0.0, job.density * mapped_density(position.xz), normal.y >= rules.min_normal_y);
    return ThrongCandidate(cell, position, normal, density, seed);
}

// A random share, drawn towards that of the patch round it.
fn patchy_share(at: vec2<f32>, seed: u32, stream: u32) -> f32 {
    let own = throng_random(seed, stream);
    if rules.patch_share == 0.0 {
        return own;
    }
    return mix(own, throng_private_patches(at * rules.patches_per_unit, stream), rules.patch_share);
}

fn pick_color(share: f32) -> vec3<f32> {
    let last = rules.color_count - 1u;
    if rules.blends_colors == 0u {
        return rules.colors[min(u32(share * f32(rules.color_count)), last)].rgb;
    }
    let along = share * f32(last);
    return mix(rules.colors[min(u32(along), last)].rgb, rules.colors[min(u32(along) + 1u, last)].rgb, fract(along));
}

// Streams from 1000 on are the library's, so that a rule's own do not echo them.
fn make_item(candidate: ThrongCandidate, nth: u32) -> ThrongItem {
    var item: ThrongItem;
    item.seed = seed_of_item(candidate.seed, nth);
    item.position = spot_in_cell(candidate.cell, item.seed);
    item.yaw = rules.yaw_range.x + rules.yaw_range.y * throng_random(item.seed, 1001u);
    item.scale = rules.scale_range.x + rules.scale_range.y * patchy_share(item.position.xz, item.seed, 1002u);
    item.color = pick_color(patchy_share(item.position.xz, item.seed, 1004u));
    item.clip = u32(throng_random(item.seed, 1006u) * f32(rules.clip_count));
    item.phase = throng_random(item.seed, 1007u);
    return throng_place(candidate, item);
}

// By their bits, since a compiler may assume that floats are finite.
fn are_finite(numbers: vec4<f32>) -> bool {
    return all((bitcast<vec4<u32>>(numbers) & vec4(0x7f800000u)) != vec4(0x7f800000u));
}

fn is_allowed(at: vec2<f32>) -> bool {
    var allowed = all(at >= rules.area.xy) && all(at < rules.area.zw);
    for (var i = 0u; i < rules.exclusion_count && allowed; i++) {
        let shape = rules.exclusions[i];
        let offset = at - shape.center;
        let along_axes = vec2(dot(offset, shape.axis), offset.y * shape.axis.x - offset.x * shape.axis.y);
        let outside = max(abs(along_axes) - shape.half_size, vec2(0.0));
        allowed = dot(outside, outside) > shape.radius * shape.radius;
    }
    return allowed;
}

fn steps_in_chunk(job: Job, item: ThrongItem) -> vec2<f32> {
    return floor((item.position.xz - job.origin) * job.steps_per_unit + (f32(STEPS_PER_SIDE / 2u) + 0.5));
}

fn report_error(job_index: u32, code: u32) {
    atomicMax(&tallies[2u * job_index + 1u], code);
}

// A bit for each of a candidate's items that passes every rule.
fn choose_items(job_index: u32, candidate: ThrongCandidate) -> u32 {
    let density = throng_density(candidate);
    if !are_finite(vec4(density)) {
        report_error(job_index, ERROR_DENSITY);
        return 0u;
    }
    if density > f32(MAX_ITEMS_PER_CANDIDATE) {
        report_error(job_index, ERROR_TOO_MANY);
    }
    let mean = clamp(density, 0.0, f32(MAX_ITEMS_PER_CANDIDATE));
    let wanted = u32(mean) + u32(throng_random(candidate.seed, 1000u) < fract(mean));
    var mask = 0u;
    for (var nth = 0u; nth < wanted; nth++) {
        let item = make_item(candidate, nth);
        let steps = steps_in_chunk(jobs[job_index], item);
        if !are_finite(vec4(item.position, item.yaw)) || !are_finite(vec4(item.color, item.scale)) || !are_finite(vec4(item.phase)) {
            report_error(job_index, ERROR_ITEM);
        } else if any(steps < vec2(0.0)) || any(steps > vec2(65535.0)) {
            report_error(job_index, ERROR_STRAYED);
        } else if item.scale > 0.0 && is_allowed(item.position.xz) {
            mask |= 1u << nth;
        }
    }
    return mask;
}

fn pack_item(job: Job, index: u32, normal: vec3<f32>, item: ThrongItem) -> Item {
    let steps = vec2<u32>(clamp(steps_in_chunk(job, item), vec2(0.0), vec2(65535.0)));
    let yaw = u32(fract(item.yaw / 6.2831853) * 1024.0 + 0.5) & 1023u;
    let scale = u32(clamp(log2(item.scale) * 64.0 + 512.5, 0.0, 1023.0));
    var detail = index;
    if rules.clip_count > 0u {
        detail = min(item.clip, rules.clip_count - 1u) | ((u32(fract(item.phase) * 256.0) & 255u) << 4u);
    }
    let roots = vec3<u32>(sqrt(saturate(item.color)) * 63.0 + 0.5);
    let tilt = vec2<u32>(normal.xz * 63.0 + 63.5);
    let color_and_normal = roots.r | (roots.g << 6u) | (roots.b << 12u) | (tilt.x << 18u) | (tilt.y << 25u);
    return Item(steps.x | (steps.y << 16u), item.position.y, yaw | (scale << 10u) | (detail << 20u), color_and_normal);
}

// What is past the chunk's capacity is left out: the end of its list, so an even share of it.
fn write_items(job: Job, index: u32, candidate: ThrongCandidate, mask: u32, first: u32) {
    var next = first;
    for (var left = mask; left != 0u && next < job.capacity; left &= left - 1u) {
        let item = make_item(candidate, firstTrailingBit(left));
        pool[job.slot * job.capacity + next] = pack_item(job, index, candidate.normal, item);
        next++;
    }
}

// A dispatch has a row of threads for each job.
@compute @workgroup_size(GROUP_SIZE)
fn count_items(@builtin(global_invocation_id) id: vec3<u32>) {
    let mask = choose_items(id.y, make_candidate(jobs[id.y], id.x));
    let address = (id.y << (2u * rules.side_bits)) + id.x;
    masks[address] = mask;
    counts[address] = countOneBits(mask);
}

@compute @workgroup_size(GROUP_SIZE)
fn compact_items(@builtin(global_invocation_id) id: vec3<u32>) {
    let start = id.y << (2u * rules.side_bits);
    let mask = masks[start + id.x];
    let first = counts[start + id.x] - counts[start];
    if id.x + 1u == (1u << (2u * rules.side_bits)) {
        atomicStore(&tallies[2u * id.y], first + countOneBits(mask));
    }
    if mask != 0u {
        write_items(jobs[id.y], id.x, make_candidate(jobs[id.y], id.x), mask, first);
    }
}

// All of the above in one pass, in whatever order the threads come.
@compute @workgroup_size(GROUP_SIZE)
fn append_items(@builtin(global_invocation_id) id: vec3<u32>) {
    let candidate = make_candidate(jobs[id.y], id.x);
    let mask = choose_items(id.y, candidate);
    if mask != 0u {
        write_items(jobs[id.y], id.x, candidate, mask, atomicAdd(&tallies[2u * id.y], countOneBits(mask)));
    }
}
