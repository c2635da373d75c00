// What the kernels that cluster lights share.

import package::lib::grid::group_index;
import package::public::light_data::{THRONG_PRIVATE_LIGHT_LEVEL_SHIFT, throng_private_clusters_per_unit, throng_private_light_range};

const GROUP_SIZE = 64u;
// A light reaches at most the cluster that it is in, and those round that.
const NEIGHBORS = 27u;

struct LightJob {
    light_count: u32,
    // Lights that may overlap before they are thinned.
    budget: u32,
    // Each table's length less 1. That of `crowding` is 0 while there are too few lights to thin.
    cluster_mask: u32,
    crowding_mask: u32,
    // Addresses in the light data.
    first_light: u32,
    first_cluster: u32,
    first_entry: u32,
    unused: u32,
}

// What the host has set. An empty place is on no layer.
struct LightSource {
    position: vec3<f32>,
    key: u32,
    // The dot product with a ray's direction and 1 runs from 0 at the outer cone to 1 at the inner.
    cone: vec4<f32>,
    // Half floats: the colour over the intensity, and the radius over the range.
    color_and_radius: vec2<u32>,
    intensity: f32,
    layers: u32,
    // NONE for a light that stays where it is.
    anchor: u32,
    stamp: u32,
    unused: vec2<u32>,
}

struct PlacedLight {
    position: vec3<f32>,
    key: u32,
    // 0 for one that is out.
    intensity: f32,
    layers: u32,
    // A bit for each neighbour that it reaches.
    reached: u32,
    unused: u32,
}

@group(0) @binding(1) var<uniform> light_job: LightJob;
@group(0) @binding(2) var<storage, read> light_sources: array<LightSource>;
@group(0) @binding(3) var<storage, read_write> placed_lights: array<PlacedLight>;

// Where a light is among the clusters of its level.
struct Home {
    cluster: vec3<i32>,
    level: u32,
    // From 0 to 1 across the cluster.
    within: vec3<f32>,
}

fn home_of(light: PlacedLight) -> Home {
    let level = light.key >> THRONG_PRIVATE_LIGHT_LEVEL_SHIFT;
    let at = light.position * throng_private_clusters_per_unit(level);
    return Home(vec3<i32>(floor(at)), level, at - floor(at));
}

// In clusters.
fn reach_of(light: PlacedLight) -> f32 {
    return throng_private_light_range(light.key) * throng_private_clusters_per_unit(home_of(light).level);
}

fn neighbor_offset(neighbor: u32) -> vec3<i32> {
    return vec3<i32>(vec3(neighbor, neighbor / 3u, neighbor / 9u) % 3u) - 1;
}

fn thread_index(group: vec3<u32>, groups: vec3<u32>, thread: u32) -> u32 {
    return group_index(group, groups) * GROUP_SIZE + thread;
}
