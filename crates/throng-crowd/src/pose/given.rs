//! Local poses that take the place of a unit's clips'.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use throng_asset::data::{LocalPose, Metadata};

use super::Excess;
use crate::models::ModelEntry;

/// One node's pose relative to its parent, laid out so that the renderer can upload it as it is.
#[derive(Clone, Copy, Debug, Pod, Zeroable, Serialize, Deserialize)]
#[serde(from = "(u32, LocalPose)", into = "(u32, LocalPose)")]
#[repr(C)]
pub struct GivenJoint {
    pub(crate) translation: Vec3,
    /// Index into the model's nodes.
    pub(crate) node: u32,
    rotation: Quat,
    scale: Vec3,
    unused: u32,
}

impl GivenJoint {
    #[inline]
    pub(crate) fn pose(&self) -> LocalPose {
        LocalPose { translation: self.translation, rotation: self.rotation, scale: self.scale }
    }
}

impl From<(u32, LocalPose)> for GivenJoint {
    #[inline]
    fn from((node, LocalPose { translation, rotation, scale }): (u32, LocalPose)) -> Self {
        Self { translation, node, rotation, scale, unused: 0 }
    }
}

impl From<GivenJoint> for (u32, LocalPose) {
    fn from(joint: GivenJoint) -> Self {
        (joint.node, joint.pose())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct GivenJoints {
    /// In order of node.
    pub joints: Vec<GivenJoint>,
    #[serde(skip)]
    pub excess: Excess,
}

impl GivenJoints {
    pub fn new(joints: Vec<GivenJoint>, entry: &ModelEntry) -> Self {
        Self { excess: entry.cache.radii.excess_of(&joints), joints }
    }

    #[inline]
    pub fn get(&self, node: usize) -> Option<LocalPose> {
        let index = self.joints.binary_search_by_key(&(node as u32), |joint| joint.node).ok()?;
        Some(self.joints[index].pose())
    }

    /// With what a save leaves out, if they are sound.
    pub fn restored(&self, entry: &ModelEntry) -> Option<Arc<Self>> {
        let is_sound = |it: &GivenJoint| {
            (it.node as usize) < entry.cache.rig.joints.len() && it.pose().to_affine().is_finite()
        };
        let is_sound =
            self.joints.iter().all(is_sound) && self.joints.is_sorted_by(|a, b| a.node < b.node);
        is_sound.then(|| Self::new(self.joints.clone(), entry).into())
    }

    /// Those that a model which replaces `old` has by the same names.
    pub fn migrated(&self, old: &ModelEntry, new: &ModelEntry) -> Self {
        let old_nodes = HashMap::<_, usize>::from_iter(node_keys(&old.model.data().meta).zip(0..));
        let same = |(key, node): (_, u32)| {
            Some(GivenJoint::from((node, self.get(*old_nodes.get(&key)?)?)))
        };
        Self::new(node_keys(&new.model.data().meta).zip(0..).filter_map(same).collect(), new)
    }
}

/// Each node's name, and which of that name it is.
fn node_keys(meta: &Metadata) -> impl Iterator<Item = (&str, usize)> {
    meta.nodes.iter().scan(HashMap::new(), |seen, node| {
        Some((&node.name[..], *seen.entry(&node.name).and_modify(|nth| *nth += 1).or_insert(0)))
    })
}

/// The whole pose of a unit that no longer moves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FrozenPose {
    pub joints: Arc<GivenJoints>,
    /// One for each morph target, or none for their defaults.
    pub morph_weights: Vec<f32>,
}

impl FrozenPose {
    /// Morph targets have no names to be matched by.
    pub fn migrated(&self, old: &ModelEntry, new: &ModelEntry) -> Self {
        let has_same_morphs =
            old.model.data().meta.morphs.len() == new.model.data().meta.morphs.len();
        let morph_weights = if has_same_morphs { self.morph_weights.clone() } else { Vec::new() };
        Self { joints: self.joints.migrated(old, new).into(), morph_weights }
    }
}
