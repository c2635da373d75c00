// What `Pass::surfaces` has stored for one sample. How it is packed is private and may change.
struct ThrongStoredSurface {
    // False where the targets were cleared to zero, and no unit has been drawn.
    is_drawn: bool,
    // Linear, with maps, tint and team colour applied.
    base_color: vec3<f32>,
    // In the world, and normal-mapped.
    normal: vec3<f32>,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emissive: vec3<f32>,
    unlit: bool,
    receives_shadows: bool,
}

// Takes a texel of each of the two targets.
fn throng_stored_surface(first: vec4<u32>, second: vec4<u32>) -> ThrongStoredSurface {
    let roots = unpack4x8unorm(first.x | (first.y << 16u));
    let shares = unpack4x8unorm(second.x);
    let square = vec2<f32>(first.zw >> vec2(4u)) / 2047.0 - 1.0;
    let height = 1.0 - abs(square.x) - abs(square.y);
    let folded = square - sign(square) * max(-height, 0.0);
    return ThrongStoredSurface(
        (first.z & 1u) != 0u,
        roots.rgb * roots.rgb,
        normalize(vec3(folded, height)),
        shares.x,
        roots.a,
        shares.y,
        vec3(unpack2x16float(second.y | (second.z << 16u)), unpack2x16float(second.w).x),
        (first.z & 2u) != 0u,
        (first.z & 4u) != 0u,
    );
}
