//! Moves a level's vertices until its outlines lie on those of full detail.
//!
//! An outline is the furthest reach of a surface, so a level that is only near the surface on
//! average misses it. Outlines count against the background and against the model itself.

use glam::{Affine3A, Vec2, Vec3A, Vec3Swizzles};
use throng_asset::data::Facing;

use super::closeups::{CloseUp, CloseUps};
use super::fit::{Wish, grant};
use super::mesh::{EdgeSide, Fragment, Mesh, area_normal, edges};
use super::raster::View;

/// Each step finds the outlines afresh, in one pose of so many.
const POSE_STRIDES: [usize; 3] = [4, 4, 1];
/// A level with fewer triangles has as many points for each vertex from half as many poses.
const FEW_TRIANGLES: usize = 600;
/// How much further a surface must be to lie behind an outline, as a share of the diagonal.
const BEHIND: f32 = 0.04;
/// How far full detail is looked for: in the level's distances from it, plus some pixels.
const REACH: (f32, f32) = (1.5, 1.5);
/// Pixels between points on an outline, and between the places that a search across it tries.
const SPACING: f32 = 1.5;
const SEARCH_STEP: f32 = 0.5;
/// One in so many pixels holds the surface between the outlines, with this weight.
const SURFACE_STRIDE: usize = 13;
const SURFACE_WEIGHT: f32 = 0.5;
/// The weight of an outline with more of the model behind it, and of a part that is seen alone.
const INNER_WEIGHT: f32 = 0.5;
const ALONE_WEIGHT: f32 = 0.3;

/// `distance` is the level's from full detail.
pub(super) fn fit(closeups: &CloseUps, mesh: &mut Mesh, distance: f32) {
    let welds = mesh.welds();
    let triangles = Vec::from_iter(mesh.triangles.iter().map(|t| t.map(|v| welds[v as usize])));
    let edges = edges(&triangles);
    let thinning = 1 + usize::from(triangles.len() < FEW_TRIANGLES);
    for (round, stride) in POSE_STRIDES.into_iter().enumerate() {
        let wishes = closeups.map_some(stride * thinning, round, |pose, pictures| {
            let (positions, matrices) =
                (mesh.positions(&pose.bones), mesh.skin_matrices(&pose.bones));
            let mut wishes = Vec::new();
            for closeup in pictures {
                let fragments = closeup.draw(closeups.survey, mesh, &positions);
                let comparison = Comparison {
                    closeup,
                    mesh,
                    matrices: &matrices,
                    reach_px: REACH.0 * distance / closeup.view.pixel + REACH.1,
                    weight: if closeup.part.is_some() { ALONE_WEIGHT } else { 1.0 },
                };
                comparison.hold_outlines(&edges, &positions, &fragments, &mut wishes);
                comparison.hold_surface(&triangles, &positions, &fragments, &mut wishes);
            }
            wishes
        });
        grant(&Vec::from_iter(wishes.into_iter().flatten()), mesh);
        mesh.close_seams(&welds);
    }
}

/// A level in one close-up.
struct Comparison<'a> {
    closeup: &'a CloseUp,
    mesh: &'a Mesh,
    matrices: &'a [Affine3A],
    reach_px: f32,
    weight: f32,
}

impl Comparison<'_> {
    fn hold_outlines(
        &self,
        edges: &[EdgeSide],
        positions: &[Vec3A],
        fragments: &[Fragment],
        wishes: &mut Vec<Wish>,
    ) {
        let view = &self.closeup.view;
        let (projected, depths) = (view.project(positions), view.depths(fragments));
        for sides in edges.chunk_by(|a, b| a.ends == b.ends) {
            // Where alpha cuts a triangle, its edge is not the outline.
            let shown = sides.iter().filter(|side| {
                self.closeup.shows(self.mesh.part(side.triangle))
                    && self.mesh.facings[side.triangle] != Facing::Cutout
            });
            let ends = sides[0].ends.map(|vertex| vertex as usize);
            let [from, to] = ends.map(|vertex| projected[vertex]);
            let across = (to - from).xy().perp();
            let mut leans =
                shown.map(|side| across.dot((projected[side.apex as usize] - from).xy()) > 0.0);
            let Some(lean) = leans.next() else { continue };
            if leans.any(|other| other != lean) {
                continue;
            }
            let (outwards, length) = (if lean { -across } else { across }).normalize_and_length();
            let count = (length / SPACING).ceil().min((view.width + view.height) as f32);
            for share in (0..count as usize).map(|index| (index as f32 + 0.5) / count) {
                let point = from.lerp(to, share);
                let ray =
                    Ray { view, from: point.xy(), outwards, floor: point.z - BEHIND / view.pixel };
                // Both are read from pixels, so that their steps cancel.
                let Some(own) = ray.crossing(&depths, 1.0) else { continue };
                let Some(full) = ray.crossing(&self.closeup.depths, self.reach_px) else {
                    continue;
                };
                let is_inner = depths[view.pixel_at(point.xy() + outwards)].is_finite();
                let weight = self.weight * length / (count * SPACING)
                    * if is_inner { INNER_WEIGHT } else { 1.0 };
                let point = ([ends[0], ends[1], ends[1]], [1.0 - share, share, 0.0]);
                let direction = view.right * outwards.x + view.up * outwards.y;
                wishes.push(Wish::new(
                    self.matrices,
                    point,
                    direction,
                    (full - own) * view.pixel,
                    weight,
                ));
            }
        }
    }

    fn hold_surface(
        &self,
        triangles: &[[u32; 3]],
        positions: &[Vec3A],
        fragments: &[Fragment],
        wishes: &mut Vec<Wish>,
    ) {
        let view = &self.closeup.view;
        let weight = self.weight * SURFACE_WEIGHT;
        for fragment in fragments.iter().step_by(SURFACE_STRIDE) {
            let corners = triangles[fragment.triangle].map(|vertex| vertex as usize);
            let normal = area_normal(corners.map(|vertex| positions[vertex])).normalize_or_zero();
            let nearer_px = self.closeup.depths[fragment.pixel as usize] - fragment.depth;
            if nearer_px.abs() < self.reach_px {
                let gap = nearer_px * normal.dot(view.toward_eye) * view.pixel;
                wishes.push(Wish::new(
                    self.matrices,
                    (corners, fragment.shares),
                    normal,
                    gap,
                    weight,
                ));
            }
        }
    }
}

/// A line across an outline, in a picture.
struct Ray<'a> {
    view: &'a View,
    from: Vec2,
    outwards: Vec2,
    /// What is deeper than this lies behind the outline.
    floor: f32,
}

impl Ray<'_> {
    /// How far outwards the surface ends in a picture with these depths, if within reach.
    fn crossing(&self, depths: &[f32], reach_px: f32) -> Option<f32> {
        let is_inside =
            |px: f32| depths[self.view.pixel_at(self.from + self.outwards * px)] >= self.floor;
        let starts_inside = is_inside(0.0);
        let step = if starts_inside { SEARCH_STEP } else { -SEARCH_STEP };
        let mut tried =
            (1..=(reach_px / SEARCH_STEP).min(64.0) as usize).map(|index| index as f32 * step);
        tried.find(|&px| is_inside(px) != starts_inside).map(|px| px - step / 2.0)
    }
}
