//! Moving the crowd through time.

use super::playhead::{State, Stop};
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
        let stop = loop {
            match self.next_stop(slot, tick) {
                Some(stop) if stop.tick <= tick => self.pass(slot, &stop),
                stop => break stop,
            }
        };
        if self.flags[slot].blended {
            self.run_layers(slot, tick);
            self.edit_blend(slot, |blend, _| blend.settle(tick));
        }
        self.next_tick(slot, stop, tick)
    }

    fn pass(&mut self, slot: usize, stop: &Stop) {
        let (entry, unit) = (self.models.at(self.slots.model_of(slot)), self.slots.id(slot));
        let playhead = &mut self.playheads[slot];
        playhead.pass(stop);
        self.events.push_stop(entry, unit, None, playhead, stop);
        if stop.is_end {
            self.playback_changes.mark(slot, &self.epoch);
            if let Some(next) = self.pop_queue(slot) {
                self.start_clip(slot, next, stop.tick);
            }
        }
    }

    /// Sets a unit's timer, and follows its root if need be, after its playback has changed.
    #[inline]
    pub(super) fn reschedule(&mut self, slot: usize, tick: u64) {
        self.timers.set(slot, self.next_tick(slot, self.next_stop(slot, tick), tick));
        self.follow_root(slot, tick);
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
    fn next_tick(&self, slot: usize, stop: Option<Stop>, tick: u64) -> Option<u64> {
        let earlier = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).min();
        let own = earlier(stop.map(|stop| stop.tick), self.playheads[slot].lead_in_end());
        if !self.flags[slot].blended {
            return own;
        }
        earlier(own, self.blend_of(slot).next_tick(&self.entry(slot).timelines, tick))
    }
}
