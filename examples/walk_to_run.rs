//! From left to right, each soldier moves faster, and his gait keeps up with the ground.

mod common;

use throng::{BlendClip, Crowd, Play, Spawn, Transform};

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    // These clips play on the spot, and the baker has measured their speeds from their feet.
    let clips = [crowd.clip(soldier, "walk")?, crowd.clip(soldier, "run")?];
    let [slow, fast] =
        [crowd.clip_info(clips[0])?.ground_speed(), crowd.clip_info(clips[1])?.ground_speed()];
    let gaits = clips.map(BlendClip::new);

    for index in 0..6 {
        let place = Transform::from_xyz(1.4 * index as f32 - 3.5, 0.0, 0.0).with_yaw(1.3);
        let unit = crowd.spawn(soldier, Spawn::new(place).play(Play::blend(&gaits).start(0.2)))?;
        // A game calls this whenever its controller's speed changes.
        let speed = slow + (fast - slow) * index as f32 / 5.0;
        crowd.set_ground_speed(unit, speed)?;
        println!("{speed:.2} m/s: weights {:.2?}", Vec::from_iter(crowd.blend_weights(unit)?));
    }
    common::photograph(&crowd, common::camera([0.0, 1.5, 8.5], [0.0, 0.9, 0.0]))
}
