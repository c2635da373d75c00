// Turns the summed counts into each LOD's list, the rasteriser's jobs and indirect arguments.
// A workgroup takes one view of the batch.

import package::abi::frame::{MAX_LODS, PAGE_SLOTS, frame};
import package::abi::lists::{
    BOUNDS_ARGUMENTS, CIRCLE_SEGMENTS, CLEAR_ARGUMENTS, COUNTERS, COUNT_OVERFLOW, COUNT_SAVING, DRAW_ARGUMENTS,
    DRAW_WORDS, LodList, RASTER_ARGUMENTS, SHADE_ARGUMENTS, SHADOW_SOURCE, TILE_PX,
};
import package::abi::model::{COPIES_SHIFT, COPY_SHIFT};
import package::abi::view::VIEW_COMPUTES;
import package::lib::grid::group_grid;
import package::passes::cull::counts::count_index;
import package::public::lighting::{THRONG_PRIVATE_DEPTH_MAP, THRONG_PRIVATE_NO_MAP, THRONG_PRIVATE_RASTER_MAP};
import package::resident::tables::{load_lod, load_model_page, tables};
import package::views::lists::{has_hardware_casters, lists, lod_list_index, resolved_quads, slice_count};
import package::views::view::views;

@group(0) @binding(21) var<storage, read_write> counts: array<u32>;
@group(0) @binding(22) var<storage, read_write> arguments: array<u32>;

const GROUP_SIZE = 256u;

var<workgroup> jobs_of_thread: array<u32, GROUP_SIZE>;
var<workgroup> resolved_of_thread: array<u32, GROUP_SIZE>;
var<workgroup> resolved_total: atomic<u32>;
var<workgroup> job_total: atomic<u32>;
var<workgroup> overflow_instances: atomic<u32>;
var<workgroup> compute_instances: atomic<u32>;

// The address of one of a view's resolved records. They lie after the visible slots of all views.
fn resolved_address(v: u32, index: u32) -> u32 {
    let first = (frame.first_visible + (frame.end_view - frame.first_view) * frame.visit_count * PAGE_SLOTS) / 4u;
    return first + (v * frame.resolved_capacity + index) * resolved_quads();
}

// A LOD's list as if all of its jobs and records fit, with the number of jobs in place of `first_job`.
fn wanted_list(v: u32, lod_id: u32) -> LodList {
    let page = load_model_page(lod_id / MAX_LODS);
    let lod = lod_id % MAX_LODS;
    if lod >= page.lod_count {
        return LodList();
    }
    let first = counts[count_index(v, page, 2u * lod)];
    let first_computed = counts[count_index(v, page, 2u * lod + 1u)];
    let end = counts[count_index(v, page, 2u * lod + 2u)];
    let pays = counts[frame.first_counter + v * COUNTERS + COUNT_SAVING] >= views[frame.first_view + v].compute_overhead;
    if !pays || (views[frame.first_view + v].flags & VIEW_COMPUTES) == 0u || first_computed == end {
        return LodList(frame.first_visible + first, end - first, 0u, 0u, 0u, end - first, vec2(0u));
    }
    let record = load_lod(page.model_address, lod);
    let instance_groups = (end - first_computed + record.instances_per_job - 1u) / record.instances_per_job;
    let jobs = min(instance_groups, frame.job_limit / record.cluster_count + 1u) * record.cluster_count;
    let sliced_jobs = jobs * slice_count(lod_id, record, end - first_computed);
    return LodList(frame.first_visible + first, end - first, end - first_computed, sliced_jobs, 0u, first_computed - first, vec2(0u));
}

fn add_jobs(a: u32, b: u32) -> u32 {
    return min(a + b, frame.job_limit + 1u);
}

