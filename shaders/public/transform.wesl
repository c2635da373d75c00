// A unit's transform as it is stored. The layout is private and may change.
struct ThrongTransform {
    position_xy: vec2<f32>,
    position_z_and_scale: vec2<f32>,
    rotation: vec2<u32>,
}

// `rotation` is a quaternion of unit length: x, y, z, w.
fn throng_transform(position: vec3<f32>, rotation: vec4<f32>, scale: f32) -> ThrongTransform {
    let packed = vec2(pack2x16snorm(rotation.xy), pack2x16snorm(rotation.zw));
    return ThrongTransform(position.xy, vec2(position.z, scale), packed);
}

fn throng_position(transform: ThrongTransform) -> vec3<f32> {
    return vec3(transform.position_xy, transform.position_z_and_scale.x);
}

fn throng_rotation(transform: ThrongTransform) -> vec4<f32> {
    return normalize(vec4(unpack2x16snorm(transform.rotation.x), unpack2x16snorm(transform.rotation.y)));
}

fn throng_scale(transform: ThrongTransform) -> f32 {
    return transform.position_z_and_scale.y;
}
