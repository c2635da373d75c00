//! What happened during a step, and which events a game listens to.

use std::sync::Arc;

use throng_asset::{ClipEvent, Model, Payload, UnknownName};

use super::clock::TICKS_PER_SECOND;
use super::playhead::Stop;
use super::{PlayMode, Playhead, Timelines};
use crate::error::Result;
use crate::models::ModelEntry;
use crate::{ClipId, Crowd, ModelId, UnitId};

/// A unit crossed one of its clip's events, or finished the clip.
#[derive(Clone)]
pub struct Event {
    model: Model,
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
    pub fn unit(&self) -> UnitId {
        self.unit
    }

    /// The clip that it was playing.
    pub fn clip(&self) -> ClipId {
        self.clip
    }

    /// The [layer](Crowd::play_layer) that the clip was on, if any.
    pub fn layer(&self) -> Option<usize> {
        self.layer.map(usize::from)
    }

    /// Whether this says that a clip played once has reached its end.
    pub fn is_finished(&self) -> bool {
        self.event.is_none()
    }

    /// The baked event's name; empty for a finished clip.
    pub fn name(&self) -> &str {
        self.baked().map_or("", |event| event.name())
    }

    /// The baked event's values; zero and empty for a finished clip.
    pub fn payload(&self) -> Payload<'_> {
        self.baked().map(|event| event.payload()).unwrap_or_default()
    }

    /// When it happened, on the clock of [`Crowd::time`].
    pub fn time(&self) -> f64 {
        self.tick as f64 / TICKS_PER_SECOND
    }

    /// Where in the clip it happened, in seconds.
    pub fn clip_time(&self) -> f32 {
        self.clip_seconds
    }

    fn baked(&self) -> Option<ClipEvent<'_>> {
        self.model.clip_at(self.clip_index.into())?.event_at(self.event? as usize)
    }
}

impl std::fmt::Debug for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Event")
            .field("unit", &self.unit)
            .field("name", &self.name())
            .field("finished", &self.is_finished())
            .field("time", &self.time())
            .finish_non_exhaustive()
    }
}

#[derive(Clone, Default)]
struct Step {
    events: Vec<Event>,
    /// (tick, index into `events`), sorted. It is cheaper to sort than the events are.
    order: Vec<(u64, usize)>,
}

#[derive(Clone, Default)]
pub(crate) struct EventLog {
    gathering: Vec<Event>,
    last_step: Arc<Step>,
}

impl EventLog {
    pub fn clear(&mut self) {
        match Arc::get_mut(&mut self.last_step) {
            Some(step) => {
                step.events.clear();
                step.order.clear();
            }
            None => self.last_step = Arc::default(),
        }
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
        let timeline = playhead.timeline(&entry.timelines);
        let clip = entry.clip_id(playhead.clip).expect("the rest pose has no events");
        let clip_seconds = timeline.seconds_at(stop.position) as f32;
        let mut push = |event: Option<u32>| {
            let (model, tick, clip_index) = (entry.model.clone(), stop.tick, playhead.clip);
            self.gathering.push(Event {
                model,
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
            timeline.marks_at(stop.position).for_each(|mark| push(Some(mark.event)));
        }
        if stop.is_end && playhead.mode == PlayMode::Once {
            push(None);
        }
    }

    /// Publishes what has been pushed since the log was cleared.
    pub(super) fn sort(&mut self) {
        let step = Arc::make_mut(&mut self.last_step);
        std::mem::swap(&mut step.events, &mut self.gathering);
        step.order.extend(step.events.iter().enumerate().map(|(index, event)| (event.tick, index)));
        step.order.sort_unstable();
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

    fn next(&mut self) -> Option<Event> {
        self.unread.next().map(|place| self.step.events[self.step.order[place].1].clone())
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
        let step = Arc::clone(&self.events.last_step);
        Events { unread: 0..step.order.len(), step }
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
        let entry = self.models.get_mut(model)?;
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
            entry.timelines = Timelines::new(clips, &entry.muted_events);
            for slot in self.slots.iter(Some(model.index)).collect::<Vec<usize>>() {
                let (timelines, tick) =
                    (&self.models.at(model.index as usize).timelines, self.clock.tick);
                for clip in
                    self.blends.get_mut(&slot).into_iter().flat_map(|blend| &mut blend.layers)
                {
                    clip.playhead.catch_up(clip.playhead.timeline(timelines), tick);
                }
                self.steer(slot, Playhead::catch_up);
            }
        }
        Ok(())
    }
}
