//! Clips, their frames and the bone texture.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
use half::f16;
use half::slice::HalfFloatSliceExt;
use serde::{Deserialize, Serialize};

use super::{ModelData, Span, Track};

/// Three RGBA16F texels: the rows of an affine matrix.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct BoneMatrix(pub [[f16; 4]; 3]);

impl BoneMatrix {
    /// Rounds a matrix to half floats.
    pub fn from_affine(matrix: &Affine3A) -> Self {
        let columns = matrix.to_cols_array_2d();
        let rows: [f32; 12] = std::array::from_fn(|i| columns[i % 4][i / 4]);
        let mut rounded = Self::default();
        rounded.0.as_flattened_mut().convert_from_f32_slice(&rows);
        rounded
    }

    /// The matrix in single precision.
    #[inline]
    pub fn to_affine(&self) -> Affine3A {
        let mut rows = [0.0; 12];
        self.0.as_flattened().convert_to_f32_slice(&mut rows);
        Affine3A::from_cols_array(&std::array::from_fn(|i| rows[i % 3 * 4 + i / 3]))
    }
}

/// One baked moment of a clip.
///
/// Frames need not be evenly spaced. Two with the same time make a jump: the second holds
/// from that time on.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Frame {
    /// The middle of the posed mesh in model space. It keeps travel out of the half floats.
    pub center: [f32; 3],
    /// Clip time in seconds.
    pub time: f32,
}

/// Where root motion has carried a unit at one frame.
///
/// The source's pose is `translate(travel) * rotate_y(yaw) * baked pose`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct RootKey {
    /// In model space and units; zero at the clip's first frame.
    pub travel: [f32; 3],
    /// Radians about +Y, not wrapped; zero at the clip's first frame.
    pub yaw: f32,
}

/// A named moment in a clip.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EventData {
    /// What a game subscribes to.
    pub name: String,
    /// Clip time in seconds, from 0 to the clip's duration.
    pub time: f32,
    /// Payload.
    pub int: i64,
    /// Payload.
    pub float: f32,
    /// Payload.
    pub string: String,
}

/// One animation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClipData {
    /// May be empty, and need not be unique.
    pub name: String,
    /// Whether it loops unless a game says otherwise.
    pub looping: bool,
    /// Time of the first key and first frame in seconds: where a loop wraps to.
    pub start: f32,
    /// Time of the last key and last frame in seconds.
    pub duration: f32,
    /// Its place in the model's frames: at least one, in order of time.
    pub frames: Span,
    /// Its place in the model's root keys: one for each frame, or none without root motion.
    pub root_keys: Span,
    /// Local tracks, ordered by node. They give the pose of the frames, without root motion.
    pub tracks: Vec<Track>,
    /// In order of time.
    pub events: Vec<EventData>,
    /// The box in model space that holds level 0 in every frame.
    pub bounds: [[f32; 3]; 2],
    /// Radius round each frame's centre that holds every level, in model units.
    pub radius: f32,
    /// Worst measured error of level 0, as a share of the diagonal.
    pub error: f32,
    /// If it plays on the spot: how fast the ground passes under it, in model units a second.
    #[serde(skip)]
    pub ground_speed: f32,
}

/// A moment between two neighbouring frames.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FrameSample {
    /// Index into the model's frames.
    pub frame: usize,
    /// Share of the next frame. Zero at a clip's last frame, so that no clip bleeds into the next.
    pub fraction: f32,
}

impl FrameSample {
    /// The rest pose.
    pub const REST: Self = Self { frame: 0, fraction: 0.0 };

    /// Finds `time` among keys that are in order of time, holding the first and last outside them.
    #[inline]
    pub(crate) fn locate<K>(keys: &[K], time: f32, time_of: impl Fn(&K) -> f32) -> Self {
        let after = keys.partition_point(|key| time_of(key) <= time);
        if after == 0 || after == keys.len() {
            return Self { frame: after.saturating_sub(1), fraction: 0.0 };
        }
        let (from, to) = (time_of(&keys[after - 1]), time_of(&keys[after]));
        Self { frame: after - 1, fraction: (time - from) / (to - from) }
    }

