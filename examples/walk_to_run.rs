//! From left to right, each soldier moves faster, and his gait keeps up with the ground.

mod common;

use throng::{BlendClip, Crowd, Play, Spawn, Transform};

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    // These clips play on the spot. One with root motion knows its own ground speed.
    let gaits = [
        BlendClip::new(crowd.clip(soldier, "walk")?).ground_speed(1.2),
        BlendClip::new(crowd.clip(soldier, "run")?).ground_speed(3.0),
    ];
    for index in 0..6 {
        let place = Transform::from_xyz(1.4 * index as f32 - 3.5, 0.0, 0.0).with_yaw(1.3);
        let unit = crowd.spawn(soldier, Spawn::new(place).play(Play::blend(&gaits).start(0.2)))?;
        // A game calls this whenever its controller's speed changes.
        let speed = 1.2 + 0.36 * index as f32;
        crowd.set_ground_speed(unit, speed)?;
        println!("{speed:.2} m/s: weights {:.2?}", Vec::from_iter(crowd.blend_weights(unit)?));
    }
    common::photograph(&crowd, common::camera([0.0, 1.5, 8.5], [0.0, 0.9, 0.0]))
}
