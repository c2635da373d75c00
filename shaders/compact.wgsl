// Writes each visible slot to its place in the list, from its rank and the summed counts.

@group(0) @binding(8) var<storage, read_write> lists: array<u32>;
@group(0) @binding(20) var<storage, read> states: array<u32>;
@group(0) @binding(21) var<storage, read> counts: array<u32>;

@compute @workgroup_size(PAGE_SLOTS)
fn compact(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) offset: u32) {
    let page_index = group_index(group, groups);
    if page_index >= frame.page_count {
        return;
    }
    let page = load_page(page_index);
    if page.level_count == 0u {
        return;
    }
    let slot = page_index * PAGE_SLOTS + offset;
    for (var v = 0u; v < frame.view_count; v++) {
        let state = states[v * frame.slot_capacity + slot];
        if state >> STATUS_SHIFT == VISIBLE {
            let first = counts[count_index(v, page, (state >> 8u) % (2u * MAX_LEVELS))];
            lists[frame.first_visible + first + (state & 0xffu)] = slot;
        }
    }
}
