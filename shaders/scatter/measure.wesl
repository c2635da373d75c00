// A workgroup finds the box round one new chunk's items.

import package::scatter::records::{GROUP_SIZE, Header, Item, Job, item_scale, item_steps};

@group(0) @binding(0) var<storage, read> jobs: array<Job>;
@group(0) @binding(1) var<storage, read> tallies: array<u32>;
@group(0) @binding(2) var<storage, read> pool: array<Item>;
@group(0) @binding(3) var<storage, read_write> headers: array<Header>;

var<workgroup> lows: array<vec4<f32>, GROUP_SIZE>;
var<workgroup> highs: array<vec4<f32>, GROUP_SIZE>;

@compute @workgroup_size(GROUP_SIZE)
fn measure(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let job = jobs[group.y];
    let count = min(tallies[2u * group.y], job.capacity);
    var low = vec4(3e38);
    var high = vec4(-3e38);
    for (var i = thread; i < count; i += GROUP_SIZE) {
        let item = pool[job.slot * job.capacity + i];
        let steps = item_steps(item);
        let point = vec4(steps.x, item.y, steps.y, item_scale(item));
        low = min(low, point);
        high = max(high, point);
    }
    for (var reach = GROUP_SIZE / 2u; reach > 0u; reach /= 2u) {
        if thread >= reach && thread < 2u * reach {
            lows[thread] = low;
            highs[thread] = high;
        }
        workgroupBarrier();
        if thread < reach {
            low = min(low, lows[thread + reach]);
            high = max(high, highs[thread + reach]);
        }
    }
    if thread == 0u {
        headers[job.slot] = Header(low.xyz, count, high.xyz, high.w);
    }
}
