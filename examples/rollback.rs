//! A late order arrives, and the game goes back to obey it. Then a save is opened in a new crowd.

mod common;

use throng::{Crowd, Play, Spawn, Transform, UnitId};

/// What the other player did, and at which tick.
const ORDER_TICK: usize = 4;

fn tick(crowd: &mut Crowd, order: Option<UnitId>) -> common::Result {
    if let Some(unit) = order {
        crowd.play(unit, Play::new("attack").fade(0.3))?;
    }
    Ok(crowd.advance(0.05)?)
}

fn main() -> common::Result {
    let (model, mut ours) = (common::soldier()?, Crowd::new());
    let soldier = ours.add_model(model.clone());
    let unit = ours.spawn(soldier, Spawn::new(Transform::IDENTITY).play("walk"))?;

    // A clone shares its models, so one for each tick is cheap.
    let (mut theirs, mut history) = (ours.clone(), Vec::new());
    for index in 0..10 {
        history.push(ours.clone());
        tick(&mut ours, None)?;
        tick(&mut theirs, (index == ORDER_TICK).then_some(unit))?;
    }
    println!("before the order arrives, we agree: {}", ours.checksum() == theirs.checksum());

    ours = history.swap_remove(ORDER_TICK);
    for index in ORDER_TICK..10 {
        tick(&mut ours, (index == ORDER_TICK).then_some(unit))?;
    }
    println!("after going back, we agree: {}", ours.checksum() == theirs.checksum());

    // A save names its models, so they are added first.
    let (bytes, mut opened) = (ours.save(), Crowd::new());
    opened.add_model(model);
    opened.restore(&bytes)?;
    println!("{} bytes hold {:?}", bytes.len(), opened.playback(unit)?);
    Ok(())
}
