//! Posing a model on the CPU.

use glam::{Affine3A, Mat4, Vec3};

use crate::data::{ClipData, FrameSample, LocalPose, ModelData, RootKey};
use crate::{Clip, Model};

/// A model at one moment, in model space with any root motion included.
#[derive(Clone, Copy)]
pub struct Pose<'a> {
    pub(crate) model: &'a ModelData,
    clip: Option<&'a ClipData>,
    seconds: f32,
}

impl Model {
    /// The pose written on the source's nodes.
    pub fn rest_pose(&self) -> Pose<'_> {
        Pose { model: self.data(), clip: None, seconds: 0.0 }
    }
}

impl<'a> Clip<'a> {
    /// The pose at `seconds`, which is clamped to the clip.
    pub fn pose(&self, seconds: f32) -> Pose<'a> {
        Pose { model: self.model, clip: Some(self.data), seconds }
    }
}

impl Pose<'_> {
    /// The vertices of one level as the renderer skins them, if there is such a level.
    pub fn positions(&self, level: usize) -> Option<Vec<Vec3>> {
        let sample = self
            .clip
            .map_or(FrameSample::REST, |clip| self.model.sample_frames(clip, self.seconds));
        let model_from_bind = self.model.model_from_bind(&[(sample, 1.0)]);
        let positions = self.model.skin_level(level, &model_from_bind, &self.morph_weights())?;
        let root = self.root_affine();
        Some(positions.into_iter().map(|position| root.transform_point3(position)).collect())
    }

    /// The matrix `model_from_socket`, if there is a socket with this index.
    pub fn socket(&self, index: usize) -> Option<Mat4> {
        let socket = self.model.meta.sockets.get(index)?;
        let model_from_node =
            self.model.model_from_node(socket.node as usize, |node| self.local(node));
        Some((self.root_affine() * model_from_node * socket.node_from_socket).into())
    }

    /// The travel and turn that root motion has given the pose since the clip's start.
    pub fn root(&self) -> Mat4 {
        self.root_affine().into()
    }

    pub(crate) fn local(&self, node: usize) -> LocalPose {
        self.model.local_pose(node, self.clip, self.seconds)
    }

    pub(crate) fn morph_weights(&self) -> Vec<f32> {
        let morphs = 0..self.model.meta.morphs.len();
        morphs.map(|morph| self.model.morph_weight(morph, self.clip, self.seconds)).collect()
    }

    pub(crate) fn root_key(&self) -> RootKey {
        self.clip.map(|clip| self.model.sample_root(clip, self.seconds)).unwrap_or_default()
    }

    fn root_affine(&self) -> Affine3A {
        self.root_key().to_affine()
    }
}
