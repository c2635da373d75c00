//! Starting, steering and asking about playback.

use super::fade::Crossfade;
use super::play::check_speed;
use super::playhead::PlayheadFlags;
use super::timeline::Timeline;
use super::{Play, PlayMode, Playhead, REST_CLIP, ResolvedPlay};
use crate::error::{Result, check_number};
use crate::flags::UnitBits;
use crate::models::ModelEntry;
use crate::{ClipId, Crowd, UnitId};

/// What a unit is playing. In a fade, this is the clip that it fades to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// The clip, or none in the rest pose. Of a blend space, the heaviest.
    pub clip: Option<ClipId>,
    /// Clip time in seconds.
    pub clip_time: f32,
    /// Clip time as a share of the duration, from 0 to 1.
    pub share: f32,
    /// How many times as fast it plays; backwards if negative.
    pub speed: f32,
    /// What the clip does at its end.
    pub mode: PlayMode,
    /// Whether the unit is paused.
    pub paused: bool,
    /// Whether a clip played once has reached its end.
    pub finished: bool,
    /// The clip's weight in the pose: below 1 during a fade.
    pub weight: f32,
    /// Clips that wait their turn.
    pub queued: usize,
}

impl Playback {
    pub(super) fn new(entry: &ModelEntry, playhead: &Playhead, weight: f32, tick: u64) -> Self {
        let timeline = playhead.timeline(&entry.cache.timelines);
        let time = playhead.seconds(timeline, tick);
        let duration = (timeline.from_seconds + timeline.lap_seconds) as f32;
        let finished = playhead.flags.contains(PlayheadFlags::FINISHED);
        Self {
            clip: entry.clip_id(playhead.clip),
            clip_time: time,
            share: if duration > 0.0 { time / duration } else { f32::from(finished) },
            speed: playhead.speed,
            mode: playhead.mode,
            paused: playhead.flags.contains(PlayheadFlags::PAUSED),
            finished,
            weight,
            queued: 0,
        }
    }
}

/// The time to seek to.
pub(super) fn check_clip_time(seconds: f32) -> Result<f64> {
    check_number("a clip time", seconds, f32::MIN.into()..=f32::MAX.into(), "finite")?;
    Ok(seconds.max(0.0).into())
}

