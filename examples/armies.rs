//! A red army and a blue one from one bake, in which no two neighbours look alike.
//!
//! Give it a recipe, such as the first in docs/recipe.md, or nothing for the built-in soldier.

mod common;

use throng::bake::{BakeOptions, bake};
use throng::{Color, Crowd, Play, Spawn, Transform};

const TEAMS: [Color; 2] = [Color::from_srgb(215, 45, 40), Color::from_srgb(50, 110, 240)];

fn main() -> common::Result {
    let model = match std::env::args_os().nth(1) {
        Some(recipe) => bake(recipe, &BakeOptions::new())?,
        None => common::varied_soldier()?,
    };
    let is_idle = |name: &&str| name.eq_ignore_ascii_case("idle");
    let idle =
        model.clips().map(|clip| clip.name()).find(is_idle).ok_or("no clip is named idle")?;
    let mut crowd = Crowd::new();
    let id = crowd.add_model(model.clone());

    for index in 0..2000_u32 {
        let (team, file, rank) = (index % 2, index / 2 % 100, index / 200);
        let side = 2.0 * team as f32 - 1.0;
        let place = Transform::from_xyz(side * (1.5 + 1.7 * rank as f32), 0.0, -1.7 * file as f32);
        let play = Play::new(idle).start(index as f32 * 0.618 % 1.0);
        let unit = crowd.spawn(id, Spawn::new(place.with_yaw(-0.9 * side)).play(play))?;
        crowd.set_team_color(unit, TEAMS[team as usize])?;
        crowd.dress(unit, index)?;
    }
    common::photograph(&crowd, common::camera([0.0, 4.5, 9.0], [0.0, 1.0, -4.0]))
}
