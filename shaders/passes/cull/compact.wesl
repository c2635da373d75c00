// Writes each visible slot to its place in the list, from its rank and the summed counts.

import package::abi::frame::{MAX_LODS, NONE, PAGE_SLOTS, frame};
import package::abi::lists::{STATUS_SHIFT, VISIBLE};
import package::lib::grid::group_index;
import package::passes::cull::counts::count_index;
import package::resident::visits::{load_visit, visited_slot};
import package::views::lists::lists;

@group(0) @binding(20) var<storage, read> states: array<u32>;
@group(0) @binding(21) var<storage, read> counts: array<u32>;

@compute @workgroup_size(PAGE_SLOTS)
fn compact(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) offset: u32) {
    let visit = group_index(group, groups);
    let page = load_visit(visit);
    let slot = visited_slot(visit, offset);
    if page.lod_count == 0u || slot == NONE {
        return;
    }
    for (var v = 0u; v < frame.end_view - frame.first_view; v++) {
        let state = states[v * frame.slot_capacity + slot];
        if state >> STATUS_SHIFT == VISIBLE {
            let first = counts[count_index(v, page, (state >> 8u) % (2u * MAX_LODS))];
            lists[frame.first_visible + first + (state & 0xffu)] = slot;
        }
    }
}
