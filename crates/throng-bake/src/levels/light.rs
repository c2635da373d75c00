//! Adjusts a level's vertex colours and normals until a crowd of it is as bright as full detail.
//!
//! Averaged normals face the camera more than real ones do, and averaged colours lose their tie
//! to the light. Each alone would put a band across a far crowd.

use glam::{Vec2, Vec3, Vec3A};
use rayon::prelude::*;

use super::least_change::{Condition, least_change};
use super::mesh::{Fragment, Mesh, interpolate};
use super::shading::SUNS;
use super::surface::{perceptual, set_color};
use super::survey::{Audience, Pose, Survey};
use super::totals::Totals;
use crate::color::color_scale;
use crate::portable;

/// The relative miss of every quantity at which to stop.
const TOLERANCE: f32 = 0.012;
/// The search looks at only every so many pixels.
const PIXEL_STRIDE: f32 = 7.0;
const MOST_STEPS: usize = 12;
/// A step that leaves this share of the squared misses is the last.
const STALLED: f32 = 0.97;
/// The turn of a normal, in radians, that the light's slope is measured over.
const LEAN: f32 = 0.05;
/// The damping of the first step, and the least of any.
const SLACK: [f32; 2] = [0.03, 0.002];

/// A vertex's variables: the logarithms of gains on red, green, blue and all three, then changes
/// of normal and of team weight.
const VARIABLES: usize = 8;
const NORMAL: std::ops::Range<usize> = 4..7;
/// How readily each changes. Hue is held, or single vertices would turn green or pink.
const FREEDOM: [f32; VARIABLES] = [0.2, 0.2, 0.2, 0.7, 3.0, 3.0, 3.0, 1.0];
/// The largest change of any variable in one step.
const LONGEST_STEP: f32 = 0.5;
/// The most that one channel of a vertex may gain or lose, in all, beside its other channels.
const HUE_RANGE: f32 = 1.15;

/// Where each quantity that is matched in a band starts: lit red, green and blue, the same on
/// the perceptual scale, the brightness under each sun, that unlit, and that of the team area.
const LIT: usize = 0;
const PERCEIVED: usize = LIT + 3;
const UNDER_SUN: usize = PERCEIVED + 3;
const UNLIT: usize = UNDER_SUN + SUNS;
const TEAM: usize = UNLIT + 1;
const QUANTITIES: usize = TEAM + 1;

/// What may change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Freed {
    All,
    /// Skins share the rest.
    Colors,
}

/// The views of the level in one outlook.
struct Band {
    /// Of the survey's pictures.
    index: usize,
    /// A sample of the pixels of each pose.
    fragments: Vec<Vec<Fragment>>,
    /// What the sample's quantities have to be, and what their misses are relative to.
    goals: [(f32, f32); QUANTITIES],
}

/// How one quantity changes with one vertex.
#[derive(Clone, Copy, Default)]
struct Slope {
    color: Vec3A,
    normal: Vec3A,
    team_weight: f32,
}

/// Levenberg-Marquardt on the relative misses of all quantities in all bands.
pub(super) fn match_light(survey: &Survey, mesh: &mut Mesh, freed: Freed) {
    let bands: Vec<Band> =
        survey.audiences().par_iter().map(|own| Band::new(survey, mesh, own)).collect();
    let shortfalls = |mesh: &Mesh| -> Vec<f32> {
        bands.par_iter().flat_map_iter(|band| band.shortfalls(survey, mesh)).collect()
    };
    let squares = |misses: &[f32]| misses.iter().map(|miss| miss * miss).sum::<f32>();
    let freedom_by_pixels = freedom_by_pixels(mesh, &bands);

    let painted = mesh.clone();
    let mut misses = shortfalls(mesh);
    let mut slack = SLACK[0];
    for _ in 0..MOST_STEPS {
        if misses.iter().all(|miss| miss.abs() < TOLERANCE) {
            break;
        }
        let gradients: Vec<Vec<f32>> =
            bands.par_iter().flat_map_iter(|band| band.gradients(survey, mesh)).collect();
        let mut conditions: Vec<Condition> = std::iter::zip(gradients, &misses)
            .map(|(gradient, &shortfall)| Condition { gradient, shortfall, slack })
            .collect();
        let mut freedom = freedom(survey, mesh, &freedom_by_pixels, &conditions);
        if freed == Freed::Colors {
            freedom.chunks_mut(VARIABLES).for_each(|own| own[NORMAL.start..].fill(0.0));
        }
        let improved = (0..4).find_map(|_| {
            conditions.iter_mut().for_each(|condition| condition.slack = slack);
            let tried = changed(survey, mesh, &painted, &least_change(&conditions, &freedom));
            let left = shortfalls(&tried);
            let is_better = squares(&left) < squares(&misses);
            slack = if is_better { (slack / 3.0).max(SLACK[1]) } else { slack * 8.0 };
            is_better.then_some((tried, left))
        });
        let Some((tried, left)) = improved else { break };
        let has_stalled = squares(&left) > STALLED * squares(&misses);
        (*mesh, misses) = (tried, left);
        if has_stalled {
            break;
        }
    }
}

