// Blurs the environment for each step of roughness. It sums over all directions instead of
// sampling some, so a small sun leaves no noise.

import package::passes::environment::octahedron::{octahedron_point, sharp_light};
import package::public::light_data::{
    THRONG_PRIVATE_ENVIRONMENT_SIDE, THRONG_PRIVATE_ENVIRONMENT_STEPS, throng_private_environment_address, throng_private_environment_side,
};
import package::views::light_data::store_light_texel;

const PATCH_SIDE = 64u;
// A step has more corners than texels, but not this many more.
const SPARE_CORNERS = 1024u;

// Some texels together.
struct Patch {
    light: vec4<f32>,
    direction: vec3<f32>,
}

@group(0) @binding(2) var<storage, read_write> light_patches: array<Patch>;
@group(0) @binding(3) var<storage, read_write> corner_light: array<u32>;

// Past an edge, the square goes on as its own mirror image about that edge's middle.
fn sharp_texel(texel: vec2<i32>) -> vec4<f32> {
    let last = i32(THRONG_PRIVATE_ENVIRONMENT_SIDE) - 1;
    let inside = clamp(texel, vec2(0), vec2(last));
    let at = vec2<u32>(select(inside, last - inside, (inside != texel).yx));
    return sharp_light[at.y * THRONG_PRIVATE_ENVIRONMENT_SIDE + at.x];
}

@compute @workgroup_size(8, 8)
fn reduce_environment(@builtin(global_invocation_id) id: vec3<u32>) {
    let span = THRONG_PRIVATE_ENVIRONMENT_SIDE / PATCH_SIDE;
    var sum: Patch;
    for (var i = 0u; i < span * span; i++) {
        let texel = id.xy * span + vec2(i % span, i / span);
        let light = sharp_texel(vec2<i32>(texel));
        let point = octahedron_point((vec2<f32>(texel) + 0.5) / f32(THRONG_PRIVATE_ENVIRONMENT_SIDE));
        // It lies where its light is.
        sum = Patch(sum.light + light, sum.direction + normalize(point) * (light.r + light.g + light.b + 1e-9));
    }
    light_patches[id.y * PATCH_SIDE + id.x] = Patch(sum.light, normalize(sum.direction));
}

// GGX, seen head on. At a roughness of 1 that leaves the cosine, which is a matt surface's light.
fn blurred(direction: vec3<f32>, roughness: f32) -> vec4<f32> {
    let spread = roughness * roughness;
    var sum = vec4(0.0);
    for (var i = 0u; i < PATCH_SIDE * PATCH_SIDE; i++) {
        let cosine = max(dot(direction, light_patches[i].direction), 0.0);
        let fall = 1.0 + (0.5 + 0.5 * cosine) * (spread * spread - 1.0);
        sum += light_patches[i].light * (cosine / (fall * fall));
    }
    return sum;
}

fn pack_radiance(light: vec3<f32>) -> u32 {
    let exponent = clamp(bitcast<u32>(max(light.r, max(light.g, light.b)) * 1.001) >> 23u, 111u, 142u) - 111u;
    let steps = vec3<u32>(min(light / bitcast<f32>((exponent + 103u) << 23u) + 0.5, vec3(511.0)));
    return steps.r | (steps.g << 9u) | (steps.b << 18u) | (exponent << 27u);
}

fn corner_index(corner: vec2<u32>, step: u32) -> u32 {
    return throng_private_environment_address(step) + step * SPARE_CORNERS + corner.y * (throng_private_environment_side(step) + 1u) + corner.x;
}

@compute @workgroup_size(8, 8)
fn blur_environment(@builtin(global_invocation_id) id: vec3<u32>) {
    let side = throng_private_environment_side(id.z);
    if any(id.xy > vec2(side)) {
        return;
    }
    var sum: vec4<f32>;
    if id.z == 0u {
        let at = vec2<i32>(id.xy);
        sum = sharp_texel(at) + sharp_texel(at - 1) + sharp_texel(at - vec2(1, 0)) + sharp_texel(at - vec2(0, 1));
    } else {
        let direction = normalize(octahedron_point(vec2<f32>(id.xy) / f32(side)));
        sum = blurred(direction, f32(id.z) / f32(THRONG_PRIVATE_ENVIRONMENT_STEPS - 1u));
    }
    corner_light[corner_index(id.xy, id.z)] = pack_radiance(sum.rgb / sum.w);
}

@compute @workgroup_size(8, 8)
fn store_environment(@builtin(global_invocation_id) id: vec3<u32>) {
    let side = throng_private_environment_side(id.z);
    if all(id.xy < vec2(side)) {
        let upper = corner_index(id.xy, id.z);
        let lower = upper + side + 1u;
        let corners = vec4(corner_light[upper], corner_light[upper + 1u], corner_light[lower], corner_light[lower + 1u]);
        store_light_texel(throng_private_environment_address(id.z) + id.y * side + id.x, corners);
    }
}
