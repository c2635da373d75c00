//! Two armies that march, charge, fight and fall. Wounds come from the clips' own events.

mod neighbors;
mod regiment;
mod soldier;

use anyhow::Result;
use rayon::prelude::*;
use throng::glam::{Quat, Vec2};
use throng::{ClipId, Color, Crowd, Model, Play, Spawn, Transform, UnitId};

use super::land::on_ground;
use neighbors::{Body, Neighbors};
use regiment::{Order, Regiment};
use soldier::{Act, REACH, Soldier};

pub const TEAM_COLORS: [Color; 2] = [Color::from_srgb(50, 115, 255), Color::from_srgb(235, 50, 40)];
/// A soldier, his sword and his shield.
pub const UNITS_PER_SOLDIER: usize = 3;

const FADE_SECONDS: f32 = 0.18;
const LYING_SECONDS: f32 = 14.0;
const VANISHING_SECONDS: f32 = 1.0;
/// Longer steps would let soldiers run through each other.
const MAX_STEP_SECONDS: f64 = 0.1;

pub struct Cast {
    pub soldier: Model,
    pub sword: Model,
    pub shield: Model,
}

pub struct Battle {
    pub crowd: Crowd,
    /// Soldiers whose health has changed, until someone takes them.
    pub wounded: Vec<usize>,
    /// By team.
    pub losses: [usize; 2],
    pub soldiers: Vec<Soldier>,
    pub regiments: Vec<Regiment>,
    /// By [`UnitId::index`]. Swords and shields have none.
    soldier_of: Vec<Option<u32>>,
    neighbors: Neighbors,
    /// By [`Act`].
    clips: Vec<ClipId>,
}

impl Battle {
    pub fn new(cast: &Cast, count: usize) -> Result<Self> {
        let mut crowd = Crowd::new();
        let [model, sword, shield] =
            [&cast.soldier, &cast.sword, &cast.shield].map(|model| crowd.add_model(model.clone()));
        for unheard in ["footstep", "fall"] {
            crowd.unsubscribe(model, unheard)?;
        }
        let clips = Act::CLIPS
            .iter()
            .map(|name| crowd.clip(model, name))
            .collect::<Result<Vec<ClipId>, _>>()?;
        crowd.reserve(UNITS_PER_SOLDIER * count)?;

        let regiments = regiment::deploy(count);
        let mut soldiers: Vec<Soldier> = Vec::with_capacity(count);
        for (number, regiment) in regiments.iter().enumerate() {
            for index in regiment.soldiers.clone() {
                let mut dice = fastrand::Rng::with_seed(index as u64);
                let stray = (Vec2::new(dice.f32(), dice.f32()) - 0.5) * 0.2;
                let (position, facing) =
                    (regiment.middle + regiment.offset_of(index) + stray, regiment.forward());
                let transform = placed(position, facing).with_scale(0.95 + 0.1 * dice.f32());
                let walk = Play::new(clips[Act::Walk as usize]).start(dice.f32());
                let unit = crowd.spawn(model, Spawn::new(transform).play(walk))?;
                crowd.spawn_attached(sword, unit, "AP_hand_r")?;
                for colored in [unit, crowd.spawn_attached(shield, unit, "AP_hand_l")?] {
                    crowd.set_team_color(colored, TEAM_COLORS[usize::from(regiment.team)])?;
                }
                let (regiment, wait) = (number as u32, dice.f32());
                soldiers.push(Soldier {
                    unit,
                    regiment,
                    position,
                    facing,
                    health: 1.0,
                    act: Act::Walk,
                    next_act: None,
                    foe: None,
                    wait,
                    dice,
                });
            }
        }
        let mut soldier_of = vec![None; crowd.capacity()];
        for (index, soldier) in soldiers.iter().enumerate() {
            soldier_of[soldier.unit.index()] = Some(index as u32);
        }
        Ok(Self {
            crowd,
            wounded: Vec::new(),
            losses: [0; 2],
            soldiers,
            regiments,
            soldier_of,
            neighbors: Neighbors::default(),
            clips,
        })
    }

    /// Half the width and half the depth of the ground that the armies stand on.
    pub fn half_size(&self) -> Vec2 {
        self.regiments.iter().map(|regiment| regiment.camp.abs() + 20.0).fold(Vec2::ZERO, Vec2::max)
    }

    /// The living soldier that a unit is.
    pub fn soldier_of(&self, unit: UnitId) -> Option<usize> {
        let index = self.soldier_of[unit.index()]? as usize;
        (self.soldiers[index].act != Act::Die).then_some(index)
    }

    /// Soldiers who are striking or being struck.
    pub fn fighting_count(&self) -> usize {
        self.soldiers.iter().filter(|soldier| matches!(soldier.act, Act::Attack | Act::Hit)).count()
    }

