// Poses a unit from local tracks, as `SlotBlend` does on the CPU. A workgroup takes one unit, and a
// thread one node; a skeleton of more nodes goes through in batches.

import package::abi::blend::{
    BATCH_NODES, BONE_WORDS, Blend, GivenJoint, Morph, Node, STEP_ADD, STEP_BASE, STEP_GIVEN, STEP_OVERRIDE, STEP_ROTATE, STEP_SHIFT, STEP_TARGET, Skeleton,
};
import package::abi::frame::{NONE, frame};
import package::abi::instance::IS_ATTACHED;
import package::abi::model::{ModelInfo, Rig};
import package::abi::pose::{MATRIX_PAIRS, POSE_MATRICES};
import package::lib::grid::group_index;
import package::lib::placement::{compose_rotations, rotate, slerp};
import package::passes::animate::choose::choice;
import package::passes::animate::clips::{Moment, sample_clip};
import package::passes::animate::steps::{blends, kind_of, step_moment, steps, weight_of};
import package::passes::animate::store::{blend_record, record_center, store_pose, store_quad, store_radius};
import package::passes::animate::tracks::{
    LocalPose, NO_ROTATION, blend_poses, compose_rows, load_bone, load_node, rows_of, sample_node, skeleton_floats,
    skeletons,
};
import package::resident::instances::playbacks;
import package::resident::poses::{posed_rows, poses, record_placement};
import package::resident::tables::{load_model_info, load_rig, model_address_of, sample_morph};

@group(0) @binding(25) var<storage, read> given_joints: array<GivenJoint>;

const PI = 3.14159265;

var<workgroup> shared_job: vec2<u32>;
// The rows of `model_from_node`.
var<workgroup> batch_rows: array<mat3x4<f32>, BATCH_NODES>;
var<workgroup> radius_bits: atomic<u32>;

struct Aim {
    axis_and_max_radians: vec4<f32>,
    point: vec3<f32>,
    weight: f32,
}

struct NodePose {
    local: LocalPose,
    aim: Aim,
}

fn masked_weight(at: u32, place: u32) -> f32 {
    return weight_of(at) * skeleton_floats(steps[at].subject + place / 4u)[place % 4u];
}

// What fades in over a layer's clip takes its share of it again. Without making up for that, the
// base would show through in the middle of the fade.
fn override_share(at: u32, place: u32, weight: f32) -> f32 {
    var covered = 0.0;
    for (var later = steps[at].next; later != NONE; later = steps[later].next) {
        if steps[later].kind_and_more == steps[at].kind_and_more {
            covered += masked_weight(later, place);
        }
    }
    return weight / max(1.0 - covered, weight);
}

// Moves a pose towards the one that the game gives its node, if any, among a run of joints.
fn towards_given(pose: LocalPose, run: vec2<u32>, node: u32, weight: f32) -> LocalPose {
    var first = run.x;
    var end = run.y;
    while first + 1u < end {
        let middle = (first + end) / 2u;
        if given_joints[middle].node <= node {
            first = middle;
        } else {
            end = middle;
        }
    }
    if first == end || given_joints[first].node != node {
        return pose;
    }
    let joint = given_joints[first];
    return blend_poses(pose, LocalPose(joint.translation, joint.rotation, joint.scale), weight);
}

