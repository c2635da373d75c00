//! Two armies that march, charge, fight and fall. Wounds come from the clips' own events.
//!
//! The battle goes in fixed ticks. Each is worked out on other threads while the last is drawn.

mod armies;
mod neighbors;
mod regiment;
mod soldier;
mod worker;

use anyhow::Result;
use rayon::prelude::*;
use throng::glam::Vec2;
use throng::{ClipId, Color, Crowd, Model, ModelId, Play, Spawn, UnitId};
use throng_app::Ticker;

use armies::{Armies, Change, News, standing};
use soldier::{Act, Soldier};
use worker::Worker;

pub const TEAM_COLORS: [Color; 2] = [Color::from_srgb(50, 115, 255), Color::from_srgb(235, 50, 40)];
/// A soldier, his sword and his shield.
pub const UNITS_PER_SOLDIER: usize = 3;

/// At night, one in this many has a torch in place of his shield. It shares no factor with a rank.
const SOLDIERS_PER_TORCH: usize = 37;
/// Longer steps would let soldiers run through each other.
const MAX_STEP_SECONDS: f64 = 0.1;

pub struct Cast {
    pub soldier: Model,
    pub sword: Model,
    pub shield: Model,
    pub torch: Model,
}

/// A soldier who has a torch at night.
struct Bearer {
    soldier: UnitId,
    shield: UnitId,
    torch: Option<UnitId>,
}

pub struct Battle {
    pub crowd: Crowd,
    /// Soldiers whose health has changed, each with that health, until someone takes them.
    pub wounded: Vec<(UnitId, f32)>,
    /// By team.
    pub losses: [usize; 2],
    pub soldier_count: usize,
    /// Half the width and half the depth of the ground that the armies stand on.
    pub half_size: Vec2,
    pub ticker: Ticker,
    armies: Worker<Armies>,
    /// The armies have begun the tick that the crowd has yet to take.
    is_ahead: bool,
    /// For the next step that the armies begin.
    news: Vec<News>,
    /// By [`UnitId::index`]. What they carry has none.
    soldier_of: Vec<Option<u32>>,
    dying: ClipId,
    torch: ModelId,
    bearers: Vec<Bearer>,
}

