//! Reading and writing units' transforms: one at a time, from slices, or from several threads.

use crate::changes::PageChanges;
use crate::error::{CrowdError, Result};
use crate::slots::{PAGE_SLOTS, SlotMask, unit_id};
use crate::{Crowd, Transform, UnitId};

impl Crowd {
    /// A unit's transform: in the world, or relative to its socket while it is attached.
    pub fn transform(&self, unit: UnitId) -> Result<Transform> {
        Ok(self.state.transforms[self.state.slots.slot(unit)?])
    }

    /// Moves a unit: in the world, or relative to its socket while it is attached.
    #[inline]
    pub fn set_transform(&mut self, unit: UnitId, transform: Transform) -> Result<()> {
        self.write_transform(self.state.slots.slot(unit)?, transform.checked()?);
        Ok(())
    }

    /// Moves a unit as [`set_transform`](Self::set_transform) does, but neither it nor what it
    /// carries leaves motion vectors on the way.
    pub fn teleport(&mut self, unit: UnitId, transform: Transform) -> Result<()> {
        self.set_transform(unit, transform)?;
        self.mark_teleport(unit.index());
        Ok(())
    }

    /// Gives each unit the transform at the same index, or moves none if any is refused.
    pub fn set_transforms(&mut self, units: &[UnitId], transforms: &[Transform]) -> Result<()> {
        if units.len() != transforms.len() {
            return Err(CrowdError::LengthMismatch {
                units: units.len(),
                transforms: transforms.len(),
            });
        }
        for (&unit, transform) in units.iter().zip(transforms) {
            self.state.slots.slot(unit)?;
            transform.checked()?;
        }
        units
            .iter()
            .zip(transforms)
            .try_for_each(|(&unit, &transform)| self.set_transform(unit, transform))
    }

    /// Splits all units' transforms into chunks that different threads can write at once.
    ///
    /// Hand them to any thread pool, or share them out among [`std::thread::scope`] threads.
    pub fn transform_chunks(&mut self) -> Vec<TransformChunk<'_>> {
        let epoch = self.changes.epoch.current();
        let pages = &self.state.slots.pages;
        let generations = self.state.slots.generations.as_chunks().0;
        let changes = self.changes.transforms.pages_mut(pages.len(), &self.changes.epoch);
        std::iter::zip(self.state.transforms.as_chunks_mut().0, changes)
            .enumerate()
            .filter(|&(page, _)| pages[page].model.is_some())
            .map(|(page, (transforms, changes))| TransformChunk {
                first_slot: page * PAGE_SLOTS,
                living: pages[page].living,
                generations: &generations[page],
                transforms,
                changes,
                epoch,
            })
            .collect()
    }

    /// Notes that a unit, and so all that it carries, did not travel to where it now is.
    pub(crate) fn mark_teleport(&mut self, slot: usize) {
        self.state.flags[slot].jumps = self.state.flags[slot].jumps.wrapping_add(1);
        self.changes.mark_playback(slot);
        for index in 0..self.state.attachments.children_of(slot).len() {
            self.mark_teleport(self.state.attachments.children_of(slot)[index]);
        }
    }

    #[inline]
    pub(crate) fn write_transform(&mut self, slot: usize, transform: Transform) {
        self.state.transforms[slot] = transform;
        self.changes.mark_transform(slot);
    }
}

/// The transforms of up to 256 units of one model, from [`Crowd::transform_chunks`].
pub struct TransformChunk<'a> {
    first_slot: usize,
    living: SlotMask,
    generations: &'a [u32; PAGE_SLOTS],
    transforms: &'a mut [Transform; PAGE_SLOTS],
    changes: &'a mut PageChanges,
    epoch: u64,
}

impl TransformChunk<'_> {
    /// Lets `edit` change each unit's transform. Those that it leaves alone are not uploaded.
    ///
    /// A unit that is given an invalid transform keeps its old one. The others still move, and
    /// the first refusal is returned.
    #[inline]
    pub fn update(&mut self, mut edit: impl FnMut(UnitId, &mut Transform)) -> Result<()> {
        let mut refusal = None;
        self.living.iter().for_each(|offset| {
            let mut transform = self.transforms[offset];
            edit(unit_id(self.first_slot + offset, self.generations[offset]), &mut transform);
            match transform.checked() {
                Ok(same) if same == self.transforms[offset] => {}
                Ok(moved) => {
                    self.transforms[offset] = moved;
                    self.changes.mark(offset, self.epoch);
                }
                Err(error) => _ = refusal.get_or_insert(error),
            }
        });
        refusal.map_or(Ok(()), Err)
    }
}
