//! Edge collapses that are priced by the points of full detail that they move away from.
//!
//! Quadrics see only planes, so they let a blade or a limb shrink to nothing for free. Here every
//! triangle answers for the surveyed points nearest to it, each in its own pose, in the manner of
//! Hoppe's progressive meshes. Thin and jointed features are dear, and unseen surfaces are free.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3A;

use super::mesh::{Mesh, area_normal, interpolate, sorted};
use super::nearest::nearest_shares;
use super::pairs::{Pair, Parts};
use super::seeds::Seed;
use super::surface::perceptual;
use super::survey::Survey;
use super::wardrobe::Wardrobe;

/// Neighbours that a vertex tries, which bounds the work at the hub of a large fan.
const MOST_TARGETS: usize = 10;
/// Poses in which a collapse's bulge and folds are judged.
const SHAPE_POSES: usize = 4;
/// What a change from black to white in one channel costs, in mean squared distances.
const COLOR_PRICE: f32 = 10.0;
/// A shape that is nearer than this share of the diagonal still pays for colour as if it were not.
const LEAST_DISTANCE: f32 = 0.004;
/// What surface that bulges or folds over costs, beside surface that is lost.
const BULGE_PRICE: f32 = 0.01;
const FOLD_PRICE: f32 = 0.02;
/// The squared distance charged for a point whose part is gone.
const ORPHAN_COST: f32 = 0.1;

struct Sample {
    position: Vec3A,
    color: Vec3A,
    pose: usize,
    /// What it costs on its present triangle.
    cost: f32,
}

/// A triangle that would take over samples: its index, and its corners after the collapse.
type Heir = (usize, [u32; 3]);

struct Decimator<'a> {
    mesh: &'a Mesh,
    seed: Seed,
    wardrobe: &'a Wardrobe,
    /// Indexed by pose, then vertex.
    positions: Vec<Vec<Vec3A>>,
    triangles: Vec<Option<[u32; 3]>>,
    /// The triangles round each vertex.
    fans: Vec<Vec<usize>>,
    /// The samples that each triangle answers for, and their mean colour.
    samples: Vec<Vec<Sample>>,
    colors: Vec<Option<Vec3A>>,
    /// The squared distance that a squared change of colour costs as much as.
    color_price: f32,
    /// Samples that a unit of visible surface holds.
    density: f32,
}

/// Collapses edges until at most `target` triangles are left, or no collapse is allowed.
pub(super) fn decimate(
    survey: &Survey,
    mesh: &Mesh,
    pairs: &[Pair],
    seed: Seed,
    target: usize,
) -> Mesh {
    let mut decimator = Decimator::new(survey, mesh, pairs, seed);
    let mut versions = vec![0_u32; mesh.vertices.len()];
    let mut queue = BinaryHeap::new();
    let entry = |decimator: &Decimator, from: u32, version: u32| {
        let (cost, to) = decimator.cheapest(from)?;
        Some(Reverse((order_of(cost), from, to, version)))
    };
    queue.extend((0..mesh.vertices.len() as u32).filter_map(|from| entry(&decimator, from, 0)));

    let mut left = mesh.triangles.len();
    while left > target {
        let Some(Reverse((_, from, to, version))) = queue.pop() else { break };
        if version != versions[from as usize] {
            continue;
        }
        let mut changed = decimator.neighbors(from);
        if decimator.allows(from, to) {
            left -= decimator.collapse(from, to);
        }
        changed.push(from);
        for vertex in changed {
            versions[vertex as usize] += 1;
            queue.extend(entry(&decimator, vertex, versions[vertex as usize]));
        }
    }
    Mesh::shape(&mesh.vertices, decimator.triangles.into_iter().flatten())
}

