//! Far levels: shapes that are decimated and fitted by turns, and then painted.

use super::decimate::decimate;
use super::judge::{Judge, Level, cost};
use super::measure::ERROR_POINTS;
use super::mesh::Mesh;
use super::pairs::{Pairing, Parts, mean_distance};
use super::seeds::Seed;
use super::survey::Survey;
use super::{area, fit, light, owners, paint, simplify};
use crate::portable;

/// Share of the triangles that one round of collapses keeps before the shape is fitted again.
const ROUND_RATIO: f32 = 0.7;
/// Fitting steps after a round on the way to a level, for a large level, and for a small one.
const FIT_STEPS: [usize; 3] = [1, 2, 4];
/// A shape up to this size is small, and has at most two weights a vertex.
const SMALL_TRIANGLES: usize = 200;
/// Up to this many triangles, a level may share every vertex and keeps each piece in one part.
const SHARED_TRIANGLES: usize = 48;
/// Dropping weights may move the average vertex by this many times the shape's mean distance.
const WEIGHT_TOLERANCE: f32 = 1.5;

/// Points that collapses and fits are judged by, for each triangle and at the least.
const POINTS_PER_TRIANGLE: usize = 12;
const LEAST_POINTS: usize = 2000;
/// A fit needs fewer points than collapses do, since each vertex has several triangles.
const MOST_FIT_POINTS: usize = 6000;
/// A fit takes no harm from pairs that are not quite the nearest.
const LEEWAY: f32 = 1.4;
/// Points that a shape's error is estimated from.
const ESTIMATE_POINTS: usize = 1000;

/// Parts share triangles only from this error on: a diagonal of 32 pixels.
const MERGED_ERROR: f32 = 1.0 / 32.0;
/// The first so many paintings of a shape split no vertex.
const SHARED_PAINTINGS: usize = 2;
/// The most that one of those may drift at the horizon, to be chosen for its few vertices alone.
const SHARED_HORIZON_DRIFT: f32 = 0.12;
/// A candidate is finished only if it could be this much better than the best so far.
const WORTH_TRYING: f32 = 1.3;

/// What the last level has for each stand-in.
const STAND_IN_TRIANGLES: usize = 3;

/// A bare shape that competes for a level.
pub(super) struct Shape {
    pub seed: Seed,
    pub mesh: Mesh,
    /// An estimate, as a share of the diagonal.
    pub error: f32,
}

impl Shape {
    fn suits_parts(&self, survey: &Survey) -> bool {
        let vertices = &survey.full.vertices;
        self.seed.parts() == Parts::Separate
            || self.error >= MERGED_ERROR
            || vertices.iter().all(|vertex| vertex.part == vertices[0].part)
    }
}

/// The triangles that a hull of `worn` triangles comes to, with those that an outfit may hide.
pub(super) fn with_stand_ins(survey: &Survey, worn: usize) -> usize {
    let (hulls, added) = (survey.wardrobe.hulls().count(), survey.wardrobe.stand_ins(true).count());
    worn.saturating_mul(hulls.max(1)).saturating_add(STAND_IN_TRIANGLES * added)
}

/// One seed's shape for each of the falling triangle counts in `targets` that it competes for.
pub(super) fn shapes(
    survey: &Survey,
    surface: &Mesh,
    seed: Seed,
    targets: &[usize],
) -> impl Iterator<Item = Option<Shape>> {
    let mut grown = None;
    let shape = move |&target: &usize| {
        let (least, most) = seed.triangles().into_inner();
        let most = if seed == Seed::Hull { with_stand_ins(survey, most) } else { most };
        if !(least..=most).contains(&target) {
            return None;
        }
        let mesh = grown.get_or_insert_with(|| {
            let mut mesh = seed.grow(survey, surface);
            if seed == Seed::Hull {
                refine(survey, &mut mesh, seed.parts(), FIT_STEPS[2]);
            }
            mesh
        });
        while mesh.triangles.len() > target {
            *mesh = reduced(survey, mesh, seed, target)?;
        }
        let is_shape = !mesh.triangles.is_empty();
        is_shape.then(|| Shape {
            seed,
            error: survey.error(mesh, ESTIMATE_POINTS),
            mesh: mesh.clone(),
        })
    };
    targets.iter().map(shape)
}

/// One round of collapses towards `target` and a fit, unless the shape can lose no more.
fn reduced(survey: &Survey, mesh: &Mesh, seed: Seed, target: usize) -> Option<Mesh> {
    let before = mesh.triangles.len();
    let share = target as f32 / before as f32;
    let rounds = (portable::ln(share) / portable::ln(ROUND_RATIO)).round().max(1.0);
    let wanted = (before as f32 * portable::pow(share, rounds.recip())).round() as usize;
    let pairs = survey.pairs_from_full(mesh, pairing(mesh, seed.parts(), 0));
    let mut mesh = decimate(survey, mesh, &pairs, seed, wanted.min(before - 1));
    let after = mesh.triangles.len();
    if after == before {
        return None;
    }

    let is_small = after <= SMALL_TRIANGLES;
    if is_small {
        mesh.limit_weights(2);
    }
    simplify::drop_weights(survey, &mut mesh, WEIGHT_TOLERANCE * mean_distance(&pairs));
    let steps = if after > target { FIT_STEPS[0] } else { FIT_STEPS[1 + usize::from(is_small)] };
    refine(survey, &mut mesh, seed.parts(), steps);
    Some(mesh)
}

