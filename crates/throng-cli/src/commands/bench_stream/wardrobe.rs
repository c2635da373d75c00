//! Bakes the built-in soldier many times, each with a texture of its own.

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde_json::{Value, json};
use throng::bake::{BakeOptions, bake};
use throng::glam::{Vec2, Vec3};
use throng::{Model, builtin};

use crate::commands::timing::random_share;

/// The file's own, and its first chunk's.
const GLB_HEADER_BYTES: usize = 20;

pub fn painted_soldiers(count: u32, texture_side: u32) -> Result<Vec<Model>> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let (soldier, materials) = with_uvs(builtin::SOLDIER).context("the soldier has changed")?;
    std::fs::write(folder.path().join("soldier.glb"), &soldier)?;
    let paint = |index: u32| {
        pattern(index, texture_side).save(folder.path().join(format!("{index}.png")))?;
        let entry =
            |name: &Value| format!("[[material]]\nname = {name}\ntexture = '{index}.png'\n");
        let recipe =
            format!("source = 'soldier.glb'\n{}", String::from_iter(materials.iter().map(entry)));
        let path = folder.path().join(format!("{index}.toml"));
        std::fs::write(&path, recipe.as_bytes())?;
        Ok(bake(path, &BakeOptions::new())?)
    };
    (0..count).into_par_iter().map(paint).collect()
}

/// Bands of colour, in a direction and hues that follow from the index.
fn pattern(index: u32, side: u32) -> image::RgbImage {
    let random = |salt: u32| random_share(index, salt);
    let across = Vec2::from_angle(7.0 * random(0)) * 30.0 / side as f32;
    let phases = 7.0 * Vec3::new(random(1), random(2), random(3));
    image::RgbImage::from_fn(side, side, |x, y| {
        let angles = phases + across.dot(Vec2::new(x as f32, y as f32));
        angles.to_array().map(|angle| (190.0 + 65.0 * angle.sin()) as u8).into()
    })
}

/// A `.glb` file whose vertices' X and Y serve as UVs too, and the names of its materials.
fn with_uvs(glb: &[u8]) -> Option<(Vec<u8>, Vec<Value>)> {
    let json_bytes = u32::from_le_bytes(*glb.get(12..)?.first_chunk()?) as usize;
    let (text, binary_chunk) = glb.get(GLB_HEADER_BYTES..)?.split_at_checked(json_bytes)?;
    let mut gltf: Value = serde_json::from_slice(text).ok()?;
    let mut meshes = gltf["meshes"].take();
    for mesh in meshes.as_array_mut()? {
        for primitive in mesh["primitives"].as_array_mut()? {
            let attributes = &mut primitive["attributes"];
            let mut uvs = gltf["accessors"][attributes["POSITION"].as_u64()? as usize].clone();
            uvs.as_object_mut()?.retain(|key, _| key != "min" && key != "max");
            uvs["type"] = json!("VEC2");
            gltf["bufferViews"][uvs["bufferView"].as_u64()? as usize]["byteStride"] = json!(12);
            let accessors = gltf["accessors"].as_array_mut()?;
            attributes["TEXCOORD_0"] = json!(accessors.len());
            accessors.push(uvs);
        }
    }
    gltf["meshes"] = meshes;

    let mut text = gltf.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [total, length] = [GLB_HEADER_BYTES + text.len() + binary_chunk.len(), text.len()]
        .map(|bytes| (bytes as u32).to_le_bytes());
    let names = gltf["materials"].as_array()?.iter().map(|material| material["name"].clone());
    Some(([&glb[..8], &total, &length, b"JSON", &text, binary_chunk].concat(), names.collect()))
}
