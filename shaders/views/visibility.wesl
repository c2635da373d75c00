// The visibility buffer: for each pixel, the depth and the id of the nearest triangle. No other
// file knows how that is stored.

import package::abi::view::VIEW_REVERSED_DEPTH;
import package::views::view::view;

@if(rasterizes) @group(2) @binding(0) var<storage, read_write> visibility: array<atomic<u64>>;
@if(clears) @group(2) @binding(0) var<storage, read_write> visibility: array<vec2<u32>>;
@if(!rasterizes && !clears) @group(2) @binding(0) var<storage, read> visibility: array<vec2<u32>>;

struct Visible {
    is_covered: bool,
    // The far plane's, where nothing is drawn.
    depth: f32,
    id: u32,
}

// Nearer is greater, and nothing drawn is 0. The same function turns a key back into a float's bits.
fn depth_key(bits: u32) -> u32 {
    return select(0x3f800000u - bits, bits, (view.flags & VIEW_REVERSED_DEPTH) != 0u);
}

fn visibility_index(pixel: vec2<u32>) -> u32 {
    return pixel.y * view.size_px.x + pixel.x;
}

// Of two equal depths the greater id wins, as the later triangle does on the hardware.
fn write_visibility(pixel: vec2<u32>, depth: f32, id: u32) {
    atomicMax(&visibility[visibility_index(pixel)], (u64(depth_key(bitcast<u32>(depth))) << 32u) | u64(id));
}

fn load_visibility(pixel: vec2<u32>) -> Visible {
    let stored = visibility[visibility_index(pixel)];
    return Visible(stored.y != 0u, bitcast<f32>(depth_key(stored.y)), stored.x);
}

fn clear_visibility(pixel: vec2<u32>) {
    visibility[visibility_index(pixel)] = vec2(0u);
}
