//! Moving the crowd through time.

use super::playhead::{PlayheadFlags, Stop};
use super::timers::NEVER;
use super::{Clock, Timelines};
use crate::Crowd;
use crate::error::Result;
use crate::flags::UnitBits;
use crate::models::ModelEntry;
use crate::prefetch::prefetch;

/// How many due units ahead a unit's state is asked for, and then the blend that it points to.
const STATE_AHEAD: usize = 16;
const BLEND_AHEAD: usize = 8;

impl Crowd {
    /// Lets `seconds` pass, times the time scale, and gathers that step's [events](Self::events).
    ///
    /// However the same time is cut into steps, the poses and events are the same. A step that could
    /// fire more than [`MAX_STEP_EVENTS`](crate::MAX_STEP_EVENTS) is refused.
    pub fn advance(&mut self, seconds: impl Into<f64>) -> Result<()> {
        let mut clock = self.state.clock.clone();
        clock.advance(seconds.into())?;
        self.check_step(clock.tick - clock.previous_tick)?;
        self.run_step(clock);
        self.state.events.publish(&self.state.models, self.changes.models_version);
        self.move_all_roots();
        Ok(())
    }

    /// Lets `seconds` pass as [`advance`](Self::advance) does, but with no event and no root motion.
    /// It takes no longer for an hour than for a minute, so it suits a game that wakes from sleep.
    pub fn skip_time(&mut self, seconds: impl Into<f64>) -> Result<()> {
        let mut clock = self.state.clock.clone();
        clock.advance(seconds.into())?;
        let mute = |entry: &mut ModelEntry| {
            let clips = &entry.model.data().meta.clips;
            let names = clips.iter().flat_map(|clip| &clip.events).map(|event| event.name.clone());
            let silent = Timelines::new(clips, &names.collect());
            std::mem::replace(&mut entry.cache.timelines, silent)
        };
        let heard = Vec::from_iter(self.state.models.entries.iter_mut().flatten().map(mute));
        self.cache.is_skipping = true;
        self.run_step(clock);
        self.move_all_roots();
        self.cache.is_skipping = false;
        let entries = self.state.models.entries.iter_mut().flatten();
        entries.zip(heard).for_each(|(entry, timelines)| entry.cache.timelines = timelines);
        self.catch_up(None);
        self.state.events = Default::default();
        // There is nothing to draw in between.
        self.state.clock.previous_tick = self.state.clock.tick;
        self.clear_lingering();
        Ok(())
    }

    /// Whether renderers draw the crowd between its last two steps.
    pub fn is_interpolated(&self) -> bool {
        self.state.clock.is_interpolated
    }

    /// Has renderers draw the crowd between its last two steps, for a game with a fixed tick.
    ///
    /// Each [`advance`](Self::advance) is then a tick, and `Renderer::set_tick_share` chooses the
    /// moment. A fade is kept, and counted, until the step after the one in which it ends.
    pub fn set_interpolated(&mut self, is_interpolated: bool) {
        self.state.clock.is_interpolated = is_interpolated;
        if !is_interpolated {
            self.clear_lingering();
        }
    }

    /// Drops what has ended by now, and was kept for the moments before.
    fn clear_lingering(&mut self) {
        let (tick, mut slots) = (self.state.clock.tick, std::mem::take(&mut self.cache.lingering));
        for slot in slots.drain(..).map(|slot| slot as usize) {
            if self.state.flags[slot].blend_index().is_some() {
                self.edit_blend(slot, |blend, _| blend.settle(tick));
            }
            self.changes.mark_playback(slot);
        }
        self.cache.lingering = slots;
    }

    fn run_step(&mut self, clock: Clock) {
        self.clear_lingering();
        self.state.clock = clock;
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
        let Clock { is_interpolated, previous_tick, .. } = self.state.clock;
        let blend_index = self.state.flags[slot].blend_index();
        if let Some(index) = blend_index {
            self.run_layers(index, tick);
            let drawn_from = if is_interpolated { previous_tick } else { tick };
            self.edit_blend(slot, |blend, _| blend.settle(drawn_from));
        }
        if is_interpolated
            && self.may_linger(slot)
            && self.cache.lingering.last() != Some(&(slot as u32))
        {
            self.cache.lingering.push(slot as u32);
        }
        self.next_tick(slot, stop, tick)
    }

    #[inline]
    pub(crate) fn may_linger(&self, slot: usize) -> bool {
        self.state.flags[slot].blend_index().is_some()
            || self.state.playheads[slot].flags.contains(PlayheadFlags::FINISHED)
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
        self.cache.top_speed = self.cache.top_speed.max(self.state.playheads[slot].speed.abs());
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
