//! The exact box and radius of the mesh over a clip's frames, without skinning most of it.

use glam::Vec3A;

use super::clusters::{Clusters, most_stretch};
use super::rig::Rig;
use super::sample::{Pose, box_of};

#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// In model space.
    pub bounds: [Vec3A; 2],
    /// Round each frame's centre.
    pub radius: f32,
}

impl Extent {
    pub fn of(clusters: &Clusters<'_>, rig: &Rig<'_>, poses: &[Pose]) -> Self {
        let mut extent = Extent { bounds: box_of(&[]), radius: 0.0 };
        for pose in poses {
            let matrices = pose.center_from_bind(rig);
            let stretches: Vec<f32> = matrices.iter().map(most_stretch).collect();
            let center = Vec3A::from(pose.center);
            for cluster in &clusters.all {
                let is_inside = cluster.bones.iter().all(|&bone| {
                    extent.holds(
                        center,
                        matrices[bone].transform_point3a(cluster.center),
                        cluster.radius * stretches[bone],
                    )
                });
                if !is_inside {
                    for vertex in clusters.vertices_of(cluster) {
                        extent.add(center, vertex.stored_position(&matrices, &[]));
                    }
                }
            }
            for vertex in &clusters.morphing {
                extent.add(center, vertex.stored_position(&matrices, &pose.morph_weights));
            }
        }
        // Room for the rounding of another skinning's sums.
        let [low, high] = extent.bounds;
        let margin =
            1e-5 * extent.radius + 2.0 * f32::EPSILON * low.abs().max(high.abs()).max_element();
        Extent { bounds: [low - margin, high + margin], radius: extent.radius + margin }
    }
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
