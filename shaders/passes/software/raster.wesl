// The software rasteriser. A workgroup skins one job's vertices into its own memory, then gives
// each thread a triangle.

import package::abi::frame::frame;
import package::abi::material::USES_TEXTURE;
import package::abi::model::{
    Cluster, FACING_CUTOUT, FACING_FRONT, JOB_INSTANCES, JOB_TRIANGLE_BITS, JOB_VERTICES, Rig, Vertex,
};
import package::abi::pose::Pose;
import package::abi::view::{VIEW_CLAMPS_DEPTH, VIEW_REVERSED_DEPTH};
import package::lib::grid::group_index;
import package::lib::placement::place_offset;
import package::material::dither::{layer_coverage, layer_key, unit_coverage};
import package::resident::dress::{is_unworn, load_dress, load_wardrobe, skin_of, vertex_color};
import package::resident::instances::{instance_opacity, is_part_hidden, looks};
import package::resident::morph::{bind_point, controls_address};
import package::resident::poses::bounding_radius;
import package::resident::skin::{load_instance, skin};
import package::resident::tables::{load_model_info, load_rig, load_vertex, tables};
import package::resident::textures::{load_material, material_address, material_opacity, material_uv, sample_map};
import package::views::edges::{edge_function, twice_area};
import package::views::jobs::{Job, SUBPIXELS, barycentrics, interpolate_uv, is_front, job_count, load_job, snap_to_grid};
import package::views::lists::lists;
import package::views::samples::{SAMPLES, sample_in_row, sample_position};
import package::views::spread::spread_offset;
import package::views::view::view;
import package::views::visibility::{band_rows, write_visibility};

// Some model has an alpha mask, and some unit is not opaque. Leaving a test out frees registers.
override CUTOUTS: bool = false;
override TRANSLUCENT: bool = false;

const GROUP_SIZE = 128u;
// A triangle whose box has more samples than this would hold up its workgroup, so it is queued, and
// then walked by a team of threads, a tile at a time.
const LARGE_SAMPLES = 96;
const TEAM_TILE = vec2(8u, 4u);
const TEAM_SIZE = TEAM_TILE.x * TEAM_TILE.y;
const QUEUE_WORDS = (1u << JOB_TRIANGLE_BITS) / 32u;
// A slice skins the whole cluster again, which pays once it has about this many samples to walk.
const SLICE_SAMPLES = 4096.0;
// A pose's sphere holds LOD 0. The corners of a coarse LOD can stand outside it.
const LOD_RADIUS_MARGIN = 1.5;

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

// Those of the job that may cover a sample, and the place of each in the job.
var<workgroup> instances: array<JobInstance, JOB_INSTANCES>;
var<workgroup> places: array<u32, JOB_INSTANCES>;
var<workgroup> kept_count: atomic<u32>;
var<workgroup> corners: array<GridVertex, JOB_VERTICES>;
// A bit for each triangle, and a bit for each of those words that has any.
var<workgroup> queue: array<atomic<u32>, QUEUE_WORDS>;
var<workgroup> queued_words: atomic<u32>;
var<workgroup> used_slices: u32;

fn cluster_vertex(cluster: Cluster, index: u32) -> Vertex {
    return load_vertex(cluster.vertices_address + 2u * index);
}

// The first and the last column of pixels and row of samples that a box on the grid holds, in the band.
fn samples_within(low: vec2<i32>, high: vec2<i32>) -> vec4<i32> {
    // From a column's or a row's start to its samples. Those of a column lie all over it.
    let row_start = i32(sample_position(sample_in_row(0u)).y) * (SUBPIXELS / 16);
    let nearest = vec2(select(0, SUBPIXELS / 2, SAMPLES == 1u), row_start);
    let farthest = vec2(select(SUBPIXELS - 16, SUBPIXELS / 2, SAMPLES == 1u), row_start);
    let shifts = vec2(8u, 8u - firstTrailingBit(SAMPLES));
    let rows = vec2<i32>(band_rows() * SAMPLES);
    return vec4(
        max(((low - farthest - 1) >> shifts) + 1, vec2(0, rows.x)),
        min((high - nearest) >> shifts, vec2(i32(view.size_px.x), rows.y) - 1),
    );
}

