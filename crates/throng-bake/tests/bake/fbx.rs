//! FBX, as a source and as a clip file.

use std::path::Path;

use glam::{Vec3, vec3};
use throng_asset::Model;
use throng_bake::{BakeOptions, bake, bake_bytes, input_files};

use crate::corpus::corpus;
use crate::support::*;

pub const FLAG: &str = include_str!("../fbx/flag.fbx");

fn flag(text: impl AsRef<[u8]>) -> Model {
    bake_bytes("flag.fbx", text.as_ref(), &BakeOptions::new()).unwrap()
}

/// As a share of the diagonal, whichever set the worst point is in.
fn gap(found: &[Vec3], expected: &[Vec3]) -> f32 {
    let (low, high) = expected
        .iter()
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    furthest(found, expected).max(furthest(expected, found)) / low.distance(high)
}

#[test]
fn skins_rigid_parts_and_shapes_are_in_metres_with_y_up_from_the_takes_start() {
    let model = flag(FLAG);
    assert!(model.parts().eq(["cloth", "knob"]));
    assert_eq!(model.clip("mixamo.com").unwrap().duration(), 1.0);
    for seconds in odd_times(1.0, 5) {
        let turn = glam::Quat::from_rotation_x(seconds * std::f32::consts::FRAC_PI_2);
        let top = [[0.0, 1.0], [0.5, 1.0], [0.1, 1.0], [0.0, 1.1]]
            .map(|[x, y]| Vec3::Y + turn * vec3(x, y, 0.0));
        let expected = [&top[..], &[Vec3::ZERO, vec3(0.5, 0.0, 0.3 * seconds)]].concat();
        assert!(gap(&positions(&model, 0, seconds), &expected) < 0.005, "{seconds}");
    }
}

#[test]
fn a_socket_is_not_scaled_by_the_files_unit() {
    let model = bake_bytes("flag.fbx", FLAG.as_bytes(), &BakeOptions::new().socket("top")).unwrap();
    let (scale, _, position) = model.rest_pose().socket(0).unwrap().to_scale_rotation_translation();
    assert_near(scale, [1.0; 3], 1e-3);
    assert_near(position, [0.0, 1.0, 0.0], 1e-3);
}

#[test]
fn a_file_saved_on_windows_bakes_the_same() {
    let saved = format!("\u{feff}{}", FLAG.replace('\n', "\r\n"));
    assert!(flag(saved).data() == flag(FLAG).data());
}

#[test]
fn an_image_is_found_whatever_the_artists_path() {
    assert_warns(&flag(FLAG), &["Linen.png"]);
    for place in ["Linen.png", "linen.PNG", "maps/Linen.png", "Textures/Linen.png"] {
        let folder = Folder::new();
        let image = folder.write(place, png(4, |_, _| [255, 0, 0, 255]));
        let source = folder.write("flag.fbx", FLAG);
        let model = bake(&source, &BakeOptions::new()).unwrap();
        assert_eq!(
            (model.warnings().next(), model.data().vertices[0].color),
            (None, [255, 0, 0, 255]),
            "{place}"
        );
        assert!(input_files(source, &BakeOptions::new()).contains(&image), "{place}");
    }
}

#[test]
fn takes_of_one_name_are_named_after_their_files() {
    let folder = Folder::new();
    let source = folder.write("flag.fbx", FLAG);
    folder.write("clips/Droop.fbx", FLAG.replace("a: 0,90", "a: 0,-90"));
    folder.write("clips/Wave.FBX", FLAG);
    let options = BakeOptions::new().clips_from(folder.path("clips"));
    assert_warns(
        &bake(&source, &options).unwrap(),
        &["\"mixamo.com\"", "--name-clips-after-files"],
    );

    let model = bake(&source, &options.name_clips_after_files(true)).unwrap();
    assert!(model.clips().map(|clip| clip.name()).eq(["mixamo.com", "Droop", "Wave"]));
    let [own, droop, wave] = [0, 1, 2].map(|clip| positions(&model, clip, 1.0));
    assert!(gap(&wave, &own) < 0.005 && furthest(&[vec3(0.0, 1.0, -1.0)], &droop) < 0.01);
}

