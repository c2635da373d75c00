//! Tells the caller how far a bake has got.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// How far a bake has got. See [`BakeOptions::on_progress`](crate::BakeOptions::on_progress).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    stage: Stage,
    fraction: f32,
}

/// What a bake is working on. It prints as a word for a progress bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Reading and checking the files.
    Reading,
    /// Decoding and resizing images.
    Textures,
    /// Choosing each clip's frames.
    Clips,
    /// Building and measuring levels of detail.
    Levels,
}

impl Progress {
    /// What the bake is working on.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// An estimate of the share of the whole bake that is done, from 0 to 1. It never falls.
    pub fn fraction(&self) -> f32 {
        self.fraction
    }
}

impl Stage {
    /// Where it lies in the time that a typical character takes.
    fn span(self) -> Range<f32> {
        match self {
            Self::Reading => 0.0..0.03,
            Self::Textures => 0.03..0.1,
            Self::Clips => 0.1..0.3,
            Self::Levels => 0.3..1.0,
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Reading => "reading",
            Self::Textures => "textures",
            Self::Clips => "clips",
            Self::Levels => "levels",
        })
    }
}

#[derive(Clone)]
pub(crate) struct Callback(pub Arc<dyn Fn(Progress) + Send + Sync>);

impl fmt::Debug for Callback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Callback")
    }
}

/// The progress of one bake.
#[derive(Default)]
pub(crate) struct Reporter {
    callback: Option<Callback>,
    reported: Mutex<f32>,
}

/// A stretch of a stage, in steps that any thread may finish.
pub(crate) struct Steps<'a> {
    reporter: &'a Reporter,
    stage: Stage,
    shares: Range<f32>,
    count: usize,
    done: AtomicUsize,
}

impl Reporter {
    pub fn new(callback: Option<Callback>) -> Self {
        Self { callback, ..Self::default() }
    }

    /// Says that `share` of a stage is done.
    pub fn report(&self, stage: Stage, share: f32) {
        let Some(Callback(callback)) = &self.callback else { return };
        // Held through the call, so that reports from several threads arrive in order.
        let mut reported = self.reported.lock().unwrap_or_else(PoisonError::into_inner);
        *reported = reported.max(between(&stage.span(), share));
        callback(Progress { stage, fraction: *reported });
    }

    /// Starts `count` steps that take a stage from one of these shares to the other.
    pub fn begin(&self, stage: Stage, shares: Range<f32>, count: usize) -> Steps<'_> {
        self.report(stage, shares.start);
        Steps { reporter: self, stage, shares, count, done: AtomicUsize::new(0) }
    }
}

impl Steps<'_> {
    pub fn advance(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        self.reporter.report(self.stage, between(&self.shares, done as f32 / self.count as f32));
    }
}

fn between(range: &Range<f32>, share: f32) -> f32 {
    (range.start * (1.0 - share) + range.end * share).min(range.end)
}