// Most units of a very far crowd lie between samples, and need not be skinned.
fn may_cover_a_sample(instance: JobInstance, model_address: u32, rig: Rig) -> bool {
    let radius = LOD_RADIUS_MARGIN * bounding_radius(instance.pose, load_model_info(model_address)) / rig.pose_scale;
    let rows = transpose(instance.clip_from_pose);
    let center = instance.clip_from_pose[3];
    let nearest_w = center.w - radius * length(rows[3].xyz);
    if nearest_w <= 0.0 {
        return true;
    }
    let on_screen = center.xy / center.w;
    let slopes = vec2(length(rows[0].xyz - on_screen.x * rows[3].xyz), length(rows[1].xyz - on_screen.y * rows[3].xyz));
    let reach_px = min(radius * slopes / nearest_w * 0.5 * vec2<f32>(view.size_px), vec2(1e5));
    // Two more steps of the grid, for rounding.
    let reach = vec2<i32>(reach_px * f32(SUBPIXELS)) + 2;
    let samples = samples_within(snap_to_grid(center) - reach, snap_to_grid(center) + reach);
    return all(samples.xy <= samples.zw);
}

fn set_up_instance(slot: u32, model_address: u32, rig: Rig) -> JobInstance {
    let instance = load_instance(slot, rig, view.eye);
    var placement = instance.relative_from_pose;
    placement.position += spread_offset(placement, slot, model_address, rig);
    let relative_from_pose = mat4x4(
        vec4(place_offset(placement, vec3(1.0, 0.0, 0.0)), 0.0),
        vec4(place_offset(placement, vec3(0.0, 1.0, 0.0)), 0.0),
        vec4(place_offset(placement, vec3(0.0, 0.0, 1.0)), 0.0),
        vec4(placement.position, 1.0),
    );
    return JobInstance(view.clip_from_relative * relative_from_pose, instance.pose, looks[slot].parts_and_transparency, slot);
}

fn wanted_slices(job: Job, instance: JobInstance, rig: Rig) -> u32 {
    if job.slice_count == 1u {
        return 1u;
    }
    let rows = transpose(instance.clip_from_pose);
    let radius = bounding_radius(instance.pose, load_model_info(job.model_address)) / rig.pose_scale;
    let radius_px = radius * length(rows[1].xyz) / rows[3].w * 0.5 * f32(view.size_px.y);
    let samples = radius_px * radius_px * f32(SAMPLES) / f32(job.lod.cluster_count);
    return u32(clamp(samples / SLICE_SAMPLES, 1.0, f32(job.slice_count)));
}

fn project(instance: u32, rig: Rig, vertex: Vertex) -> GridVertex {
    // All three corners of a hidden triangle meet off the screen.
    let slot = instances[instance].slot;
    if is_part_hidden(instances[instance].parts_and_transparency, vertex) || is_unworn(load_wardrobe(rig), load_dress(rig, slot).x, vertex) {
        return GridVertex(vec2(-SUBPIXELS), 0.0, 0.0);
    }
    let pose = instances[instance].pose;
    let point = bind_point(rig, pose, controls_address(frame.first_controls, slot), vertex);
    let clip = instances[instance].clip_from_pose * vec4(point.position * skin(rig, pose, vertex), 1.0);
    return GridVertex(snap_to_grid(clip), clip.z / clip.w, 1.0 / clip.w);
}

fn cutout_opacity(job: Job, slot: u32, first_corner: u32, indices: vec3<u32>, point: vec2<i32>) -> f32 {
    let a = corners[first_corner + indices.x];
    let b = corners[first_corner + indices.y];
    let c = corners[first_corner + indices.z];
    let weights = barycentrics(a.position, b.position, c.position, vec3(a.inverse_w, b.inverse_w, c.inverse_w), point);
    var uvs: array<vec2<f32>, 3>;
    var alpha = 0.0;
    var address: u32;
    let rig = load_rig(job.model_address);
    let choices = load_dress(rig, slot).x;
    for (var i = 0; i < 3; i++) {
        let vertex = cluster_vertex(job.cluster, indices[i]);
        uvs[i] = unpack2x16unorm(vertex.surface.y);
        alpha += vertex_color(load_wardrobe(rig), choices, vertex).a * weights.at[i];
        address = material_address(rig, job.lod, skin_of(choices), vertex);
    }
    if address >= USES_TEXTURE {
        let material = load_material(address);
        alpha *= sample_map(material.base_color_map, material_uv(material, interpolate_uv(mat3x2(uvs[0], uvs[1], uvs[2]), weights))).a;
    }
    return material_opacity(address, alpha, weights.front_facing);
}

