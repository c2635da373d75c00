//! Limbs that reach for a point in the world, or stand on its ground: two-bone inverse kinematics.

use arrayvec::ArrayVec;
use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::fade::{check_fade, check_weight};
use super::ramp::Ramp;
use super::steered::Steered;
use crate::error::{CrowdError, Result};
use crate::models::ModelEntry;
use crate::pose::{SlotBlend, TurnGoal, two_bone};
use crate::{Crowd, Transform, UnitId};

/// Most limbs of one unit that can reach or be planted at once.
pub const MAX_LIMBS: usize = 4;

/// An arm or a leg. The name of its wrist or ankle converts to one, which bends at the two joints above.
#[derive(Clone, Copy, Debug)]
pub struct Limb<'a> {
    end: &'a str,
    above: Option<[&'a str; 2]>,
}

impl<'a> Limb<'a> {
    /// For a rig with other joints in between: the shoulder or hip, the elbow or knee, and the end.
    pub fn new(upper: &'a str, middle: &'a str, end: &'a str) -> Self {
        Self { end, above: Some([upper, middle]) }
    }

    fn nodes(self, entry: &ModelEntry) -> Result<[u32; 3]> {
        let end = entry.movable_joint(self.end)?;
        let parent = |&node: &usize| entry.model.joint_parent(node);
        let is_below = |node: usize, top: usize| {
            std::iter::successors(parent(&node), parent).any(|it| it == top)
        };
        let above = match self.above {
            Some([upper, middle]) => Some((entry.joint(upper)?, entry.joint(middle)?)),
            None => parent(&end).and_then(|middle| Some((parent(&middle)?, middle))),
        };
        let chain =
            above.filter(|&(upper, middle)| is_below(end, middle) && is_below(middle, upper));
        let refusal =
            || CrowdError::NotALimb { model: entry.model.name().into(), joint: self.end.into() };
        chain
            .map(|(upper, middle)| [upper, middle, end].map(|node| node as u32))
            .ok_or_else(refusal)
    }
}

impl<'a> From<&'a str> for Limb<'a> {
    fn from(end: &'a str) -> Self {
        Self { end, above: None }
    }
}

/// What a limb reaches for.
///
/// ```
/// # use glam::{Vec3, vec3};
/// # use throng_crowd::Reach;
/// let lever = Reach::point(vec3(2.0, 1.2, 5.0)).fade(0.2);
/// let hillside = Reach::ground(vec3(2.0, 0.4, 4.5), vec3(0.3, 1.0, 0.0));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    goal: Goal,
    weight: f32,
    fade_seconds: f32,
}

/// In the world.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Goal {
    point: Vec3,
    /// Of the ground, if the point lies on that.
    normal: Option<Vec3>,
    pole: Option<Vec3>,
}

impl Reach {
    /// Brings the limb's end to a point in the world, or as near as it can. The end keeps its direction.
    pub fn point(point: Vec3) -> Self {
        Self { goal: Goal { point, normal: None, pole: None }, weight: 1.0, fade_seconds: 0.0 }
    }

    /// Plants a foot on the plane through a point of the ground, such as the one under the unit.
    ///
    /// The foot is as far above that plane as its clip has it above the unit's own floor, and is tilted
    /// with it. The body sinks as far as its lowest planted foot does, up to half a leg.
    pub fn ground(point: Vec3, normal: Vec3) -> Self {
        Self { goal: Goal { point, normal: Some(normal), pole: None }, ..Self::point(point) }
    }

    /// Points the elbow or knee towards a point in the world. By default it stays as its clip has it.
    #[must_use]
    pub fn pole(mut self, point: Vec3) -> Self {
        self.goal.pole = Some(point);
        self
    }

