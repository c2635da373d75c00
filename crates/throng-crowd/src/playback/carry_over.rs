//! Moving a unit's playback to the model that has replaced its own.

use super::Playhead;
use super::blend::Blend;
use super::playhead::State;
use crate::Crowd;
use crate::models::ModelEntry;

impl Playhead {
    /// At the same share of a lap in the clip of the same name, if `new` has one.
    pub(super) fn carried_over(
        self,
        old: &ModelEntry,
        new: &ModelEntry,
        tick: u64,
    ) -> Option<Self> {
        let clip = new.clip_index(old.clip_id(self.clip)?).ok()?;
        let timeline = new.timelines.get(clip, self.mode);
        Some(self.on_clip(self.timeline(&old.timelines), clip, timeline, 0, tick))
    }
}

impl Crowd {
    pub(crate) fn carry_playback_over(&mut self, slot: usize, old: &ModelEntry) {
        let Blend { mut space, layers, turns, .. } = self.take_blend(slot);
        let layers = layers.into_iter().filter_map(|clip| self.carry_layer_over(slot, clip, old));
        let layers = layers.collect();

        let (new, tick) = (self.models.at(self.slots.model_of(slot)), self.clock.tick);
        let turns = turns.into_iter().filter_map(|turn| turn.carried_over(old, new)).collect();
        let playhead = &mut self.playheads[slot];
        let carried = playhead.carried_over(old, new, tick);
        let mut at_rest = Playhead::REST;
        at_rest.state = playhead.state & State::PAUSED;
        *playhead = carried.unwrap_or(at_rest);
        if let Some(broken) = space.take_if(|space| !space.move_to(new)) {
            playhead.set_speed(playhead.timeline(&new.timelines), broken.speed, tick);
        }

        let queue_goes_on = self.queues.get_mut(&slot).is_some_and(|queue| {
            queue.retain_mut(|next| next.move_to(new));
            carried.is_some() && !queue.is_empty()
        });
        if !queue_goes_on {
            self.clear_queue(slot);
        }
        self.edit_blend(slot, |blend, _| *blend = Blend { fade: None, space, layers, turns });
        self.steer_space(slot, |_, _| {});
        self.playback_changes.mark(slot, &self.epoch);
        self.reschedule(slot, tick);
    }
}
