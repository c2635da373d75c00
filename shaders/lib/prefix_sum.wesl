// An exclusive prefix sum in place. Each block is summed alone; the blocks' totals are summed the
// same way, and then added back. No workgroup waits for another, which WebGPU cannot promise.

import package::lib::grid::group_index;

@group(0) @binding(0) var<storage, read_write> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> block_totals: array<u32>;

const GROUP_SIZE = 256u;
const PER_THREAD = 16u;
const BLOCK = GROUP_SIZE * PER_THREAD;

var<workgroup> running: array<u32, GROUP_SIZE>;

@compute @workgroup_size(GROUP_SIZE)
fn sum_blocks(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let block = group_index(group, groups);
    let first = block * BLOCK + thread * PER_THREAD;
    let end = min(first + PER_THREAD, arrayLength(&values));
    var own = 0u;
    for (var i = first; i < end; i++) {
        own += values[i];
    }

    var inclusive = own;
    for (var reach = 1u; reach < GROUP_SIZE; reach *= 2u) {
        running[thread] = inclusive;
        workgroupBarrier();
        if thread >= reach {
            inclusive += running[thread - reach];
        }
        workgroupBarrier();
    }

    var before = inclusive - own;
    for (var i = first; i < end; i++) {
        let value = values[i];
        values[i] = before;
        before += value;
    }
    if thread == GROUP_SIZE - 1u && block < arrayLength(&block_totals) {
        block_totals[block] = inclusive;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn add_totals(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let block = group_index(group, groups);
    let end = min((block + 1u) * BLOCK, arrayLength(&values));
    for (var i = block * BLOCK + thread; i < end; i += GROUP_SIZE) {
        values[i] += block_totals[block];
    }
}
