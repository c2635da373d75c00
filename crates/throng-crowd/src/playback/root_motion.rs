//! Moving units by the travel and turn that were baked out of their clips.

use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};
use throng_asset::data::{ClipData, ModelData};

use super::PlayMode;
use super::blend::BlendInput;
use crate::error::Result;
use crate::flags::UnitBits;
use crate::models::ModelEntry;
use crate::{Crowd, Transform, UnitId};

/// While weights change, or clips that turn are mixed, motion is summed over this grid of the clock.
const GRID_TICKS: u64 = 15_625;

/// What becomes of the root motion in a unit's clips.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RootMotion {
    /// It moves and turns the unit, unless the unit is attached.
    #[default]
    Apply,
    /// It adds up until the game [takes](Crowd::take_root_motion) it.
    Manual,
    /// It is dropped, and the unit plays on the spot.
    Ignore,
}

/// Root motion for the game's own controller to apply.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RootDelta {
    /// What to add to the unit's position, given its present rotation and scale.
    pub translation: Vec3,
    /// Radians to turn about the unit's own Y axis, after that.
    pub yaw: f32,
}

/// A move in model space, then a turn about Y.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Motion {
    travel: DVec3,
    yaw: f64,
}

impl Motion {
    fn at(data: &ModelData, clip: &ClipData, seconds: f32) -> Self {
        let key = data.sample_root(clip, seconds);
        Self { travel: Vec3::from(key.travel).as_dvec3(), yaw: key.yaw.into() }
    }

    fn then(self, next: Self) -> Self {
        Self { travel: self.travel + turned(next.travel, self.yaw), yaw: self.yaw + next.yaw }
    }

    fn inverse(self) -> Self {
        Self { travel: -turned(self.travel, -self.yaw), yaw: -self.yaw }
    }

    fn repeated(self, times: i64) -> Self {
        match times {
            0 => Self::default(),
            ..0 => self.inverse().repeated(-times),
            _ if times % 2 == 1 => self.then(self.repeated(times - 1)),
            _ => self.then(self).repeated(times / 2),
        }
    }

    /// A clip's motion between two ticks. Steps chain exactly, so nothing drifts.
    fn between(entry: &ModelEntry, input: &BlendInput<'_>, ticks: [u64; 2]) -> Self {
        let (data, timeline) = (entry.model.data(), input.timeline(&entry.cache.timelines));
        let Some(clip) = traveling_clip(data, input.clip) else {
            return Self::default();
        };
        let [from, to] = ticks.map(|tick| input.position(&entry.cache.timelines, tick));
        let at = |position: i64| Self::at(data, clip, timeline.seconds_at(position) as f32);
        let laps =
            if timeline.mode == PlayMode::Loop { ((to >> 32) - (from >> 32)) as i32 } else { 0 };
        let whole_laps = if laps == 0 {
            Self::default()
        } else {
            Self::at(data, clip, clip.duration).repeated(laps.into())
        };
        at(from).inverse().then(whole_laps).then(at(to))
    }

    /// `own` of this motion plus `share` of another.
    fn mixed(self, own: f32, other: Self, share: f32) -> Self {
        let (own, share) = (f64::from(own), f64::from(share));
        let yaw = self.yaw * own + other.yaw * share;
        // A chord lies halfway through its arc's turn, so each swings to where the mix's does.
        let chord = |motion: Self| turned(motion.travel, (yaw - motion.yaw) / 2.0);
        Self { travel: chord(self) * own + chord(other) * share, yaw }
    }
}

/// Most clips do not turn, and the sine would be most of their cost. The platform's own sine may
/// round differently from another's.
fn turned(travel: DVec3, yaw: f64) -> DVec3 {
    if yaw == 0.0 {
        return travel;
    }
    let (sine, cosine) = libm::sincos(yaw);
    DVec3::new(travel.x * cosine + travel.z * sine, travel.y, travel.z * cosine - travel.x * sine)
}

