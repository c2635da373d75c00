//! What converters and avatar tools really write.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use serde_json::json;
use throng_asset::Model;
use throng_bake::{BakeOptions, starter_recipe};

use crate::support::*;

fn first_color(model: &Model) -> [u8; 4] {
    model.data().vertices[0].color
}

/// Red, with black vertex colours.
fn painted() -> Gltf {
    let mut gltf = Gltf::figure();
    gltf.json["materials"][0]["pbrMetallicRoughness"] = json!({"baseColorFactor": [1, 0, 0, 1]});
    gltf.primitive()["attributes"]["COLOR_0"] = gltf.floats(&[[0.0; 3]; 6]).into();
    gltf
}

#[test]
fn nan_weights_are_no_weights() {
    let with = |weight: f32| {
        let mut gltf = Gltf::waving();
        let weights = [[1.0, 0.0], [weight; 2], [0.6, 0.4], [1.0, weight], [0.0, 1.0], [0.0, 1.0]];
        gltf.primitive()["attributes"]["WEIGHTS_0"] =
            gltf.floats(&weights.map(|[a, b]| [a, b, 0.0, 0.0])).into();
        gltf.bake()
    };
    assert_eq!(positions(&with(f32::NAN), 0, 1.0), positions(&with(0.0), 0, 1.0));
    assert_warns(&with(f32::NAN), &["NaN", "\"body\""]);
}

#[test]
fn a_recipe_turns_vertex_colours_off() {
    assert_eq!(first_color(&painted().bake()), [0, 0, 0, 255]);
    for recipe in ["vertex_colors = false", "[[material]]\nname = 'cloth'\nvertex_colors = false"] {
        assert_eq!(first_color(&painted().bake_recipe(recipe)), [255, 0, 0, 255]);
    }
}

#[test]
fn a_vrm_0_avatar_ignores_vertex_colours_and_its_starter_recipe_turns_it_round() {
    let mut gltf = painted();
    gltf.json["extensionsUsed"] = json!(["VRM"]);
    gltf.json["extensions"] =
        json!({"VRM": {"materialProperties": [{"name": "cloth", "shader": "VRM/MToon"}]}});
    assert_eq!(first_color(&gltf.bake()), [255, 0, 0, 255]);
    assert_warns(&gltf.bake(), &["VRM", "facing"]);
    assert!(gltf.bake_recipe("facing = '+z'").warnings().all(|it| !it.contains("facing")));
    let folder = Folder::new();
    let starter =
        starter_recipe(folder.write("avatar.vrm", gltf.glb()), &BakeOptions::new()).unwrap();
    assert!(starter.lines().any(|line| line == "facing = \"-z\""), "{starter}");
}

#[test]
fn a_hidden_node_is_left_out_with_what_hangs_on_it() {
    let mut gltf = Gltf::figure();
    gltf.json["extensionsUsed"] = json!(["KHR_node_visibility"]);
    let hidden =
        gltf.node(None, json!({"extensions": {"KHR_node_visibility": {"visible": false}}}));
    gltf.node(Some(hidden), json!({"name": "collider", "mesh": 0}));
    assert!(gltf.bake().parts().eq(["body"]));
}

#[test]
fn an_animation_pointer_in_a_clip_file_warns() {
    let mut clips = Gltf::waving();
    clips.json["extensionsUsed"] = json!(["KHR_animation_pointer"]);
    clips.key(0, ARM, "scale", &[(0.0, [1.0; 3])]);
    clips.json["animations"][0]["channels"][1]["target"] = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/2/scale"}}});
    let folder = Folder::new();
    let model = Gltf::figure()
        .try_bake(&BakeOptions::new().clips_from(folder.write("clips.glb", clips.glb())));
    assert_warns(&model.unwrap(), &["clips.glb", "KHR_animation_pointer"]);
}

#[test]
fn a_cycle_that_nearly_closes_gets_a_hint_until_the_recipe_decides() {
    let mut gltf = Gltf::figure();
    let clip = gltf.clip("walk");
    gltf.turn(clip, ARM, Vec3::X, &[(0.0, 0.52), (0.4, -0.52), (0.8, 0.47)]);
    assert_warns(&gltf.bake(), &["\"walk\"", "loop = true"]);
    assert_eq!(gltf.bake_recipe("[[clip]]\nname = 'walk'\nloop = false").warnings().len(), 0);
}

#[test]
fn a_somersault_keeps_its_heading() {
    let mut gltf = Gltf::figure();
    let clip = gltf.clip("roll");
    let roll = |time: f32| {
        (
            time,
            (Quat::from_rotation_x(TAU * time) * Quat::from_rotation_z(0.14 * (PI * time).sin()))
                .to_array(),
        )
    };
    gltf.key(
        clip,
        HIPS,
        "rotation",
        &Vec::from_iter((0..=30).map(|frame| roll(frame as f32 / 30.0))),
    );
    gltf.key(clip, HIPS, "translation", &[(0.0, [0.0; 3]), (1.0, [0.0, 0.0, 2.0])]);
    let model = gltf.bake_recipe("[[clip]]\nname = 'roll'\nroot_motion = { turn = true }");
    assert!(
        model.data().root_keys.iter().all(|key| key.yaw.abs() < 0.2),
        "{:?}",
        model.data().root_keys
    );
}

#[test]
fn a_socket_with_the_models_axes_is_upright_at_rest_and_follows_its_joint() {
    let mut gltf = Gltf::waving();
    gltf.json["nodes"][HAND]["rotation"] = json!(Quat::from_scaled_axis(Vec3::ONE).to_array());
    gltf.json["nodes"][HAND]["scale"] = json!([0.01, 0.01, 0.01]);
    let model =
        gltf.bake_recipe("[[socket]]\nnode = 'AP_hand'\naxes = 'model'\ntranslation = [0, 0, 0.5]");
    for seconds in [0.0, 1.0] {
        let socket = model.clip_at(0).unwrap().pose(seconds).socket(0).unwrap();
        let (scale, rotation, position) = socket.to_scale_rotation_translation();
        assert!(rotation.angle_between(Quat::from_rotation_z(seconds)) < 0.01);
        assert_near(scale, [1.0; 3], 0.01);
        assert_near(position, [-seconds.sin(), 1.0 + seconds.cos(), 0.5], 0.01);
    }
}
