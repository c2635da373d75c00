//! The mesh's vertices in small clusters, so that a search for an extreme can pass over most of them.

use std::ops::Range;

use glam::{Affine3A, Mat3A, Vec3A};

use super::sample::box_of;
use crate::mesh::SkinPoint;

const CLUSTER_SIZE: usize = 32;
/// The most that rounding moves a stored position, in bind space.
const POSITION_ROUNDING: f32 = 3e-5;

pub(super) struct Clusters<'a> {
    vertices: Vec<&'a SkinPoint>,
    pub all: Vec<Cluster>,
    /// These are in no cluster.
    pub morphing: Vec<&'a SkinPoint>,
}

/// Its vertices stay between the images of its sphere.
pub(super) struct Cluster {
    vertices: Range<usize>,
    /// Those that its stored vertices follow.
    pub bones: Vec<usize>,
    /// Those and any others that the source's weights name.
    exact_bones: Vec<usize>,
    /// The most weight that any vertex has on other bones than in the source.
    moved_weight: f32,
    pub center: Vec3A,
    pub radius: f32,
}

impl<'a> Clusters<'a> {
    pub fn new(points: &'a [SkinPoint]) -> Self {
        let (mut vertices, morphing): (Vec<_>, _) =
            points.iter().partition(|point| point.deltas.is_empty());
        vertices.sort_by_cached_key(|v| (v.stored.bones[0], morton_code(v.stored.position)));
        let mut all: Vec<Cluster> = Vec::new();
        for run in vertices
            .chunk_by(|a, b| a.stored.bones[0] == b.stored.bones[0])
            .flat_map(|run| run.chunks(CLUSTER_SIZE))
        {
            all.push(Cluster::new(run, all.last().map_or(0, |last| last.vertices.end)));
        }
        Self { vertices, all, morphing }
    }

    pub fn vertices_of(&self, cluster: &Cluster) -> &[&'a SkinPoint] {
        &self.vertices[cluster.vertices.clone()]
    }

    /// The point with the greatest `error` between the source's matrices and the stored ones, if that
    /// is `least` or more.
    pub fn worst_point(
        &self,
        [exact, stored]: [&[Affine3A]; 2],
        mut least: f32,
        error: impl Fn(&SkinPoint) -> f32,
    ) -> Option<(f32, &'a SkinPoint)> {
        let stretches = Vec::from_iter(exact.iter().map(most_stretch));
        let gaps = Vec::from_iter(std::iter::zip(exact, stored).map(|(exact, stored)| {
            let gap = Affine3A {
                matrix3: exact.matrix3 - stored.matrix3,
                translation: exact.translation - stored.translation,
            };
            (gap, most_stretch(&gap))
        }));
        let mut worst = None;
        let clustered = self
            .all
            .iter()
            .map(|it| (it.error_bound(exact, &stretches, &gaps), self.vertices_of(it)));
        for (bound, points) in clustered.chain([(f32::INFINITY, &self.morphing[..])]) {
            for &point in if bound >= least { points } else { &[] } {
                let error = error(point);
                if error >= least {
                    (least, worst) = (error, Some((error, point)));
                }
            }
        }
        worst
    }
}

impl Cluster {
    fn new(points: &[&SkinPoint], first: usize) -> Self {
        let positions =
            Vec::from_iter(points.iter().map(|it| Vec3A::from(it.stored.bind_position())));
        let [low, high] = box_of(&positions);
        let distinct = |mut bones: Vec<usize>| {
            bones.sort_unstable();
            bones.dedup();
            bones
        };
        let stored = points.iter().flat_map(|it| [it.stored.bones, it.extra.bones]).flatten();
        let exact = points.iter().flat_map(|it| &it.influences).map(|&(bone, _)| bone);
        Self {
            vertices: first..first + points.len(),
            bones: distinct(stored.map(usize::from).collect()),
            exact_bones: distinct(exact.map(usize::from).collect()),
            moved_weight: points.iter().map(|point| moved_weight(point)).fold(0.0, f32::max),
            center: low.midpoint(high),
            radius: low.distance(high) / 2.0,
        }
    }

    /// `gaps` are the source's matrices less the stored ones. Each matrix comes with its stretch.
    fn error_bound(&self, exact: &[Affine3A], stretches: &[f32], gaps: &[(Affine3A, f32)]) -> f32 {
        let radius = self.radius + POSITION_ROUNDING;
        let gap = |&bone: &usize| {
            gaps[bone].0.transform_point3a(self.center).length() + gaps[bone].1 * radius
        };
        let middle = exact[self.bones[0]].transform_point3a(self.center);
        let (mut spread, mut stretch) = (0.0_f32, 0.0_f32);
        for &bone in &self.exact_bones {
            spread = spread.max(
                exact[bone].transform_point3a(self.center).distance(middle)
                    + stretches[bone] * radius,
            );
            stretch = stretch.max(stretches[bone]);
        }
        self.bones.iter().map(gap).fold(0.0, f32::max)
            + 2.0 * spread * self.moved_weight
            + stretch * POSITION_ROUNDING
    }
}

fn moved_weight(point: &SkinPoint) -> f32 {
    let share = 1.0 - point.extra.influences().map(|(_, weight)| weight).sum::<f32>();
    let lost = |&(bone, weight): &(u16, f32)| {
        let stored = point
            .stored
            .influences()
            .map(|(bone, weight)| (bone, weight * share))
            .chain(point.extra.influences());
        let kept: f32 = stored.filter(|it| it.0 == usize::from(bone)).map(|it| it.1).sum();
        (weight - kept).max(0.0)
    };
    point.influences.iter().map(lost).sum()
}

/// At least as much as a matrix lengthens any vector, by Gershgorin's theorem; exact for a rotation.
pub(crate) fn most_stretch(matrix: &Affine3A) -> f32 {
    let gram: Mat3A = (matrix.matrix3.transpose() * matrix.matrix3).abs();
    (gram.x_axis + gram.y_axis + gram.z_axis).max_element().sqrt()
}

/// Orders positions so that neighbours in the order are near each other.
fn morton_code(position: [i16; 3]) -> u32 {
    let cells = position.map(|x| (i32::from(x) + 32768) as u32 >> 6);
    (0..30).fold(0, |code, bit| code | (cells[bit % 3] >> (bit / 3) & 1) << bit)
}
