//! Pairs points of a level with the nearest points of full detail, and the other way round.

use glam::Vec3A;
use rayon::prelude::*;

use super::mesh::{Mesh, area_normal, interpolate};
use super::nearest::{Hit, SPLIT_POSES, Search, Tree};
use super::part_set::PartSet;
use super::surface::Surface;
use super::survey::{BANDS, Point, Pose, Survey, shuffle};

/// Whether a level keeps each part as a surface of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Parts {
    /// Points pair within their part, and those that other parts cover count too.
    Separate,
    /// Only the outside of the whole model counts. Points pair within the body or a stand-in.
    Merged,
    /// The same, where some kinds of option have a hull each.
    Hulls,
    /// The same, but with whatever is worn: for measuring a level of any kind.
    Any,
}

/// A point of a level and a point of full detail, in one pose.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub pose: usize,
    pub on_level: Hit,
    pub on_full: Point,
    /// The direction in which moving the level's point changes their distance. Of unit length.
    pub direction: Vec3A,
}

impl Pair {
    fn new(pose: usize, on_level: Hit, on_full: Point, corners: [Vec3A; 3]) -> Self {
        let offset = on_full.position - on_level.position;
        let direction = if offset.length_squared() > 1e-10 { offset } else { area_normal(corners) };
        Self { pose, on_level, on_full, direction: direction.normalize_or_zero() }
    }

    pub fn distance(&self) -> f32 {
        self.on_full.position.distance(self.on_level.position)
    }
}

pub(super) fn mean_distance(pairs: &[Pair]) -> f32 {
    pairs.iter().map(Pair::distance).sum::<f32>() / pairs.len().max(1) as f32
}

/// How points are chosen and paired.
#[derive(Clone, Copy)]
pub(super) struct Pairing {
    pub parts: Parts,
    /// About how many pairs to make.
    pub count: usize,
    /// Each round takes other points, so that a fit cannot learn them by heart.
    pub round: usize,
    /// See [`Search::leeway`].
    pub leeway: f32,
    /// See [`Search::near_enough`].
    pub near_enough: f32,
}

impl Pairing {
    pub fn exact(parts: Parts, count: usize) -> Self {
        Self { parts, count, round: 0, leeway: 1.0, near_enough: 0.0 }
    }

    /// The stand-in for each part of full detail, unless that is the body.
    fn pieces(self, pose: &Pose) -> &[Option<u8>] {
        if self.parts == Parts::Hulls { &pose.outfit.hull_pieces } else { &pose.outfit.pieces }
    }

    /// For a point of `part`. `piece` gives what it may pair with where parts are merged.
    fn search(self, part: u8, pose: &Pose, piece: impl FnOnce() -> PartSet) -> Search {
        let parts = match self.parts {
            Parts::Separate => PartSet::only(part),
            Parts::Merged | Parts::Hulls => piece(),
            Parts::Any => pose.outfit.shown,
        };
        Search { parts, leeway: self.leeway, near_enough: self.near_enough }
    }
}

impl Survey<'_> {
    /// Pairs points of full detail with the level. Large gaps are what it lacks.
    pub fn pairs_from_full(&self, level: &Mesh, pairing: Pairing) -> Vec<Pair> {
        self.pair_points(level, pairing, |point| pairing.parts == Parts::Separate || !point.covered)
    }

    /// Pairs those points of full detail that `counts` accepts with the level.
    pub fn pair_points(
        &self,
        level: &Mesh,
        pairing: Pairing,
        counts: impl Fn(&Point) -> bool + Sync,
    ) -> Vec<Pair> {
        let spread = |i: usize| &self.poses[i * self.poses.len() / SPLIT_POSES].bones[..];
        let tree = Tree::new(level, std::array::from_fn(spread));
        let each = pairing.count.div_ceil(self.poses.len());
        self.in_each_pose(|index, pose| {
            let posed = tree.pose(level.positions(&pose.bones));
            let (used, fresh) =
                pose.points.split_at(pairing.round * each % pose.points.len().max(1));
            let points = fresh.iter().chain(used).filter(|point| counts(point));
            let pairs = points.take(each).filter_map(|&point| {
                let piece = || {
                    pairing.pieces(pose)[usize::from(point.part)]
                        .map_or(self.wardrobe.permanent, PartSet::only)
                };
                let hit =
                    tree.nearest(&posed, point.position, pairing.search(point.part, pose, piece))?;
                let corners = level.corners(hit.triangle).map(|vertex| posed.positions[vertex]);
                Some(Pair::new(index, hit, point, corners))
            });
            pairs.collect()
        })
    }

    /// Pairs visible points of the level with full detail. Large gaps are what it adds.
    pub fn pairs_from_level(&self, level: &Mesh, pairing: Pairing) -> Vec<Pair> {
        self.in_each_pose(|index, pose| {
            let positions = level.positions(&pose.bones);
            let view = &pose.pictures[(index + pairing.round) % BANDS].view;
            let mut fragments = self.draw(view, level, &positions);
            let (shown, pieces) = (pose.outfit.shown, pairing.pieces(pose));
            let of_piece = |piece| shown.filter(|part| pieces[usize::from(part)] == piece);
            let body = of_piece(None);
            shuffle(&mut fragments);
            fragments.truncate(pairing.count.div_ceil(self.poses.len()));
            let pairs = fragments.iter().filter_map(|fragment| {
                let (triangle, shares) = (fragment.triangle, fragment.shares);
                let corners = level.corners(triangle).map(|vertex| positions[vertex]);
                let on_level = Hit { triangle, shares, position: interpolate(corners, shares) };
                let part = level.part(triangle);
                let piece =
                    || if self.wardrobe.is_stand_in(part) { of_piece(Some(part)) } else { body };
                let search = pairing.search(part, pose, piece);
                let hit = self.tree.nearest(&pose.full, on_level.position, search)?;
                let vertex = &self.full.vertices[self.full.corners(hit.triangle)[0]];
                let on_full = Point {
                    position: hit.position,
                    surface: Surface::default(),
                    bone: vertex.bones[0],
                    part: vertex.part,
                    covered: false,
                };
                Some(Pair::new(index, on_level, on_full, corners))
            });
            pairs.collect()
        })
    }

    fn in_each_pose(&self, pairs: impl Fn(usize, &Pose) -> Vec<Pair> + Sync) -> Vec<Pair> {
        let poses = self.poses.par_iter().enumerate();
        poses.map(|(index, pose)| pairs(index, pose)).collect::<Vec<_>>().concat()
    }
}
