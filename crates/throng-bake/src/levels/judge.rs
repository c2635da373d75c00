//! Measures candidates for a level, and says which is better.

use throng_asset::data::Metadata;

use super::likeness::Likeness;
use super::measure::{ERROR_POINTS, Measurement};
use super::mesh::Mesh;
use super::survey::Survey;
use crate::portable;

/// Drift of area or colour up to this does not count against a candidate. It is the worst of many
/// outlooks and suns, highlights included, and so well above the typical.
const GOOD_DRIFT: f32 = 0.07;
/// A candidate that drifts more than this is never used.
const WORST_DRIFT: f32 = 0.14;
/// Nor is a flat-shaded one that drifts more than this. Its few normals suit some suns by chance.
const WORST_FLAT_DRIFT: f32 = 0.085;
/// What each texture of its own adds to the cost of a level.
const TEXTURE_PRICE: f32 = 0.08;

#[derive(Clone)]
pub(super) struct Level {
    pub mesh: Mesh,
    pub measurement: Measurement,
}

impl Level {
    /// Lower is better.
    pub fn demerit(&self, cost_power: f32) -> f32 {
        let drift = self.measurement.drift.max(self.measurement.horizon_drift);
        self.measurement.error
            * cost(&self.mesh, cost_power)
            * (drift / GOOD_DRIFT).max(1.0).powi(2)
    }

    pub fn keeps_the_crowd(&self) -> bool {
        let Measurement { drift, horizon_drift, .. } = self.measurement;
        match self.mesh.flat_shaded {
            true => drift.max(horizon_drift) <= WORST_FLAT_DRIFT,
            false => drift <= WORST_DRIFT,
        }
    }
}

/// What it takes to store and draw, raised to the power that makes it comparable with error.
pub(super) fn cost(mesh: &Mesh, power: f32) -> f32 {
    let textures = mesh.atlas.as_ref().map_or(0, |atlas| atlas.meta.textures.len());
    portable::pow((mesh.triangles.len() + mesh.vertices.len()) as f32, power)
        * (1.0 + TEXTURE_PRICE * textures as f32)
}

pub(super) struct Judge<'a> {
    /// Not the one that levels are fitted to, which would flatter them.
    pub survey: &'a Survey<'a>,
    pub likeness: Likeness<'a>,
    /// The model's, as a share of its diagonal.
    pub height: f32,
}

impl<'a> Judge<'a> {
    pub fn new(survey: &'a Survey<'a>, meta: &Metadata) -> Self {
        let [low, high] = meta.rest_bounds;
        let height = (high[1] - low[1]) / meta.diagonal();
        Self { survey, likeness: Likeness::new(survey, height), height }
    }

    pub fn measure(&self, mesh: Mesh) -> Level {
        let distance = self.survey.error(&mesh, ERROR_POINTS);
        self.by_eye(Level { measurement: self.survey.measure_look(&mesh, distance), mesh })
    }

    /// Raises an error that is only a distance to what the eye would lose.
    pub fn by_eye(&self, mut level: Level) -> Level {
        level.measurement.error = self.likeness.error(&level.mesh, level.measurement.error);
        level
    }
}
