//! Gives a bare shape the colours, normals and materials that full detail shows in its place.

use std::collections::BTreeMap;

use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use throng_asset::data::{MaterialMean, Vertex};

use super::mesh::{Mesh, area_normal};
use super::pairs::{Pairing, Parts};
use super::raster::overlaps;
use super::surface::{Surface, perceptual, set_color};
use super::survey::{Pose, Survey};
use crate::portable::{self, sum_of};
use crate::regions::rounded;

/// Poses that one task paints from. Fixed, so that sums do not depend on the thread count.
const POSES_PER_TASK: usize = 8;

/// What a difference of normals costs, beside one of colours.
const NORMAL_PRICE: f32 = 0.04;
/// The same for regions' weights, which may stand for any change of colour.
const REGION_PRICE: f32 = 0.5;
/// A merge that costs less than this for each pixel of an average corner is always made.
const UNNOTICED: f32 = 0.003;
/// The power of its ratio to the triangle's mean that a corner's colour is multiplied by.
const SHARPENING: f32 = 0.7;
/// Points that colour what other parts cover, and the pixels that each counts as: so few that
/// whatever does show takes the colour of the picture.
const COVERED_POINTS: usize = 3000;
const COVERED_PIXELS: f32 = 0.002;
/// What an option counts for where the level shows the body, which must look right without it.
const MISPLACED_WEIGHT: f32 = 0.1;
/// The pixels that a corner with nothing to go by counts as.
const LEAST_PIXELS: f32 = 1e-4;

/// Sums over the pixels that a triangle's corner, or several, have a share in.
#[derive(Clone, Copy, Default)]
struct Swatch {
    pixels: f32,
    color: Vec3A,
    /// The part of `color` that takes the team colour.
    team_color: Vec3A,
    regions: Vec4,
    /// In bind space.
    normal: Vec3A,
}

/// Corners that share a vertex of the painted mesh.
#[derive(Clone)]
struct Wedge {
    swatch: Swatch,
    /// Part and material.
    owner: (u8, u16),
    /// Each is three times a triangle's index, plus 0 to 2.
    corners: Vec<usize>,
}

/// Pixels of each material, for each triangle.
type MaterialVotes = Vec<Vec<(u16, u32)>>;

impl Swatch {
    /// One pixel, as yet without a normal.
    fn of(&Surface { color, team_weight, regions, .. }: &Surface) -> Self {
        Self { pixels: 1.0, color, team_color: color * team_weight, regions, normal: Vec3A::ZERO }
    }

    fn add(&mut self, other: &Self, share: f32) {
        self.pixels += other.pixels * share;
        self.color += other.color * share;
        self.team_color += other.team_color * share;
        self.regions += other.regions * share;
        self.normal += other.normal * share;
    }

    /// How much the picture suffers if two swatches become one (Ward's criterion).
    fn merge_cost(&self, other: &Self) -> f32 {
        let [a, b] = [self, other].map(|swatch| {
            let mean = |sum: Vec3A| perceptual(sum / swatch.pixels);
            (mean(swatch.color), mean(swatch.team_color), swatch.normal.normalize_or_zero())
        });
        let apart = a.0.distance_squared(b.0)
            + a.1.distance_squared(b.1)
            + NORMAL_PRICE * a.2.distance_squared(b.2)
            + REGION_PRICE
                * sum_of(
                    (self.regions / self.pixels - other.regions / other.pixels).map(|it| it * it),
                );
        apart * self.pixels * other.pixels / (self.pixels + other.pixels)
    }
}

/// Paints `shape`, whose triangles belong to `parts`.
///
/// Up to `spare_vertices` more vertices keep the sharpest edges of colour and shading. With none,
/// each piece takes one material, so that all its vertices are shared.
pub(super) fn paint(survey: &Survey, shape: &Mesh, parts: &[u8], spare_vertices: usize) -> Mesh {
    let (swatches, votes) = gather(survey, shape);
    let groups = if spare_vertices == 0 { shape.pieces() } else { (0..votes.len()).collect() };
    let materials = elect_materials(shape, &votes, &groups, &survey.materials.originals());

    let mut wedges: Vec<Vec<Wedge>> = vec![Vec::new(); shape.vertices.len()];
    for (corner, &vertex) in shape.triangles.as_flattened().iter().enumerate() {
        let owner = (parts[corner / 3], materials[corner / 3]);
        wedges[vertex as usize].push(Wedge {
            swatch: swatches[corner],
            owner,
            corners: vec![corner],
        });
    }
    // Merging everything once shows what each merge costs. The dearest are then left out.
    let mut costs: Vec<f32> =
        wedges.iter().flat_map(|round| merge(&mut round.clone(), f32::INFINITY)).collect();
    costs.sort_unstable_by(|a, b| b.total_cmp(a));
    let pixels: f32 = swatches.iter().map(|swatch| swatch.pixels).sum();
    let unnoticed = UNNOTICED * pixels / swatches.len() as f32;
    let limit = costs.get(spare_vertices).map_or(unnoticed, |cost| cost.max(unnoticed));

    let finishes = finishes(survey, &votes, &materials);
    let mut painted = Mesh { vertices: Vec::new(), finishes, ..shape.clone() };
    for (vertex, round) in shape.vertices.iter().zip(&mut wedges) {
        merge(round, limit);
        for wedge in round {
            for &corner in &wedge.corners {
                painted.triangles[corner / 3][corner % 3] = painted.vertices.len() as u32;
            }
            painted.vertices.push(painted_vertex(vertex, wedge));
        }
    }
    painted
}

