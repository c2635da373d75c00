//! What lets a far level take a unit's colours as full detail does.

use glam::{DVec4, Vec3A, Vec4};
use rayon::prelude::*;

use super::least_change::{Condition, least_change};
use super::mesh::{Fragment, Mesh, area_normal};
use super::shading::{SUNS, Suns};
use super::surface::Surface;
use super::survey::{ABOVE, Audience, Survey};
use crate::color::color_scale;
use crate::portable::sum_of;
use crate::regions::rounded;

/// What all of the surface counts for beside what shows, for a region that never does.
const UNSEEN_WEIGHT: f64 = 0.01;
/// The greys that a region is tried in. Any colour's channels lie on the line through them.
const TRIALS: [f32; 2] = [0.02, 0.6];
const MOST_STEPS: usize = 12;
const SLACK: f32 = 0.05;
/// The change of weight that a slope is measured over, and the most in one step.
const NUDGE: f32 = 0.04;
const LONGEST_STEP: f32 = 0.15;

/// Each region's mean colour and the mean of its largest channel, over the pictures of full detail.
pub(super) fn painted_colors(survey: &Survey) -> Vec<[f32; 4]> {
    let (full, materials) = (survey.full, &survey.materials);
    let mut sums = vec![(DVec4::ZERO, 0.0); materials.region_count()];
    let mut add = |surface: &Surface, area: f64| {
        let color = materials.albedo(surface);
        for ((sum, total), weight) in sums.iter_mut().zip(surface.regions.to_array()) {
            *sum += color.extend(color.max_element()).as_dvec4() * (area * f64::from(weight));
            *total += area * f64::from(weight);
        }
    };
    let pictures = survey.poses.iter().flat_map(|pose| &pose.pictures[ABOVE]);
    for picture in pictures {
        let area = f64::from(picture.view.pixel.powi(2)) / survey.poses.len() as f64;
        picture.pixels.iter().for_each(|pixel| add(&pixel.surface, area));
    }
    let at_vertices = materials.vertex_surfaces(full, &survey.rest);
    for triangle in (0..full.triangles.len()).filter(|_| materials.region_count() > 0) {
        let middle = Fragment {
            pixel: 0,
            triangle,
            shares: [1.0 / 3.0; 3],
            depth: 0.0,
            side: 1.0,
            outward: [0; 2],
        };
        let area =
            area_normal(full.bind_corners(triangle)).length() * survey.bind_unit.powi(2) / 2.0;
        add(&materials.surface(full, &at_vertices, &middle), UNSEEN_WEIGHT * f64::from(area));
    }
    sums.into_iter().map(|(sum, total)| (sum / total.max(1e-30)).as_vec4().into()).collect()
}

/// A point's base colour once a region that it has this weight in is given a grey, as the shaders'
/// `recolor` finds it.
fn recolored(base: Vec3A, weight: f32, painted: Vec4, gray: f32) -> Vec3A {
    let mixed = (base + weight * (gray - Vec3A::from_vec4(painted))).saturate();
    let pure = gray * (base.max_element() + 0.02) / (painted.w + 0.02);
    let share = ((weight - 0.75) * 4.0).clamp(0.0, 1.0);
    mixed.lerp(Vec3A::splat(pure.min(1.0)), share * share * (3.0 - 2.0 * share))
}

/// A pixel of a level.
struct Spot {
    corners: [usize; 3],
    shares: [f32; 3],
    base: Vec3A,
    /// What its colour adds to the mean of its band, in light.
    gain: f32,
}

/// One way of seeing a crowd.
struct Band {
    spots: Vec<Spot>,
    /// The same of full detail, each with its weights.
    full: Vec<(Vec3A, f32, Vec4)>,
    leeway: f32,
}

impl Band {
    fn new(survey: &Survey, mesh: &Mesh, audience: &Audience) -> Self {
        let (materials, outlook) = (&survey.materials, audience.outlook());
        let mut band = Self { spots: Vec::new(), full: Vec::new(), leeway: audience.leeway() };
        let (mut own_area, mut full_area) = (f32::MIN_POSITIVE, f32::MIN_POSITIVE);
        for pose in survey.poses.iter().filter(|pose| audience.includes(pose)) {
            let picture = &pose.pictures[outlook.band];
            let (suns, area): (Suns, _) = (picture.view.suns(), picture.view.pixel.powi(2));
            let gain = |it: &Surface| {
                area * sum_of(suns.response(it.normal, it.finish.as_ref()).gain) / SUNS as f32
            };
            for surface in pose.seen(outlook, &picture.pixels).iter().map(|pixel| &pixel.surface) {
                band.full.push((materials.albedo(surface), gain(surface), surface.regions));
                full_area += area;
            }
            let at_vertices = materials.vertex_surfaces(mesh, &pose.bones);
            for fragment in
                pose.seen(outlook, &survey.draw(&picture.view, mesh, &mesh.positions(&pose.bones)))
            {
                let surface = materials.surface(mesh, &at_vertices, fragment);
                let (corners, shares) = (mesh.corners(fragment.triangle), fragment.shares);
                band.spots.push(Spot {
                    corners,
                    shares,
                    base: materials.albedo(&surface),
                    gain: gain(&surface),
                });
                own_area += area;
            }
        }
        band.spots.iter_mut().for_each(|spot| spot.gain /= own_area);
        band.full.iter_mut().for_each(|pixel| pixel.1 /= full_area);
        band
    }

