//! Starting, steering and asking about playback.

use super::play::check_speed;
use super::playhead::State;
use super::timeline::Timeline;
use super::{Play, PlayMode, Playhead, Queued, REST_CLIP};
use crate::error::{Result, check_number};
use crate::models::ModelEntry;
use crate::{ClipId, Crowd, UnitId};

/// What a unit is playing. In a fade, this is the clip that it fades to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// The clip, or none in the rest pose.
    pub clip: Option<ClipId>,
    /// Clip time in seconds.
    pub time: f32,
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

impl Crowd {
    /// Plays a clip now. This empties the unit's queue and ends its pause.
    pub fn play<'a>(&mut self, unit: UnitId, play: impl Into<Play<'a>>) -> Result<()> {
        let slot = self.slots.slot(unit)?;
        let start = play.into().resolve(self.entry(slot))?;
        self.clear_queue(slot);
        self.start_clip(slot, &start, self.clock.tick);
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
        let slot = self.slots.slot(unit)?;
        let next = play.into().resolve(self.entry(slot))?;
        let playhead = &self.playheads[slot];
        if playhead.clip == REST_CLIP || playhead.state.contains(State::FINISHED) {
            self.start_clip(slot, &next, self.clock.tick);
        } else {
            self.flags[slot].queued = true;
            self.queues.entry(slot).or_default().push_back(next);
            self.steer(slot, Playhead::catch_up);
        }
        Ok(())
    }

    /// Returns a unit to its rest pose at once, and empties its queue.
    pub fn stop(&mut self, unit: UnitId) -> Result<()> {
        let slot = self.slots.slot(unit)?;
        self.clear_queue(slot);
        self.end_fade(slot);
        self.steer(slot, |playhead, _, _| *playhead = Playhead::REST);
        Ok(())
    }

    /// Freezes a unit's pose, and any fade with it.
    pub fn pause(&mut self, unit: UnitId) -> Result<()> {
        self.set_paused(unit, true)
    }

    /// Lets a paused unit play on.
    pub fn resume(&mut self, unit: UnitId) -> Result<()> {
        self.set_paused(unit, false)
    }

    /// Jumps to a clip time, clamped to the clip. Events exactly there fire; those jumped over
    /// do not.
    pub fn seek(&mut self, unit: UnitId, seconds: f32) -> Result<()> {
        let slot = self.slots.slot(unit)?;
        check_number("a clip time", seconds, f32::MIN.into()..=f32::MAX.into(), "finite")?;
        self.steer(slot, |playhead, timeline, tick| {
            playhead.seek(timeline, seconds.max(0.0).into(), tick)
        });
        Ok(())
    }

    /// Changes the speed of a unit's clip from here on. Reversing a finished clip plays it back.
    pub fn set_speed(&mut self, unit: UnitId, speed: f32) -> Result<()> {
        let slot = self.slots.slot(unit)?;
        check_speed(speed)?;
        self.steer(slot, |playhead, timeline, tick| playhead.set_speed(timeline, speed, tick));
        Ok(())
    }

    /// What a unit is playing, and how far it has got.
    pub fn playback(&self, unit: UnitId) -> Result<Playback> {
        let slot = self.slots.slot(unit)?;
        let (entry, playhead) = (self.entry(slot), &self.playheads[slot]);
        let timeline = playhead.timeline(&entry.timelines);
        let time = playhead.seconds(timeline, self.clock.tick);
        let duration = (timeline.from_seconds + timeline.lap_seconds) as f32;
        let finished = playhead.state.contains(State::FINISHED);
        Ok(Playback {
            clip: entry.clip_id(playhead.clip),
            time,
            share: if duration > 0.0 { time / duration } else { f32::from(finished) },
            speed: playhead.speed,
            mode: playhead.mode,
            paused: playhead.state.contains(State::PAUSED),
            finished,
            weight: self.fade_of(slot).map_or(1.0, |fade| fade.progress(self.clock.tick)),
            queued: self.queues.get(&slot).map_or(0, std::collections::VecDeque::len),
        })
    }

    fn set_paused(&mut self, unit: UnitId, paused: bool) -> Result<()> {
        let slot = self.slots.slot(unit)?;
        if let Some(fade) = self.fades.get_mut(&slot) {
            fade.set_paused(
                &self.models.at(self.slots.model_of(slot)).timelines,
                paused,
                self.clock.tick,
            );
        }
        self.steer(slot, |playhead, timeline, tick| playhead.set_paused(timeline, paused, tick));
        Ok(())
    }

    /// Changes a unit's playhead now, and tells its timer and the renderers.
    pub(super) fn steer(
        &mut self,
        slot: usize,
        change: impl FnOnce(&mut Playhead, &Timeline, u64),
    ) {
        let playhead = &mut self.playheads[slot];
        let timeline = playhead.timeline(&self.models.at(self.slots.model_of(slot)).timelines);
        change(playhead, timeline, self.clock.tick);
        self.playback_changes.mark(slot, &self.epoch);
        self.schedule(slot, self.clock.tick);
    }

    /// Starts a checked clip at `tick`, which lies inside the step while the crowd advances.
    pub(crate) fn start_clip(&mut self, slot: usize, start: &Queued, tick: u64) {
        let (entry, settings) = (self.entry(slot), start.settings);
        let clip = entry.clip_index(start.clip).expect("queues hold only clips that exist");
        let data = &entry.model.data().meta.clips[usize::from(clip)];
        let mode =
            settings.mode.unwrap_or(if data.looping { PlayMode::Loop } else { PlayMode::Once });
        let timeline = entry.timelines.get(clip, mode);
        let share = settings.start_share.unwrap_or(f32::from(settings.speed < 0.0));
        let mut playhead = Playhead::new(clip, timeline, settings.speed);
        playhead.seek(timeline, f64::from(share) * f64::from(data.duration), tick);
        let travels = data.root_keys.count > 0;

        self.begin_fade(slot, settings.fade_ticks(), tick);
        self.playheads[slot] = playhead;
        if travels {
            self.follow_root(slot, tick);
        }
        self.playback_changes.mark(slot, &self.epoch);
        self.schedule(slot, tick);
    }

    pub(crate) fn clear_queue(&mut self, slot: usize) {
        if std::mem::take(&mut self.flags[slot].queued) {
            self.queues.swap_remove(&slot);
        }
    }

    /// Takes the next clip from a unit's queue.
    pub(super) fn pop_queue(&mut self, slot: usize) -> Option<Queued> {
        let queue = self.queues.get_mut(&slot)?;
        let next = queue.pop_front();
        if queue.is_empty() {
            self.clear_queue(slot);
        }
        next
    }

    /// Moves a unit's playback from the `old` model to the one that has replaced it.
    pub(crate) fn carry_playback_over(&mut self, slot: usize, old: &ModelEntry) {
        let (new, tick) = (self.models.at(self.slots.model_of(slot)), self.clock.tick);
        let playhead = self.playheads[slot];
        let clip = old.clip_id(playhead.clip).and_then(|clip| new.clip_index(clip).ok());
        self.playheads[slot] = clip.map_or(Playhead::REST, |clip| {
            playhead.moved_to(
                playhead.timeline(&old.timelines),
                clip,
                new.timelines.get(clip, playhead.mode),
                tick,
            )
        });
        let queue_goes_on = self.queues.get_mut(&slot).is_some_and(|queue| {
            queue.retain(|next| new.clip_index(next.clip).is_ok());
            clip.is_some() && !queue.is_empty()
        });
        if !queue_goes_on {
            self.clear_queue(slot);
        }
        self.end_fade(slot);
        if self.has_root_motion(slot) {
            self.follow_root(slot, tick);
        }
        self.steer(slot, |_, _, _| {});
    }
}
