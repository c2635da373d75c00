// Lists each cluster's lights. A thread takes one neighbour of one light.

import package::abi::frame::NONE;
import package::passes::lights::records::{GROUP_SIZE, NEIGHBORS, home_of, light_job, neighbor_offset, placed_lights, thread_index};
import package::public::light_data::throng_private_cluster_hash;
import package::views::light_data::store_light_texel;

// The prefix sum leaves where each list starts, and listing moves that to its end.
@group(0) @binding(8) var<storage, read_write> cluster_counts: array<atomic<u32>>;
// A second reading of that buffer.
@group(0) @binding(9) var<storage, read> cluster_ends: array<u32>;
@group(0) @binding(10) var<storage, read_write> listed_lights: array<u32>;

// NONE unless the light reaches it.
fn list_of(index: u32, neighbor: u32) -> u32 {
    if index >= light_job.light_count || ((placed_lights[index].reached >> neighbor) & 1u) == 0u {
        return NONE;
    }
    let home = home_of(placed_lights[index]);
    return throng_private_cluster_hash(home.cluster + neighbor_offset(neighbor), home.level) & light_job.cluster_mask;
}

fn bounds_of(list: u32) -> vec2<u32> {
    return vec2(select(cluster_ends[max(list, 1u) - 1u], 0u, list == 0u), cluster_ends[list]);
}

@compute @workgroup_size(GROUP_SIZE)
fn list_lights(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let pair = thread_index(group, groups, thread);
    let list = list_of(pair / NEIGHBORS, pair % NEIGHBORS);
    if list != NONE {
        listed_lights[atomicAdd(&cluster_counts[list], 1u)] = pair / NEIGHBORS;
    }
}

// In the order of their indices, a pixel's lights add up to the same bits in every run.
@compute @workgroup_size(GROUP_SIZE)
fn sort_lights(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let pair = thread_index(group, groups, thread);
    if pair <= light_job.cluster_mask {
        store_light_texel(light_job.first_cluster + pair, vec4(light_job.first_entry + bounds_of(pair), 0u, 0u));
    }
    let index = pair / NEIGHBORS;
    let list = list_of(index, pair % NEIGHBORS);
    if list == NONE {
        return;
    }
    let bounds = bounds_of(list);
    var place = bounds.x;
    for (var other = bounds.x; other < bounds.y; other++) {
        place += u32(listed_lights[other] < index);
    }
    let light = placed_lights[index];
    store_light_texel(light_job.first_entry + place, vec4(bitcast<vec3<u32>>(light.position), light.key));
}
