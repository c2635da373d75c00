// Light, shadows and fog. Hosts paste this into their own shaders, so every name has the prefix.
// Names that go on with "private" may change.

import package::public::light_data::{
    THRONG_PRIVATE_ENVIRONMENT_STEPS, THRONG_PRIVATE_LIGHT_INDEX_BITS, THRONG_PRIVATE_LIGHT_LEVEL_SHIFT, throng_private_cluster_hash,
    throng_private_clusters_per_unit, throng_private_environment_step, throng_private_light_range, throng_private_light_texel,
};

// Without it, a pipeline leaves out point and spot lights, and the environment.
override throng_private_HAS_LIGHTS: bool = true;

// One point of a surface. Later versions may add members: make one with `throng_surface`.
struct ThrongSurface {
    position: vec3<f32>,
    // The position less the view's eye, which stays precise far from the origin.
    from_eye: vec3<f32>,
    // Of unit length, normal-mapped, and on the side that is seen.
    normal: vec3<f32>,
    // Linear, with the tint and the team colour applied.
    base_color: vec4<f32>,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emissive: vec3<f32>,
    unlit: bool,
    receives_shadows: bool,
    // The rest is zero on a host's own surfaces.
    has_uv: bool,
    uv: vec2<f32>,
    uv_dx: vec2<f32>,
    uv_dy: vec2<f32>,
    tint: vec3<f32>,
    team_color: vec3<f32>,
    user_data: vec4<f32>,
    unit_index: u32,
    level: u32,
    // From the viewport's top left corner.
    pixel: vec2<f32>,
    // This frame's place less the last one's, as a share of the viewport, with Y down.
    motion: vec2<f32>,
    // Indices into the model's parts, materials and skins.
    part: u32,
    material: u32,
    skin: u32,
    // The share of this point that lies in each of the model's regions.
    region_weights: vec4<f32>,
    // In the model's own space and rest pose, so it stays with the surface as that moves.
    model_position: vec3<f32>,
}

// One posed vertex, in the world.
struct ThrongVertex {
    position: vec3<f32>,
    normal: vec3<f32>,
    // The middle of the unit's pose.
    unit_center: vec3<f32>,
    user_data: vec4<f32>,
    unit_index: u32,
}

const THRONG_PRIVATE_ENCODES_SRGB = 1u;
const THRONG_PRIVATE_MAPS_TONES = 2u;
const THRONG_PRIVATE_HAS_ENVIRONMENT = 4u;

// Where a cascade's shadows are: nowhere, in its depth map, or in the software rasteriser's.
const THRONG_PRIVATE_NO_MAP = 0u;
const THRONG_PRIVATE_DEPTH_MAP = 1u;
const THRONG_PRIVATE_RASTER_MAP = 2u;

struct ThrongPrivateLighting {
    // Last frame's projection, of this frame's relative space.
    previous_clip_from_relative: mat4x4<f32>,
    // Along a shadow map's U, its V, and the sun's rays.
    light_axes: mat3x3<f32>,
    // The environment's axes in the world.
    environment_axes: mat3x3<f32>,
    // Where the eye lies in each map (U, V and depth), and the change in U over one world unit.
    cascades: array<vec4<f32>, 4>,
    shadow_sources: vec4<u32>,
    // In relative space: a point, or with a W of 0 the direction to an orthographic camera.
    camera: vec4<f32>,
    eye: vec3<f32>,
    flags: u32,
    forward: vec3<f32>,
    shadow_distance: f32,
    to_sun: vec3<f32>,
    cascade_count: u32,
    sun_color: vec3<f32>,
    environment_scale: f32,
    sky_color: vec3<f32>,
    shadow_depth_per_unit: f32,
    ground_color: vec3<f32>,
    shadow_bias_texels: f32,
    up: vec3<f32>,
    exposure: f32,
    fog_color: vec3<f32>,
    fog_start: f32,
    fog_halvings_per_unit: f32,
    show: u32,
    // The view's.
    layers: u32,
    light_scale: f32,
    // A bit for each level of clusters that has lights.
    light_levels: u32,
    cluster_mask: u32,
    // Addresses in the light data.
    first_light: u32,
    first_cluster: u32,
}

