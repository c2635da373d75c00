// The compute rasteriser's work. A job is one cluster of a few units of one level.

const JOB_VERTICES = 512u;
const JOB_UNITS = 64u;
// A pixel's id is a job, and below it this many bits of triangle.
const JOB_TRIANGLE_BITS = 10u;
// The hardware's grid has eight bits below a pixel.
const SUBPIXELS = 256;

const FACING_FRONT = 0u;
const FACING_CUTOUT = 2u;

// A vertex takes two words. A triangle takes one: the addresses of its whole vertices, then three
// indices of ten bits into the cluster's own, which are welded wherever shading alone differs.
struct Cluster {
    vertices_address: u32,
    vertex_count: u32,
    triangles_address: u32,
    triangle_count: u32,
    // 2^20 over each count, rounded up: exact as a divisor of any index in a job.
    per_vertex: u32,
    per_triangle: u32,
    facing: u32,
}

struct Job {
    level_id: u32,
    model_address: u32,
    level: Level,
    cluster: Cluster,
    // Index into `lists` of the first unit's slot.
    first_unit: u32,
    unit_count: u32,
}

fn load_vertex(address: u32) -> Vertex {
    return Vertex(tables[address], tables[address + 1u]);
}

fn job_count() -> u32 {
    return lists[level_list_index(view.index, frame.level_id_count) + 3u];
}

fn load_job(job: u32) -> Job {
    var level_id = 0u;
    for (var left = frame.level_id_count; left > 1u; left -= left / 2u) {
        let middle = level_id + left / 2u;
        level_id = select(level_id, middle, lists[level_list_index(view.index, middle) + 3u] <= job);
    }
    let at = level_list_index(view.index, level_id);
    let list = LevelList(lists[at], lists[at + 1u], lists[at + 2u], lists[at + 3u]);
    let model_address = load_model_page(level_id / MAX_LEVELS).model_address;
    let level = load_level(model_address, level_id % MAX_LEVELS);

    // Neighbouring jobs share their units, and so their bones in the cache.
    let unit_group = (job - list.first_job) / level.cluster_count;
    let address = level.clusters_address + 2u * (job - list.first_job - unit_group * level.cluster_count);
    let a = tables[address];
    let b = tables[address + 1u];
    let units_left = list.compute_count - unit_group * level.units_per_job;
    return Job(
        level_id,
        model_address,
        level,
        Cluster(a.x, a.y, a.z, a.w, b.x, b.y, b.z),
        list.first_visible + list.unit_count - units_left,
        min(units_left, level.units_per_job),
    );
}

// A clip position on the hardware's grid, with Y down.
fn snap_to_grid(clip_position: vec4<f32>) -> vec2<i32> {
    let half_size = vec2<f32>(view.size_px) * (0.5 * f32(SUBPIXELS));
    return vec2<i32>(round(clip_position.xy / clip_position.w * half_size * vec2(1.0, -1.0) + half_size));
}

// Perspective-correct weights of a triangle's corners at a pixel and its two next neighbours.
struct Barycentrics {
    at: vec3<f32>,
    right: vec3<f32>,
    below: vec3<f32>,
    front_facing: bool,
}

fn barycentrics(a: vec2<i32>, b: vec2<i32>, c: vec2<i32>, inverse_w: vec3<f32>, pixel: vec2<i32>) -> Barycentrics {
    let center = pixel * SUBPIXELS + SUBPIXELS / 2;
    let x = vec3<f32>(vec3(a.x, b.x, c.x) - center.x);
    let y = vec3<f32>(vec3(a.y, b.y, c.y) - center.y);
    let areas = x.zxy * y.yzx - x.yzx * y.zxy;
    let front_facing = areas.x + areas.y + areas.z >= 0.0;
    let side = select(-1.0, 1.0, front_facing);

    // Rounding can leave a pixel just outside the sliver that covered it.
    let inside = max(areas * side, vec3(1e-3));
    let at = inside * inverse_w;
    let right = (inside + (y.zxy - y.yzx) * (side * f32(SUBPIXELS))) * inverse_w;
    let below = (inside + (x.yzx - x.zxy) * (side * f32(SUBPIXELS))) * inverse_w;
    let one = vec3(1.0);
    return Barycentrics(at / dot(at, one), right / dot(right, one), below / dot(below, one), front_facing);
}

fn interpolate_uv(uvs: mat3x2<f32>, weights: Barycentrics) -> Uv {
    return Uv(uvs * weights.at, uvs * (weights.right - weights.at), uvs * (weights.below - weights.at));
}