/// An integer that sorts as `cost` does.
fn order_of(cost: f32) -> i32 {
    let bits = cost.to_bits() as i32;
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

impl<'a> Decimator<'a> {
    fn new(survey: &'a Survey, mesh: &'a Mesh, pairs: &[Pair], seed: Seed) -> Self {
        let mut fans = vec![Vec::new(); mesh.vertices.len()];
        for triangle in 0..mesh.triangles.len() {
            mesh.corners(triangle).into_iter().for_each(|vertex| fans[vertex].push(triangle));
        }
        let mut samples: Vec<Vec<Sample>> = mesh.triangles.iter().map(|_| Vec::new()).collect();
        for Pair { pose, on_level, on_full, .. } in pairs {
            let position = on_full.position;
            let color = perceptual(survey.materials.albedo(&on_full.surface));
            samples[on_level.triangle].push(Sample { position, color, pose: *pose, cost: 0.0 });
        }
        let mean_color = |samples: &Vec<Sample>| {
            let sum: Vec3A = samples.iter().map(|sample| sample.color).sum();
            (!samples.is_empty()).then(|| sum / samples.len() as f32)
        };
        let squared: f32 = pairs.iter().map(|pair| pair.distance().powi(2)).sum();
        let mut decimator = Self {
            mesh,
            seed,
            wardrobe: survey.wardrobe,
            positions: survey.poses.iter().map(|pose| mesh.positions(&pose.bones)).collect(),
            triangles: mesh.triangles.iter().copied().map(Some).collect(),
            fans,
            colors: samples.iter().map(mean_color).collect(),
            samples: Vec::new(),
            color_price: COLOR_PRICE
                * (squared / pairs.len().max(1) as f32).max(LEAST_DISTANCE.powi(2)),
            // A convex body's surface is four times its mean silhouette.
            density: pairs.len() as f32 / (4.0 * survey.mean_area()).max(1e-6),
        };
        for (triangle, samples) in samples.iter_mut().enumerate() {
            for sample in samples {
                sample.cost = decimator.cost_on(sample, &(triangle, mesh.triangles[triangle]));
            }
        }
        decimator.samples = samples;
        decimator
    }

    fn fan(&self, vertex: u32) -> impl Iterator<Item = Heir> {
        self.fans[vertex as usize].iter().filter_map(|&t| Some((t, self.triangles[t]?)))
    }

    fn neighbors(&self, vertex: u32) -> Vec<u32> {
        let mut around: Vec<u32> = self.fan(vertex).flat_map(|(_, corners)| corners).collect();
        around.sort_unstable();
        around.dedup();
        around.retain(|&other| other != vertex);
        around
    }

    /// A hull stays closed. Other shapes may flatten to two-sided sheets, or lose whole pieces.
    fn allows(&self, from: u32, to: u32) -> bool {
        let part = self.mesh.vertices[from as usize].part;
        let is_added =
            || self.wardrobe.is_stand_in(part) && self.wardrobe.hulls().all(|it| it != part);
        if self.seed != Seed::Hull || is_added() {
            return true;
        }
        let (round_from, round_to) = (self.neighbors(from), self.neighbors(to));
        let shared = round_from.iter().filter(|vertex| round_to.contains(vertex)).count();
        shared == 2 && round_from.len() + round_to.len() > 6
    }

    #[inline]
    fn cost_on(&self, sample: &Sample, &(triangle, corners): &Heir) -> f32 {
        let positions = &self.positions[sample.pose];
        let corners = corners.map(|vertex| positions[vertex as usize]);
        let nearest = interpolate(corners, nearest_shares(corners, sample.position));
        let recolored = self.colors[triangle].map_or(0.0, |c| c.distance_squared(sample.color));
        nearest.distance_squared(sample.position) + self.color_price * recolored
    }

    /// The cheapest of `heirs` for a sample, and what it costs there.
    #[inline]
    fn best_heir(&self, sample: &Sample, heirs: &[Heir]) -> (f32, Option<usize>) {
        heirs.iter().fold((ORPHAN_COST, None), |best, heir| {
            let cost = self.cost_on(sample, heir);
            if cost < best.0 { (cost, Some(heir.0)) } else { best }
        })
    }

    /// The triangles round `from` that outlive its collapse into `to`, with their new corners.
    fn survivors(&self, from: u32, to: u32) -> Vec<Heir> {
        let moved = self.fan(from).filter(|(_, corners)| !corners.contains(&to));
        moved
            .map(|(t, corners)| (t, corners.map(|v| if v == from { to } else { v })))
            .filter(|&(_, new)| self.fan(to).all(|(_, old)| sorted(old) != sorted(new)))
            .collect()
    }

    /// The survivors, and more distant triangles where those are too few to cover the samples.
    fn heirs(&self, from: u32, to: u32, survivors: &[Heir]) -> Vec<Heir> {
        let mut heirs = survivors.to_vec();
        let untouched = |(_, corners): &Heir| !corners.contains(&from);
        if heirs.len() < 2 || heirs.len() + 2 < self.fan(from).count() {
            heirs.extend(self.fan(to).filter(untouched));
        }
        if heirs.is_empty() {
            let part = self.mesh.vertices[from as usize].part;
            let live = self.triangles.iter().enumerate().filter_map(|(t, c)| Some((t, (*c)?)));
            let merges =
                |part| self.seed.parts() != Parts::Separate && !self.wardrobe.is_stand_in(part);
            let akin = |&(t, _): &Heir| {
                self.mesh.part(t) == part || merges(part) && merges(self.mesh.part(t))
            };
            heirs.extend(live.filter(untouched).filter(akin));
            let (positions, lost) = (&self.positions[0], self.positions[0][from as usize]);
            let gap = |&(_, corners): &Heir| {
                let corners = corners.map(|vertex| positions[vertex as usize]);
                order_of(interpolate(corners, nearest_shares(corners, lost)).distance_squared(lost))
            };
            heirs.sort_by_cached_key(gap);
            heirs.truncate(2 * MOST_TARGETS);
        }
        heirs
    }

    /// Samples say nothing of surface that a collapse adds, so bulges and folds are charged apart.
    fn shape_cost(&self, from: u32, to: u32, survivors: &[Heir]) -> f32 {
        let mut cost = 0.0;
        for positions in self.positions.iter().step_by(self.positions.len().div_ceil(SHAPE_POSES)) {
            let normal = |corners: [u32; 3]| area_normal(corners.map(|v| positions[v as usize]));
            let step = positions[to as usize] - positions[from as usize];
            for &(triangle, corners) in survivors {
                let before = self.triangles[triangle].map_or(Vec3A::ZERO, normal);
                let (before, after) = (before.normalize_or_zero(), normal(corners));
                let folded = (-after.dot(before)).max(0.0);
                cost += BULGE_PRICE * after.length() * step.dot(before).powi(2)
                    + FOLD_PRICE * folded * step.length_squared();
            }
        }
        cost * self.density / SHAPE_POSES as f32
    }

    /// The lowest cost for each triangle saved, and the neighbour to collapse into for it.
    fn cheapest(&self, from: u32) -> Option<(f32, u32)> {
        let positions = &self.positions[0];
        let mut targets = self.neighbors(from);
        targets.retain(|&to| self.allows(from, to));
        let length = |to: u32| positions[to as usize].distance_squared(positions[from as usize]);
        targets.sort_by_key(|&to| order_of(length(to)));
        targets.truncate(MOST_TARGETS);

        let samples = || self.fan(from).flat_map(|(triangle, _)| &self.samples[triangle]);
        let present: f32 = samples().map(|sample| sample.cost).sum();
        let mut best: Option<(f32, u32)> = None;
        for to in targets {
            let survivors = self.survivors(from, to);
            let saved = (self.fan(from).count() - survivors.len()) as f32;
            let heirs = self.heirs(from, to, &survivors);
            let limit = best.map_or(f32::INFINITY, |(cost, _)| cost * saved);
            let mut cost = self.shape_cost(from, to, &survivors) - present;
            let is_cheaper = cost < limit
                && samples().all(|sample| {
                    cost += self.best_heir(sample, &heirs).0;
                    cost < limit
                });
            if is_cheaper {
                best = Some((cost / saved, to));
            }
        }
        best
    }

    /// Returns how many triangles it removed.
    fn collapse(&mut self, from: u32, to: u32) -> usize {
        let survivors = self.survivors(from, to);
        let heirs = self.heirs(from, to, &survivors);
        let fan: Vec<Heir> = self.fan(from).collect();
        let mut displaced = Vec::new();
        for &(triangle, _) in &fan {
            self.triangles[triangle] = None;
            displaced.append(&mut self.samples[triangle]);
        }
        self.fans[from as usize].clear();
        for &(triangle, corners) in &survivors {
            self.triangles[triangle] = Some(corners);
            self.fans[to as usize].push(triangle);
        }
        for sample in displaced {
            if let (cost, Some(heir)) = self.best_heir(&sample, &heirs) {
                self.samples[heir].push(Sample { cost, ..sample });
            }
        }
        fan.len() - survivors.len()
    }
}
