// Puts each light in the world, and counts it in the clusters that it reaches.

import package::abi::anchor::{Anchor, AnchorState};
import package::abi::frame::NONE;
import package::lib::placement::rotate;
import package::passes::lights::records::{
    GROUP_SIZE, NEIGHBORS, PlacedLight, home_of, light_job, light_sources, neighbor_offset, placed_lights, reach_of, thread_index,
};
import package::passes::lights::thin::{add_crowding, excess_at, thinning_gain};
import package::public::light_data::throng_private_cluster_hash;
import package::views::light_data::store_light_texel;

struct LightTally {
    shining: atomic<u32>,
    thinned: atomic<u32>,
}

@group(0) @binding(5) var<storage, read> anchors: array<Anchor>;
@group(0) @binding(6) var<storage, read> anchor_states: array<AnchorState>;
@group(0) @binding(7) var<storage, read_write> light_tally: LightTally;
@group(0) @binding(8) var<storage, read_write> cluster_counts: array<atomic<u32>>;

@compute @workgroup_size(GROUP_SIZE)
fn place_lights(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = thread_index(group, groups, thread);
    if index >= light_job.light_count {
        return;
    }
    let source = light_sources[index];
    var light = PlacedLight(source.position, source.key, source.intensity, source.layers, 0u, 0u);
    var cone = source.cone;
    if source.anchor != NONE {
        let anchor = anchors[source.anchor];
        let state = anchor_states[source.anchor];
        let rotation = normalize(vec4(unpack2x16snorm(state.rotation.x), unpack2x16snorm(state.rotation.y)));
        light.position = vec3(anchor.x, anchor.y, anchor.z) + rotate(rotation, source.position * anchor.scale);
        light.intensity *= state.opacity;
        light.layers &= select(0u, anchor.layers, source.anchor < arrayLength(&anchors) && anchor.stamp == source.stamp);
        cone = vec4(rotate(rotation, cone.xyz), cone.w);
    }
    // A simulation on the GPU can put a unit anywhere.
    let is_finite = all((bitcast<vec3<u32>>(light.position) & vec3(0x7f800000u)) < vec3(0x70000000u));
    if light.layers == 0u || light.intensity < 1e-30 || !is_finite {
        light.intensity = 0.0;
    }
    placed_lights[index] = light;
    if light.intensity > 0.0 {
        store_light_texel(light_job.first_light + 2u * index + 1u, bitcast<vec4<u32>>(cone));
        add_crowding(light);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn count_lights(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = thread_index(group, groups, thread);
    if index >= light_job.light_count || placed_lights[index].intensity == 0.0 {
        return;
    }
    var light = placed_lights[index];
    let home = home_of(light);
    atomicAdd(&light_tally.shining, 1u);
    let excess = excess_at(light);
    if excess > 1.0 {
        atomicAdd(&light_tally.thinned, 1u);
        light.intensity *= thinning_gain(index, excess);
    }
    store_light_texel(light_job.first_light + 2u * index, vec4(light_sources[index].color_and_radius, bitcast<u32>(light.intensity), light.layers));

    let reach = reach_of(light);
    for (var neighbor = 0u; neighbor < NEIGHBORS && light.intensity > 0.0; neighbor++) {
        let offset = neighbor_offset(neighbor);
        let gap = home.within - clamp(home.within, vec3<f32>(offset), vec3<f32>(offset + 1));
        if dot(gap, gap) < reach * reach {
            light.reached |= 1u << neighbor;
            atomicAdd(&cluster_counts[throng_private_cluster_hash(home.cluster + offset, home.level) & light_job.cluster_mask], 1u);
        }
    }
    placed_lights[index].reached = light.reached;
}