    /// The frame that `fraction` is a share of.
    #[inline]
    pub fn next_frame(self) -> usize {
        self.frame + usize::from(self.fraction > 0.0)
    }
}

impl ModelData {
    /// The frames of `clip` round `time` seconds, which is clamped to the clip.
    pub fn sample_frames(&self, clip: &ClipData, time: f32) -> FrameSample {
        let sample = FrameSample::locate(&self.frames[clip.frames.range()], time, |f| f.time);
        FrameSample { frame: sample.frame + clip.frames.first as usize, ..sample }
    }

    /// The middle of the posed mesh in model space.
    pub fn pose_center(&self, sample: FrameSample) -> Vec3 {
        let center = |frame: usize| Vec3::from(self.frames[frame].center);
        center(sample.frame).lerp(center(sample.next_frame()), sample.fraction)
    }

    /// Each bone's `model_from_bind` under a weighted mix of samples, as the GPU blends them.
    pub fn model_from_bind(&self, mix: &[(FrameSample, f32)]) -> Vec<Affine3A> {
        let bones = self.meta.bones.len();
        let mut blended = vec![Affine3A::ZERO; bones];
        let mut center = Vec3::ZERO;
        for &(sample, weight) in mix {
            center += self.pose_center(sample) * weight;
            let ends =
                [(sample.frame, 1.0 - sample.fraction), (sample.next_frame(), sample.fraction)];
            for (frame, share) in ends.into_iter().filter(|&(_, share)| share > 0.0) {
                let scale = weight * share * self.meta.pose_scale;
                for (sum, matrix) in blended.iter_mut().zip(&self.matrices[frame * bones..]) {
                    let matrix = matrix.to_affine();
                    sum.matrix3 += matrix.matrix3 * scale;
                    sum.translation += matrix.translation * scale;
                }
            }
        }
        for matrix in &mut blended {
            matrix.translation += glam::Vec3A::from(center);
        }
        blended
    }

    /// The travel and turn of `clip` at `time` seconds; none if it has no root motion.
    pub fn sample_root(&self, clip: &ClipData, time: f32) -> RootKey {
        let keys = &self.root_keys[clip.root_keys.range()];
        if keys.is_empty() {
            return RootKey::default();
        }
        let sample = FrameSample::locate(&self.frames[clip.frames.range()], time, |f| f.time);
        keys[sample.frame].lerp(keys[sample.next_frame()], sample.fraction)
    }
}

impl RootKey {
    /// Moves `share` of the way to `other`.
    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            travel: Vec3::from(self.travel).lerp(other.travel.into(), share).into(),
            yaw: self.yaw + (other.yaw - self.yaw) * share,
        }
    }

    /// Puts the travel and turn back into a baked pose.
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_rotation_translation(
            glam::Quat::from_rotation_y(self.yaw),
            self.travel.into(),
        )
    }
}

impl super::Vertex {
    /// The model-space position under the matrices of [`ModelData::model_from_bind`].
    #[inline]
    pub fn skin(&self, model_from_bind: &[Affine3A]) -> Vec3 {
        self.skin_point(self.bind_position(), model_from_bind)
    }

    /// The same for another point in bind space that follows this vertex's bones.
    #[inline]
    pub fn skin_point(&self, position: Vec3, model_from_bind: &[Affine3A]) -> Vec3 {
        let position = glam::Vec3A::from(position);
        let mut moved = self
            .influences()
            .map(|(bone, weight)| (model_from_bind[bone].transform_point3a(position), weight));
        // Offsets from the first bone stay exact far from the origin, where a plain sum would not.
        let first = moved.next().map_or(position, |(point, _)| point);
        moved.fold(first, |sum, (point, weight)| sum + (point - first) * weight).into()
    }
}
