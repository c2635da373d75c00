// Turns a record into a blade. Grass is mostly overdraw, so it is lit at the vertices unless a
// host's shader wants its pixels.

import package::public::grass::{throng_private_blade_facing, throng_shade};
import package::public::lighting::{ThrongSurface, throng_surface};
import package::scatter::grass_view::{BATCH_BLADES, List, foot_from_eye, gone_distance, pool, shown, view};
import package::scatter::records::{item_color_roots, item_normal, item_scale, item_yaw};

@group(0) @binding(3) var<storage, read> list: List;

struct BladeVertex {
    @builtin(position) clip_position: vec4<f32>,
    @location(0) @interpolate(perspective, centroid) from_eye: vec3<f32>,
    // With the brightness, which is 0 where there is no blade.
    @location(1) @interpolate(perspective, centroid) color: vec4<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) @interpolate(flat) ground_normal: vec3<f32>,
    @location(4) @interpolate(flat) facing: vec2<f32>,
}

struct LitVertex {
    @builtin(position) clip_position: vec4<f32>,
    @location(0) color: vec3<f32>,
}

const NO_VERTEX = BladeVertex(vec4(2.0, 2.0, 2.0, 1.0), vec3(0.0), vec4(0.0), vec2(0.0), vec3(0.0), vec2(0.0));

fn pick_row(foot: vec4<f32>, low: vec4<f32>, high: vec4<f32>, tip: vec4<f32>, row: u32) -> vec4<f32> {
    return select(select(foot, low, row == 1u), select(high, tip, row == 3u), row >= 2u);
}

// From 0 in a lull to 1 in a gust.
fn gust_at(xz: vec2<f32>) -> f32 {
    let along = dot(xz, view.gusts_per_unit);
    let across = xz.x * view.gusts_per_unit.y - xz.y * view.gusts_per_unit.x;
    let wave = 0.5 + 0.5 * sin(along + view.phases.x + 1.7 * sin(0.5 * across + 0.25 * along + view.phases.y));
    return wave * wave;
}

fn blade_vertex(place: u32, row_index: u32, side: f32, is_curved: bool) -> BladeVertex {
    if place >= select(list.flat_end, list.curved_end, is_curved) {
        return NO_VERTEX;
    }
    let blade = list.blades[place];
    let chunk = shown[blade >> view.blade_bits];
    let item = pool[chunk.slot * view.capacity + (blade & ((1u << view.blade_bits) - 1u))];
    let foot = foot_from_eye(chunk, item);
    let distance = max(length(foot), 1e-6);
    let to_eye = -foot / distance;

    // A blade shrinks away before it is thinned out, and those that stay widen to fill the gap.
    let scale = item_scale(item) * saturate(5.0 - 5.0 * distance / gone_distance(chunk, item));
    var row = select(view.flat_rows[0], view.flat_rows[3], row_index == 3u);
    var bent_share = row.x;
    if is_curved {
        let flatness = saturate(4.0 * distance / view.curved_distance - 3.0);
        let curved = pick_row(view.rows[0], view.rows[1], view.rows[2], view.rows[3], row_index);
        row = mix(curved, pick_row(view.flat_rows[0], view.flat_rows[1], view.flat_rows[2], view.flat_rows[3], row_index), flatness);
        bent_share = row.x * mix(row.x, 1.0, flatness);
    }

    let yaw = item_yaw(item);
    let facing = vec2(sin(yaw), cos(yaw));
    // The yaw's low bits serve as a second random number.
    let whim = f32(item.pose & 15u) / 15.0;
    let gust = gust_at(foot.xz);
    let flutter = 0.15 * sin(view.phases.z + 40.0 * yaw);
    let bend = facing * (view.lean * (0.25 + 0.75 * whim)) + view.wind * (0.25 + 0.6 * gust + flutter);
    let sink = inverseSqrt(1.0 + dot(bend, bend));
    let up = mix(row.x, row.x * sink, select(1.0, bent_share / max(row.x, 1e-6), is_curved));
    let spine = vec3(bend.x * bent_share * sink, up, bend.y * bent_share * sink) * view.height;
    // Turning a blade partly towards the eye keeps it from vanishing edge on.
    let own = vec2(facing.y, -facing.x);
    let right = vec2(to_eye.z, -to_eye.x);
    let across = own + right * select(-0.5, 0.5, dot(own, right) > 0.0);
    let half_width = across * (side * row.y * max(distance * view.widening, 1.0));
    let from_eye = foot + (spine + vec3(half_width.x, 0.0, half_width.y)) * scale;

    let roots = item_color_roots(item);
    var color = mix(view.stem_color, roots * roots, row.z) * (0.92 + 0.4 * gust * row.x * length(view.wind));
    if chunk.heat != 0u {
        color = unpack4x8unorm(chunk.heat).rgb;
    }
    let uv = vec2(select(0.5 + 0.5 * side, 0.5, row_index == 3u), row.x);
    return BladeVertex(view.clip_from_relative * vec4(from_eye, 1.0), from_eye, vec4(color, row.w), uv, item_normal(item), facing);
}

// Three rows of two vertices, and the tip.
fn curved_vertex(vertex: u32, instance: u32) -> BladeVertex {
    let corner = vertex % 7u;
    return blade_vertex(instance * BATCH_BLADES + vertex / 7u, corner / 2u, f32(corner % 2u) * 2.0 - 1.0, true);
}

fn flat_vertex(vertex: u32, instance: u32) -> BladeVertex {
    let corner = vertex % 3u;
    return blade_vertex(list.curved_end + instance * BATCH_BLADES + vertex / 3u, 3u * (corner / 2u), f32(corner % 2u) * 2.0 - 1.0, false);
}

fn blade_surface(blade: BladeVertex) -> ThrongSurface {
    throng_private_blade_facing = blade.facing;
    var surface = throng_surface(blade.from_eye + view.eye, blade.ground_normal, blade.color.rgb);
    surface.from_eye = blade.from_eye;
    surface.occlusion = blade.color.a;
    surface.has_uv = true;
    surface.uv = blade.uv;
    return surface;
}

fn lit_vertex(blade: BladeVertex) -> LitVertex {
    if blade.color.a == 0.0 {
        return LitVertex(blade.clip_position, vec3(0.0));
    }
    return LitVertex(blade.clip_position, throng_shade(blade_surface(blade)).rgb);
}

@if(!by_pixel) @vertex
fn curved_blade(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> LitVertex {
    return lit_vertex(curved_vertex(vertex, instance));
}

@if(!by_pixel) @vertex
fn flat_blade(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> LitVertex {
    return lit_vertex(flat_vertex(vertex, instance));
}

@if(!by_pixel) @fragment
fn blade_color(blade: LitVertex) -> @location(0) vec4<f32> {
    return vec4(blade.color, 1.0);
}

@if(by_pixel) @vertex
fn curved_blade(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> BladeVertex {
    return curved_vertex(vertex, instance);
}

@if(by_pixel) @vertex
fn flat_blade(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> BladeVertex {
    return flat_vertex(vertex, instance);
}

@if(by_pixel) @fragment
fn blade_color(blade: BladeVertex) -> @location(0) vec4<f32> {
    var surface = blade_surface(blade);
    surface.uv_dx = dpdx(blade.uv);
    surface.uv_dy = dpdy(blade.uv);
    return throng_shade(surface);
}
