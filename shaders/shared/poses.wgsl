// Reading `poses`, which each pass declares. A frame's part of it holds a pose for each slot; then,
// while motion is tracked, a history for each slot; then the blended units' records; then the
// matrices of those that the pose pass took.

fn float_pair(address: u32) -> vec2<f32> {
    return bitcast<vec2<f32>>(poses[address]);
}

fn float_quad(address: u32) -> vec4<f32> {
    return vec4(float_pair(address), float_pair(address + 1u));
}

fn load_pose(slot: u32) -> vec2<u32> {
    return poses[frame.first_pose + slot];
}

// A `Blended` is read in parts, since few callers want all of it.
fn blended_placement(address: u32) -> Placement {
    let position_and_scale = float_quad(address);
    return Placement(position_and_scale.xyz, position_and_scale.w, float_quad(address + 2u));
}

// `to_center`, then `radius`.
fn blended_sphere(address: u32) -> vec4<f32> {
    return float_quad(address + 4u);
}

fn blended_weights(address: u32) -> vec4<f32> {
    return float_quad(address + 6u);
}

fn blended_sample(address: u32, index: u32) -> FrameSample {
    let pair = poses[address + 8u + index];
    return FrameSample(pair.x, bitcast<f32>(pair.y));
}

fn posed_rows(matrices: u32, index: u32) -> mat3x4<f32> {
    let address = matrices + MATRIX_PAIRS * index;
    return mat3x4(float_quad(address), float_quad(address + 2u), float_quad(address + 4u));
}
