//! From left to right, each soldier is further through a fade from running to cheering.

mod common;

use throng::{Crowd, Spawn, Transform};

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    for step in 0..6 {
        let place = Transform::from_xyz(3.25 - 1.3 * step as f32, 0.0, 0.0).with_yaw(0.6);
        let unit = crowd.spawn(soldier, Spawn::new(place).play("run"))?;
        crowd.advance(0.1)?;
        crowd.crossfade(unit, "cheer", 0.5)?;
    }
    for unit in crowd.units() {
        println!("{:.0}% cheering", 100.0 * crowd.playback(unit)?.weight);
    }
    println!("{} of {} units are fading", crowd.fading_count(), crowd.len());
    common::photograph(&crowd, common::camera([0.0, 2.0, 8.5], [0.0, 0.9, 0.0]))
}
