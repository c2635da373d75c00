//! Joints that the game turns itself.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::fade::{check_fade, check_weight};
use super::ramp::Ramp;
use crate::error::{CrowdError, Result, check_number};
use crate::models::ModelEntry;
use crate::pose::{TurnGoal, TurnSample};
use crate::{Crowd, Transform, UnitId};

/// Most joints of one unit that can be turned at once.
pub const MAX_TURNS: usize = 4;

/// How to turn a joint, on top of what its clips and layers do.
///
/// Axes are the model's, as the joint stands in the rest pose, so they are the same for any rig.
///
/// ```
/// # use throng_crowd::Turn;
/// let glance = Turn::look_at(glam::vec3(4.0, 1.6, 9.0)).max_angle(1.2).fade(0.3);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// In the model's axes, with its target in the world.
    goal: TurnGoal,
    weight: f32,
    fade_seconds: f32,
}

impl Turn {
    /// Turns the joint by a rotation.
    pub fn rotate(rotation: Quat) -> Self {
        Self { goal: TurnGoal::Rotation(rotation), weight: 1.0, fade_seconds: 0.0 }
    }

    /// Points the side of the joint that faces +Z in the rest pose at a point in the world.
    pub fn look_at(target: Vec3) -> Self {
        Self::aim(Vec3::Z, target)
    }

    /// Points what lies along `axis` in the rest pose at a point in the world, however the unit
    /// and its other joints move.
    pub fn aim(axis: Vec3, target: Vec3) -> Self {
        Self {
            goal: TurnGoal::Aim { axis, target, max_radians: FRAC_PI_2 },
            weight: 1.0,
            fade_seconds: 0.0,
        }
    }

    /// The most that an aim turns the joint, from 0 to pi; a right angle by default. As the
    /// target passes behind, the joint lets go rather than snap to its other side.
    #[must_use]
    pub fn max_angle(mut self, radians: f32) -> Self {
        if let TurnGoal::Aim { max_radians, .. } = &mut self.goal {
            *max_radians = radians;
        }
        self
    }

    /// Makes this share of the turn, from 0 to 1.
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Moves to that weight over this many seconds.
    #[must_use]
    pub fn fade(self, seconds: f32) -> Self {
        Self { fade_seconds: seconds, ..self }
    }
}

/// With its rotation or axis of unit length.
fn checked(goal: TurnGoal) -> Result<TurnGoal> {
    let checked = match goal {
        TurnGoal::Rotation(rotation) => {
            glam::Vec4::from(rotation).try_normalize().map(Quat::from_vec4).map(TurnGoal::Rotation)
        }
        TurnGoal::Aim { axis, target, max_radians } => {
            check_number("a largest angle", max_radians, 0.0..=PI.into(), "from 0 to pi radians")?;
            let axis = axis.try_normalize().filter(|_| target.is_finite());
            axis.map(|axis| TurnGoal::Aim { axis, target, max_radians })
        }
        TurnGoal::Shift(_) => None,
    };
    checked.ok_or(CrowdError::InvalidTurn)
}

