//! A run, a strike, and then the strike as a layer over the run at three weights.

mod common;

use throng::{Crowd, LayerPlay, Transform, builtin};

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let sword = crowd.add_model(common::bake("sword", builtin::SWORD)?);
    let places = (0..5).map(|i| Transform::from_xyz(1.6 * i as f32 - 3.2, 0.0, 0.0).with_yaw(1.0));
    let units = crowd.spawn_many(soldier, places)?;
    for &unit in &units {
        crowd.spawn_attached(sword, unit, "AP_hand_r")?;
        crowd.play(unit, if unit == units[1] { "attack" } else { "run" })?;
    }

    // The legs run on. When the strike has finished, the arms fade back to the run.
    let strike = LayerPlay::new("attack").below("spine").fade(0.1).fade_out(0.2);
    for (&unit, weight) in units[2..].iter().zip([0.33, 0.67, 1.0]) {
        crowd.play_layer(unit, 0, strike.weight(weight))?;
    }
    crowd.advance(0.36)?;
    common::photograph(&crowd, common::camera([0.0, 2.0, 8.5], [0.0, 1.1, 0.0]))?;

    crowd.advance(0.2)?;
    for event in crowd.events() {
        println!("unit {}: {} on layer {:?}", event.unit().index(), event.name(), event.layer());
    }
    Ok(())
}