// A surface covers the same run of a pixel's samples as it does on the hardware.
fn is_opaque_at(job: Job, instance: u32, indices: vec3<u32>, pixel: vec2<u32>, sample: u32) -> bool {
    let slot = instances[instance].slot;
    var covered = unit_coverage(instance_opacity(instances[instance].parts_and_transparency), pixel, slot, SAMPLES);
    if CUTOUTS && job.cluster.facing == FACING_CUTOUT {
        let point = vec2<i32>(pixel * 16u + sample_position(sample)) * (SUBPIXELS / 16);
        let opacity = cutout_opacity(job, slot, instance * job.cluster.vertex_count, indices, point);
        covered &= layer_coverage(opacity, pixel, layer_key(cluster_vertex(job.cluster, indices.x), slot), SAMPLES);
    }
    return ((covered >> sample) & 1u) != 0u;
}

// Just inside the near plane, in a view that clamps.
fn clamp_to_near(depth: f32) -> f32 {
    if (view.flags & VIEW_CLAMPS_DEPTH) == 0u {
        return depth;
    }
    return select(max(depth, 1e-30), min(depth, 0.99999994), (view.flags & VIEW_REVERSED_DEPTH) != 0u);
}

// The edge functions at a sample. `place` is a column of pixels, and a row of samples.
fn edges_at(a: vec2<i32>, b: vec2<i32>, c: vec2<i32>, place: vec2<i32>) -> vec3<i32> {
    let within = vec2<i32>(sample_position(sample_in_row(u32(place.y) % SAMPLES)));
    let point = (vec2(place.x, i32(u32(place.y) / SAMPLES)) * 16 + within) * (SUBPIXELS / 16);
    return vec3(edge_function(b, c, point), edge_function(c, a, point), edge_function(a, b, point));
}

