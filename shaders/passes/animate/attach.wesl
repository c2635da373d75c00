// Places attached units. A thread takes one link.

import package::abi::frame::{NONE, frame};
import package::abi::instance::Link;
import package::abi::pose::{BLEND_RECORD_PAIRS, POSE_FRAMES, POSE_MIX};
import package::lib::grid::group_index;
import package::lib::placement::{Placement, compose, place_offset, unpack_placement};
import package::passes::animate::choose::{choice, size_in_errors};
import package::passes::animate::clips::GROUP_SIZE;
import package::passes::animate::sockets::model_from_socket;
import package::passes::animate::store::{
    blend_record, record_center, store_placed, store_pose, store_radius, store_sample, store_weights,
};
import package::resident::instances::transforms;
import package::resident::poses::{Placed, load_pose, pose_frames, pose_kind, record_sphere};
import package::resident::tables::{load_model_info, model_address_of, pose_radius};

@group(0) @binding(21) var<storage, read> links: array<Link>;

// An attachment's place is kept in a blend record, so one that only plays becomes a mix of one clip.
@compute @workgroup_size(GROUP_SIZE)
fn mix_attachments(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    if index >= frame.link_count {
        return;
    }
    let slot = links[index].slot;
    let pose = load_pose(slot);
    if pose_kind(pose) == POSE_FRAMES {
        let record = blend_record(frame.blend_count + index);
        store_weights(record, vec4(1.0, 0.0, 0.0, 0.0));
        store_sample(record, 0u, pose_frames(pose));
        store_radius(record, bitcast<u32>(pose_radius(load_model_info(model_address_of(slot)), pose_frames(pose))));
        store_pose(slot, POSE_MIX, record, record);
    }
}

// Each attachment walks up its own chain, so one dispatch serves any nesting.
fn place_attachment(index: u32) -> Placed {
    let slot = links[index].slot;
    var link = links[index];
    var carrier_from_model = unpack_placement(transforms[slot]);
    loop {
        carrier_from_model = compose(model_from_socket(link.parent_slot, link.socket), carrier_from_model);
        if link.parent_link == NONE {
            break;
        }
        carrier_from_model = compose(unpack_placement(transforms[link.parent_slot]), carrier_from_model);
        link = links[link.parent_link];
    }

    // The top carrier's position stays out of the sum, or a sword would shake far from the origin.
    let top = unpack_placement(transforms[link.parent_slot]);
    let turned = compose(Placement(vec3(0.0), top.scale, top.rotation), carrier_from_model);
    let to_center = turned.position + place_offset(turned, record_center(load_pose(slot).detail));
    return Placed(Placement(top.position, turned.scale, turned.rotation), to_center);
}

// NONE for a unit that does not blend.
fn blend_index_of(slot: u32) -> u32 {
    let pose = load_pose(slot);
    let index = (pose.detail - frame.first_blend_record) / BLEND_RECORD_PAIRS;
    return select(NONE, index, pose_kind(pose) != POSE_FRAMES && index < frame.blend_count);
}

// An attachment that shows needs the true poses of all its carriers, even of those that do not.
@compute @workgroup_size(GROUP_SIZE)
fn size_attachments(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    if index >= frame.link_count {
        return;
    }
    let slot = links[index].slot;
    let own = blend_index_of(slot);
    var any_blend = own != NONE;
    for (var up = index; up != NONE; up = links[up].parent_link) {
        any_blend |= blend_index_of(links[up].parent_slot) != NONE;
    }
    if !any_blend {
        return;
    }

    let placed = place_attachment(index);
    let radius = record_sphere(load_pose(slot).detail).w;
    let lever = length(placed.to_center) + radius * placed.placement.scale;
    let diagonal = load_model_info(model_address_of(slot)).diagonal * placed.placement.scale;
    // Blending turns joints, so it may unfold a chain but not move it far from its top.
    let size = size_in_errors(slot, placed, radius, max(lever, diagonal), 3.0 * lever);
    if own != NONE {
        atomicMax(&choice.demands[own].size, size);
    }
    for (var up = index; up != NONE; up = links[up].parent_link) {
        let carrier = blend_index_of(links[up].parent_slot);
        if carrier != NONE {
            atomicMax(&choice.demands[carrier].size, size);
        }
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn place_attachments(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    if index < frame.link_count {
        let record = load_pose(links[index].slot).detail;
        store_placed(record, place_attachment(index), record_sphere(record).w);
    }
}
