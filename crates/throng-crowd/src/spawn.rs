//! Spawning, despawning and making room.

use crate::error::{CrowdError, Result};
use crate::flags::UnitFlags;
use crate::look::Look;
use crate::playback::Playhead;
use crate::slots::{PAGE_SLOTS, grow};
use crate::{Crowd, ModelId, Play, Transform, UnitId};

/// How a unit starts. A bare [`Transform`] converts to one, for a unit in its rest pose.
#[derive(Clone, Copy, Debug)]
pub struct Spawn<'a> {
    transform: Transform,
    play: Option<Play<'a>>,
}

impl<'a> Spawn<'a> {
    /// A unit in its rest pose.
    pub fn new(transform: Transform) -> Self {
        Self { transform, play: None }
    }

    /// Starts it on a clip.
    #[must_use]
    pub fn play(self, play: impl Into<Play<'a>>) -> Self {
        Self { play: Some(play.into()), ..self }
    }
}

impl From<Transform> for Spawn<'_> {
    fn from(transform: Transform) -> Self {
        Self::new(transform)
    }
}

impl Crowd {
    /// Adds a unit.
    pub fn spawn<'a>(&mut self, model: ModelId, spawn: impl Into<Spawn<'a>>) -> Result<UnitId> {
        let spawn = spawn.into();
        let entry = self.state.models.get(model)?;
        let transform = spawn.transform.checked()?;
        let start = spawn.play.map(|play| play.resolve(entry)).transpose()?;
        if self.len() >= self.state.capacity_limit {
            return Err(CrowdError::Full { limit: self.state.capacity_limit });
        }
        let unit = loop {
            let pages_version = &mut self.changes.pages_version;
            match self.cache.allocator.allocate(&mut self.state.slots, model.index, pages_version) {
                Some(unit) => break unit,
                None => self.add_pages(1)?,
            }
        };
        let slot = unit.index();
        self.write_transform(slot, transform);
        self.changes.mark_look(slot);
        self.mark_teleport(slot);
        if let Some(start) = start {
            self.start_clip(slot, start, self.state.clock.tick);
        }
        Ok(unit)
    }

    /// Adds many units of one model, or none if any is refused. Only the capacity may then have
    /// grown.
    pub fn spawn_many<'a>(
        &mut self,
        model: ModelId,
        spawns: impl IntoIterator<Item: Into<Spawn<'a>>>,
    ) -> Result<Vec<UnitId>> {
        self.state.models.get(model)?;
        let spawns = spawns.into_iter();
        if spawns.size_hint().0 > self.state.capacity_limit.saturating_sub(self.len()) {
            return Err(CrowdError::Full { limit: self.state.capacity_limit });
        }
        let mut units = Vec::with_capacity(spawns.size_hint().0);
        for spawn in spawns {
            match self.spawn(model, spawn) {
                Ok(unit) => units.push(unit),
                Err(error) => {
                    units.into_iter().for_each(|unit| self.despawn_slot(unit.index()));
                    return Err(error);
                }
            }
        }
        Ok(units)
    }

    /// Removes a unit, and whatever is attached to it.
    pub fn despawn(&mut self, unit: UnitId) -> Result<()> {
        self.despawn_slot(self.state.slots.slot(unit)?);
        Ok(())
    }

    /// Makes room for `additional` more units of one model, here and on the GPU.
    ///
    /// A renderer keeps that room, where it gives back any other that has lain idle.
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        self.make_room(additional)?;
        let used_pages = self.state.slots.pages.len() - self.cache.allocator.empty_page_count();
        let slots = used_pages * PAGE_SLOTS + additional.next_multiple_of(PAGE_SLOTS);
        self.state.reserved_slots = self.state.reserved_slots.max(slots);
        Ok(())
    }

    fn make_room(&mut self, additional: usize) -> Result<()> {
        self.add_pages(
            additional.div_ceil(PAGE_SLOTS).saturating_sub(self.cache.allocator.empty_page_count()),
        )
    }

    /// Removes every unit and pending event. Models, settings, capacity and the clock stay.
    pub fn clear_units(&mut self) {
        self.despawn_slots(None);
        self.state.events.clear();
    }

    /// Removes every unit, pending event and model. Settings, capacity and the clock stay.
    pub fn clear(&mut self) {
        self.clear_units();
        self.state.models.entries.clear();
        self.changes.models_version += 1;
    }

    pub(crate) fn add_pages(&mut self, count: usize) -> Result<()> {
        let len = count.saturating_mul(PAGE_SLOTS).saturating_add(self.capacity());
        if count > 0 && len > self.state.capacity_limit.next_multiple_of(PAGE_SLOTS) {
            return Err(CrowdError::Full { limit: self.state.capacity_limit });
        }
        self.cache.allocator.add_pages(&mut self.state.slots, count);
        grow(&mut self.state.transforms, len, Transform::IDENTITY);
        grow(&mut self.state.playheads, len, Playhead::REST);
        grow(&mut self.state.looks, len, Look::default());
        grow(&mut self.state.flags, len, UnitFlags::default());
        self.cache.timers.grow(len);
        Ok(())
    }

    /// Despawns the units of one model, or of all.
    pub(crate) fn despawn_slots(&mut self, model: Option<u32>) {
        for slot in self.state.slots.iter(model).collect::<Vec<usize>>() {
            // An attachment may have gone with its carrier already.
            if self.state.slots.is_living(slot) {
                self.despawn_slot(slot);
            }
        }
    }

    /// Leaves the slot as a new page has it.
    fn despawn_slot(&mut self, slot: usize) {
        while let Some(&child) = self.state.attachments.children_of(slot).last() {
            self.despawn_slot(child);
        }
        self.unlink(slot);
        self.take_frozen(slot);
        self.take_blend(slot);
        self.clear_queue(slot);
        self.state.root_motions.swap_remove(&slot);
        self.cache.timers.clear(slot);
        self.state.playheads[slot] = Playhead::REST;
        self.changes.mark_playback(slot);
        self.reset_look(slot);
        self.state.flags[slot] = UnitFlags::default();
        self.cache.allocator.free(&mut self.state.slots, slot, &mut self.changes.pages_version);
    }
}
