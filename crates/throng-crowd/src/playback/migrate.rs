//! Moving a unit's playback to the model that has replaced its own.

use super::Playhead;
use super::blend::Blend;
use super::playhead::PlayheadFlags;
use crate::Crowd;
use crate::models::ModelEntry;

impl Playhead {
    /// At the same share of a lap in the clip of the same name, if `new` has one.
    pub(super) fn migrated(self, old: &ModelEntry, new: &ModelEntry, tick: u64) -> Option<Self> {
        let clip = new.clip_index(old.clip_id(self.clip)?).ok()?;
        let timeline = new.cache.timelines.get(clip, self.mode);
        Some(self.on_clip(self.timeline(&old.cache.timelines), clip, timeline, 0, tick))
    }
}

impl Crowd {
    pub(crate) fn migrate_playback(&mut self, slot: usize, old: &ModelEntry) {
        let frozen = self.take_frozen(slot);
        let Blend { mut space, layers, turns, steered, .. } = self.take_blend(slot);
        let layers = layers.into_iter().filter_map(|clip| self.migrate_layer(slot, clip, old));
        let layers = layers.collect();

        let (new, tick) =
            (self.state.models.at(self.state.slots.model_of(slot)), self.state.clock.tick);
        let turns = turns.into_iter().filter_map(|turn| turn.migrated(old, new)).collect();
        let steered = steered.and_then(|steered| steered.migrated(old, new));
        let frozen = frozen.map(|frozen| frozen.migrated(old, new));
        let playhead = &mut self.state.playheads[slot];
        let carried = playhead.migrated(old, new, tick);
        let mut at_rest = Playhead::REST;
        at_rest.flags = playhead.flags & PlayheadFlags::PAUSED;
        *playhead = carried.unwrap_or(at_rest);
        if let Some(broken) = space.take_if(|space| !space.move_to(new)) {
            playhead.set_speed(playhead.timeline(&new.cache.timelines), broken.speed, tick);
        }

        let queue_goes_on = self.state.queues.get_mut(&slot).is_some_and(|queue| {
            queue.retain_mut(|next| next.move_to(new));
            carried.is_some() && !queue.is_empty()
        });
        if !queue_goes_on {
            self.clear_queue(slot);
        }
        self.edit_blend(slot, |blend, _| {
            *blend = Blend { fade: None, space, layers, turns, steered }
        });
        if let Some(frozen) = frozen {
            self.put_frozen(slot, frozen.into());
        }
        self.edit_space(slot, |_, _| {});
        self.changes.mark_playback(slot);
        self.reschedule(slot, tick);
    }
}
