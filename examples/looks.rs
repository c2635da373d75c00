//! One model, and what each of its units can change.

mod common;

use throng::{Color, Crowd, Spawn, Transform};

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let place = |index: usize| Transform::from_xyz(1.3 * index as f32 - 3.25, 0.0, 0.0);
    let units = crowd.spawn_many(soldier, (0..6).map(|i| Spawn::new(place(i)).play("idle")))?;

    crowd.set_team_color(units[1], Color::from_srgb(255, 205, 50))?;
    crowd.set_tint(units[2], Color::from_srgb(120, 255, 120))?;
    crowd.set_part_hidden(units[3], "helmet", true)?;
    crowd.set_hidden(units[4], true)?;
    crowd.set_transform(units[5], place(5).with_yaw(-1.0).with_scale(1.3))?;

    // Four numbers stay with a unit, for the game and for its own materials.
    crowd.set_user_data(units[0], [75.0, 0.0, 0.0, 0.0])?;
    println!("the first soldier's health is {}", crowd.user_data(units[0])?[0]);
    common::photograph(&crowd, common::camera([0.0, 2.0, 8.5], [0.0, 0.9, 0.0]))
}
