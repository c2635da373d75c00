//! Moving the crowd through time.

use super::playhead::{State, Stop};
use super::{Fade, PlayMode};
use crate::Crowd;
use crate::error::Result;

impl Crowd {
    /// Lets `seconds` pass, times the time scale, and gathers that step's [events](Self::events).
    ///
    /// However the same time is cut into steps, the poses and events are the same.
    pub fn advance(&mut self, seconds: impl Into<f64>) -> Result<()> {
        self.clock.advance(seconds.into())?;
        let now = self.clock.tick;
        self.events.clear();
        for (slot, mut tick) in self.timers.take_due(now) {
            loop {
                match self.run_due(slot, tick) {
                    Some(next) if next <= now => tick = next,
                    next => break self.timers.set(slot, next),
                }
            }
        }
        self.events.sort();
        self.move_all_roots();
        Ok(())
    }

    /// Does all that is due for one unit at `tick`, and returns when it is next needed.
    fn run_due(&mut self, slot: usize, tick: u64) -> Option<u64> {
        self.move_root(slot, tick);
        if self.playheads[slot].lead_in_end().is_some_and(|end| end <= tick) {
            self.playheads[slot].state.remove(State::LEAD_IN);
            self.playback_changes.mark(slot, &self.epoch);
        }
        if self.fade_of(slot).and_then(Fade::end_tick).is_some_and(|end| end <= tick) {
            self.end_fade(slot);
        }
        loop {
            match self.next_stop(slot, tick) {
                Some(stop) if stop.tick <= tick => self.pass(slot, &stop),
                stop => return self.next_tick(slot, stop),
            }
        }
    }

    fn pass(&mut self, slot: usize, stop: &Stop) {
        let (entry, unit) = (self.models.at(self.slots.model_of(slot)), self.slots.id(slot));
        let playhead = &mut self.playheads[slot];
        playhead.pass(stop);
        let timeline = playhead.timeline(&entry.timelines);
        let clip_seconds = timeline.seconds_at(stop.position) as f32;
        for mark in timeline.marks_at(stop.position) {
            self.events.push(entry, unit, playhead.clip, Some(mark.event), clip_seconds, stop.tick);
        }
        if !stop.is_end {
            return;
        }
        if playhead.mode == PlayMode::Once {
            self.events.push(entry, unit, playhead.clip, None, clip_seconds, stop.tick);
            self.playback_changes.mark(slot, &self.epoch);
        }
        if let Some(next) = self.pop_queue(slot) {
            self.start_clip(slot, &next, stop.tick);
        }
    }

    /// Sets a unit's timer after its playback has changed at `tick`.
    #[inline]
    pub(super) fn schedule(&mut self, slot: usize, tick: u64) {
        self.timers.set(slot, self.next_tick(slot, self.next_stop(slot, tick)));
    }

    #[inline]
    fn next_stop(&self, slot: usize, tick: u64) -> Option<Stop> {
        let playhead = &self.playheads[slot];
        playhead.next_stop(
            playhead.timeline(&self.entry(slot).timelines),
            self.flags[slot].queued,
            tick,
        )
    }

    #[inline]
    fn next_tick(&self, slot: usize, stop: Option<Stop>) -> Option<u64> {
        let fade_end = self.fade_of(slot).and_then(Fade::end_tick);
        [stop.map(|stop| stop.tick), fade_end, self.playheads[slot].lead_in_end()]
            .into_iter()
            .flatten()
            .min()
    }
}
