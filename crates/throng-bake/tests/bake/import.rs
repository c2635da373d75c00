//! Geometry, bones, levels and events from well-formed files.

use glam::{Mat4, Quat, Vec3};
use serde_json::json;
use throng_asset::Model;
use throng_asset::data::FrameSample;
use throng_bake::{BakeOptions, bake_bytes};

use crate::frames::assert_consistent;
use crate::support::*;

fn rest(model: &Model) -> Vec<Vec3> {
    model.rest_pose().positions(0).unwrap()
}

#[test]
fn a_rigid_part_shares_the_bone_of_its_joint_and_sits_on_it_in_bind_space() {
    let mut gltf = Gltf::waving();
    gltf.json["nodes"][ARM]["rotation"] = json!(Quat::from_rotation_x(1.0).to_array());
    gltf.node(Some(HAND), json!({"name": "body", "mesh": 0, "scale": [1, 0.1, 1]}));
    let model = gltf.bake();
    assert_eq!(model.joint_count(), 2);
    assert_eq!(Vec::from_iter(model.parts()), ["body", "body.2"]);
    let data = model.data();
    let part = |part| {
        let vertices = data.level_vertices(&data.meta.levels[0]).iter();
        Vec::from_iter(
            vertices.filter(|vertex| vertex.part == part).map(|vertex| vertex.bind_position()),
        )
    };
    // The armature, and so the prop, comes first in the scene.
    let [prop, body] = [part(0), part(1)].map(|mut points| {
        points.sort_by(|a, b| a.y.total_cmp(&b.y));
        points
    });
    assert!(furthest(&body[4..], &prop[..2]) < 1e-3, "the prop's foot is not on the body's top");
    assert_consistent(&model);
}

#[test]
fn skins_that_differ_by_one_transform_share_bones() {
    let mut gltf = Gltf::waving();
    let common = Mat4::from_scale_rotation_translation(
        Vec3::splat(0.5),
        Quat::from_rotation_y(1.0),
        Vec3::X,
    );
    let binds = gltf.floats(
        &[0.0, -1.0].map(|y| (Mat4::from_translation(Vec3::Y * y) * common).to_cols_array()),
    );
    let skin = gltf.push("skins", json!({"joints": [HIPS, ARM], "inverseBindMatrices": binds}));
    gltf.node(None, json!({"mesh": 0, "skin": skin}));
    let model = gltf.bake();
    assert_eq!(model.joint_count(), 2);
    assert!(furthest(&[common.transform_point3(Vec3::new(0.25, 2.0, 0.0))], &rest(&model)) < 2e-3);
}

#[test]
fn skins_that_weight_different_joints_are_assembled_as_they_were_bound() {
    let mut gltf = Gltf::waving();
    gltf.json["nodes"][ARM]["rotation"] = json!(Quat::from_rotation_z(1.0).to_array());
    let mut wing = gltf.primitive().clone();
    gltf.primitive()["attributes"]["WEIGHTS_0"] = gltf.floats(&[[1.0, 0.0, 0.0, 0.0]; 6]).into();
    wing["attributes"]["WEIGHTS_0"] = gltf.floats(&[[0.0, 1.0, 0.0, 0.0]; 6]).into();
    let mesh = gltf.push("meshes", json!({"primitives": [wing]}));
    let skin = gltf.push("skins", gltf.json["skins"][0].clone());
    gltf.node(None, json!({"mesh": mesh, "skin": skin}));
    let model = gltf.bake();
    let bound =
        Vec::from_iter(model.data().vertices[..12].iter().map(|vertex| vertex.bind_position()));
    assert!(furthest(&bound[6..], &bound[..6]) < 1e-4);
}

#[test]
fn tracks_that_repeat_the_rest_pose_make_no_keys() {
    let mut gltf = Gltf::figure();
    let clip = gltf.clip("still");
    gltf.key(clip, ARM, "translation", &[(0.0, [0.0, 1.0, 0.0]), (1.0, [0.0, 1.0, 1e-7])]);
    let model = gltf.bake();
    assert_eq!((model.joint_count(), model.sizes().track_bytes), (2, 0));
    assert_eq!(model.data().meta.clips[0].duration, 1.0);
}

