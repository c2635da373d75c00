//! What happened during a step, and which events a game listens to.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use throng_asset::{ClipEvent, Model, Payload, UnknownName};

use super::clock::TICKS_PER_SECOND;
use super::playhead::Stop;
use super::{PlayMode, Playhead, Timelines};
use crate::error::Result;
use crate::models::{ModelEntry, Models};
use crate::{ClipId, Crowd, ModelId, UnitId};

/// Room for this many is never given back.
const KEPT_EVENTS: usize = 1 << 16;

/// A unit crossed one of its clip's events, or finished the clip.
#[derive(Clone)]
pub struct Event {
    model: Model,
    record: EventRecord,
}

/// An event without its model, which would cost an atomic count to copy.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct EventRecord {
    tick: u64,
    unit: UnitId,
    clip: ClipId,
    clip_index: u16,
    layer: Option<u8>,
    /// Index into the clip's events, or none when the clip has finished.
    event: Option<u32>,
    clip_seconds: f32,
}

impl Event {
    /// The unit. The game may have despawned it since.
    #[inline]
    pub fn unit(&self) -> UnitId {
        self.record.unit
    }

    /// The clip that it was playing.
    #[inline]
    pub fn clip(&self) -> ClipId {
        self.record.clip
    }

    /// The [layer](Crowd::play_layer) that the clip was on, if any.
    #[inline]
    pub fn layer(&self) -> Option<usize> {
        self.record.layer.map(usize::from)
    }

    /// Whether this says that a clip played once has reached its end.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.record.event.is_none()
    }

    /// The baked event's name; empty for a finished clip.
    #[inline]
    pub fn name(&self) -> &str {
        self.baked().map_or("", |event| event.name())
    }

    /// The baked event's values; zero and empty for a finished clip.
    #[inline]
    pub fn payload(&self) -> Payload<'_> {
        self.baked().map(|event| event.payload()).unwrap_or_default()
    }

    /// When it happened, on the clock of [`Crowd::time`].
    #[inline]
    pub fn time(&self) -> f64 {
        self.record.tick as f64 / TICKS_PER_SECOND
    }

    /// Where in the clip it happened, in seconds.
    #[inline]
    pub fn clip_time(&self) -> f32 {
        self.record.clip_seconds
    }

    #[inline]
    fn baked(&self) -> Option<ClipEvent<'_>> {
        self.model.clip_at(self.record.clip_index.into())?.event_at(self.record.event? as usize)
    }
}

impl std::fmt::Debug for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Event")
            .field("unit", &self.record.unit)
            .field("name", &self.name())
            .field("finished", &self.is_finished())
            .field("time", &self.time())
            .finish_non_exhaustive()
    }
}

#[derive(Clone, Default)]
struct Step {
    events: Vec<EventRecord>,
    /// By index, as they were at `models_version`.
    models: Vec<Option<Model>>,
    models_version: Option<u64>,
}

#[derive(Clone, Default)]
pub(crate) struct EventLog {
    gathering: Vec<EventRecord>,
    last_step: Arc<Step>,
}

impl EventLog {
    /// Drops the last step's events, and lets go of their models.
    pub fn clear(&mut self) {
        self.last_step = Arc::default();
    }

    /// The last step's events, but for those of models that have since gone or been replaced.
    pub fn saved(&self, models: &Models) -> Vec<EventRecord> {
        let is_current = |record: &&EventRecord| {
            let then = self.last_step.models[record.clip.model.index as usize].as_ref();
            models
                .get(record.clip.model)
                .is_ok_and(|now| then.is_some_and(|it| std::ptr::eq(it.data(), now.model.data())))
        };
        self.last_step.events.iter().filter(is_current).copied().collect()
    }

    /// Takes saved events as the last step's. None if one has no model.
    pub fn restored(events: Vec<EventRecord>, models: &Models) -> Option<Self> {
        let is_sound = events.iter().all(|record| models.get(record.clip.model).is_ok());
        let last_step = Step { events, models: models.by_index(), models_version: None }.into();
        is_sound.then_some(Self { gathering: Vec::new(), last_step })
    }

    /// Notes what a playhead has just passed.
    #[inline]
    pub(super) fn push_stop(
        &mut self,
        entry: &ModelEntry,
        unit: UnitId,
        layer: Option<u8>,
        playhead: &Playhead,
        stop: &Stop,
    ) {
        let timeline = playhead.timeline(&entry.cache.timelines);
        let clip = entry.clip_id(playhead.clip).expect("the rest pose has no events");
        let clip_seconds = timeline.seconds_at(stop.position) as f32;
        let mut push = |event: Option<u32>| {
            let (tick, clip_index) = (stop.tick, playhead.clip);
            self.gathering.push(EventRecord {
                tick,
                unit,
                clip,
                clip_index,
                layer,
                event,
                clip_seconds,
            });
        };
        if stop.has_events {
            timeline.keys_at(stop.position).for_each(|key| push(Some(key.event)));
        }
        if stop.is_end && playhead.mode == PlayMode::Once {
            push(None);
        }
    }

