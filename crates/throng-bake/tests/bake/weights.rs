//! Vertices that follow more than four joints, and weights that exporters get wrong.

use glam::Vec3;
use serde_json::json;
use throng_asset::Model;

use crate::support::*;

const SIDE: usize = 12;

fn corner(vertex: usize) -> Vec3 {
    Vec3::new((vertex % SIDE) as f32, (vertex / SIDE) as f32, 0.0) / SIDE as f32
}

/// Differs from vertex to vertex, so that a vertex with another's weights shows.
fn weights(vertex: usize, joints: usize) -> Vec<f32> {
    let at = corner(vertex);
    let raw =
        Vec::from_iter((0..joints).map(|j| 1.5 + (j as f32 * (1.0 + at.x) + 3.0 * at.y).sin()));
    raw.iter().map(|weight| weight / raw.iter().sum::<f32>()).collect()
}

fn travel(joint: usize, reach: f32) -> Vec3 {
    Vec3::from([1.0, 2.3, 3.9].map(|rate| (rate * joint as f32).cos())) * reach
}

/// A sheet whose every vertex follows all its joints, each of which moves about `reach` in 1 s.
fn sheet(joints: usize, reach: f32) -> Gltf {
    let mut gltf = Gltf::figure();
    gltf.json["nodes"][HAND]["name"] = json!("hand");
    let (clip, vertices) = (gltf.clip("spread"), 0..SIDE * SIDE);
    let nodes = Vec::from_iter((0..joints).map(|_| gltf.node(None, json!({}))));
    for (joint, &node) in nodes.iter().enumerate() {
        gltf.key(clip, node, "translation", &[(0.0, [0.0; 3]), (1.0, travel(joint, reach).into())]);
    }
    gltf.json["skins"][0] = json!({"joints": nodes});
    let positions = Vec::from_iter(vertices.clone().map(|vertex| corner(vertex).to_array()));
    let mut attributes = json!({"POSITION": gltf.floats(&positions)});
    for set in 0..joints.div_ceil(4) {
        let slots = [0, 1, 2, 3].map(|slot| 4 * set + slot);
        let indices = slots.map(|joint| (joint % joints) as u8).repeat(vertices.len());
        let row =
            |vertex| slots.map(|joint| weights(vertex, joints).get(joint).copied().unwrap_or(0.0));
        attributes[format!("JOINTS_{set}")] =
            gltf.accessor(&indices, 5121, vertices.len(), "VEC4").into();
        attributes[format!("WEIGHTS_{set}")] =
            gltf.floats(&Vec::from_iter(vertices.clone().map(row))).into();
    }
    let cells = (0..SIDE * (SIDE - 1)).filter(|vertex| vertex % SIDE < SIDE - 1);
    let indices = cells.flat_map(|v| [v, v + 1, v + SIDE, v + SIDE, v + 1, v + SIDE + 1]);
    let indices = Vec::from_iter(indices.map(|index| index as u8));
    let indices = gltf.accessor(&indices, 5121, indices.len(), "SCALAR");
    *gltf.primitive() = json!({"attributes": attributes, "indices": indices});
    gltf
}

/// How far `posed` is from the sheet's last pose, as a share of the diagonal.
fn error(model: &Model, posed: &[Vec3], joints: usize, reach: f32) -> f32 {
    let exact = Vec::from_iter((0..SIDE * SIDE).map(|vertex| {
        let moves = weights(vertex, joints).into_iter().zip(0..);
        corner(vertex) + moves.map(|(weight, joint)| travel(joint, reach) * weight).sum::<Vec3>()
    }));
    furthest(&exact, posed).max(furthest(posed, &exact)) / model.bounds().diagonal()
}

#[test]
fn up_to_eight_weights_are_kept_where_four_would_break_the_budget() {
    for joints in [5, 8] {
        let model = Model::from_bytes(&sheet(joints, 0.3).bake().to_bytes()).unwrap();
        let counts = Vec::from_iter(model.levels().map(|level| level.weight_count()));
        assert!(counts[0] == joints && counts[1..].iter().all(|&count| count <= 4), "{counts:?}");
        assert!(model.max_error() <= 0.005 && model.warnings().len() == 0);

        let end = model.clip_at(0).unwrap().pose(1.0);
        let by_tracks = model.rest_pose().blend(end, 1.0).unwrap().positions(0).unwrap();
        for posed in [end.positions(0).unwrap(), by_tracks] {
            assert!(error(&model, &posed, joints, 0.3) <= model.max_error() + 5e-4);
        }
        let bounds = model.clip_at(0).unwrap().bounds();
        assert!(positions(&model, 0, 1.0).iter().all(|&p| p.clamp(bounds.min, bounds.max) == p));
        // A coarser level has lost them, and must not be drawn where that shows.
        assert!(model.levels().nth(1).unwrap().error() > 0.01);
    }
}

#[test]
fn four_weights_are_enough_where_they_keep_the_budget() {
    let model = sheet(8, 0.005).bake();
    assert!(model.data().extra_weights.is_empty() && model.warnings().len() == 0);
    assert!(error(&model, &positions(&model, 0, 1.0), 8, 0.005) <= 0.005);
}

#[test]
fn a_ninth_weight_is_measured_and_reported() {
    let model = sheet(12, 0.3).bake();
    assert_warns(&model, &["8 heaviest weights", "\"spread\""]);
    let (found, reported) = (error(&model, &positions(&model, 0, 1.0), 12, 0.3), model.max_error());
    assert!(found > 0.005 && found <= reported + 1e-6, "{found} against {reported}");
}

#[test]
fn repeated_unnormalised_and_zero_weights_have_one_reading() {
    let mut gltf = Gltf::waving();
    let weights = [0.0, 0.0, 0.4, 0.4, 1.0, 1.0].map(|arm| match arm {
        0.0 => [0.0; 4],
        _ => [1.0 - arm, arm, 1.0 - arm, arm].map(|weight| weight * 3.0),
    });
    gltf.primitive()["attributes"]["WEIGHTS_0"] = gltf.floats(&weights).into();
    gltf.primitive()["attributes"]["JOINTS_0"] =
        gltf.accessor(&[0, 1, 0, 1].repeat(6), 5121, 6, "VEC4").into();
    assert_eq!(gltf.bake().data().vertices, Gltf::waving().bake().data().vertices);
}

#[test]
fn a_mesh_may_be_a_joint_of_its_own_skin_and_key_times_may_repeat() {
    let mut gltf = Gltf::figure();
    gltf.json["nodes"][BODY] = json!({});
    (gltf.json["nodes"][ARM]["mesh"], gltf.json["nodes"][ARM]["skin"]) = (json!(0), json!(0));
    let clip = gltf.clip("wave");
    gltf.turn(clip, ARM, Vec3::Z, &[(0.0, 0.0), (0.0, 0.0), (1.0, 1.0), (1.0, 1.0), (2.0, 2.0)]);
    let (model, plain) = (gltf.bake(), Gltf::waving().bake());
    for seconds in odd_times(2.0, 20) {
        let apart = furthest(&positions(&model, 0, seconds), &positions(&plain, 0, seconds));
        assert!(apart <= (model.max_error() + plain.max_error()) * plain.bounds().diagonal());
    }
}
