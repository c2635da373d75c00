// Morph targets, which move a vertex in bind space before it is skinned.
import package::abi::frame::NONE;
import package::abi::model::{CONTROL_SHIFT, Rig, Vertex};
import package::abi::pose::{MATRIX_PAIRS, POSE_FRAMES, POSE_MATRICES, Pose};
import package::resident::poses::{
    float_pair, pose_address, pose_frames, pose_kind, poses, record_sample, record_weights,
};
import package::resident::tables::{sample_morph, tables};

// Some model has morph targets.
override MORPHS: bool = true;

struct BindPoint {
    position: vec4<f32>,
    normal: vec3<f32>,
}

// Where a slot's morph controls are in `poses`, given where they start.
fn controls_address(first_controls: u32, slot: u32) -> u32 {
    return select(first_controls + slot, NONE, first_controls == NONE);
}

fn played_weight(rig: Rig, pose: Pose, morph: u32) -> f32 {
    if pose_kind(pose) == POSE_FRAMES {
        return sample_morph(rig, pose_frames(pose), morph);
    }
    if pose_kind(pose) == POSE_MATRICES {
        return float_pair(pose_address(pose) + MATRIX_PAIRS * rig.bone_count + morph).x;
    }
    let shares = record_weights(pose.detail);
    var weight = 0.0;
    for (var i = 0u; i < 4u; i++) {
        if shares[i] > 0.0 {
            weight += sample_morph(rig, record_sample(pose.detail, i), morph) * shares[i];
        }
    }
    return weight;
}

// `target_bits` is the last of a delta's four numbers.
fn morph_weight(rig: Rig, pose: Pose, controls: u32, target_bits: u32) -> f32 {
    let control = (target_bits & 0xffffu) >> CONTROL_SHIFT;
    if control > 0u && controls != NONE {
        let steps = extractBits(poses[controls][(control - 1u) / 4u], 8u * ((control - 1u) % 4u), 8u);
        if steps > 0u {
            return f32(steps - 1u) / 254.0 - unpack2x16float(target_bits).y;
        }
    }
    return played_weight(rig, pose, target_bits % (1u << CONTROL_SHIFT));
}

fn bind_normal(vertex: Vertex) -> vec3<f32> {
    let folded = vec2<f32>((vec2(vertex.surface.w) >> vec2(0u, 10u)) & vec2(1023u)) / 511.0 - 1.0;
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    return vec3(folded - select(vec2(-1.0), vec2(1.0), folded >= vec2(0.0)) * max(-z, 0.0), z);
}

// A long vertex has its number of deltas for its last two bones. They follow its two words of weights.
fn bind_point(rig: Rig, pose: Pose, controls: u32, vertex: Vertex) -> BindPoint {
    var position = vec3(unpack2x16snorm(vertex.shape.x), unpack2x16snorm(vertex.shape.y).x);
    var normal = bind_normal(vertex);
    if MORPHS && vertex.surface.x == 0u {
        normal = normalize(normal);
        for (var i = 0u; i < vertex.shape.w; i++) {
            let delta = tables[vertex.shape.z + 2u + i];
            let weight = morph_weight(rig, pose, controls, delta.w);
            let middle = unpack2x16float(delta.y);
            position += vec3(unpack2x16float(delta.x), middle.x) * weight;
            normal += vec3(middle.y, unpack2x16float(delta.z)) * weight;
        }
    }
    return BindPoint(vec4(position, 1.0), normal);
}
