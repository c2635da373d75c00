// Resamples a cube map or an equirectangular image as an octahedral map.

import package::passes::environment::octahedron::{octahedron_point, sharp_light, solid_angle};
import package::public::light_data::THRONG_PRIVATE_ENVIRONMENT_SIDE;

@if(cube) @group(0) @binding(4) var environment_cube: texture_cube<f32>;
@if(cube) @group(0) @binding(5) var point_sampler: sampler;
@if(!cube) @group(0) @binding(4) var environment_image: texture_2d<f32>;

// Along a texel's side: enough that a small sun does not fall between them.
@if(cube)
fn tap_count() -> u32 {
    return clamp(textureDimensions(environment_cube).x / 32u, 2u, 16u);
}

@if(cube)
fn source_light(direction: vec3<f32>) -> vec3<f32> {
    let light = textureSampleLevel(environment_cube, point_sampler, direction, 0.0).rgb;
    // By their bits, since a compiler may take it that no number is NaN. Negative ones are above those.
    return select(min(light, vec3(1e12)), vec3(0.0), bitcast<vec3<u32>>(light) > vec3(0x7f800000u));
}

@if(!cube)
fn tap_count() -> u32 {
    return clamp(textureDimensions(environment_image).x / 128u, 2u, 8u);
}

@if(!cube)
fn image_texel(at: vec2<i32>) -> vec3<f32> {
    let size = vec2<i32>(textureDimensions(environment_image));
    return textureLoad(environment_image, vec2((at.x + size.x) % size.x, clamp(at.y, 0, size.y - 1)), 0).rgb;
}

@if(!cube)
fn source_light(direction: vec3<f32>) -> vec3<f32> {
    let half_turns = vec2(atan2(direction.x, -direction.z), atan2(length(direction.xz), direction.y)) / radians(180.0);
    let at = vec2(0.5 + 0.5 * half_turns.x, half_turns.y) * vec2<f32>(textureDimensions(environment_image)) - 0.5;
    let first = vec2<i32>(floor(at));
    let past = at - floor(at);
    let upper = mix(image_texel(first), image_texel(first + vec2(1, 0)), past.x);
    return mix(upper, mix(image_texel(first + vec2(0, 1)), image_texel(first + 1), past.x), past.y);
}

@compute @workgroup_size(8, 8)
fn gather_environment(@builtin(global_invocation_id) texel: vec3<u32>) {
    let taps = tap_count();
    var sum = vec4(0.0);
    for (var tap = 0u; tap < taps * taps; tap++) {
        let within = (vec2(f32(tap % taps), f32(tap / taps)) + 0.5) / f32(taps);
        let point = octahedron_point((vec2<f32>(texel.xy) + within) / f32(THRONG_PRIVATE_ENVIRONMENT_SIDE));
        sum += vec4(source_light(point), 1.0) * solid_angle(point);
    }
    sharp_light[texel.y * THRONG_PRIVATE_ENVIRONMENT_SIDE + texel.x] = sum;
}
