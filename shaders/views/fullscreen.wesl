// One triangle over the whole viewport.

import package::views::view::view;

struct ViewportPoint {
    @builtin(position) position: vec4<f32>,
    // Counts from the viewport's corner, wherever the host has put that.
    @location(0) @interpolate(linear) pixel: vec2<f32>,
}

@vertex
fn fill_viewport(@builtin(vertex_index) index: u32) -> ViewportPoint {
    let corner = vec2(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return ViewportPoint(vec4(corner.x * 2.0 - 1.0, 1.0 - corner.y * 2.0, 0.0, 1.0), corner * vec2<f32>(view.size_px));
}