    /// Sends these soldiers' regiments to a point, side by side as they stand, or with none back
    /// to the fight.
    pub fn command(&mut self, soldiers: impl Iterator<Item = usize>, goal: Option<Vec2>) {
        let mut chosen: Vec<usize> =
            soldiers.map(|soldier| self.soldiers[soldier].regiment as usize).collect();
        chosen.sort_unstable();
        chosen.dedup();
        for &index in &chosen {
            let regiment = &mut self.regiments[index];
            let positions =
                self.soldiers[regiment.soldiers.clone()].iter().map(|soldier| soldier.position);
            regiment.middle = positions.sum::<Vec2>() / regiment.soldiers.len() as f32;
        }
        let middle = chosen.iter().map(|&index| self.regiments[index].middle).sum::<Vec2>()
            / chosen.len() as f32;
        for index in chosen {
            let regiment = &mut self.regiments[index];
            regiment.order =
                goal.map_or(Order::Charge, |goal| Order::GoTo(goal + regiment.middle - middle));
        }
    }

    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        let steps = (seconds / MAX_STEP_SECONDS).ceil();
        (0..steps as usize).try_for_each(|_| self.step(seconds / steps))?;

        let (soldiers, soldier_of) = (&self.soldiers, &self.soldier_of);
        self.crowd.transform_chunks().into_par_iter().with_min_len(8).try_for_each(
            |mut chunk| {
                chunk.update(|unit, transform| {
                    if let Some(soldier) =
                        soldier_of[unit.index()].map(|index| &soldiers[index as usize])
                    {
                        *transform =
                            placed(soldier.position, soldier.facing).with_scale(transform.scale);
                    }
                })
            },
        )?;
        Ok(())
    }

    fn step(&mut self, seconds: f64) -> Result<()> {
        self.crowd.advance(seconds)?;
        for event in self.crowd.events() {
            let Some(index) = self.soldier_of(event.unit()) else { continue };
            if event.name() == "strike" {
                self.strike(index)?;
            } else if event.is_finished()
                && event.clip() == self.clips[self.soldiers[index].act as usize]
            {
                self.soldiers[index].wait = 0.0;
            }
        }

        let seconds = seconds as f32;
        self.regiments.iter_mut().for_each(|regiment| regiment.advance(seconds));
        let regiments = &self.regiments;
        self.neighbors.rebuild(self.soldiers.par_iter().with_min_len(4096).map(|soldier| Body {
            position: soldier.position,
            team: regiments[soldier.regiment as usize].team,
            is_alive: soldier.act != Act::Die,
        }));
        let think = |(index, soldier): (usize, &mut Soldier)| {
            soldier.think(index, &regiments[soldier.regiment as usize], &self.neighbors, seconds);
            let is_vanishing = soldier.act == Act::Die && soldier.wait < VANISHING_SECONDS;
            (soldier.next_act.is_some() || is_vanishing).then_some(index)
        };
        let changing: Vec<usize> =
            self.soldiers.par_iter_mut().enumerate().with_min_len(1024).filter_map(think).collect();
        changing.into_iter().try_for_each(|index| match self.soldiers[index].next_act.take() {
            Some(act) => self.start(index, act),
            None => self.vanish(index),
        })
    }

    fn start(&mut self, index: usize, act: Act) -> Result<()> {
        let soldier = &mut self.soldiers[index];
        let mut play = Play::new(self.clips[act as usize]).fade(FADE_SECONDS);
        match act {
            // The clip's end wakes him.
            Act::Attack | Act::Hit => {
                (play, soldier.wait) = (play.speed(0.85 + 0.4 * soldier.dice.f32()), f32::INFINITY)
            }
            Act::Die => soldier.wait = LYING_SECONDS,
            _ => play = play.start(soldier.dice.f32()),
        }
        soldier.act = act;
        Ok(self.crowd.play(soldier.unit, play)?)
    }

    fn strike(&mut self, attacker: usize) -> Result<()> {
        let Soldier { position, foe, ref mut dice, .. } = self.soldiers[attacker];
        let (Some(index), luck) = (foe.map(|foe| foe as usize), dice.f32()) else { return Ok(()) };
        let foe = &mut self.soldiers[index];
        // Shields stop most blows.
        if foe.act == Act::Die || foe.position.distance(position) > 1.3 * REACH || luck < 0.6 {
            return Ok(());
        }
        foe.health = (foe.health - 0.25 * luck).max(0.0);
        self.wounded.push(index);
        if foe.health > 0.0 {
            return self.start(index, Act::Hit);
        }
        self.losses[usize::from(self.regiments[foe.regiment as usize].team)] += 1;
        self.start(index, Act::Die)
    }

    /// Fades a body away, and then has a fresh soldier set out from the camp.
    fn vanish(&mut self, index: usize) -> Result<()> {
        let soldier = &mut self.soldiers[index];
        if soldier.wait > 0.0 {
            return Ok(self.crowd.set_opacity(soldier.unit, soldier.wait / VANISHING_SECONDS)?);
        }
        let regiment = &self.regiments[soldier.regiment as usize];
        (soldier.position, soldier.facing) =
            (regiment.camp + regiment.offset_of(index), regiment.forward());
        (soldier.health, soldier.foe, soldier.act) = (1.0, None, Act::Run);
        self.crowd.set_opacity(soldier.unit, 1.0)?;
        Ok(self.crowd.play(soldier.unit, self.clips[Act::Run as usize])?)
    }
}

fn placed(position: Vec2, facing: Vec2) -> Transform {
    Transform::from_position(on_ground(position))
        .with_rotation(Quat::from_rotation_y(facing.x.atan2(facing.y)))
}