/// A level `share` of the way from how it was to how [`match_light`] left it.
pub(super) fn between(survey: &Survey, [from, to]: [&Mesh; 2], share: f32) -> Mesh {
    let mut mesh = from.clone();
    for (vertex, to) in mesh.vertices.iter_mut().zip(&to.vertices) {
        let color = survey.materials.color(vertex).lerp(survey.materials.color(to), share);
        set_color(vertex, color, f32::from(vertex.team_weight) / 255.0);
        vertex.set_normal(vertex.normal().lerp(to.normal(), share));
    }
    mesh
}

/// Each quantity's value, and what its changes are relative to.
fn quantities(totals: Totals) -> [(f32, f32); QUANTITIES] {
    let means = totals.means();
    let lit = means.lit_by_all();
    let brightness = |color: Vec3A| (color.element_sum(), color_scale(color).element_sum());
    let unlit = brightness(means.albedo);
    let perceived = means.perceived;
    // Light adds up linearly, so the quantities that stand for that count most.
    std::array::from_fn(|quantity| match quantity {
        LIT..PERCEIVED => (lit[quantity], color_scale(lit)[quantity]),
        PERCEIVED..UNDER_SUN => {
            (perceived[quantity - PERCEIVED], 1.5 * color_scale(perceived).max_element())
        }
        UNDER_SUN..UNLIT => brightness(means.lit[quantity - UNDER_SUN]),
        UNLIT => (unlit.0, 2.0 * unlit.1),
        _ => (means.team, unlit.1),
    })
}

/// `mesh` after one step. `painted` is where the search began.
fn changed(survey: &Survey, mesh: &Mesh, painted: &Mesh, change: &[f32]) -> Mesh {
    let mut mesh = mesh.clone();
    let vertices = mesh.vertices.iter_mut().zip(&painted.vertices);
    for ((vertex, painted), change) in vertices.zip(change.as_chunks::<VARIABLES>().0) {
        let [r, g, b, all, x, y, z, team] = change.map(|x| x.clamp(-LONGEST_STEP, LONGEST_STEP));
        let color = survey.materials.color(vertex) * (Vec3A::new(r, g, b) + all).map(portable::exp);
        let painted = survey.materials.color(painted);
        let same_hue = painted * (color.element_sum() / painted.element_sum().max(1e-6));
        let color = color.max(same_hue / HUE_RANGE).min(same_hue * HUE_RANGE);
        let team_weight = f32::from(vertex.team_weight) / 255.0 + team;
        set_color(vertex, color / color.max_element().max(1.0), team_weight);
        vertex.set_normal(vertex.normal() + Vec3::new(x, y, z));
    }
    mesh
}

