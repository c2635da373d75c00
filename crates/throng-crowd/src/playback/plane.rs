//! The weights of a blend space whose clips lie at points of a plane.

use arrayvec::ArrayVec;
use glam::Vec2;

use super::MAX_BLENDED_CLIPS;
use crate::error::{CrowdError, Result};

/// Most clips in a blend space of two dimensions: enough to walk and run in eight directions.
pub const MAX_BLEND_POINTS: usize = 32;

pub(super) type Weights = ArrayVec<f32, MAX_BLEND_POINTS>;

pub(super) fn check(points: impl ExactSizeIterator<Item = Option<Vec2>> + Clone) -> Result<()> {
    let is_alone = |(index, point): (usize, Option<Vec2>)| {
        point.is_some_and(Vec2::is_finite) && points.clone().take(index).all(|other| other != point)
    };
    let is_valid =
        (1..=MAX_BLEND_POINTS).contains(&points.len()) && points.clone().enumerate().all(is_alone);
    is_valid.then_some(()).ok_or(CrowdError::InvalidBlendPoints)
}

/// Gradient bands: a clip's weight falls from 1 at its point to 0 at whichever other it is first past.
pub(super) fn weights_at(points: &[Vec2], point: Vec2) -> Weights {
    let band = |own: &Vec2| {
        let from_own = point.as_dvec2() - own.as_dvec2();
        let others =
            points.iter().filter(|&other| other != own).map(|it| it.as_dvec2() - own.as_dvec2());
        others
            .map(|way| 1.0 - from_own.dot(way) / way.length_squared())
            .fold(1.0, f64::min)
            .max(0.0) as f32
    };
    // The nearest clip's is at least a half.
    let bands: Weights = points.iter().map(band).collect();
    let total: f32 = bands.iter().sum();
    thinned(bands.iter().map(|band| band / total).collect())
}

/// Keeps as many as play at once. The heaviest of the rest is taken off them all, so that no clip
/// comes or goes with a jump.
pub(super) fn thinned(mut weights: Weights) -> Weights {
    let mut order: ArrayVec<usize, MAX_BLEND_POINTS> =
        (0..weights.len()).filter(|&it| weights[it] > 0.0).collect();
    if order.len() <= MAX_BLENDED_CLIPS {
        return weights;
    }
    order.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    let (kept, dropped) = order.split_at(MAX_BLENDED_CLIPS);
    // The little that stays shares the weight out among equals.
    let floor = weights[dropped[0]] * 0.999;
    dropped.iter().for_each(|&index| weights[index] = 0.0);
    let total: f32 = kept.iter().map(|&index| weights[index] - floor).sum();
    kept.iter().for_each(|&index| weights[index] = (weights[index] - floor) / total);
    weights
}
