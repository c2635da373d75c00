// The one skinning function, and the units that it is applied to.

@group(0) @binding(1) var<uniform> view: View;
@group(0) @binding(5) var<storage, read> looks: array<Look>;
@group(0) @binding(6) var<storage, read> poses: array<vec2<u32>>;
@group(0) @binding(7) var<storage, read> blended: array<Blended>;
@group(0) @binding(8) var<storage, read> lists: array<u32>;

// A baked vertex, as its two halves.
struct Vertex {
    // X and Y; Z, part and team weight; four bones.
    shape: vec4<u32>,
    // Weights; UV; colour; normal and material.
    surface: vec4<u32>,
}

fn bind_position(vertex: Vertex) -> vec4<f32> {
    return vec4(unpack2x16snorm(vertex.shape.x), unpack2x16snorm(vertex.shape.y).x, 1.0);
}

fn is_part_hidden(hidden_parts: u32, vertex: Vertex) -> bool {
    if hidden_parts == 0u {
        return false;
    }
    let part = (vertex.shape.y >> 16u) & 0xffu;
    let word = tables[frame.part_sets_address + 2u * hidden_parts + part / 128u][part / 32u % 4u];
    return ((word >> (part % 32u)) & 1u) != 0u;
}

// Pose space has the model's axes, with the middle of the pose as its origin.
struct Unit {
    relative_from_pose: Placement,
    pose: vec2<u32>,
}

fn load_unit(slot: u32, rig: Rig, eye: vec3<f32>) -> Unit {
    let pose = poses[slot];
    var placement: Placement;
    var to_center: vec3<f32>;
    if pose.x < POSE_IS_BLENDED {
        placement = unpack_placement(transforms[slot]);
        to_center = place_offset(placement, pose_center(FrameSample(pose.x, bitcast<f32>(pose.y))));
    } else {
        placement = blended[pose.x - POSE_IS_BLENDED].placement;
        to_center = blended[pose.x - POSE_IS_BLENDED].to_center;
    }
    // The eye goes first: the difference is exact where the sum would be rounded.
    let center = (placement.position - eye) + to_center;
    return Unit(Placement(center, placement.scale * rig.pose_scale, placement.rotation), pose);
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

// The rows of `pose_from_bind` for one vertex.
fn skin(rig: Rig, pose: vec2<u32>, vertex: Vertex) -> mat3x4<f32> {
    if pose.x < POSE_IS_BLENDED {
        return skin_sample(rig, FrameSample(pose.x, bitcast<f32>(pose.y)), vertex);
    }
    let index = pose.x - POSE_IS_BLENDED;
    var rows = mat3x4<f32>();
    for (var i = 0; i < 4; i++) {
        let weight = blended[index].mix.weights[i];
        if weight > 0.0 {
            let sample = FrameSample(blended[index].mix.frames[i], blended[index].mix.fractions[i]);
            rows += skin_sample(rig, sample, vertex) * weight;
        }
    }
    return rows;
}

fn relative_position(unit: Unit, pose_from_bind: mat3x4<f32>, vertex: Vertex) -> vec3<f32> {
    let placement = unit.relative_from_pose;
    return placement.position + place_offset(placement, bind_position(vertex) * pose_from_bind);
}
