//! Clips from other files, on the same rig and on others.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, Vec3};
use serde_json::json;
use throng_asset::Model;
use throng_bake::{BakeError, BakeOptions, RecipeEditor, bake};

use crate::corpus::{CHARACTERS, corpus};
use crate::humanoids::{
    self, FOOT, FOREARM, HEAD, Humanoid, RIGHT, SCHEMES, SHIN, THIGH, UPPER_ARM, lender,
};
use crate::support::*;

const BONES: [usize; 4] = [UPPER_ARM, FOREARM, THIGH, SHIN];
const SHORT: Humanoid =
    Humanoid { scheme: SCHEMES[1], thigh: 0.18, shin: 0.27, has_odd_axes: true, ..Humanoid::PLAIN };

fn borrow(model: &Gltf, clips: &Gltf, recipe: &str) -> Result<Model, BakeError> {
    let folder = Folder::new();
    model.try_recipe(&format!(
        "clips_from = {:?}\nlevels.automatic = false\n{recipe}",
        folder.write("clips.glb", clips.glb())
    ))
}

/// The recipe's line that makes each joint the socket of the same index.
fn sockets(body: &Humanoid) -> String {
    format!("socket = {:?}\n", Vec::from_iter((0..22).map(|joint| body.name(joint))))
}

fn fitted(body: &Humanoid, recipe: &str) -> Model {
    borrow(&body.gltf(), &lender(), &(sockets(body) + recipe)).unwrap()
}

fn joint(model: &Model, clip: &str, seconds: f32, joint: usize) -> Vec3 {
    socket_position(model.clip(clip).unwrap().pose(seconds), joint)
}

/// From a joint to the next.
fn bone(model: &Model, clip: &str, seconds: f32, from: usize) -> Vec3 {
    joint(model, clip, seconds, from + 1) - joint(model, clip, seconds, from)
}

#[test]
fn limbs_point_as_the_lenders_and_keep_their_length_whatever_the_names_pose_axes_and_facing() {
    let original = lender().bake_recipe(&sockets(&Humanoid::PLAIN));
    for (index, scheme) in SCHEMES.into_iter().enumerate() {
        let turn = Quat::from_rotation_y([0.0, PI, FRAC_PI_2][index % 3]);
        let droop_radians = [0.8, 0.0][index % 2];
        let body =
            Humanoid { scheme, turn, droop_radians, feet_hang_from_root: index == 6, ..SHORT };
        let model = fitted(&body, "");
        assert_eq!(model.warnings().next(), None, "{scheme}");
        assert_says(
            model.notes().next().unwrap(),
            &["clips.glb", &format!("{:?} = \"mixamorig:LeftLeg\"", body.name(SHIN))],
        );
        for (from, seconds) in
            BONES.into_iter().flat_map(|it| [it, it + RIGHT]).flat_map(|it| [(it, 0.1), (it, 0.9)])
        {
            let [own, lent] = [&model, &original].map(|it| bone(it, "reach", seconds, from));
            let rest = socket_position(model.rest_pose(), from)
                .distance(socket_position(model.rest_pose(), from + 1));
            assert!(own.angle_between(turn * lent) < 0.03, "{}: {own} for {lent}", body.name(from));
            assert!((own.length() / rest - 1.0).abs() < 0.01, "{}", body.name(from));
        }
        // Legs half as long go half as far.
        let travel = joint(&model, "reach", 1.0, humanoids::HIPS)
            - joint(&model, "reach", 0.0, humanoids::HIPS);
        assert_near(travel, (turn * Vec3::Z).into(), 0.02);
    }
}

#[test]
fn planted_feet_stay_where_they_are_on_legs_of_other_proportions() {
    let model = fitted(&SHORT, "");
    for (seconds, foot) in odd_times(1.0, 9).flat_map(|it| [(it, FOOT), (it, RIGHT + FOOT)]) {
        let [start, now] = [0.0, seconds].map(|it| joint(&model, "crouch", it, foot));
        assert_near(now, start.with_y(0.1).into(), 0.005);
    }
    assert!(joint(&model, "crouch", 1.0, THIGH).y < 0.4);
}

