//! What one soldier decides in a step. He changes nothing but himself, so all can think at once.

use throng::UnitId;
use throng::glam::Vec2;

use super::neighbors::Neighbors;
use super::regiment::{Order, Regiment};

/// The ground speeds of the clips.
pub const WALK_SPEED: f32 = 1.2;
pub const RUN_SPEED: f32 = 3.0;
pub const REACH: f32 = 1.55;
const PERSONAL_SPACE: f32 = 1.1;
const SIGHT: f32 = 2.0;
const TURN_RATE: f32 = 7.0;

/// Each is a clip of the same name.
#[derive(Clone, Copy, PartialEq)]
pub enum Act {
    Idle,
    Walk,
    Run,
    Attack,
    Hit,
    Die,
    Cheer,
}

impl Act {
    pub const CLIPS: [&str; 7] = ["idle", "walk", "run", "attack", "hit", "die", "cheer"];
}

pub struct Soldier {
    pub unit: UnitId,
    pub regiment: u32,
    pub position: Vec2,
    /// Of unit length.
    pub facing: Vec2,
    pub scale: f32,
    pub health: f32,
    pub act: Act,
    /// What he has decided on, for the battle to start.
    pub next_act: Option<Act>,
    pub foe: Option<u32>,
    /// Seconds until he next decides, or for the fallen until he is replaced.
    pub wait: f32,
    pub dice: fastrand::Rng,
}

impl Soldier {
    pub fn think(
        &mut self,
        index: usize,
        regiment: &Regiment,
        neighbors: &Neighbors,
        seconds: f32,
    ) {
        self.wait -= seconds;
        if self.act == Act::Die {
            return;
        }
        let decides = self.wait <= 0.0;
        // Between decisions he only keeps clear of others, which takes fewer cells.
        let radius = if decides { SIGHT } else { PERSONAL_SPACE };
        let (mut push, mut nearest, mut in_the_way) = (Vec2::ZERO, (SIGHT, None), 0);
        neighbors.visit(self.position, radius, |other, body| {
            let offset = body.position - self.position;
            if other == index || offset.length_squared() > radius * radius {
                return;
            }
            let distance = offset.length().max(1e-3);
            push -= offset / distance * (PERSONAL_SPACE - distance).max(0.0);
            in_the_way += u32::from(distance < 1.25 && offset.dot(self.facing) > 0.6 * distance);
            if body.team != regiment.team && distance < nearest.0 {
                nearest = (distance, Some(other as u32));
            }
        });

        if decides {
            self.foe = nearest.1.or_else(|| self.seek(regiment, neighbors));
        }
        let foe = self.foe.map(|foe| neighbors.bodies[foe as usize].position);
        let to_goal = foe.unwrap_or(regiment.middle + regiment.offset_of(index)) - self.position;
        if decides {
            self.decide(regiment.order, to_goal.length(), in_the_way);
        }

        // In formation he makes for a point ahead of his place, or he would circle round it.
        let heading = match regiment.order {
            _ if foe.is_some() => to_goal,
            Order::GoTo(goal) if goal != regiment.middle => {
                to_goal + (goal - regiment.middle).clamp_length_max(3.0)
            }
            Order::GoTo(_) if self.act != Act::Idle => to_goal,
            _ => to_goal + regiment.forward() * 3.0,
        };
        self.facing = turned(self.facing, heading.normalize_or(self.facing), TURN_RATE * seconds);
        let speed = match self.act {
            Act::Walk => WALK_SPEED,
            Act::Run => RUN_SPEED,
            _ => 0.0,
        };
        self.position += (self.facing * speed + (push * 5.0).clamp_length_max(RUN_SPEED)) * seconds;
    }

    /// In a melee: the nearest of his present foe and a few others of the facing regiment.
    fn seek(&mut self, regiment: &Regiment, neighbors: &Neighbors) -> Option<u32> {
        if regiment.order != Order::Melee || regiment.foes.is_empty() {
            return None;
        }
        let others = [(); 3].map(|()| self.dice.usize(regiment.foes.clone()) as u32);
        let body = |foe: &u32| neighbors.bodies[*foe as usize];
        let living = others.into_iter().chain(self.foe).filter(|foe| body(foe).is_alive);
        living.min_by_key(|foe| body(foe).position.distance_squared(self.position).to_bits())
    }

    fn decide(&mut self, order: Order, distance: f32, in_the_way: u32) {
        let act = match (self.foe, order) {
            (Some(_), _) if distance < REACH => Act::Attack,
            (Some(_), _) if in_the_way > 1 && self.act == Act::Cheer => Act::Cheer,
            (Some(_), _) if in_the_way > 1 => {
                [Act::Idle, Act::Cheer][usize::from(self.dice.u8(..) < 20)]
            }
            (Some(_), _) if in_the_way > 0 || distance < 2.5 => Act::Walk,
            (Some(_), _) | (None, Order::Charge) => Act::Run,
            (None, Order::Melee) => Act::Cheer,
            (None, Order::March) if distance < 2.0 => Act::Walk,
            (None, _) if distance > 2.0 => Act::Run,
            (None, _) if distance > 0.6 => Act::Walk,
            (None, _) => Act::Idle,
        };
        self.next_act = (act != self.act || act == Act::Attack).then_some(act);
        let is_closing = distance < 6.0 && matches!(act, Act::Walk | Act::Run);
        self.wait = if is_closing { 0.15 } else { 0.7 } * (1.0 + self.dice.f32());
    }
}

/// `facing` after turning about `radians` towards `goal`. Both are of unit length.
fn turned(facing: Vec2, goal: Vec2, radians: f32) -> Vec2 {
    if facing.distance_squared(goal) <= radians * radians {
        return goal;
    }
    (facing + facing.perp() * radians.copysign(facing.perp_dot(goal))).normalize()
}
