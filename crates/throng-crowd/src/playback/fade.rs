//! Crossfades: the clips that a unit is leaving, and their weights.

use serde::{Deserialize, Serialize};

use super::Playhead;
use super::blend::{Blend, MAX_BLENDED_CLIPS, keep_heaviest};
use super::clock::ticks_from_seconds;
use super::ramp::Ramp;
use super::timeline::Timelines;
use crate::Crowd;
use crate::error::{Result, check_number};
use crate::models::ModelEntry;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Crossfade {
    /// The clips that leave, each with its share of what the new clip does not take. Few fades
    /// have more than one, so the others lie apart.
    oldest: (Playhead, f32),
    others: Box<[(Playhead, f32)]>,
    /// The new clip's weight.
    pub progress: Ramp,
}

impl Crossfade {
    /// Starts to fade out all that is below a unit's layers.
    #[inline]
    pub fn new(
        blend: &Blend,
        current: &Playhead,
        timelines: &Timelines,
        ticks: u64,
        tick: u64,
    ) -> Self {
        let progress = Ramp::ZERO.towards(1.0, ticks, tick);
        if blend.fade.is_none() && blend.space.is_none() {
            return Self { oldest: (*current, 1.0), others: Box::default(), progress };
        }
        let mut present = blend.inputs(current, tick);
        // A blend space leaves whole.
        keep_heaviest(&mut present, MAX_BLENDED_CLIPS - usize::from(blend.space.is_none()));
        let mut leaving = present.iter().map(|old| (old.to_playhead(timelines, tick), old.weight));
        let oldest = leaving.next().expect("the weights sum to 1");
        Self { oldest, others: leaving.collect(), progress }
    }

    #[inline]
    pub fn leaving(&self) -> impl Iterator<Item = &(Playhead, f32)> {
        std::iter::once(&self.oldest).chain(&self.others)
    }

    pub fn is_sound(&self, entry: &ModelEntry, tick: u64) -> bool {
        self.others.len() < MAX_BLENDED_CLIPS
            && self.leaving().all(|(playhead, _)| playhead.is_sound(entry))
            && are_shares(self.leaving().map(|&(_, share)| share))
            && self.progress.is_sound(tick)
    }

    pub fn playheads_mut(&mut self) -> impl Iterator<Item = &mut Playhead> {
        std::iter::once(&mut self.oldest).chain(&mut self.others).map(|(playhead, _)| playhead)
    }
}

#[inline]
pub(super) fn check_fade(seconds: f32) -> Result<()> {
    check_number("a fade", seconds, 0.0..=f32::MAX.into(), "0 or more seconds")
}

/// Whether weights sum to about 1.
pub(super) fn are_shares(weights: impl Iterator<Item = f32>) -> bool {
    (0.5..1.5)
        .contains(&weights.map(|weight| if weight >= 0.0 { weight } else { f32::NAN }).sum::<f32>())
}

pub(super) fn check_weight(weight: f32) -> Result<()> {
    check_number("a weight", weight, 0.0..=1.0, "from 0 to 1")
}

impl Crowd {
    /// Whether fades blend, or are cuts.
    pub fn fades_enabled(&self) -> bool {
        self.state.fades_enabled
    }

    /// Turns every fade into a cut, or lets them blend again. That takes in those under way, and
    /// those of layers and turned joints.
    pub fn set_fades_enabled(&mut self, enabled: bool) {
        self.state.fades_enabled = enabled;
        if enabled {
            return;
        }
        let tick = self.state.clock.tick;
        for slot in self.state.blends.iter().map(|&(slot, _)| slot).collect::<Vec<usize>>() {
            self.edit_blend(slot, |blend, _| {
                blend.fade = None;
                blend.layers.iter_mut().for_each(|clip| clip.weight.cut());
                blend.turns.iter_mut().for_each(|turn| turn.weight.cut());
                blend.steered.iter_mut().flat_map(|it| it.weights_mut()).for_each(Ramp::cut);
                blend.settle(tick);
            });
        }
    }

    /// Number of units in a crossfade.
    pub fn fading_count(&self) -> usize {
        self.cache.fading_count
    }

    /// The length of a checked fade.
    #[inline]
    pub(super) fn fade_ticks(&self, seconds: f32) -> u64 {
        if self.state.fades_enabled { ticks_from_seconds(seconds.into()) } else { 0 }
    }
}
