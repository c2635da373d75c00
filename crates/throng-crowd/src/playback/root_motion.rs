//! Moving units by the travel and turn that were baked out of their clips.

use glam::{DQuat, DVec3, Vec3};
use throng_asset::data::{ClipData, ModelData};

use super::fade::weighted;
use super::timeline::Timeline;
use super::{PlayMode, Playhead};
use crate::error::Result;
use crate::{Crowd, Transform, UnitId};

/// Weights change during a fade, so its motion is summed over this grid of the clock.
const FADE_STEP_TICKS: u64 = 15_625;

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
#[derive(Clone, Copy, Default, PartialEq)]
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
        Self { travel: self.travel + next.travel.rotate_y(self.yaw), yaw: self.yaw + next.yaw }
    }

    fn inverse(self) -> Self {
        Self { travel: -self.travel.rotate_y(-self.yaw), yaw: -self.yaw }
    }

    fn repeated(self, times: i64) -> Self {
        match times {
            0 => Self::default(),
            ..0 => self.inverse().repeated(-times),
            _ if times % 2 == 1 => self.then(self.repeated(times - 1)),
            _ => self.then(self).repeated(times / 2),
        }
    }

    /// A playhead's motion between two ticks. Steps chain exactly, so nothing drifts.
    fn between(
        data: &ModelData,
        playhead: &Playhead,
        timeline: &Timeline,
        ticks: [u64; 2],
    ) -> Self {
        let Some(clip) = travelling_clip(data, playhead) else {
            return Self::default();
        };
        let [from, to] = ticks.map(|tick| playhead.position(timeline, tick));
        let at = |position: i64| Self::at(data, clip, timeline.seconds_at(position) as f32);
        let laps =
            if playhead.mode == PlayMode::Loop { ((to >> 32) - (from >> 32)) as i32 } else { 0 };
        let whole_laps = if laps == 0 {
            Self::default()
        } else {
            Self::at(data, clip, clip.duration).repeated(laps.into())
        };
        at(from).inverse().then(whole_laps).then(at(to))
    }
}

fn travelling_clip<'a>(data: &'a ModelData, playhead: &Playhead) -> Option<&'a ClipData> {
    data.meta.clips.get(usize::from(playhead.clip)).filter(|clip| clip.root_keys.count > 0)
}

/// A unit with root motion in its pose, or with some that the game has yet to take.
#[derive(Clone, Default)]
pub(crate) struct Rooted {
    moved_to_tick: u64,
    untaken: Motion,
    /// The transform in double precision. Rounding each step to `f32` would drift.
    position: DVec3,
    rotation: DQuat,
}

impl Rooted {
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
            self.rotation = (self.rotation * DQuat::from_rotation_y(motion.yaw)).normalize();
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
        Ok(self.flags[self.slots.slot(unit)?].root_motion)
    }

    /// Chooses what becomes of a unit's root motion. A change drops what has not been taken.
    pub fn set_root_motion(&mut self, unit: UnitId, mode: RootMotion) -> Result<()> {
        let slot = self.slots.slot(unit)?;
        if std::mem::replace(&mut self.flags[slot].root_motion, mode) != mode {
            self.rooted.swap_remove(&slot);
            if self.has_root_motion(slot) {
                self.follow_root(slot, self.clock.tick);
            }
        }
        Ok(())
    }

    /// The root motion that has added up under [`RootMotion::Manual`] since it was last taken.
    pub fn take_root_motion(&mut self, unit: UnitId) -> Result<RootDelta> {
        let slot = self.slots.slot(unit)?;
        let motion = self
            .rooted
            .get_mut(&slot)
            .map(|rooted| std::mem::take(&mut rooted.untaken))
            .unwrap_or_default();
        let Transform { rotation, scale, .. } = self.transforms[slot];
        Ok(RootDelta {
            translation: rotation * (motion.travel.as_vec3() * scale),
            yaw: motion.yaw as f32,
        })
    }

    pub(super) fn has_root_motion(&self, slot: usize) -> bool {
        let data = self.entry(slot).model.data();
        weighted(&self.playheads[slot], self.fade_of(slot), self.clock.tick)
            .any(|(playhead, _)| travelling_clip(data, playhead).is_some())
    }

    /// Has a unit's root followed from `tick` on.
    pub(super) fn follow_root(&mut self, slot: usize, tick: u64) {
        if self.flags[slot].root_motion != RootMotion::Ignore {
            self.rooted.entry(slot).or_default().moved_to_tick = tick;
        }
    }

    /// Brings a unit's root motion up to `tick`, before its playback changes there.
    #[inline]
    pub(super) fn move_root(&mut self, slot: usize, tick: u64) {
        if let Some(index) = self.rooted.get_index_of(&slot) {
            self.move_rooted(index, slot, tick);
        }
    }

    pub(super) fn move_all_roots(&mut self) {
        for index in (0..self.rooted.len()).rev() {
            let slot = self.rooted.keys()[index];
            self.move_rooted(index, slot, self.clock.tick);
            if !self.has_root_motion(slot) && self.rooted[index].untaken == Motion::default() {
                self.rooted.swap_remove_index(index);
            }
        }
    }

    fn move_rooted(&mut self, index: usize, slot: usize, tick: u64) {
        let motion = self.blended_motion(slot, self.rooted[index].moved_to_tick, tick);
        let (rooted, flags) = (&mut self.rooted[index], self.flags[slot]);
        rooted.moved_to_tick = tick;
        if flags.root_motion == RootMotion::Manual {
            rooted.untaken = rooted.untaken.then(motion);
        } else if !flags.attached && motion != Motion::default() {
            let moved = rooted.apply(motion, self.transforms[slot]);
            self.write_transform(slot, moved);
        }
    }

    fn blended_motion(&self, slot: usize, mut from_tick: u64, to_tick: u64) -> Motion {
        let (entry, fade) = (self.entry(slot), self.fade_of(slot));
        let weights_change = fade.is_some_and(|fade| fade.end_tick().is_some());
        let mut total = Motion::default();
        while from_tick < to_tick {
            let grid_tick = (from_tick + 1).next_multiple_of(FADE_STEP_TICKS);
            let end_tick = if weights_change { grid_tick.min(to_tick) } else { to_tick };
            let mut step = Motion::default();
            for (playhead, weight) in
                weighted(&self.playheads[slot], fade, from_tick.midpoint(end_tick))
            {
                let timeline = playhead.timeline(&entry.timelines);
                let motion =
                    Motion::between(entry.model.data(), playhead, timeline, [from_tick, end_tick]);
                step.travel += motion.travel * f64::from(weight);
                step.yaw += motion.yaw * f64::from(weight);
            }
            total = total.then(step);
            from_tick = end_tick;
        }
        total
    }
}
