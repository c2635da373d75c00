//! Candidates that keep the surface: plain simplifications, and shells with an atlas.

use std::collections::{BTreeMap, HashMap};

use throng_asset::data::{Facing, MAX_MATERIALS};

use super::atlas::{self, ATLAS_MATERIALS};
use super::closeups::CloseUps;
use super::collapse::{self, Shell};
use super::exposure::{self, Exposure};
use super::judge::{Judge, Level};
use super::light::Freed;
use super::measure::ERROR_POINTS;
use super::mesh::{Mesh, place};
use super::surface::set_color;
use super::survey::Survey;
use super::{area, light, outline, simplify, tuck};
use crate::mesh::Place;

/// Below this, a shell is tried only if no painted level will do.
pub(super) const LEAST_TRIANGLES: usize = 80;
/// A larger level is not fitted: the close-ups are too coarse for it.
const MOST_FITTED: usize = 5000;
/// A larger shell keeps its area unaided.
const MOST_GROWN: usize = 500;
/// Shares by which a level's area and mean light may be off before they are put right.
const UNNOTICED_AREA: f32 = 0.025;
const UNNOTICED_LIGHT: f32 = 0.012;
/// How much of an adjustment of its light a level tries, until that is enough.
const ADJUSTED_SHARES: [f32; 4] = [0.25, 0.5, 0.75, 1.0];
/// A larger mesh is brought down to this by the faster simplifier before its edges are collapsed.
const MOST_COLLAPSED: usize = 30_000;
/// A plain level needs no rival if it serves a unit this many pixels tall, for which an atlas would
/// be large. Nor does one with no more than this many triangles for each pixel of height.
const FINE_HEIGHT_PX: f32 = 200.0;
const FINE_TRIANGLES_PER_PX: f32 = 8.0;
/// Those of the finest atlas. Each next has at most half as many.
const MOST_TEXELS: usize = 256 * 256;
/// Seams have stopped a simplification that leaves this many times its target.
const STALLED: f32 = 1.3;
/// A normal map has to take the difference from full detail down to this share.
const NORMAL_MAP_GAIN: f32 = 0.88;
/// The share of a level's distance by which dropping weights may move the average vertex.
const WEIGHT_SHARE: f32 = 0.08;
/// The side of a pixel at which a shell is likely to be drawn, in its distances from full detail.
const PIXEL_DISTANCES: f32 = 2.5;

pub(super) struct Middle<'a> {
    closeups: &'a CloseUps<'a>,
    judge: &'a Judge<'a>,
    exposures: HashMap<Place, Exposure>,
    shells: BTreeMap<usize, Shell>,
}

impl<'a> Middle<'a> {
    /// Prepares for levels of these triangle counts.
    pub fn new(
        closeups: &'a CloseUps<'a>,
        judge: &'a Judge<'a>,
        targets: impl Iterator<Item = usize>,
    ) -> Self {
        let (survey, full) = (closeups.survey, closeups.survey.full);
        let mut targets = Vec::from_iter(targets.filter(|&target| target <= MOST_COLLAPSED));
        targets.sort_unstable_by(|a, b| b.cmp(a));
        let exposures = exposure::of_triangles(closeups, full);
        let shells = if full.triangles.len() > MOST_COLLAPSED {
            let start = simplify::full_detail(survey, MOST_COLLAPSED);
            collapse::shells(survey, &start, &exposure::of_triangles(closeups, &start), &targets)
        } else {
            collapse::shells(survey, full, &exposures, &targets)
        };
        let shells = targets.into_iter().zip(shells).collect();
        Self { closeups, judge, exposures: exposure::of_places(full, &exposures), shells }
    }

    pub fn shell(&self, target: usize) -> &Shell {
        &self.shells[&target]
    }

    /// Plain levels for the first of these falling triangle counts, for as long as they hold up.
    pub fn plain_levels(&self, targets: &[usize]) -> Vec<Level> {
        let mut levels = Vec::new();
        for &target in targets {
            let mut mesh = simplify::full_detail(self.closeups.survey, target);
            if mesh.triangles.is_empty() || mesh.triangles.len() as f32 > STALLED * target as f32 {
                break;
            }
            let exposure = |vertex| self.exposures.get(&place(vertex)).copied().unwrap_or_default();
            let covered = Vec::from_iter(mesh.vertices.iter().map(|v| exposure(v).is_covered()));
            self.refine(&mut mesh, &covered);
            let level = self.judge.measure(mesh);
            // No other kind of level keeps cut-outs.
            let is_promising = self.is_fine(&level)
                || target > MOST_FITTED
                || level.mesh.facings.contains(&Facing::Cutout);
            let goes_on = is_promising && level.keeps_the_crowd();
            levels.push(level);
            if !goes_on {
                break;
            }
        }
        levels
    }

