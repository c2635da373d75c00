// The square that the sphere of directions is laid out on.

import package::public::light_data::throng_private_fold;

// Each texel's light times its solid angle, and that angle.
@group(0) @binding(1) var<storage, read_write> sharp_light: array<vec4<f32>>;

// For a place from 0 to 1. It is not of unit length.
fn octahedron_point(place: vec2<f32>) -> vec3<f32> {
    let at = 2.0 * place - 1.0;
    let height = 1.0 - abs(at.x) - abs(at.y);
    let flat = select(at, throng_private_fold(at), height < 0.0);
    return vec3(flat.x, height, flat.y);
}

// In proportion, of a small piece of the square.
fn solid_angle(point: vec3<f32>) -> f32 {
    let nearness = inverseSqrt(dot(point, point));
    return nearness * nearness * nearness;
}
