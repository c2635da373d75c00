// Clears a depth map by drawing over it, since only the GPU knows whether that is needed.

@vertex
fn clear_map(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 1.0, 1.0);
}
