//! How much of each triangle shows, and keeping what never does from showing through a level.

use std::collections::HashMap;

use glam::Vec3A;

use super::closeups::CloseUps;
use super::mesh::{Mesh, area_normal, place};
use crate::mesh::Place;

/// What a surface that shows only when other parts are hidden counts as, and one that never does.
const ALONE_WEIGHT: f32 = 0.12;
const LEAST_WEIGHT: f32 = 0.005;
/// A surface is taken to be covered only if it missed this many pixels.
const CONVINCING_PIXELS: f32 = 8.0;
/// The share of them that may yet have slipped between the triangles that cover it.
const STRAY_SHARE: f32 = 0.01;
/// Covered surface is looked for in one pose of so many, so many times at most.
const SINKING_STRIDE: usize = 2;
const SINKING_ROUNDS: usize = 3;
/// How far all of it sinks at first, and then what still shows, in the level's distances from full
/// detail.
const SINKING_STEPS: [f32; 2] = [2.0, 1.0];

/// Pixels of some surface in the close-ups.
#[derive(Clone, Copy, Default)]
pub(super) struct Exposure {
    seen: f32,
    /// With the other parts hidden, scaled to as many pictures as `seen` comes from.
    alone: f32,
    /// What it would have on a convex body.
    expected: f32,
}

impl Exposure {
    pub fn plus(self, other: Self) -> Self {
        Self {
            seen: self.seen + other.seen,
            alone: self.alone + other.alone,
            expected: self.expected + other.expected,
        }
    }

    /// How much its shape matters: about 1 in the open.
    pub fn weight(self) -> f32 {
        // A triangle that is too small to have been hit may well be in the open.
        let share = (self.seen + ALONE_WEIGHT * self.alone + 0.5) / (self.expected + 1.0);
        share.clamp(LEAST_WEIGHT, 2.0)
    }

    pub fn is_covered(self) -> bool {
        self.seen <= STRAY_SHARE * self.expected && self.expected >= CONVINCING_PIXELS
    }
}

/// That of each triangle.
pub(super) fn of_triangles(closeups: &CloseUps, mesh: &Mesh) -> Vec<Exposure> {
    let survey = closeups.survey;
    let mut views: HashMap<Option<u8>, f32> = HashMap::new();
    closeups.iter().for_each(|closeup| *views.entry(closeup.part).or_default() += 1.0);
    // A convex body's surface is four times its mean silhouette.
    let density = |part: u8| -> f32 {
        let whole = closeups.iter().filter(|closeup| closeup.part.is_none() && closeup.shows(part));
        whole.map(|closeup| 0.25 / closeup.view.pixel.powi(2)).sum()
    };
    let densities = Vec::from_iter((0..=u8::MAX).map(density));
    let mut exposures = Vec::from_iter((0..mesh.triangles.len()).map(|triangle| {
        let area = 0.5 * area_normal(mesh.bind_corners(triangle)).length();
        let density = densities[usize::from(mesh.part(triangle))];
        Exposure { expected: area * survey.bind_unit.powi(2) * density, ..Exposure::default() }
    }));
    let poses = closeups.map(|pose, closeups| {
        let positions = mesh.positions(&pose.bones);
        let hits = closeups.iter().map(|closeup| {
            let fragments = closeup.draw(survey, mesh, &positions);
            (closeup.part, Vec::from_iter(fragments.iter().map(|pixel| pixel.triangle as u32)))
        });
        hits.collect::<Vec<_>>()
    });
    for (part, triangles) in poses.into_iter().flatten() {
        let worth = views[&None] / views[&part];
        for triangle in triangles {
            let exposure = &mut exposures[triangle as usize];
            *(if part.is_some() { &mut exposure.alone } else { &mut exposure.seen }) += worth;
        }
    }
    exposures
}

/// That of the triangles round each place of a mesh.
pub(super) fn of_places(mesh: &Mesh, triangles: &[Exposure]) -> HashMap<Place, Exposure> {
    let mut places: HashMap<Place, Exposure> = HashMap::new();
    for (corner, &vertex) in mesh.triangles.as_flattened().iter().enumerate() {
        let sum = places.entry(place(&mesh.vertices[vertex as usize])).or_default();
        *sum = sum.plus(triangles[corner / 3]);
    }
    places
}

/// Moves `covered` vertices inwards, so that they do not come through what covers them.
///
/// `distance` is the level's from full detail.
pub(super) fn sink_covered(closeups: &CloseUps, mesh: &mut Mesh, covered: &[bool], distance: f32) {
    let is_covered =
        Vec::from_iter(mesh.triangles.iter().map(|t| t.iter().all(|&v| covered[v as usize])));
    if !is_covered.contains(&true) {
        return;
    }
    let (survey, welds) = (closeups.survey, mesh.welds());
    let corners = |mesh: &Mesh, t: usize| mesh.corners(t).map(|vertex| welds[vertex] as usize);
    let mut normals = vec![Vec3A::ZERO; mesh.vertices.len()];
    for triangle in 0..mesh.triangles.len() {
        let normal = area_normal(mesh.bind_corners(triangle));
        corners(mesh, triangle).into_iter().for_each(|vertex| normals[vertex] += normal);
    }

    let mut best = (usize::MAX, Vec::new());
    for round in 0..=SINKING_ROUNDS {
        let showing = closeups.map_some(SINKING_STRIDE, 0, |pose, closeups| {
            let positions = mesh.positions(&pose.bones);
            let whole = closeups.iter().filter(|closeup| closeup.part.is_none());
            let fragments = whole.flat_map(|closeup| closeup.draw(survey, mesh, &positions));
            Vec::from_iter(fragments.map(|pixel| pixel.triangle).filter(|&t| is_covered[t]))
        });
        let showing = showing.concat();
        if showing.len() > best.0 {
            break;
        }
        best = (showing.len(), mesh.vertices.clone());
        if showing.is_empty() && round > 0 {
            break;
        }

        // The triangles beside one that shows are likely to, between the pictures' pixels.
        let mut shows = vec![false; mesh.vertices.len()];
        showing.iter().flat_map(|&t| corners(mesh, t)).for_each(|vertex| shows[vertex] = true);
        let mut sinks = if round == 0 { covered.to_vec() } else { shows.clone() };
        for near in (0..mesh.triangles.len()).map(|triangle| corners(mesh, triangle)) {
            if near.iter().any(|&vertex| shows[vertex]) {
                near.into_iter().for_each(|vertex| sinks[vertex] = covered[vertex]);
            }
        }
        let step = SINKING_STEPS[round.min(1)] * distance / survey.bind_unit;
        for (vertex, &weld) in mesh.vertices.iter_mut().zip(&welds) {
            if sinks[weld as usize] {
                let inwards = glam::Vec3::from(-normals[weld as usize].normalize_or_zero());
                vertex.set_bind_position(vertex.bind_position() + inwards * step);
            }
        }
    }
    mesh.vertices = best.1;
}
