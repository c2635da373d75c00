//! Measures how fast the ground passes under a clip that walks on the spot.
//!
//! A sole stands still on the ground while it is down, so it then moves at the ground's speed. The
//! soles are the lowest points of the rest pose, and no joint has to be known as a foot.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::sample::Sampler;
use crate::curve::Moment;
use crate::error::Checked;

const STEPS_PER_SECOND: f32 = 60.0;
const STEPS: [f32; 2] = [24.0, 240.0];
/// Shares of the diagonal: how thick a sole is, and how far above the floor it turns back in a walk.
const SOLE_HEIGHT: f32 = 0.02;
const FLOOR_LEEWAY: RangeInclusive<f32> = -0.08..=0.015;
/// A point is down in this lowest share of its own rise.
const DOWN: f32 = 0.1;
/// The share of those moments that must have the same velocity, and by how much of it they may differ.
const LEAST_AGREEING: f32 = 0.4;
const SAME_VELOCITY: f32 = 0.35;
/// In diagonals a second. Less is a shuffle.
const LEAST_SPEED: f32 = 0.04;

pub(super) struct Soles {
    /// Indices of the probes.
    points: Vec<usize>,
    rest_height: f32,
}

impl Soles {
    pub fn new(at_rest: &Sampler<'_>) -> Checked<Self> {
        let rest = probes_at(at_rest, 0.0)?;
        let rest_height = quantile(rest.iter().map(|point| point.y), 0.0);
        let thickness = SOLE_HEIGHT * at_rest.rig.diagonal as f32;
        // Some models rest in mid-air, in a pose that does not show their soles.
        let is_sole =
            |it: &usize| rest_height > thickness || rest[*it].y <= rest_height + thickness;
        Ok(Self { points: (0..rest.len()).filter(is_sole).collect(), rest_height })
    }

    /// In model units a second, or 0 if the clip does not walk.
    pub fn ground_speed(&self, sampler: &Sampler<'_>) -> Checked<f32> {
        let (clip, diagonal) = (sampler.clip, sampler.rig.diagonal as f32);
        let seconds = clip.end - clip.start;
        if seconds <= 0.0 || clip.root_motion.is_some() {
            return Ok(0.0);
        }
        let steps = (seconds * STEPS_PER_SECOND).clamp(STEPS[0], STEPS[1]).round();
        let mut paths = vec![Vec::new(); self.points.len()];
        for step in 0..=steps as u32 {
            let probes = probes_at(sampler, clip.start + seconds * (step as f32 / steps))?;
            std::iter::zip(&mut paths, &self.points).for_each(|(path, &it)| path.push(probes[it]));
        }

        if self.rest_height > SOLE_HEIGHT * diagonal {
            let lowest = |path: &Vec<Vec3A>| quantile(path.iter().map(|point| point.y), 0.0);
            let top = quantile(paths.iter().map(lowest), 0.0) + SOLE_HEIGHT * diagonal;
            paths.retain(|path| lowest(path) <= top);
        }

        let (mut floors, mut velocities) = (Vec::new(), Vec::new());
        for path in paths {
            let height = |pair: &[Vec3A]| pair[0].y.max(pair[1].y);
            let [low, high] = [0.0, 1.0].map(|share| quantile(path.windows(2).map(height), share));
            let down = path.windows(2).filter(|pair| height(pair) <= low + DOWN * (high - low));
            velocities.extend(down.map(|pair| (pair[1] - pair[0]).xz() * steps / seconds));
            floors.push(low);
        }
        let median = |all: &[Vec2]| {
            Vec2::from([0, 1].map(|axis| quantile(all.iter().map(|it| it[axis]), 0.5)))
        };
        let (typical, count) = (median(&velocities), velocities.len() as f32);
        velocities.retain(|it| it.distance(typical) <= SAME_VELOCITY * typical.length());
        let floor = quantile(floors.into_iter(), 0.5);
        let walks = [self.rest_height, 0.0]
            .iter()
            .any(|it| FLOOR_LEEWAY.contains(&((floor - it) / diagonal)))
            && typical.length() >= LEAST_SPEED * diagonal
            && velocities.len() as f32 >= LEAST_AGREEING * count;
        Ok(if walks { median(&velocities).length() } else { 0.0 })
    }
}

/// The probes that are vertices, in model space.
fn probes_at(sampler: &Sampler<'_>, seconds: f32) -> Checked<Vec<Vec3A>> {
    let sample = sampler.sample(Moment::at(seconds))?;
    let vertices = &sample.exact[..sampler.probes.vertices.len()];
    Ok(vertices.iter().map(|point| point + Vec3A::from(sample.pose.center)).collect())
}

/// The value that this share of them lie below.
fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f32::total_cmp);
    values.get(((values.len() as f32 - 1.0) * share) as usize).copied().unwrap_or(0.0)
}
