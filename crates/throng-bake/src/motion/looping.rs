//! Decides whether a clip loops when nothing says so.

use glam::Vec3A;

use super::sample::Sampler;
use crate::curve::{Moment, sorted_times};
use crate::error::Checked;

/// Poses in which no vertex differs by more than this share of the diagonal are the same.
const SAME_POSE: f32 = 0.01;
/// Up to this share, a seam can pass for one more frame of a lively clip.
const NEARLY_SAME_POSE: f32 = 0.06;
/// Only keys at least this dense are an exporter's frames.
const LONGEST_FRAME_SECONDS: f32 = 0.09;

/// A seam of up to this share of a clip's movement looks like a slip in a cycle that was keyed by hand.
const SLIP_SHARE: f32 = 0.08;

/// How a clip's end meets its start.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Seam {
    Closed,
    NearlyClosed,
    Open,
}

/// Whether the baked clip ends in the pose and place that it starts in, or a frame short of them.
pub(super) fn seam(sampler: &Sampler<'_>) -> Checked<Seam> {
    let clip = sampler.clip;
    if clip.end <= clip.start {
        return Ok(Seam::Open);
    }
    let start = sampler.sample(Moment::at(clip.start))?;
    // How far each probe is from where it starts, as a share of the diagonal.
    let offsets_at = |seconds: f32| -> Checked<Vec<Vec3A>> {
        let sample = sampler.sample(Moment::at(seconds))?;
        let travel = Vec3A::from(sample.pose.center - start.pose.center);
        let pairs = sample.exact.iter().zip(&start.exact).take(sampler.probes.vertices.len());
        Ok(pairs.map(|(now, then)| (now - then + travel) / sampler.rig.diagonal as f32).collect())
    };
    let at_end = offsets_at(clip.end)?;
    if longest(&at_end) <= SAME_POSE {
        return Ok(Seam::Closed);
    }

    let mut movement = 0.0_f32;
    for eighth in 1..8 {
        let seconds = clip.start + (clip.end - clip.start) * (eighth as f32 / 8.0);
        movement = movement.max(longest(&offsets_at(seconds)?));
    }
    let is_slip = longest(&at_end) <= NEARLY_SAME_POSE.min(SLIP_SHARE * movement);
    let open = if is_slip { Seam::NearlyClosed } else { Seam::Open };

    let times = sorted_times(clip.key_times());
    let &[_, second, _, .., _, next_to_last, _] = &times[..] else { return Ok(open) };
    if (second - clip.start).max(clip.end - next_to_last) > LONGEST_FRAME_SECONDS {
        return Ok(open);
    }
    let first_step = offsets_at(second)?;
    let last_step: Vec<_> =
        at_end.iter().zip(offsets_at(next_to_last)?).map(|(end, before)| end - before).collect();
    let seam = norm(at_end.iter().copied());

    // Some exporters leave out a cycle's repeated frame. Then the step from the end round to the
    // start is like the steps on either side of it.
    let surprise = (0..at_end.len()).map(|i| at_end[i] + first_step[i].midpoint(last_step[i]));
    if norm(surprise) <= 0.6 * seam {
        return Ok(Seam::Closed);
    }

    // Others resample a cycle off its keys, which leaves a seam that is lost in the motion round it.
    let step = norm(first_step).max(norm(last_step));
    let is_lost = longest(&at_end) <= NEARLY_SAME_POSE.min(movement / 4.0) && seam <= 2.5 * step;
    Ok(if is_lost { Seam::Closed } else { open })
}

fn longest(offsets: &[Vec3A]) -> f32 {
    offsets.iter().map(|offset| offset.length()).fold(0.0, f32::max)
}

fn norm(offsets: impl IntoIterator<Item = Vec3A>) -> f32 {
    offsets.into_iter().map(Vec3A::length_squared).sum::<f32>().sqrt()
}