#[test]
fn the_ground_speed_of_a_walk_on_the_spot_is_measured_scaled_or_given() {
    let speeds =
        |model: &Model| ["walk", "crouch"].map(|clip| model.clip(clip).unwrap().ground_speed());
    let given = lender().bake_recipe("[[clip]]\nname = 'walk'\nground_speed = 1.25");
    let saved = Model::from_bytes(&lender().bake().to_bytes()).unwrap();
    let mut leaping = lender();
    leaping.json["nodes"][humanoids::HIPS]["translation"] = json!([0, 1.5, 0]);
    leaping.json["nodes"][THIGH]["rotation"] = json!(Quat::from_rotation_x(1.0).to_array());
    for (model, expected) in
        [(saved, 0.8), (leaping.bake(), 0.8), (fitted(&SHORT, ""), 0.4), (given, 1.25)]
    {
        let [walk, crouch] = speeds(&model);
        assert!(
            (walk / expected - 1.0).abs() < 0.03 && crouch == 0.0,
            "{walk} for {expected}; {crouch}"
        );
    }
}

#[test]
fn a_mirrored_clip_swaps_left_and_right() {
    let model = fitted(
        &SHORT,
        "[[clip]]\nname = 'reach'\n[[clip]]\nname = 'other'\nfrom = 'reach'\nmirror = true",
    );
    for (own, twin) in
        [(humanoids::HAND, RIGHT + humanoids::HAND), (RIGHT + FOOT, FOOT), (HEAD, HEAD)]
    {
        let mirrored = joint(&model, "reach", 0.8, twin).reflect(Vec3::X);
        assert_near(joint(&model, "other", 0.8, own), mirrored.into(), 0.005);
    }
    let error = Gltf::waving().try_recipe("[[clip]]\nname = 'wave'\nmirror = true").unwrap_err();
    assert_says(error, &["\"wave\"", "left and right"]);
}

#[test]
fn a_recipe_corrects_a_pair_or_undoes_it() {
    let model = fitted(&SHORT, "[joint_pairs]\nlowerarm_l = false");
    let [upper, lower] = [UPPER_ARM, FOREARM].map(|from| bone(&model, "reach", 1.0, from));
    assert!(upper.angle_between(lower) < 0.01);
    let error =
        borrow(&SHORT.gltf(), &lender(), "[joint_pairs]\nhead = 'mixamorig:Haed'").unwrap_err();
    assert_says(error, &["line 5", "\"mixamorig:Head\""]);
}

#[test]
fn a_joint_that_is_told_to_follow_nothing_is_not_said_to_be_missing() {
    let recipe = "retarget = 'never'\njoint_pairs.'mixamorig:LeftForeArm' = false";
    let model = borrow(&Humanoid::PLAIN.gltf(), &lender(), recipe).unwrap();
    assert_eq!(model.warnings().next(), None);
}

#[test]
fn rigs_that_are_not_both_humanoid_need_their_pairs() {
    let error = borrow(&Gltf::figure(), &lender(), "").unwrap_err();
    assert_says(error, &["clips.glb", "\"arm\"", "\"mixamorig:LeftArm\"", "[joint_pairs]"]);
    let model = borrow(
        &Gltf::figure(),
        &lender(),
        "retarget = 'always'\njoint_pairs.arm = 'mixamorig:Spine2'",
    )
    .unwrap();
    let turn = Quat::from_rotation_y(0.4) * Quat::from_rotation_x(0.3);
    let (_, found, _) =
        model.clip("reach").unwrap().pose(1.0).socket(0).unwrap().to_scale_rotation_translation();
    assert!(found.angle_between(turn) < 0.01);
}

