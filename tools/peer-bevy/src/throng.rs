//! The same crowd through the plug-in, with one entity a unit.

use bevy::prelude::*;
use bevy_throng::prelude::{PlayMode, Unit, UnitModel};

use crate::{args::Args, scene};

pub const SETTLING_FRAMES: usize = 150;

pub fn spawn_crowd(
    world: &mut World,
    args: &Args,
    model: &Handle<UnitModel>,
) -> Result<(), String> {
    let baked = world.resource::<Assets<UnitModel>>().get(model).expect("the model is loaded");
    let clips: Vec<&'static str> =
        baked.clips().map(|clip| &*clip.name().to_owned().leak()).collect();
    if clips.is_empty() {
        return Err("the model has no animation".into());
    }
    world.spawn_batch((0..args.count).map(|index| {
        let (cell, transform) = scene::Unit::at(index, args);
        let unit = Unit::new(model.clone()).play(clips[index % clips.len()]);
        (unit.mode(PlayMode::Loop).start(cell.phase()), cell, transform)
    }));
    Ok(())
}
