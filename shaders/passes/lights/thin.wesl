// Thins piles of lights. Each light is dimmed or brightened as a whole, by a smooth measure of how
// many like it are near, so that shows no cluster's edge, and nothing jumps as lights move.

import package::passes::lights::records::{NEIGHBORS, PlacedLight, home_of, light_job, neighbor_offset, reach_of};
import package::public::light_data::{throng_private_cluster_hash, throng_private_clusters_per_unit};

// Integers, whose sum is the same in any order.
@group(0) @binding(4) var<storage, read_write> crowding: array<atomic<u32>>;

const CROWDING_STEPS = 4096.0;
// The most that a light's shares, squared, add up to.
const OWN_CROWDING = 0.20935;

// A light is shared among the cells round it, in each of two bands of brightness.
struct CrowdingShare {
    places: vec2<u32>,
    shares: vec2<f32>,
}

// The cells of grid 0 are the clusters, and those of grid 1 half as wide.
fn crowding_share(light: PlacedLight, grid: u32, neighbor: u32) -> CrowdingShare {
    let level = home_of(light).level;
    let at = light.position * throng_private_clusters_per_unit(level) * f32(1u + grid);
    let cell = vec3<i32>(floor(at)) + neighbor_offset(neighbor);
    // A quadratic B-spline over the cells' middles.
    let away = abs(vec3<f32>(neighbor_offset(neighbor)) + 0.5 - fract(at));
    let spline = select(0.5 * (1.5 - away) * (1.5 - away), 0.75 - away * away, away < vec3(0.5));
    // Each band is eight times as bright as the last, so sparks do not put out a torch.
    let band = 50.0 + log2(light.intensity) / 3.0;
    let table = level + 32u * grid + 64u * u32(band);
    let places = vec2(throng_private_cluster_hash(cell, table), throng_private_cluster_hash(cell, table + 64u));
    let in_bands = normalize(vec2(1.0 - fract(band), fract(band)));
    return CrowdingShare(places & vec2(light_job.crowding_mask), in_bands * (spline.x * spline.y * spline.z));
}

fn add_crowding(light: PlacedLight) {
    let area = reach_of(light) * reach_of(light);
    for (var i = 0u; i < 2u * NEIGHBORS && light_job.crowding_mask != 0u; i++) {
        let share = crowding_share(light, i / NEIGHBORS, i % NEIGHBORS);
        let steps = vec2<u32>(share.shares * area * CROWDING_STEPS);
        atomicAdd(&crowding[share.places.x], steps.x);
        atomicAdd(&crowding[share.places.y], steps.y);
    }
}

fn crowding_in(light: PlacedLight, grid: u32) -> f32 {
    var sum = 0.0;
    for (var neighbor = 0u; neighbor < NEIGHBORS && light_job.crowding_mask != 0u; neighbor++) {
        let share = crowding_share(light, grid, neighbor);
        sum += dot(share.shares, vec2<f32>(vec2(atomicLoad(&crowding[share.places.x]), atomicLoad(&crowding[share.places.y]))));
    }
    return sum;
}

// About how many lights overlap there, as a multiple of the budget. The coarse grid alone would
// count a pile that is out of reach, and the fine one a tight knot four times. The lesser also
// ignores a pile elsewhere that shares a place of the table.
fn excess_at(light: PlacedLight) -> f32 {
    return min(crowding_in(light, 0u), 4.0 * crowding_in(light, 1u)) / (CROWDING_STEPS * OWN_CROWDING * f32(light_job.budget));
}

// Lights fade in a fixed order, and the rest make up for them: the mean gain is 1.
fn thinning_gain(index: u32, excess: f32) -> f32 {
    // Any run of indices is spread evenly. The golden ratio would do that too, but hosts place things by it.
    let rank = f32((index * 0x4d82b447u) >> 8u) / 16777216.0;
    let mean = select(2.0 - 0.5 / excess - 0.5 * excess, 1.5 / excess, excess > 2.0);
    return saturate(2.0 - rank * excess) / mean;
}
