// Points each frozen unit to the matrices that it keeps.

import package::abi::blend::Frozen;
import package::abi::frame::frame;
import package::abi::pose::POSE_MATRICES;
import package::lib::grid::group_index;
import package::lib::placement::{place_offset, unpack_placement};
import package::passes::animate::clips::GROUP_SIZE;
import package::passes::animate::store::{blend_record, store_placed, store_pose, store_sample, store_weights};
import package::resident::instances::transforms;
import package::resident::poses::Placed;
import package::resident::tables::{FrameSample, load_clip, load_model_info, model_address_of, pose_center};

@group(0) @binding(26) var<storage, read> frozen: array<Frozen>;

@compute @workgroup_size(GROUP_SIZE)
fn place_frozen(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    if index >= frame.frozen_count {
        return;
    }
    let unit = frozen[index];
    let rest = FrameSample(load_clip(load_model_info(model_address_of(unit.slot)), 0u).frames_address, 0.0);
    let record = blend_record(frame.blend_count + frame.link_count + index);
    let placement = unpack_placement(transforms[unit.slot]);
    store_weights(record, vec4(1.0, 0.0, 0.0, 0.0));
    store_sample(record, 0u, rest);
    store_placed(record, Placed(placement, place_offset(placement, pose_center(rest))), unit.radius);
    store_pose(unit.slot, POSE_MATRICES, unit.matrices_address, record);
}
