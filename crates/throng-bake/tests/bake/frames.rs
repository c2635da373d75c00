//! Frames, tracks, bounds and loop flags.

use std::f32::consts::TAU;

use glam::{Affine3A, Mat4, Quat, Vec3};
use serde_json::json;
use throng_asset::Model;
use throng_asset::data::{ClipData, ModelData};
use throng_bake::{BakeOptions, bake_bytes};

use crate::support::*;

/// The figure's vertices with its arm turned about Z.
fn figure_at(angle: f32) -> Vec<Vec3> {
    let turned = |point: Vec3| Vec3::Y + Quat::from_rotation_z(angle) * (point - Vec3::Y);
    let rows = [(0.0, 0.0), (1.0, 0.4), (2.0, 1.0)];
    let row = |(y, weight)| {
        [-0.25, 0.25].map(|x| Vec3::new(x, y, 0.0)).map(|p| p.lerp(turned(p), weight))
    };
    rows.map(row).concat()
}

fn frame_times(model: &Model, clip: usize) -> Vec<f32> {
    let data = model.data();
    data.frames[data.meta.clips[clip].frames.range()].iter().map(|frame| frame.time).collect()
}

/// The matrices of a clip's bones by its local tracks.
pub fn bones_by_tracks(data: &ModelData, clip: &ClipData, seconds: f32) -> Vec<Affine3A> {
    let local = |node| data.local_pose(node, Some(clip), seconds);
    let bones = data.meta.bones.iter();
    bones
        .map(|bone| data.model_from_node(bone.node as usize, local) * bone.node_from_bind)
        .collect()
}

/// Checks that tracks and frames give one pose, within the bounds, with sockets on their bones.
pub fn assert_consistent(model: &Model) {
    let data = model.data();
    let vertices = data.level_vertices(&data.meta.levels[0]);
    let tolerance = (model.max_error() + 2e-4) * data.meta.diagonal();
    for clip in &data.meta.clips {
        let [low, high] = clip.bounds.map(Vec3::from);
        for seconds in odd_times(clip.duration, 40) {
            let sample = data.sample_frames(clip, seconds);
            let (by_frames, by_tracks) =
                (data.model_from_bind(&[(sample, 1.0)]), bones_by_tracks(data, clip, seconds));
            for vertex in vertices {
                let position = vertex.skin(&by_frames);
                assert!(
                    position.distance(vertex.skin(&by_tracks)) <= tolerance,
                    "{} at {seconds}",
                    clip.name
                );
                assert!(
                    position.clamp(low, high) == position,
                    "{position} is outside {}",
                    clip.name
                );
                assert!(position.distance(data.pose_center(sample)) <= clip.radius * 1.000_01);
            }
            for socket in &data.meta.sockets {
                let node = data.model_from_node(socket.node as usize, |node| {
                    data.local_pose(node, Some(clip), seconds)
                });
                let by_bone = by_frames[socket.bone as usize] * socket.bind_from_socket;
                let by_node = node * socket.node_from_socket;
                assert!(
                    by_bone.translation.distance(by_node.translation)
                        <= 0.005 * data.meta.diagonal()
                );
                assert!(
                    by_bone.matrix3.abs_diff_eq(by_node.matrix3, 0.04 * by_node.x_axis.length())
                );
            }
        }
    }
}

#[test]
fn any_time_is_within_the_budget_and_the_reported_error_is_honest() {
    let mut gltf = Gltf::figure();
    let clip = gltf.clip("spin");
    gltf.turn(
        clip,
        ARM,
        Vec3::Z,
        &Vec::from_iter((0..=8).map(|i| (i as f32 / 8.0, 2.5 * i as f32))),
    );
    let mut earlier_frames = 0;
    for budget in [0.02, 0.005, 0.001] {
        let model = gltf.try_bake(&BakeOptions::new().max_error(budget)).unwrap();
        let error = |seconds| furthest(&figure_at(20.0 * seconds), &positions(&model, 0, seconds));
        let worst =
            odd_times(1.0, 3000).map(error).fold(0.0, f32::max) / model.data().meta.diagonal();
        let reported = model.max_error();
        assert!(worst <= reported + 1e-5 && reported <= budget, "{worst}, {reported}, {budget}");
        assert!(reported <= 1.2 * worst, "{reported} overstates {worst}");
        assert!(model.frame_count() > earlier_frames && model.warnings().len() == 0);
        earlier_frames = model.frame_count();
    }
}

#[test]
fn still_stretches_cost_no_frames() {
    let mut gltf = Gltf::figure();
    let clip = gltf.clip("wait");
    let keys = (0..=18_000).map(|i| (i as f32 / 30.0, if i > 9000 { 0.2 } else { 0.0 }));
    gltf.turn(clip, ARM, Vec3::Z, &Vec::from_iter(keys));
    let model = gltf.bake();
    assert!(model.frame_count() < 10, "{:?}", frame_times(&model, 0));
    assert_eq!(model.data().rotation_keys.len(), 4);
}