@group(1) @binding(0) var<uniform> throng_private_lighting: ThrongPrivateLighting;
@group(1) @binding(1) var throng_private_shadow_maps: texture_depth_2d_array;
@group(1) @binding(2) var throng_private_shadow_sampler: sampler_comparison;
@group(1) @binding(3) var throng_private_raster_maps: texture_2d_array<f32>;
@group(1) @binding(4) var throng_private_point_sampler: sampler;

// A matt surface that receives shadows.
fn throng_surface(position: vec3<f32>, normal: vec3<f32>, base_color: vec3<f32>) -> ThrongSurface {
    var surface: ThrongSurface;
    surface.position = position;
    surface.from_eye = position - throng_private_lighting.eye;
    surface.normal = normalize(normal);
    surface.base_color = vec4(base_color, 1.0);
    surface.roughness = 1.0;
    surface.occlusion = 1.0;
    surface.receives_shadows = true;
    return surface;
}

fn throng_sun_direction() -> vec3<f32> {
    return throng_private_lighting.to_sun;
}

fn throng_sun_color() -> vec3<f32> {
    return throng_private_lighting.sun_color;
}

fn throng_private_has_environment() -> bool {
    return throng_private_HAS_LIGHTS && (throng_private_lighting.flags & THRONG_PRIVATE_HAS_ENVIRONMENT) != 0u;
}

fn throng_private_environment_light(direction: vec3<f32>, step: u32) -> vec3<f32> {
    return throng_private_environment_step(direction * throng_private_lighting.environment_axes, step) * throng_private_lighting.environment_scale;
}

fn throng_private_sky_and_ground(direction: vec3<f32>) -> vec3<f32> {
    let skywards = 0.5 + 0.5 * dot(direction, throng_private_lighting.up);
    return mix(throng_private_lighting.ground_color, throng_private_lighting.sky_color, skywards);
}

// The light from the environment, or else the sky and the ground, on a surface that faces this way.
fn throng_ambient(normal: vec3<f32>) -> vec3<f32> {
    if throng_private_has_environment() {
        return throng_private_environment_light(normal, THRONG_PRIVATE_ENVIRONMENT_STEPS - 1u);
    }
    return throng_private_sky_and_ground(normal);
}

// What a surface of this roughness reflects from a direction.
fn throng_environment(direction: vec3<f32>, roughness: f32) -> vec3<f32> {
    if throng_private_has_environment() {
        let steps = saturate(roughness) * f32(THRONG_PRIVATE_ENVIRONMENT_STEPS - 1u);
        let step = min(u32(steps), THRONG_PRIVATE_ENVIRONMENT_STEPS - 2u);
        return mix(throng_private_environment_light(direction, step), throng_private_environment_light(direction, step + 1u), steps - f32(step));
    }
    return throng_private_sky_and_ground(direction);
}

fn throng_to_camera(surface: ThrongSurface) -> vec3<f32> {
    let camera = throng_private_lighting.camera;
    return normalize(camera.xyz - surface.from_eye * camera.w);
}

// Of the four texels round a corner, by weights along X and Y.
fn throng_private_gather_light(corner: vec2<f32>, layer: u32, depth: f32, x: vec2<f32>, y: vec2<f32>) -> f32 {
    let depths = textureGather(0, throng_private_raster_maps, throng_private_point_sampler, corner, layer);
    return dot(step(vec4(depth), depths), x.xyyx * y.yyxx);
}

