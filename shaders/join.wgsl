// Brings the compute rasteriser's pixels into the host's pass, through its depth test. The renderer
// writes the fragment shader's entry point for each kind of pass.

@group(2) @binding(0) var shaded: texture_2d<u32>;

struct Joined {
    depth: f32,
    id: u32,
    color: vec4<f32>,
    material: u32,
}

fn joined_at(covered: Covered) -> Joined {
    let texel = textureLoad(shaded, vec2<u32>(covered.pixel), 0);
    return Joined(bitcast<f32>(texel.x), texel.y, vec4(unpack2x16float(texel.z), unpack2x16float(texel.w).x, 1.0), texel.w >> 16u);
}

fn joined_fragment(covered: Covered, joined: Joined) -> Fragment {
    return resolve(load_job(joined.id >> JOB_TRIANGLE_BITS), joined.id, vec2<i32>(covered.pixel));
}
