//! Joints that the game places itself, and poses that are frozen.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::fade::check_fade;
use super::ramp::Ramp;
use super::steered::Given;
use crate::error::Result;
use crate::flags::UnitBits;
use crate::pose::{FrozenPose, GivenJoints};
use crate::{Crowd, UnitId};

/// Where the game puts one joint. The joint keeps its scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JointPose {
    pub(super) joint: usize,
    pub(super) position: Vec3,
    pub(super) rotation: Quat,
}

impl JointPose {
    /// `joint` is an index from [`Model::joint_index`](throng_asset::Model::joint_index).
    pub fn new(joint: usize, position: Vec3, rotation: Quat) -> Self {
        Self { joint, position, rotation }
    }
}

/// Some or all of a unit's joints, for [`Crowd::set_joints`].
///
/// ```
/// # use glam::{Quat, Vec3};
/// # use throng_crowd::{JointPose, Joints};
/// let bodies = [JointPose::new(3, Vec3::new(8.0, 0.9, 2.0), Quat::IDENTITY)];
/// let ragdoll = Joints::world(&bodies).fade(0.1);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Joints<'a> {
    pub(super) poses: &'a [JointPose],
    pub(super) is_in_world: bool,
    pub(super) weight: f32,
    pub(super) fade_seconds: f32,
}

impl<'a> Joints<'a> {
    /// Each relative to its parent.
    pub fn local(poses: &'a [JointPose]) -> Self {
        Self { poses, is_in_world: false, weight: 1.0, fade_seconds: 0.0 }
    }

    /// Each in the world, as [`Crowd::joint_transforms`] gives them. A joint that lies between two of
    /// them stays as it was. From then on they move with the unit, so set its transform first.
    pub fn world(poses: &'a [JointPose]) -> Self {
        Self { is_in_world: true, ..Self::local(poses) }
    }

    /// They take this share of the pose from the clips, from 0 to 1.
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

impl Crowd {
    /// Hands the joints that were set or frozen back to a unit's clips, over `fade_seconds`.
    pub fn release_joints(&mut self, unit: UnitId, fade_seconds: f32) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        check_fade(fade_seconds)?;
        self.thaw(slot);
        self.release(slot, fade_seconds, |steered, ticks, tick| {
            if let Some(given) = &mut steered.given {
                given.is_released = true;
                given.weight.aim_at(0.0, ticks, tick);
            }
        });
        Ok(())
    }

    /// Keeps a unit in its present pose, as a corpse, and [stops](Self::stop) all that moved it. It then
    /// costs memory, but no posing.
    ///
    /// To raise it, play a clip and call [`release_joints`](Self::release_joints).
    pub fn freeze(&mut self, unit: UnitId) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        let (entry, pose) =
            (self.entry(slot), self.slot_blend(slot, || self.world_from_model(slot)));
        let (data, masks) = (entry.model.data(), &entry.masks.weights);
        let joints = (0..).zip(pose.walk(data, masks)).map(|(node, (pose, _))| (node, pose).into());
        let joints = GivenJoints::new(joints.collect(), entry).into();
        let frozen = FrozenPose { joints, morph_weights: pose.morph_weights(data, masks) };
        self.stop(unit)?;
        self.put_frozen(slot, frozen.into());
        Ok(())
    }

    /// Whether a unit is [frozen](Self::freeze). A fade, a layer or a moved joint ends that, though the
    /// unit holds the pose until it is released.
    pub fn is_frozen(&self, unit: UnitId) -> Result<bool> {
        Ok(self.state.flags[self.state.slots.slot(unit)?].is(UnitBits::FROZEN))
    }

    /// A unit's given or frozen joints, and their weight now.
    #[inline]
    pub(crate) fn given_sample(&self, slot: usize) -> Option<(&Arc<GivenJoints>, f32)> {
        let given = self.blend_of(slot).steered.as_ref().and_then(|steered| steered.given.as_ref());
        let given = given.map(|it| (&it.joints, it.weight.value(self.state.clock.tick)));
        given.or_else(|| Some((&self.frozen_pose(slot)?.joints, 1.0)))
    }

    #[inline]
    pub(crate) fn frozen_pose(&self, slot: usize) -> Option<&Arc<FrozenPose>> {
        self.state.flags[slot].is(UnitBits::FROZEN).then(|| &self.state.frozen[&slot])
    }

    /// For a unit with no blend.
    pub(crate) fn put_frozen(&mut self, slot: usize, pose: Arc<FrozenPose>) {
        self.state.flags[slot].bits.insert(UnitBits::FROZEN);
        self.changes.mark_frozen(self.state.frozen.insert_full(slot, pose).0);
        self.changes.mark_playback(slot);
    }

    pub(crate) fn take_frozen(&mut self, slot: usize) -> Option<Arc<FrozenPose>> {
        if !self.state.flags[slot].take(UnitBits::FROZEN) {
            return None;
        }
        let (index, _, pose) = self.state.frozen.swap_remove_full(&slot)?;
        self.changes.mark_frozen(index);
        self.changes.mark_playback(slot);
        Some(pose)
    }

    /// Makes a frozen pose into given joints, which can be blended with.
    pub(super) fn thaw(&mut self, slot: usize) {
        if let Some(frozen) = self.take_frozen(slot) {
            let (joints, weight) = (Arc::clone(&frozen.joints), Ramp::ZERO.towards(1.0, 0, 0));
            let given = Some(Given { joints, weight, is_released: false });
            self.edit_blend(slot, |blend, _| blend.steered.get_or_insert_default().given = given);
        }
    }
}