#[test]
fn the_same_rig_is_copied_across_prefixes_units_up_axes_and_rest_poses() {
    let rig = |prefix: &str, unit: f32, up: Quat| {
        let mut gltf = Gltf::figure();
        let down = up.inverse();
        let hips = |z: f32| (down * Vec3::new(0.0, 0.5, z) / unit).to_array();
        gltf.json["nodes"][HIPS]["translation"] = json!(hips(0.0));
        gltf.json["nodes"][0] = json!({"name": "armature", "children": [HIPS], "rotation": up.to_array(), "scale": [unit, unit, unit]});
        gltf.json["nodes"][HIPS]["name"] = format!("{prefix}hips").into();
        gltf.json["nodes"][HIPS]["rotation"] = json!(down.to_array());
        gltf.json["nodes"][ARM]["name"] = format!("{prefix}arm").into();
        [ARM, HAND]
            .into_iter()
            .for_each(|node| gltf.json["nodes"][node]["translation"] = json!([0, 1.0 / unit, 0]));
        let clip = gltf.clip("wave");
        gltf.turn(clip, ARM, Vec3::Z, &[(0.0, 0.0), (2.0, 2.0)]);
        gltf.key(clip, HIPS, "rotation", &[(0.0, down.to_array())]);
        gltf.key(clip, ARM, "translation", &[(0.0, [0.0, 1.0 / unit, 0.0])]);
        gltf.key(clip, HIPS, "translation", &[(0.0, hips(0.0)), (2.0, hips(1.0))]);
        gltf
    };
    let model = rig("mixamorig:", 1.0, Quat::IDENTITY);
    let mut posed = rig("mixamorig:", 1.0, Quat::IDENTITY);
    posed.json["nodes"][ARM]["rotation"] = json!(Quat::from_rotation_x(1.0).to_array());
    posed.json["nodes"][BODY] = json!({});
    for (clips, note) in [
        (posed, None),
        (rig("mixamorig1:", 1.0, Quat::IDENTITY), Some("names")),
        (rig("", 0.01, Quat::IDENTITY), Some("0.01")),
        (rig("", 1.0, Quat::from_rotation_x(FRAC_PI_2)), Some("up axis")),
    ] {
        let baked = borrow(&model, &clips, "").unwrap();
        assert!(
            furthest(&positions(&baked, 1, 1.3), &positions(&baked, 0, 1.3)) < 1e-3,
            "{note:?}"
        );
        assert_eq!((baked.warnings().next(), baked.notes().len()), (None, note.iter().len()));
        std::iter::zip(baked.notes(), note)
            .for_each(|(found, part)| assert_says(found, &["copied", part]));
    }
}

#[test]
fn never_copies_tracks_and_always_retargets() {
    let same_names = Humanoid { thigh: 0.2, shin: 0.25, ..Humanoid::PLAIN };
    let height = |body, recipe| joint(&fitted(body, recipe), "crouch", 0.0, FOOT).y;
    assert!((height(&same_names, "") - 0.1).abs() < 0.005);
    assert!((height(&same_names, "retarget = 'never'") - 0.55).abs() < 0.005);
    assert_eq!(fitted(&Humanoid::PLAIN, "").notes().len(), 0);
    assert_says(
        fitted(&Humanoid::PLAIN, "retarget = 'always'").notes().next().unwrap(),
        &["retargeted"],
    );
}

#[test]
fn clip_files_come_from_a_folder_or_a_pattern_in_order_of_name() {
    let folder = Folder::new();
    let source = folder.write("art [new]/figure.glb", Gltf::figure().glb());
    for name in ["b", "a", "other", ".hidden"] {
        folder.write(&format!("art [new]/{name}.glb"), Gltf::waving().glb());
    }
    folder.write("art [new]/notes.txt", "");
    let names = |clips: &str| {
        let options =
            BakeOptions::new().clips_from(folder.path(clips)).name_clips_after_files(true);
        bake(&source, &options)
            .map(|model| Vec::from_iter(model.clips().map(|clip| clip.name().to_string())))
    };
    assert_eq!(names("art [new]").unwrap(), ["a", "b", "other"]);
    assert_eq!(names("art [new]/?.glb").unwrap(), ["a", "b"]);
    assert_says(names("art [new]/*.fbx").unwrap_err(), &["*.fbx", "no glTF or FBX file"]);
}

