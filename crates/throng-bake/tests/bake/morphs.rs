//! Morph targets: what is baked of them, and how exactly.

use glam::{Quat, Vec3, vec3};
use serde_json::json;
use throng_asset::Model;

use crate::support::*;

/// The waving figure, whose top also bulges along +Z and back. `lean` is never animated.
fn bulging() -> Gltf {
    let mut gltf = Gltf::waving();
    let targets = [[0.0, 0.0, 1.0], [0.5, 0.0, 0.0]].map(
        |top| json!({"POSITION": gltf.floats(&[[0.0; 3], [0.0; 3], [0.0; 3], [0.0; 3], top, top])}),
    );
    gltf.primitive()["targets"] = json!(targets);
    gltf.json["meshes"][0]["extras"] = json!({"targetNames": ["bulge", "lean"]});
    let weights = gltf.floats(&[0.0, 0.0, 1.0, 0.0, 0.0, 0.0].map(|it| [it]));
    gltf.key(0, BODY, "weights", &[(0.0, [0.0]), (0.7, [0.0]), (2.0, [0.0])])["output"] =
        weights.into();
    gltf
}

#[test]
fn weights_move_vertices_before_the_bones_do_and_count_in_error_and_bounds() {
    for recipe in ["", "fps = 1"] {
        let model = Model::from_bytes(&bulging().bake_recipe(recipe).to_bytes()).unwrap();
        let miss = |seconds: f32| {
            let weight = (seconds / 0.7).min((2.0 - seconds) / 1.3);
            let corner = Vec3::Y + Quat::from_rotation_z(seconds) * vec3(0.25, 1.0, weight);
            furthest(&[corner], &positions(&model, 0, seconds)) / model.bounds().diagonal()
        };
        let worst = odd_times(2.0, 50).chain([0.7]).map(miss).fold(0.0, f32::max);
        assert!(
            worst <= model.max_error() && (model.max_error() <= 0.005) == recipe.is_empty(),
            "{worst}"
        );
        assert!(model.clip_at(0).unwrap().bounds().max.z > 0.75);
    }
}

#[test]
fn only_targets_that_are_animated_or_settable_are_baked() {
    let counts = |gltf: Gltf, recipe| {
        let model = gltf.bake_recipe(recipe);
        (model.data().meta.morphs.len(), Vec::from_iter(model.settable_morphs().map(String::from)))
    };
    assert_eq!(counts(bulging(), ""), (1, vec![]));
    assert_eq!(counts(bulging(), "settable_morphs = 'lean'"), (2, vec!["lean".into()]));
    assert_says(
        bulging().try_recipe("settable_morphs = 'leen'").unwrap_err(),
        &["line 2", "\"lean\""],
    );

    let mut still = bulging();
    still.json["animations"][0]["channels"].as_array_mut().unwrap().pop();
    assert!(still.bake().to_bytes() == Gltf::waving().bake().to_bytes());
}

/// A sheet with no skin, whose middle rises by this much and whose corner rises by a hair.
fn sheet(rise: f32) -> Model {
    let json =
        json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]});
    let mut gltf = Gltf { json, binary: Vec::new() };
    let points =
        Vec::from_iter((0..144).map(|it| [(it % 12) as f32 / 11.0, (it / 12) as f32 / 11.0, 0.0]));
    let cells = (0..132_u8).filter(|it| it % 12 != 11);
    let indices = Vec::from_iter(cells.flat_map(|it| [0, 1, 13, 0, 13, 12].map(|step| it + step)));
    let mut target = |lift: &dyn Fn(f32, f32) -> f32| json!({"POSITION": gltf.floats(&Vec::from_iter(points.iter().map(|&[x, y, _]| [0.0, 0.0, lift(x, y)])))});
    let targets = [target(&|x, _| rise * x * x), target(&|x, y| 2e-4 * x * y)];
    let primitive = json!({
        "attributes": {"POSITION": gltf.floats(&points)},
        "indices": gltf.accessor(&indices, 5121, indices.len(), "SCALAR"),
        "targets": targets,
    });
    gltf.push("meshes", json!({"primitives": [primitive]}));
    let (clip, weights) = (gltf.clip("curl"), gltf.floats(&[[0.0], [0.0], [1.0], [1.0]]));
    gltf.key(clip, 0, "weights", &[(0.0, [0.0]), (1.0, [0.0])])["output"] = weights.into();
    gltf.bake()
}

#[test]
fn every_level_of_a_model_with_no_skin_moves_and_coarse_ones_drop_what_is_too_small() {
    let model = sheet(0.6);
    assert!(model.levels().len() > 2);
    for level in 0..model.levels().len() {
        let [flat, curled] = [0.0, 1.0]
            .map(|seconds| model.clip_at(0).unwrap().pose(seconds).positions(level).unwrap());
        let rise = std::iter::zip(flat, curled).map(|(from, to)| to.z - from.z).fold(0.0, f32::max);
        assert!((0.4..0.65).contains(&rise), "level {level}: {rise}");
    }
    let data = model.data();
    let has_small = |level: &throng_asset::data::LevelData| {
        level.vertices.range().flat_map(|it| data.deltas_of(it)).any(|it| it.morph == 1)
    };
    assert!(has_small(&data.meta.levels[0]) && !has_small(data.meta.levels.last().unwrap()));
}
