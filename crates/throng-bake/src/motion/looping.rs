//! Decides whether a clip loops when nothing says so.

use glam::Vec3A;

use super::rig::key_times;
use super::sample::Sampler;
use crate::curve::{Moment, sorted_times};
use crate::error::Checked;

/// Poses closer than this share of the diagonal are the same.
const SAME_POSE: f32 = 0.005;
/// Only keys at least this dense are an exporter's frames.
const LONGEST_FRAME_SECONDS: f32 = 0.07;

/// Whether the baked clip ends in the pose and place that it starts in, or one frame short of them.
pub(super) fn ends_as_it_starts(sampler: &Sampler<'_>) -> Checked<bool> {
    let clip = sampler.clip;
    if clip.end <= clip.start {
        return Ok(false);
    }
    let origin = sampler.sample(Moment::at(clip.start))?.pose.center;
    let probes_at = |seconds: f32| -> Checked<Vec<Vec3A>> {
        let sample = sampler.sample(Moment::at(seconds))?;
        let shift = Vec3A::from(sample.pose.center - origin);
        Ok(sample.exact[..sampler.probes.vertices.len()]
            .iter()
            .map(|point| point + shift)
            .collect())
    };
    let (first, last) = (probes_at(clip.start)?, probes_at(clip.end)?);
    let same_pose = SAME_POSE * sampler.rig.diagonal as f32;
    if first.iter().zip(&last).all(|(first, last)| first.distance(*last) <= same_pose) {
        return Ok(true);
    }

    // Some exporters leave out a cycle's repeated frame. Then the step from the end round to the
    // start is like the steps on either side of it.
    let times = sorted_times(key_times(&clip.tracks));
    let &[_, second, _, .., _, next_to_last, _] = &times[..] else { return Ok(false) };
    if (second - clip.start).max(clip.end - next_to_last) > LONGEST_FRAME_SECONDS {
        return Ok(false);
    }
    let (second, next_to_last) = (probes_at(second)?, probes_at(next_to_last)?);
    let (mut seam, mut surprise) = (0.0, 0.0);
    for i in 0..first.len() {
        let expected = (last[i] - next_to_last[i]).midpoint(second[i] - first[i]);
        seam += first[i].distance_squared(last[i]);
        surprise += (first[i] - last[i]).distance_squared(expected);
    }
    Ok(surprise.sqrt() <= 0.6 * f32::sqrt(seam))
}