impl Crowd {
    /// Plays a clip now. This empties the unit's queue and ends its pause; its layers play on.
    pub fn play<'a>(&mut self, unit: UnitId, play: impl Into<Play<'a>>) -> Result<()> {
        self.prefetch_playback(unit.index());
        let slot = self.state.slots.slot(unit)?;
        let start = play.into().resolve(self.entry(slot))?;
        self.clear_queue(slot);
        self.set_paused(slot, false);
        self.start_clip(slot, start, self.state.clock.tick);
        Ok(())
    }

    /// Fades to a clip over `seconds`: short for [`play`](Self::play) with [`Play::fade`].
    pub fn crossfade<'a>(
        &mut self,
        unit: UnitId,
        play: impl Into<Play<'a>>,
        seconds: f32,
    ) -> Result<()> {
        self.play(unit, play.into().fade(seconds))
    }

    /// Plays a clip after the present one and those already queued.
    ///
    /// A loop gives way at the end of its lap, a ping-pong at the end of its round trip. If the
    /// unit has finished or is in its rest pose, the clip starts now.
    pub fn queue<'a>(&mut self, unit: UnitId, play: impl Into<Play<'a>>) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        let next = play.into().resolve(self.entry(slot))?;
        let playhead = &self.state.playheads[slot];
        if playhead.clip == REST_CLIP || playhead.flags.contains(PlayheadFlags::FINISHED) {
            let paused = playhead.flags.contains(PlayheadFlags::PAUSED);
            self.start_clip(slot, next, self.state.clock.tick);
            self.set_paused(slot, paused);
        } else {
            self.state.flags[slot].bits.insert(UnitBits::QUEUED);
            let speed = next.playhead(self.entry(slot), 0).speed.abs();
            self.cache.top_speed = self.cache.top_speed.max(speed);
            self.state.queues.entry(slot).or_default().push_back(next);
            self.edit_playhead(slot, Playhead::catch_up);
        }
        Ok(())
    }

    /// Returns a unit to its rest pose at once, with no queue, layer or pause, and no joint that the
    /// game moves.
    pub fn stop(&mut self, unit: UnitId) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        self.clear_queue(slot);
        self.take_frozen(slot);
        self.take_blend(slot);
        self.edit_playhead(slot, |playhead, _, _| *playhead = Playhead::REST);
        Ok(())
    }

    /// Freezes a unit's clips, fades and layers. Turned joints still follow the game.
    pub fn pause(&mut self, unit: UnitId) -> Result<()> {
        self.set_paused(self.state.slots.slot(unit)?, true);
        Ok(())
    }

    /// Lets a paused unit play on.
    pub fn resume(&mut self, unit: UnitId) -> Result<()> {
        self.set_paused(self.state.slots.slot(unit)?, false);
        Ok(())
    }

    /// Jumps to a clip time, clamped to the clip. Events exactly there fire as it plays on; those
    /// jumped over do not.
    pub fn seek(&mut self, unit: UnitId, seconds: f32) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        let seconds = check_clip_time(seconds)?;
        self.edit_playhead(slot, |playhead, timeline, tick| playhead.seek(timeline, seconds, tick));
        Ok(())
    }

    /// Changes the speed of a unit's clip from here on. Reversing a finished clip plays it back.
    pub fn set_speed(&mut self, unit: UnitId, speed: f32) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        check_speed(speed)?;
        if !self.edit_space(slot, |space, _| space.speed = speed) {
            self.edit_playhead(slot, |playhead, timeline, tick| {
                playhead.set_speed(timeline, speed, tick)
            });
        }
        Ok(())
    }

    /// What a unit is playing, and how far it has got.
    pub fn playback(&self, unit: UnitId) -> Result<Playback> {
        let slot = self.state.slots.slot(unit)?;
        let (playhead, blend, tick) =
            (&self.state.playheads[slot], self.blend_of(slot), self.state.clock.tick);
        Ok(Playback {
            speed: blend.space.as_ref().map_or(playhead.speed, |space| space.speed),
            queued: self.state.queues.get(&slot).map_or(0, std::collections::VecDeque::len),
            ..Playback::new(self.entry(slot), playhead, blend.fade_progress(tick), tick)
        })
    }

    #[inline]
    fn set_paused(&mut self, slot: usize, paused: bool) {
        if paused == self.state.playheads[slot].flags.contains(PlayheadFlags::PAUSED) {
            return;
        }
        let tick = self.state.clock.tick;
        self.edit_blend(slot, |blend, entry| {
            blend.set_paused(&entry.cache.timelines, paused, tick)
        });
        self.edit_playhead(slot, |playhead, timeline, tick| {
            playhead.set_paused(timeline, paused, tick)
        });
    }

    /// Changes a unit's playhead now, and tells its timer and the renderers.
    pub(super) fn edit_playhead(
        &mut self,
        slot: usize,
        change: impl FnOnce(&mut Playhead, &Timeline, u64),
    ) {
        let playhead = &mut self.state.playheads[slot];
        let timeline = playhead
            .timeline(&self.state.models.at(self.state.slots.model_of(slot)).cache.timelines);
        change(playhead, timeline, self.state.clock.tick);
        self.changes.mark_playback(slot);
        self.reschedule(slot, self.state.clock.tick);
    }

    /// Starts a checked clip at `tick`, which lies inside the step while the crowd advances.
    pub(crate) fn start_clip(&mut self, slot: usize, start: ResolvedPlay, tick: u64) {
        let new = start.playhead(self.entry(slot), tick);
        let old = std::mem::replace(&mut self.state.playheads[slot], new);
        let ticks = self.fade_ticks(start.settings.fade_seconds);
        if ticks > 0 || start.space.is_some() || self.state.flags[slot].blend_index().is_some() {
            self.edit_blend(slot, |blend, entry| {
                blend.fade = (ticks > 0)
                    .then(|| Crossfade::new(blend, &old, &entry.cache.timelines, ticks, tick));
                blend.space = start.space;
            });
        }
        self.changes.mark_playback(slot);
        self.reschedule(slot, tick);
    }

    pub(crate) fn clear_queue(&mut self, slot: usize) {
        if self.state.flags[slot].take(UnitBits::QUEUED) {
            self.state.queues.swap_remove(&slot);
        }
    }

    /// Takes the next clip from a unit's queue.
    pub(super) fn pop_queue(&mut self, slot: usize) -> Option<ResolvedPlay> {
        let queue = self.state.queues.get_mut(&slot)?;
        let next = queue.pop_front();
        if queue.is_empty() {
            self.clear_queue(slot);
        }
        next
    }
}