/// The best level that these shapes of one size give, if any keeps the crowd's area and colour.
pub(super) fn paint_best(
    survey: &Survey,
    judge: &Judge,
    mut shapes: Vec<&Shape>,
    cost_power: f32,
) -> Option<Level> {
    shapes.retain(|shape| shape.suits_parts(survey));
    let price = |error: f32, mesh: &Mesh| error * cost(mesh, cost_power);
    shapes.sort_by(|a, b| price(a.error, &a.mesh).total_cmp(&price(b.error, &b.mesh)));

    // These compete by distance, and only the winner is drawn to find its error.
    let mut best: Option<Level> = None;
    for shape in shapes {
        let may_beat = |best: &Option<Level>, error: f32, mesh: &Mesh| {
            best.as_ref()
                .is_none_or(|best| price(error, mesh) * WORTH_TRYING < best.demerit(cost_power))
        };
        if !may_beat(&best, shape.error, &shape.mesh) {
            break;
        }
        let canvas = Canvas::new(survey, shape);
        let distance = judge.survey.error(&canvas.mesh, ERROR_POINTS);
        let mut paintings = canvas.paintings(survey);
        while may_beat(&best, distance, &canvas.mesh)
            && let Some(mesh) = paintings.next()
        {
            let level = Level { measurement: judge.survey.measure_look(&mesh, distance), mesh };
            let is_best = best
                .as_ref()
                .is_none_or(|best| level.demerit(cost_power) < best.demerit(cost_power));
            if is_best && level.keeps_the_crowd() {
                best = Some(level);
            }
        }
    }
    best.map(|level| judge.by_eye(level))
}

/// The best level of these shapes that shares all its vertices, if any keeps the crowd's colour.
pub(super) fn paint_shared(
    survey: &Survey,
    judge: &Judge,
    shapes: &[&Shape],
    cost_power: f32,
) -> Option<Level> {
    let mut levels = Vec::new();
    for shape in shapes.iter().filter(|shape| shape.suits_parts(survey)) {
        let canvas = Canvas::new(survey, shape);
        let distance = judge.survey.error(&canvas.mesh, ERROR_POINTS);
        let paintings = canvas.paintings(survey).take(SHARED_PAINTINGS);
        levels.extend(
            paintings.filter(Mesh::shares_vertices).map(|mesh| Level {
                measurement: judge.survey.measure_look(&mesh, distance),
                mesh,
            }),
        );
    }
    levels.retain(|own| {
        own.keeps_the_crowd() && own.measurement.horizon_drift <= SHARED_HORIZON_DRIFT
    });
    let best =
        levels.into_iter().min_by(|a, b| a.demerit(cost_power).total_cmp(&b.demerit(cost_power)));
    best.map(|level| judge.by_eye(level))
}

/// A shape with full detail's area, ready to be painted.
struct Canvas {
    mesh: Mesh,
    parts: Vec<u8>,
}

impl Canvas {
    fn new(survey: &Survey, shape: &Shape) -> Self {
        let mut mesh = shape.mesh.clone();
        area::choose_facing(survey, &mut mesh);
        area::match_area(survey, &mut mesh);
        let triangles = mesh.triangles.len();
        let parts = match shape.seed.parts() {
            Parts::Separate => (0..triangles).map(|triangle| mesh.part(triangle)).collect(),
            _ => owners::parts(survey, &mesh, triangles <= SHARED_TRIANGLES),
        };
        Self { mesh, parts }
    }

    /// Levels with full detail's colour, each with more vertices and so sharper light than the last.
    fn paintings(&self, survey: &Survey) -> impl Iterator<Item = Mesh> {
        let triangles = self.mesh.triangles.len();
        // In halves of the triangle count. Many triangles have enough vertices to keep the light.
        let spares: &[usize] = if triangles <= SHARED_TRIANGLES { &[0, 0, 1, 2, 3] } else { &[1] };
        spares.iter().enumerate().map(move |(index, halves)| {
            let spare_vertices = halves * triangles / 2;
            let mut painted = paint::paint(survey, &self.mesh, &self.parts, spare_vertices);
            // Flat faces have sharp light with no more vertices, but it cannot be adjusted.
            painted.flat_shaded = index == 1;
            light::match_light(survey, &mut painted, light::Freed::All);
            painted
        })
    }
}

fn pairing(mesh: &Mesh, parts: Parts, step: usize) -> Pairing {
    let count = (POINTS_PER_TRIANGLE * mesh.triangles.len()).max(LEAST_POINTS);
    Pairing { round: mesh.triangles.len() + step, leeway: LEEWAY, ..Pairing::exact(parts, count) }
}

fn refine(survey: &Survey, mesh: &mut Mesh, parts: Parts, steps: usize) {
    for step in 1..=steps {
        let pairing = pairing(mesh, parts, step);
        let count = pairing.count.min(MOST_FIT_POINTS);
        let mut pairs = survey.pairs_from_full(mesh, Pairing { count, ..pairing });
        pairs.extend(survey.pairs_from_level(mesh, Pairing { count: count / 2, ..pairing }));
        fit::move_vertices(survey, mesh, &pairs);
    }
}
