//! One unit's pose as plain data, and the arithmetic that turns it into matrices.
//!
//! The renderer's pose pass mirrors this file, and is tested against it.

use std::f32::consts::PI;
use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};
use serde::{Deserialize, Serialize};
use throng_asset::data::{LocalPose, ModelData, MorphData};

use super::{FrozenPose, GivenJoints};
use crate::playback::MAX_LIMB_TURNS;
use crate::{MAX_BLENDED_CLIPS, MAX_LAYERS, MAX_TURNS};

/// All that goes into one unit's pose at one moment.
#[derive(Clone, Debug)]
pub(crate) struct SlotBlend {
    /// Distance from the model's origin that holds the posed mesh, in model units.
    pub radius: f32,
    /// At least one. Each weight is above 0, and they sum to 1.
    pub base: ArrayVec<ClipSample, { 2 * MAX_BLENDED_CLIPS }>,
    /// In the order that they apply. Each weight is above 0.
    pub layers: ArrayVec<LayerSample, MAX_LAYERS>,
    /// Joints that take the place of all that, by a weight.
    pub given: Option<(Arc<GivenJoints>, f32)>,
    pub frozen: Option<Arc<FrozenPose>>,
    /// The game's own, and then those of limbs.
    pub turns: ArrayVec<TurnSample, { MAX_TURNS + MAX_LIMB_TURNS }>,
}

/// One clip's share of a pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClipSample {
    /// Index of the clip, or [`REST_CLIP`](crate::sync::REST_CLIP).
    pub clip: u16,
    /// Clip time.
    pub seconds: f32,
    /// From 0 to 1.
    pub weight: f32,
}

/// One clip over the base.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LayerSample {
    /// The clip and its weight, which the mask multiplies.
    pub sample: ClipSample,
    /// Its weight on a node is element `mask * nodes.len() + node` of the model's masks.
    pub mask: u32,
    /// If it is additive: the clip, or the rest pose, from whose time 0 its change is measured.
    pub reference_clip: Option<u16>,
    /// The game's number for the layer. Samples that share one are in a crossfade.
    pub layer: u8,
}

/// One joint that the game turns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TurnSample {
    /// Index into the model's nodes.
    pub node: u32,
    /// From 0 to 1.
    pub weight: f32,
    /// What it turns to.
    pub goal: TurnGoal,
}

/// What a joint turns to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum TurnGoal {
    /// Multiplies the node's rotation on the right.
    Rotation(Quat),
    /// Adds to the node's translation.
    Shift(Vec3),
    /// Points an axis at a target.
    Aim {
        /// Of unit length, in the frame that the node's rotation sets up.
        axis: Vec3,
        /// In model space, unless what holds it says otherwise.
        target: Vec3,
        /// From 0 to pi.
        max_radians: f32,
    },
}

impl Default for TurnGoal {
    fn default() -> Self {
        Self::Rotation(Quat::IDENTITY)
    }
}

impl SlotBlend {
    /// Each bone's `model_from_bind`, given the weights of the model's masks.
    pub fn model_from_bind(&self, data: &ModelData, masks: &[f32]) -> Vec<Affine3A> {
        let (nodes, bones) = (self.walk(data, masks), data.meta.bones.iter());
        bones.map(|bone| nodes[bone.node as usize].1 * bone.node_from_bind).collect()
    }

    /// Each node's final local pose, and its `model_from_node`.
    pub fn walk(&self, data: &ModelData, masks: &[f32]) -> Vec<(LocalPose, Affine3A)> {
        let mut nodes: Vec<(LocalPose, Affine3A)> = Vec::with_capacity(data.meta.nodes.len());
        for (index, node) in data.meta.nodes.iter().enumerate() {
            let above = node.parent.map_or(Affine3A::IDENTITY, |up| nodes[up as usize].1);
            let pose = self.turned(index, above, self.local_pose(data, masks, index));
            nodes.push((pose, above * pose.to_affine()));
        }
        nodes
    }

    /// The same walk for one node alone.
    pub fn model_from_node(&self, data: &ModelData, masks: &[f32], node: usize) -> Affine3A {
        self.model_from_nodes(data, masks, [node])[0]
    }

    /// And for some that each lie above the last.
    pub fn model_from_nodes<const N: usize>(
        &self,
        data: &ModelData,
        masks: &[f32],
        nodes: [usize; N],
    ) -> [Affine3A; N] {
        let parent = |&node: &usize| data.meta.nodes[node].parent.map(|up| up as usize);
        let lineage: Vec<usize> = std::iter::successors(nodes.last().copied(), parent).collect();
        let (mut found, mut above) = ([Affine3A::IDENTITY; N], Affine3A::IDENTITY);
        for node in lineage.into_iter().rev() {
            above *= self.turned(node, above, self.local_pose(data, masks, node)).to_affine();
            nodes.iter().position(|&it| it == node).into_iter().for_each(|at| found[at] = above);
        }
        found
    }

    /// The weight of each morph target.
    pub fn morph_weights(&self, data: &ModelData, masks: &[f32]) -> Vec<f32> {
        let weight = |(index, morph): (usize, &MorphData)| {
            let sample = |clip: u16, seconds: f32| {
                data.morph_weight(index, data.meta.clips.get(usize::from(clip)), seconds)
            };
            let mixed: f32 = match &self.frozen {
                Some(frozen) => frozen.morph_weights.get(index).copied().unwrap_or(0.0),
                None => self.mixed(data, masks, morph.node as usize, sample),
            };
            mixed.clamp(morph.range[0], morph.range[1])
        };
        data.meta.morphs.iter().enumerate().map(weight).collect()
    }

