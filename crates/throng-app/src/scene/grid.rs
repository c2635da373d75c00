//! The scene's units.

use std::time::Duration;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use throng::glam::{Vec2, Vec3};
use throng::{
    BlendClip, ClipId, Color, Crowd, LayerPlay, Model, ModelId, Play, PlayMode, RootMotion, Spawn,
    Transform, UnitId,
};
use web_time::Instant;

use super::SceneSettings;
use super::ragdolls::Ragdolls;
use crate::{Ticker, masked};

const TEAM_COLORS: [Color; 6] = [
    Color::from_srgb(235, 60, 50),
    Color::from_srgb(60, 125, 255),
    Color::from_srgb(255, 205, 50),
    Color::from_srgb(70, 200, 100),
    Color::from_srgb(190, 100, 240),
    Color::from_srgb(245, 245, 235),
];

/// The models of a scene.
pub struct Cast {
    pub model: Model,
    /// Indices of the clips that units play in turn.
    pub clips: Vec<usize>,
    pub carried: Vec<(String, Model)>,
}

/// Where the units of a square grid stand, and how they start.
#[derive(Clone, Copy)]
pub struct Layout {
    pub side: usize,
    pub spacing: f32,
    pub scale: f32,
}

impl Layout {
    fn yaw(index: usize) -> f32 {
        std::f32::consts::TAU * fraction(index, 0.754_877_666)
    }

    /// Where in its clip a unit starts, from 0 to 1.
    pub fn phase(index: usize) -> f32 {
        fraction(index, 0.618_033_989)
    }

    pub fn transform(&self, index: usize) -> Transform {
        let (row, column) = (index as u32 / self.side as u32, index as u32 % self.side as u32);
        let offset = |place: u32| (place as f32 - (self.side - 1) as f32 / 2.0) * self.spacing;
        Transform::from_xyz(offset(column), 0.0, offset(row))
            .with_yaw(Self::yaw(index))
            .with_scale(self.scale)
    }
}

pub(super) fn fraction(index: usize, step: f64) -> f32 {
    let product = index as f64 * step;
    (product - product as i64 as f64) as f32
}

/// The circle that a moving unit slides round.
#[derive(Clone, Copy)]
struct Orbit {
    center: Vec2,
    start: Vec2,
}

pub struct Grid {
    pub crowd: Crowd,
    /// Row by row, without what they carry.
    pub units: Vec<UnitId>,
    /// What spawning the grid's own units took.
    pub spawn_time: Duration,
    /// By [`UnitId::index`]; empty unless the units move. Attachments have none.
    orbits: Vec<Option<Orbit>>,
    /// Units whose travel was baked out of their clips, each with its cell.
    travellers: Vec<(UnitId, Transform)>,
    /// They stay in their cells.
    is_in_place: bool,
    ticker: Option<Ticker>,
    ragdolls: Option<Ragdolls>,
}

impl Grid {
    pub fn new(settings: &SceneSettings, cast: &Cast, max_units: usize) -> Result<Self> {
        let total = settings.count.saturating_mul(1 + cast.carried.len());
        ensure!(
            total <= max_units,
            "{total} units are more than the {max_units} that the device can hold"
        );
        let mut crowd = Crowd::new();
        let mut casts: Vec<(ModelId, Vec<ClipId>)> = Vec::new();
        for _ in 0..settings.models {
            let model = add_silent_model(&mut crowd, &cast.model)?;
            let clips: Vec<ClipId> = crowd.clips(model)?.collect();
            casts.push((model, cast.clips.iter().map(|&index| clips[index]).collect()));
        }

        let layout =
            Layout { side: settings.side(), spacing: settings.spacing, scale: settings.scale };
        let started = Instant::now();
        crowd.reserve(total)?;
        let mut units: Vec<UnitId> = Vec::with_capacity(settings.count);
        for (index, (model, clips)) in (0..settings.count).zip(casts.iter().cycle()) {
            units.push(
                crowd.spawn(
                    *model,
                    looping(clips, index)
                        .into_iter()
                        .fold(Spawn::new(layout.transform(index)), Spawn::play),
                )?,
            );
        }
        let mut grid = Self {
            crowd,
            spawn_time: started.elapsed(),
            orbits: Vec::new(),
            travellers: Vec::new(),
            units: Vec::new(),
            is_in_place: false,
            ticker: settings.tick_rate.map(|rate| Ticker::new(rate.into())),
            ragdolls: settings.ragdolls.then(|| Ragdolls::new(&cast.model)).transpose()?,
        };

        grid.equip(settings, cast, &units)?;
        if let Some(weight) = settings.blend_weight {
            let blend = |&unit: &UnitId| grid.blend(unit, weight, settings.mask.as_deref());
            units.iter().try_for_each(blend)?;
        }
        if settings.moving {
            grid.orbits.resize(grid.crowd.capacity(), None);
            for (index, unit) in units.iter().enumerate() {
                let (position, start) = (
                    layout.transform(index).position,
                    Vec2::from_angle(Layout::yaw(index)) * settings.spacing / 4.0,
                );
                grid.orbits[unit.index()] =
                    Some(Orbit { center: Vec2::new(position.x, position.z), start });
            }
        }
        if cast.model.clips().any(|clip| clip.has_root_motion()) {
            for (index, &unit) in units.iter().enumerate() {
                grid.crowd.set_root_motion(unit, RootMotion::Ignore)?;
                grid.travellers.push((unit, layout.transform(index)));
            }
        }
        grid.units = units;
        grid.crowd.set_interpolated(grid.ticker.is_some());
        grid.step(settings.time)?;
        // What is drawn lies a tick behind.
        grid.ticker.map_or(Ok(()), |ticker| grid.step(ticker.tick_seconds))?;
        Ok(grid)
    }