/// With this freedom, a plain shortfall changes every vertex alike, however many pixels it has.
fn freedom_by_pixels(mesh: &Mesh, bands: &[Band]) -> Vec<f32> {
    let mut pixels = vec![0.0; mesh.vertices.len()];
    for fragment in bands.iter().flat_map(|band| &band.fragments).flatten() {
        for (vertex, share) in mesh.corners(fragment.triangle).into_iter().zip(fragment.shares) {
            pixels[vertex] += share;
        }
    }
    let floor = 0.3 * pixels.iter().sum::<f32>() / pixels.len() as f32 + 1.0;
    pixels.iter().map(|pixels| floor / (pixels + floor)).collect()
}

fn freedom(survey: &Survey, mesh: &Mesh, by_pixels: &[f32], conditions: &[Condition]) -> Vec<f32> {
    let of_vertices = mesh.vertices.iter().enumerate().flat_map(|(index, vertex)| {
        // A colour at the top of its range can only fall.
        let color = survey.materials.color(vertex);
        let mut freedom = FREEDOM.map(|freedom| freedom * by_pixels[index]);
        for (variable, value) in color.extend(color.max_element()).to_array().iter().enumerate() {
            let slope = |condition: &Condition| condition.gradient[VARIABLES * index + variable];
            if *value > 0.98 && conditions.iter().map(|c| slope(c) * c.shortfall).sum::<f32>() > 0.0
            {
                freedom[variable] = 0.0;
            }
        }
        if mesh.flat_shaded {
            freedom[NORMAL].fill(0.0);
        }
        let team_weight = f32::from(vertex.team_weight) / 255.0;
        freedom[VARIABLES - 1] *= team_weight * (1.0 - team_weight);
        freedom
    });
    of_vertices.collect()
}

impl Band {
    fn new(survey: &Survey, mesh: &Mesh, audience: &Audience) -> Self {
        let (outlook, mut whole) = (audience.outlook(), Totals::default());
        let (index, stride) = (outlook.band, (PIXEL_STRIDE * outlook.top_share).ceil() as usize);
        let samples = survey.poses.iter().map(|pose| {
            if !audience.includes(pose) {
                return Vec::new();
            }
            let view = &pose.pictures[index].view;
            let fragments = survey.draw(view, mesh, &mesh.positions(&pose.bones));
            let at_vertices = survey.materials.vertex_surfaces(mesh, &pose.bones);
            let seen = pose.seen(outlook, &fragments);
            whole = whole.plus(survey.shade(view, mesh, &at_vertices, seen));
            seen.iter().copied().step_by(stride).collect()
        });
        let fragments = samples.collect();
        let mut band = Self {
            index,
            fragments,
            goals: quantities(survey.totals_of_full(audience.kind)[audience.index]),
        };
        // The goals absorb the amount by which the sample differs from all the pixels.
        let (sampled, whole) = (quantities(band.totals(survey, mesh)), quantities(whole));
        for (quantity, goal) in band.goals.iter_mut().enumerate() {
            goal.0 += sampled[quantity].0 - whole[quantity].0;
            goal.1 *= audience.leeway();
        }
        band
    }

