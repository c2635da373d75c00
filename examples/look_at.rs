//! A rank of soldiers whose heads follow a sword in the air.

mod common;

use throng::glam::vec3;
use throng::{Crowd, Spawn, Transform, Turn, builtin};

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let sword = crowd.add_model(common::bake("sword", builtin::SWORD)?);
    let place = |index: usize| Transform::from_xyz(0.9 * index as f32 - 1.8, 0.0, 0.0);
    let units = crowd.spawn_many(soldier, (0..5).map(|i| Spawn::new(place(i)).play("idle")))?;
    let marvel = crowd.spawn(sword, Transform::IDENTITY)?;

    for frame in 0..=30 {
        let target = vec3(1.0 - frame as f32 / 30.0, 2.2, 0.9);
        crowd.set_transform(marvel, Transform::from_position(target).with_scale(0.4))?;
        // The chest makes part of the turn, and the head the rest.
        let look = Turn::look_at(target).fade(0.3);
        for &unit in &units {
            crowd.turn_joint(unit, "chest", look.weight(0.25))?;
            crowd.turn_joint(unit, "head", look.max_angle(1.1))?;
        }
        crowd.advance(1.0 / 60.0)?;
    }
    common::photograph(&crowd, common::camera([0.0, 1.7, 4.8], [0.0, 1.4, 0.0]))
}