fn traveling_clip(data: &ModelData, clip: u16) -> Option<&ClipData> {
    data.meta.clips.get(usize::from(clip)).filter(|clip| clip.root_keys.count > 0)
}

/// A unit with root motion in its pose, or with some that the game has yet to take.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RootMotionState {
    moved_to_tick: u64,
    untaken: Motion,
    /// The transform in double precision. Rounding each step to `f32` would drift.
    position: DVec3,
    rotation: DQuat,
}

impl RootMotionState {
    pub fn is_sound(&self, tick: u64) -> bool {
        let Motion { travel, yaw } = self.untaken;
        self.moved_to_tick == tick
            && travel.is_finite()
            && yaw.is_finite()
            && self.position.is_finite()
            && self.rotation.is_finite()
    }

    fn apply(&mut self, motion: Motion, transform: Transform) -> Transform {
        // Any difference means that the game has moved the unit itself.
        if self.position.as_vec3() != transform.position {
            self.position = transform.position.as_dvec3();
        }
        if self.rotation.as_quat() != transform.rotation {
            self.rotation = transform.rotation.as_dquat();
        }
        self.position += self.rotation * (motion.travel * f64::from(transform.scale));
        if motion.yaw != 0.0 {
            let (sine, cosine) = libm::sincos(motion.yaw / 2.0);
            self.rotation = (self.rotation * DQuat::from_xyzw(0.0, sine, 0.0, cosine)).normalize();
        }
        Transform {
            position: self.position.as_vec3(),
            rotation: self.rotation.as_quat(),
            ..transform
        }
    }
}

impl Crowd {
    /// What becomes of a unit's root motion.
    pub fn root_motion(&self, unit: UnitId) -> Result<RootMotion> {
        Ok(self.state.flags[self.state.slots.slot(unit)?].root_motion)
    }

