//! The node hierarchy, its local tracks, and what hangs on it.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{ClipData, FrameSample, ModelData, Span};

/// A node's transform relative to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LocalPose {
    /// Applied last.
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    /// Applied first.
    pub scale: Vec3,
}

impl LocalPose {
    /// No change.
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The matrix `parent_from_node`.
    #[inline]
    pub fn to_affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Moves `share` of the way to `other`, turning along the shorter arc.
    pub fn blend(&self, other: &Self, share: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, share),
            rotation: self.rotation.slerp(other.rotation, share).normalize(),
            scale: self.scale.lerp(other.scale, share),
        }
    }
}

/// One node of the skeleton.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeData {
    /// May be empty, and need not be unique.
    pub name: String,
    /// Lower than this node's own index. A node without one stands in model space.
    pub parent: Option<u32>,
    /// What it holds wherever a clip has no track for it.
    pub rest: LocalPose,
}

/// One entry in each frame of the bone texture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoneData {
    /// The node that it follows.
    pub node: u32,
    /// `model_from_bind` is that node's `model_from_node` times this.
    pub node_from_bind: Affine3A,
}

/// A point that attachments follow. The CPU finds it through a node, the GPU through a bone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SocketData {
    /// Unique in the model.
    pub name: String,
    /// The node that it follows.
    pub node: u32,
    /// The recipe's offset.
    pub node_from_socket: Affine3A,
    /// A bone that moves rigidly with `node`.
    pub bone: u32,
    /// `model_from_socket` is that bone's `model_from_bind` times this.
    pub bind_from_socket: Affine3A,
}

/// A named set of joints that a layer may act on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MaskData {
    /// Unique in the model.
    pub name: String,
    /// How strongly the layer acts on each node, from 0 to 1.
    pub weights: Vec<f32>,
}

/// The property that a track animates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Channel {
    /// Its keys are vector keys.
    Translation,
    /// Its keys are rotation keys.
    Rotation,
    /// Its keys are vector keys.
    Scale,
}

/// Keys for one property of one node, in order of time.
///
/// Neighbours interpolate linearly, rotations along the shorter arc. Two keys with the same
/// time make a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Track {
    /// The node that it animates.
    pub node: u32,
    /// The property that it animates.
    pub channel: Channel,
    /// Its place in the model's rotation keys or vector keys: at least one.
    pub keys: Span,
}

/// One key of a rotation track.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct RotationKey {
    /// Clip time in seconds.
    pub time: f32,
    /// A quaternion's x, y, z and w as signed normalised integers.
    pub rotation: [i16; 4],
}

impl RotationKey {
    /// Rounds a rotation of unit length.
    pub fn new(time: f32, rotation: Quat) -> Self {
        Self { time, rotation: rotation.to_array().map(|x| (x * 32767.0).round() as i16) }
    }

    /// The rotation, of unit length.
    #[inline]
    pub fn to_quat(self) -> Quat {
        Quat::from_vec4(Vec4::from(self.rotation.map(f32::from)).normalize_or(Vec4::W))
    }
}

/// One key of a translation or scale track.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct VectorKey {
    /// Clip time in seconds.
    pub time: f32,
    /// The translation or scale.
    pub value: [f32; 3],
}

impl ModelData {
    /// One node's local pose at `time` seconds of `clip`, or at rest.
    pub fn local_pose(&self, node: usize, clip: Option<&ClipData>, time: f32) -> LocalPose {
        let mut pose = self.meta.nodes[node].rest;
        let tracks = clip.map_or(&[][..], |clip| &clip.tracks);
        let first = tracks.partition_point(|track| (track.node as usize) < node);
        for track in tracks[first..].iter().take_while(|track| track.node as usize == node) {
            match track.channel {
                Channel::Translation => pose.translation = self.sample_vector(track.keys, time),
                Channel::Rotation => pose.rotation = self.sample_rotation(track.keys, time),
                Channel::Scale => pose.scale = self.sample_vector(track.keys, time),
            }
        }
        pose
    }

    /// A node's `model_from_node`, with `local` giving the pose of it and of each ancestor.
    pub fn model_from_node(&self, node: usize, local: impl Fn(usize) -> LocalPose) -> Affine3A {
        let parent = |&node: &usize| self.meta.nodes[node].parent.map(|parent| parent as usize);
        std::iter::successors(Some(node), parent)
            .fold(Affine3A::IDENTITY, |below, node| local(node).to_affine() * below)
    }

    /// Each bone's `model_from_bind`, with `local` giving the pose of each node.
    pub fn model_from_bind_by_nodes(&self, local: impl Fn(usize) -> LocalPose) -> Vec<Affine3A> {
        let mut model_from_node: Vec<Affine3A> = Vec::with_capacity(self.meta.nodes.len());
        for (index, node) in self.meta.nodes.iter().enumerate() {
            let own = local(index).to_affine();
            let parent = node.parent.map(|parent| model_from_node[parent as usize]);
            model_from_node.push(parent.map_or(own, |parent| parent * own));
        }
        let bones = self.meta.bones.iter();
        bones.map(|bone| model_from_node[bone.node as usize] * bone.node_from_bind).collect()
    }

    /// The mask weights of one node and all below it: 1 for those, and 0 for the others.
    pub fn weights_below(&self, top: usize) -> Vec<f32> {
        let mut weights: Vec<f32> = Vec::with_capacity(self.meta.nodes.len());
        for (index, node) in self.meta.nodes.iter().enumerate() {
            let inherited = node.parent.map_or(0.0, |parent| weights[parent as usize]);
            weights.push(if index == top { 1.0 } else { inherited });
        }
        weights
    }

    fn sample_vector(&self, keys: Span, time: f32) -> Vec3 {
        let keys = &self.vector_keys[keys.range()];
        let at = FrameSample::locate(keys, time, |key| key.time);
        Vec3::from(keys[at.frame].value).lerp(keys[at.next_frame()].value.into(), at.fraction)
    }

    fn sample_rotation(&self, keys: Span, time: f32) -> Quat {
        let keys = &self.rotation_keys[keys.range()];
        let at = FrameSample::locate(keys, time, |key| key.time);
        keys[at.frame].to_quat().slerp(keys[at.next_frame()].to_quat(), at.fraction).normalize()
    }
}
