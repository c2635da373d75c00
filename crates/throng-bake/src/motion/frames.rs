//! Chooses a clip's frames by the error that blending them leaves.
//!
//! The source is smooth between its keys, so it is sampled there until straight lines between
//! samples follow it closely. Frames are some of those samples, and blending frames is linear too,
//! so the error at any time is at most that at the samples plus their slack.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::sample::{Pose, Sample, Sampler};
use crate::curve::{Moment, furthest_fit, midpoint, share_between, sorted_times};
use crate::error::{Checked, ensure};
use crate::limits::MAX_MATRICES;

/// The share of the budget that frames may use on the probes; other vertices may do a little worse.
const TARGET: f32 = 0.94;
/// Intervals are halved until they bend by less than this share of the budget.
const SAMPLE_BEND: f32 = 0.2;
const MOST_HALVINGS: u32 = 8;
/// A long interval is cut into pieces first, so that a wave in it cannot hide from its midpoint.
const PIECES_PER_SECOND: f32 = 12.0;
const MOST_PIECES: f32 = 16.0;
/// Blending may miss this share of a clip's own movement, so that quiet breathing survives.
const MOVEMENT_SHARE: f32 = 0.1;
/// A jump smaller than this share of the budget is noise, and needs no frames.
const LEAST_JUMP: f32 = 0.02;
/// Probe positions held at once. A long clip is worked through in windows.
const WINDOW_POINTS: usize = 1 << 20;

pub(super) struct Frames {
    pub poses: Vec<Pose>,
    /// The worst sample between each frame and the next.
    pub worst: Vec<ErrorSample>,
}

/// A sample's error on the probe vertices.
#[derive(Clone, Copy)]
pub(super) struct ErrorSample {
    /// In model units, slack included.
    pub error: f32,
    pub slack: f32,
    pub moment: Moment,
    pub frames: [usize; 2],
    /// How far the sample is from the first frame to the second.
    pub share: f64,
}

/// Chooses frames that keep within `budget` model units, or those of the clip's fixed rate.
///
/// `matrix_count` is what the clips finished so far hold.
pub(super) fn choose(
    sampler: &Sampler<'_>,
    budget: f32,
    matrix_count: &AtomicUsize,
) -> Checked<Frames> {
    let clip = sampler.clip;
    let within = |seconds: &f32| (clip.start..=clip.end).contains(seconds);
    let jumps = clip.jumps();
    let grid = clip.fps.map_or(Vec::new(), |fps| grid(clip.start, clip.end, fps));
    let stops = clip.key_times().filter(within).chain([clip.start, clip.end]);
    let stops = sorted_times(stops.chain(grid.iter().copied()));
    check_matrix_count(grid.len() * sampler.rig.stored_bone_count)?;
    let has =
        |times: &[f32], seconds: f32| times.binary_search_by(|x| x.total_cmp(&seconds)).is_ok();

    let first = sampler.sample(Moment::just_before(clip.start))?;
    let window_size = (WINDOW_POINTS / first.exact.len().max(1)).max(64);
    let mut selector = FrameSelector::new(sampler, budget, first);
    for seconds in stops {
        if seconds > clip.start {
            selector.advance_to(seconds)?;
        }
        if has(&jumps, seconds) {
            selector.jump(seconds)?;
        }
        if has(&grid, seconds) || (clip.fps.is_none() && selector.window.len() >= window_size) {
            selector.flush();
            let own = selector.frames.poses.len() * sampler.rig.stored_bone_count;
            check_matrix_count(matrix_count.load(Ordering::Relaxed) + own)?;
        }
    }
    selector.flush();
    Ok(selector.frames)
}

pub(super) fn check_matrix_count(count: usize) -> Checked<()> {
    ensure!(
        count <= MAX_MATRICES,
        TooLarge,
        "its clips need over {MAX_MATRICES} bone matrices; allow more error, or bake fewer frames or clips"
    );
    Ok(())
}

/// The whole multiples of a frame's length that lie clearly between two times.
fn grid(start: f32, end: f32, fps: f32) -> Vec<f32> {
    let (fps, margin) = (f64::from(fps), 0.01);
    let first = (f64::from(start) * fps + margin).ceil() as i64;
    let last = (f64::from(end) * fps - margin).floor() as i64;
    (first..=last).map(|frame| (frame as f64 / fps) as f32).collect()
}

struct FrameSelector<'a> {
    sampler: &'a Sampler<'a>,
    budget: f32,
    /// Samples in order of time. The first is the latest frame.
    window: Vec<Sample>,
    frames: Frames,
}

