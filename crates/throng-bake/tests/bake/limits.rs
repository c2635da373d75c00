//! Small files that ask for a great deal are refused before they get it.

use serde_json::json;
use throng_bake::{BakeErrorKind, BakeOptions, bake, bake_bytes};

use crate::support::*;

#[track_caller]
fn assert_too_large(gltf: &Gltf, options: &BakeOptions, cause: &str) {
    let error = gltf.try_bake(options).unwrap_err();
    assert!(matches!(error.kind(), BakeErrorKind::TooLarge(_)), "{error}");
    assert_says(error, &["figure.glb", cause]);
}

#[test]
fn accessors_without_data_are_counted_before_they_are_filled() {
    let zeros = |shape: &str| json!({"componentType": 5126, "type": shape, "count": 30_000_000});
    for (pointer, shape, cause) in [
        ("/meshes/0/primitives/0/attributes/POSITION", "VEC3", "30000000 vertices"),
        ("/meshes/0/primitives/0/indices", "SCALAR", "30000000 indices"),
        ("/animations/0/samplers/0/input", "SCALAR", "30000000 keys"),
    ] {
        let mut gltf = Gltf::waving();
        gltf.primitive()["indices"] = json!(null);
        *gltf.json.pointer_mut(pointer).unwrap() = gltf.push("accessors", zeros(shape)).into();
        assert_too_large(&gltf, &BakeOptions::new(), cause);
    }
}

#[test]
fn each_use_of_a_mesh_counts_even_if_it_is_empty() {
    let mut gltf = Gltf::figure();
    let mesh = gltf.push("meshes", json!({"primitives": vec![json!({}); 1001]}));
    (0..1000).for_each(|_| _ = gltf.node(None, json!({"mesh": mesh})));
    assert_too_large(&gltf, &BakeOptions::new(), "primitives");
}

#[test]
fn json_that_would_swell_in_memory_is_not_parsed() {
    let text = format!(r#"{{"asset": {{}}, "materials": [{}{{}}]}}"#, "{},".repeat(2_000_000));
    let error = bake_bytes("swollen.gltf", text.as_bytes(), &BakeOptions::new()).unwrap_err();
    assert_says(error, &["swollen.gltf", "over the limit"]);
}

#[test]
fn images_are_counted_by_their_headers() {
    let mut header = include_bytes!("../images/uastc.ktx2").to_vec();
    let mut with_side = |side: u32, count: usize| {
        header[20..28].copy_from_slice(&side.to_le_bytes().repeat(2));
        let mut gltf = Gltf::figure();
        for _ in 0..count {
            gltf.embed_texture(&header);
            gltf.push("materials", gltf.json["materials"][0].clone());
        }
        gltf
    };
    assert_too_large(&with_side(16_385, 1), &BakeOptions::new(), "16384 a side");
    assert_too_large(&with_side(16_384, 9), &BakeOptions::new(), "pixels in images");
}

#[test]
fn a_fixed_rate_that_needs_too_many_frames_is_refused_at_once() {
    let mut gltf = Gltf::waving();
    gltf.key(0, HIPS, "translation", &[(0.0, [0.0; 3]), (14_000.0, [1.0; 3])]);
    assert_too_large(&gltf, &BakeOptions::new().fps(1000.0), "bone matrices");
}

#[test]
fn a_huge_file_is_not_read() {
    let folder = Folder::new();
    for (name, limit) in [("huge.glb", "1024 MiB"), ("huge.toml", "4 MiB")] {
        std::fs::File::create(folder.path(name)).unwrap().set_len((1 << 30) + 1).unwrap();
        assert_says(bake(folder.path(name), &BakeOptions::new()).unwrap_err(), &[name, limit]);
    }
}