    /// That each channel of the mean light is full detail's, with a region in this grey.
    fn conditions(
        &self,
        weights: &[f32],
        (region, painted): (usize, Vec4),
        gray: f32,
    ) -> [Condition; 3] {
        let full = self
            .full
            .iter()
            .map(|&(base, gain, all)| recolored(base, all[region], painted, gray) * gain);
        let goal: Vec3A = full.sum();
        let (mut found, mut slopes) = (Vec3A::ZERO, vec![Vec3A::ZERO; weights.len()]);
        for Spot { corners, shares, base, gain } in &self.spots {
            let weight: f32 = (0..3).map(|corner| weights[corners[corner]] * shares[corner]).sum();
            let [less, own, more] = [-NUDGE, 0.0, NUDGE]
                .map(|nudge| recolored(*base, weight + nudge, painted, gray) * *gain);
            found += own;
            (0..3).for_each(|corner| {
                slopes[corners[corner]] += (more - less) * (shares[corner] / (2.0 * NUDGE))
            });
        }
        let scale = (color_scale(goal) * self.leeway).recip();
        [0, 1, 2].map(|channel| Condition {
            gradient: slopes.iter().map(|slope| slope[channel] * scale[channel]).collect(),
            shortfall: ((goal - found) * scale)[channel],
            slack: SLACK,
        })
    }
}

/// Adjusts the weights of a painted level, whose light has been matched, until a crowd of it takes
/// each region's colour as full detail does.
pub(super) fn match_weights(survey: &Survey, mesh: &mut Mesh, painted: &[[f32; 4]]) {
    let bands: Vec<Band> =
        survey.audiences().par_iter().map(|own| Band::new(survey, mesh, own)).collect();
    let mut all = Vec::from_iter(
        mesh.vertices.iter().map(|it| Vec4::from(it.region_weights().map(f32::from)) / 255.0),
    );
    for (region, &painted) in painted.iter().enumerate() {
        let conditions = |weights: &[f32]| -> Vec<Condition> {
            let trials = |band: &Band| {
                TRIALS.map(|gray| band.conditions(weights, (region, painted.into()), gray))
            };
            bands.par_iter().flat_map_iter(|band| trials(band).into_iter().flatten()).collect()
        };
        let squares = |all: &[Condition]| all.iter().map(|it| it.shortfall.powi(2)).sum::<f32>();
        let mut weights = Vec::from_iter(all.iter().map(|own| own[region]));
        let room =
            Vec::from_iter(all.iter().map(|own| (1.0 - sum_of(*own) + own[region]).max(0.0)));
        let (mut misses, mut slack) = (conditions(&weights), SLACK);
        for _ in 0..MOST_STEPS {
            misses.iter_mut().for_each(|condition| condition.slack = slack);
            // A vertex that stands for none of the region stays out of it, and a full one can only fall.
            let freedom = Vec::from_iter((0..weights.len()).map(|vertex| {
                let pull: f32 = misses.iter().map(|it| it.gradient[vertex] * it.shortfall).sum();
                let is_held = pull > 0.0 && weights[vertex] >= room[vertex];
                if is_held { 0.0 } else { weights[vertex].sqrt() }
            }));
            let steps = least_change(&misses, &freedom).into_iter().zip(&weights).zip(&room);
            let tried = Vec::from_iter(steps.map(|((step, own), &room)| {
                (own + step.clamp(-LONGEST_STEP, LONGEST_STEP)).clamp(0.0, room)
            }));
            let left = conditions(&tried);
            if squares(&left) < squares(&misses) {
                (weights, misses, slack) = (tried, left, (slack / 3.0).max(SLACK));
            } else {
                slack *= 8.0;
            }
        }
        all.iter_mut().zip(weights).for_each(|(own, weight)| own[region] = weight);
    }
    mesh.vertices
        .iter_mut()
        .zip(all)
        .for_each(|(vertex, own)| vertex.set_region_weights(rounded(own)));
}
