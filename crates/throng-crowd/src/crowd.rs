//! The crowd's state and its settings.

use crate::attach::Attachments;
use crate::changes::{Changes, Epoch};
use crate::error::{Result, check_number};
use crate::look::Look;
use crate::models::{ModelEntry, Models};
use crate::part_sets::PartSets;
use crate::playback::{Blend, Clock, EventLog, Playhead, Queued, RootMotion, Rooted, Timers};
use crate::slots::Slots;
use crate::{ModelId, Transform, UnitId};

/// State that few units have, by slot. Its order follows from the calls made, so it is
/// deterministic.
pub(crate) type SlotMap<T> = indexmap::IndexMap<usize, T, rustc_hash::FxBuildHasher>;

/// Slots, and their places in a visible list, have to fit a GPU's 32-bit words with bits to spare.
const MAX_CAPACITY: usize = 1 << 28;

/// Units of any number of models, and everything that a game can observe about them.
///
/// A call that returns an error changes nothing. A unit that only plays a clip costs
/// [`advance`](Self::advance) nothing.
#[derive(Clone)]
pub struct Crowd {
    pub(crate) models: Models,
    pub(crate) slots: Slots,

    // One element for each slot.
    pub(crate) transforms: Vec<Transform>,
    pub(crate) playheads: Vec<Playhead>,
    pub(crate) looks: Vec<Look>,
    pub(crate) flags: Vec<UnitFlags>,
    pub(crate) timers: Timers,
    /// Reaches only as far as the last page in which the game has stored any.
    pub(crate) user_data: Vec<[f32; 4]>,

    /// Each with its unit's slot.
    pub(crate) blends: Vec<(usize, Blend)>,
    /// Those of `blends` that hold a fade.
    pub(crate) fading_count: usize,
    /// Those of `blends` that hold a turned joint.
    pub(crate) turning_count: usize,
    pub(crate) queues: SlotMap<std::collections::VecDeque<Queued>>,
    pub(crate) rooted: SlotMap<Rooted>,
    pub(crate) attachments: Attachments,
    pub(crate) part_sets: PartSets,
    /// Units whose own opacity is below full.
    pub(crate) translucent_count: usize,

    pub(crate) clock: Clock,
    pub(crate) events: EventLog,
    pub(crate) fades_enabled: bool,
    pub(crate) capacity_limit: usize,

    pub(crate) epoch: Epoch,
    pub(crate) transform_changes: Changes,
    pub(crate) playback_changes: Changes,
    /// Follows the positions in `blends`.
    pub(crate) blend_changes: Changes,
    pub(crate) look_changes: Changes,
    pub(crate) user_data_changes: Changes,
}

bitflags::bitflags! {
    /// The first two say which of the crowd's slot maps hold a unit, to spare the lookups.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Traits: u8 {
        const QUEUED = 1;
        const ATTACHED = 1 << 1;
        const HIDDEN = 1 << 2;
    }
}

/// A unit's small state.
#[derive(Clone, Copy, Default)]
pub(crate) struct UnitFlags {
    /// One more than its index in the crowd's blends, or 0.
    blend: u32,
    pub traits: Traits,
    pub root_motion: RootMotion,
    /// Counts, wrapping, the moves that must leave no motion vectors. It outlives the unit.
    pub jumps: u8,
}

impl UnitFlags {
    /// Those of a slot that has had a unit.
    pub fn vacated(self) -> Self {
        Self { jumps: self.jumps, ..Self::default() }
    }

    #[inline]
    pub fn is(self, wanted: Traits) -> bool {
        self.traits.contains(wanted)
    }

    /// Clears a trait, and says whether it was set.
    #[inline]
    pub fn take(&mut self, wanted: Traits) -> bool {
        let had = self.is(wanted);
        self.traits.remove(wanted);
        had
    }

    #[inline]
    pub fn blend_index(self) -> Option<usize> {
        (self.blend as usize).checked_sub(1)
    }

    #[inline]
    pub fn set_blend_index(&mut self, index: Option<usize>) {
        self.blend = index.map_or(0, |index| index as u32 + 1);
    }
}

impl Default for Crowd {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Crowd")
            .field("units", &self.len())
            .field("time", &self.time())
            .finish_non_exhaustive()
    }
}

impl Crowd {
    /// A crowd with no models and no units, at time 0.
    pub fn new() -> Self {
        Self {
            models: Models::default(),
            slots: Slots::default(),
            transforms: Vec::new(),
            playheads: Vec::new(),
            looks: Vec::new(),
            user_data: Vec::new(),
            flags: Vec::new(),
            timers: Timers::default(),
            blends: Vec::new(),
            fading_count: 0,
            turning_count: 0,
            queues: SlotMap::default(),
            rooted: SlotMap::default(),
            attachments: Attachments::default(),
            part_sets: PartSets::default(),
            translucent_count: 0,
            clock: Clock::default(),
            events: EventLog::default(),
            fades_enabled: true,
            capacity_limit: MAX_CAPACITY,
            epoch: Epoch::default(),
            transform_changes: Changes::default(),
            playback_changes: Changes::default(),
            blend_changes: Changes::default(),
            look_changes: Changes::default(),
            user_data_changes: Changes::default(),
        }
    }

    /// Number of units, attachments included.
    pub fn len(&self) -> usize {
        self.slots.living
    }

    /// Whether there are no units.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether this unit is still alive.
    pub fn contains(&self, unit: UnitId) -> bool {
        self.slots.slot(unit).is_ok()
    }

    /// Every unit, in order of [`UnitId::index`].
    pub fn units(&self) -> impl Iterator<Item = UnitId> {
        self.slots.iter(None).map(|slot| self.slots.id(slot))
    }

    /// The model that a unit was spawned from.
    pub fn model_of(&self, unit: UnitId) -> Result<ModelId> {
        Ok(self.entry(self.slots.slot(unit)?).id)
    }

    /// Room for units that has been allocated. Each model takes it 256 units at a time.
    pub fn capacity(&self) -> usize {
        self.slots.capacity()
    }

    /// Makes spawning fail rather than pass `units` units, or grow [`capacity`](Self::capacity)
    /// beyond what they need.
    ///
    /// Pass the renderer's `max_units` to learn of a device's limit at the spawn that reaches it.
    pub fn set_capacity_limit(&mut self, units: usize) {
        self.capacity_limit = units.min(MAX_CAPACITY);
    }

    /// Seconds that have passed in the crowd, after the time scale, to the microsecond.
    pub fn time(&self) -> f64 {
        self.clock.seconds()
    }

    /// What [`advance`](Self::advance) multiplies its step by.
    pub fn time_scale(&self) -> f32 {
        self.clock.scale
    }

    /// Slows, hastens or, at 0, stops every clip and fade.
    pub fn set_time_scale(&mut self, scale: f32) -> Result<()> {
        check_number("the time scale", scale, 0.0..=1e6, "from 0 to a million")?;
        self.clock.scale = scale;
        Ok(())
    }

    /// The model entry of the unit in a living slot.
    #[inline]
    pub(crate) fn entry(&self, slot: usize) -> &ModelEntry {
        self.models.at(self.slots.model_of(slot))
    }
}
