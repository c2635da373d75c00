// From a pixel of the software rasteriser back to its point of a triangle.

import package::abi::model::{FACING_FRONT, JOB_TRIANGLE_BITS};
import package::material::surface::Fragment;
import package::material::vertex::{load_drawn_instance, surface_vertex};
import package::resident::tables::{load_vertex, tables};
import package::resident::textures::material_address;
import package::views::jobs::{Job, SUBPIXELS, barycentrics, interpolate_uv, snap_to_grid};
import package::views::lists::lists;
import package::views::shaded::POINT_STEPS;

fn resolve(job: Job, id: u32, pixel: vec2<u32>, point: vec2<u32>) -> Fragment {
    let on_grid = vec2<i32>(pixel * POINT_STEPS + point) * (SUBPIXELS / i32(POINT_STEPS));
    let triangle = id % (1u << JOB_TRIANGLE_BITS);
    let instance_in_job = (triangle * job.cluster.per_triangle) >> 20u;
    let addresses = tables[job.cluster.triangles_address + triangle - instance_in_job * job.cluster.triangle_count];
    let instance = load_drawn_instance(lists[job.first_instance + instance_in_job], job.model_address);
    let first = load_vertex(addresses.x);
    let a = surface_vertex(instance, first);
    let b = surface_vertex(instance, load_vertex(addresses.y));
    let c = surface_vertex(instance, load_vertex(addresses.z));

    let inverse_w = 1.0 / vec3(a.clip_position.w, b.clip_position.w, c.clip_position.w);
    let weights = barycentrics(snap_to_grid(a.clip_position), snap_to_grid(b.clip_position), snap_to_grid(c.clip_position), inverse_w, on_grid);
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
        material_address(instance.rig, job.lod, first),
        instance.slot,
        job.lod_id,
        weights.front_facing || job.cluster.facing == FACING_FRONT,
        true,
    );
}
