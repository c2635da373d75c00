//! The crowd, its size and its settings.

use throng_asset::{Model, UnknownName};

use crate::cache::Cache;
use crate::changes::Changes;
use crate::error::{Result, check_number};
use crate::models::ModelEntry;
use crate::state::{MAX_CAPACITY, State};
use crate::{ModelId, UnitId};

/// Units of any number of models, and everything that a game can observe about them.
///
/// A call that returns an error changes nothing. A unit that only plays a clip costs
/// [`advance`](Self::advance) nothing. A clone goes on by itself, and has the same handles.
///
/// ```no_run
/// # use {throng_asset::Model, throng_crowd::{Crowd, Transform}};
/// let mut crowd = Crowd::new();
/// let knight = crowd.add_model(Model::load("knight.throng")?);
/// let unit = crowd.spawn(knight, Transform::from_xyz(0.0, 0.0, 5.0))?;
/// crowd.play(unit, "Walk")?;
///
/// // Each frame:
/// crowd.advance(1.0 / 60.0)?;
/// for event in crowd.events() {
///     println!("unit {} reached {}", event.unit().index(), event.name());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Crowd {
    pub(crate) state: State,
    pub(crate) cache: Cache,
    pub(crate) changes: Changes,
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
        Self { state: State::default(), cache: Cache::default(), changes: Changes::default() }
    }

    /// Number of units, attachments included.
    pub fn len(&self) -> usize {
        self.cache.allocator.living
    }

    /// Whether there are no units.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether this unit is still alive.
    pub fn contains(&self, unit: UnitId) -> bool {
        self.state.slots.slot(unit).is_ok()
    }

    /// Every unit, in order of [`UnitId::index`].
    pub fn units(&self) -> impl Iterator<Item = UnitId> {
        self.state.slots.iter(None).map(|slot| self.state.slots.id(slot))
    }

    /// The model that a unit was spawned from.
    pub fn model_of(&self, unit: UnitId) -> Result<ModelId> {
        Ok(self.entry(self.state.slots.slot(unit)?).id)
    }

    /// Room for units that has been allocated. Each model takes it 256 units at a time.
    pub fn capacity(&self) -> usize {
        self.state.slots.capacity()
    }

    /// Makes spawning fail rather than pass `units` units, or grow [`capacity`](Self::capacity)
    /// beyond what they need.
    ///
    /// Pass the renderer's `max_units` to learn of a device's limit at the spawn that reaches it.
    pub fn set_capacity_limit(&mut self, units: usize) {
        self.state.capacity_limit = units.min(MAX_CAPACITY);
    }

    /// Seconds that have passed in the crowd, after the time scale, to the microsecond.
    pub fn time(&self) -> f64 {
        self.state.clock.seconds()
    }

    /// What [`advance`](Self::advance) multiplies its step by.
    pub fn time_scale(&self) -> f32 {
        self.state.clock.scale
    }

    /// Slows, hastens or, at 0, stops every clip and fade.
    pub fn set_time_scale(&mut self, scale: f32) -> Result<()> {
        check_number("the time scale", scale, 0.0..=1e6, "from 0 to a million")?;
        self.state.clock.scale = scale;
        Ok(())
    }

    /// A unit's slot, and something that is looked up by name in its model.
    pub(crate) fn find<T>(
        &self,
        unit: UnitId,
        look_up: impl FnOnce(&Model) -> Result<T, UnknownName>,
    ) -> Result<(usize, T)> {
        let slot = self.state.slots.slot(unit)?;
        let entry = self.entry(slot);
        Ok((slot, look_up(&entry.model).map_err(|cause| entry.unknown(cause))?))
    }

    /// The model entry of the unit in a living slot.
    #[inline]
    pub(crate) fn entry(&self, slot: usize) -> &ModelEntry {
        self.state.models.at(self.state.slots.model_of(slot))
    }
}