/// A goal in a joint's own axes.
fn on_joint(goal: TurnGoal, node: u32, entry: &ModelEntry) -> Option<TurnGoal> {
    let joint = entry.cache.rig.joints.get(node as usize)?;
    Some(match goal {
        TurnGoal::Rotation(rotation) => TurnGoal::Rotation(joint.local_rotation(rotation)),
        TurnGoal::Aim { axis, target, max_radians } => {
            TurnGoal::Aim { axis: joint.local_direction(axis), target, max_radians }
        }
        TurnGoal::Shift(_) => return None,
    })
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct JointTurn {
    pub node: u32,
    /// In the model's axes, for a model that replaces this one.
    asked: TurnGoal,
    /// In the joint's axes, with its target in the world.
    #[serde(skip)]
    pub local: TurnGoal,
    pub weight: Ramp,
    /// It is fading away.
    pub is_released: bool,
}

impl JointTurn {
    /// None if it changes nothing.
    #[inline]
    pub fn sample(
        &self,
        world_from_model: impl Fn() -> Transform,
        tick: u64,
    ) -> Option<TurnSample> {
        let (goal, weight) = (self.goal_in_model(world_from_model)?, self.weight.value(tick));
        (weight > 0.0).then_some(TurnSample { node: self.node, weight, goal })
    }

    /// With any target in model space. A unit of no size has none.
    pub fn goal_in_model(&self, world_from_model: impl Fn() -> Transform) -> Option<TurnGoal> {
        let mut goal = self.local;
        if let TurnGoal::Aim { target, .. } = &mut goal {
            *target = world_from_model().inverse_point(*target)?;
        }
        Some(goal)
    }

    /// The same turn on a model that replaces `old`, if that has the joint.
    pub fn migrated(self, old: &ModelEntry, new: &ModelEntry) -> Option<Self> {
        let name = &old.model.data().meta.nodes[self.node as usize].name;
        let node = new.movable_joint(name).ok()? as u32;
        Some(Self { node, local: on_joint(self.asked, node, new)?, ..self })
    }

    /// With what a save leaves out, if it is sound.
    pub fn restored(self, entry: &ModelEntry, tick: u64) -> Option<Self> {
        let local = on_joint(self.asked, self.node, entry)?;
        (checked(self.asked).is_ok() && self.weight.is_sound(tick))
            .then_some(Self { local, ..self })
    }
}

impl Crowd {
    /// Turns one of a unit's joints, and all below it, until [released](Self::release_joint).
    ///
    /// Call it again to change the rotation or the target, every frame if need be: a fade to the
    /// same weight goes on undisturbed.
    pub fn turn_joint(&mut self, unit: UnitId, joint: &str, turn: Turn) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        check_weight(turn.weight)?;
        check_fade(turn.fade_seconds)?;
        let asked = checked(turn.goal)?;
        let node = self.entry(slot).movable_joint(joint)? as u32;
        let local = on_joint(asked, node, self.entry(slot)).ok_or(CrowdError::InvalidTurn)?;
        let (ticks, tick) = (self.fade_ticks(turn.fade_seconds), self.state.clock.tick);
        self.edit_blend(slot, |blend, _| {
            let turns = &mut blend.turns;
            let mut new = JointTurn { node, asked, local, weight: Ramp::ZERO, is_released: false };
            let same = turns.iter().position(|other| other.node == node);
            new.weight = same.map_or(Ramp::ZERO, |index| turns[index].weight);
            new.weight.aim_at(turn.weight, ticks, tick);
            let released = || turns.iter().position(|other| other.is_released);
            match same.or_else(|| released().filter(|_| turns.len() == MAX_TURNS)) {
                Some(index) => turns[index] = new,
                None if turns.len() == MAX_TURNS => return Err(CrowdError::TooManyTurns),
                None => {
                    turns.reserve_exact(1);
                    turns.push(new);
                }
            }
            Ok(())
        })?;
        self.reschedule(slot, tick);
        Ok(())
    }

    /// Hands a joint back to its clips over `fade_seconds`, if it is turned.
    pub fn release_joint(&mut self, unit: UnitId, joint: &str, fade_seconds: f32) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        check_fade(fade_seconds)?;
        let node = self.entry(slot).joint(joint)?;
        let (ticks, tick) = (self.fade_ticks(fade_seconds), self.state.clock.tick);
        let since = self.state.clock.earliest_drawn();
        self.edit_blend(slot, |blend, _| {
            for turn in blend.turns.iter_mut().filter(|turn| turn.node as usize == node) {
                turn.is_released = true;
                turn.weight.aim_at(0.0, ticks, tick);
            }
            blend.settle(since);
        });
        self.reschedule(slot, tick);
        Ok(())
    }
}