/// A level that [`paint`] made, with the colours and finishes of this survey's skin.
pub(super) fn again(survey: &Survey, level: &Mesh) -> Mesh {
    let (swatches, votes) = gather(survey, level);
    let mut sums = vec![Swatch::default(); level.vertices.len()];
    for (swatch, &vertex) in swatches.iter().zip(level.triangles.as_flattened()) {
        sums[vertex as usize].add(swatch, 1.0);
    }
    let elected = Vec::from_iter(
        level.triangles.iter().map(|it| level.vertices[it[0] as usize].material() as u16),
    );
    let mut painted = Mesh { finishes: finishes(survey, &votes, &elected), ..level.clone() };
    for (vertex, sum) in painted.vertices.iter_mut().zip(sums) {
        set_color(vertex, sum.color / sum.pixels, f32::from(vertex.team_weight) / 255.0);
    }
    painted
}

fn painted_vertex(vertex: &Vertex, Wedge { swatch, owner, .. }: &Wedge) -> Vertex {
    let mut vertex = Vertex { part: owner.0, ..*vertex };
    vertex.set_region_weights(rounded(swatch.regions / swatch.pixels));
    let team_weight = swatch.team_color.element_sum() / swatch.color.element_sum().max(1e-12);
    set_color(&mut vertex, swatch.color / swatch.pixels, team_weight);
    vertex.set_normal(swatch.normal.into());
    vertex.set_material(owner.1.into());
    vertex
}

