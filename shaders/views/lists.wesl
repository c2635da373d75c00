// Each view's visible instances, by LOD.

import package::abi::frame::frame;

@if(culls) @group(0) @binding(8) var<storage, read_write> lists: array<u32>;
@if(!culls) @group(0) @binding(8) var<storage, read> lists: array<u32>;

// Where a LOD's list starts in `lists`. One past a view's last LOD is a list of all its
// units, whose `first_job` is the number of jobs.
fn lod_list_index(view_index: u32, lod_id: u32) -> u32 {
    return (view_index * (frame.lod_id_count + 1u) + lod_id) * 4u;
}
