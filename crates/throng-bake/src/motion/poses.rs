//! Exact poses from all over the clips, for building levels.
//!
//! They are not taken from the frames, since a new socket changes which frames are chosen.

use std::hash::{Hash, Hasher};

use glam::{Affine3A, DVec3};

use super::probes::Probes;
use super::rig::Rig;
use super::root;
use super::sample::{Sampler, relative_to};
use crate::curve::Moment;
use crate::mesh::SkinPoint;
use crate::source::Clip;
use crate::transform::bounds_of;

pub(crate) const SAMPLED_POSES: usize = 96;
/// Points that a pose is centred by.
const CENTERING_POINTS: usize = 256;

/// The matrix of each bone in several poses, in model units and centred on the origin.
pub(crate) struct SampledPoses {
    pub rest: Vec<Affine3A>,
    /// [`SAMPLED_POSES`] of them in order of clip, each with its clip's index.
    pub moving: Vec<(usize, Vec<Affine3A>)>,
    /// Those of each moving pose.
    pub morph_weights: Vec<Vec<f32>>,
}

impl SampledPoses {
    pub fn new(rig: &Rig<'_>, clips: &[Clip], points: &[SkinPoint]) -> Self {
        let trunk = root::trunk(rig, points);
        let poses = |clip: &Clip, indices: &[usize]| -> Vec<Vec<Affine3A>> {
            let root = clip.root_motion.map(|wanted| root::find(rig, clip, wanted, &trunk));
            let probes = Probes { vertices: Vec::new(), socket_points: Vec::new() };
            let sampler = Sampler { rig, clip, root: root.as_ref(), probes };
            let pose = |&index: &usize| {
                let (_, matrices) = sampler.bone_matrices(moment(clip, index));
                let few = points.iter().step_by(points.len().div_ceil(CENTERING_POINTS).max(1));
                let [low, high] = bounds_of(few.map(|point| {
                    let position = DVec3::from(glam::Vec3::from(point.position));
                    matrices[usize::from(point.stored.bones[0])].transform_point3(position)
                }));
                relative_to(low.midpoint(high), &matrices[..rig.stored_bone_count])
            };
            indices.iter().map(pose).collect()
        };

        let (still, mut moving) = (Clip::default(), Vec::new());
        let clip_of = |index: &usize| index * clips.len() / SAMPLED_POSES;
        for indices in Vec::from_iter(0..SAMPLED_POSES).chunk_by(|a, b| clip_of(a) == clip_of(b)) {
            let clip = clip_of(&indices[0]);
            let own = poses(clips.get(clip).unwrap_or(&still), indices);
            moving.extend(own.into_iter().map(|bones| (clip, bones)));
        }
        let morph_weights = moving.iter().enumerate().map(|(index, &(clip, _))| {
            let clip = clips.get(clip).unwrap_or(&still);
            rig.morph_weights(clip, moment(clip, index))
        });
        Self { rest: poses(&still, &[0]).concat(), morph_weights: morph_weights.collect(), moving }
    }

    /// The same poses of only these bones.
    pub fn of_bones(&self, bones: &[u16]) -> Self {
        let own = |all: &[Affine3A]| bones.iter().map(|&bone| all[usize::from(bone)]).collect();
        let moving = self.moving.iter().map(|(clip, all)| (*clip, own(all)));
        Self {
            rest: own(&self.rest),
            moving: moving.collect(),
            morph_weights: self.morph_weights.clone(),
        }
    }
}

/// When the pose with this index is taken. Every other pose is spread evenly too.
fn moment(clip: &Clip, index: usize) -> Moment {
    let share = (index as f32 * 0.309_017 + 0.25).fract();
    Moment::at(clip.start + (clip.end - clip.start) * share)
}

impl Hash for SampledPoses {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.moving.iter().for_each(|(clip, _)| clip.hash(state));
        for matrix in self.moving.iter().flat_map(|(_, bones)| bones).chain(&self.rest) {
            matrix.to_cols_array().map(f32::to_bits).hash(state);
        }
    }
}
