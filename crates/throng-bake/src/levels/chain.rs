//! Picks each automatic level from the candidates, by measurement.

use rayon::prelude::*;
use throng_asset::data::MAX_LEVELS;

use super::far::{self, Canvas, Shape};
use super::measure::{ERROR_POINTS, Measurement};
use super::mesh::Mesh;
use super::pairs::Parts;
use super::seeds::Seed;
use super::settings::LevelSettings;
use super::simplify;
use super::survey::Survey;
use crate::progress::{Reporter, Stage};

/// The least error recorded for a painted level. Distance does not see a blurred texture, so such
/// a level is kept from units whose diagonal spans more than 160 times the allowed error.
const PAINTED_ERROR: f32 = 1.0 / 160.0;
/// Parts share triangles only from this error on: a diagonal of 32 pixels.
const MERGED_ERROR: f32 = 1.0 / 32.0;
/// Drift of area or colour up to this does not count against a painted candidate. It is the worst
/// of many outlooks and suns, highlights included, and so well above the typical.
const GOOD_DRIFT: f32 = 0.07;
/// Plain simplification ends at this drift.
const PLAIN_DRIFT: f32 = 0.05;
/// A candidate that drifts more than this is never used.
const WORST_DRIFT: f32 = 0.14;
/// How error falls with the cost of a level, roughly: the power that makes them comparable.
const COST_POWER: f32 = 0.7;
/// The last level is mostly drawn far below its error, so there cost matters more.
const LAST_COST_POWER: f32 = 1.5;
/// A candidate is finished only if it could be this much better than the best so far.
const WORTH_TRYING: f32 = 1.3;
/// The share of a plain level's error by which dropping weights may move the average vertex.
const WEIGHT_SHARE: f32 = 0.2;
/// A level must have at most this share of the triangles of the one before it.
const LEAST_SAVING: f32 = 0.95;

pub(super) struct Level {
    pub mesh: Mesh,
    pub measurement: Measurement,
}

/// The two surveys. Judging by the one that a level was fitted to would flatter it.
pub(super) struct Surveys<'a> {
    pub fitting: &'a Survey<'a>,
    pub judging: &'a Survey<'a>,
}

/// The levels that follow `given` others, the last of which has `triangles`.
pub(super) fn automatic(
    surveys: &Surveys,
    settings: &LevelSettings,
    given: usize,
    triangles: usize,
    progress: &Reporter,
) -> Vec<Level> {
    let targets = targets(settings, given, triangles);
    let steps = progress.begin(Stage::Levels, 0.1..0.5, Seed::ALL.len() * targets.len());
    let shapes_of = |&seed: &Seed| {
        far::shapes(surveys.fitting, seed, &targets).inspect(|_| steps.advance()).collect()
    };
    let shapes: Vec<Vec<Option<Shape>>> = Seed::ALL.par_iter().map(shapes_of).collect();
    let steps = progress.begin(Stage::Levels, 0.5..0.95, targets.len());
    let rivals = |index: usize| shapes.iter().filter_map(move |shapes| shapes.get(index)?.as_ref());
    let is_near = |index: usize| rivals(index).any(|shape| shape.error < PAINTED_ERROR);
    let painted = targets.par_iter().enumerate().with_max_len(1).map(|(index, _)| {
        // Of the shapes within the least error of a painted level, only the cheapest is of use.
        let power = if index + 1 == targets.len() { LAST_COST_POWER } else { COST_POWER };
        (!is_near(index + 1)).then(|| paint_best(surveys, rivals(index).collect(), power))?
    });
    let painted = painted.inspect(|_| steps.advance());
    let (painted, mut picks) =
        rayon::join(|| painted.collect::<Vec<_>>(), || simplified(surveys, &targets));
    picks.extend(painted.into_iter().flatten());

    // A level that is no closer than a cheaper one would never be drawn.
    picks.sort_by_key(|level| level.mesh.triangles.len());
    let mut kept: Vec<Level> = Vec::new();
    for level in picks {
        let saves = |fewer: usize, more: usize| fewer as f32 <= LEAST_SAVING * more as f32;
        let count = level.mesh.triangles.len();
        let is_useful = kept.last().is_none_or(|coarser| {
            level.measurement.error < coarser.measurement.error
                && saves(coarser.mesh.triangles.len(), count)
        });
        if is_useful && saves(count, triangles) {
            kept.push(level);
        }
    }
    kept.reverse();
    kept
}

