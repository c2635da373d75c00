struct Corner {
    @builtin(position) @invariant clip_position: vec4<f32>,
    @location(0) position: vec3<f32>,
    @location(1) @interpolate(flat) normal_and_grey: vec4<f32>,
    // The floor's lines are at whole numbers. Without lines it is 0.5 everywhere.
    @location(2) ruling: vec2<f32>,
}

@vertex
fn place(@location(0) clip_position: vec4<f32>, @location(1) position: vec3<f32>, @location(2) normal: vec3<f32>, @location(3) grey_and_lines: vec2<f32>) -> Corner {
    let ruling = select(vec2(0.5), position.xz * grey_and_lines.y, grey_and_lines.y * normal.y > 0.0);
    return Corner(clip_position, position, vec4(normal, grey_and_lines.x), ruling);
}

// How much of a pixel a line covers. Lines fade out before they are close enough to shimmer.
fn line_cover(ruling: vec2<f32>) -> f32 {
    let per_pixel = max(fwidth(ruling), vec2(1e-6));
    let cover = saturate(1.0 - abs(ruling - round(ruling)) / per_pixel) * saturate(1.0 - 8.0 * per_pixel);
    return max(cover.x, cover.y);
}

// A matt surface needs only the diffuse part of the light.
@fragment
fn shade(corner: Corner) -> @location(0) vec4<f32> {
    let surface = throng_surface(corner.position, corner.normal_and_grey.xyz, corner.normal_and_grey.www * (1.0 - 0.4 * line_cover(corner.ruling)));
    let sun = throng_sun_color() * max(dot(surface.normal, throng_sun_direction()), 0.0) * throng_shadow(surface);
    return throng_output(surface.base_color.rgb * (sun + throng_ambient(surface.normal) + throng_local_light(surface)));
}
