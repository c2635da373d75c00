// Sheets laid over a height map: the ground, and the heat map's tiles.

import package::public::lighting::{
    throng_ambient, throng_fog, throng_local_light, throng_output, throng_private_encode, throng_shadow, throng_sun_color,
    throng_sun_direction, throng_surface,
};
import package::public::rule::throng_private_patches;
import package::scatter::map::{MapInfo, ground_height, ground_normal};

// The ground's lines double their spacing after this many.
const RING_LINES = 32u;
const TILE_CELLS = 8u;

struct DrapeView {
    clip_from_relative: mat4x4<f32>,
    map: MapInfo,
    eye: vec3<f32>,
    // Between the ground's nearest lines.
    spacing: f32,
    first_color: vec3<f32>,
    // The ground has this many lines on each side of the eye.
    half_lines: u32,
    second_color: vec3<f32>,
    patches_per_unit: f32,
}

struct Tile {
    origin: vec2<f32>,
    side: f32,
    heat: u32,
}

@group(0) @binding(0) var<uniform> view: DrapeView;
@group(0) @binding(2) var<storage, read> tiles: array<Tile>;

struct GroundVertex {
    @builtin(position) clip_position: vec4<f32>,
    @location(0) from_eye: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec3<f32>,
}

// Lines cross the whole ground, so it has no cracks, and snap to the map, so it does not swim.
fn ground_line(line: u32, eye: f32, origin: f32) -> f32 {
    let offset = i32(line) - i32(view.half_lines);
    let away = u32(abs(offset));
    let ring = max(away / RING_LINES, 1u) - 1u;
    let step = view.spacing * f32(1u << ring);
    return origin + (floor((eye - origin) / step) + f32(sign(offset)) * f32(away - ring * RING_LINES)) * step;
}

// An instance is one row of cells, as a strip.
@vertex
fn ground_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) row: u32) -> GroundVertex {
    let at = vec2(ground_line(vertex / 2u, view.eye.x, view.map.origin.x), ground_line(row + vertex % 2u, view.eye.z, view.map.origin.y));
    let from_eye = vec3(at.x, ground_height(view.map, at), at.y) - view.eye;
    // The patches are those that the grass takes its colours from.
    let color = mix(view.first_color, view.second_color, throng_private_patches(at * view.patches_per_unit, 1004u));
    return GroundVertex(view.clip_from_relative * vec4(from_eye, 1.0), from_eye, ground_normal(view.map, at), color);
}

@fragment
fn ground_color(ground: GroundVertex) -> @location(0) vec4<f32> {
    var surface = throng_surface(ground.from_eye + view.eye, ground.normal, ground.color);
    surface.from_eye = ground.from_eye;
    let sun = throng_sun_color() * (saturate(dot(surface.normal, throng_sun_direction())) * throng_shadow(surface));
    return throng_output(throng_fog(ground.color * (sun + throng_ambient(surface.normal) + throng_local_light(surface)), surface));
}

struct TileVertex {
    @builtin(position) clip_position: vec4<f32>,
    @location(0) @interpolate(flat) color: vec3<f32>,
}

// An instance is one row of one tile. The gap round a tile shows the chunk's border.
@vertex
fn tile_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) row: u32) -> TileVertex {
    let tile = tiles[row / TILE_CELLS];
    let share = vec2(f32(vertex / 2u), f32(row % TILE_CELLS + vertex % 2u)) / f32(TILE_CELLS);
    let at = tile.origin + mix(vec2(0.02), vec2(0.98), share) * tile.side;
    let from_eye = vec3(at.x, ground_height(view.map, at) + 0.01 * tile.side, at.y) - view.eye;
    return TileVertex(view.clip_from_relative * vec4(from_eye, 1.0), throng_private_encode(unpack4x8unorm(tile.heat).rgb).rgb);
}

@fragment
fn tile_color(tile: TileVertex) -> @location(0) vec4<f32> {
    return vec4(tile.color, 1.0);
}
