//! The battle's rules. They never touch the crowd, so a step can be worked out while it is drawn.

use rayon::prelude::*;
use throng::glam::{Quat, Vec2};
use throng::{ClipId, Play, Transform, UnitId};

use super::neighbors::{Body, Neighbors};
use super::regiment::{Order, Regiment};
use super::soldier::{Act, REACH, Soldier};
use crate::land::on_ground;

const FADE_SECONDS: f32 = 0.18;
const LYING_SECONDS: f32 = 14.0;
const VANISHING_SECONDS: f32 = 1.0;

/// What a step is told. Soldiers are given by their indices.
pub enum News {
    Struck(usize),
    Finished(usize, ClipId),
    /// Sends their regiments to a point, or with none back to the fight.
    Ordered(Vec<usize>, Option<Vec2>),
}

/// What a step asks to be done to a unit.
pub enum Change {
    Play(Play<'static>),
    Health(f32),
    Opacity(f32),
    /// He starts afresh from his camp.
    Replace(Transform, ClipId),
}

pub struct Armies {
    pub soldiers: Vec<Soldier>,
    pub regiments: Vec<Regiment>,
    /// By team.
    pub losses: [usize; 2],
    pub changes: Vec<(UnitId, Change)>,
    /// By soldier, as of the last [`place`](Self::place).
    pub places: Vec<Transform>,
    /// By [`Act`].
    clips: Vec<ClipId>,
    neighbors: Neighbors,
}

impl Armies {
    pub fn new(soldiers: Vec<Soldier>, regiments: Vec<Regiment>, clips: Vec<ClipId>) -> Self {
        let (changes, places, neighbors) = Default::default();
        Self { soldiers, regiments, losses: [0; 2], changes, places, clips, neighbors }
    }

    /// Soldiers who are striking or being struck.
    pub fn fighting_count(&self) -> usize {
        self.soldiers.iter().filter(|soldier| matches!(soldier.act, Act::Attack | Act::Hit)).count()
    }

    pub fn step(&mut self, news: Vec<News>, seconds: f32) {
        news.into_iter().for_each(|news| self.hear(news));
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
        changing.into_iter().for_each(|index| match self.soldiers[index].next_act.take() {
            Some(act) => self.start(index, act),
            None => self.vanish(index),
        });
    }

    pub fn place(&mut self) {
        self.soldiers.par_iter().with_min_len(2048).map(placed).collect_into_vec(&mut self.places);
    }

    fn hear(&mut self, news: News) {
        match news {
            News::Struck(index) | News::Finished(index, _)
                if self.soldiers[index].act == Act::Die => {}
            News::Struck(index) => self.strike(index),
            News::Finished(index, clip) => {
                let soldier = &mut self.soldiers[index];
                if clip == self.clips[soldier.act as usize] {
                    soldier.wait = 0.0;
                }
            }
            News::Ordered(soldiers, goal) => self.command(&soldiers, goal),
        }
    }

    /// The regiments go side by side, as they stand.
    fn command(&mut self, soldiers: &[usize], goal: Option<Vec2>) {
        let mut chosen: Vec<usize> =
            soldiers.iter().map(|&soldier| self.soldiers[soldier].regiment as usize).collect();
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

    fn start(&mut self, index: usize, act: Act) {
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
        self.changes.push((soldier.unit, Change::Play(play)));
    }

    fn strike(&mut self, attacker: usize) {
        let Soldier { position, foe, ref mut dice, .. } = self.soldiers[attacker];
        let (Some(index), luck) = (foe.map(|foe| foe as usize), dice.f32()) else { return };
        let foe = &mut self.soldiers[index];
        // Shields stop most blows.
        if foe.act == Act::Die || foe.position.distance(position) > 1.3 * REACH || luck < 0.6 {
            return;
        }
        foe.health = (foe.health - 0.25 * luck).max(0.0);
        self.changes.push((foe.unit, Change::Health(foe.health)));
        if foe.health > 0.0 {
            return self.start(index, Act::Hit);
        }
        self.losses[usize::from(self.regiments[foe.regiment as usize].team)] += 1;
        self.start(index, Act::Die);
    }

    /// Fades a body away, and then has a fresh soldier set out from the camp.
    fn vanish(&mut self, index: usize) {
        let soldier = &mut self.soldiers[index];
        if soldier.wait > 0.0 {
            let opacity = soldier.wait / VANISHING_SECONDS;
            return self.changes.push((soldier.unit, Change::Opacity(opacity)));
        }
        let regiment = &self.regiments[soldier.regiment as usize];
        (soldier.position, soldier.facing) =
            (regiment.camp + regiment.offset_of(index), regiment.forward());
        (soldier.health, soldier.foe, soldier.act) = (1.0, None, Act::Run);
        let change = Change::Replace(placed(soldier), self.clips[Act::Run as usize]);
        self.changes.push((soldier.unit, change));
    }
}

fn placed(soldier: &Soldier) -> Transform {
    standing(soldier.position, soldier.facing).with_scale(soldier.scale)
}

pub fn standing(position: Vec2, facing: Vec2) -> Transform {
    Transform::from_position(on_ground(position))
        .with_rotation(Quat::from_rotation_y(facing.x.atan2(facing.y)))
}