#[test]
fn mirrored_and_sheared_parts_keep_their_faces_and_normals_outwards() {
    let shear = [1.0, 0.0, 0.0, 0.0, 0.7, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 5.0, 0.0, 0.0, 1.0];
    let mut gltf = Gltf::figure();
    gltf.node(Some(ARM), json!({"mesh": 0, "scale": [-1, 1, 1]}));
    gltf.node(None, json!({"mesh": 0, "matrix": shear}));
    let flat = gltf.bake();
    gltf.primitive()["attributes"]["NORMAL"] = gltf.floats(&[[0.0, 0.0, 1.0]; 6]).into();
    for model in [flat, gltf.bake()] {
        let (data, posed) = (model.data(), rest(&model));
        let level = &data.meta.levels[0];
        for triangle in data.level_triangles(level) {
            let [a, b, c] = triangle.map(|index| posed[index as usize]);
            assert!((b - a).cross(c - a).z > 0.0);
        }
        let bones = data.model_from_bind(&[(FrameSample::REST, 1.0)]);
        for vertex in data.level_vertices(level) {
            let normal = bones[usize::from(vertex.bones[0])].transform_vector3(vertex.normal());
            assert_near(normal.normalize(), [0.0, 0.0, 1.0], 0.01);
        }
        assert!(furthest(&[Vec3::new(6.65, 2.0, 0.0)], &posed) < 5e-3);
    }
}

#[test]
fn a_part_that_is_scaled_away_at_rest_keeps_its_shape() {
    for hidden in [0.0, 1e-5] {
        let mut gltf = Gltf::figure();
        let prop = gltf.node(Some(HAND), json!({"mesh": 0, "scale": [hidden, hidden, hidden]}));
        gltf.node(Some(HAND), json!({"name": "AP_never", "mesh": 0, "scale": [0, 0, 0]}));
        let clip = gltf.clip("draw");
        gltf.key(clip, prop, "scale", &[(0.0, [hidden; 3]), (1.0, [1.0; 3])]);
        let model = gltf.bake();
        assert!(furthest(&[Vec3::new(0.25, 4.0, 0.0)], &positions(&model, 0, 1.0)) < 3e-3);
        assert!(rest(&model).iter().all(|point| point.y < 2.01));
    }
}

#[test]
fn size_and_distance_from_the_origin_cost_no_accuracy() {
    for (scale, offset) in [(1e-4, 0.0), (1e4, 0.0), (1.0, 5000.0)] {
        let mut gltf = Gltf::waving();
        gltf.json["nodes"][0]["scale"] = json!([scale, scale, scale]);
        gltf.json["nodes"][0]["translation"] = json!([offset, 0, 0]);
        let model = gltf.bake();
        let tip = Vec3::Y + Quat::from_rotation_z(0.7) * Vec3::new(0.25, 1.0, 0.0);
        let error = furthest(&[tip * scale + Vec3::X * offset], &positions(&model, 0, 0.7));
        assert!(
            error <= 0.005 * model.data().meta.diagonal() && model.max_error() <= 0.005,
            "{scale}"
        );
    }
}

#[test]
fn loose_triangles_are_welded() {
    let mut gltf = Gltf::figure();
    let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    *gltf.primitive() =
        json!({"attributes": {"POSITION": gltf.floats(&corners.map(|[x, y]| [x, y, 0.0]))}});
    assert_eq!(rest(&gltf.bake()).len(), 4);
}

#[test]
fn both_meshopt_extensions_decode_with_their_filter() {
    let plain = Gltf::figure();
    // With the exponential filter, a word is a power of two in its top byte times the rest.
    let word = |quarters: i32| (-2_i32 << 24 | quarters & 0xff_ffff) as u32;
    let positions = [0, 4, 8].map(|y| [[-1, y, 0].map(word), [1, y, 0].map(word)]).concat();
    let packed = meshopt::encode_vertex_buffer(&positions).unwrap();
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let mut gltf = plain.clone();
        let view = gltf.view(&packed);
        let mut settings = gltf.json["bufferViews"][view].clone();
        for (key, value) in [
            ("byteStride", json!(12)),
            ("count", json!(6)),
            ("mode", json!("ATTRIBUTES")),
            ("filter", json!("EXPONENTIAL")),
        ] {
            settings[key] = value;
        }
        gltf.json["bufferViews"][0] =
            json!({"buffer": 1, "byteLength": 72, "extensions": {extension: settings}});
        gltf.json["extensionsRequired"] = json!([extension]);
        assert_eq!(gltf.bake().data(), plain.bake().data());

        gltf.json["bufferViews"][0]["extensions"][extension]["byteLength"] = json!(20);
        assert_says(gltf.try_bake(&BakeOptions::new()).unwrap_err(), &["meshopt data is damaged"]);
    }
}

