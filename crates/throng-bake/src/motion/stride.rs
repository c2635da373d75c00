//! Measures how fast the ground passes under a clip that walks on the spot.
//!
//! Whatever touches the ground stands still on it. So the lowest point of the mesh, while it is down,
//! moves at the ground's speed, and no joint has to be known as a foot.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::sample::Sampler;
use crate::curve::Moment;
use crate::error::Checked;

const STEPS_PER_SECOND: f32 = 60.0;
const STEPS: [f32; 2] = [24.0, 240.0];
/// Shares of the diagonal: how far above the clip's lowest point the ground is still touched, and how
/// far that point may be from the rest pose's.
const TOUCH_HEIGHT: f32 = 0.012;
const FLOOR_LEEWAY: f32 = 0.06;
/// A sprint touches the ground for at least this share of its time.
const LEAST_TOUCHING: f32 = 0.1;
/// The share of the touches that must go the same way.
const LEAST_AGREEING: f32 = 0.6;
/// In diagonals a second. Less is a shuffle.
const LEAST_SPEED: f32 = 0.04;

/// In model units a second, or 0 if the clip does not walk. `rest_floor` is the height of the rest
/// pose's lowest point.
pub(super) fn ground_speed(sampler: &Sampler<'_>, rest_floor: f32) -> Checked<f32> {
    let (clip, diagonal) = (sampler.clip, sampler.rig.diagonal as f32);
    let seconds = clip.end - clip.start;
    if seconds <= 0.0 || clip.root_motion.is_some() {
        return Ok(0.0);
    }
    let steps = (seconds * STEPS_PER_SECOND).clamp(STEPS[0], STEPS[1]).round();
    let points_at = |step: u32| -> Checked<Vec<Vec3A>> {
        let sample = sampler.sample(Moment::at(clip.start + seconds * (step as f32 / steps)))?;
        let vertices = &sample.exact[..sampler.probes.vertices.len()];
        Ok(vertices.iter().map(|point| point + Vec3A::from(sample.pose.center)).collect())
    };
    // The height and the velocity of the lowest point in each step.
    let (mut lowest, mut before) = (Vec::new(), points_at(0)?);
    for step in 1..=steps as u32 {
        let after = points_at(step)?;
        let moves = std::iter::zip(&before, &after)
            .map(|(from, to)| (from.y.max(to.y), (to - from).xz() * steps / seconds));
        lowest.extend(moves.min_by(|a, b| a.0.total_cmp(&b.0)));
        before = after;
    }
    let floor = quantile(lowest.iter().map(|it| it.0), LEAST_TOUCHING / 2.0);
    let touches = lowest.iter().filter(|it| it.0 <= floor + TOUCH_HEIGHT * diagonal);
    let velocities = Vec::from_iter(touches.map(|it| it.1));
    let typical =
        Vec2::from([0, 1].map(|axis| quantile(velocities.iter().map(|it| it[axis]), 0.5)));
    let agreeing = velocities.iter().filter(|it| it.distance(typical) <= 0.5 * typical.length());
    let count = agreeing.clone().count() as f32;
    let walks = (floor - rest_floor).abs() <= FLOOR_LEEWAY * diagonal
        && typical.length() >= LEAST_SPEED * diagonal
        && count >= (LEAST_AGREEING * velocities.len() as f32).max(LEAST_TOUCHING * steps);
    Ok(if walks { agreeing.sum::<Vec2>().length() / count } else { 0.0 })
}

/// The value that this share of them lie below.
fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f32::total_cmp);
    values.get((values.len() as f32 * share) as usize).copied().unwrap_or(0.0)
}
