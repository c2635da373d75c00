// What a grass shader sees, besides the lighting.

import package::public::lighting::{
    ThrongSurface, throng_ambient, throng_fog, throng_lights, throng_next_light, throng_output, throng_shadow, throng_sun_color,
    throng_sun_direction,
};

var<private> throng_private_blade_facing: vec2<f32>;

// The level direction that the blade's flat side faces, of unit length.
fn throng_blade_facing() -> vec3<f32> {
    return vec3(throng_private_blade_facing.x, 0.0, throng_private_blade_facing.y);
}

// The share of a light that a blade shows, and the share that the ground lets reach it.
fn throng_private_leaf(surface: ThrongSurface, to_light: vec3<f32>) -> vec4<f32> {
    let slope = dot(surface.normal, to_light);
    // A leaf is thin: it is lit from either side, and glows against the light.
    let direct = 0.4 * saturate(slope) + 0.34 * abs(dot(throng_private_blade_facing, to_light.xz));
    let against = saturate(dot(surface.from_eye / max(length(surface.from_eye), 1e-6), to_light));
    let glow = against * against * against * vec3(0.5, 0.48, 0.12);
    return vec4(direct + glow, saturate(0.25 + 3.0 * slope));
}

// The linear light that leaves a blade in the built-in look.
fn throng_blade_light(surface: ThrongSurface) -> vec3<f32> {
    let sunlit = throng_private_leaf(surface, throng_sun_direction());
    var direct = throng_sun_color() * sunlit.rgb * (sunlit.a * surface.occlusion * throng_shadow(surface));
    var lights = throng_lights(surface);
    while throng_next_light(&lights) {
        let lit = throng_private_leaf(surface, lights.direction);
        direct += lights.color * lit.rgb * (lit.a * surface.occlusion);
    }
    return surface.base_color.rgb * (throng_ambient(surface.normal) + direct) * surface.occlusion;
}

// The hook. It stands in where a field has no shader.
fn throng_shade(surface: ThrongSurface) -> vec4<f32> {
    return throng_output(throng_fog(throng_blade_light(surface), surface));
}
