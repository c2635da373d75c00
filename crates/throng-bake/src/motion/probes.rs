//! The few points that stand for the whole mesh while frames are chosen.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Mat3A, Vec3A};
use throng_asset::data::{MorphDelta, SocketData};

use crate::mesh::SkinPoint;

/// How far a prop reaches from its socket, as a share of the diagonal.
const PROP_REACH: f32 = 0.15;

#[derive(Clone)]
pub(super) struct Probes<'a> {
    pub vertices: Vec<&'a SkinPoint>,
    /// A bone and a place in bind space.
    pub socket_points: Vec<(usize, Vec3A)>,
}

impl<'a> Probes<'a> {
    /// A bone's error grows with distance, so its worst vertices are among its outermost.
    pub fn new(
        points: &'a [SkinPoint],
        sockets: &[SocketData],
        bone_count: usize,
        bind_diagonal: f32,
    ) -> Self {
        let directions: Vec<Vec3A> = (0..27_u8)
            .filter(|&i| i != 13)
            .map(|i| Vec3A::from([i % 3, i / 3 % 3, i / 9].map(f32::from)) - 1.0)
            .collect();
        // For each bone, a winner in each direction, then the point whose weight is stored worst.
        let mut winners = vec![vec![(f32::NEG_INFINITY, None); directions.len() + 1]; bone_count];
        for (index, point) in points.iter().enumerate() {
            let mut enter = |bone: u16, contest: usize, score: f32| {
                let winner = &mut winners[usize::from(bone)][contest];
                if score > winner.0 {
                    *winner = (score, Some(index));
                }
            };
            for (contest, direction) in directions.iter().enumerate() {
                enter(point.stored.bones[0], contest, direction.dot(point.position));
            }
            for &(bone, weight) in &point.influences {
                let stored =
                    point.stored.influences().find(|&(other, _)| other == usize::from(bone));
                enter(
                    bone,
                    directions.len(),
                    (weight - stored.map_or(0.0, |(_, weight)| weight)).abs(),
                );
            }
        }
        let chosen: BTreeSet<usize> = winners
            .iter()
            .flatten()
            .filter_map(|winner| winner.1)
            .chain(most_morphed(points))
            .collect();

        let mut socket_points = Vec::new();
        for socket in sockets {
            let Affine3A { matrix3, translation } = socket.bind_from_socket;
            for axis in [matrix3.x_axis, matrix3.y_axis, matrix3.z_axis] {
                let reach = axis.normalize_or_zero() * PROP_REACH * bind_diagonal;
                socket_points
                    .extend([reach, -reach].map(|end| (socket.bone as usize, translation + end)));
            }
        }
        Self { vertices: chosen.into_iter().map(|index| &points[index]).collect(), socket_points }
    }

    /// Every probe as the source skins it, vertices first.
    pub fn exact(&self, matrices: &[Affine3A], morph_weights: &[f32]) -> Vec<Vec3A> {
        let vertices =
            self.vertices.iter().map(|point| point.exact_position(matrices, morph_weights));
        vertices.chain(self.sockets(matrices)).collect()
    }

    /// Every probe as the renderer skins it, vertices first.
    pub fn stored(&self, matrices: &[Affine3A], morph_weights: &[f32]) -> Vec<Vec3A> {
        let vertices =
            self.vertices.iter().map(|point| point.stored_position(matrices, morph_weights));
        vertices.chain(self.sockets(matrices)).collect()
    }

    /// The probes that morph.
    pub fn morphed(&self, matrices: &[Affine3A], morph_weights: &[f32]) -> Vec<Morphed> {
        let morphing =
            self.vertices.iter().enumerate().filter(|(_, point)| !point.deltas.is_empty());
        let morphed = |(probe, point): (usize, &&SkinPoint)| Morphed {
            probe,
            skin: point
                .stored
                .influences()
                .map(|(bone, weight)| matrices[bone].matrix3 * weight)
                .sum(),
            offset: MorphDelta::sum(&point.deltas, morph_weights).into(),
        };
        morphing.map(morphed).collect()
    }

    fn sockets(&self, matrices: &[Affine3A]) -> impl Iterator<Item = Vec3A> {
        self.socket_points.iter().map(|&(bone, point)| matrices[bone].transform_point3a(point))
    }
}

/// Between frames both of these blend, so such a probe leaves the straight line.
pub(super) struct Morphed {
    pub probe: usize,
    pub skin: Mat3A,
    pub offset: Vec3A,
}

/// For each morph target, the point that it moves furthest.
fn most_morphed(points: &[SkinPoint]) -> impl Iterator<Item = usize> {
    let mut winners: BTreeMap<u32, (f32, usize)> = BTreeMap::new();
    for (index, point) in points.iter().enumerate() {
        for delta in &point.deltas {
            let (length, winner) =
                (delta.offsets()[0].length(), winners.entry(delta.morph).or_insert((0.0, index)));
            if length > winner.0 {
                *winner = (length, index);
            }
        }
    }
    winners.into_values().map(|(_, index)| index)
}
