//! An image is baked, or gives a warning or an error.

#![no_main]

use throng::bake::{BakeOptions, starter_recipe};
use throng_fuzz::{glb, write};

const JSON: &str = r#"{
    "asset": {"version": "2.0"},
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "materials": [{"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "textures": [{"source": 0}],
    "images": [{"uri": "image"}],
    "accessors": [{"bufferView": 0, "componentType": 5121, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 9}],
    "buffers": [{"byteLength": 9}]
}"#;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    write("image", input);
    let path = write("model.glb", &glb(JSON.as_bytes(), &[0, 0, 0, 1, 0, 0, 0, 1, 0]));
    if let Err(error) = starter_recipe(path, &BakeOptions::new().texture_size(64)) {
        assert!(error.to_string().contains("image 0"), "{error}");
    }
});
