// Where a socket is in an instance's pose.

import package::abi::model::Socket;
import package::abi::pose::{POSE_MATRICES, POSE_MIX};
import package::lib::placement::{Placement, placement_from_matrix};
import package::passes::animate::store::record_center;
import package::resident::bones::weighted_bone;
import package::resident::poses::{
    load_pose, pose_address, pose_frames, pose_kind, posed_rows, record_sample, record_weights,
};
import package::resident::tables::{load_model_info, load_rig, load_socket, model_address_of, pose_center};

fn socket_in(rows: mat3x4<f32>, socket: Socket) -> Placement {
    // Multiplied as rows and transposed last: Mesa 22 crashes on a product of two transposes.
    return placement_from_matrix(transpose(mat4x4(socket.rows[0], socket.rows[1], socket.rows[2], vec4(0.0, 0.0, 0.0, 1.0)) * rows));
}

// In a mix, its origin blends as the mesh does. Its rotation and scale blend apart, so a prop never shrinks.
fn model_from_socket(slot: u32, socket_index: u32) -> Placement {
    let model_address = model_address_of(slot);
    let rig = load_rig(model_address);
    let socket = load_socket(load_model_info(model_address), socket_index);
    let pose = load_pose(slot);
    if pose_kind(pose) == POSE_MATRICES {
        let posed = socket_in(posed_rows(pose_address(pose), socket.bone) * rig.pose_scale, socket);
        return Placement(record_center(pose.detail) + posed.position, posed.scale, posed.rotation);
    }
    let is_mix = pose_kind(pose) == POSE_MIX;
    var weights = vec4(1.0, 0.0, 0.0, 0.0);
    if is_mix {
        weights = record_weights(pose.detail);
    }
    var sum: Placement;
    for (var i = 0u; i < 4u; i++) {
        let weight = weights[i];
        if weight > 0.0 {
            var sample = pose_frames(pose);
            if is_mix {
                sample = record_sample(pose.detail, i);
            }
            let next = socket_in(weighted_bone(rig, sample, socket.bone, rig.pose_scale), socket);
            sum.position += (pose_center(sample) + next.position) * weight;
            sum.scale += next.scale * weight;
            sum.rotation += next.rotation * select(weight, -weight, dot(sum.rotation, next.rotation) < 0.0);
        }
    }
    sum.rotation = normalize(sum.rotation);
    return sum;
}
