// Reading the bone texture. A matrix is three rows, applied as `vec4(point, 1.0) * rows`.

import package::abi::model::Rig;
import package::resident::tables::{FrameSample, next_frame};

@group(0) @binding(10) var bone_texture: texture_2d<f32>;

const MATRICES_PER_ROW = 2048u;

fn bone_rows(matrix: u32) -> mat3x4<f32> {
    let texel = vec2(matrix % MATRICES_PER_ROW * 3u, matrix / MATRICES_PER_ROW);
    return mat3x4(
        textureLoad(bone_texture, texel, 0),
        textureLoad(bone_texture, texel + vec2(1u, 0u), 0),
        textureLoad(bone_texture, texel + vec2(2u, 0u), 0),
    );
}

fn weighted_bone(rig: Rig, sample: FrameSample, bone: u32, weight: f32) -> mat3x4<f32> {
    let before = bone_rows(rig.matrix_bias + sample.address * rig.bone_count + bone);
    let after = bone_rows(rig.matrix_bias + next_frame(sample) * rig.bone_count + bone);
    return before * (weight - weight * sample.fraction) + after * (weight * sample.fraction);
}