// Takes every `stride`th sample of a triangle's box, from `offset` on.
fn rasterize(job: Job, job_index: u32, triangle: u32, offset: vec2<i32>, stride: vec2<i32>) {
    let instance = (triangle * job.cluster.per_triangle) >> 20u;
    let own_triangle = triangle - instance * job.cluster.triangle_count;
    let packed = tables[job.cluster.triangles_address + own_triangle].w;
    let indices = (vec3(packed) >> vec3(0u, 10u, 20u)) & vec3(1023u);
    let first_corner = instance * job.cluster.vertex_count;
    let a = corners[first_corner + indices.x];
    var b = corners[first_corner + indices.y];
    var c = corners[first_corner + indices.z];

    let samples = samples_within(min(a.position, min(b.position, c.position)), max(a.position, max(b.position, c.position)));
    let first = samples.xy + offset;
    let last = samples.zw;
    if any(first > last) {
        return;
    }
    let area = twice_area(a.position, b.position, c.position);
    if all(area == vec2(0)) || (job.cluster.facing == FACING_FRONT && !is_front(area.x >= 0)) {
        return;
    }
    if area.x < 0 {
        let swapped = b;
        b = c;
        c = swapped;
    }
    if stride.x == 1 && (last.x - first.x + 1) * (last.y - first.y + 1) > LARGE_SAMPLES {
        atomicOr(&queue[triangle / 32u], 1u << (triangle % 32u));
        atomicOr(&queued_words, 1u << (triangle / 32u));
        return;
    }

    let x = vec3(a.position.x, b.position.x, c.position.x);
    let y = vec3(a.position.y, b.position.y, c.position.y);
    let step_x = (y.zxy - y.yzx) * stride.x;
    let row_stride = max(stride.y, i32(SAMPLES));
    let step_y = (x.yzx - x.zxy) * (row_stride / i32(SAMPLES));
    let depth_per_edge = vec2(b.depth - a.depth, c.depth - a.depth) / abs(f32(area.x) + f32(area.y) / f32(SUBPIXELS));

    let id = (job_index << JOB_TRIANGLE_BITS) | (places[instance] * job.cluster.triangle_count + own_triangle);

    // A round for each sample of a pixel, whose edge functions then step by whole pixels.
    for (var round = 0; round < row_stride / stride.y; round++) {
        var place = first + vec2(0, round * stride.y);
        let sample = sample_in_row(u32(place.y) % SAMPLES);
        var row = edges_at(a.position, b.position, c.position, place);
        var edges = row;
        // One loop, not two: threads with boxes of different shapes then stay in step.
        while place.y <= last.y {
            if (edges.x | edges.y | edges.z) >= 0 {
                let depth = clamp_to_near(a.depth + dot(vec2<f32>(edges.yz), depth_per_edge));
                let pixel = vec2(u32(place.x), u32(place.y) / SAMPLES);
                if depth > 0.0 && depth < 1.0 && (!(CUTOUTS || TRANSLUCENT) || is_opaque_at(job, instance, indices, pixel, sample)) {
                    write_visibility(pixel, sample, depth, id);
                }
            }
            place.x += stride.x;
            edges += step_x;
            if place.x > last.x {
                place = vec2(first.x, place.y + row_stride);
                row += step_y;
                edges = row;
            }
        }
        if first.y + (round + 1) * stride.y > last.y {
            break;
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
    if thread < QUEUE_WORDS {
        atomicStore(&queue[thread], 0u);
    }
    if thread == 0u {
        atomicStore(&queued_words, 0u);
        atomicStore(&kept_count, 0u);
    }
    // The test holds up the whole workgroup, so it is made only where it may pay.
    let sifts = job.lod.instances_per_job >= JOB_INSTANCES / 2u || band_rows().y - band_rows().x < view.size_px.y;
    if sifts {
        workgroupBarrier();
    }
    if thread < job.instance_count {
        let instance = set_up_instance(lists[job.first_instance + thread], job.model_address, rig);
        if !sifts || may_cover_a_sample(instance, job.model_address, rig) {
            var index = thread;
            if sifts {
                index = atomicAdd(&kept_count, 1u);
            }
            instances[index] = instance;
            places[index] = thread;
        }
        if thread == 0u {
            used_slices = wanted_slices(job, instance, rig);
        }
    }
    workgroupBarrier();

    let instance_count = select(0u, select(job.instance_count, atomicLoad(&kept_count), sifts), job.slice < used_slices);
    for (var i = thread; i < instance_count * cluster.vertex_count; i += GROUP_SIZE) {
        let instance = (i * cluster.per_vertex) >> 20u;
        corners[i] = project(instance, rig, cluster_vertex(cluster, i - instance * cluster.vertex_count));
    }
    workgroupBarrier();

    let triangles = instance_count * cluster.triangle_count * (job.slice + vec2(0u, 1u)) / used_slices;
    for (var i = triangles.x + thread; i < triangles.y; i += GROUP_SIZE) {
        rasterize(job, job_index, i, vec2(0), vec2(1));
    }
    workgroupBarrier();

    let offset = vec2<i32>(vec2(thread, thread / TEAM_TILE.x) % TEAM_TILE);
    // Each of the four teams takes every fourth triangle.
    let own_bits = 0x11111111u << (thread / TEAM_SIZE);
    var words = atomicLoad(&queued_words);
    var first = 0u;
    var bits = 0u;
    while (words | bits) != 0u {
        if bits == 0u {
            first = 32u * firstTrailingBit(words);
            bits = atomicLoad(&queue[first / 32u]) & own_bits;
            words &= words - 1u;
        } else {
            rasterize(job, job_index, first + firstTrailingBit(bits), offset, vec2<i32>(TEAM_TILE));
            bits &= bits - 1u;
        }
    }
}
