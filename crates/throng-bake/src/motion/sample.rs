//! One moment of a clip, both as the source has it and as a frame would store it.

use glam::{Affine3A, DAffine3, DVec3, DVec4, Vec3, Vec3A};
use throng_asset::data::BoneMatrix;

use super::clusters::Clusters;
use super::probes::{Morphed, Probes};
use super::rig::{Rig, model_from_baked};
use crate::curve::{Curve, Moment};
use crate::error::{Checked, fail};
use crate::mesh::SkinPoint;
use crate::source::Clip;

/// Poses one clip, with its root motion taken out.
pub(super) struct Sampler<'a> {
    pub rig: &'a Rig<'a>,
    pub clip: &'a Clip,
    pub root: Option<&'a Curve>,
    pub probes: Probes<'a>,
}

/// What a frame at some moment holds.
#[derive(Clone)]
pub(super) struct Pose {
    pub moment: Moment,
    /// Travel in X, Y and Z, and yaw in W.
    pub root: DVec4,
    pub center: Vec3,
    pub matrices: Vec<BoneMatrix>,
    pub morph_weights: Vec<f32>,
}

pub(super) struct Sample {
    pub pose: Pose,
    /// The probes as the source has them, relative to the centre.
    pub exact: Vec<Vec3A>,
    /// The probes as a frame gives them, relative to the centre.
    pub stored: Vec<Vec3A>,
    morphed: Vec<Morphed>,
    /// How far the source may bend away from straight lines to the samples on either side.
    pub slack: f32,
}

impl Sampler<'_> {
    pub fn sample(&self, moment: Moment) -> Checked<Sample> {
        let (root, matrices) = self.bone_matrices(moment);
        // Any point near the mesh keeps single precision from rounding its travel away.
        let near = self.probes.vertices.first().map_or(DVec3::ZERO, |point| {
            matrices[usize::from(point.stored.bones[0])].transform_point3(point.position.as_dvec3())
        });
        let morph_weights = self.rig.morph_weights(self.clip, moment);
        let mut exact = self.probes.exact(&relative_to(near, &matrices), &morph_weights);
        let [low, high] = box_of(&exact[..self.probes.vertices.len()]);
        let center = (near + low.midpoint(high).as_dvec3()).as_vec3();
        let shift = (near - center.as_dvec3()).as_vec3a();
        exact.iter_mut().for_each(|point| *point += shift);

        let unscale = (1.0 / self.rig.pose_scale) as f32;
        let mut rounded = Vec::with_capacity(self.rig.stored_bone_count);
        let stored_bones = relative_to(center.as_dvec3(), &matrices[..self.rig.stored_bone_count]);
        for (bone, matrix) in self.rig.bones.iter().zip(stored_bones) {
            let matrix = BoneMatrix::from_affine(&scaled(matrix, unscale));
            if !matrix.0.as_flattened().iter().all(|x| x.is_finite()) {
                let joint = &self.rig.nodes[bone.node].name;
                fail!(
                    TooLarge,
                    "joint {joint:?} moves beyond the half-float range; check the export scale"
                );
            }
            rounded.push(matrix);
        }
        let pose = Pose { moment, root, center, matrices: rounded, morph_weights };
        let center_from_bind = pose.center_from_bind(self.rig);
        let stored = self.probes.stored(&center_from_bind, &pose.morph_weights);
        let morphed = self.probes.morphed(&center_from_bind, &pose.morph_weights);
        Ok(Sample { pose, exact, stored, morphed, slack: 0.0 })
    }

    /// The point that two blended frames put furthest from the source at a moment, and how far, if
    /// that is `least` or more.
    pub fn worst_point<'p>(
        &self,
        clusters: &Clusters<'p>,
        least: f32,
        [from, to]: [&Pose; 2],
        share: f64,
        moment: Moment,
    ) -> Option<(f32, &'p SkinPoint)> {
        let (root, matrices) = self.bone_matrices(moment);
        let center = from.center.lerp(to.center, share as f32);
        let exact = relative_to(center.as_dvec3(), &matrices);
        let target_from_blend = target_from_blend([from, to], share, root, center);
        let blend = |(from, to): (Affine3A, Affine3A)| {
            let (from, to) = (scaled(from, 1.0 - share as f32), scaled(to, share as f32));
            target_from_blend
                * Affine3A {
                    matrix3: from.matrix3 + to.matrix3,
                    translation: from.translation + to.translation,
                }
        };
        let stored: Vec<_> = from
            .center_from_bind(self.rig)
            .into_iter()
            .zip(to.center_from_bind(self.rig))
            .map(blend)
            .collect();
        let exact_weights = self.rig.morph_weights(self.clip, moment);
        let ends = std::iter::zip(&from.morph_weights, &to.morph_weights);
        let stored_weights =
            Vec::from_iter(ends.map(|(from, to)| from + (to - from) * share as f32));
        clusters.worst_point([&exact, &stored], least, |point| {
            point
                .exact_position(&exact, &exact_weights)
                .distance(point.stored_position(&stored, &stored_weights))
        })
    }

    pub fn bone_matrices(&self, moment: Moment) -> (DVec4, Vec<DAffine3>) {
        let nodes = self.rig.model_from_nodes(self.clip, moment);
        let mut matrices: Vec<_> =
            self.rig.bones.iter().map(|bone| nodes[bone.node] * bone.node_from_bind).collect();
        let Some(curve) = self.root else { return (DVec4::ZERO, matrices) };
        // Rounded as it will be stored, so that putting it back gives the source's pose.
        let root = curve.sample(moment).as_vec4().as_dvec4();
        let baked_from_model = model_from_baked(root).inverse();
        matrices.iter_mut().for_each(|matrix| *matrix = baked_from_model * *matrix);
        (root, matrices)
    }
}

