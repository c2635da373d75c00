//! Joints, masks and blends of local poses.

use glam::{Quat, Vec3};
use serde_json::json;

use crate::support::*;

#[test]
fn a_mask_s_weights_hold_down_to_the_next_listed_joint() {
    let mut gltf = Gltf::waving();
    gltf.node(Some(HAND), json!({"name": "finger.l"}));
    let model = gltf.bake_recipe(
        "[[mask]]\nname = 'upper'\njoints = 'arm'\n\
         [[mask]]\nname = 'soft'\nexcept = ['AP_hand']\nweights = { hips = 0.5, finger.l = 1 }",
    );
    let weights = |mask: &str| {
        let mask = &model.data().meta.masks[model.mask_index(mask).unwrap()];
        ["armature", "hips", "arm", "AP_hand", "finger.l", "body"]
            .map(|joint| mask.weights[model.joint_index(joint).unwrap()])
    };
    assert_eq!(weights("upper"), [0.0, 0.0, 1.0, 1.0, 1.0, 0.0]);
    assert_eq!(weights("soft"), [0.0, 0.5, 0.5, 0.0, 1.0, 0.0]);
    assert_says(model.mask_index("uper").unwrap_err(), &["nearest is \"upper\""]);
}

#[test]
fn a_masked_blend_takes_each_joint_from_its_own_clip() {
    let mut gltf = Gltf::waving();
    let lean = gltf.clip("lean");
    gltf.turn(lean, HIPS, Vec3::X, &[(0.0, 0.0), (1.0, 1.0)]);
    // A mesh that is named after a joint, and comes before it.
    gltf.json["nodes"][BODY]["name"] = json!("arm");
    gltf.json["scenes"][0]["nodes"] = json!([BODY, 0]);
    let model = gltf.bake();
    let [wave, lean] = ["wave", "lean"].map(|name| model.clip(name).unwrap());
    let blend = lean.pose(0.8).blend(wave.pose(2.0), 0.75).unwrap();
    let masked = blend.clone().below_joint(model.joint_index("arm").unwrap()).unwrap();
    for (pose, hips) in [(blend, 0.2), (masked, 0.8)] {
        let top = Vec3::Y + Quat::from_rotation_z(1.5) * Vec3::new(0.25, 1.0, 0.0);
        let top = Quat::from_rotation_x(hips) * top;
        assert!(furthest(&[top], &pose.positions(0).unwrap()) < 2e-4);
    }
}

#[test]
fn joints_that_no_clip_moves_can_be_turned() {
    let mut gltf = Gltf::figure();
    gltf.node(Some(HIPS), json!({"name": "turret", "mesh": 0}));
    let nodes = |recipe: &str| {
        let meta = gltf.bake_recipe(recipe).data().meta.clone();
        Vec::from_iter(meta.bones.iter().map(|bone| meta.nodes[bone.node as usize].name.clone()))
    };
    assert_eq!(nodes(""), ["hips", "arm"]);
    assert_eq!(nodes("turnable = 'turret'"), ["hips", "arm", "turret"]);
}
