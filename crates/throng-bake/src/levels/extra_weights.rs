//! Levels are built from four weights a vertex. This keeps full detail's others, and counts their loss.

use std::collections::HashMap;

use glam::Vec3;
use throng_asset::data::{ExtraWeights, FrameSample, ModelData};

use super::measure::error_of;
use crate::mesh::{Place, place};

/// Frames in which the loss is measured.
const FRAMES: usize = 24;

/// The extra weights of each place on level 0.
pub(super) fn by_place(data: &ModelData) -> HashMap<Place, ExtraWeights> {
    let vertices = data.level_vertices(&data.meta.levels[0]).iter();
    vertices.map(place).zip(data.extra_weights.iter().copied()).collect()
}

/// How far full detail moves without its extra weights, as a level's error counts it.
pub(super) fn loss(data: &ModelData) -> f32 {
    let vertices = data.level_vertices(&data.meta.levels[0]);
    let mut distances = Vec::new();
    for frame in (0..data.frames.len()).rev().step_by(data.frames.len().div_ceil(FRAMES)) {
        let bones = data.model_from_bind(&[(FrameSample { frame, fraction: 0.0 }, 1.0)]);
        let pairs = vertices.iter().zip(&data.extra_weights);
        distances.extend(
            pairs.map(|(v, extra)| extra.skin(v, Vec3::ZERO, &bones).distance(v.skin(&bones))),
        );
    }
    error_of(distances) / data.meta.diagonal().max(f32::MIN_POSITIVE)
}
