//! Travel and turn, taken out of frames and tracks.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Quat, Vec3};
use serde_json::json;
use throng_asset::Model;
use throng_bake::{BakeOptions, bake};

use crate::frames::assert_consistent;
use crate::support::*;

/// A walk of `turns` round a circle of radius 3 in 2 s, rising by 1, in an armature of centimetres.
fn circling(turns: f32) -> Gltf {
    let mut gltf = Gltf::figure();
    let centimeters = gltf.push("nodes", json!({"scale": [100, 100, 100], "children": [ARM]}));
    gltf.json["nodes"][0]["scale"] = json!([0.01, 0.01, 0.01]);
    gltf.json["nodes"][HIPS]["children"] = json!([centimeters]);
    gltf.json["skins"][0]["joints"][0] = centimeters.into();
    let clip = gltf.clip("circle");
    let steps = (0..=24).map(|i| (i as f32 / 12.0, TAU * turns * i as f32 / 24.0));
    let place = |(time, angle): (f32, f32)| {
        (time, [400.0 - 300.0 * angle.cos(), 50.0 * time, 300.0 * angle.sin()])
    };
    gltf.key(clip, HIPS, "translation", &Vec::from_iter(steps.clone().map(place)));
    gltf.turn(clip, HIPS, Vec3::Y, &Vec::from_iter(steps));
    gltf.turn(clip, ARM, Vec3::X, &[(0.0, 0.0), (1.0, 1.0), (2.0, 0.0)]);
    gltf
}

fn with_root_motion(gltf: &Gltf, setting: &str) -> Model {
    gltf.bake_recipe(&format!("[[clip]]\nfrom = 0\nroot_motion = {setting}"))
}

/// Checks that putting the root motion back gives the source's pose.
fn assert_restores(gltf: &Gltf, model: &Model) {
    let source = gltf.try_bake(&BakeOptions::new().max_error(5e-4)).unwrap();
    let tolerance = (model.max_error() + source.max_error()) * source.data().meta.diagonal();
    assert!(model.max_error() <= 0.005);
    for seconds in odd_times(2.0, 200) {
        assert!(
            furthest(&positions(&source, 0, seconds), &positions(model, 0, seconds)) <= tolerance
        );
        let [expected, actual] = [&source, model]
            .map(|model| socket_position(model.clip_at(0).unwrap().pose(seconds), 0));
        assert_near(actual, expected.into(), 4e-4);
    }
    assert_consistent(model);
}

#[test]
fn each_kind_of_root_motion_leaves_the_rest_in_the_pose() {
    let gltf = circling(0.5);
    for (setting, travel, yaw, loops) in [
        ("true", [6.0, 0.0, 0.0], 0.0, false),
        ("{ vertical = true, node = 'hips' }", [6.0, 1.0, 0.0], 0.0, false),
        // The hips start at X = 1, so half a turn about the origin takes them to X = -1.
        ("{ vertical = true, turn = true }", [8.0, 1.0, 0.0], PI, true),
    ] {
        let model = with_root_motion(&gltf, setting);
        let (data, clip) = (model.data(), &model.data().meta.clips[0]);
        assert_eq!(data.sample_root(clip, 0.0), Default::default());
        let end = data.sample_root(clip, 2.0);
        assert_near(end.travel.into(), travel, 1e-4);
        assert!((end.yaw - yaw).abs() < 1e-5 && clip.looping == loops, "{setting}");
        assert!(clip.bounds[1][0] < 2.1, "the baked pose travels");
        assert_restores(&gltf, &model);
    }
    assert!(with_root_motion(&gltf, "false").data().root_keys.is_empty());
}

#[test]
fn laps_chain_without_a_seam_and_whole_turns_count() {
    let gltf = circling(1.25);
    let model = with_root_motion(&gltf, "{ vertical = true, turn = true }");
    assert!((model.data().root_keys.last().unwrap().yaw - 1.25 * TAU).abs() < 1e-5);
    let lap: Mat4 = model.clip_at(0).unwrap().pose(2.0).root();
    let next_lap = Vec::from_iter(
        positions(&model, 0, 0.0).into_iter().map(|point| lap.transform_point3(point)),
    );
    assert!(furthest(&next_lap, &positions(&model, 0, 2.0)) < 1e-3);
    assert_restores(&gltf, &model);
}

#[test]
fn every_local_pose_is_in_place_so_that_fades_do_not_spin() {
    let model = with_root_motion(&circling(0.5), "{ turn = true }");
    let data = model.data();
    for node in 0..data.meta.nodes.len() {
        let pose = data.local_pose(node, Some(&data.meta.clips[0]), 2.0);
        assert!(pose.rotation.angle_between(Quat::IDENTITY) < 2e-3, "node {node}");
    }
}

#[test]
fn parts_outside_the_moving_tree_and_jumps_are_restored_too() {
    let mut gltf = circling(0.5);
    gltf.json["animations"][0]["samplers"][0]["interpolation"] = json!("STEP");
    gltf.node(None, json!({"mesh": 0, "scale": [0.2, 0.1, 0.2]}));
    assert_restores(&gltf, &with_root_motion(&gltf, "{ turn = true, node = 'hips' }"));
}

#[test]
fn travel_follows_the_recipe_s_scale_and_facing() {
    let mut gltf = Gltf::figure();
    let clip = gltf.clip("walk");
    gltf.key(clip, 0, "translation", &[(0.0, [0.0; 3]), (1.0, [0.0, 0.01, 0.0]), (2.0, [0.0; 3])]);
    gltf.key(clip, HIPS, "translation", &[(0.0, [0.0; 3]), (2.0, [3.0, 0.0, 0.0])]);
    let model =
        gltf.bake_recipe("scale = 2\nfacing = '+x'\n[[clip]]\nname = 'walk'\nroot_motion = true");
    assert_near(model.data().root_keys.last().unwrap().travel.into(), [0.0, 0.0, 6.0], 1e-5);
    assert!(model.data().meta.clips[0].looping);
    assert_consistent(&model);
}

#[test]
fn the_soldier_s_charge_runs_on_the_spot() {
    let folder = Folder::new();
    folder.write("soldier.glb", throng_assets::SOLDIER);
    let recipe = "source = 'soldier.glb'\nonly_listed_clips = true\nclip = [{ name = 'charge', root_motion = true }]";
    let model = bake(folder.write("charge.toml", recipe), &BakeOptions::new()).unwrap();
    let (data, clip) = (model.data(), &model.data().meta.clips[0]);
    assert!(data.sample_root(clip, clip.duration).travel[2] > 1.0);
    let frames = &data.frames[clip.frames.range()];
    assert_near(frames[0].center.into(), frames[frames.len() - 1].center, 1e-3);
    assert_consistent(&model);
}