// All that needs no other node.
fn pose_node(blend: Blend, model: ModelInfo, skeleton: Skeleton, place: u32) -> NodePose {
    var pose = LocalPose(vec3(0.0), NO_ROTATION, vec3(0.0));
    var aim: Aim;
    var base_weight = 0.0;
    for (var at = blend.first_step; at != NONE; at = steps[at].next) {
        let kind = kind_of(at);
        var weight = weight_of(at);
        if kind >= STEP_ROTATE {
            let payload = bitcast<vec4<f32>>(steps[at].payload);
            if kind == STEP_GIVEN {
                pose = towards_given(pose, steps[at].payload.xy, skeletons[steps[at].subject + place / 4u][place % 4u], weight);
            } else if steps[at].subject != place {
                continue;
            } else if kind == STEP_SHIFT {
                pose.translation += payload.xyz * weight;
            } else if kind == STEP_ROTATE {
                pose.rotation = compose_rotations(pose.rotation, slerp(NO_ROTATION, payload, weight));
            } else if kind == STEP_TARGET {
                aim.point = payload.xyz;
            } else {
                aim = Aim(payload, aim.point, weight);
            }
            continue;
        }
        if kind != STEP_BASE {
            weight = masked_weight(at, place);
        }
        if weight <= 0.0 {
            continue;
        }

        let over = sample_node(skeleton, place, step_moment(at, model));
        if kind == STEP_ADD {
            let zero = sample_node(skeleton, place, Moment(steps[at].kind_and_more >> 8u, 0.0));
            let change = compose_rotations(zero.rotation * vec4(-1.0, -1.0, -1.0, 1.0), over.rotation);
            pose.translation += (over.translation - zero.translation) * weight;
            pose.rotation = compose_rotations(pose.rotation, slerp(NO_ROTATION, change, weight));
            pose.scale += (over.scale - zero.scale) * weight;
        } else if kind == STEP_OVERRIDE {
            pose = blend_poses(pose, over, override_share(at, place, weight));
        } else if base_weight == 0.0 {
            base_weight = weight;
            pose = over;
        } else {
            base_weight += weight;
            pose = blend_poses(pose, over, weight / base_weight);
        }
    }
    return NodePose(pose, aim);
}

// The same steps for a morph target's weight.
fn pose_morph(blend: Blend, model: ModelInfo, rig: Rig, index: u32) -> f32 {
    let word = skeletons[blend.skeleton_address + 1u + index];
    let morph = Morph(bitcast<vec2<f32>>(word.xy), word.z, 0u);
    var value = 0.0;
    var base_weight = 0.0;
    for (var at = blend.first_step; at != NONE && kind_of(at) < STEP_ROTATE; at = steps[at].next) {
        var weight = weight_of(at);
        if kind_of(at) != STEP_BASE {
            weight = masked_weight(at, morph.place);
        }
        if weight <= 0.0 {
            continue;
        }
        let over = sample_morph(rig, sample_clip(model, step_moment(at, model)), index);
        if kind_of(at) == STEP_ADD {
            let zero = sample_clip(model, Moment(steps[at].kind_and_more >> 8u, 0.0));
            value += (over - sample_morph(rig, zero, index)) * weight;
        } else if kind_of(at) == STEP_OVERRIDE {
            value = mix(value, over, override_share(at, morph.place, weight));
        } else {
            base_weight += weight;
            value = mix(value, over, weight / base_weight);
        }
    }
    return clamp(value, morph.range.x, morph.range.y);
}

// A node's rotation once it aims at a point in model space.
fn aimed(pose: LocalPose, aim: Aim, model_from_parent: mat3x4<f32>) -> vec4<f32> {
    let offset = aim.point - vec4(pose.translation, 1.0) * model_from_parent;
    let x = model_from_parent[0].xyz;
    let y = model_from_parent[1].xyz;
    let z = model_from_parent[2].xyz;
    let along = mat3x3(cross(y, z), cross(z, x), cross(x, y)) * offset * sign(dot(x, cross(y, z)));
    let wanted = along * inverseSqrt(max(dot(along, along), 1e-30));
    let axis = rotate(pose.rotation, aim.axis_and_max_radians.xyz);
    let across = cross(axis, wanted);
    let sine = length(across);
    if sine < 1e-6 {
        return pose.rotation;
    }
    let angle = atan2(sine, dot(axis, wanted));
    let most = aim.axis_and_max_radians.w;
    let hold = saturate(2.0 * (PI - angle) / max(PI - most, 1e-6));
    let half_turn = min(angle, most) * hold * aim.weight / 2.0;
    return compose_rotations(vec4(across / sine * sin(half_turn), cos(half_turn)), pose.rotation);
}

fn store_rows(matrices: u32, index: u32, rows: mat3x4<f32>) {
    let address = matrices + MATRIX_PAIRS * index;
    store_quad(address, rows[0]);
    store_quad(address + 2u, rows[1]);
    store_quad(address + 4u, rows[2]);
}

