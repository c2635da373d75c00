// Stands in where a material has none of its own.
fn throng_displace(vertex: ThrongVertex) -> vec3<f32> {
    return vec3(0.0);
}
