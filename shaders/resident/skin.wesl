// The one skinning function, and the instances that it is applied to.

import package::abi::frame::frame;
import package::abi::model::{Rig, Vertex};
import package::abi::pose::{HISTORY_PAIRS, POSE_FRAMES, POSE_MATRICES, Pose};
import package::lib::placement::{Placement, place_offset};
import package::public::transform::ThrongTransform;
import package::resident::bones::weighted_bone;
import package::resident::instances::transforms;
import package::resident::morph::{BindPoint, MORPHS, controls_address};
import package::resident::poses::{
    float_pair, load_pose, place_pose, pose_address, pose_at, pose_frames, pose_kind, posed_rows, poses,
    record_sample, record_weights,
};
import package::resident::tables::{FrameSample, tables};

// Pose space has the model's axes, with the middle of the pose as its origin.
struct Instance {
    relative_from_pose: Placement,
    pose: Pose,
    controls: u32,
}

fn place_instance(pose: Pose, controls: u32, transform: ThrongTransform, rig: Rig, eye: vec3<f32>) -> Instance {
    let placed = place_pose(pose, transform);
    // The eye goes first: the difference is exact where the sum would be rounded.
    let center = (placed.placement.position - eye) + placed.to_center;
    return Instance(Placement(center, placed.placement.scale * rig.pose_scale, placed.placement.rotation), pose, controls);
}

fn load_instance(slot: u32, rig: Rig, eye: vec3<f32>) -> Instance {
    return place_instance(load_pose(slot), controls_address(frame.first_controls, slot), transforms[slot], rig, eye);
}

// As it was a frame ago, or as it is now if it has just appeared or jumped.
fn load_previous_instance(slot: u32, rig: Rig, eye: vec3<f32>) -> Instance {
    var pose = load_pose(slot);
    var first_controls = frame.first_controls;
    var transform = transforms[slot];
    let before = frame.previous_first_history + HISTORY_PAIRS * slot;
    if slot < frame.previous_slot_capacity && all(poses[before + 3u] + vec2(0u, 1u) == poses[frame.first_history + HISTORY_PAIRS * slot + 3u]) {
        pose = pose_at(frame.previous_first_pose + slot);
        first_controls = frame.previous_first_controls;
        transform = ThrongTransform(float_pair(before), float_pair(before + 1u), poses[before + 2u]);
    }
    return place_instance(pose, controls_address(first_controls, slot), transform, rig, eye);
}

fn skin_sample(rig: Rig, sample: FrameSample, vertex: Vertex) -> mat3x4<f32> {
    let weights = unpack4x8unorm(vertex.surface.x);
    var rows = weighted_bone(rig, sample, vertex.shape.z & 0xffffu, weights.x);
    if weights.y > 0.0 {
        rows += weighted_bone(rig, sample, vertex.shape.z >> 16u, weights.y);
        if weights.z > 0.0 {
            rows += weighted_bone(rig, sample, vertex.shape.w & 0xffffu, weights.z);
            if weights.w > 0.0 {
                rows += weighted_bone(rig, sample, vertex.shape.w >> 16u, weights.w);
            }
        }
    }
    return rows;
}

fn skin_posed(matrices: u32, vertex: Vertex) -> mat3x4<f32> {
    var weights = unpack4x8unorm(vertex.surface.x);
    var bones = (vertex.shape.zzww >> vec4(0u, 16u, 0u, 16u)) & vec4(0xffffu);
    var rows = mat3x4<f32>();
    while weights.x > 0.0 {
        rows += posed_rows(matrices, bones.x) * weights.x;
        weights = vec4(weights.yzw, 0.0);
        bones = bones.yzwx;
    }
    return rows;
}

fn skin_four(rig: Rig, pose: Pose, vertex: Vertex) -> mat3x4<f32> {
    if pose_kind(pose) == POSE_FRAMES {
        return skin_sample(rig, pose_frames(pose), vertex);
    }
    if pose_kind(pose) == POSE_MATRICES {
        return skin_posed(pose_address(pose), vertex);
    }
    var weights = record_weights(pose.detail);
    var rows = mat3x4<f32>();
    for (var i = 0u; i < 4u; i++) {
        if weights.x > 0.0 {
            rows += skin_sample(rig, record_sample(pose.detail, i), vertex) * weights.x;
        }
        weights = weights.yzwx;
    }
    return rows;
}

// Some model has vertices with more than four weights.
override WIDE_WEIGHTS: bool = true;

// The rows of `pose_from_bind` for one vertex. A long one has no weights of its own. For its first two
// bones it has the address of two words that each hold four bones, their weights and a factor on those.
fn skin(rig: Rig, pose: Pose, vertex: Vertex) -> mat3x4<f32> {
    if !(WIDE_WEIGHTS || MORPHS) || vertex.surface.x != 0u {
        return skin_four(rig, pose, vertex);
    }
    var rows = mat3x4<f32>();
    for (var i = 0u; i < 1u + u32(WIDE_WEIGHTS); i++) {
        let word = tables[vertex.shape.z + i];
        rows += skin_four(rig, pose, Vertex(word.xyxy, word.zzzz)) * bitcast<f32>(word.w);
    }
    return rows;
}

fn relative_position(instance: Instance, pose_from_bind: mat3x4<f32>, point: BindPoint) -> vec3<f32> {
    let placement = instance.relative_from_pose;
    return placement.position + place_offset(placement, point.position * pose_from_bind);
}
