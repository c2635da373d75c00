//! Blocks of soldiers, and where they stand at the start.

use std::ops::Range;

use throng::glam::Vec2;

use super::soldier::{RUN_SPEED, WALK_SPEED};

const FILES: usize = 16;
const RANKS: usize = 10;
const SPACING: f32 = 1.35;
/// From one regiment to the next, along and across the front.
const PITCH: Vec2 = Vec2::new(26.0, 21.0);
/// An army is about this many times as many regiments wide as deep, so that many get to fight.
const BREADTH: f32 = 16.0;
/// Distances of a regiment's middle from the line where the armies meet.
const START: f32 = 36.0;
const CHARGE: f32 = 27.0;
const MELEE: f32 = 13.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    March,
    Charge,
    /// Each soldier seeks an enemy for himself.
    Melee,
    /// The player's: run there, and stand.
    GoTo(Vec2),
}

pub struct Regiment {
    pub team: u8,
    pub soldiers: Range<usize>,
    /// The soldiers that it goes for.
    pub foes: Range<usize>,
    pub middle: Vec2,
    /// Where its fallen are replaced.
    pub camp: Vec2,
    pub order: Order,
}

impl Regiment {
    /// The way to the enemy. The front runs along X.
    pub fn forward(&self) -> Vec2 {
        Vec2::new(0.0, if self.team == 0 { -1.0 } else { 1.0 })
    }

    /// A soldier's place, from the middle.
    pub fn offset_of(&self, soldier: usize) -> Vec2 {
        let place = soldier - self.soldiers.start;
        let (file, rank) = ((place % FILES) as f32, (place / FILES) as f32);
        let across = Vec2::X * (file - (FILES - 1) as f32 / 2.0);
        (across + self.forward() * ((RANKS - 1) as f32 / 2.0 - rank)) * SPACING
    }

    pub fn advance(&mut self, seconds: f32) {
        let to_go = -self.middle.dot(self.forward());
        match self.order {
            Order::March if to_go < CHARGE => self.order = Order::Charge,
            Order::March => self.middle += self.forward() * WALK_SPEED * seconds,
            Order::Charge if to_go < MELEE => self.order = Order::Melee,
            Order::Charge => self.middle += self.forward() * RUN_SPEED * seconds,
            Order::Melee => {}
            Order::GoTo(goal) => self.middle = self.middle.move_towards(goal, RUN_SPEED * seconds),
        }
    }
}

/// Two armies of `count` soldiers in all. Each regiment is followed by the one that faces it.
pub fn deploy(count: usize) -> Vec<Regiment> {
    let pairs = count.div_ceil(2 * FILES * RANKS);
    let columns = ((pairs as f32 * BREADTH).sqrt().ceil() as usize).min(pairs);
    let rows = pairs.div_ceil(columns);
    let soldiers = |index: usize| index * count / (2 * pairs)..(index + 1) * count / (2 * pairs);
    let regiment = |index: usize| {
        let (column, row) = (index / 2 % columns, index / 2 / columns);
        let side = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
        // The line bends, so that the armies meet first in the middle of the field.
        let x = (column as f32 + 0.5 * (row % 2) as f32 - (columns - 1) as f32 / 2.0) * PITCH.x;
        let lag = 5.0 * (1.0 - (x / 47.0).cos());
        Regiment {
            team: (index % 2) as u8,
            soldiers: soldiers(index),
            foes: soldiers(index ^ 1),
            middle: Vec2::new(x, side * (START + lag + row as f32 * PITCH.y)),
            camp: Vec2::new(x, side * (START + rows as f32 * PITCH.y)),
            order: Order::March,
        }
    };
    (0..2 * pairs).map(regiment).collect()
}