#[test]
fn an_editor_adds_a_file_and_chooses_renames_trims_and_pairs() {
    let folder = Folder::new();
    let source = folder.write("short.glb", SHORT.gltf().glb());
    let mut editor = RecipeEditor::open(&source, &BakeOptions::new()).unwrap();
    editor.add_clip_file(folder.write("clips/moves.glb", lender().glb())).unwrap();
    assert!(editor.source_clips().eq(["reach", "crouch", "walk"]));
    assert_eq!(editor.clip_files()[0].pair_of("calf_l"), Some("mixamorig:LeftLeg"));
    editor.set_skipped(0, true).unwrap();
    editor.rename_clip(0, "duck").unwrap();
    editor.set_trim(0, 0.2..0.7).unwrap();
    editor.set_name_clips_after_files(true).unwrap();
    editor.set_joint_pair(0, "head", Some("mixamorig:Neck")).unwrap();
    editor.set_joint_pair(0, "ball_l", None).unwrap();
    editor.set_scale(2.0).unwrap();
    editor.save().unwrap();
    assert_eq!(
        ["head", "ball_l"].map(|it| editor.clip_files()[0].pair_of(it)),
        [Some("mixamorig:Neck"), None]
    );

    let model = bake(&source, &BakeOptions::new()).unwrap();
    assert!(model.to_bytes() == editor.bake(&BakeOptions::new()).unwrap().to_bytes());
    assert!(model.clips().map(|clip| clip.name()).eq(["duck", "moves|walk"]));
    assert!((model.clip("duck").unwrap().duration() - 0.5).abs() < 1e-5);
    assert_says(editor.add_clip_file(folder.write("bad.glb", "no")).unwrap_err(), &["bad.glb"]);
    assert!(!editor.is_modified());
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn a_bought_walk_moves_another_packs_characters_like_its_own() {
    let library = corpus().join(CHARACTERS[11]);
    let walking = |source: &str, limbs: [&str; 6]| {
        let folder = Folder::new();
        let recipe = format!(
            "source = {:?}\nclips_from = {library:?}\nname_clips_after_files = true\nonly_listed_clips = true\nlevels.automatic = false\n\
             socket = {limbs:?}\nsocket_prefix = ''\nclip = {{ name = 'walk', from = 'AnimationLibrary_Godot_Standard|Walk_Loop' }}",
            corpus().join(source)
        );
        bake(folder.write("model.toml", recipe), &BakeOptions::new()).unwrap()
    };
    let original = walking(
        CHARACTERS[11],
        [
            "DEF-upper_arm.L",
            "DEF-forearm.L",
            "DEF-hand.L",
            "DEF-thigh.L",
            "DEF-shin.L",
            "DEF-foot.L",
        ],
    );
    for model in [
        walking(
            CHARACTERS[1],
            ["upperarm.l", "lowerarm.l", "wrist.l", "upperleg.l", "lowerleg.l", "foot.l"],
        ),
        walking(
            CHARACTERS[12],
            ["upperarm.l", "lowerarm.l", "hand.l", "thigh.l", "calf.l", "foot.l"],
        ),
    ] {
        for (from, seconds) in
            [0, 1, 3, 4].into_iter().flat_map(|it| odd_times(1.0, 9).map(move |time| (it, time)))
        {
            let degrees = bone(&model, "walk", seconds, from)
                .angle_between(bone(&original, "walk", seconds, from))
                .to_degrees();
            assert!(degrees < 15.0, "{}, bone {from}: {degrees}", model.name());
        }
    }
}