/// Merges the wedges round one vertex, cheapest first, up to a cost of `limit`. Returns the costs.
fn merge(wedges: &mut Vec<Wedge>, limit: f32) -> Vec<f32> {
    let mut costs = Vec::new();
    loop {
        let pairs = (0..wedges.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let cheapest = pairs
            .filter(|&(a, b)| wedges[a].owner == wedges[b].owner)
            .map(|(a, b)| (wedges[a].swatch.merge_cost(&wedges[b].swatch), a, b))
            .min_by(|x, y| x.0.total_cmp(&y.0));
        let Some((cost, a, b)) = cheapest.filter(|(cost, ..)| *cost <= limit) else { return costs };
        let merged = wedges.swap_remove(b);
        wedges[a].swatch.add(&merged.swatch, 1.0);
        wedges[a].corners.extend(merged.corners);
        costs.push(cost);
    }
}

/// The commonest material of each triangle's group.
fn elect_materials(
    shape: &Mesh,
    votes: &MaterialVotes,
    groups: &[usize],
    originals: &[u32],
) -> Vec<u16> {
    let mut tallies: BTreeMap<usize, BTreeMap<u16, u32>> = BTreeMap::new();
    for (triangle, votes) in votes.iter().enumerate() {
        let tally = tallies.entry(groups[triangle]).or_default();
        tally
            .entry(originals[shape.vertices[shape.corners(triangle)[0]].material()] as u16)
            .or_default();
        for &(material, pixels) in votes {
            *tally.entry(originals[usize::from(material)] as u16).or_default() += pixels;
        }
    }
    let winner = |group| tallies[group].iter().max_by_key(|(_, pixels)| **pixels).map(|(m, _)| *m);
    groups.iter().map(|group| winner(group).unwrap_or_default()).collect()
}

/// For each elected material that stands for others too, the blend of all their finishes.
fn finishes(
    survey: &Survey,
    votes: &MaterialVotes,
    elected: &[u16],
) -> BTreeMap<u16, MaterialMean> {
    let mut tallies: BTreeMap<u16, BTreeMap<u16, u32>> = BTreeMap::new();
    for (votes, &winner) in votes.iter().zip(elected) {
        let tally = tallies.entry(winner).or_default();
        votes.iter().for_each(|&(material, pixels)| *tally.entry(material).or_default() += pixels);
    }
    let blend = |(winner, tally)| Some((winner, survey.materials.blended_finish(winner, &tally)?));
    tallies.into_iter().filter_map(blend).collect()
}

/// A swatch for every corner, none of them empty.
fn gather(survey: &Survey, shape: &Mesh) -> (Vec<Swatch>, MaterialVotes) {
    let tasks = survey.poses.par_chunks(POSES_PER_TASK).map(|poses| {
        let mut swatches = vec![Swatch::default(); 3 * shape.triangles.len()];
        let mut votes = vec![Vec::new(); shape.triangles.len()];
        poses.iter().for_each(|pose| gather_pose(survey, shape, pose, &mut swatches, &mut votes));
        (swatches, votes)
    });
    let mut swatches = vec![Swatch::default(); 3 * shape.triangles.len()];
    let mut votes: MaterialVotes = vec![Vec::new(); shape.triangles.len()];
    for (more_swatches, more_votes) in tasks.collect::<Vec<_>>() {
        swatches.iter_mut().zip(&more_swatches).for_each(|(sum, more)| sum.add(more, 1.0));
        votes.iter_mut().zip(more_votes).for_each(|(all, more)| all.extend(more));
    }

    for corners in swatches.as_chunks_mut().0 {
        sharpen(corners);
    }

    // What other parts cover is seldom in the picture, so it takes the colour of its own points.
    let mut whole = Swatch::default();
    swatches.iter().for_each(|swatch| whole.add(swatch, 1.0));
    let mut fallbacks = vec![Swatch::default(); shape.triangles.len()];
    for pair in
        survey.pair_points(shape, Pairing::exact(Parts::Separate, COVERED_POINTS), |p| p.covered)
    {
        fallbacks[pair.on_level.triangle].add(&Swatch::of(&pair.on_full.surface), COVERED_PIXELS);
    }
    for (triangle, mut fallback) in fallbacks.into_iter().enumerate() {
        fallback.add(&whole, LEAST_PIXELS / whole.pixels.max(1.0));
        fallback.pixels = fallback.pixels.max(LEAST_PIXELS);
        fallback.normal = area_normal(shape.bind_corners(triangle)).normalize_or_zero() * 0.01;
        swatches[3 * triangle..][..3].iter_mut().for_each(|swatch| swatch.add(&fallback, 1.0));
    }
    (swatches, votes)
}

/// Averages lie nearer to the triangle's mean than the best corner colours do, so this pushes
/// them apart: in ratios, which cannot overshoot black.
fn sharpen(corners: &mut [Swatch; 3]) {
    let pixels: f32 = corners.iter().map(|corner| corner.pixels).sum();
    let sum = |corners: &[Swatch; 3]| corners.iter().map(|corner| corner.color).sum::<Vec3A>();
    let (before, least) = (sum(corners), Vec3A::splat(1e-6));
    for corner in corners.iter_mut() {
        let ratio = (corner.color * pixels + least) / (before * corner.pixels + least);
        let gain = ratio.clamp(Vec3A::splat(0.1), Vec3A::splat(2.0));
        let gain = gain.map(|gain| portable::pow(gain, SHARPENING));
        (corner.color, corner.team_color) = (corner.color * gain, corner.team_color * gain);
    }
    let mean = corners.iter().map(|corner| corner.regions).sum::<Vec4>() / pixels.max(1e-12);
    for corner in corners.iter_mut() {
        let apart = corner.regions - mean * corner.pixels;
        corner.regions =
            (corner.regions + apart * SHARPENING).clamp(Vec4::ZERO, Vec4::splat(corner.pixels));
    }
    let gain = (before + least) / (sum(corners) + least);
    for corner in corners {
        (corner.color, corner.team_color) = (corner.color * gain, corner.team_color * gain);
    }
}

fn gather_pose(
    survey: &Survey,
    shape: &Mesh,
    pose: &Pose,
    swatches: &mut [Swatch],
    votes: &mut MaterialVotes,
) {
    let positions = shape.positions(&pose.bones);
    let bind_from_posed = shape.bind_from_posed_turns(&pose.bones);
    for picture in &pose.pictures {
        let fragments = survey.draw(&picture.view, shape, &positions);
        for (fragment, pixel) in overlaps(&fragments, &picture.pixels, |pixel| pixel.index) {
            let surface = &pixel.surface;
            let is_misplaced = pose.outfit.pieces[usize::from(pixel.part)].is_some()
                && survey.wardrobe.permanent.contains(shape.part(fragment.triangle));
            let weight = if is_misplaced { MISPLACED_WEIGHT } else { 1.0 };
            for (corner, vertex) in shape.corners(fragment.triangle).into_iter().enumerate() {
                let normal = bind_from_posed[vertex] * surface.normal * fragment.side;
                let swatch = Swatch { normal, ..Swatch::of(surface) };
                // Squared, because interpolating between the vertices blurs a second time.
                let share = fragment.shares[corner].powi(2) * 2.0 * weight;
                swatches[3 * fragment.triangle + corner].add(&swatch, share);
            }
            let votes = &mut votes[fragment.triangle];
            match votes.iter_mut().find(|(material, _)| *material == surface.material) {
                Some((_, pixels)) => *pixels += 1,
                None => votes.push((surface.material, 1)),
            }
        }
    }
}
