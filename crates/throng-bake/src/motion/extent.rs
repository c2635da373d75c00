//! The exact box and radius of the mesh over a clip's frames, without skinning most of it.

use std::ops::Range;

use glam::{Affine3A, Mat3A, Vec3A};

use super::rig::Rig;
use super::sample::{Pose, box_of};
use crate::mesh::SkinPoint;

const CLUSTER_SIZE: usize = 32;

/// The mesh's vertices in small clusters, each of which stays between the images of its sphere.
pub(super) struct Clusters<'a> {
    vertices: Vec<&'a SkinPoint>,
    clusters: Vec<Cluster>,
}

struct Cluster {
    vertices: Range<usize>,
    bones: Vec<u16>,
    center: Vec3A,
    radius: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// In model space.
    pub bounds: [Vec3A; 2],
    /// Round each frame's centre.
    pub radius: f32,
}

impl<'a> Clusters<'a> {
    pub fn new(points: &'a [SkinPoint]) -> Self {
        let mut vertices = Vec::from_iter(points);
        vertices.sort_by_cached_key(|v| (v.stored.bones[0], morton_code(v.stored.position)));
        let (mut clusters, mut first) = (Vec::new(), 0);
        for run in vertices
            .chunk_by(|a, b| a.stored.bones[0] == b.stored.bones[0])
            .flat_map(|run| run.chunks(CLUSTER_SIZE))
        {
            let positions: Vec<Vec3A> =
                run.iter().map(|vertex| vertex.stored.bind_position().into()).collect();
            let [low, high] = box_of(&positions);
            let mut bones: Vec<u16> =
                run.iter().flat_map(|v| [v.stored.bones, v.extra.bones]).flatten().collect();
            bones.sort_unstable();
            bones.dedup();
            let (center, radius) = (low.midpoint(high), low.distance(high) / 2.0);
            clusters.push(Cluster { vertices: first..first + run.len(), bones, center, radius });
            first += run.len();
        }
        Self { vertices, clusters }
    }

    pub fn extent(&self, rig: &Rig<'_>, poses: &[Pose]) -> Extent {
        let mut extent = Extent { bounds: box_of(&[]), radius: 0.0 };
        for pose in poses {
            let matrices = pose.center_from_bind(rig);
            let stretches: Vec<f32> = matrices.iter().map(most_stretch).collect();
            let center = Vec3A::from(pose.center);
            for cluster in &self.clusters {
                let is_inside = cluster.bones.iter().map(|&bone| usize::from(bone)).all(|bone| {
                    extent.holds(
                        center,
                        matrices[bone].transform_point3a(cluster.center),
                        cluster.radius * stretches[bone],
                    )
                });
                if !is_inside {
                    for vertex in &self.vertices[cluster.vertices.clone()] {
                        extent.add(center, vertex.stored_position(&matrices));
                    }
                }
            }
        }
        // Room for the rounding of another skinning's sums.
        let [low, high] = extent.bounds;
        let margin =
            1e-5 * extent.radius + 2.0 * f32::EPSILON * low.abs().max(high.abs()).max_element();
        Extent { bounds: [low - margin, high + margin], radius: extent.radius + margin }
    }
}

impl Extent {
    fn holds(&self, center: Vec3A, offset: Vec3A, radius: f32) -> bool {
        let ([low, high], point) = (self.bounds, center + offset);
        offset.length() + radius <= self.radius
            && (point - radius).cmpge(low).all()
            && (point + radius).cmple(high).all()
    }

    fn add(&mut self, center: Vec3A, offset: Vec3A) {
        let ([low, high], point) = (self.bounds, center + offset);
        *self = Self {
            bounds: [low.min(point), high.max(point)],
            radius: self.radius.max(offset.length()),
        };
    }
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
