//! Which part each triangle of a merged shape belongs to.
//!
//! A triangle that stands for several parts goes to the one least likely to be hidden, so that
//! hiding a helmet or a shield never takes the head or the arm with it.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3A;
use throng_asset::data::MAX_PARTS;

use super::mesh::Mesh;
use super::pairs::{Pairing, Parts};
use super::survey::Survey;

/// The share of a triangle's points, or of a piece's, that gives a part a claim on it.
const TRIANGLE_CLAIM: f32 = 0.15;
const PIECE_CLAIM: f32 = 0.04;
const POINTS: usize = 3000;

/// The part of each triangle. With `whole_pieces`, joined triangles share one.
pub(super) fn parts(survey: &Survey, mesh: &Mesh, whole_pieces: bool) -> Vec<u8> {
    let (groups, claim) = if whole_pieces {
        (mesh.pieces(), PIECE_CLAIM)
    } else {
        ((0..mesh.triangles.len()).collect(), TRIANGLE_CLAIM)
    };
    let mut votes: BTreeMap<usize, BTreeMap<u8, f32>> = BTreeMap::new();
    for pair in survey.pair_points(mesh, Pairing::exact(Parts::Merged, POINTS), |_| true) {
        // What an outfit may hide owns nothing but its stand-in, which is as it was grown.
        if survey.wardrobe.permanent.contains(pair.on_full.part) {
            let group = votes.entry(groups[pair.on_level.triangle]).or_default();
            *group.entry(pair.on_full.part).or_default() += 1.0;
        }
    }
    let ranks = dispensability(survey);
    let owner = |(triangle, group)| {
        let winner = votes.get(group).and_then(|votes| {
            let needed = claim * votes.values().sum::<f32>();
            let claimants = votes.iter().filter(|(_, count)| **count >= needed);
            claimants.map(|(part, _)| *part).min_by_key(|&part| ranks[usize::from(part)])
        });
        winner.unwrap_or_else(|| mesh.part(triangle))
    };
    groups.iter().enumerate().map(owner).collect()
}

/// Sorts a body before what it wears and holds: parts that bend first, then the more central.
fn dispensability(survey: &Survey) -> Vec<(bool, u32)> {
    let points = || survey.poses.iter().map(|pose| &pose.points).filter(|p| !p.is_empty());
    let mut bones = vec![BTreeSet::new(); MAX_PARTS];
    let mut distances = vec![(0.0, 0.0); MAX_PARTS];
    for points in points() {
        let center = points.iter().map(|point| point.position).sum::<Vec3A>() / points.len() as f32;
        for point in points {
            let part = usize::from(point.part);
            bones[part].insert(point.bone);
            distances[part].0 += point.position.distance(center);
            distances[part].1 += 1.0;
        }
    }
    // The bits of a float that is not negative sort as it does.
    let rank = |(bones, (sum, count)): (BTreeSet<u16>, (f32, f32))| {
        (bones.len() < 2, (sum / count.max(1.0)).to_bits())
    };
    bones.into_iter().zip(distances).map(rank).collect()
}