impl Pose {
    /// The stored matrices, in model units relative to the centre.
    pub fn center_from_bind(&self, rig: &Rig<'_>) -> Vec<Affine3A> {
        self.matrices
            .iter()
            .map(|matrix| scaled(matrix.to_affine(), rig.pose_scale as f32))
            .collect()
    }
}

impl Sample {
    /// How far a blend of the exact probes of two other samples is from this one's.
    pub fn bend(&self, ends: [&Self; 2], share: f64) -> f32 {
        self.distance(ends, share, ends.map(|end| &end.exact[..]))
    }

    /// How far the first `count` probes are from this one's when frames at two samples are blended.
    pub fn error(&self, ends: [&Self; 2], share: f64, count: usize) -> f32 {
        let straight = self.distance(ends, share, ends.map(|end| &end.stored[..count]));
        let sags = std::iter::zip(&ends[0].morphed, &ends[1].morphed).map(|(from, to)| {
            let [a, b] = ends.map(|end| end.stored[from.probe]);
            let sag =
                (to.skin - from.skin) * (to.offset - from.offset) * (share * (1.0 - share)) as f32;
            let matrix = target_from_blend(
                ends.map(|end| &end.pose),
                share,
                self.pose.root,
                self.pose.center,
            );
            matrix.transform_point3a(a.lerp(b, share as f32) - sag).distance(self.exact[from.probe])
        });
        sags.fold(straight, f32::max)
    }

    /// How far any probe is from where it is in another sample.
    pub fn gap(&self, other: &Self) -> f32 {
        self.bend([other, other], 0.0)
    }

    fn distance(&self, ends: [&Self; 2], share: f64, [from, to]: [&[Vec3A]; 2]) -> f32 {
        let matrix =
            target_from_blend(ends.map(|end| &end.pose), share, self.pose.root, self.pose.center);
        let squared = from.iter().zip(to).zip(&self.exact).map(|((from, to), exact)| {
            matrix.transform_point3a(from.lerp(*to, share as f32)).distance_squared(*exact)
        });
        squared.fold(0.0, |most, x| if x > most { x } else { most }).sqrt()
    }
}

/// Carries points from round the blended centre of two frames to round another centre.
fn target_from_blend([from, to]: [&Pose; 2], share: f64, root: DVec4, center: Vec3) -> Affine3A {
    let blended_center = from.center.as_dvec3().lerp(to.center.as_dvec3(), share);
    let blended_root = from.root.lerp(to.root, share);
    if blended_root == root {
        return Affine3A::from_translation((blended_center - center.as_dvec3()).as_vec3());
    }
    let model_from_target = model_from_baked(root) * DAffine3::from_translation(center.as_dvec3());
    let model_from_blend =
        model_from_baked(blended_root) * DAffine3::from_translation(blended_center);
    (model_from_target.inverse() * model_from_blend).as_affine3a()
}

pub(super) fn relative_to(origin: DVec3, matrices: &[DAffine3]) -> Vec<Affine3A> {
    let shifted =
        |matrix: &DAffine3| DAffine3 { translation: matrix.translation - origin, ..*matrix };
    matrices.iter().map(|matrix| shifted(matrix).as_affine3a()).collect()
}

fn scaled(matrix: Affine3A, factor: f32) -> Affine3A {
    Affine3A { matrix3: matrix.matrix3 * factor, translation: matrix.translation * factor }
}

pub(super) fn box_of(points: &[Vec3A]) -> [Vec3A; 2] {
    let empty = [Vec3A::INFINITY, Vec3A::NEG_INFINITY];
    points.iter().fold(empty, |[low, high], &point| [low.min(point), high.max(point)])
}
