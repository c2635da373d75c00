// One triangle over the whole viewport.

struct Covered {
    @builtin(position) position: vec4<f32>,
    // Counts from the viewport's corner, wherever the host has put that.
    @location(0) @interpolate(linear) pixel: vec2<f32>,
}

@vertex
fn cover_viewport(@builtin(vertex_index) index: u32) -> Covered {
    let corner = vec2(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Covered(vec4(corner.x * 2.0 - 1.0, 1.0 - corner.y * 2.0, 0.0, 1.0), corner * vec2<f32>(view.size_px));
}