    /// The poses that it has pixels of.
    fn seen<'s>(
        &'s self,
        survey: &'s Survey,
    ) -> impl Iterator<Item = (&'s Pose, &'s Vec<Fragment>)> {
        survey.poses.iter().zip(&self.fragments).filter(|(_, own)| !own.is_empty())
    }

    fn totals(&self, survey: &Survey, mesh: &Mesh) -> Totals {
        let poses = self.seen(survey).map(|(pose, fragments)| {
            let at_vertices = survey.materials.vertex_surfaces(mesh, &pose.bones);
            survey.shade(&pose.pictures[self.index].view, mesh, &at_vertices, fragments)
        });
        poses.fold(Totals::default(), Totals::plus)
    }

    fn shortfalls(&self, survey: &Survey, mesh: &Mesh) -> [f32; QUANTITIES] {
        let found = quantities(self.totals(survey, mesh));
        std::array::from_fn(|q| (self.goals[q].0 - found[q].0) / self.goals[q].1)
    }

    /// How each quantity's relative value changes with each variable.
    fn gradients(&self, survey: &Survey, mesh: &Mesh) -> [Vec<f32>; QUANTITIES] {
        let materials = &survey.materials;
        let mut slopes = vec![[Slope::default(); QUANTITIES]; mesh.vertices.len()];
        let mut area = f32::MIN_POSITIVE;
        for (pose, fragments) in self.seen(survey) {
            let view = &pose.pictures[self.index].view;
            let (suns, bind_from_posed) = (view.suns(), mesh.bind_from_posed_turns(&pose.bones));
            let at_vertices = materials.vertex_surfaces(mesh, &pose.bones);
            area += view.pixel.powi(2) * fragments.len() as f32;
            for fragment in fragments {
                let corners = mesh.corners(fragment.triangle);
                let surface = materials.surface(mesh, &at_vertices, fragment);
                let tint = materials.tint(surface.team_weight);
                let albedo = surface.color * tint;
                let per_team = surface.color * (materials.tint(1.0) - 1.0);
                let finish = surface.finish.as_ref();
                let response = suns.response(surface.normal, finish);
                let (lights, lit) = (response.gain, response.lit(albedo));
                // The slope of the square root, held finite at black.
                let perceiving = lit.map(|lit| 0.5 / perceptual(lit).max(Vec3A::splat(0.03)));
                let blended = interpolate(corners.map(|v| at_vertices[v].normal), fragment.shares);
                let leverage = fragment.side / blended.length().max(0.2);
                let axes: [Vec3A; 2] =
                    surface.normal.normalize_or(Vec3A::Y).any_orthonormal_pair().into();
                let leaning = axes.map(|axis| {
                    let leant = suns
                        .response(portable::normalized(surface.normal + axis * LEAN), finish)
                        .lit(albedo);
                    std::array::from_fn::<_, SUNS, _>(|sun| {
                        (leant[sun] - lit[sun]) * (leverage / LEAN)
                    })
                });

                // How each quantity changes with each channel of the albedo, and along each axis.
                let mut rates = [(Vec3A::ZERO, Vec2::ZERO); TEAM];
                for sun in 0..SUNS {
                    let mut add = |quantity: usize, channels: Vec3A| {
                        rates[quantity].0 += channels * lights[sun];
                        rates[quantity].1 +=
                            Vec2::from(leaning.map(|lean| lean[sun].dot(channels)));
                    };
                    for (axis, channel) in Vec3A::AXES.into_iter().enumerate() {
                        add(LIT + axis, channel / SUNS as f32);
                        add(PERCEIVED + axis, channel * perceiving[sun] / SUNS as f32);
                    }
                    add(UNDER_SUN + sun, Vec3A::ONE);
                }
                rates[UNLIT].0 = Vec3A::ONE;

                let untextured =
                    interpolate(corners.map(|v| at_vertices[v].color), fragment.shares);
                let texel = surface.color / untextured.max(Vec3A::splat(1e-6));
                for (vertex, share) in corners.into_iter().zip(fragment.shares) {
                    let share = share * view.pixel.powi(2);
                    let axes = axes.map(|axis| bind_from_posed[vertex] * axis * share);
                    let (slopes, color) = (&mut slopes[vertex], at_vertices[vertex].color * texel);
                    for (slope, (channels, leans)) in slopes.iter_mut().zip(rates) {
                        slope.color += channels * color * tint * share;
                        slope.normal += axes[0] * leans.x + axes[1] * leans.y;
                        slope.team_weight += channels.dot(per_team) * share;
                    }
                    let team = &mut slopes[TEAM];
                    team.color += color * (surface.team_weight * share);
                    team.team_weight += surface.color.element_sum() * share;
                }
            }
        }
        std::array::from_fn(|quantity| {
            let scale = (area * self.goals[quantity].1).recip();
            let of_vertices = slopes.iter().zip(&mesh.vertices).flat_map(|(slopes, vertex)| {
                let Slope { color: c, normal, team_weight } = slopes[quantity];
                // A normal's length is not stored.
                let n = normal.reject_from_normalized(vertex.normal().into());
                [c.x, c.y, c.z, c.element_sum(), n.x, n.y, n.z, team_weight].map(|x| x * scale)
            });
            of_vertices.collect()
        })
    }
}
