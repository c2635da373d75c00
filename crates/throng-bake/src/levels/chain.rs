//! Picks each automatic level from the candidates, by measurement.

use rayon::prelude::*;
use throng_asset::data::MAX_LEVELS;

use super::closeups::CloseUps;
use super::far::{self, Shape};
use super::judge::{Judge, Level};
use super::middle::{self, Middle};
use super::seeds::{SURFACE_START, Seed};
use super::settings::LevelSettings;
use super::survey::Survey;
use crate::portable;
use crate::progress::{Reporter, Stage};

/// How error falls with the cost of a level, roughly: the power that makes them comparable.
const COST_POWER: f32 = 0.7;
/// The last level is mostly drawn far below its error, so there cost matters more.
const LAST_COST_POWER: f32 = 1.5;
/// A level must have at most this share of the triangles of the one before it.
const LEAST_SAVING: f32 = 0.95;
/// No level is dropped if that leaves more than this ratio of triangles between two others.
const WIDEST_GAP: f32 = 3.0;
/// The error of a level is at least this many times that of the one before, so that each is drawn.
const LEAST_STEP: f32 = 1.1;

/// The levels that follow `given` others, the last of which has `triangles`.
pub(super) fn automatic(
    fitting: &Survey,
    judge: &Judge,
    settings: &LevelSettings,
    (given, triangles): (usize, usize),
    progress: &Reporter,
) -> Vec<Level> {
    // A chain that ends above the hulls has every part, and nothing that stands in.
    let ends_in_hull = settings.min_triangles <= *Seed::Hull.triangles().end();
    let min_triangles = if ends_in_hull {
        far::with_stand_ins(fitting, settings.min_triangles)
    } else {
        settings.min_triangles
    };
    let targets = targets(&LevelSettings { min_triangles, ..*settings }, given, triangles);
    if targets.is_empty() {
        return Vec::new();
    }
    let closeups = CloseUps::new(fitting);
    let middle = Middle::new(&closeups, judge, targets.iter().copied().chain([SURFACE_START]));

    let steps = progress.begin(Stage::Levels, 0.15..0.3, Seed::ALL.len() * targets.len());
    let shapes_of = |&seed: &Seed| {
        let shapes = far::shapes(fitting, &middle.shell(SURFACE_START).mesh, seed, &targets);
        shapes.inspect(|_| steps.advance()).collect()
    };
    let shapes = || Seed::ALL.par_iter().map(shapes_of).collect::<Vec<Vec<Option<Shape>>>>();
    let (plain, shapes) = rayon::join(|| middle.plain_levels(&targets), shapes);

    let fine = plain.iter().take_while(|level| middle.is_fine(level)).count();
    let steps = progress.begin(Stage::Levels, 0.3..0.95, targets.len());
    let picks = targets.par_iter().enumerate().with_max_len(1).map(|(index, &target)| {
        let is_last = index + 1 == targets.len();
        let power = if is_last { LAST_COST_POWER } else { COST_POWER };
        let rivals = Vec::from_iter(shapes.iter().filter_map(|shapes| shapes[index].as_ref()));
        let painted = far::paint_best(fitting, judge, rivals.clone(), power);
        // Most units of a vast crowd draw the last level, and their time goes on its vertices.
        let is_split = is_last && painted.as_ref().is_some_and(|own| !own.mesh.shares_vertices());
        let shared = is_split.then(|| far::paint_shared(fitting, judge, &rivals, power));
        let painted = shared.flatten().or(painted);
        let wants_atlas = painted.is_none() || target >= middle::LEAST_TRIANGLES;
        let rank = index.checked_sub(fine).filter(|_| wants_atlas);
        let atlas = rank.and_then(|rank| middle.atlas_level(target, rank));
        let others = plain.get(index).cloned().into_iter().chain(atlas);
        let usable = others.filter(Level::keeps_the_crowd).chain(painted);
        usable.min_by(|a, b| a.demerit(power).total_cmp(&b.demerit(power)))
    });
    useful(picks.inspect(|_| steps.advance()).flatten().collect(), triangles)
}

/// Orders the levels that follow one of `triangles`, and drops those that save nothing.
fn useful(mut levels: Vec<Level>, triangles: usize) -> Vec<Level> {
    let count = |level: &Level| level.mesh.triangles.len() as f32;
    levels.retain(|level| count(level) <= LEAST_SAVING * triangles as f32);
    levels.sort_by_key(|level| level.mesh.triangles.len());
    let finer = Vec::from_iter(levels.iter().skip(1).map(count).chain([triangles as f32]));
    let mut kept: Vec<Level> = Vec::new();
    for (level, finer) in levels.into_iter().zip(finer) {
        let is_useful = kept.last().is_none_or(|coarser| {
            let is_closer = level.measurement.error * LEAST_STEP < coarser.measurement.error;
            (is_closer || finer > WIDEST_GAP * count(coarser))
                && count(coarser) <= LEAST_SAVING * count(&level)
        });
        kept.extend(is_useful.then_some(level));
    }
    kept.reverse();
    let mut least = 0.0;
    for Level { measurement, .. } in &mut kept {
        measurement.error = measurement.error.max(least);
        least = LEAST_STEP * measurement.error;
    }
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
    let steps = ((portable::ln(whole) / portable::ln(ratio)).round().max(1.0) as usize)
        .min(MAX_LEVELS.saturating_sub(given));
    let count = |step: usize| triangles as f32 * portable::pow(whole, step as f32 / steps as f32);
    let mut targets: Vec<usize> = (1..=steps).map(|step| count(step).round() as usize).collect();
    targets.dedup();
    targets.truncate(settings.max_levels.saturating_sub(given));
    targets
}
