//! Widens the culling spheres to hold every level.

use glam::{Affine3A, Vec3A};
use rayon::prelude::*;
use throng_asset::data::{BoneMatrix, ModelData, Vertex};

use super::mesh::{box_round, place};
use crate::motion::most_stretch;

/// Vertices that follow the same bones, and a bind-space sphere round them.
struct Cluster<'a> {
    vertices: &'a [Vertex],
    center: Vec3A,
    radius: f32,
}

/// Most vertices in a cluster. Smaller ones have tighter spheres, but there are more to test.
const CLUSTER_VERTICES: usize = 128;
/// Covers the rounding of a GPU that skins in another order.
const MARGIN: f32 = 1.0001;

pub(super) fn widen(data: &mut ModelData) {
    let mut vertices = data.vertices.clone();
    vertices.sort_unstable_by_key(|vertex| (vertex.bones, vertex.position, vertex.weights));
    vertices.dedup_by_key(|vertex| place(vertex));
    let clusters: Vec<Cluster> = vertices
        .chunk_by(|a, b| a.bones == b.bones)
        .flat_map(|alike| alike.chunks(CLUSTER_VERTICES))
        .map(|vertices| {
            let points = || vertices.iter().map(|vertex| Vec3A::from(vertex.bind_position()));
            let [low, high] = box_round(points());
            let center = low.midpoint(high);
            let radius = points().map(|point| point.distance(center)).fold(0.0, f32::max);
            Cluster { vertices, center, radius }
        })
        .collect();

    // A mix of clips may give one's morphs the other's bones, so each counts at its strongest.
    let morphing = Vec::from_iter(
        data.morphing_vertices()
            .map(|(index, deltas)| (data.vertices[index], data.morph_reach(deltas))),
    );
    // Between frames a vertex moves in a straight line, so the frames bound it.
    let (bones, scale) = (data.meta.bones.len(), data.meta.pose_scale);
    let widened = |radius: f32, frames: std::ops::Range<usize>| {
        let reach = frames.fold(radius / scale, |reach, frame| {
            farthest(&clusters, &morphing, &data.matrices[frame * bones..][..bones], reach)
        });
        if reach > radius / scale { reach * scale * MARGIN } else { radius }
    };
    data.meta.rest_radius = widened(data.meta.rest_radius, 0..1);
    let clips = data.meta.clips.par_iter_mut();
    clips.for_each(|clip| clip.radius = widened(clip.radius, clip.frames.range()));
}

/// The greatest distance of a posed vertex from the origin, or `reach` if that is more.
fn farthest(
    clusters: &[Cluster],
    morphing: &[(Vertex, f32)],
    frame: &[BoneMatrix],
    mut reach: f32,
) -> f32 {
    let bones: Vec<Affine3A> = frame.iter().map(BoneMatrix::to_affine).collect();
    let stretches: Vec<f32> = bones.iter().map(most_stretch).collect();
    for cluster in clusters {
        let may_exceed = cluster.vertices[0].bones.iter().map(|&bone| bone as usize).any(|bone| {
            let center = bones[bone].transform_point3a(cluster.center);
            center.length() + stretches[bone] * cluster.radius > reach
        });
        if may_exceed {
            let distances = cluster.vertices.iter().map(|vertex| vertex.skin(&bones).length());
            reach = distances.fold(reach, f32::max);
        }
    }
    let morphed = morphing.iter().map(|(vertex, offset)| {
        let stretch = vertex.influences().map(|(bone, _)| stretches[bone]).fold(0.0, f32::max);
        vertex.skin(&bones).length() + stretch * offset
    });
    morphed.fold(reach, f32::max)
}
