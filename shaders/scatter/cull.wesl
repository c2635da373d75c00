// Lists the blades that a view sees: the curved ones, then the flat ones, nearest chunk first.
// A thread has one word of a chunk: 32 blades.

import package::scatter::grass_view::{BATCH_BLADES, FIRST_TALLY, List, foot_from_eye, gone_distance, pool, shown, view};
import package::scatter::records::{GROUP_SIZE, Header, Shown, item_scale};

@group(0) @binding(3) var<storage, read> headers: array<Header>;
// How many blades of each word are curved, how many flat, and a spare, all summed; then which.
@group(0) @binding(4) var<storage, read_write> words: array<u32>;
@group(0) @binding(5) var<storage, read_write> list: List;
@group(0) @binding(6) var<storage, read_write> arguments: array<atomic<u32>>;

fn word_count() -> u32 {
    return view.shown_count * view.chunk_words;
}

fn reach_from_foot(scale: f32, distance: f32) -> f32 {
    return scale * (view.extent.x + view.extent.y * max(distance * view.widening, 1.0));
}

fn is_in_view(low: vec3<f32>, high: vec3<f32>, margin: f32) -> bool {
    var inside = 1.0;
    for (var i = 0; i < 6; i++) {
        let plane = view.planes[i];
        inside = min(inside, dot(plane.xyz, select(low, high, plane.xyz > vec3(0.0))) + plane.w + margin);
    }
    return inside >= 0.0 || view.culls == 0u;
}

// A bit for each curved blade, and one for each flat one.
fn find_blades(chunk: Shown, word: u32) -> vec2<u32> {
    let header = headers[chunk.slot];
    let first = 32u * word;
    if first >= header.count {
        return vec2(0u);
    }
    let corner = vec3(chunk.corner.x, 0.0, chunk.corner.y) - view.eye;
    let low = corner + header.low * vec3(chunk.step, 1.0, chunk.step);
    let high = corner + header.high * vec3(chunk.step, 1.0, chunk.step);
    let nearest = length(max(max(low, -high), vec3(0.0)));
    if nearest >= view.max_distance || !is_in_view(low, high, reach_from_foot(header.max_scale, length(max(-low, high)))) {
        return vec2(0u);
    }
    if word == 0u {
        atomicAdd(&arguments[FIRST_TALLY + 2u], 1u);
    }
    var found = vec2(0u);
    for (var bit = 0u; bit < min(header.count - first, 32u); bit++) {
        let item = pool[chunk.slot * view.capacity + first + bit];
        let gone = gone_distance(chunk, item);
        // Thinning takes blades from the end of an ordered chunk.
        if nearest >= gone && view.is_ordered != 0u {
            break;
        }
        let foot = foot_from_eye(chunk, item);
        let distance = length(foot);
        if distance < gone && is_in_view(foot, foot, reach_from_foot(item_scale(item), distance)) {
            found |= select(vec2(0u, 1u << bit), vec2(1u << bit, 0u), distance < view.curved_distance);
        }
    }
    return found;
}

@compute @workgroup_size(GROUP_SIZE)
fn cull_blades(@builtin(global_invocation_id) id: vec3<u32>) {
    let count = word_count();
    if id.x >= count {
        return;
    }
    let found = find_blades(shown[id.x / view.chunk_words], id.x % view.chunk_words);
    words[id.x] = countOneBits(found.x);
    words[count + id.x] = countOneBits(found.y);
    words[2u * count + 1u + id.x] = found.x;
    words[3u * count + 1u + id.x] = found.y;
}

fn list_word(word: u32, first_blade: u32) {
    var place = words[word];
    for (var bits = words[2u * word_count() + 1u + word]; bits != 0u; bits &= bits - 1u) {
        list.blades[place] = first_blade + firstTrailingBit(bits);
        place++;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn list_blades(@builtin(global_invocation_id) id: vec3<u32>) {
    let count = word_count();
    if id.x >= count {
        return;
    }
    if id.x == 0u {
        let curved = words[count];
        let flat = words[2u * count] - curved;
        list.curved_end = curved;
        list.flat_end = curved + flat;
        atomicStore(&arguments[1], (curved + BATCH_BLADES - 1u) / BATCH_BLADES);
        atomicStore(&arguments[6], (flat + BATCH_BLADES - 1u) / BATCH_BLADES);
        atomicStore(&arguments[FIRST_TALLY], curved);
        atomicStore(&arguments[FIRST_TALLY + 1u], flat);
    }
    let first_blade = ((id.x / view.chunk_words) << view.blade_bits) + 32u * (id.x % view.chunk_words);
    list_word(id.x, first_blade);
    list_word(count + id.x, first_blade);
}
