//! Crossfades: the clips that a unit is leaving, and their weights.

use arrayvec::ArrayVec;

use super::{Playhead, Timelines};
use crate::Crowd;

/// Most clips in one unit's pose.
pub const MAX_BLENDED_CLIPS: usize = 4;

/// One clip's share of a pose.
#[derive(Clone, Copy, Debug)]
pub struct ClipSample {
    /// Index of the clip, or [`super::REST_CLIP`].
    pub clip: u16,
    /// Clip time.
    pub seconds: f32,
    /// The weights of a pose sum to 1.
    pub weight: f32,
}

#[derive(Clone)]
pub(crate) struct Fade {
    /// Each with its share of what the new clip leaves.
    leaving: ArrayVec<(Playhead, f32), { MAX_BLENDED_CLIPS - 1 }>,
    start_tick: u64,
    ticks: u64,
    paused_at_tick: Option<u64>,
}

impl Fade {
    /// The new clip's weight.
    #[inline]
    pub(super) fn progress(&self, tick: u64) -> f32 {
        let elapsed = self.paused_at_tick.unwrap_or(tick) - self.start_tick;
        (elapsed as f32 / self.ticks as f32).min(1.0)
    }

    pub(super) fn end_tick(&self) -> Option<u64> {
        self.paused_at_tick.is_none().then_some(self.start_tick + self.ticks)
    }

    pub(super) fn set_paused(&mut self, timelines: &Timelines, paused: bool, tick: u64) {
        if paused == self.paused_at_tick.is_some() {
            return;
        }
        self.start_tick += tick - self.paused_at_tick.unwrap_or(tick);
        self.paused_at_tick = paused.then_some(tick);
        for (playhead, _) in &mut self.leaving {
            playhead.set_paused(playhead.timeline(timelines), paused, tick);
        }
    }
}

/// The playheads in a pose at `tick`, oldest first, with their weights.
#[inline]
pub(super) fn weighted<'a>(
    current: &'a Playhead,
    fade: Option<&'a Fade>,
    tick: u64,
) -> impl Iterator<Item = (&'a Playhead, f32)> {
    let progress = fade.map_or(1.0, |fade| fade.progress(tick));
    let leaving = fade.map_or(&[][..], |fade| &fade.leaving);
    leaving
        .iter()
        .map(move |(playhead, share)| (playhead, share * (1.0 - progress)))
        .chain([(current, progress)])
}

impl Crowd {
    /// Whether fades blend, or are cuts.
    pub fn fades_enabled(&self) -> bool {
        self.fades_enabled
    }

    /// Turns every fade into a cut, those under way too, or lets them blend again.
    pub fn set_fades_enabled(&mut self, enabled: bool) {
        self.fades_enabled = enabled;
        while !enabled && let Some((&slot, _)) = self.fades.last() {
            self.end_fade(slot);
        }
    }

    /// Number of units in a fade.
    pub fn fading_count(&self) -> usize {
        self.fades.len()
    }

    #[inline]
    pub(super) fn fade_of(&self, slot: usize) -> Option<&Fade> {
        self.flags[slot].fading.then(|| &self.fades[&slot])
    }

    /// The clips in a unit's pose now.
    pub(crate) fn mix(&self, slot: usize) -> ArrayVec<ClipSample, MAX_BLENDED_CLIPS> {
        self.mix_with(slot, self.fade_of(slot))
    }

    #[inline]
    pub(crate) fn mix_with(
        &self,
        slot: usize,
        fade: Option<&Fade>,
    ) -> ArrayVec<ClipSample, MAX_BLENDED_CLIPS> {
        let (timelines, tick) = (&self.entry(slot).timelines, self.clock.tick);
        weighted(&self.playheads[slot], fade, tick)
            .map(|(playhead, weight)| {
                let seconds = playhead.seconds(playhead.timeline(timelines), tick);
                ClipSample { clip: playhead.clip, seconds, weight }
            })
            .collect()
    }

    /// Starts to fade out all that is in a unit's pose, before its playhead is replaced.
    pub(super) fn begin_fade(&mut self, slot: usize, ticks: u64, tick: u64) {
        if ticks == 0 || !self.fades_enabled {
            return self.end_fade(slot);
        }
        let mut present: ArrayVec<(Playhead, f32), MAX_BLENDED_CLIPS> =
            weighted(&self.playheads[slot], self.fade_of(slot), tick)
                .filter(|&(_, weight)| weight > 0.0)
                .map(|(&playhead, weight)| (playhead, weight))
                .collect();
        if present.is_full() {
            let lightest =
                (0..present.len()).min_by(|&a, &b| present[a].1.total_cmp(&present[b].1));
            present.remove(lightest.expect("it is full"));
        }
        let total: f32 = present.iter().map(|(_, weight)| weight).sum();
        let leaving =
            present.into_iter().map(|(playhead, weight)| (playhead, weight / total)).collect();
        self.fades.insert(slot, Fade { leaving, start_tick: tick, ticks, paused_at_tick: None });
        self.flags[slot].fading = true;
    }

    #[inline]
    pub(crate) fn end_fade(&mut self, slot: usize) {
        if std::mem::take(&mut self.flags[slot].fading) {
            self.fades.swap_remove(&slot);
            self.playback_changes.mark(slot, &self.epoch);
        }
    }
}