#[test]
fn json_as_other_programs_write_it_bakes_the_same() {
    let gltf = Gltf::waving();
    let text = gltf.embedded_text();
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let loose = text.replace("\"mesh\":0", "\"mesh\":0.0,\"children\":null,\r\n\"camera\":7");
    for bytes in [text.as_bytes(), format!("\u{feff}\n{text}").as_bytes(), &utf16, loose.as_bytes()]
    {
        assert_eq!(
            bake_bytes("figure.gltf", bytes, &BakeOptions::new()).unwrap().data(),
            gltf.bake().data()
        );
    }
}

#[test]
fn what_is_not_baked_is_named_once() {
    let mut gltf = Gltf::waving();
    gltf.json["extensionsUsed"] = json!(["KHR_lights_punctual", "KHR_texture_transform"]);
    let lines =
        gltf.push("meshes", json!({"primitives": [{"attributes": {"POSITION": 0}, "mode": 1}]}));
    gltf.node(None, json!({"name": "whip", "mesh": lines}));
    let model = gltf.bake();
    assert_eq!(model.warnings().len(), 2);
    assert_warns(&model, &["KHR_lights_punctual", "\"whip\""]);
}

#[test]
fn events_come_from_extras_in_order_and_bad_ones_warn() {
    let events = json!([
        {"name": "hit", "time": 2.0004, "int": -3, "float": 1.5, "string": "left"},
        {"name": "step", "time": 0},
        {"name": "late", "time": 60},
        {"name": "untimed"},
    ]);
    for written in [events.clone(), events.to_string().into()] {
        let mut gltf = Gltf::waving();
        gltf.json["animations"][0]["extras"] = json!({"events": written, "loop": true});
        let model = gltf.bake();
        let clip = &model.data().meta.clips[0];
        let found = clip.events.iter().map(|e| (&*e.name, e.time, e.int, e.float, &*e.string));
        assert_eq!(
            Vec::from_iter(found),
            [("step", 0.0, 0, 0.0, ""), ("hit", 2.0, -3, 1.5, "left")]
        );
        assert!(clip.looping);
        assert_warns(&model, &["\"late\" at 60 s", "missing field `time`"]);
    }
}

/// The figure, with a second mesh of one triangle.
fn with_coarse_mesh() -> Gltf {
    let mut gltf = Gltf::waving();
    let mut primitive = gltf.primitive().clone();
    primitive["indices"] = gltf.accessor(&[0, 1, 5], 5121, 3, "SCALAR").into();
    gltf.push("meshes", json!({"primitives": [primitive]}));
    gltf
}

fn artist_levels(model: &Model) -> Vec<(usize, Option<f32>)> {
    model
        .data()
        .meta
        .levels
        .iter()
        .map(|level| (level.triangle_count(), level.screen_share))
        .collect()
}

#[test]
fn meshes_named_as_levels_become_levels() {
    let mut gltf = with_coarse_mesh();
    gltf.node(None, json!({"name": "body_LOD1", "mesh": 1, "skin": 0}));
    let model = gltf.bake_recipe("levels = { automatic = false, screen_shares = [0.2] }");
    assert_eq!(artist_levels(&model), [(4, None), (1, Some(0.2))]);
    assert_eq!(Vec::from_iter(model.parts()), ["body"]);
    assert_eq!(
        artist_levels(&gltf.bake_recipe("levels = { automatic = false, artist = false }")),
        [(4, None)]
    );
}

#[test]
fn an_msft_lod_alternative_replaces_a_whole_tree() {
    let mut gltf = with_coarse_mesh();
    gltf.node(Some(BODY), json!({"name": "belt", "mesh": 0, "skin": 0}));
    gltf.node(None, json!({"name": "hat", "mesh": 1}));
    let coarse = gltf.push("nodes", json!({"name": "far", "mesh": 1, "skin": 0}));
    gltf.json["nodes"][BODY]["extensions"] = json!({"MSFT_lod": {"ids": [coarse]}});
    gltf.json["nodes"][BODY]["extras"] = json!({"MSFT_screencoverage": [0.3, 0.01]});
    let model = gltf.bake_recipe("levels.automatic = false");
    assert_eq!(artist_levels(&model), [(9, None), (2, Some(0.3))]);
    assert_eq!(Vec::from_iter(model.parts()), ["body", "belt", "hat"]);
}
