//! Posts, and ways to see what they do.

use std::sync::LazyLock;

use glam::Vec3;
use throng_asset::{Model, test_models};
use throng_crowd::{BlendClip, Crowd, ModelId, Play, Spawn, Transform, UnitId};

pub static POST: LazyLock<Model> = LazyLock::new(test_models::post);

pub fn posts() -> (Crowd, ModelId) {
    let mut crowd = Crowd::new();
    let model = crowd.add_model(POST.clone());
    (crowd, model)
}

/// One post at the origin.
pub fn playing<'a>(play: impl Into<Play<'a>>) -> (Crowd, UnitId) {
    let (mut crowd, model) = posts();
    let unit = crowd.spawn(model, Spawn::new(Transform::IDENTITY).play(play)).unwrap();
    (crowd, unit)
}

pub fn blend_clip(crowd: &Crowd, name: &str) -> BlendClip {
    BlendClip::new(crowd.clip(crowd.models().next().unwrap(), name).unwrap())
}

/// The arm's angle in `wave`.
pub fn wave(seconds: f32) -> f32 {
    (seconds * std::f32::consts::TAU).sin()
}

/// The end of the arm in the world.
pub fn tip(crowd: &Crowd, unit: UnitId) -> Vec3 {
    crowd.socket_transform(unit, "tip").unwrap().w_axis.truncate()
}

/// The arm's angle about the post's own Z axis.
pub fn angle(crowd: &Crowd, unit: UnitId) -> f32 {
    let model_from_world = crowd.world_transform(unit).unwrap().to_mat4().inverse();
    let along = (model_from_world * crowd.socket_transform(unit, "tip").unwrap()).y_axis;
    (-along.x).atan2(along.y)
}

pub fn clip_name(crowd: &Crowd, unit: UnitId) -> &str {
    let clip = crowd.playback(unit).unwrap().clip;
    clip.map_or("rest", |clip| crowd.clip_info(clip).unwrap().name())
}

pub fn clip_time(crowd: &Crowd, unit: UnitId) -> f32 {
    crowd.playback(unit).unwrap().clip_time
}

/// Advances, and lists the step's events as `name@seconds`.
pub fn fired(crowd: &mut Crowd, seconds: f64) -> String {
    crowd.advance(seconds).unwrap();
    let words = crowd.events().map(|event| {
        let name = if event.is_finished() { "finished" } else { event.name() };
        format!("{name}@{}", (event.time() * 1e4).round() / 1e4)
    });
    Vec::from_iter(words).join(" ")
}

/// Close enough for keys that are rounded to sixteen bits.
#[track_caller]
pub fn assert_near(found: f32, expected: f32) {
    assert!((found - expected).abs() < 3e-4, "{found} is not {expected}");
}

#[track_caller]
pub fn assert_at(found: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(found.distance(expected) < 1e-3, "{found} is not {expected}");
}

/// The largest distance between two lists of points.
pub fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert!(a.len() == b.len() && a.iter().chain(b).all(|point| point.is_finite()));
    std::iter::zip(a, b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}
