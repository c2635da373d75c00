// Each view's visible instances, by LOD.

import package::abi::frame::{MAX_LODS, NONE, frame};
import package::abi::lists::{INSTANCE_QUADS, LIST_WORDS, RESOLVED_QUADS};
import package::abi::model::Lod;
import package::abi::view::VIEW_HAS_HOST_CASTERS;

@if(culls) @group(0) @binding(8) var<storage, read_write> lists: array<u32>;
@if(!culls && !by_quads) @group(0) @binding(8) var<storage, read> lists: array<u32>;
@if(by_quads) @group(0) @binding(8) var<storage, read> lists: array<vec4<u32>>;

// Where a LOD's list starts in `lists`. One past a view's last LOD is a list of all its
// units, whose `first_job` is the number of jobs, and whose resolved records are all of the view's.
fn lod_list_index(view_index: u32, lod_id: u32) -> u32 {
    return (view_index * (frame.lod_id_count + 1u) + lod_id) * LIST_WORDS;
}

// The last LOD whose list has no more than `value` in this word, which never falls from list to list.
fn find_lod_id(view_index: u32, word: u32, value: u32) -> u32 {
    var lod_id = 0u;
    for (var left = frame.lod_id_count; left > 1u; left -= left / 2u) {
        let middle = lod_id + left / 2u;
        lod_id = select(lod_id, middle, lists[lod_list_index(view_index, middle) + word] <= value);
    }
    return lod_id;
}

// The length of a resolved record.
fn resolved_quads() -> u32 {
    return RESOLVED_QUADS + select(INSTANCE_QUADS, 0u, frame.first_history == NONE);
}

// Whether anything is drawn into a cascade's depth map.
fn has_hardware_casters(view_index: u32, view_flags: u32) -> bool {
    let all_instances = lod_list_index(view_index, frame.lod_id_count);
    return lists[all_instances + 1u] > lists[all_instances + 2u] || (view_flags & VIEW_HAS_HOST_CASTERS) != 0u;
}

const MAX_SLICES = 8u;
const MAX_SLICED_JOBS = 16384u;

// A unit at LOD 0 can be of any size, and a large one would keep the whole GPU waiting for its few
// workgroups. So each of its clusters gets this many jobs, which may share out the triangles.
fn slice_count(lod_id: u32, lod: Lod, compute_count: u32) -> u32 {
    let is_sliced = lod_id % MAX_LODS == 0u && lod.instances_per_job == 1u;
    return select(1u, clamp(MAX_SLICED_JOBS / lod.cluster_count / compute_count, 1u, MAX_SLICES), is_sliced);
}
