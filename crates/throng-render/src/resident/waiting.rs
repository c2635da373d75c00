//! Hides the units whose models are still loading, and all that they carry.

use std::ops::Range;

use throng_crowd::sync::{PAGE_SLOTS, SlotLook, Update};
use throng_gpu::internal::runs_of;

#[derive(Default)]
pub(crate) struct Waiting {
    /// The sorted indices of the models that are loading.
    models: Vec<usize>,
}

impl Waiting {
    /// Takes the models that are loading now, and gives the slots whose looks that changes.
    pub fn follow(&mut self, loading: &[usize], update: &Update<'_>) -> Vec<Range<usize>> {
        let old = std::mem::replace(&mut self.models, loading.to_vec());
        self.models.sort_unstable();
        if self.models == old {
            return Vec::new();
        }
        let has_changed = |model: usize| {
            old.binary_search(&model).is_ok() != self.models.binary_search(&model).is_ok()
        };
        let pages =
            update.page_models().enumerate().filter(|(_, model)| model.is_some_and(has_changed));
        let mut slots =
            Vec::from_iter(pages.flat_map(|(page, _)| page * PAGE_SLOTS..(page + 1) * PAGE_SLOTS));
        if !slots.is_empty() {
            let attached = (0..update.link_count()).map(|index| update.link(index).slot);
            slots.extend(
                attached.filter(|&slot| update.own_and_carriers_models(slot).any(has_changed)),
            );
            slots.sort_unstable();
            slots.dedup();
        }
        runs_of(slots)
    }

    #[inline]
    pub fn look(&self, update: &Update<'_>, slot: usize) -> SlotLook {
        let look = update.look(slot);
        let is_loading = |model: usize| self.models.binary_search(&model).is_ok();
        let waits = !self.models.is_empty()
            && look.layers != 0
            && update.own_and_carriers_models(slot).any(is_loading);
        if waits { SlotLook { layers: 0, ..look } } else { look }
    }
}