#[test]
fn movement_smaller_than_the_budget_survives() {
    let mut gltf = Gltf::figure();
    let clip = gltf.clip("breathe");
    gltf.key(
        clip,
        HIPS,
        "translation",
        &[(0.0, [0.0; 3]), (1.0, [0.0, 0.005, 0.0]), (2.0, [0.0; 3])],
    );
    let model = gltf.bake();
    assert!(positions(&model, 0, 1.0)[0].y - positions(&model, 0, 0.0)[0].y > 0.003);
}

#[test]
fn steps_hold_and_jump_at_any_rate() {
    let mut gltf = Gltf::figure();
    let clip = gltf.clip("tick");
    gltf.turn(clip, ARM, Vec3::Z, &[(0.0, 0.0), (0.33, 1.0), (0.5, -1.0)])["interpolation"] =
        json!("STEP");
    let (by_error, on_grid) = (gltf.bake(), gltf.try_bake(&BakeOptions::new().fps(10.0)).unwrap());
    assert_eq!(frame_times(&by_error, 0), [0.0, 0.33, 0.33, 0.5, 0.5]);
    assert_eq!(frame_times(&on_grid, 0), [0.0, 0.1, 0.2, 0.3, 0.33, 0.33, 0.4, 0.5, 0.5]);
    for model in [by_error, on_grid] {
        for (seconds, angle) in
            [(0.3299, 0.0), (0.33, 1.0), (0.4999, 1.0), (0.5, -1.0), (9.0, -1.0)]
        {
            assert!(
                furthest(&figure_at(angle), &positions(&model, 0, seconds)) < 2e-3,
                "{seconds}"
            );
        }
        assert_consistent(&model);
    }
}

#[test]
fn a_fixed_rate_keeps_the_source_s_times_and_names_clips_over_budget() {
    let mut gltf = Gltf::figure();
    let clip = gltf.clip("late");
    gltf.turn(clip, ARM, Vec3::Z, &[(0.2, 0.0), (1.1, 3.0)]);
    let model = gltf.try_bake(&BakeOptions::new().fps(2.0)).unwrap();
    assert_eq!(frame_times(&model, 0), [0.2, 0.5, 1.0, 1.1]);
    assert!(model.max_error() > 0.1);
    assert_warns(&model, &["budget of 0.5%", "\"late\""]);
}

#[test]
fn a_budget_below_half_floats_warns_and_ends() {
    let model = Gltf::waving().try_bake(&BakeOptions::new().max_error(1e-9)).unwrap();
    assert_warns(&model, &["\"wave\""]);
    assert!(model.frame_count() < 1000 && model.max_error() < 1e-3);
}

#[test]
fn hundreds_of_moving_joints_each_get_a_bone() {
    let mut gltf = Gltf::figure();
    let clip = gltf.clip("curl");
    let mut parent = None;
    for _ in 0..300 {
        let node = gltf.node(parent, json!({"mesh": 0, "translation": [0, 1, 0]}));
        gltf.turn(clip, node, Vec3::Z, &[(0.0, 0.0), (1.0, 0.01)]);
        parent = Some(node);
    }
    let model = gltf.bake();
    assert_eq!((model.joint_count(), model.parts().len()), (302, 256));
    assert_warns(&model, &["at most 256 parts"]);
    let step = Mat4::from_rotation_translation(Quat::from_rotation_z(0.01), Vec3::Y);
    let tip = (0..300).fold(Vec3::new(0.25, 2.0, 0.0), |point, _| step.transform_point3(point));
    assert!(furthest(&[tip], &positions(&model, 0, 1.0)) < 0.001 * model.data().meta.diagonal());
}

#[test]
fn a_clip_loops_when_it_ends_as_it_starts() {
    let swing = |keys: u32| {
        Vec::from_iter((0..keys).map(|i| (i as f32 / 24.0, (TAU * i as f32 / 24.0).sin())))
    };
    let mut gltf = Gltf::figure();
    for keys in [swing(25), swing(24), swing(19), swing(1), swing(25), swing(25)] {
        let clip = gltf.clip("");
        gltf.turn(clip, ARM, Vec3::Z, &keys);
    }
    gltf.key(4, HIPS, "translation", &[(0.0, [0.0; 3]), (1.0, [0.0, 0.0, 1.0])]);
    gltf.json["animations"][5]["extras"] = json!({"loop": false});
    let model = gltf.bake();
    let flags = Vec::from_iter(model.data().meta.clips.iter().map(|clip| clip.looping));
    assert_eq!(flags, [true, true, false, false, false, false]);
}

#[test]
fn the_soldier_is_consistent_and_the_same_on_any_number_of_threads() {
    let bake_on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            bake_bytes("soldier.glb", throng_assets::SOLDIER, &BakeOptions::new()).unwrap()
        })
    };
    let model = bake_on(1);
    assert!(model.to_bytes() == bake_on(5).to_bytes());
    assert!(
        model.max_error() <= 0.005 && model.warnings().len() == 0 && model.sockets().len() >= 2
    );
    assert_consistent(&model);
}

#[test]
fn sockets_follow_the_source_closely() {
    let model = Gltf::waving().bake();
    for seconds in odd_times(2.0, 50) {
        let hand = socket_position(model.clip_at(0).unwrap().pose(seconds), 0);
        assert_near(hand, [-seconds.sin(), 1.0 + seconds.cos(), 0.0], 1e-4);
    }
}
