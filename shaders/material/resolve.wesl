// From a pixel of the software rasteriser back to its point of a triangle.

import package::abi::model::{FACING_FRONT, JOB_TRIANGLE_BITS};
import package::material::surface::Fragment;
import package::material::vertex::{load_drawn_instance, surface_vertex};
import package::resident::dress::skin_of;
import package::resident::instances::part_of;
import package::resident::tables::{load_vertex, tables};
import package::resident::textures::material_address;
import package::views::edges::{edge_function, twice_area};
import package::views::jobs::{Job, SUBPIXELS, barycentrics, interpolate_uv, snap_to_grid};
import package::views::lists::lists;
import package::views::samples::{SAMPLES, sample_position};
import package::views::shaded::POINT_STEPS;
import package::views::spread::spread_offset;

// As the hardware finds it: a pixel's middle if the triangle covers every sample, hidden or not, and
// otherwise the first that it covers.
fn msaa_centroid(a: vec2<i32>, b: vec2<i32>, c: vec2<i32>, pixel: vec2<u32>, fallback: vec2<i32>) -> vec2<i32> {
    let is_flipped = twice_area(a, b, c).x < 0;
    let second = select(b, c, is_flipped);
    let third = select(c, b, is_flipped);
    var first = fallback;
    var count = 0u;
    for (var sample = SAMPLES; sample > 0u; sample--) {
        let point = vec2<i32>(pixel * 16u + sample_position(sample - 1u)) * (SUBPIXELS / 16);
        if (edge_function(second, third, point) | edge_function(third, a, point) | edge_function(a, second, point)) >= 0 {
            first = point;
            count++;
        }
    }
    return select(first, vec2<i32>(pixel) * SUBPIXELS + SUBPIXELS / 2, count == SAMPLES);
}

fn resolve(job: Job, id: u32, pixel: vec2<u32>, point: vec2<u32>, at_centroid: bool) -> Fragment {
    let triangle = id % (1u << JOB_TRIANGLE_BITS);
    let instance_in_job = (triangle * job.cluster.per_triangle) >> 20u;
    let addresses = tables[job.cluster.triangles_address + triangle - instance_in_job * job.cluster.triangle_count];
    var instance = load_drawn_instance(lists[job.first_instance + instance_in_job], job.model_address);
    let offset = spread_offset(instance.now.relative_from_pose, instance.slot, job.model_address, instance.rig);
    instance.now.relative_from_pose.position += offset;
    instance.before.relative_from_pose.position += offset;
    let first = load_vertex(addresses.x);
    let a = surface_vertex(instance, first);
    let b = surface_vertex(instance, load_vertex(addresses.y));
    let c = surface_vertex(instance, load_vertex(addresses.z));

    let inverse_w = 1.0 / vec3(a.clip_position.w, b.clip_position.w, c.clip_position.w);
    let corners = array(snap_to_grid(a.clip_position), snap_to_grid(b.clip_position), snap_to_grid(c.clip_position));
    var on_grid = vec2<i32>(pixel * POINT_STEPS + point) * (SUBPIXELS / i32(POINT_STEPS));
    if at_centroid {
        on_grid = msaa_centroid(corners[0], corners[1], corners[2], pixel, on_grid);
    }
    let weights = barycentrics(corners[0], corners[1], corners[2], inverse_w, on_grid);
    let edges = mat2x3(b.from_eye - a.from_eye, c.from_eye - a.from_eye);
    let previous_edges = mat2x3(b.previous_from_eye - a.previous_from_eye, c.previous_from_eye - a.previous_from_eye);
    return Fragment(
        a.from_eye + edges * weights.at.yz,
        edges * (weights.right - weights.at).yz,
        edges * (weights.below - weights.at).yz,
        a.previous_from_eye + previous_edges * weights.at.yz,
        mat3x3(a.normal, b.normal, c.normal) * weights.at,
        mat3x4(a.color, b.color, c.color) * weights.at,
        interpolate_uv(mat3x2(a.uv, b.uv, c.uv), weights),
        mat3x4(a.region_weights, b.region_weights, c.region_weights) * weights.at,
        mat3x3(a.model_position, b.model_position, c.model_position) * weights.at,
        material_address(instance.rig, job.lod, skin_of(instance.choices), first),
        part_of(first),
        instance.slot,
        job.lod_id,
        weights.front_facing || job.cluster.facing == FACING_FRONT,
        true,
    );
}
