//! Instances that only the GPU knows. Another crate's kernels write them into pages after the
//! crowd's, through `resident/external.wesl`, and from there on they are like any other.

use std::ops::Range;
use std::sync::{Arc, Weak};

use throng_crowd::sync::{PAGE_SLOTS, Update, model_index};
use throng_crowd::{Crowd, ModelId};
use throng_gpu::internal::{Recorder, TooLarge};

use super::extras::Sections;
use super::instances::{Instances, max_slots};
use super::tables::Tables;
use crate::abi;
use crate::api::Result;

/// A claim to slots of one model, which lasts until it is dropped.
#[derive(Debug)]
pub struct ExternalPool {
    /// Its instances' model. Once the crowd has lost that, none is drawn.
    pub model: ModelId,
    /// How many slots it needs.
    pub slot_count: usize,
    /// Its instances wear skins, outfits and colours.
    pub is_dressed: bool,
    /// Words whose sum is the number of its slots that hold an instance.
    pub unit_counts: wgpu::Buffer,
}

/// Where a pool's slots lie.
#[derive(Debug)]
pub struct ExternalSlots {
    /// The transforms, playbacks, looks and dresses of all slots.
    pub(super) buffers: [wgpu::Buffer; 4],
    pub(super) first_slot: u32,
    /// Is replaced whenever the slots have been emptied.
    pub(super) layout: Arc<()>,
}

/// Each pool's pages, and its model's index if the crowd has it.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ExternalPages(Vec<(Range<usize>, Option<usize>)>);

impl ExternalPages {
    /// The model of every page up to the last that has one, given those of the crowd's.
    pub fn after(&self, crowd_pages: impl Iterator<Item = Option<usize>>) -> Vec<Option<usize>> {
        let mut pages: Vec<Option<usize>> = crowd_pages.collect();
        pages.truncate(pages.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        for (range, model) in &self.0 {
            pages.resize(range.start, None);
            pages.resize(range.end, *model);
        }
        pages
    }

    pub fn first_page(&self) -> Option<usize> {
        self.0.first().map(|(pages, _)| pages.start)
    }

    fn slots(&self) -> Range<usize> {
        let ends = self.0.first().zip(self.0.last());
        ends.map_or(0..0, |((first, _), (last, _))| first.start * PAGE_SLOTS..last.end * PAGE_SLOTS)
    }
}

#[derive(Default)]
pub(crate) struct ExternalPools {
    pools: Vec<Weak<ExternalPool>>,
    pages: ExternalPages,
    layout: Arc<()>,
    /// The list of pools has changed since the pages were laid out.
    is_stale: bool,
    had_any: bool,
}

/// Pools leave the crowd room to grow, since they must all move when it reaches them.
fn first_page(crowd_slots: usize) -> usize {
    let pages = crowd_slots / PAGE_SLOTS;
    (pages + 1).next_multiple_of((pages.next_power_of_two() / 8).max(16))
}

impl ExternalPools {
    /// Adds those that are new, or none if they would not all fit.
    pub fn admit(
        &mut self,
        limits: &wgpu::Limits,
        (crowd, crowd_slots): (&Crowd, usize),
        pools: &[&Arc<ExternalPool>],
    ) -> Result<()> {
        let mut all = Vec::from_iter(self.pools.iter().filter_map(Weak::upgrade));
        let known = all.len();
        for &pool in pools {
            if !all.iter().any(|other| Arc::ptr_eq(other, pool)) {
                all.push(Arc::clone(pool));
            }
        }
        if all.len() > known {
            check_room(limits, &lay_out(crowd, crowd_slots, &all))?;
            (self.pools, self.is_stale) = (all.iter().map(Arc::downgrade).collect(), true);
        }
        Ok(())
    }