    /// Chooses what becomes of a unit's root motion. A change drops what has not been taken.
    pub fn set_root_motion(&mut self, unit: UnitId, mode: RootMotion) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        if std::mem::replace(&mut self.state.flags[slot].root_motion, mode) != mode {
            self.state.root_motions.swap_remove(&slot);
            self.follow_root(slot, self.state.clock.tick);
        }
        Ok(())
    }

    /// The root motion that has added up under [`RootMotion::Manual`] since it was last taken.
    pub fn take_root_motion(&mut self, unit: UnitId) -> Result<RootDelta> {
        let slot = self.state.slots.slot(unit)?;
        let motion = self
            .state
            .root_motions
            .get_mut(&slot)
            .map(|root_motions| std::mem::take(&mut root_motions.untaken))
            .unwrap_or_default();
        let Transform { rotation, scale, .. } = self.state.transforms[slot];
        Ok(RootDelta {
            translation: rotation * (motion.travel.as_vec3() * scale),
            yaw: motion.yaw as f32,
        })
    }

    /// The units whose clips have root motion now, or that have some left to take, in no order.
    pub fn units_with_root_motion(&self) -> impl ExactSizeIterator<Item = UnitId> {
        self.state.root_motions.keys().map(|&slot| self.state.slots.id(slot))
    }

    /// Whether any clip in a unit's pose is moving its root.
    fn root_moves(&self, slot: usize, tick: u64) -> bool {
        let (data, blend) = (self.entry(slot).model.data(), self.blend_of(slot));
        let travels = |input: &BlendInput<'_>| {
            input.playhead.is_moving() && traveling_clip(data, input.clip).is_some()
        };
        blend.inputs(&self.state.playheads[slot], tick).iter().any(travels)
            || (blend.layers.iter()).any(|clip| {
                clip.body_weight > 0.0 && travels(&BlendInput::new(&clip.playhead, 1.0))
            })
    }

    /// Has a unit's root followed from `tick` on, if it moves.
    #[inline]
    pub(super) fn follow_root(&mut self, slot: usize, tick: u64) {
        if self.entry(slot).cache.has_root_motion
            && self.state.flags[slot].root_motion != RootMotion::Ignore
            && self.root_moves(slot, tick)
        {
            self.state.root_motions.entry(slot).or_default().moved_to_tick = tick;
        }
    }

    /// Brings a unit's root motion up to `tick`, before its playback changes there.
    #[inline]
    pub(super) fn move_root(&mut self, slot: usize, tick: u64) {
        if let Some(index) = self.state.root_motions.get_index_of(&slot) {
            self.integrate_root(index, slot, tick);
        }
    }

    pub(super) fn move_all_roots(&mut self) {
        for index in (0..self.state.root_motions.len()).rev() {
            let slot = self.state.root_motions.keys()[index];
            self.integrate_root(index, slot, self.state.clock.tick);
            if !self.root_moves(slot, self.state.clock.tick)
                && self.state.root_motions[index].untaken == Motion::default()
            {
                self.state.root_motions.swap_remove_index(index);
            }
        }
    }

    fn integrate_root(&mut self, index: usize, slot: usize, tick: u64) {
        let from_tick = if self.cache.is_skipping {
            tick
        } else {
            self.state.root_motions[index].moved_to_tick
        };
        let motion = self.blended_motion(slot, from_tick, tick);
        let (root_motions, flags) = (&mut self.state.root_motions[index], self.state.flags[slot]);
        root_motions.moved_to_tick = tick;
        if flags.root_motion == RootMotion::Manual {
            root_motions.untaken = root_motions.untaken.then(motion);
        } else if !flags.is(UnitBits::ATTACHED) && motion != Motion::default() {
            let moved = root_motions.apply(motion, self.state.transforms[slot]);
            self.write_transform(slot, moved);
        }
    }

    #[inline]
    fn needs_grid(&self, slot: usize, from_tick: u64) -> bool {
        let blend = self.blend_of(slot);
        let is_mixed =
            blend.space.is_some() || blend.layers.iter().any(|clip| clip.body_weight > 0.0);
        blend.is_fading(from_tick) || (is_mixed && self.entry(slot).cache.has_root_turns)
    }

    /// At least as many pieces as root motion is summed in over this many ticks, past one a unit.
    pub(super) fn most_root_pieces(&self, ticks: u64, is_exact: bool) -> f64 {
        let (slots, now) = (self.state.root_motions.keys(), self.state.clock.tick);
        let count = if is_exact {
            slots.filter(|&&slot| self.needs_grid(slot, now + ticks / 2)).count()
        } else {
            slots.len()
        };
        count as f64 * (ticks / GRID_TICKS) as f64
    }

    fn blended_motion(&self, slot: usize, mut from_tick: u64, to_tick: u64) -> Motion {
        let (entry, blend) = (self.entry(slot), self.blend_of(slot));
        let needs_grid = self.needs_grid(slot, from_tick);
        let mut total = Motion::default();
        while from_tick < to_tick {
            let grid_tick = (from_tick + 1).next_multiple_of(GRID_TICKS);
            let end_tick = if needs_grid { grid_tick.min(to_tick) } else { to_tick };
            let (ticks, middle) = ([from_tick, end_tick], from_tick.midpoint(end_tick));
            let mut step = Motion::default();
            for input in &blend.inputs(&self.state.playheads[slot], middle) {
                step = step.mixed(1.0, Motion::between(entry, input, ticks), input.weight);
            }
            for (index, clip) in
                blend.layers.iter().enumerate().filter(|(_, clip)| clip.body_weight > 0.0)
            {
                let own = Motion::between(entry, &BlendInput::new(&clip.playhead, 1.0), ticks);
                let [kept, share] = clip.body_shares(&blend.layers[index + 1..], middle);
                step = step.mixed(kept, own, share);
            }
            total = total.then(step);
            from_tick = end_tick;
        }
        total
    }
}
