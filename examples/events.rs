//! A duel driven by events alone. It needs no GPU.

mod common;

use throng::{Crowd, Spawn, Transform};

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let attacker = crowd.spawn(soldier, Spawn::new(Transform::IDENTITY).play("walk"))?;
    let victim = crowd.spawn(soldier, Transform::from_xyz(0.0, 0.0, 1.2))?;
    crowd.queue(attacker, "attack")?;
    // Events that nobody listens to cost nothing.
    crowd.unsubscribe(soldier, "fall")?;

    while crowd.contains(victim) {
        crowd.advance(1.0 / 60.0)?;
        // The events do not borrow the crowd, so the loop can act on it.
        for event in crowd.events() {
            let what = if event.is_finished() { "(finished)" } else { event.name() };
            let (unit, payload) = (event.unit().index(), event.payload().string);
            println!("{:.3} s: unit {unit}: {what} {payload}", event.time());
            if event.name() == "strike" {
                crowd.crossfade(victim, "die", 0.1)?;
            } else if event.is_finished() && event.unit() == victim {
                crowd.despawn(victim)?;
            }
        }
    }
    Ok(())
}
