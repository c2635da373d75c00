//! Finds a free slot for each new unit. Which one it finds follows from [`Slots`] alone.

use std::collections::BTreeSet;

use crate::UnitId;
use crate::slots::{PAGE_SLOTS, Page, SlotMask, Slots, grow};

#[derive(Clone, Default)]
pub(crate) struct SlotAllocator {
    /// (model, page) of each page that is in use and has room.
    open_pages: BTreeSet<(u32, u32)>,
    /// The first of `open_pages` for one model, so that a run of spawns need not search.
    filling: Option<(u32, u32)>,
    empty_pages: BTreeSet<u32>,
    pub living: usize,
}

impl SlotAllocator {
    pub fn empty_page_count(&self) -> usize {
        self.empty_pages.len()
    }

    pub fn add_pages(&mut self, slots: &mut Slots, count: usize) {
        let first = slots.pages.len();
        self.empty_pages.extend(first as u32..(first + count) as u32);
        slots.pages.resize(first + count, Page::default());
        grow(&mut slots.generations, (first + count) * PAGE_SLOTS, 0);
    }

    /// For slots as a save has them.
    pub fn of(slots: &Slots) -> Self {
        let mut allocator = Self::default();
        for (page, index) in slots.pages.iter().zip(0..) {
            allocator.living += page.living.iter().count();
            match page.model {
                None => _ = allocator.empty_pages.insert(index),
                Some(model) => {
                    allocator.open_pages.extend((!page.living.is_full()).then_some((model, index)))
                }
            }
        }
        allocator
    }

    /// Takes the lowest free slot among the model's pages, or else in an empty page.
    #[inline]
    pub fn allocate(
        &mut self,
        slots: &mut Slots,
        model: u32,
        pages_version: &mut u64,
    ) -> Option<UnitId> {
        let page_index = match self.filling {
            Some((filling_model, page)) if filling_model == model => page,
            _ => self.find_page(slots, model, pages_version)?,
        };
        let page = &mut slots.pages[page_index as usize];
        let offset = page.living.first_absent().expect("an open page has room");
        page.living.insert(offset);
        if page.living.is_full() {
            self.open_pages.remove(&(model, page_index));
            self.filling = None;
        }
        let slot = page_index as usize * PAGE_SLOTS + offset;
        slots.generations[slot] += 1;
        self.living += 1;
        Some(slots.id(slot))
    }

    fn find_page(&mut self, slots: &mut Slots, model: u32, pages_version: &mut u64) -> Option<u32> {
        let open = self.open_pages.range((model, 0)..).next().filter(|open| open.0 == model);
        let page = match open {
            Some(&(_, page)) => page,
            None => {
                let page = self.empty_pages.pop_first()?;
                slots.pages[page as usize].model = Some(model);
                self.open_pages.insert((model, page));
                *pages_version += 1;
                page
            }
        };
        self.filling = Some((model, page));
        Some(page)
    }

    pub fn free(&mut self, slots: &mut Slots, slot: usize, pages_version: &mut u64) {
        self.filling = None;
        let key = (slots.model_of(slot) as u32, (slot / PAGE_SLOTS) as u32);
        let page = &mut slots.pages[slot / PAGE_SLOTS];
        if page.living.is_full() {
            self.open_pages.insert(key);
        }
        page.living.remove(slot % PAGE_SLOTS);
        if page.living == SlotMask::default() {
            page.model = None;
            self.open_pages.remove(&key);
            self.empty_pages.insert(key.1);
            *pages_version += 1;
        }
        slots.generations[slot] = slots.generations[slot].wrapping_add(1);
        self.living -= 1;
    }
}