    /// Replaces the last step's events by those pushed since.
    pub(super) fn publish(&mut self, models: &Models, models_version: u64) {
        if Arc::get_mut(&mut self.last_step).is_none() {
            self.clear();
        }
        let step = Arc::make_mut(&mut self.last_step);
        if step.models_version.replace(models_version) != Some(models_version) {
            step.models = models.by_index();
        }
        sort_by_time(&self.gathering, &mut step.events);
        self.gathering.clear();
        // A long step's room goes back with the next short one.
        let kept = (4 * step.events.len()).max(KEPT_EVENTS);
        self.gathering.shrink_to(kept);
        step.events.shrink_to(kept);
    }
}

/// Fills `sorted` with `events`, and keeps the order of those with one tick.
fn sort_by_time(events: &[EventRecord], sorted: &mut Vec<EventRecord>) {
    sorted.clear();
    let first_tick = events.iter().map(|event| event.tick).min().unwrap_or(0);
    // In a step of a frame's length, the keys are short and cheaper to move than the events.
    let mut order: Vec<(u16, u32)> = Vec::with_capacity(events.len());
    let keys = events.iter().map_while(|event| u16::try_from(event.tick - first_tick).ok());
    order.extend(keys.zip(0..u32::MAX));
    if order.len() == events.len() {
        radsort::sort_by_key(&mut order, |&(key, _)| key);
        sorted.extend(order.iter().map(|&(_, index)| events[index as usize]));
    } else {
        sorted.extend(events);
        radsort::sort_by_key(sorted, |event| event.tick);
    }
}

/// The events of one step. It does not borrow the crowd, so a game can act on each as it reads it.
#[derive(Clone)]
pub struct Events {
    step: Arc<Step>,
    unread: std::ops::Range<usize>,
}

impl Iterator for Events {
    type Item = Event;

    #[inline]
    fn next(&mut self) -> Option<Event> {
        let record = self.step.events[self.unread.next()?];
        let model = self.step.models[record.clip.model.index as usize].clone();
        Some(Event { model: model.expect("a step keeps the models of its events"), record })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.unread.size_hint()
    }
}

impl ExactSizeIterator for Events {}

impl Crowd {
    /// The events of the last [`advance`](Self::advance), in order of time and then of unit.
    ///
    /// Each fires once for each crossing, in either direction, on screen or off. In a fade, only
    /// the clip being faded to fires its events, from the fade's start.
    pub fn events(&self) -> Events {
        let step = Arc::clone(&self.state.events.last_step);
        Events { unread: 0..step.events.len(), step }
    }

    /// Lets a model's events of this name fire, as all do at first.
    pub fn subscribe(&mut self, model: ModelId, event: &str) -> Result<()> {
        self.set_muted(model, event, false)
    }

    /// Stops a model's events of this name from firing, and so from costing anything.
    pub fn unsubscribe(&mut self, model: ModelId, event: &str) -> Result<()> {
        self.set_muted(model, event, true)
    }

    fn set_muted(&mut self, model: ModelId, name: &str, muted: bool) -> Result<()> {
        let entry = self.state.models.get_mut(model)?;
        let clips = &entry.model.data().meta.clips;
        let names = clips.iter().flat_map(|clip| &clip.events).map(|event| event.name.as_str());
        if !names.clone().any(|known| known == name) {
            return Err(entry.unknown(UnknownName::new("event", name, names)));
        }
        let changed = if muted {
            entry.muted_events.insert(name.into())
        } else {
            entry.muted_events.remove(name)
        };
        if changed {
            entry.cache.timelines = Timelines::new(clips, &entry.muted_events);
            self.catch_up(Some(model.index));
        }
        Ok(())
    }

    /// Counts all that lies behind the playheads of one model's units, or of all, as passed.
    pub(super) fn catch_up(&mut self, model: Option<u32>) {
        for slot in self.state.slots.iter(model).collect::<Vec<usize>>() {
            let timelines = &self.state.models.at(self.state.slots.model_of(slot)).cache.timelines;
            if let Some(index) = self.state.flags[slot].blend_index() {
                for clip in &mut self.state.blends[index].1.layers {
                    clip.playhead
                        .catch_up(clip.playhead.timeline(timelines), self.state.clock.tick);
                }
            }
            self.edit_playhead(slot, Playhead::catch_up);
        }
    }
}
