// A material's hooks. Each stands in where the material has none of its own.

import package::public::lighting::{ThrongSurface, ThrongVertex, throng_builtin};

fn throng_shade(surface: ThrongSurface) -> vec4<f32> {
    return throng_builtin(surface);
}

fn throng_displace(vertex: ThrongVertex) -> vec3<f32> {
    return vec3(0.0);
}
