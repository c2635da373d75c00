// The software rasteriser. A workgroup skins one job's vertices into its own memory, then gives
// each thread a triangle.

import package::abi::material::USES_TEXTURE;
import package::abi::model::{
    Cluster, FACING_CUTOUT, FACING_FRONT, JOB_INSTANCES, JOB_TRIANGLE_BITS, JOB_VERTICES, Rig, Vertex,
};
import package::abi::pose::Pose;
import package::abi::view::{VIEW_CLAMPS_DEPTH, VIEW_REVERSED_DEPTH};
import package::lib::grid::group_index;
import package::lib::placement::place_offset;
import package::material::dither::dither;
import package::resident::instances::{instance_opacity, is_part_hidden, looks};
import package::resident::skin::{bind_position, load_instance, skin};
import package::resident::tables::{load_rig, load_vertex, tables};
import package::resident::textures::{load_material, material_address, material_opacity, material_uv, sample_map};
import package::views::jobs::{Job, SUBPIXELS, barycentrics, interpolate_uv, is_front, job_count, load_job, snap_to_grid};
import package::views::lists::lists;
import package::views::view::view;
import package::views::visibility::write_visibility;

// Some model has an alpha mask, and some unit is not opaque. Leaving a test out frees registers.
override CUTOUTS: bool = false;
override TRANSLUCENT: bool = false;

const GROUP_SIZE = 128u;
// A triangle whose box has more pixels than this would hold up its workgroup, so it is queued, and
// then walked by a team of threads, a tile at a time.
const LARGE_PX = 64;
const TEAM_TILE = vec2(8u, 4u);
const TEAM_SIZE = TEAM_TILE.x * TEAM_TILE.y;
const QUEUE_LENGTH = 512u;

struct JobInstance {
    clip_from_pose: mat4x4<f32>,
    pose: Pose,
    parts_and_transparency: u32,
    slot: u32,
}

struct GridVertex {
    position: vec2<i32>,
    depth: f32,
    inverse_w: f32,
}

var<workgroup> instances: array<JobInstance, JOB_INSTANCES>;
var<workgroup> corners: array<GridVertex, JOB_VERTICES>;
var<workgroup> queue: array<u32, QUEUE_LENGTH>;
var<workgroup> queued: atomic<u32>;

fn cluster_vertex(cluster: Cluster, index: u32) -> Vertex {
    return load_vertex(cluster.vertices_address + 2u * index);
}

fn set_up_instance(slot: u32, rig: Rig) -> JobInstance {
    let instance = load_instance(slot, rig, view.eye);
    let placement = instance.relative_from_pose;
    let relative_from_pose = mat4x4(
        vec4(place_offset(placement, vec3(1.0, 0.0, 0.0)), 0.0),
        vec4(place_offset(placement, vec3(0.0, 1.0, 0.0)), 0.0),
        vec4(place_offset(placement, vec3(0.0, 0.0, 1.0)), 0.0),
        vec4(placement.position, 1.0),
    );
    return JobInstance(view.clip_from_relative * relative_from_pose, instance.pose, looks[slot].parts_and_transparency, slot);
}

fn project(instance: u32, rig: Rig, vertex: Vertex) -> GridVertex {
    // All three corners of a hidden triangle meet off the screen.
    if is_part_hidden(instances[instance].parts_and_transparency, vertex) {
        return GridVertex(vec2(-SUBPIXELS), 0.0, 0.0);
    }
    let clip = instances[instance].clip_from_pose * vec4(bind_position(vertex) * skin(rig, instances[instance].pose, vertex), 1.0);
    return GridVertex(snap_to_grid(clip), clip.z / clip.w, 1.0 / clip.w);
}

// Twice the area of (start, end, point), positive where that is anticlockwise on the screen.
fn twice_area(start: vec2<i32>, end: vec2<i32>, point: vec2<i32>) -> i64 {
    return i64(point.x - start.x) * i64(end.y - start.y) - i64(point.y - start.y) * i64(end.x - start.x);
}

// An edge function in steps of whole pixels: not negative where the top-left rule covers `point`.
fn edge_function(start: vec2<i32>, end: vec2<i32>, point: vec2<i32>) -> i32 {
    let is_top_or_left = end.y > start.y || (end.y == start.y && end.x < start.x);
    return i32((twice_area(start, end, point) - i64(!is_top_or_left)) >> 8u);
}

fn cutout_opacity(job: Job, first_corner: u32, indices: vec3<u32>, pixel: vec2<i32>) -> f32 {
    let a = corners[first_corner + indices.x];
    let b = corners[first_corner + indices.y];
    let c = corners[first_corner + indices.z];
    let weights = barycentrics(a.position, b.position, c.position, vec3(a.inverse_w, b.inverse_w, c.inverse_w), pixel);
    var uvs: array<vec2<f32>, 3>;
    var alpha = 0.0;
    var address: u32;
    for (var i = 0; i < 3; i++) {
        let vertex = cluster_vertex(job.cluster, indices[i]);
        uvs[i] = unpack2x16unorm(vertex.surface.y);
        alpha += unpack4x8unorm(vertex.surface.z).a * weights.at[i];
        address = material_address(load_rig(job.model_address), job.lod, vertex);
    }
    if address >= USES_TEXTURE {
        let material = load_material(address);
        alpha *= sample_map(material.base_color_map, material_uv(material, interpolate_uv(mat3x2(uvs[0], uvs[1], uvs[2]), weights))).a;
    }
    return material_opacity(address, alpha, weights.front_facing);
}

