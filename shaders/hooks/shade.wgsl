// Stands in where a material has none of its own.
fn throng_shade(surface: ThrongSurface) -> vec4<f32> {
    return throng_builtin(surface);
}
