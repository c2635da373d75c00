//! Units that only the GPU knows. Another crate's kernels write them into pages after the crowd's,
//! and from there on they are culled and drawn like any other.

use std::ops::Range;
use std::sync::{Arc, Weak};

use throng_crowd::sync::{PAGE_SLOTS, Update, looping_formula, model_index};
use throng_crowd::{ClipId, Crowd, ModelId};
use throng_gpu::internal::{Recorder, TooLarge};

use crate::directory::Directory;
use crate::error::Result;
use crate::records;
use crate::scene::max_slots;
use crate::units::{Units, split};

/// A claim to slots of one model, which lasts until it is dropped.
#[derive(Debug)]
pub struct Guest {
    /// Its units' model. Once the crowd has lost that, none is drawn.
    pub model: ModelId,
    /// How many slots it needs.
    pub slot_count: usize,
    /// Words whose sum is the number of its slots that hold a unit.
    pub unit_counts: wgpu::Buffer,
}

/// Where a guest's slots lie.
#[derive(Debug)]
pub struct GuestSlots {
    /// The transforms, playbacks and looks of all slots.
    pub buffers: [wgpu::Buffer; 3],
    /// The guest's first.
    pub first_slot: u32,
    /// Is replaced whenever the slots have been emptied, and must all be written again.
    pub layout: Arc<()>,
}

/// The words of a `Playback` that has looped a clip since tick 0, or else holds the rest pose.
pub fn looping_playback(crowd: &Crowd, clip: Option<ClipId>, speed: f32) -> [u32; 4] {
    let formula = clip.and_then(|clip| looping_formula(crowd, clip, speed));
    bytemuck::cast(formula.map_or_else(Default::default, |formula| records::Playback {
        phase: formula.phase,
        clip_and_flags: u32::from(formula.clip) + 1,
        rate: split(formula.rate),
    }))
}

/// Each guest's pages, and its model's index if the crowd has it.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct GuestPages(Vec<(Range<usize>, Option<usize>)>);

impl GuestPages {
    /// The model of every page, given those of the crowd's.
    pub fn after(&self, crowd_pages: impl Iterator<Item = Option<usize>>) -> Vec<Option<usize>> {
        let mut pages: Vec<Option<usize>> = crowd_pages.collect();
        for (range, model) in &self.0 {
            pages.resize(range.start, None);
            pages.resize(range.end, *model);
        }
        pages
    }

    fn slots(&self) -> Range<usize> {
        let ends = self.0.first().zip(self.0.last());
        ends.map_or(0..0, |((first, _), (last, _))| first.start * PAGE_SLOTS..last.end * PAGE_SLOTS)
    }
}

#[derive(Default)]
pub(crate) struct Guests {
    guests: Vec<Weak<Guest>>,
    pages: GuestPages,
    layout: Arc<()>,
    /// The list of guests has changed since the pages were laid out.
    is_stale: bool,
    had_any: bool,
}

/// Guests leave the crowd room to grow, since they must all move when it reaches them.
fn first_page(crowd: &Crowd) -> usize {
    let pages = crowd.capacity() / PAGE_SLOTS;
    (pages + 1).next_multiple_of((pages.next_power_of_two() / 8).max(16))
}

impl Guests {
    /// Adds those that are new, or none if they would not all fit.
    pub fn admit(
        &mut self,
        limits: &wgpu::Limits,
        crowd: &Crowd,
        guests: &[&Arc<Guest>],
    ) -> Result<()> {
        let mut all = Vec::from_iter(self.guests.iter().filter_map(Weak::upgrade));
        let known = all.len();
        for &guest in guests {
            if !all.iter().any(|other| Arc::ptr_eq(other, guest)) {
                all.push(Arc::clone(guest));
            }
        }
        if all.len() > known {
            check_room(limits, &lay_out(crowd, &all))?;
            (self.guests, self.is_stale) = (all.iter().map(Arc::downgrade).collect(), true);
        }
        Ok(())
    }

    /// Follows the guests and the crowd's growth. It comes before the crowd's own uploads.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        (crowd, update): (&Crowd, &Update<'_>),
        directory: &mut Directory,
        units: &mut Units,
    ) -> Result<()> {
        self.guests.retain(|guest| guest.strong_count() > 0);
        self.had_any |= !self.guests.is_empty();
        let pages = lay_out(crowd, &Vec::from_iter(self.guests.iter().filter_map(Weak::upgrade)));
        if !self.had_any || (pages == self.pages && !self.is_stale && !update.is_first()) {
            return Ok(());
        }
        check_room(&recorder.device.limits(), &pages)?;
        let end = pages.slots().end;
        units.transforms.update(recorder, end, &[], |_| Default::default())?;
        units.playbacks.update(recorder, end, &[], |_| Default::default())?;
        units.looks.update(recorder, end, &[], |_| Default::default())?;

        // The crowd takes it that slots which it has never written are empty.
        let old = self.pages.slots();
        let keeps_old = update.is_first() || old.is_empty();
        let first_empty = if keeps_old { crowd.capacity() } else { old.start };
        let looks = units.looks.records().buffer();
        let offset = (first_empty * size_of::<records::Look>()) as u64;
        if offset < looks.size() {
            recorder.encoder.clear_buffer(looks, offset, None);
        }
        for guest in self.guests.iter().filter_map(Weak::upgrade) {
            recorder.encoder.clear_buffer(&guest.unit_counts, 0, None);
        }
        directory.set_guest_pages(pages.clone());
        (self.pages, self.layout, self.is_stale) = (pages, Arc::default(), false);
        Ok(())
    }

    /// Of a guest that the last update laid out.
    pub fn slots_of(&self, guest: &Arc<Guest>, units: &Units) -> Option<GuestSlots> {
        let index = self.guests.iter().position(|known| known.as_ptr() == Arc::as_ptr(guest))?;
        let streams =
            [units.transforms.records(), units.playbacks.records(), units.looks.records()];
        Some(GuestSlots {
            buffers: streams.map(|stream| stream.buffer().clone()),
            first_slot: (self.pages.0.get(index)?.0.start * PAGE_SLOTS) as u32,
            layout: Arc::clone(&self.layout),
        })
    }

    /// Those whose units can be drawn.
    pub fn seated(&self) -> Vec<Arc<Guest>> {
        let guests = std::iter::zip(&self.guests, &self.pages.0);
        guests.filter_map(|(guest, (_, model))| model.and_then(|_| guest.upgrade())).collect()
    }

    pub fn slot_count(&self) -> usize {
        self.pages.slots().len()
    }
}

fn lay_out(crowd: &Crowd, guests: &[Arc<Guest>]) -> GuestPages {
    let mut end = first_page(crowd);
    let seat = |guest: &Arc<Guest>| {
        let start = end;
        end += guest.slot_count.div_ceil(PAGE_SLOTS);
        (start..end, model_index(crowd, guest.model))
    };
    GuestPages(guests.iter().map(seat).collect())
}

fn check_room(limits: &wgpu::Limits, pages: &GuestPages) -> Result<(), TooLarge> {
    let what = "the crowd's capacity and the scattered models' pools, in units,";
    TooLarge::check(what, pages.slots().end as u64, max_slots(limits))
}
