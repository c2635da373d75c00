struct Corner {
    @builtin(position) @invariant clip_position: vec4<f32>,
    @location(0) position: vec3<f32>,
    @location(1) @interpolate(flat) normal_and_grey: vec4<f32>,
}

@vertex
fn place(@location(0) clip_position: vec4<f32>, @location(1) position: vec3<f32>, @location(2) normal: vec3<f32>, @location(3) grey: f32) -> Corner {
    return Corner(clip_position, position, vec4(normal, grey));
}

// A matt surface needs only the diffuse part of the light.
@fragment
fn shade(corner: Corner) -> @location(0) vec4<f32> {
    let surface = throng_surface(corner.position, corner.normal_and_grey.xyz, corner.normal_and_grey.www);
    let sun = throng_sun_color() * max(dot(surface.normal, throng_sun_direction()), 0.0) * throng_shadow(surface);
    return throng_output(surface.base_color.rgb * (sun + throng_ambient(surface.normal)));
}
