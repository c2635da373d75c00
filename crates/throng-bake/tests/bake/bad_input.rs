//! Damaged and impossible files give an error that names the cause, and never a panic.

use serde_json::{Value, json};
use throng_bake::{BakeErrorKind, BakeOptions, bake_bytes};

use crate::support::*;

/// A document with one value of its JSON replaced or added.
fn changed(mut gltf: Gltf, pointer: &str, value: Value) -> Gltf {
    let mut place = &mut gltf.json;
    for key in pointer.split('/').skip(1) {
        place = match key.parse::<usize>() {
            Ok(index) => &mut place[index],
            Err(_) => &mut place[key],
        };
    }
    *place = value;
    gltf
}

#[test]
fn each_fault_is_named() {
    let faults = [
        ("/asset/version", json!("1.0"), "export it as glTF 2.0"),
        ("/extensionsRequired", json!(["ACME_teleport"]), "\"ACME_teleport\""),
        ("/scene", json!(3), "scene 3 does not exist"),
        ("/scenes/0/nodes", json!([0]), "no triangles"),
        ("/nodes/3/children", json!([0]), "cycle"),
        ("/nodes/4/children", json!([2]), "child of both"),
        ("/nodes/4/children", json!([9]), "node 9 does not exist"),
        ("/nodes/1/rotation", json!([0, 0, 0, 0]), "quaternion of no length"),
        ("/nodes/1/scale", json!([1e300, 1, 1]), "out of range"),
        ("/nodes/1/scale", json!("big"), "not valid glTF"),
        ("/skins/0/joints", json!([1]), "follows joint 1"),
        ("/skins/0/joints", json!([1, 2, 3]), "2 inverse bind matrices for 3 joints"),
        ("/accessors/0/count", json!(7), "past the end of buffer view 0"),
        ("/accessors/0/type", json!("VEC2"), "where VEC3 is needed"),
        ("/accessors/1/count", json!(5), "5 values for 6 vertices"),
        (
            "/accessors/0",
            json!({"componentType": 5126, "type": "VEC3", "count": 4_000_000_000_u64}),
            "over the limit",
        ),
        ("/bufferViews/0/byteLength", json!(u64::MAX), "runs past"),
        ("/meshes/0/primitives/0/material", json!(1), "material 1 does not exist"),
        (
            "/animations/0/samplers/0/interpolation",
            json!("CUBICSPLINE"),
            "2 values for 2 CUBICSPLINE keys",
        ),
        ("/animations/0/channels/0/target/node", json!(50), "clip \"wave\": node 50"),
    ];
    for (pointer, value, cause) in faults {
        let error =
            changed(Gltf::waving(), pointer, value).try_bake(&BakeOptions::new()).unwrap_err();
        assert_says(error, &["figure.glb: ", cause]);
    }
}

#[test]
fn impossible_numbers_are_named() {
    let with_keys = |path: &str, keys: &[(f32, [f32; 3])]| {
        let mut gltf = Gltf::waving();
        gltf.key(0, ARM, path, keys);
        gltf.try_bake(&BakeOptions::new()).unwrap_err()
    };
    assert_says(with_keys("scale", &[(0.0, [f32::NAN; 3])]), &["\"wave\"", "NaN"]);
    assert_says(with_keys("scale", &[(1.0, [1.0; 3]), (0.5, [1.0; 3])]), &["go backwards"]);
    assert_says(with_keys("scale", &[(1e9, [1.0; 3])]), &["the limit is"]);
    assert_says(with_keys("translation", &[(0.0, [1e9; 3])]), &["\"wave\"", "half-float range"]);

    let mut gltf = Gltf::figure();
    gltf.primitive()["indices"] = gltf.accessor(&[0, 1, 6], 5121, 3, "SCALAR").into();
    assert_says(gltf.try_bake(&BakeOptions::new()).unwrap_err(), &["\"body\"", "index 6"]);
}

#[test]
fn other_formats_say_how_to_convert_them() {
    for bytes in [&b"BLENDER-v402"[..], b"v 0 0 0\n"] {
        assert_says(
            bake_bytes("model", bytes, &BakeOptions::new()).unwrap_err(),
            &["Export > glTF 2.0"],
        );
    }
}

#[test]
fn every_truncation_is_an_error() {
    for bytes in [Gltf::waving().glb(), Gltf::waving().embedded_text().into_bytes()] {
        for length in 0..bytes.len() {
            let error = bake_bytes("cut.glb", &bytes[..length], &BakeOptions::new()).unwrap_err();
            assert!(matches!(error.kind(), BakeErrorKind::Invalid(_)), "{error}");
        }
    }
}

/// The figure with something of everything that holds a number.
fn elaborate() -> Gltf {
    let mut gltf = Gltf::waving();
    gltf.embed_texture(&png(2, |x, _| [x as u8 * 200; 4]));
    let matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
    let prop = gltf.node(Some(HAND), json!({"mesh": 0, "matrix": matrix, "weights": [0.5]}));
    gltf.primitive()["targets"] = json!([{"POSITION": 0}]);
    let indices = json!({"bufferView": 2, "componentType": 5121});
    gltf.json["accessors"][1]["sparse"] =
        json!({"count": 2, "indices": indices, "values": {"bufferView": 0}});
    gltf.key(0, prop, "scale", &[(0.0, [1.0; 3]), (1.0, [2.0; 3])])["interpolation"] =
        json!("STEP");
    let output = gltf.floats(&[[0.0, 0.1, 0.0]; 6]);
    let cubic = gltf.key(0, HIPS, "translation", &[(0.0, [0.0; 3]), (1.0, [0.0; 3])]);
    (cubic["output"], cubic["interpolation"]) = (output.into(), "CUBICSPLINE".into());
    gltf
}

/// A model that bakes has passed the loader's checks, so either outcome is sound if it is explained.
fn assert_bakes_or_explains(gltf: &Gltf, what: &str) {
    let recipe =
        "levels.max_levels = 2\nclip = [{ from = 0, root_motion.turn = true }, { from = 0 }]";
    let outcome = std::panic::catch_unwind(|| {
        gltf.try_recipe(recipe).map(drop).map_err(|error| error.to_string())
    });
    if let Err(message) = outcome.unwrap_or_else(|_| panic!("{what} panics")) {
        assert_says(&message, &["figure."]);
    }
}

fn number_pointers(value: &Value, at: String) -> Vec<String> {
    match value {
        Value::Number(_) => vec![at],
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(i, item)| number_pointers(item, format!("{at}/{i}")))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, field)| number_pointers(field, format!("{at}/{key}")))
            .collect(),
        _ => Vec::new(),
    }
}

#[test]
fn no_number_in_the_json_causes_a_panic() {
    let gltf = elaborate();
    assert!(gltf.bake().max_error() <= 0.005);
    for pointer in number_pointers(&gltf.json, String::new()) {
        for value in [json!(0), json!(3), json!(u64::MAX), json!(-1e-30), json!(3e38)] {
            let what = format!("{pointer} = {value}");
            assert_bakes_or_explains(&changed(gltf.clone(), &pointer, value), &what);
        }
    }
}

#[test]
fn no_number_in_the_buffer_causes_a_panic() {
    let gltf = elaborate();
    for at in (0..gltf.binary.len()).step_by(4) {
        for value in [0.0, -1e-42, -3e38, f32::INFINITY] {
            let mut damaged = gltf.clone();
            damaged.binary[at..at + 4].copy_from_slice(&f32::to_le_bytes(value));
            assert_bakes_or_explains(&damaged, &format!("byte {at} = {value}"));
        }
    }
}
