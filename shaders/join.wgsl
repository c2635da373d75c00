// Brings the compute rasteriser's pixels into the host's pass, through its depth test.

@group(0) @binding(0) var shaded_depth: texture_2d<f32>;
@group(0) @binding(1) var shaded_color: texture_2d<f32>;

struct Covered {
    @builtin(position) position: vec4<f32>,
    // Counts from the viewport's corner, wherever the host has put that.
    @location(0) @interpolate(linear) pixel: vec2<f32>,
}

struct Joined {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn cover_viewport(@builtin(vertex_index) index: u32) -> Covered {
    let corner = vec2(f32(index & 1u), f32(index >> 1u)) * 2.0;
    let position = vec4(corner.x * 2.0 - 1.0, 1.0 - corner.y * 2.0, 0.0, 1.0);
    return Covered(position, corner * vec2<f32>(textureDimensions(shaded_depth)));
}

@fragment
fn join(in: Covered) -> Joined {
    let pixel = vec2<u32>(in.pixel);
    let depth = textureLoad(shaded_depth, pixel, 0).x;
    if depth < 0.0 {
        discard;
    }
    return Joined(textureLoad(shaded_color, pixel, 0), depth);
}