    /// Whether a plain level is so close that no atlas need be tried in its place.
    pub fn is_fine(&self, plain: &Level) -> bool {
        let height_px = self.judge.height / plain.measurement.error;
        let enough = FINE_HEIGHT_PX.min(plain.mesh.triangles.len() as f32 / FINE_TRIANGLES_PER_PX);
        height_px >= enough && plain.keeps_the_crowd()
    }

    /// A level of about `target` triangles with an atlas, which comes after `rank` finer ones.
    pub fn atlas_level(&self, target: usize, rank: usize) -> Option<Level> {
        if self.closeups.survey.materials.of_model().len() + ATLAS_MATERIALS > MAX_MATERIALS {
            return None;
        }
        let shell = self.shells.get(&target).filter(|own| !own.mesh.triangles.is_empty());
        let (mut shell, fitting) = (shell?.clone(), self.closeups.survey);
        self.refine(&mut shell.mesh, &shell.covered);
        // A coarse shell has lost small pieces, whose area the rest must make up for.
        if target <= MOST_GROWN && (area::share(fitting, &shell.mesh) - 1.0).abs() > UNNOTICED_AREA
        {
            let welds = shell.mesh.welds();
            area::match_area(fitting, &mut shell.mesh);
            shell.mesh.close_seams(&welds);
        }
        let Judge { survey, likeness, .. } = self.judge;
        let distance = survey.error(&shell.mesh, ERROR_POINTS);
        let pixel = PIXEL_DISTANCES * distance;
        let most_texels = MOST_TEXELS >> rank;
        let [smooth, mapped] = atlas::textured(self.closeups, shell, pixel, most_texels)?;
        let [without, with] =
            [&smooth, &mapped].map(|mesh| likeness.difference_near(mesh, 2.0 * pixel));
        let mesh = if with < NORMAL_MAP_GAIN * without { mapped } else { smooth };
        Some(self.judge.by_eye(with_true_light([fitting, survey], mesh, distance, Freed::All)))
    }

    fn refine(&self, mesh: &mut Mesh, covered: &[bool]) {
        let survey = self.closeups.survey;
        let distance = survey.error(mesh, ERROR_POINTS / 4);
        simplify::drop_weights(survey, mesh, distance * WEIGHT_SHARE);
        if mesh.triangles.len() <= MOST_FITTED {
            outline::fit(self.closeups, mesh, distance);
        }
        tuck::under_options(self.closeups, mesh, distance);
        exposure::sink_covered(self.closeups, mesh, covered, distance);
    }
}

/// Brings a level's mean light to full detail's, so that no line shows where it takes over.
pub(super) fn with_true_light(
    [fitting, judging]: [&Survey; 2],
    mesh: Mesh,
    distance: f32,
    freed: Freed,
) -> Level {
    let mut level = Level { measurement: judging.measure_look(&mesh, distance), mesh };
    let gain = level.measurement.gain;
    if (gain - 1.0).abs().max_element() > UNNOTICED_LIGHT {
        for vertex in &mut level.mesh.vertices {
            let color = fitting.materials.color(vertex) * gain;
            set_color(vertex, color, f32::from(vertex.team_weight) / 255.0);
        }
        level.measurement = judging.measure_look(&level.mesh, distance);
    }
    // Adjusting each vertex suits every view of a crowd, but costs a unit some of its look.
    if !level.keeps_the_crowd() {
        let (plain, mut adjusted) = (level.mesh.clone(), level.mesh.clone());
        light::match_light(fitting, &mut adjusted, freed);
        for share in ADJUSTED_SHARES {
            level.mesh = light::between(fitting, [&plain, &adjusted], share);
            level.measurement = judging.measure_look(&level.mesh, distance);
            if level.keeps_the_crowd() {
                break;
            }
        }
    }
    level
}
