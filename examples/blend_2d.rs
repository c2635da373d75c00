//! Five clips on a plane. Soldiers are faster to the right, and more eager towards the back.
//!
//! With clips that walk in eight directions, each one's point would be its velocity.

mod common;

use throng::{BlendClip, Crowd, Play, Spawn, Transform};

const POINTS: [(&str, [f32; 2]); 5] = [
    ("idle", [0.0, 0.0]),
    ("walk", [0.5, 0.0]),
    ("run", [1.0, 0.0]),
    ("cheer", [0.0, 1.0]),
    ("attack", [1.0, 1.0]),
];

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let mut clips: Vec<BlendClip> = Vec::new();
    for (name, point) in POINTS {
        clips.push(BlendClip::new(crowd.clip(soldier, name)?).at(point));
    }
    for index in 0..15 {
        let [x, y] = [(index % 5) as f32 / 4.0, (index / 5) as f32 / 2.0];
        let place = Transform::from_xyz(6.0 * x - 3.0, 0.0, -6.0 * y).with_yaw(1.0);
        let unit =
            crowd.spawn(soldier, Spawn::new(place).play(Play::blend_2d(&clips).start(0.3)))?;
        crowd.set_blend_point(unit, [x, y])?;
    }
    common::photograph(&crowd, common::camera([0.0, 7.0, 8.0], [0.0, 0.9, -2.5]))
}