fn is_opaque_at(job: Job, instance: u32, indices: vec3<u32>, pixel: vec2<i32>) -> bool {
    var opacity = instance_opacity(instances[instance].parts_and_transparency);
    if CUTOUTS && job.cluster.facing == FACING_CUTOUT {
        opacity *= cutout_opacity(job, instance * job.cluster.vertex_count, indices, pixel);
    }
    return opacity > dither(vec2<u32>(pixel), instances[instance].slot);
}

// Just inside the near plane, in a view that clamps.
fn clamp_to_near(depth: f32) -> f32 {
    if (view.flags & VIEW_CLAMPS_DEPTH) == 0u {
        return depth;
    }
    return select(max(depth, 1e-30), min(depth, 0.99999994), (view.flags & VIEW_REVERSED_DEPTH) != 0u);
}

// Takes every `stride`th pixel of a triangle's box, from `offset` on.
fn rasterize(job: Job, job_index: u32, triangle: u32, offset: vec2<i32>, stride: vec2<i32>) {
    let instance = (triangle * job.cluster.per_triangle) >> 20u;
    let packed = tables[job.cluster.triangles_address + triangle - instance * job.cluster.triangle_count].w;
    let indices = (vec3(packed) >> vec3(0u, 10u, 20u)) & vec3(1023u);
    let first_corner = instance * job.cluster.vertex_count;
    let a = corners[first_corner + indices.x];
    var b = corners[first_corner + indices.y];
    var c = corners[first_corner + indices.z];
    let first = max((min(a.position, min(b.position, c.position)) + SUBPIXELS / 2 - 1) >> vec2(8u), vec2(0)) + offset;
    let last = min((max(a.position, max(b.position, c.position)) - SUBPIXELS / 2) >> vec2(8u), vec2<i32>(view.size_px) - 1);
    if any(first > last) {
        return;
    }
    let area = twice_area(a.position, b.position, c.position);
    if area == 0 || (job.cluster.facing == FACING_FRONT && !is_front(area > 0)) {
        return;
    }
    if area < 0 {
        let swapped = b;
        b = c;
        c = swapped;
    }
    if stride.x == 1 && (last.x - first.x + 1) * (last.y - first.y + 1) > LARGE_PX {
        let place = atomicAdd(&queued, 1u);
        if place < QUEUE_LENGTH {
            queue[place] = triangle;
            return;
        }
    }

    let center = first * SUBPIXELS + SUBPIXELS / 2;
    let x = vec3(a.position.x, b.position.x, c.position.x);
    let y = vec3(a.position.y, b.position.y, c.position.y);
    let step_x = (y.zxy - y.yzx) * stride.x;
    let step_y = (x.yzx - x.zxy) * stride.y;
    var row = vec3(edge_function(b.position, c.position, center), edge_function(c.position, a.position, center), edge_function(a.position, b.position, center));
    let depth_per_edge = vec2(b.depth - a.depth, c.depth - a.depth) * (f32(SUBPIXELS) / abs(f32(area)));

    // One loop, not two: threads with boxes of different shapes then stay in step.
    var edges = row;
    var pixel = first;
    loop {
        if (edges.x | edges.y | edges.z) >= 0 {
            let depth = clamp_to_near(a.depth + dot(vec2<f32>(edges.yz), depth_per_edge));
            if depth > 0.0 && depth < 1.0 && (!(CUTOUTS || TRANSLUCENT) || is_opaque_at(job, instance, indices, pixel)) {
                write_visibility(vec2<u32>(pixel), depth, (job_index << JOB_TRIANGLE_BITS) | triangle);
            }
        }
        pixel.x += stride.x;
        edges += step_x;
        if pixel.x > last.x {
            pixel = vec2(first.x, pixel.y + stride.y);
            if pixel.y > last.y {
                break;
            }
            row += step_y;
            edges = row;
        }
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn raster(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let job_index = group_index(group, groups);
    if job_index >= job_count() {
        return;
    }
    let job = load_job(job_index);
    let cluster = job.cluster;
    let rig = load_rig(job.model_address);
    if thread < job.instance_count {
        instances[thread] = set_up_instance(lists[job.first_instance + thread], rig);
    }
    if thread == 0u {
        atomicStore(&queued, 0u);
    }
    workgroupBarrier();

    for (var i = thread; i < job.instance_count * cluster.vertex_count; i += GROUP_SIZE) {
        let instance = (i * cluster.per_vertex) >> 20u;
        corners[i] = project(instance, rig, cluster_vertex(cluster, i - instance * cluster.vertex_count));
    }
    workgroupBarrier();

    for (var i = thread; i < job.instance_count * cluster.triangle_count; i += GROUP_SIZE) {
        rasterize(job, job_index, i, vec2(0), vec2(1));
    }
    workgroupBarrier();

    let offset = vec2<i32>(vec2(thread, thread / TEAM_TILE.x) % TEAM_TILE);
    for (var i = thread / TEAM_SIZE; i < min(atomicLoad(&queued), QUEUE_LENGTH); i += GROUP_SIZE / TEAM_SIZE) {
        rasterize(job, job_index, queue[i], offset, vec2<i32>(TEAM_TILE));
    }
}
