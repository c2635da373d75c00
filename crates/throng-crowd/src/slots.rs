//! Which slot of the crowd's arrays each unit has.
//!
//! Slots come in pages, and a page holds units of one model. The GPU can then sort visible units
//! by model and level in a fixed order, with a few counters a page.

use std::num::{NonZeroU32, NonZeroU64};

use crate::UnitId;
use crate::error::{CrowdError, Result};

/// Slots in a page.
pub const PAGE_SLOTS: usize = 256;

/// One bit for each slot of a page.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct SlotMask([u64; PAGE_SLOTS / 64]);

impl SlotMask {
    #[inline]
    pub fn insert(&mut self, offset: usize) {
        self.0[offset / 64] |= 1 << (offset % 64);
    }

    pub fn remove(&mut self, offset: usize) {
        self.0[offset / 64] &= !(1 << (offset % 64));
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.0 == [u64::MAX; _]
    }

    #[inline]
    pub fn first_absent(&self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != u64::MAX)?;
        Some(word * 64 + self.0[word].trailing_ones() as usize)
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(word, bits)| {
            let rest = std::iter::successors(NonZeroU64::new(bits), |bits| {
                NonZeroU64::new(bits.get() & (bits.get() - 1))
            });
            rest.map(move |bits| word * 64 + bits.trailing_zeros() as usize)
        })
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Page {
    /// Index of the model whose units it holds, unless it is empty.
    pub model: Option<u32>,
    pub living: SlotMask,
}

#[derive(Clone, Default)]
pub(crate) struct Slots {
    pub pages: Vec<Page>,
    /// Odd while the slot holds a unit.
    pub generations: Vec<u32>,
}

impl Slots {
    pub fn capacity(&self) -> usize {
        self.generations.len()
    }

    #[inline]
    pub fn slot(&self, unit: UnitId) -> Result<usize> {
        match self.generations.get(unit.index()) {
            Some(&generation) if generation == unit.generation.get() => Ok(unit.index()),
            _ => Err(CrowdError::StaleUnit(unit)),
        }
    }

    #[inline]
    pub fn is_living(&self, slot: usize) -> bool {
        self.generations[slot] % 2 == 1
    }

    /// The handle of the unit in a living slot.
    #[inline]
    pub fn id(&self, slot: usize) -> UnitId {
        unit_id(slot, self.generations[slot])
    }

    /// Index of the model of the unit in a living slot.
    #[inline]
    pub fn model_of(&self, slot: usize) -> usize {
        self.pages[slot / PAGE_SLOTS].model.expect("a living slot's page has a model") as usize
    }

    /// The living slots in order, of one model or of all.
    pub fn iter(&self, model: Option<u32>) -> impl Iterator<Item = usize> {
        let wanted = move |(_, page): &(usize, &Page)| model.is_none() || page.model == model;
        self.pages.iter().enumerate().filter(wanted).flat_map(|(index, page)| {
            page.living.iter().map(move |offset| index * PAGE_SLOTS + offset)
        })
    }
}

#[inline]
pub(crate) fn unit_id(slot: usize, generation: u32) -> UnitId {
    UnitId {
        slot: slot as u32,
        generation: NonZeroU32::new(generation).expect("a living generation is odd"),
    }
}

/// Lengthens an array with a sixteenth to spare. Doubling would double a unit's memory at worst.
pub(crate) fn grow<T: Clone>(items: &mut Vec<T>, len: usize, fill: T) {
    if len > items.capacity() {
        items.reserve_exact((len - items.len()).max(items.len() / 16));
    }
    items.resize(len, fill);
}