#[test]
fn a_joint_that_ignores_its_parents_scale_does_so_under_a_clip_file_too() {
    let rig = FLAG.replace("\"Model::top\", \"LimbNode\" {\n\t\tProperties70:  {", "\"Model::top\", \"LimbNode\" {\nProperties70: {\nP: \"InheritType\", \"enum\", \"\", \"\",2");
    let stretch = rig
        .replace("52,22, \"Lcl Rotation\"", "52,21, \"Lcl Scaling\"")
        .replace("d|X", "d|Z")
        .replace("a: 0,90", "a: 1,3");
    let folder = Folder::new();
    let options = BakeOptions::new().clips_from(folder.write("stretch.fbx", &stretch));
    let borrowing = bake(folder.write("flag.fbx", rig), &options).unwrap();
    assert_eq!(borrowing.notes().len(), 0);
    for (model, clip) in [(flag(stretch), 0), (borrowing, 1)] {
        assert!(
            furthest(&[vec3(0.5, 3.0, 0.0), vec3(0.0, 3.1, 0.0)], &positions(&model, clip, 0.5))
                < 0.01
        );
    }
}

#[test]
fn faults_are_named() {
    for (text, cause) in [
        (FLAG.replace("a: 0,1,2,-4", "a: 0,1,9,-4"), "not valid FBX"),
        (FLAG.replace("a: 0,0,0,50", "a: 1e300,0,0,50"), "\"cloth\""),
        (FLAG.replace("\"\",92372316000", "\"\",923723160000000"), "the limit is"),
        (FLAG[..FLAG.len() / 2].into(), "flag.fbx"),
    ] {
        let error = bake_bytes("flag.fbx", text.as_bytes(), &BakeOptions::new()).unwrap_err();
        assert_says(error, &["flag.fbx", cause]);
    }
}

fn full_detail(path: &Path) -> Model {
    let folder = Folder::new();
    let recipe = folder.write("model.toml", format!("source = {path:?}\nlevels.automatic = false"));
    bake(recipe, &BakeOptions::new()).unwrap()
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn exports_are_posed_as_their_tools_pose_them() {
    let read_obj = |path| {
        let text = std::fs::read_to_string(path).unwrap();
        let point = |line: &str| {
            Vec3::from_slice(&Vec::from_iter(line.split_whitespace().flat_map(str::parse)))
        };
        Vec::from_iter(
            text.lines().filter_map(|line| line.strip_prefix("v ")).map(|line| 0.01 * point(line)),
        )
    };
    for (folder, stem, file, reference, clip, frame) in [
        ("maya-kenney", "maya_kenney_character", "7700_binary", "9", 0, 9.0),
        ("maya-game-sausage", "maya_game_sausage", "7500_binary_combined", "spin_7", 1, 7.0),
        ("maya-game-sausage", "maya_game_sausage", "6100_ascii_combined", "deform_8", 2, 8.0),
        ("blend-shapes", "maya_blend_inbetween", "7500_ascii", "65", 0, 64.0),
    ] {
        let folder = corpus().join("../fbx").join(folder);
        let found =
            positions(&full_detail(&folder.join(format!("{stem}_{file}.fbx"))), clip, frame / 24.0);
        let gap = gap(&found, &read_obj(folder.join(format!("{stem}_{reference}.obj"))));
        assert!(gap < 0.006, "{stem}_{file}: {gap}");
    }
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn exports_match_their_gltf_twins_and_dual_quaternions_warn() {
    let folder = corpus().join("../fbx");
    let [fbx, gltf] = ["fbx", "glb"].map(|kind| {
        let model =
            full_detail(&folder.join(format!("kaykit-knight-2/Rig_Medium_MovementBasic.{kind}")));
        let jump = model.clips().find(|clip| clip.name().ends_with("Jump_Full_Long")).unwrap();
        jump.pose(1.0).positions(0).unwrap()
    });
    assert!(gap(&fbx, &gltf) < 0.006);
    let twisted = full_detail(&folder.join("maya-dual-quaternion/maya_dq_weights_7500_binary.fbx"));
    assert_warns(&twisted, &["dual-quaternion"]);
}