// A tent four texels wide, from four filtered comparisons or four gathers.
fn throng_private_filter_shadow(at: vec3<f32>, layer: u32, side: f32) -> f32 {
    let source = throng_private_lighting.shadow_sources[layer];
    if source == THRONG_PRIVATE_NO_MAP {
        return 1.0;
    }
    let place = at.xy * side + 0.5;
    let corner = floor(place);
    let past = place - corner;
    if source == THRONG_PRIVATE_RASTER_MAP {
        let corners = (corner.xyxy + vec2(-1.0, 1.0).xxyy) / side;
        let x = vec4(1.0, 2.0, 1.0, 0.0) + vec4(-1.0, -1.0, 1.0, 1.0) * past.x;
        let y = vec4(1.0, 2.0, 1.0, 0.0) + vec4(-1.0, -1.0, 1.0, 1.0) * past.y;
        let upper = throng_private_gather_light(corners.xy, layer, at.z, x.xy, y.xy) + throng_private_gather_light(corners.zy, layer, at.z, x.zw, y.xy);
        let lower = throng_private_gather_light(corners.xw, layer, at.z, x.xy, y.zw) + throng_private_gather_light(corners.zw, layer, at.z, x.zw, y.zw);
        return (upper + lower) / 16.0;
    }
    let weights = vec4(3.0 - 2.0 * past, 1.0 + 2.0 * past);
    let taps = (corner.xyxy + vec4(2.0 - past, past) / weights + vec2(-1.5, 0.5).xxyy) / side;
    let lit = vec4(
        textureSampleCompareLevel(throng_private_shadow_maps, throng_private_shadow_sampler, taps.xy, layer, at.z),
        textureSampleCompareLevel(throng_private_shadow_maps, throng_private_shadow_sampler, taps.zy, layer, at.z),
        textureSampleCompareLevel(throng_private_shadow_maps, throng_private_shadow_sampler, taps.xw, layer, at.z),
        textureSampleCompareLevel(throng_private_shadow_maps, throng_private_shadow_sampler, taps.zw, layer, at.z),
    );
    return dot(lit, weights.xzxz * weights.yyww) / 16.0;
}

// The share of the sun that reaches a surface: 1 in the open, 0 in shadow.
fn throng_shadow(surface: ThrongSurface) -> f32 {
    if throng_private_lighting.cascade_count == 0u || !surface.receives_shadows {
        return 1.0;
    }
    // Shadows fade over the last tenth of their distance.
    var left = saturate(10.0 - 10.0 * dot(surface.from_eye, throng_private_lighting.forward) / throng_private_lighting.shadow_distance);
    let side = f32(textureDimensions(throng_private_shadow_maps).x);
    let in_light = surface.from_eye * throng_private_lighting.light_axes;
    // Lifting the point clears both the filter's width and the error of the caster's coarser level.
    let lift = (surface.normal * throng_private_lighting.light_axes * 1.5 - vec3(0.0, 0.0, throng_private_lighting.shadow_bias_texels)) / side;
    var light = 1.0;
    for (var index = 0u; index < throng_private_lighting.cascade_count && left > 0.0; index++) {
        let cascade = throng_private_lighting.cascades[index];
        let at = cascade.xyz + (in_light + lift / cascade.w) * vec3(cascade.ww, throng_private_lighting.shadow_depth_per_unit);
        // Near its edge, a map fades into the next.
        let inside = saturate((0.5 - 2.0 / side - max(abs(at.x - 0.5), abs(at.y - 0.5))) * 25.0);
        if inside > 0.0 && at.z < 1.0 {
            light -= left * inside * (1.0 - throng_private_filter_shadow(at, index, side));
            left -= left * inside;
        }
    }
    return light;
}

fn throng_private_fresnel(head_on: vec3<f32>, grazing: vec3<f32>, cosine: f32) -> vec3<f32> {
    let away = 1.0 - cosine;
    return mix(head_on, grazing, away * away * away * away * away);
}

// Goes through the point and spot lights that reach a surface: see `throng_next_light`.
struct ThrongLights {
    // Towards the present light, of unit length.
    direction: vec3<f32>,
    // Its light on a surface there that faces it.
    color: vec3<f32>,
    private_from_eye: vec3<f32>,
    // A bit for each level that is still to come.
    private_levels: u32,
    // The present level, and what is left of its cluster's list.
    private_level: u32,
    private_entries: vec2<u32>,
}