    /// Follows the pools and the crowd's growth. It comes before the crowd's own uploads.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        (crowd, update): (&Crowd, &Update<'_>),
        tables: &mut Tables,
        instances: &mut Instances,
    ) -> Result<()> {
        self.pools.retain(|pool| pool.strong_count() > 0);
        self.had_any |= !self.pools.is_empty();
        let pools = Vec::from_iter(self.pools.iter().filter_map(Weak::upgrade));
        let pages = lay_out(crowd, instances.crowd_slots, &pools);
        let (end, crowd_slots) = (pages.slots().end, instances.crowd_slots);
        let is_dressed = update.any_dress() || pools.iter().any(|pool| pool.is_dressed);
        let sections = Sections {
            dresses: if is_dressed { end.max(crowd_slots) } else { 0 },
            user_data: if update.any_user_data() { crowd_slots } else { 0 },
        };
        self.is_stale |= instances.extras.lay_out(recorder, sections, update.is_first())?;
        if !self.had_any || (pages == self.pages && !self.is_stale && !update.is_first()) {
            return Ok(());
        }
        check_room(&recorder.device.limits(), &pages)?;
        instances.transforms.update(recorder, end, &[], |_| Default::default())?;
        instances.playbacks.update(recorder, end, &[], |_| Default::default())?;
        instances.looks.update(recorder, end, &[], |_| Default::default())?;

        // The crowd takes it that slots which it has never written are empty.
        let old = self.pages.slots();
        let keeps_old = update.is_first() || old.is_empty();
        let first_empty = if keeps_old { instances.crowd_slots } else { old.start };
        let first_empty =
            pages.first_page().map_or(first_empty, |it| first_empty.min(it * PAGE_SLOTS));
        let looks = instances.looks.records().buffer();
        let offset = (first_empty * size_of::<abi::Look>()) as u64;
        if offset < looks.size() {
            recorder.encoder.clear_buffer(looks, offset, None);
        }
        instances.extras.undress_from(recorder.encoder, first_empty);
        for pool in self.pools.iter().filter_map(Weak::upgrade) {
            recorder.encoder.clear_buffer(&pool.unit_counts, 0, None);
        }
        tables.set_external_pages(pages.clone());
        (self.pages, self.layout, self.is_stale) = (pages, Arc::default(), false);
        Ok(())
    }

    /// Of a pool that the last update laid out.
    pub fn slots_of(
        &self,
        pool: &Arc<ExternalPool>,
        instances: &Instances,
    ) -> Option<ExternalSlots> {
        let index = self.pools.iter().position(|known| known.as_ptr() == Arc::as_ptr(pool))?;
        let streams = [
            instances.transforms.records(),
            instances.playbacks.records(),
            instances.looks.records(),
            instances.extras.words.records(),
        ];
        Some(ExternalSlots {
            buffers: streams.map(|stream| stream.buffer().clone()),
            first_slot: (self.pages.0.get(index)?.0.start * PAGE_SLOTS) as u32,
            layout: Arc::clone(&self.layout),
        })
    }

    /// Those whose instances can be drawn.
    pub fn drawable(&self) -> Vec<Arc<ExternalPool>> {
        let pools = std::iter::zip(&self.pools, &self.pages.0);
        pools.filter_map(|(pool, (_, model))| model.and_then(|_| pool.upgrade())).collect()
    }

    /// Past the last slot of the last pool.
    pub fn end_slot(&self) -> usize {
        self.pages.slots().end
    }

    pub fn slot_count(&self) -> usize {
        self.pages.slots().len()
    }
}

fn lay_out(crowd: &Crowd, crowd_slots: usize, pools: &[Arc<ExternalPool>]) -> ExternalPages {
    let mut end = first_page(crowd_slots);
    let place = |pool: &Arc<ExternalPool>| {
        let start = end;
        end += pool.slot_count.div_ceil(PAGE_SLOTS);
        (start..end, model_index(crowd, pool.model))
    };
    ExternalPages(pools.iter().map(place).collect())
}

fn check_room(limits: &wgpu::Limits, pages: &ExternalPages) -> Result<(), TooLarge> {
    let what = "the crowd's capacity and the scattered models' pools, in units,";
    TooLarge::check(what, pages.slots().end as u64, max_slots(limits))
}
