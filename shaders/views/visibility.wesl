// The visibility buffer: for each sample, the depth and the id of the nearest triangle. No other
// file knows how that is stored.
//
// With `atomics_64`, one atomic writes both. Without, one pass writes depths and a second writes
// ids where its depth won; both run the same pipeline, so their depths agree to the bit. With
// `depth_only` there are no ids, and no bands.

import package::abi::view::{VIEW_REVERSED_DEPTH, VIEW_SAMPLES_SHIFT};
import package::views::view::view;

@if(rasterizes && atomics_64) @group(2) @binding(0) var<storage, read_write> visibility: array<atomic<u64>>;
@if(rasterizes && !atomics_64) @group(2) @binding(0) var<storage, read_write> visibility: array<atomic<u32>>;
@if(clears && !depth_only) @group(2) @binding(0) var<storage, read_write> visibility: array<vec2<u32>>;
@if(clears && depth_only) @group(2) @binding(0) var<storage, read_write> visibility: array<u32>;
@if(!rasterizes && !clears) @group(2) @binding(0) var<storage, read> visibility: array<u32>;
@if(!depth_only) @group(2) @binding(1) var<uniform> band: Band;

// The rows of pixels that the buffer holds, where it cannot hold all of a view's.
struct Band {
    first_row: u32,
    end_row: u32,
    writes_ids: u32,
    unused: u32,
}

struct Visible {
    is_covered: bool,
    // The far plane's, where nothing is drawn.
    depth: f32,
    id: u32,
}

fn view_samples() -> u32 {
    return 1u << ((view.flags >> VIEW_SAMPLES_SHIFT) & 7u);
}

// The first, and one past the last.
fn band_rows() -> vec2<u32> {
    @if(depth_only) return vec2(0u, view.size_px.y);
    @if(!depth_only) return vec2(band.first_row, band.end_row);
}

// Nearer is greater, and nothing drawn is 0. The same function turns a key back into a float's bits.
fn depth_key(bits: u32) -> u32 {
    return select(0x3f800000u - bits, bits, (view.flags & VIEW_REVERSED_DEPTH) != 0u);
}

fn visibility_index(pixel: vec2<u32>, sample: u32) -> u32 {
    return ((pixel.y - band_rows().x) * view_samples() + sample) * view.size_px.x + pixel.x;
}

// Of two equal depths the greater id wins, as the later triangle does on the hardware.
fn write_visibility(pixel: vec2<u32>, sample: u32, depth: f32, id: u32) {
    let index = visibility_index(pixel, sample);
    let key = depth_key(bitcast<u32>(depth));
    @if(depth_only) atomicMax(&visibility[index], key);
    @if(atomics_64) atomicMax(&visibility[index], (u64(key) << 32u) | u64(id));
    @if(!depth_only && !atomics_64)
    if band.writes_ids == 0u {
        atomicMax(&visibility[2u * index + 1u], key);
    } else if atomicLoad(&visibility[2u * index + 1u]) == key {
        atomicMax(&visibility[2u * index], id);
    }
}

fn load_visibility(pixel: vec2<u32>, sample: u32) -> Visible {
    @if(depth_only) let stored = vec2(0u, visibility[visibility_index(pixel, sample)]);
    @if(!depth_only) let stored = visibility[visibility_index(pixel, sample)];
    return Visible(stored.y != 0u, bitcast<f32>(depth_key(stored.y)), stored.x);
}

fn clear_visibility(pixel: vec2<u32>, sample: u32) {
    @if(depth_only) visibility[visibility_index(pixel, sample)] = 0u;
    @if(!depth_only) visibility[visibility_index(pixel, sample)] = vec2(0u);
}