fn throng_lights(surface: ThrongSurface) -> ThrongLights {
    var lights: ThrongLights;
    lights.private_from_eye = surface.from_eye;
    lights.private_levels = throng_private_lighting.light_levels;
    return lights;
}

fn throng_private_open_cluster(lights: ptr<function, ThrongLights>) {
    let level = firstTrailingBit((*lights).private_levels);
    let at = (throng_private_lighting.eye + (*lights).private_from_eye) * throng_private_clusters_per_unit(level);
    let list = throng_private_cluster_hash(vec3<i32>(floor(at)), level) & throng_private_lighting.cluster_mask;
    (*lights).private_entries = throng_private_light_texel(throng_private_lighting.first_cluster + list).xy;
    (*lights).private_level = level;
    (*lights).private_levels ^= 1u << level;
}

// Moves on to the next light, if there is one.
fn throng_next_light(lights: ptr<function, ThrongLights>) -> bool {
    if !throng_private_HAS_LIGHTS {
        return false;
    }
    var key = 0u;
    var to_light = vec3(0.0);
    // The square of its distance over its range.
    var faded = 1.0;
    while faded >= 1.0 {
        let entries = (*lights).private_entries;
        if entries.x < entries.y {
            let entry = throng_private_light_texel(entries.x);
            (*lights).private_entries.x++;
            key = entry.w;
            to_light = (bitcast<vec3<f32>>(entry.xyz) - throng_private_lighting.eye) - (*lights).private_from_eye;
            let range = throng_private_light_range(key);
            // Clusters of other levels may share the list.
            faded = select(1.0, dot(to_light, to_light) / (range * range), (key >> THRONG_PRIVATE_LIGHT_LEVEL_SHIFT) == (*lights).private_level);
        } else if (*lights).private_levels != 0u {
            throng_private_open_cluster(lights);
        } else {
            return false;
        }
    }
    let address = throng_private_lighting.first_light + 2u * (key % (1u << THRONG_PRIVATE_LIGHT_INDEX_BITS));
    let light = throng_private_light_texel(address);
    let cone = bitcast<vec4<f32>>(throng_private_light_texel(address + 1u));
    let color_and_radius = vec4(unpack2x16float(light.x), unpack2x16float(light.y));
    let radius = color_and_radius.w * throng_private_light_range(key);
    let squared_distance = max(dot(to_light, to_light), 1e-12);
    (*lights).direction = to_light * inverseSqrt(squared_distance);
    let share = (1.0 - faded * faded) * saturate(cone.w - dot(cone.xyz, (*lights).direction));
    let intensity = select(0.0, bitcast<f32>(light.z) * throng_private_lighting.light_scale, (light.w & throng_private_lighting.layers) != 0u);
    (*lights).color = color_and_radius.rgb * min(intensity * share * share / (squared_distance + radius * radius), 1e12);
    return true;
}

// The light from all point and spot lights on a matt surface, before its colour.
fn throng_local_light(surface: ThrongSurface) -> vec3<f32> {
    var sum = vec3(0.0);
    var lights = throng_lights(surface);
    while throng_next_light(&lights) {
        sum += lights.color * saturate(dot(surface.normal, lights.direction));
    }
    return sum;
}

// What a surface does with light from any direction.
struct ThrongPrivateLobes {
    normal: vec3<f32>,
    to_camera: vec3<f32>,
    facing_camera: f32,
    diffuse: vec3<f32>,
    head_on: vec3<f32>,
    spread: f32,
}