    /// Makes this share of the change, from 0 to 1.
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

impl Goal {
    pub fn checked(self) -> Result<Self> {
        let normal =
            self.normal.map(|it| it.try_normalize().ok_or(CrowdError::InvalidPose)).transpose()?;
        let is_finite = self.point.is_finite() && self.pole.is_none_or(Vec3::is_finite);
        is_finite.then_some(Self { normal, ..self }).ok_or(CrowdError::InvalidPose)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct ReachingLimb {
    /// The upper joint, the middle one and the end.
    pub nodes: [u32; 3],
    pub goal: Goal,
    pub weight: Ramp,
    /// It is fading away.
    pub is_released: bool,
    /// How far it may lower the body, in model units.
    #[serde(skip)]
    pub most_drop: f32,
}

impl ReachingLimb {
    pub fn new(nodes: [u32; 3], goal: Goal, entry: &ModelEntry) -> Self {
        let [upper, middle, end] =
            nodes.map(|node| entry.cache.rig.joints[node as usize].rest_position);
        let length = upper.distance(middle) + middle.distance(end);
        let most_drop = goal.normal.map_or(0.0, |_| length / 2.0);
        Self { nodes, goal, weight: Ramp::ZERO, is_released: false, most_drop }
    }

    pub fn migrated(&self, old: &ModelEntry, new: &ModelEntry) -> Option<Self> {
        let [upper, middle, end] =
            self.nodes.map(|node| &old.model.data().meta.nodes[node as usize].name[..]);
        let moved = Self::new(Limb::new(upper, middle, end).nodes(new).ok()?, self.goal, new);
        Some(Self { weight: self.weight, is_released: self.is_released, ..moved })
    }

    /// With what a save leaves out, if it is sound.
    pub fn restored(&self, entry: &ModelEntry, tick: u64) -> Option<Self> {
        let is_sound =
            self.nodes.iter().all(|&node| (node as usize) < entry.cache.rig.joints.len())
                && self.goal.checked().is_ok()
                && self.weight.is_sound(tick);
        is_sound
            .then(|| Self { most_drop: Self::new(self.nodes, self.goal, entry).most_drop, ..*self })
    }

    /// In model space: where its end goes from `end`, and how that is tilted.
    fn target(&self, end: Vec3, place: Transform) -> Option<(Vec3, Quat)> {
        let point = place.inverse_point(self.goal.point)?;
        let Some(normal) = self.goal.normal else { return Some((point, Quat::IDENTITY)) };
        // A wall is no ground.
        let normal = Some(place.rotation.conjugate() * normal).filter(|normal| normal.y > 0.05)?;
        let height = normal.dot(point - end.with_y(0.0)) / normal.y;
        Some((end + Vec3::Y * height, Quat::from_rotation_arc(Vec3::Y, normal)))
    }
}

/// Three turns for each limb, and one move of the body.
pub(crate) const MAX_LIMB_TURNS: usize = 3 * MAX_LIMBS + 1;

impl Steered {
    /// What the limbs do to a pose at full weight, each change with its node and its weight.
    pub fn solve(
        &self,
        entry: &ModelEntry,
        pose: &SlotBlend,
        place: Transform,
    ) -> ArrayVec<(u32, TurnGoal, Ramp), MAX_LIMB_TURNS> {
        let (data, masks) = (entry.model.data(), &entry.masks.weights);
        let mut aimed: ArrayVec<_, MAX_LIMBS> = ArrayVec::new();
        for limb in &self.limbs {
            let frames = pose.model_from_nodes(data, masks, limb.nodes.map(|node| node as usize));
            aimed.extend(
                limb.target(frames[2].translation.into(), place)
                    .map(|target| (limb, frames, target)),
            );
        }
        let drops = aimed.iter().map(|(limb, frames, (target, _))| {
            ((frames[2].translation.y - target.y).min(limb.most_drop), limb.weight)
        });
        let lowest = drops.filter(|(drop, _)| *drop > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));

        let mut turns = ArrayVec::new();
        let body = entry.cache.rig.body_node;
        if let Some((drop, weight)) = lowest {
            let above = entry
                .model
                .joint_parent(body)
                .map_or(Affine3A::IDENTITY, |up| pose.model_from_node(data, masks, up));
            let shift =
                Some(above.matrix3.inverse() * (Vec3::NEG_Y * drop)).filter(|it| it.is_finite());
            turns.extend(shift.map(|shift| (body as u32, TurnGoal::Shift(shift), weight)));
        }
        let raised = Vec3::Y * lowest.map_or(0.0, |(drop, _)| drop);
        for (limb, frames, (target, tilt)) in aimed {
            let pole =
                limb.goal.pole.and_then(|pole| place.inverse_point(pole)).map(|pole| pole + raised);
            let rotations = two_bone(frames, target + raised, pole, tilt).into_iter().flatten();
            turns.extend(
                limb.nodes
                    .into_iter()
                    .zip(rotations)
                    .map(|(node, it)| (node, TurnGoal::Rotation(it), limb.weight)),
            );
        }
        turns
    }
}

impl Crowd {
    /// Bends one of a unit's limbs to reach a point or stand on the ground, however the unit and its
    /// clips move, until it is [released](Self::release_limb).
    ///
    /// Call it again to change the goal: a fade to the same weight goes on undisturbed.
    pub fn reach<'a>(
        &mut self,
        unit: UnitId,
        limb: impl Into<Limb<'a>>,
        reach: Reach,
    ) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        check_weight(reach.weight)?;
        check_fade(reach.fade_seconds)?;
        let mut new = ReachingLimb::new(
            limb.into().nodes(self.entry(slot))?,
            reach.goal.checked()?,
            self.entry(slot),
        );
        let limbs = self.blend_of(slot).steered.as_ref().map_or(&[][..], |steered| &steered.limbs);
        let same = limbs.iter().position(|other| other.nodes[2] == new.nodes[2]);
        let replaced = match same {
            None if limbs.len() == MAX_LIMBS => {
                Some(limbs.iter().position(|it| it.is_released).ok_or(CrowdError::TooManyLimbs)?)
            }
            _ => same,
        };
        let (ticks, tick) = (self.fade_ticks(reach.fade_seconds), self.state.clock.tick);
        new.weight = same.map_or(Ramp::ZERO, |index| limbs[index].weight);
        new.weight.aim_at(reach.weight, ticks, tick);
        self.edit_blend(slot, |blend, _| {
            let limbs = &mut blend.steered.get_or_insert_default().limbs;
            match replaced {
                Some(index) => limbs[index] = new,
                None => limbs.push(new),
            }
        });
        self.reschedule(slot, tick);
        Ok(())
    }

    /// Hands a limb back to its clips over `fade_seconds`, if it reaches for anything.
    pub fn release_limb<'a>(
        &mut self,
        unit: UnitId,
        limb: impl Into<Limb<'a>>,
        fade_seconds: f32,
    ) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        check_fade(fade_seconds)?;
        let end = self.entry(slot).joint(limb.into().end)? as u32;
        self.release(slot, fade_seconds, |steered, ticks, tick| {
            for limb in steered.limbs.iter_mut().filter(|limb| limb.nodes[2] == end) {
                limb.is_released = true;
                limb.weight.aim_at(0.0, ticks, tick);
            }
        });
        Ok(())
    }
}
