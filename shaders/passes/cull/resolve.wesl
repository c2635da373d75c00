// Works out once what all vertices of a unit share, for the units that the hardware draws.

import package::abi::frame::{MAX_LODS, NONE, frame};
import package::abi::lists::{RESOLVED_PER_GROUP, RESOLVED_QUADS};
import package::lib::grid::group_index;
import package::resident::dress::load_dress;
import package::resident::instances::looks;
import package::resident::skin::{Instance, load_instance, load_previous_instance};
import package::resident::tables::{load_model_page, load_rig};
import package::views::lists::{find_lod_id, lists, lod_list_index, resolved_quads};
import package::views::view::views;

fn store_quad(address: u32, quad: vec4<u32>) {
    for (var i = 0u; i < 4u; i++) {
        lists[4u * address + i] = quad[i];
    }
}

// `load_resolved_instance` reads it.
fn store_instance(address: u32, instance: Instance, slot: u32) {
    let placement = instance.relative_from_pose;
    store_quad(address, vec4(instance.pose.kind_and_address, instance.pose.detail, instance.controls, slot));
    store_quad(address + 1u, bitcast<vec4<u32>>(vec4(placement.position, placement.scale)));
    store_quad(address + 2u, bitcast<vec4<u32>>(placement.rotation));
}

@compute @workgroup_size(RESOLVED_PER_GROUP)
fn resolve_units(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let groups_per_view = frame.resolved_capacity / RESOLVED_PER_GROUP;
    let v = group_index(group, groups) / groups_per_view;
    let index = group_index(group, groups) % groups_per_view * RESOLVED_PER_GROUP + thread;
    let all_instances = lod_list_index(v, frame.lod_id_count);
    if frame.first_view + v >= frame.end_view || index >= lists[all_instances + 5u] {
        return;
    }
    let address = lists[all_instances + 4u] + index * resolved_quads();
    let lod_id = find_lod_id(v, 4u, address);
    let list = lod_list_index(v, lod_id);
    let slot = lists[lists[list] + (address - lists[list + 4u]) / resolved_quads()];
    let rig = load_rig(load_model_page(lod_id / MAX_LODS).model_address);
    let eye = views[frame.first_view + v].eye;
    let look = looks[slot];
    store_quad(address, vec4(load_dress(rig, slot).x, look.parts_and_transparency, look.tint, look.team_color));
    store_instance(address + 1u, load_instance(slot, rig, eye), slot);
    if frame.first_history != NONE {
        store_instance(address + RESOLVED_QUADS, load_previous_instance(slot, rig, eye), slot);
    }
}