// At least the most that a matrix stretches anything, and exactly that if it stretches evenly.
fn largest_stretch(rows: mat3x4<f32>) -> f32 {
    let x = rows[0].xyz;
    let y = rows[1].xyz;
    let z = rows[2].xyz;
    let skews = abs(vec3(dot(x, y), dot(y, z), dot(z, x)));
    let sums = vec3(dot(x, x), dot(y, y), dot(z, z)) + skews + skews.zxy;
    return sqrt(max(sums.x, max(sums.y, sums.z)));
}

// Writes a node's bones as the bone texture would hold them, and widens the unit's sphere.
fn store_bones(node: Node, model_from_node: mat3x4<f32>, center: vec3<f32>, pose_scale: f32, matrices: u32) {
    for (var i = 0u; i < node.bone_count; i++) {
        let bone = load_bone(node.bones_address + BONE_WORDS * i);
        var rows = compose_rows(model_from_node, bone.rows);
        rows[0].w -= center.x;
        rows[1].w -= center.y;
        rows[2].w -= center.z;
        store_rows(matrices, bone.index, rows * (1.0 / pose_scale));
        if bone.sphere.w >= 0.0 {
            let radius = length(vec4(bone.sphere.xyz, 1.0) * rows) + bone.sphere.w * largest_stretch(rows);
            atomicMax(&radius_bits, bitcast<u32>(radius));
        }
    }
}

@compute @workgroup_size(BATCH_NODES)
fn pose_units(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        let index = group_index(group, groups);
        shared_job = vec2(NONE);
        if index < atomicLoad(&choice.tally.posed_units) {
            shared_job = choice.demands[index].job;
        }
        atomicStore(&radius_bits, 0u);
    }
    let job = workgroupUniformLoad(&shared_job);
    if job.x == NONE {
        return;
    }
    let blend = blends[job.x];
    let header = skeletons[blend.skeleton_address];
    let skeleton = Skeleton(header.x, header.y, header.z, header.w);
    let model_address = model_address_of(blend.slot);
    let record = blend_record(job.x);
    let matrices = blend_record(frame.blend_count + frame.link_count + frame.frozen_count) + MATRIX_PAIRS * job.y;
    let center = record_center(record);

    let rig = load_rig(model_address);
    for (var morph = thread; morph < rig.morph_count; morph += BATCH_NODES) {
        let weight = pose_morph(blend, load_model_info(model_address), rig, morph);
        poses[matrices + MATRIX_PAIRS * rig.bone_count + morph].x = bitcast<u32>(weight);
    }

    for (var first = 0u; first < skeleton.node_count; first += BATCH_NODES) {
        let place = first + thread;
        let is_node = place < skeleton.node_count;
        let node = load_node(skeleton, place);
        var pose: NodePose;
        if is_node {
            pose = pose_node(blend, load_model_info(model_address), skeleton, place);
        }
        if pose.aim.weight > 0.0 && (playbacks[blend.slot].clip_and_flags & IS_ATTACHED) == 0u {
            let placement = record_placement(record);
            pose.aim.point = rotate(placement.rotation * vec4(-1.0, -1.0, -1.0, 1.0), pose.aim.point - placement.position) / placement.scale;
        }

        var rows = rows_of(pose.local);
        let last_depth = load_node(skeleton, first + BATCH_NODES - 1u).depth;
        for (var depth = load_node(skeleton, first).depth; depth <= last_depth; depth++) {
            if is_node && node.depth == depth {
                var above = mat3x4(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, 1.0, 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0));
                if node.parent < first {
                    above = posed_rows(matrices, skeleton.shown_count + node.parent);
                } else if node.parent != NONE {
                    above = batch_rows[node.parent - first];
                }
                if pose.aim.weight > 0.0 {
                    rows = rows_of(LocalPose(pose.local.translation, aimed(pose.local, pose.aim, above), pose.local.scale));
                }
                rows = compose_rows(above, rows);
                batch_rows[thread] = rows;
            }
            workgroupBarrier();
        }
        if is_node {
            store_bones(node, rows, center, rig.pose_scale, matrices);
        }
        // Later batches find these parents after the bones.
        if first + BATCH_NODES < skeleton.node_count {
            store_rows(matrices, skeleton.shown_count + place, rows);
        }
        storageBarrier();
        workgroupBarrier();
    }

    if thread == 0u {
        store_radius(record, atomicLoad(&radius_bits));
        store_pose(blend.slot, POSE_MATRICES, matrices, record);
    }
}
