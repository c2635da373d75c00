//! Puts saved playback back into a crowd, after checking that the crowd's own calls could have made it.

use std::collections::VecDeque;

use super::{Blend, MAX_LAYERS, MAX_TURNS, Playhead, ResolvedPlay};
use crate::Crowd;
use crate::flags::UnitBits;

impl Crowd {
    /// Each of these is for a living slot, and gives none if what was saved is not sound.
    #[inline]
    pub(crate) fn restore_playhead(
        &mut self,
        slot: usize,
        playhead: Playhead,
        timer: u64,
    ) -> Option<()> {
        let (entry, tick) = (self.entry(slot), self.state.clock.tick);
        let is_sound =
            playhead.is_sound(entry) && playhead.is_caught_up(&entry.cache.timelines, false, tick);
        self.state.playheads[slot] = is_sound.then_some(playhead)?;
        self.cache.timers.set(slot, timer.max(tick));
        self.cache.top_speed = self.cache.top_speed.max(playhead.speed.abs());
        Some(())
    }

    pub(crate) fn restore_queue(
        &mut self,
        slot: usize,
        queue: VecDeque<ResolvedPlay>,
    ) -> Option<()> {
        let (entry, tick) = (self.entry(slot), self.state.clock.tick);
        let is_sound = queue.iter().all(|next| next.is_sound(entry))
            && self.state.playheads[slot].is_caught_up(&entry.cache.timelines, true, tick);
        let speeds =
            queue.iter().filter(|_| is_sound).map(|next| next.playhead(entry, 0).speed.abs());
        self.cache.top_speed = speeds.reduce(f32::max)?.max(self.cache.top_speed);
        self.state.flags[slot].bits.insert(UnitBits::QUEUED);
        self.state.queues.insert(slot, queue);
        Some(())
    }

    pub(crate) fn restore_blend(&mut self, slot: usize, mut blend: Blend) -> Option<()> {
        let (entry, tick) = (self.entry(slot), self.state.clock.tick);
        let staying = blend.layers.iter().filter(|clip| !clip.is_leaving);
        let is_sound = blend.fade.as_ref().is_none_or(|fade| fade.is_sound(entry, tick))
            && blend.space.as_ref().is_none_or(|space| space.is_sound(entry))
            && blend.layers.len() <= MAX_LAYERS
            && blend.layers.iter().all(|clip| clip.is_sound(entry, tick))
            && staying.is_sorted_by(|a, b| a.layer < b.layer)
            && blend.turns.len() <= MAX_TURNS;
        is_sound.then_some(())?;
        for turn in &mut blend.turns {
            *turn = turn.restored(entry, tick)?;
        }
        blend.steered.iter_mut().try_for_each(|steered| steered.restore(entry, tick))?;
        for clip in &mut blend.layers {
            let mask = self.entry(slot).masks.keys().nth(clip.mask as usize)?;
            self.fit_layer_clip(slot, clip, mask);
            self.cache.top_speed = self.cache.top_speed.max(clip.playhead.speed.abs());
        }
        self.edit_blend(slot, |held, _| *held = blend);
        Some(())
    }
}