impl<'a> FrameSelector<'a> {
    fn new(sampler: &'a Sampler<'a>, budget: f32, first: Sample) -> Self {
        let frames = Frames { poses: vec![first.pose.clone()], worst: Vec::new() };
        let mut selector = Self { sampler, budget, window: vec![first], frames };
        selector.record_worst(0, 0);
        selector
    }

    fn latest(&self) -> &Sample {
        &self.window[self.window.len() - 1]
    }

    /// Samples a smooth stretch, up to but not past any jump at its end.
    fn advance_to(&mut self, end: f32) -> Checked<()> {
        let start = self.latest().pose.moment.seconds;
        let pieces = ((end - start) * PIECES_PER_SECOND).ceil().min(MOST_PIECES);
        for piece in 1..pieces as u32 {
            let seconds = start + (end - start) * (piece as f32 / pieces);
            self.halve_to(self.sampler.sample(Moment::at(seconds))?, 0)?;
        }
        self.halve_to(self.sampler.sample(Moment::just_before(end))?, 0)
    }

    fn halve_to(&mut self, mut end: Sample, halvings: u32) -> Checked<()> {
        let [from, to] = [self.latest(), &end].map(|sample| sample.pose.moment.seconds);
        if let Some(seconds) = midpoint(from, to) {
            let mut middle = self.sampler.sample(Moment::at(seconds))?;
            let bend = middle.bend([self.latest(), &end], share_between(from, to, seconds));
            if bend > SAMPLE_BEND * self.budget && halvings < MOST_HALVINGS {
                self.halve_to(middle, halvings + 1)?;
                return self.halve_to(end, halvings + 1);
            }
            // Each half of a parabola bends a quarter as much as the whole.
            for sample in self.window.last_mut().into_iter().chain([&mut middle, &mut end]) {
                sample.slack = sample.slack.max(bend / 4.0);
            }
            self.window.push(middle);
        }
        self.window.push(end);
        Ok(())
    }

    fn jump(&mut self, seconds: f32) -> Checked<()> {
        let after = self.sampler.sample(Moment::at(seconds))?;
        let shows = after.gap(self.latest()) > LEAST_JUMP * self.budget;
        if shows {
            self.flush();
        }
        self.window.push(after);
        if shows {
            self.flush();
        }
        Ok(())
    }

    /// Chooses frames among the samples, ending with the latest.
    fn flush(&mut self) {
        let last = self.window.len() - 1;
        let movement =
            self.window.iter().map(|sample| sample.gap(&self.window[0])).fold(0.0, f32::max);
        let most_bend = (MOVEMENT_SHARE * movement).max(self.budget / 8.0).min(self.budget);
        let mut from = 0;
        while from < last {
            let to = match self.sampler.clip.fps {
                Some(_) => last,
                None => furthest_fit(from, last, |to| {
                    (from + 1..to).all(|i| self.fits(from, to, i, most_bend))
                }),
            };
            self.frames.poses.push(self.window[to].pose.clone());
            self.record_worst(from, to);
            from = to;
        }
        self.window.drain(..last);
    }

    /// Whether one sample can be left to a blend of two others.
    fn fits(&self, from: usize, to: usize, index: usize, most_bend: f32) -> bool {
        let (ends, sample) = ([&self.window[from], &self.window[to]], &self.window[index]);
        let (share, count) = (self.share(from, to, index), sample.stored.len());
        let (bend, target) = (sample.bend(ends, share), TARGET * self.budget);
        if bend > most_bend {
            return false;
        }
        // Where rounding or lost weights use up the budget, more frames would win nothing back.
        let is_hopeless = || sample.error([sample; 2], 0.0, count) > self.budget;
        sample.error(ends, share, count) + sample.slack <= target
            || bend <= 0.02 * self.budget
            || (bend <= 0.5 * self.budget && is_hopeless())
    }

    fn share(&self, from: usize, to: usize, index: usize) -> f64 {
        let seconds = |index: usize| self.window[index].pose.moment.seconds;
        if index == to { 1.0 } else { share_between(seconds(from), seconds(to), seconds(index)) }
    }

    /// Notes the worst sample between the two latest frames, which are these samples.
    fn record_worst(&mut self, from: usize, to: usize) {
        let latest = self.frames.poses.len() - 1;
        let error_at = |index: usize| {
            let (sample, share) = (&self.window[index], self.share(from, to, index));
            let ends = [&self.window[from], &self.window[to]];
            ErrorSample {
                error: sample.error(ends, share, self.sampler.probes.vertices.len()) + sample.slack,
                slack: sample.slack,
                moment: sample.pose.moment,
                frames: [latest.saturating_sub(1), latest],
                share,
            }
        };
        let worst = (from..=to).map(error_at).max_by(|a, b| a.error.total_cmp(&b.error));
        self.frames.worst.extend(worst);
    }
}
