//! Reusing what the last bake made.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::Vec3;
use serde_json::json;
use throng_asset::Model;
use throng_bake::{BakeCache, BakeOptions, RecipeEditor, RecipeEvent, Stage, bake};

use crate::support::*;

/// The waving figure as a textured, rippled sheet that has levels. Its arm spins a wand, which no
/// vertex follows.
fn banner(ripple: f32, shade: u8) -> Gltf {
    const CELLS: u16 = 8;
    let mut gltf = Gltf::waving();
    let grid =
        |count: u16| (0..count).flat_map(move |row| (0..count).map(move |column| [column, row]));
    let uvs = Vec::from_iter(grid(CELLS + 1).map(|at| at.map(|i| f32::from(i) / f32::from(CELLS))));
    let corners =
        Vec::from_iter(uvs.iter().map(|&[u, v]| [u - 0.5, 2.0 * v, ripple * (5.0 * u).sin()]));
    let indices = grid(CELLS).flat_map(|[column, row]| {
        [0, 1, CELLS + 2, 0, CELLS + 2, CELLS + 1].map(|step| row * (CELLS + 1) + column + step)
    });
    let indices = Vec::from_iter(indices);
    let attributes = json!({
        "POSITION": gltf.floats(&corners),
        "TEXCOORD_0": gltf.floats(&uvs),
        "JOINTS_0": gltf.accessor(&[0, 1, 0, 0].repeat(uvs.len()), 5121, uvs.len(), "VEC4"),
        "WEIGHTS_0": gltf.floats(&Vec::from_iter(uvs.iter().map(|&[_, v]| [1.0 - v, v, 0.0, 0.0]))),
    });
    let indices = gltf.accessor(bytemuck::cast_slice(&indices), 5123, indices.len(), "SCALAR");
    *gltf.primitive() = json!({"attributes": attributes, "indices": indices, "material": 0});
    gltf.embed_texture(&png(64, |x, y| [60 + x as u8, 40 + y as u8, shade, 255]));
    let wand = gltf.node(Some(HIPS), json!({"name": "wand"}));
    gltf.turn(0, wand, Vec3::X, &[(0.0, 0.0), (0.7, 3.0), (2.0, 0.0)]);
    gltf
}

/// The model, and whether its levels were built, which reports many steps.
fn watched(options: BakeOptions, bake: impl FnOnce(&BakeOptions) -> Model) -> (Model, bool) {
    let steps = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&steps);
    let model = bake(&options.on_progress(move |progress| {
        counted.fetch_add(usize::from(progress.stage() == Stage::Levels), Ordering::Relaxed);
    }));
    (model, steps.load(Ordering::Relaxed) > 2)
}

#[test]
fn events_sockets_and_loop_flags_reuse_the_levels_and_change_nothing_else() {
    let folder = Folder::new();
    let path = folder.write("banner.glb", banner(0.1, 90).glb());
    let mut editor = RecipeEditor::open(&path, &BakeOptions::new()).unwrap();
    let preview = |editor: &RecipeEditor| watched(BakeOptions::new(), |o| editor.bake(o).unwrap());
    let (first, was_built) = preview(&editor);
    assert!(was_built && first.levels().len() > 2);

    let edits: [fn(&mut RecipeEditor); 3] = [
        |editor| editor.add_event(0, &RecipeEvent::new("flap", 0.5)).unwrap(),
        |editor| editor.set_looping(0, true).unwrap(),
        |editor| editor.add_socket("wand").unwrap(),
    ];
    let mut last = first.clone();
    for edit in edits {
        edit(&mut editor);
        editor.save().unwrap();
        let (model, was_built) = preview(&editor.clone());
        assert!(!was_built && model.data() != last.data());
        assert!(model.data() == bake(&path, &BakeOptions::new()).unwrap().data());
        last = model;
    }
    assert!(last.data().meta.bones.len() > first.data().meta.bones.len());
}

#[test]
fn another_shape_texture_or_motion_is_baked_afresh() {
    let cache = BakeCache::new();
    let mut bowing = banner(0.2, 200);
    bowing.turn(0, HIPS, Vec3::X, &[(0.0, 0.0), (2.0, 1.0)]);
    for gltf in [banner(0.1, 90), banner(0.2, 90), banner(0.2, 200), bowing] {
        let options = BakeOptions::new().cache(&cache);
        let (model, was_built) = watched(options, |options| gltf.try_bake(options).unwrap());
        assert!(was_built && model.data() == gltf.bake().data());
    }
}