/// Falling triangle counts, in steps near the wanted ratio that end exactly on the least.
fn targets(settings: &LevelSettings, given: usize, triangles: usize) -> Vec<usize> {
    let least = settings.min_triangles.max(1);
    if triangles <= least {
        return Vec::new();
    }
    let ratio = if settings.ratio > 0.0 { settings.ratio.min(LEAST_SAVING) } else { 0.5 };
    let whole = least as f32 / triangles as f32;
    let steps =
        ((whole.ln() / ratio.ln()).round().max(1.0) as usize).min(MAX_LEVELS.saturating_sub(given));
    let count = |step: usize| triangles as f32 * whole.powf(step as f32 / steps as f32);
    let mut targets: Vec<usize> = (1..=steps).map(|step| count(step).round() as usize).collect();
    targets.dedup();
    targets.truncate(settings.max_levels.saturating_sub(given));
    targets
}

/// The best level that these shapes of one size give, if any keeps the crowd's area and colour.
fn paint_best(surveys: &Surveys, mut shapes: Vec<&Shape>, cost_power: f32) -> Option<Level> {
    let full = surveys.fitting.full;
    let has_parts = full.vertices.iter().any(|vertex| vertex.part != full.vertices[0].part);
    shapes.retain(|s| !has_parts || s.seed.parts() == Parts::Separate || s.error >= MERGED_ERROR);
    let cost = |mesh: &Mesh| ((mesh.triangles.len() + mesh.vertices.len()) as f32).powf(cost_power);
    shapes.sort_by(|a, b| (a.error * cost(&a.mesh)).total_cmp(&(b.error * cost(&b.mesh))));
    let demerit = |Level { mesh, measurement }: &Level| {
        let drift = measurement.drift.max(measurement.horizon_drift);
        measurement.error * cost(mesh) * (drift / GOOD_DRIFT).max(1.0).powi(2)
    };

    let mut best: Option<Level> = None;
    for shape in shapes {
        let may_beat = |best: &Option<Level>, error: f32, mesh: &Mesh| {
            best.as_ref().is_none_or(|best| error * cost(mesh) * WORTH_TRYING < demerit(best))
        };
        if !may_beat(&best, shape.error.max(PAINTED_ERROR), &shape.mesh) {
            break;
        }
        let canvas = Canvas::new(surveys.fitting, shape);
        let error = surveys.judging.error(&canvas.mesh, ERROR_POINTS).max(PAINTED_ERROR);
        let mut paintings = canvas.paintings(surveys.fitting);
        while may_beat(&best, error, &canvas.mesh)
            && let Some(mesh) = paintings.next()
        {
            let level = Level { measurement: surveys.judging.measure_look(&mesh, error), mesh };
            let is_best = best.as_ref().is_none_or(|best| demerit(&level) < demerit(best));
            if is_best && level.measurement.drift <= WORST_DRIFT {
                best = Some(level);
            }
        }
    }
    best
}

/// Plain simplifications, which alone keep textures and fine shading, for as long as they hold up.
fn simplified(surveys: &Surveys, targets: &[usize]) -> Vec<Level> {
    let survey = surveys.fitting;
    let mut levels = Vec::new();
    for &target in targets {
        let mut mesh = simplify::full_detail(survey, target, simplify::Seams::All);
        if mesh.triangles.is_empty() {
            break;
        }
        if mesh.weights() > 1 {
            let error = survey.error(&mesh, ERROR_POINTS / 4);
            simplify::drop_weights(survey, &mut mesh, error * WEIGHT_SHARE);
        }
        let measurement = surveys.judging.measure(&mesh);
        if measurement.drift > PLAIN_DRIFT {
            break;
        }
        levels.push(Level { mesh, measurement });
        if measurement.error > PAINTED_ERROR {
            break;
        }
    }
    levels
}
