//! Keeps what an outfit's option covers from coming through it, as hair through a helmet.
//!
//! That surface shows in other outfits, so it cannot be sunk as one that never does.

use std::collections::BTreeMap;

use glam::{Vec3A, Vec4};

use super::closeups::{CloseUp, CloseUps};
use super::mesh::{Fragment, Mesh, area_normal};
use super::raster::overlaps;

/// Each round looks at one pose in so many.
const ROUNDS: usize = 4;
const POSE_STRIDE: usize = 2;
/// In the level's distances from full detail: how far through a surface may have come, past which
/// it is just beside the option's outline, and how far under it is put.
const DEEPEST: f32 = 1.0;
const CLEARANCE: f32 = 0.15;
/// The share of the move that is left to the option.
const OPTION_SHARE: f32 = 0.35;
/// The two surfaces lie one over the other if the cosine between their normals is at least this.
const LEAST_COSINE: f32 = 0.3;
/// A vertex with a share in this many pixels moves half way.
const HALF_PIXELS: f32 = 1.0;

/// `distance` is the level's from full detail.
pub(super) fn under_options(closeups: &CloseUps, mesh: &mut Mesh, distance: f32) {
    if closeups.survey.wardrobe.outfits.is_empty() {
        return;
    }
    let welds = mesh.welds();
    for round in 0..ROUNDS {
        let pushes = closeups.map_some(POSE_STRIDE, round, |pose, pictures| {
            let (positions, matrices) =
                (mesh.positions(&pose.bones), mesh.skin_matrices(&pose.bones));
            let normal = |it: &Fragment| {
                area_normal(mesh.corners(it.triangle).map(|v| positions[v])).normalize_or_zero()
                    * it.side
            };
            let mut pushes = Vec::new();
            for closeup in pictures.iter().filter(|closeup| closeup.part.is_none()) {
                for (inner, option) in crossings(closeups, closeup, mesh, &positions) {
                    let outwards = normal(&option);
                    let depth = (inner.depth - option.depth)
                        * closeup.view.pixel
                        * outwards.dot(closeup.view.toward_eye);
                    if depth > DEEPEST * distance || outwards.dot(normal(&inner)) < LEAST_COSINE {
                        continue;
                    }
                    let gap = (depth + CLEARANCE * distance) / closeups.survey.bind_unit;
                    for (own, part) in [(inner, OPTION_SHARE - 1.0), (option, OPTION_SHARE)] {
                        for (vertex, share) in
                            mesh.corners(own.triangle).into_iter().zip(own.shares)
                        {
                            let way = (matrices[vertex].matrix3.transpose() * outwards)
                                .normalize_or_zero();
                            pushes.push((
                                welds[vertex],
                                (way * gap * part).extend(1.0) * share * share,
                            ));
                        }
                    }
                }
            }
            pushes
        });
        let mut sums = vec![Vec4::W * HALF_PIXELS; mesh.vertices.len()];
        pushes.into_iter().flatten().for_each(|(weld, push)| sums[weld as usize] += push);
        for (vertex, &weld) in mesh.vertices.iter_mut().zip(&welds) {
            let sum = sums[weld as usize];
            vertex.set_bind_position(vertex.bind_position() + sum.truncate() / sum.w);
        }
    }
}

/// Where full detail shows an option and the level another part: that, and the option behind it.
fn crossings(
    closeups: &CloseUps,
    closeup: &CloseUp,
    mesh: &Mesh,
    positions: &[Vec3A],
) -> Vec<(Fragment, Fragment)> {
    let survey = closeups.survey;
    let mut by_option: BTreeMap<u8, Vec<Fragment>> = BTreeMap::new();
    for (own, full) in
        overlaps(&closeup.draw(survey, mesh, positions), &closeup.fragments, |it| it.pixel)
    {
        let part = survey.full.part(full.triangle);
        if part != mesh.part(own.triangle) && !survey.wardrobe.permanent.contains(part) {
            by_option.entry(part).or_default().push(*own);
        }
    }
    let behind = |(part, inner): (u8, Vec<Fragment>)| {
        let alone =
            survey.draw(&closeup.view.showing([part].into_iter().collect()), mesh, positions);
        Vec::from_iter(
            overlaps(&inner, &alone, |it| it.pixel).map(|(inner, option)| (*inner, *option)),
        )
    };
    by_option.into_iter().flat_map(behind).collect()
}
