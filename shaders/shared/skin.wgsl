// The one skinning function, and the units that it is applied to.

@group(0) @binding(1) var<uniform> view: View;
@group(0) @binding(5) var<storage, read> looks: array<Look>;
@group(0) @binding(6) var<storage, read> poses: array<vec2<u32>>;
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

fn is_part_hidden(parts_and_transparency: u32, vertex: Vertex) -> bool {
    let hidden_parts = parts_and_transparency % (1u << TRANSPARENCY_SHIFT);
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

fn place_unit(pose: vec2<u32>, transform: ThrongTransform, rig: Rig, eye: vec3<f32>) -> Unit {
    var placement: Placement;
    var to_center: vec3<f32>;
    if pose.x < POSE_IS_BLENDED {
        placement = unpack_placement(transform);
        to_center = place_offset(placement, pose_center(FrameSample(pose.x, bitcast<f32>(pose.y))));
    } else {
        placement = blended_placement(pose.x - POSE_IS_BLENDED);
        to_center = blended_sphere(pose.x - POSE_IS_BLENDED).xyz;
    }
    // The eye goes first: the difference is exact where the sum would be rounded.
    let center = (placement.position - eye) + to_center;
    return Unit(Placement(center, placement.scale * rig.pose_scale, placement.rotation), pose);
}

fn load_unit(slot: u32, rig: Rig, eye: vec3<f32>) -> Unit {
    return place_unit(load_pose(slot), transforms[slot], rig, eye);
}

// As it was a frame ago, or as it is now if it has just appeared or jumped.
fn load_previous_unit(slot: u32, rig: Rig, eye: vec3<f32>) -> Unit {
    var pose = load_pose(slot);
    var transform = transforms[slot];
    let before = frame.previous_first_history + HISTORY_PAIRS * slot;
    if slot < frame.previous_slot_capacity && all(poses[before + 3u] + vec2(0u, 1u) == poses[frame.first_history + HISTORY_PAIRS * slot + 3u]) {
        pose = poses[frame.previous_first_pose + slot];
        transform = ThrongTransform(float_pair(before), float_pair(before + 1u), poses[before + 2u]);
    }
    return place_unit(pose, transform, rig, eye);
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

fn skin_four(rig: Rig, pose: vec2<u32>, vertex: Vertex) -> mat3x4<f32> {
    if pose.x < POSE_IS_BLENDED {
        return skin_sample(rig, FrameSample(pose.x, bitcast<f32>(pose.y)), vertex);
    }
    let address = pose.x - POSE_IS_BLENDED;
    var weights = blended_weights(address);
    if weights.x == POSED_WEIGHT {
        return skin_posed(blended_sample(address, 0u).address, vertex);
    }
    var rows = mat3x4<f32>();
    for (var i = 0u; i < 4u; i++) {
        if weights.x > 0.0 {
            rows += skin_sample(rig, blended_sample(address, i), vertex) * weights.x;
        }
        weights = weights.yzwx;
    }
    return rows;
}

// Some model has vertices with more than four weights.
override WIDE_WEIGHTS: bool = true;

// The rows of `pose_from_bind` for one vertex. One with no weights of its own has, for its bones,
// the address of two words that each hold four bones, their weights and a factor on those.
fn skin(rig: Rig, pose: vec2<u32>, vertex: Vertex) -> mat3x4<f32> {
    if !WIDE_WEIGHTS || vertex.surface.x != 0u {
        return skin_four(rig, pose, vertex);
    }
    var rows = mat3x4<f32>();
    for (var i = 0u; i < 2u; i++) {
        let word = tables[vertex.shape.z + i];
        rows += skin_four(rig, pose, Vertex(word.xyxy, word.zzzz)) * bitcast<f32>(word.w);
    }
    return rows;
}

fn relative_position(unit: Unit, pose_from_bind: mat3x4<f32>, vertex: Vertex) -> vec3<f32> {
    let placement = unit.relative_from_pose;
    return placement.position + place_offset(placement, bind_position(vertex) * pose_from_bind);
}