fn throng_private_reflectance(lobes: ThrongPrivateLobes, to_light: vec3<f32>, facing_light: f32) -> vec3<f32> {
    let between = to_light + lobes.to_camera;
    let halfway = between * inverseSqrt(max(dot(between, between), 1e-12));
    let aligned = saturate(dot(lobes.normal, halfway));
    // GGX, without its 1 / pi, which a light's colour already holds.
    let peak = lobes.spread / (1.0 + aligned * aligned * (lobes.spread * lobes.spread - 1.0));
    let unmasked = 0.5 / mix(2.0 * facing_light * lobes.facing_camera, facing_light + lobes.facing_camera, lobes.spread);
    let reflected = throng_private_fresnel(lobes.head_on, vec3(1.0), saturate(dot(halfway, lobes.to_camera)));
    return mix(lobes.diffuse, vec3(peak * peak * unmasked), reflected);
}

// The linear light that leaves a surface towards the camera, in glTF's metallic-roughness model.
fn throng_light(surface: ThrongSurface) -> vec3<f32> {
    if surface.unlit {
        return surface.base_color.rgb;
    }
    let to_camera = throng_to_camera(surface);
    let facing_camera = clamp(abs(dot(surface.normal, to_camera)), 1e-3, 1.0);
    let diffuse = surface.base_color.rgb * (1.0 - surface.metallic);
    let head_on = mix(vec3(0.04), surface.base_color.rgb, surface.metallic);
    // A mirror's highlight of a point-like sun would fall between pixels.
    let spread = max(surface.roughness * surface.roughness, 0.02);
    let lobes = ThrongPrivateLobes(surface.normal, to_camera, facing_camera, diffuse, head_on, spread);

    let mirrored = throng_private_fresnel(head_on, max(head_on, vec3(1.0 - surface.roughness)), facing_camera);
    let reflection = mix(reflect(-to_camera, surface.normal), surface.normal, spread);
    let ambient = mix(diffuse * throng_ambient(surface.normal), throng_environment(reflection, surface.roughness), mirrored);
    var light = surface.emissive + ambient * surface.occlusion;

    let facing_sun = dot(surface.normal, throng_sun_direction());
    if facing_sun > 0.0 {
        light += throng_private_reflectance(lobes, throng_sun_direction(), facing_sun) * throng_sun_color() * (facing_sun * throng_shadow(surface));
    }
    var lights = throng_lights(surface);
    while throng_next_light(&lights) {
        let facing_light = dot(surface.normal, lights.direction);
        if facing_light > 0.0 {
            light += throng_private_reflectance(lobes, lights.direction, facing_light) * lights.color * facing_light;
        }
    }
    return light;
}

fn throng_fog(light: vec3<f32>, surface: ThrongSurface) -> vec3<f32> {
    if throng_private_lighting.fog_halvings_per_unit == 0.0 {
        return light;
    }
    let depth = max(length(surface.from_eye) - throng_private_lighting.fog_start, 0.0);
    return mix(throng_private_lighting.fog_color, light, exp2(-depth * throng_private_lighting.fog_halvings_per_unit));
}

fn throng_private_encode(light: vec3<f32>) -> vec4<f32> {
    if (throng_private_lighting.flags & THRONG_PRIVATE_ENCODES_SRGB) == 0u {
        return vec4(light, 1.0);
    }
    return vec4(select(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3(0.0031308)), 1.0);
}

// From linear light to what the renderer's colour target holds: exposure, tone mapping, encoding.
fn throng_output(light: vec3<f32>) -> vec4<f32> {
    // Half floats end at 65,504.
    var exposed = min(light * throng_private_lighting.exposure, vec3(6e4));
    let brightest = max(exposed.r, max(exposed.g, exposed.b));
    if (throng_private_lighting.flags & THRONG_PRIVATE_MAPS_TONES) != 0u && brightest > 0.7 {
        // A shoulder from 0.7 to 1 with no kink. What it takes off pales the colour.
        let kept = 1.0 - 0.09 / (brightest - 0.4);
        exposed = mix(vec3(kept), exposed * (kept / brightest), 1.0 / (1.0 + 0.25 * (brightest - kept)));
    }
    return throng_private_encode(exposed);
}

// The whole built-in look.
fn throng_builtin(surface: ThrongSurface) -> vec4<f32> {
    return throng_output(throng_fog(throng_light(surface), surface));
}
