// Brings the software rasteriser's pixels into the host's pass, through its depth test. The renderer
// writes the fragment shader's entry point for each kind of pass.

import package::abi::lists::TILE_PX;
import package::abi::model::JOB_TRIANGLE_BITS;
import package::material::dither::dither;
import package::material::resolve::resolve;
import package::material::surface::Fragment;
import package::views::jobs::load_job;
import package::views::shaded::{FULL_COVERAGE, Shaded, unpack_shaded};
import package::views::tiles::indexed_corner;
import package::views::view::{view, viewport_depth};

@group(2) @binding(0) var shaded_pixels: texture_2d_array<u32>;

struct ViewportPoint {
    @builtin(position) position: vec4<f32>,
    // Counts from the viewport's corner, wherever the host has put that.
    @location(0) @interpolate(linear) pixel: vec2<f32>,
}

@vertex
fn place_corner(@builtin(vertex_index) index: u32) -> ViewportPoint {
    let pixel = vec2<f32>(min(indexed_corner(index) * TILE_PX, view.size_px));
    let share = pixel / vec2<f32>(view.size_px);
    return ViewportPoint(vec4(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0, 1.0), pixel);
}

fn shaded_at(point: ViewportPoint, sample: u32) -> Shaded {
    return unpack_shaded(textureLoad(shaded_pixels, vec2<u32>(point.pixel), sample, 0));
}

fn stored_at(point: ViewportPoint, sample: u32) -> vec4<u32> {
    return textureLoad(shaded_pixels, vec2<u32>(point.pixel), textureNumLayers(shaded_pixels) / 2u + sample, 0);
}

fn shaded_depth(shaded: Shaded) -> f32 {
    return viewport_depth(shaded.depth);
}

fn shaded_fragment(point: ViewportPoint, shaded: Shaded) -> Fragment {
    return resolve(load_job(shaded.id >> JOB_TRIANGLE_BITS), shaded.id, vec2<u32>(point.pixel), shaded.point, false);
}

fn covered_share(shaded: Shaded) -> f32 {
    return f32(shaded.coverage) / f32(FULL_COVERAGE);
}

// For targets that cannot be blended: that share of such pixels is drawn whole.
fn is_dithered_away(point: ViewportPoint, shaded: Shaded) -> bool {
    return covered_share(shaded) <= dither(vec2<u32>(point.pixel), 0u);
}