impl Battle {
    pub fn new(cast: &Cast, count: usize, ticks_per_second: f64) -> Result<Self> {
        let mut crowd = Crowd::new();
        let [model, sword, shield, torch] = [&cast.soldier, &cast.sword, &cast.shield, &cast.torch]
            .map(|model| crowd.add_model(model.clone()));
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
        let mut bearers: Vec<Bearer> = Vec::new();
        for (number, regiment) in regiments.iter().enumerate() {
            for index in regiment.soldiers.clone() {
                let mut dice = fastrand::Rng::with_seed(index as u64);
                let stray = (Vec2::new(dice.f32(), dice.f32()) - 0.5) * 0.2;
                let (position, facing) =
                    (regiment.middle + regiment.offset_of(index) + stray, regiment.forward());
                let scale = 0.95 + 0.1 * dice.f32();
                let transform = standing(position, facing).with_scale(scale);
                let walk = Play::new(clips[Act::Walk as usize]).start(dice.f32());
                let unit = crowd.spawn(model, Spawn::new(transform).play(walk))?;
                crowd.dress(unit, index as u32)?;
                crowd.spawn_attached(sword, unit, "AP_hand_r")?;
                let shield = crowd.spawn_attached(shield, unit, "AP_hand_l")?;
                if index.is_multiple_of(SOLDIERS_PER_TORCH) {
                    bearers.push(Bearer { soldier: unit, shield, torch: None });
                }
                for colored in [unit, shield] {
                    crowd.set_team_color(colored, TEAM_COLORS[usize::from(regiment.team)])?;
                }
                let (regiment, wait) = (number as u32, dice.f32());
                soldiers.push(Soldier {
                    unit,
                    regiment,
                    position,
                    facing,
                    scale,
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
        crowd.set_interpolated(true);
        let camps = regiments.iter().map(|regiment| regiment.camp.abs() + 20.0);
        Ok(Self {
            crowd,
            wounded: Vec::new(),
            losses: [0; 2],
            soldier_count: soldiers.len(),
            half_size: camps.fold(Vec2::ZERO, Vec2::max),
            ticker: Ticker::new(ticks_per_second),
            dying: clips[Act::Die as usize],
            armies: Worker::Idle(Armies::new(soldiers, regiments, clips)),
            is_ahead: false,
            news: Vec::new(),
            soldier_of,
            torch,
            bearers,
        })
    }

    /// Hands out the torches and gives them, or takes them back.
    pub fn carry_torches(&mut self, are_carried: bool) -> Result<Vec<UnitId>> {
        for Bearer { soldier, shield, torch } in &mut self.bearers {
            torch.take().map_or(Ok(()), |old| self.crowd.despawn(old))?;
            self.crowd.set_hidden(*shield, are_carried)?;
            let spawn = || self.crowd.spawn_attached(self.torch, *soldier, "AP_hand_l");
            *torch = are_carried.then(spawn).transpose()?;
        }
        self.soldier_of.resize(self.crowd.capacity().max(self.soldier_of.len()), None);
        Ok(self.bearers.iter().filter_map(|bearer| bearer.torch).collect())
    }

    /// It waits for the tick that is being worked out.
    pub fn armies(&mut self) -> &Armies {
        self.armies.get()
    }

    pub fn is_living_soldier(&self, unit: UnitId) -> bool {
        self.soldier_of[unit.index()].is_some()
            && self.crowd.playback(unit).is_ok_and(|playback| playback.clip != Some(self.dying))
    }

    /// Sends these soldiers' regiments to a point, side by side as they stand, or with none back
    /// to the fight.
    pub fn command(&mut self, units: &[UnitId], goal: Option<Vec2>) {
        let soldiers = units.iter().filter_map(|unit| self.soldier_of[unit.index()]);
        self.news.push(News::Ordered(soldiers.map(|index| index as usize).collect(), goal));
    }

    /// Goes on by a long time, in the longest steps that the rules allow.
    pub fn skip(&mut self, seconds: f64) -> Result<()> {
        let steps = (seconds / MAX_STEP_SECONDS).ceil();
        for _ in 0..steps as usize {
            self.armies.get().step(std::mem::take(&mut self.news), (seconds / steps) as f32);
            self.play_out(seconds / steps)?;
        }
        self.armies.get().place();
        self.move_units()
    }

    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        for _ in 0..self.ticker.advance(seconds) {
            self.think_ahead();
            self.is_ahead = false;
            self.play_out(self.ticker.tick_seconds)?;
            self.move_units()?;
        }
        Ok(())
    }

    /// Has other threads begin the next tick, unless they have.
    pub fn think_ahead(&mut self) {
        if !std::mem::replace(&mut self.is_ahead, true) {
            let (news, seconds) = (std::mem::take(&mut self.news), self.ticker.tick_seconds as f32);
            self.armies.start(move |armies| {
                armies.step(news, seconds);
                armies.place();
            });
        }
    }

    /// Makes the changes that the armies ask for, and gathers what comes of them.
    fn play_out(&mut self, seconds: f64) -> Result<()> {
        let (armies, crowd) = (self.armies.get(), &mut self.crowd);
        self.losses = armies.losses;
        for (unit, change) in armies.changes.drain(..) {
            match change {
                Change::Play(play) => crowd.play(unit, play)?,
                Change::Health(health) => self.wounded.push((unit, health)),
                Change::Opacity(opacity) => crowd.set_opacity(unit, opacity)?,
                Change::Replace(place, clip) => {
                    crowd.teleport(unit, place)?;
                    crowd.set_opacity(unit, 1.0)?;
                    crowd.play(unit, clip)?;
                }
            }
        }
        crowd.advance(seconds)?;
        self.news.extend(crowd.events().filter_map(|event| {
            let index = self.soldier_of[event.unit().index()]? as usize;
            let finished = event.is_finished().then(|| News::Finished(index, event.clip()));
            finished.or((event.name() == "strike").then_some(News::Struck(index)))
        }));
        Ok(())
    }

    fn move_units(&mut self) -> Result<()> {
        let (places, soldier_of) = (&self.armies.get().places, &self.soldier_of);
        let chunks = self.crowd.transform_chunks().into_par_iter().with_min_len(8);
        Ok(chunks.try_for_each(|mut chunk| {
            chunk.update(|unit, transform| {
                if let Some(index) = soldier_of[unit.index()] {
                    *transform = places[index as usize];
                }
            })
        })?)
    }
}
