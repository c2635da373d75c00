// The hills and the sky.

struct Camera {
    clip_from_world: mat4x4<f32>,
    // Without the eye's position.
    direction_from_clip: mat4x4<f32>,
}

@group(0) @binding(0) var<uniform> camera: Camera;

struct Corner {
    @builtin(position) clip_position: vec4<f32>,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec3<f32>,
}

@vertex
fn place_ground(@location(0) position: vec3<f32>, @location(1) normal: vec3<f32>, @location(2) color: vec3<f32>) -> Corner {
    return Corner(camera.clip_from_world * vec4(position, 1.0), position, normal, color);
}

@fragment
fn shade_ground(corner: Corner) -> @location(0) vec4<f32> {
    let surface = throng_surface(corner.position, corner.normal, corner.color);
    // Blades catch a low sun better than flat ground does.
    let facing_sun = saturate(0.25 + 0.9 * dot(surface.normal, throng_sun_direction()));
    let light = throng_ambient(surface.normal) + throng_local_light(surface) + throng_sun_color() * facing_sun * throng_shadow(surface);
    return throng_output(throng_fog(corner.color * light, surface));
}

struct Sky {
    @builtin(position) clip_position: vec4<f32>,
    @location(0) direction: vec3<f32>,
}

// At the far end of reversed depth.
@vertex
fn place_sky(@builtin(vertex_index) index: u32) -> Sky {
    let corner = vec2<f32>(vec2(index % 2u, index / 2u)) * 4.0 - 1.0;
    return Sky(vec4(corner, 0.0, 1.0), (camera.direction_from_clip * vec4(corner, 1.0, 1.0)).xyz);
}

@fragment
fn shade_sky(sky: Sky) -> @location(0) vec4<f32> {
    let direction = normalize(sky.direction);
    let haze = throng_fog(vec3(0.0), throng_surface(direction * 1e6, direction, vec3(0.0)));
    let height = max(direction.y, 0.0);
    let near_sun = max(dot(direction, throng_sun_direction()), 0.0);
    let glow = 0.15 * pow(near_sun, 10.0) + 0.3 * pow(near_sun, 300.0) + 5.0 * smoothstep(0.9997, 0.9998, near_sun);
    let blue = mix(throng_ambient(vec3(0.0, 1.0, 0.0)) * vec3(0.42, 0.77, 1.3), haze, exp2(-9.0 * height));
    return throng_output(blue + throng_sun_color() * glow * smoothstep(0.0, 0.08, height));
}
