//! An instance's records, its blend's and its pose's.

use throng_gpu::{shader_constants, shader_records};

use super::Word;

shader_constants! {
    PLAYS_FROM_ZERO = 1 << 16;
    PLAYS_BACK = 1 << 17;
    IS_ATTACHED = 1 << 19;
    JUMPS_SHIFT = 20;
    GENERATION_SHIFT = 24;
    HAS_TEAM_COLOR = 1 << 31;
    TRANSPARENCY_SHIFT = 24;
    BLEND_RECORD_PAIRS = 12;
    HISTORY_PAIRS = 4;
    MATRIX_PAIRS = 6;

    STEP_BASE = 0;
    STEP_OVERRIDE = 1;
    STEP_ADD = 2;
    STEP_ROTATE = 3;
    STEP_TARGET = 4;
    STEP_AIM = 5;
    STEP_SHIFT = 6;
    STEP_GIVEN = 7;
    BATCH_NODES = 32;
}

shader_records! {
    ThrongTransform { position_xy: [f32; 2], position_z_and_scale: [f32; 2], rotation: [i16; 4] }
    Playback { phase: u32, clip_and_flags: u32, rate: [u32; 2] }
    Look { layers: u32, parts_and_transparency: u32, tint: u32, team_color: u32 }
    Link { slot: u32, parent_slot: u32, socket: u32, parent_link: u32 }
    Blend { slot: u32, first_step: u32, skeleton_address: u32, matrix_count: u32, reach: f32 }
    Step {
        payload: Word,
        start_tick: [u32; 2],
        weights: [f32; 2],
        share_per_tick: f32,
        kind_and_more: u32,
        subject: u32,
        next: u32,
    }
    GivenJoint { translation: [f32; 3], node: u32, rotation: [f32; 4], scale: [f32; 3], unused: u32 }
    Frozen { slot: u32, matrices_address: u32, radius: f32 }
    Skeleton { nodes_address: u32, node_count: u32, tracks_address: u32, shown_count: u32 }
    Morph { range: [f32; 2], place: u32, unused: u32 }
    Node { parent: u32, depth: u32, bones_address: u32, bone_count: u32 }
    Bone { rows: [[f32; 4]; 3], sphere: [f32; 4], index: u32, unused: [u32; 3] }
    Tracks { key_addresses: Word, key_counts: Word }
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&throng_shaders::ABI], LAYOUTS, CONSTANTS);
}