    /// Blends a unit's clip, if it has one, with its model's next.
    fn blend(&mut self, unit: UnitId, weight: f32, mask: Option<&str>) -> Result<()> {
        let crowd = &mut self.crowd;
        let now = crowd.playback(unit)?;
        let Some(own) = now.clip else { return Ok(()) };
        let next = crowd.clips(own.model())?.skip_while(|&clip| clip != own).nth(1);
        let next = next.or(crowd.clips(own.model())?.next()).unwrap_or(own);
        if let Some(mask) = mask {
            let layer = LayerPlay::new(Play::new(next).mode(PlayMode::Loop).start(now.share));
            let layer = masked(layer.weight(weight), crowd.model(own.model())?, mask);
            return Ok(crowd.play_layer(unit, 0, layer)?);
        }
        let clips = [BlendClip::new(own).weight(1.0 - weight), BlendClip::new(next).weight(weight)];
        Ok(crowd.play(unit, Play::blend(&clips).start(now.share))?)
    }

    /// Hands out attachments, team colours and dress.
    fn equip(&mut self, settings: &SceneSettings, cast: &Cast, units: &[UnitId]) -> Result<()> {
        let crowd = &mut self.crowd;
        let team_of = |index: usize| {
            Some(
                TEAM_COLORS[index % settings.side() * settings.teams? as usize / settings.side()
                    % TEAM_COLORS.len()],
            )
        };
        for (index, &unit) in units.iter().enumerate().filter(|_| settings.teams.is_some()) {
            crowd.set_team_color(unit, team_of(index))?;
        }
        for (&unit, seed) in units.iter().zip(0..).filter(|_| settings.variety) {
            crowd.dress(unit, seed)?;
        }
        for (socket, model) in &cast.carried {
            let model = add_silent_model(crowd, model)?;
            let clips: Vec<ClipId> = crowd.clips(model)?.collect();
            for (index, &unit) in units.iter().enumerate() {
                let carried = crowd.spawn_attached(model, unit, socket)?;
                crowd.set_team_color(carried, team_of(index))?;
                if settings.variety {
                    crowd.dress(carried, !(index as u32))?;
                }
                looping(&clips, index).map_or(Ok(()), |play| crowd.play(carried, play))?;
            }
        }
        Ok(())
    }

    pub fn is_in_place(&self) -> bool {
        self.is_in_place
    }

    /// Leaves root motion out, or puts it back from the next step on.
    pub fn set_in_place(&mut self, in_place: bool) -> Result<()> {
        if !std::mem::replace(&mut self.is_in_place, in_place) && in_place {
            for &(unit, cell) in &self.travellers {
                self.crowd.set_transform(unit, cell)?;
            }
        }
        Ok(())
    }

    /// For [`throng::Renderer::set_tick_share`].
    pub fn tick_share(&self) -> f32 {
        self.ticker.map_or(1.0, |ticker| ticker.share())
    }

    /// A step of no time ends the wait for a tick, so that a seek shows at once.
    pub fn refresh(&mut self) -> Result<()> {
        self.step(0.0)
    }

    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        let Some(ticker) = &mut self.ticker else { return self.step(seconds) };
        let (ticks, tick_seconds) = (ticker.advance(seconds), ticker.tick_seconds);
        (0..ticks).try_for_each(|_| self.step(tick_seconds))
    }

    fn step(&mut self, seconds: f64) -> Result<()> {
        self.crowd.advance(seconds)?;
        let travellers = if self.is_in_place { &[][..] } else { &self.travellers };
        for &(unit, cell) in travellers {
            let playback = self.crowd.playback(unit)?;
            let Some(clip) = playback.clip else { continue };
            let (_, rotation, position) = self
                .crowd
                .clip_info(clip)?
                .pose(playback.clip_time)
                .root()
                .to_scale_rotation_translation();
            self.crowd.set_transform(
                unit,
                cell * Transform::from_position(position).with_rotation(rotation),
            )?;
        }
        if !self.orbits.is_empty() {
            let turn = Vec2::from_angle((self.crowd.time() % std::f64::consts::TAU) as f32);
            let (orbits, travels) = (&self.orbits, !travellers.is_empty());
            self.crowd.transform_chunks().into_par_iter().with_min_len(16).try_for_each(
                |mut chunk| {
                    chunk.update(|unit, transform| {
                        if let Some(orbit) = orbits[unit.index()] {
                            let offset = turn.rotate(orbit.start);
                            let cell = if travels {
                                transform.position
                            } else {
                                Vec3::new(orbit.center.x, 0.0, orbit.center.y)
                            };
                            transform.position = cell + Vec3::new(offset.x, 0.0, offset.y);
                        }
                    })
                },
            )?;
        }
        self.ragdolls.as_ref().map_or(Ok(()), |it| it.pose(&mut self.crowd, &self.units))
    }
}

fn looping(clips: &[ClipId], index: usize) -> Option<Play<'static>> {
    Some(
        Play::new(clips[(index as u32).checked_rem(clips.len() as u32)? as usize])
            .mode(PlayMode::Loop)
            .start(Layout::phase(index)),
    )
}

/// Nobody reads a scene's events.
fn add_silent_model(crowd: &mut Crowd, model: &Model) -> Result<ModelId> {
    let id = crowd.add_model(model.clone());
    for event in model.clips().flat_map(|clip| clip.events()) {
        crowd.unsubscribe(id, event.name())?;
    }
    Ok(id)
}
