//! Morph weights from clips and from the game.

use glam::{Vec3, vec3};
use throng_asset::{Model, test_models};
use throng_crowd::{Crowd, LayerPlay, Play, Ray, Transform, UnitId};

use crate::support::*;

fn morphing() -> (Crowd, UnitId) {
    let mut crowd = Crowd::new();
    let model = crowd.add_model(Model::from_data(test_models::morphing_post_data()).unwrap());
    let unit = crowd.spawn(model, Transform::IDENTITY).unwrap();
    (crowd, unit)
}

/// The weight of `slide`, from where the arm is.
fn slide(crowd: &Crowd, unit: UnitId) -> f32 {
    crowd.posed_vertices(unit, 0).unwrap().iter().map(|it| it.z).fold(0.0, f32::max) - 0.2
}

fn held(clip: &str, share: f32) -> Play<'_> {
    Play::new(clip).start(share).speed(0.0)
}

#[test]
fn weights_follow_clips_through_fades_and_layers() {
    let (mut crowd, unit) = morphing();
    crowd.play(unit, held("bow", 0.8)).unwrap();
    assert_near(slide(&crowd, unit), 0.8);
    crowd.crossfade(unit, held("wave", 0.0), 1.0).unwrap();
    crowd.advance(0.5).unwrap();
    assert_near(slide(&crowd, unit), 0.4);
    crowd.advance(1.0).unwrap();
    crowd.play_layer(unit, 0, LayerPlay::new(held("bow", 0.5)).mask("upper").weight(0.5)).unwrap();
    assert_near(slide(&crowd, unit), 0.25);
    crowd.play_layer(unit, 1, LayerPlay::new(held("bow", 0.5)).additive()).unwrap();
    assert_near(slide(&crowd, unit), 0.75);
}

#[test]
fn a_units_own_weight_replaces_its_clips_until_it_is_handed_back_or_the_unit_goes() {
    let (mut crowd, unit) = morphing();
    crowd.play(unit, held("bow", 0.8)).unwrap();
    crowd.set_morph_weight(unit, "slide", 0.5).unwrap();
    assert_near(slide(&crowd, unit), 0.5);
    assert_eq!(
        ["slide", "wide"].map(|name| crowd.morph_weight(unit, name).unwrap()),
        [Some(0.5), None]
    );
    crowd.set_morph_weight(unit, "slide", None).unwrap();
    assert_near(slide(&crowd, unit), 0.8);

    assert!(
        crowd.set_morph_weight(unit, "slid", 1.0).unwrap_err().to_string().contains("\"slide\"")
    );
    assert!(
        [1.5, f32::NAN].iter().all(|&weight| crowd.set_morph_weight(unit, "wide", weight).is_err())
    );
    crowd.set_morph_weight(unit, "wide", 1.0).unwrap();
    let model = crowd.model_of(unit).unwrap();
    crowd.despawn(unit).unwrap();
    let next = crowd.spawn(model, Transform::IDENTITY).unwrap();
    assert_eq!(crowd.morph_weight(next, "wide"), Ok(None));
}

#[test]
fn picking_and_bounds_follow_them() {
    let (mut crowd, unit) = morphing();
    let ray = Ray::new(vec3(1.1, 0.5, 9.0), Vec3::NEG_Z);
    assert_eq!(crowd.pick(ray, u32::MAX), None);
    crowd.set_morph_weight(unit, "wide", 1.0).unwrap();
    assert_eq!(crowd.pick(ray, u32::MAX).unwrap().unit, unit);
    assert!(crowd.posed_bounds(unit).unwrap().max.x > 1.19);
}
