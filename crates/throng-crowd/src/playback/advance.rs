//! Moving the crowd through time.

use super::playhead::{PlayheadFlags, Stop};
use super::timers::NEVER;
use crate::Crowd;
use crate::error::Result;
use crate::flags::UnitBits;
use crate::prefetch::prefetch;

/// How many due units ahead a unit's state is asked for, and then the blend that it points to.
const STATE_AHEAD: usize = 16;
const BLEND_AHEAD: usize = 8;

impl Crowd {
    /// Lets `seconds` pass, times the time scale, and gathers that step's [events](Self::events).
    ///
    /// However the same time is cut into steps, the poses and events are the same.
    pub fn advance(&mut self, seconds: impl Into<f64>) -> Result<()> {
        self.state.clock.advance(seconds.into())?;
        let now = self.state.clock.tick;
        let due = self.cache.timers.find_due(now);
        for (place, &slot) in due.iter().enumerate() {
            self.prefetch_due(&due[place..]);
            let slot = slot as usize;
            let mut tick = self.cache.timers.get(slot);
            while tick <= now {
                tick = self.run_due(slot, tick);
            }
            self.cache.timers.set(slot, tick);
        }
        self.cache.timers.settle(due);
        self.state.events.publish(&self.state.models, self.changes.models_version);
        self.move_all_roots();
        Ok(())
    }

    /// Without this, waiting for memory one unit at a time is most of a busy step.
    #[inline(always)]
    fn prefetch_due(&self, due: &[u32]) {
        if let Some(&slot) = due.get(STATE_AHEAD) {
            self.prefetch_playback(slot as usize);
        }
        if let Some(&slot) = due.get(BLEND_AHEAD)
            && let Some(index) = self.state.flags[slot as usize].blend_index()
        {
            prefetch(&self.state.blends[index]);
        }
    }

    /// Lets the cache misses of one unit's arrays overlap.
    #[inline(always)]
    pub(super) fn prefetch_playback(&self, slot: usize) {
        if let Some(generation) = self.state.slots.generations.get(slot) {
            prefetch(generation);
            prefetch(&self.state.playheads[slot]);
            prefetch(&self.state.flags[slot]);
            self.cache.timers.prefetch(slot);
        }
    }

    /// Does all that is due for one unit at `tick`, and returns when it is next needed.
    #[inline]
    fn run_due(&mut self, slot: usize, tick: u64) -> u64 {
        self.move_root(slot, tick);
        if self.state.playheads[slot].lead_in_end().is_some_and(|end| end <= tick) {
            self.state.playheads[slot].flags.remove(PlayheadFlags::LEAD_IN);
            self.changes.mark_playback(slot);
        }
        let stop = loop {
            match self.next_stop(slot, tick) {
                Some(stop) if stop.tick <= tick => self.pass(slot, &stop),
                stop => break stop,
            }
        };
        if let Some(index) = self.state.flags[slot].blend_index() {
            self.run_layers(index, tick);
            self.edit_blend(slot, |blend, _| blend.settle(tick));
        }
        self.next_tick(slot, stop, tick)
    }

    #[inline]
    fn pass(&mut self, slot: usize, stop: &Stop) {
        let (entry, unit) =
            (self.state.models.at(self.state.slots.model_of(slot)), self.state.slots.id(slot));
        let playhead = &mut self.state.playheads[slot];
        playhead.pass(stop);
        self.state.events.push_stop(entry, unit, None, playhead, stop);
        if stop.is_end {
            self.changes.mark_playback(slot);
            if let Some(next) = self.pop_queue(slot) {
                self.start_clip(slot, next, stop.tick);
            }
        }
    }

    /// Sets a unit's timer, and follows its root if need be, after its playback has changed.
    #[inline]
    pub(super) fn reschedule(&mut self, slot: usize, tick: u64) {
        self.cache.timers.set(slot, self.next_tick(slot, self.next_stop(slot, tick), tick));
        self.follow_root(slot, tick);
        self.mark_blend(slot);
    }

    #[inline(always)]
    fn next_stop(&self, slot: usize, tick: u64) -> Option<Stop> {
        let playhead = &self.state.playheads[slot];
        playhead.next_stop(
            playhead.timeline(&self.entry(slot).cache.timelines),
            self.state.flags[slot].is(UnitBits::QUEUED),
            tick,
        )
    }

    #[inline]
    fn next_tick(&self, slot: usize, stop: Option<Stop>, tick: u64) -> u64 {
        let lead_in_end = self.state.playheads[slot].lead_in_end().unwrap_or(NEVER);
        let own = stop.map_or(NEVER, |stop| stop.tick).min(lead_in_end);
        self.state.flags[slot].blend_index().map_or(own, |index| {
            own.min(self.state.blends[index].1.next_tick(&self.entry(slot).cache.timelines, tick))
        })
    }
}