    /// The first step, which needs no other node.
    pub fn local_pose(&self, data: &ModelData, masks: &[f32], node: usize) -> LocalPose {
        let played = || {
            self.mixed(data, masks, node, |clip, seconds| {
                data.local_pose(node, data.meta.clips.get(usize::from(clip)), seconds)
            })
        };
        match self.given.as_ref().and_then(|(joints, weight)| Some((joints.get(node)?, *weight))) {
            Some((given, 1.0)) => given,
            Some((given, weight)) => played().blend(&given, weight),
            None => played(),
        }
    }

    /// The base, then each layer as it acts on `node`, given the value at any time of any clip.
    fn mixed<T: Mix>(
        &self,
        data: &ModelData,
        masks: &[f32],
        node: usize,
        sample: impl Fn(u16, f32) -> T,
    ) -> T {
        let first = self.base[0];
        let (mut value, mut total) = (sample(first.clip, first.seconds), first.weight);
        for next in &self.base[1..] {
            total += next.weight;
            value = value.mix(sample(next.clip, next.seconds), next.weight / total);
        }
        let weight_of = |layer: &LayerSample| {
            layer.sample.weight * masks[layer.mask as usize * data.meta.nodes.len() + node]
        };
        for (index, layer) in self.layers.iter().enumerate() {
            let weight = weight_of(layer);
            if weight <= 0.0 {
                continue;
            }
            let over = sample(layer.sample.clip, layer.sample.seconds);
            if let Some(reference_clip) = layer.reference_clip {
                value = value.add_change(sample(reference_clip, 0.0), over, weight);
            } else {
                // What fades in over this clip will take its share of it again. Without making up
                // for that, the base would show through in the middle of a layer's crossfade.
                let covers = |later: &&LayerSample| {
                    later.layer == layer.layer && later.reference_clip.is_none()
                };
                let covered: f32 =
                    self.layers[index + 1..].iter().filter(covers).map(weight_of).sum();
                value = value.mix(over, weight / (1.0 - covered).max(weight));
            }
        }
        value
    }

    /// The second step, parents first: any turn of the node.
    fn turned(&self, node: usize, model_from_parent: Affine3A, mut pose: LocalPose) -> LocalPose {
        for turn in self.turns.iter().filter(|turn| turn.node as usize == node) {
            pose.rotation = match turn.goal {
                TurnGoal::Rotation(rotation) => pose.rotation * share_of(rotation, turn.weight),
                TurnGoal::Shift(shift) => {
                    pose.translation += shift * turn.weight;
                    pose.rotation
                }
                TurnGoal::Aim { axis, target, max_radians } => {
                    let offset = target - model_from_parent.transform_point3(pose.translation);
                    let wanted = direction_under(model_from_parent.matrix3, offset);
                    aim(pose.rotation * axis, wanted, max_radians, turn.weight) * pose.rotation
                }
            };
        }
        pose
    }
}

/// What clips animate.
trait Mix {
    fn mix(self, other: Self, share: f32) -> Self;
    fn add_change(self, from: Self, to: Self, share: f32) -> Self;
}

impl Mix for LocalPose {
    fn mix(self, other: Self, share: f32) -> Self {
        self.blend(&other, share)
    }

    fn add_change(self, from: Self, to: Self, share: f32) -> Self {
        Self {
            translation: self.translation + (to.translation - from.translation) * share,
            rotation: self.rotation * share_of(from.rotation.conjugate() * to.rotation, share),
            scale: self.scale + (to.scale - from.scale) * share,
        }
    }
}

impl Mix for f32 {
    fn mix(self, other: Self, share: f32) -> Self {
        self.add_change(self, other, share)
    }

    fn add_change(self, from: Self, to: Self, share: f32) -> Self {
        self + (to - from) * share
    }
}

fn share_of(rotation: Quat, share: f32) -> Quat {
    Quat::IDENTITY.slerp(rotation, share).normalize()
}

/// The unit vector that `matrix` carries onto `direction`, or zero if there is none.
pub(super) fn direction_under(matrix: Mat3A, direction: Vec3) -> Vec3 {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let adjugate = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)).transpose();
    let sign = if x.dot(y.cross(z)) < 0.0 { -1.0 } else { 1.0 };
    (adjugate * Vec3A::from(direction) * sign).normalize_or_zero().into()
}

/// The rotation from `axis` towards `wanted`, along the shorter arc.
fn aim(axis: Vec3, wanted: Vec3, max_radians: f32, weight: f32) -> Quat {
    let across = axis.cross(wanted);
    let sine = across.length();
    if sine < 1e-6 {
        return Quat::IDENTITY;
    }
    let radians = sine.atan2(axis.dot(wanted));
    // Letting go as the target passes behind keeps the joint from snapping to its other limit.
    let hold = (2.0 * (PI - radians) / (PI - max_radians).max(1e-6)).min(1.0);
    Quat::from_axis_angle(across / sine, radians.min(max_radians) * hold * weight)
}
