//! Refuses a step that would fire too many events, before it has changed anything.

use super::{MAX_LAYERS, Playhead};
use crate::Crowd;
use crate::error::{CrowdError, Result};

/// Most events in one step, or 16 for each unit if that is more.
pub const MAX_STEP_EVENTS: usize = 1 << 24;
const EVENTS_PER_UNIT: usize = 16;

impl Crowd {
    pub(super) fn check_step(&self, ticks: u64) -> Result<()> {
        let limit = MAX_STEP_EVENTS.max(self.len().saturating_mul(EVENTS_PER_UNIT));
        let entries = self.state.models.entries.iter().flatten();
        let of_clip =
            entries.map(|entry| entry.cache.timelines.most_events(self.cache.top_speed, ticks));
        let clips = self.len() + self.state.blends.len() * MAX_LAYERS + self.state.queues.len();
        // Root motion that is summed in pieces takes as long as events do.
        let rough =
            of_clip.fold(0.0, f64::max) * clips as f64 + self.most_root_pieces(ticks, false);
        if rough <= limit as f64 {
            return Ok(());
        }
        let mut most = self.most_root_pieces(ticks, true);
        let end_tick = self.state.clock.tick + ticks;
        for slot in self.state.slots.iter(None).filter(|&it| self.cache.timers.get(it) <= end_tick)
        {
            most += self.most_events(slot, ticks);
            if most > limit as f64 {
                break;
            }
        }
        if most > limit as f64 { Err(CrowdError::StepTooLong { limit }) } else { Ok(()) }
    }

    fn most_events(&self, slot: usize, ticks: u64) -> f64 {
        let entry = self.entry(slot);
        let most = |playhead: &Playhead| playhead.most_events(&entry.cache.timelines, ticks);
        let layers = self.blend_of(slot).layers.iter().map(|clip| most(&clip.playhead));
        // A clip that others wait for plays one lap.
        let last = self.state.queues.get(&slot).and_then(|queue| queue.back());
        let last = last.map_or(self.state.playheads[slot], |last| last.playhead(entry, 0));
        most(&last) + layers.sum::<f64>()
    }
}
