// Reading `poses`, which only the animate pass writes. The frozen units' matrices come first. A
// frame's part of it holds a pose for each slot; then, while motion is tracked, a history for each slot; then each slot's morph controls, once
// a game has set any; then the blend records; then the matrices and morph weights of the units that
// were posed from local tracks.

import package::abi::frame::frame;
import package::abi::model::ModelInfo;
import package::abi::pose::{MATRIX_PAIRS, POSE_FRAMES, POSE_KIND_SHIFT, Pose};
import package::lib::placement::{Placement, place_offset, unpack_placement};
import package::public::transform::ThrongTransform;
import package::resident::tables::{FrameSample, RADIUS_MARGIN, pose_center, pose_radius};

@if(animates) @group(0) @binding(6) var<storage, read_write> poses: array<vec2<u32>>;
@if(!animates) @group(0) @binding(6) var<storage, read> poses: array<vec2<u32>>;

fn float_pair(address: u32) -> vec2<f32> {
    return bitcast<vec2<f32>>(poses[address]);
}

fn float_quad(address: u32) -> vec4<f32> {
    return vec4(float_pair(address), float_pair(address + 1u));
}

fn pose_at(address: u32) -> Pose {
    let pair = poses[address];
    return Pose(pair.x, pair.y);
}

fn load_pose(slot: u32) -> Pose {
    return pose_at(frame.first_pose + slot);
}

// Some unit is in a blend or attached.
override MIXES_POSES: bool = true;

fn pose_kind(pose: Pose) -> u32 {
    return select(POSE_FRAMES, pose.kind_and_address >> POSE_KIND_SHIFT, MIXES_POSES);
}

fn pose_address(pose: Pose) -> u32 {
    return pose.kind_and_address % (1u << POSE_KIND_SHIFT);
}

fn pose_frames(pose: Pose) -> FrameSample {
    return FrameSample(pose_address(pose), bitcast<f32>(pose.detail));
}

// A blend record is read in parts, since few callers want all of it.
fn record_placement(record: u32) -> Placement {
    let position_and_scale = float_quad(record);
    return Placement(position_and_scale.xyz, position_and_scale.w, float_quad(record + 2u));
}

fn record_sphere(record: u32) -> vec4<f32> {
    return float_quad(record + 4u);
}

fn record_weights(record: u32) -> vec4<f32> {
    return float_quad(record + 6u);
}

fn record_sample(record: u32, index: u32) -> FrameSample {
    let pair = poses[record + 8u + index];
    return FrameSample(pair.x, bitcast<f32>(pair.y));
}

fn posed_rows(matrices: u32, index: u32) -> mat3x4<f32> {
    let address = matrices + MATRIX_PAIRS * index;
    return mat3x4(float_quad(address), float_quad(address + 2u), float_quad(address + 4u));
}

// An instance in the world.
struct Placed {
    placement: Placement,
    // From the placement's position to the middle of the pose.
    to_center: vec3<f32>,
}

fn place_pose(pose: Pose, transform: ThrongTransform) -> Placed {
    if pose_kind(pose) == POSE_FRAMES {
        let placement = unpack_placement(transform);
        return Placed(placement, place_offset(placement, pose_center(pose_frames(pose))));
    }
    return Placed(record_placement(pose.detail), record_sphere(pose.detail).xyz);
}

// From the middle of the pose, in model units.
fn bounding_radius(pose: Pose, model: ModelInfo) -> f32 {
    if pose_kind(pose) == POSE_FRAMES {
        return pose_radius(model, pose_frames(pose)) * RADIUS_MARGIN;
    }
    return record_sphere(pose.detail).w * RADIUS_MARGIN;
}
