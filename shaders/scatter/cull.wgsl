// For each shown chunk: whether a view sees it, how many of its blades and in which shape.

@group(0) @binding(2) var<storage, read> shown: array<Shown>;
@group(0) @binding(3) var<storage, read> headers: array<Header>;
// Each chunk's curved batches, each one's flat batches and a spare, all summed; then each one's blades.
@group(0) @binding(4) var<storage, read_write> counts: array<u32>;
@group(0) @binding(5) var<storage, read_write> batches: array<Batch>;
@group(0) @binding(6) var<storage, read_write> arguments: array<atomic<u32>>;

// Thinning takes blades from the end of a chunk's list, so those left at a distance are its start.
fn blades_left(chunk: Shown, count: u32, nearest: f32) -> u32 {
    if view.is_ordered == 0u {
        return count;
    }
    let root = min(chunk.reach / max(nearest, 1e-20), 1e4);
    var low = 0u;
    var high = count;
    while low < high {
        let middle = (low + high) / 2u;
        if f32(item_detail(pool[chunk.slot * view.capacity + middle])) < root * root {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

// The chunk's blades, and 1 if they are flat.
fn classify(chunk: Shown) -> vec2<u32> {
    let header = headers[chunk.slot];
    if header.count == 0u {
        return vec2(0u);
    }
    let corner = vec3(chunk.corner.x, 0.0, chunk.corner.y) - view.eye;
    let low = corner + header.low * vec3(chunk.step, 1.0, chunk.step);
    let high = corner + header.high * vec3(chunk.step, 1.0, chunk.step);
    let nearest = length(max(max(low, -high), vec3(0.0)));
    let widest = max(length(max(-low, high)) * view.widening, 1.0);
    let margin = header.max_scale * (view.extent.x + view.extent.y * widest);
    var inside = 1.0;
    for (var i = 0; i < 6; i++) {
        let plane = view.planes[i];
        inside = min(inside, dot(plane.xyz, select(low, high, plane.xyz > vec3(0.0))) + plane.w + margin);
    }
    if nearest >= view.max_distance || (inside < 0.0 && view.culls != 0u) {
        return vec2(0u);
    }
    return vec2(blades_left(chunk, header.count, nearest), u32(nearest >= view.curved_distance));
}

@compute @workgroup_size(GROUP_SIZE)
fn cull_chunks(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= view.pool_chunks {
        return;
    }
    var seen = vec2(0u);
    if id.x < view.shown_count {
        seen = classify(shown[id.x]);
    }
    counts[seen.y * view.pool_chunks + id.x] = (seen.x + BATCH_BLADES - 1u) / BATCH_BLADES;
    counts[(1u - seen.y) * view.pool_chunks + id.x] = 0u;
    counts[2u * view.pool_chunks + 1u + id.x] = seen.x;
    if seen.x > 0u {
        atomicAdd(&arguments[FIRST_TALLY + seen.y], seen.x);
        atomicAdd(&arguments[FIRST_TALLY + 2u], 1u);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn list_batches(@builtin(global_invocation_id) id: vec3<u32>) {
    let curved_batches = counts[view.pool_chunks];
    if id.x == 0u {
        atomicStore(&arguments[1], curved_batches);
        atomicStore(&arguments[6], counts[2u * view.pool_chunks] - curved_batches);
    }
    if id.x >= view.shown_count {
        return;
    }
    let chunk = shown[id.x];
    let blades = counts[2u * view.pool_chunks + 1u + id.x];
    let is_curved = counts[id.x + 1u] > counts[id.x];
    let first_flat = view.last_batch - (counts[view.pool_chunks + id.x] - curved_batches);
    for (var nth = 0u; nth * BATCH_BLADES < blades; nth++) {
        let done = nth * BATCH_BLADES;
        let batch = Batch(chunk.corner - view.eye.xz, chunk.step, chunk.reach, chunk.slot * view.capacity + done, blades - done, chunk.heat, 0u);
        batches[select(first_flat - nth, counts[id.x] + nth, is_curved)] = batch;
    }
}