fn write_arguments(at: u32, words: vec4<u32>) {
    for (var i = 0u; i < 4u; i++) {
        arguments[at + i] = words[i];
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn plan(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let v = group.x;
    let share = (frame.lod_id_count + GROUP_SIZE - 1u) / GROUP_SIZE;
    let first_id = min(thread * share, frame.lod_id_count);
    let end_id = min(first_id + share, frame.lod_id_count);
    var jobs = 0u;
    var resolved = 0u;
    for (var id = first_id; id < end_id; id++) {
        let list = wanted_list(v, id);
        jobs = add_jobs(jobs, list.first_job);
        resolved += list.resolved_count;
    }
    jobs_of_thread[thread] = jobs;
    resolved_of_thread[thread] = resolved;
    if thread == 0u {
        atomicStore(&resolved_total, 0u);
        atomicStore(&job_total, 0u);
        atomicStore(&overflow_instances, 0u);
        atomicStore(&compute_instances, 0u);
    }
    workgroupBarrier();

    var first_job = 0u;
    var resolved_before = 0u;
    for (var other = 0u; other < thread && first_id < end_id; other++) {
        first_job = add_jobs(first_job, jobs_of_thread[other]);
        resolved_before = min(resolved_before + resolved_of_thread[other], frame.resolved_capacity);
    }
    for (var id = first_id; id < end_id; id++) {
        var list = wanted_list(v, id);
        let end_job = add_jobs(first_job, list.first_job);
        if end_job <= frame.job_limit {
            atomicMax(&job_total, end_job);
            atomicAdd(&compute_instances, list.compute_count);
        } else {
            // The hardware's units lie just before these, so its draw simply grows over them.
            atomicAdd(&overflow_instances, list.compute_count);
            list.compute_count = 0u;
        }
        let at = lod_list_index(v, id);
        lists[at] = list.first_visible;
        lists[at + 1u] = list.instance_count;
        lists[at + 2u] = list.compute_count;
        lists[at + 3u] = first_job;
        first_job = end_job;
        let resolved_count = min(list.resolved_count, frame.resolved_capacity - resolved_before);
        lists[at + 4u] = resolved_address(v, resolved_before);
        lists[at + 5u] = resolved_count;
        resolved_before += resolved_count;
    }
    atomicMax(&resolved_total, resolved_before);
    storageBarrier();
    workgroupBarrier();

    let view_arguments = v * (DRAW_ARGUMENTS + DRAW_WORDS * frame.draw_count);
    for (var index = thread; index < frame.draw_count; index += GROUP_SIZE) {
        // Index count, first index, base vertex and LOD id.
        let draw = tables[frame.draws_address + index];
        let list = lod_list_index(v, draw.w % (1u << COPY_SHIFT));
        let copies = (draw.w >> COPIES_SHIFT) + 1u;
        let at = view_arguments + DRAW_ARGUMENTS + DRAW_WORDS * index;
        write_arguments(at, vec4(draw.x, (lists[list + 1u] - lists[list + 2u] + copies - 1u) / copies, draw.yz));
        arguments[at + 4u] = 0u;
    }
    if thread == 0u {
        let total = atomicLoad(&job_total);
        let any_jobs = min(total, 1u);
        let first = counts[v * frame.counts_per_view];
        let all_instances = lod_list_index(v, frame.lod_id_count);
        lists[all_instances] = frame.first_visible + first;
        lists[all_instances + 1u] = counts[(v + 1u) * frame.counts_per_view] - first;
        lists[all_instances + 2u] = atomicLoad(&compute_instances);
        lists[all_instances + 3u] = total;
        lists[all_instances + 4u] = resolved_address(v, 0u);
        lists[all_instances + 5u] = atomicLoad(&resolved_total);
        write_arguments(view_arguments + BOUNDS_ARGUMENTS, vec4(6u * CIRCLE_SEGMENTS, lists[all_instances + 1u], 0u, 0u));
        counts[frame.first_counter + v * COUNTERS + COUNT_OVERFLOW] = atomicLoad(&overflow_instances);
        write_arguments(view_arguments + RASTER_ARGUMENTS, vec4(group_grid(total), 1u, 0u));
        write_arguments(view_arguments + SHADE_ARGUMENTS, vec4((views[frame.first_view + v].size_px + TILE_PX - 1u) / TILE_PX, any_jobs, 0u));
        let has_depth = has_hardware_casters(v, views[frame.first_view + v].flags);
        write_arguments(view_arguments + CLEAR_ARGUMENTS, vec4(3u, u32(has_depth), 0u, 0u));
        let unrasterized = select(THRONG_PRIVATE_NO_MAP, THRONG_PRIVATE_DEPTH_MAP, has_depth);
        arguments[view_arguments + SHADOW_SOURCE] = select(unrasterized, THRONG_PRIVATE_RASTER_MAP, total > 0u);
    }
}
