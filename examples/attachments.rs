//! Weapons on sockets: held, swapped, dropped and nested.

mod common;

use throng::glam::Quat;
use throng::{Crowd, Play, Spawn, Transform, builtin};

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let sword = crowd.add_model(common::bake("sword", builtin::SWORD)?);
    let shield = crowd.add_model(common::bake("shield", builtin::SHIELD)?);
    let spawn = |x, play| Spawn::new(Transform::from_xyz(x, 0.0, 0.0).with_yaw(0.4)).play(play);

    let fighter = crowd.spawn(soldier, spawn(-1.8, Play::new("attack").start(0.3)))?;
    let blade = crowd.spawn_attached(sword, fighter, "AP_hand_r")?;
    crowd.spawn_attached(shield, fighter, "AP_hand_l")?;
    println!("the hand is at {}", crowd.socket_transform(fighter, "AP_hand_r")?.w_axis.truncate());

    // Attaching again takes the sword out of the fighter's hand; detaching leaves it in the air.
    let thief = crowd.spawn(soldier, spawn(0.0, Play::new("cheer")))?;
    crowd.attach(blade, thief, "AP_hand_r")?;
    crowd.detach(blade)?;
    crowd.spawn_attached(sword, fighter, "AP_hand_r")?;

    // A small soldier on the hand of a large one plays his own clip, and holds his own sword.
    let giant = crowd.spawn(soldier, spawn(1.8, Play::new("idle")))?;
    let imp = crowd.spawn_attached(soldier, giant, "AP_hand_r")?;
    let upright = Quat::from_mat4(&crowd.socket_transform(giant, "AP_hand_r")?).inverse();
    crowd.set_transform(imp, Transform::IDENTITY.with_rotation(upright).with_scale(0.3))?;
    crowd.play(imp, "cheer")?;
    crowd.spawn_attached(sword, imp, "AP_hand_r")?;

    crowd.advance(0.1)?;
    common::photograph(&crowd, common::camera([0.0, 1.8, 6.0], [0.0, 1.2, 0.0]))
}
