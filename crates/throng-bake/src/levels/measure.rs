//! How far a level is from full detail: in distance, area and colour.

use glam::Vec3A;
use rayon::prelude::*;

use super::mesh::{Fragment, Mesh};
use super::pairs::{Pair, Pairing, Parts};
use super::raster::View;
use super::shading::SUNS;
use super::surface::Surface;
use super::survey::{ABOVE, OUTLOOKS, Outlook, Survey};
use super::totals::Totals;
use crate::color::color_scale;

/// (share of the visible surface, multiple of the error that it lies within).
///
/// The second pair keeps a small feature from being lost for free.
const ERROR_QUANTILES: [(f32, f32); 2] = [(0.98, 1.0), (0.999, 3.0)];

/// Points on each surface that a recorded error is measured from.
pub(super) const ERROR_POINTS: usize = 3000;

/// What drift in the tops of one kind of option counts for. Its few pixels are a noisy witness.
const KIND_HORIZON_SHARE: f32 = 0.6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Measurement {
    /// As a share of the diagonal.
    pub error: f32,
    /// As a share of full detail's.
    pub area: f32,
    pub color: [f32; 3],
    /// The largest relative change of area or lit colour at any elevation and under any sun.
    pub drift: f32,
    /// The same for the tops, which are all that shows of a crowd near the horizon.
    pub horizon_drift: f32,
    /// What its mean lit colour would have to be multiplied by to be full detail's.
    pub gain: Vec3A,
}

/// The error that these distances, from points spread over a surface, amount to.
pub(super) fn error_of(mut distances: Vec<f32>) -> f32 {
    distances.sort_unstable_by(f32::total_cmp);
    let bounds = ERROR_QUANTILES.iter().filter_map(|&(share, multiple)| {
        Some(distances.get((distances.len() as f32 * share) as usize)? / multiple)
    });
    bounds.fold(0.0, f32::max)
}

impl Survey<'_> {
    /// The two-sided distance between visible surfaces, from about `count` points on each.
    pub fn error(&self, level: &Mesh, count: usize) -> f32 {
        let one_sided = |pairs: Vec<Pair>| error_of(pairs.iter().map(Pair::distance).collect());
        let pairing = Pairing::exact(Parts::Any, count);
        let lacking = one_sided(self.pairs_from_full(level, pairing));
        // Nearer points cannot raise the result, and are slow to place exactly on a dense mesh.
        let pairing = Pairing { near_enough: lacking, ..pairing };
        lacking.max(one_sided(self.pairs_from_level(level, pairing)))
    }

    /// The totals of some pixels of a level, given the look of its vertices.
    pub fn shade(
        &self,
        view: &View,
        level: &Mesh,
        looks: &[Surface],
        pixels: &[Fragment],
    ) -> Totals {
        let surfaces = pixels.iter().map(|pixel| self.materials.surface(level, looks, pixel));
        Totals::of(view, &self.materials, surfaces)
    }

    /// A level's totals in each pose and outlook.
    fn totals(&self, level: &Mesh) -> Vec<[Totals; OUTLOOKS]> {
        let poses = self.poses.par_iter().map(|pose| {
            let positions = level.positions(&pose.bones);
            let at_vertices = self.materials.vertex_surfaces(level, &pose.bones);
            let mut totals = [Totals::default(); OUTLOOKS];
            for band in ABOVE {
                let view = &pose.pictures[band].view;
                let fragments = self.draw(view, level, &positions);
                for (sum, outlook) in
                    totals.iter_mut().zip(Outlook::ALL).filter(|(_, o)| o.band == band)
                {
                    *sum = self.shade(view, level, &at_vertices, pose.seen(outlook, &fragments));
                }
            }
            totals
        });
        poses.collect()
    }

    pub fn measure_full(&self) -> Measurement {
        let color = of_whole_units(&self.totals_of_full(None)).means().albedo.into();
        Measurement {
            error: 0.0,
            area: 1.0,
            color,
            drift: 0.0,
            horizon_drift: 0.0,
            gain: Vec3A::ONE,
        }
    }

    /// Measures a level whose distance from full detail is known.
    pub fn measure_look(&self, level: &Mesh, error: f32) -> Measurement {
        let poses = self.totals(level);
        let (full, own) = (self.totals_of_full(None), self.summed(poses.iter(), None));
        let (all_full, all_own) = (of_whole_units(&full), of_whole_units(&own));
        let [whole @ .., heads, tips]: [f32; OUTLOOKS] = std::array::from_fn(|outlook| {
            let (full, own) = (full[outlook], own[outlook]);
            let top_share = Outlook::ALL[outlook].top_share;
            // A flat model seen edge on has next to no area to keep, and no colour.
            let least_area = all_full.area * 0.05 * top_share;
            let area_scale = full.area.max(least_area).max(f32::MIN_POSITIVE);
            // The tops have too few pixels to judge each sun by.
            let lit = |totals: Totals| {
                if top_share < 1.0 {
                    [totals.means().lit_by_all(); SUNS]
                } else {
                    totals.means().lit
                }
            };
            let colors = std::iter::zip(lit(full), lit(own))
                .map(|(full, own)| ((own - full).abs() / color_scale(full)).max_element());
            let color = colors.fold(0.0, f32::max) * full.area / area_scale;
            color.max((own.area - full.area).abs() / area_scale)
        });
        // Each kind of option has few poses, so its outlooks count together.
        let of_kinds = self.wardrobe.all_kinds().map(|kind| {
            let both = [self.totals_of_full(Some(kind)), self.summed(poses.iter(), Some(kind))];
            let [full, own] = both.each_ref().map(of_whole_units);
            let area = (own.area - full.area).abs() / full.area.max(f32::MIN_POSITIVE);
            let heads = both.map(|[.., heads, _]| heads);
            [area.max(color_drift([full, own])), KIND_HORIZON_SHARE * color_drift(heads)]
        });
        let of_kinds =
            of_kinds.fold([0.0_f32; 2], |worst, own| [0, 1].map(|it| worst[it].max(own[it])));
        let [full_light, own_light] = [all_full, all_own].map(|all| all.means().lit_by_all());
        Measurement {
            error,
            area: Some(all_own.area / all_full.area).filter(|a| a.is_finite()).unwrap_or(1.0),
            color: all_own.means().albedo.into(),
            drift: whole.into_iter().fold(of_kinds[0], f32::max),
            horizon_drift: f32::midpoint(heads, tips).max(of_kinds[1]),
            gain: 1.0 + (full_light - own_light) / color_scale(own_light),
        }
    }
}

fn color_drift(full_and_own: [Totals; 2]) -> f32 {
    let [full, own] = full_and_own.map(|totals| totals.means().lit_by_all());
    ((own - full).abs() / color_scale(full)).max_element()
}

fn of_whole_units([whole @ .., _, _]: &[Totals; OUTLOOKS]) -> Totals {
    whole.iter().copied().fold(Totals::default(), Totals::plus)
}
