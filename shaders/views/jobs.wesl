// The software rasteriser's work. A job is one cluster of a few instances of one LOD.

import package::abi::frame::{MAX_LODS, frame};
import package::abi::lists::LodList;
import package::abi::model::{Cluster, Lod};
import package::abi::view::VIEW_MIRRORED;
import package::resident::tables::{load_lod, load_model_page, tables};
import package::resident::textures::Uv;
import package::views::lists::{find_lod_id, lists, lod_list_index, slice_count};
import package::views::view::view;

// The hardware's grid has eight bits below a pixel.
const SUBPIXELS = 256;

struct Job {
    lod_id: u32,
    model_address: u32,
    lod: Lod,
    cluster: Cluster,
    // Index into `lists` of the first unit's slot.
    first_instance: u32,
    instance_count: u32,
    slice: u32,
    slice_count: u32,
}

fn job_count() -> u32 {
    return lists[lod_list_index(view.index, frame.lod_id_count) + 3u];
}

fn load_job(job: u32) -> Job {
    let lod_id = find_lod_id(view.index, 3u, job);
    let at = lod_list_index(view.index, lod_id);
    let list = LodList(lists[at], lists[at + 1u], lists[at + 2u], lists[at + 3u], 0u, 0u, vec2(0u));
    let model_address = load_model_page(lod_id / MAX_LODS).model_address;
    let lod = load_lod(model_address, lod_id % MAX_LODS);

    let slices = slice_count(lod_id, lod, list.compute_count);
    let index = (job - list.first_job) / slices;
    // Neighbouring jobs share their units, and so their bones in the cache.
    let instance_group = index / lod.cluster_count;
    let address = lod.clusters_address + 2u * (index - instance_group * lod.cluster_count);
    let a = tables[address];
    let b = tables[address + 1u];
    let instances_left = list.compute_count - instance_group * lod.instances_per_job;
    return Job(
        lod_id,
        model_address,
        lod,
        Cluster(a.x, a.y, a.z, a.w, b.x, b.y, b.z),
        list.first_visible + list.instance_count - instances_left,
        min(instances_left, lod.instances_per_job),
        job - list.first_job - index * slices,
        slices,
    );
}

// A clip position on the hardware's grid, with Y down.
fn snap_to_grid(clip_position: vec4<f32>) -> vec2<i32> {
    let half_size = vec2<f32>(view.size_px) * (0.5 * f32(SUBPIXELS));
    return vec2<i32>(round(clip_position.xy / clip_position.w * half_size * vec2(1.0, -1.0) + half_size));
}

fn is_front(is_anticlockwise: bool) -> bool {
    return is_anticlockwise == ((view.flags & VIEW_MIRRORED) == 0u);
}

// Perspective-correct weights of a triangle's corners at a point, and a pixel to its right and below it.
struct Barycentrics {
    at: vec3<f32>,
    right: vec3<f32>,
    below: vec3<f32>,
    front_facing: bool,
}

fn barycentrics(a: vec2<i32>, b: vec2<i32>, c: vec2<i32>, inverse_w: vec3<f32>, point: vec2<i32>) -> Barycentrics {
    let x = vec3<f32>(vec3(a.x, b.x, c.x) - point.x);
    let y = vec3<f32>(vec3(a.y, b.y, c.y) - point.y);
    let areas = x.zxy * y.yzx - x.yzx * y.zxy;
    let is_anticlockwise = areas.x + areas.y + areas.z >= 0.0;
    let side = select(-1.0, 1.0, is_anticlockwise);

    // Rounding can leave a point just outside the sliver that covered it.
    let inside = max(areas * side, vec3(1e-3));
    let at = inside * inverse_w;
    let right = (inside + (y.zxy - y.yzx) * (side * f32(SUBPIXELS))) * inverse_w;
    let below = (inside + (x.yzx - x.zxy) * (side * f32(SUBPIXELS))) * inverse_w;
    let one = vec3(1.0);
    return Barycentrics(at / dot(at, one), right / dot(right, one), below / dot(below, one), is_front(is_anticlockwise));
}

fn interpolate_uv(uvs: mat3x2<f32>, weights: Barycentrics) -> Uv {
    return Uv(uvs * weights.at, uvs * (weights.right - weights.at), uvs * (weights.below - weights.at));
}
