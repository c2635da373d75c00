//! Change tracking for any number of readers, such as renderers. A game cannot observe it.
//!
//! Each read starts a new epoch. A page remembers which of its elements changed in the last epoch
//! that touched it, so a reader that keeps up gets exact ranges and one that lags gets whole pages.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::slots::{PAGE_SLOTS, SlotMask};

/// What has changed in a crowd.
#[derive(Clone, Default)]
pub(crate) struct Changes {
    pub epoch: Epoch,
    pub transforms: DirtyPages,
    pub playback: DirtyPages,
    pub looks: DirtyPages,
    pub user_data: DirtyPages,
    pub morph_controls: DirtyPages,
    pub dresses: DirtyPages,
    /// By index in the crowd's blends.
    pub blends: DirtyPages,
    /// Likewise, where only the poses of given joints have changed.
    pub given_joints: DirtyPages,
    /// By index in the crowd's attachment links.
    pub links: DirtyPages,
    /// By index in the crowd's frozen poses.
    pub frozen: DirtyPages,
    /// Counts models added, replaced or removed, and their changed settings and new masks.
    pub models_version: u64,
    /// Counts pages that have changed their model.
    pub pages_version: u64,
    /// Counts sets of hidden parts that have been stored.
    pub part_sets_version: u64,
}

impl Changes {
    #[inline]
    pub fn mark_transform(&mut self, slot: usize) {
        self.transforms.mark(slot, &self.epoch);
    }

    #[inline]
    pub fn mark_playback(&mut self, slot: usize) {
        self.playback.mark(slot, &self.epoch);
    }

    #[inline]
    pub fn mark_look(&mut self, slot: usize) {
        self.looks.mark(slot, &self.epoch);
    }

    #[inline]
    pub fn mark_user_data(&mut self, slot: usize) {
        self.user_data.mark(slot, &self.epoch);
    }

    #[inline]
    pub fn mark_morph_controls(&mut self, slot: usize) {
        self.morph_controls.mark(slot, &self.epoch);
    }

    #[inline]
    pub fn mark_dress(&mut self, slot: usize) {
        self.dresses.mark(slot, &self.epoch);
    }

    #[inline]
    pub fn mark_blend(&mut self, index: usize) {
        self.blends.mark(index, &self.epoch);
    }

    #[inline]
    pub fn mark_given_joints(&mut self, index: usize) {
        self.given_joints.mark(index, &self.epoch);
    }

    #[inline]
    pub fn mark_frozen(&mut self, index: usize) {
        self.frozen.mark(index, &self.epoch);
    }

    #[inline]
    pub fn mark_link(&mut self, index: usize) {
        self.links.mark(index, &self.epoch);
    }
}

/// Counts reads of one crowd. Its address tells one crowd from another.
pub(crate) struct Epoch(pub Arc<AtomicU64>);

impl Epoch {
    #[inline]
    pub fn current(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

impl Default for Epoch {
    fn default() -> Self {
        Self(Arc::new(AtomicU64::new(1)))
    }
}

/// A cloned crowd goes its own way, so readers must not take it for the original.
impl Clone for Epoch {
    fn clone(&self) -> Self {
        Self(Arc::new(AtomicU64::new(self.current())))
    }
}

#[derive(Clone, Default)]
pub(crate) struct PageChanges {
    epoch: u64,
    /// The epoch that touched the page before `epoch` did.
    earlier_epoch: u64,
    changed: SlotMask,
}

impl PageChanges {
    #[inline]
    pub fn mark(&mut self, offset: usize, epoch: u64) {
        if self.epoch != epoch {
            *self = Self { epoch, earlier_epoch: self.epoch, changed: SlotMask::default() };
        }
        self.changed.insert(offset);
    }
}

/// Which elements of one array have changed.
#[derive(Clone, Default)]
pub(crate) struct DirtyPages {
    latest_epoch: u64,
    pages: Vec<PageChanges>,
}

impl DirtyPages {
    #[inline]
    fn mark(&mut self, index: usize, epoch: &Epoch) {
        let page = index / PAGE_SLOTS;
        self.pages_mut(page + 1, epoch)[page].mark(index % PAGE_SLOTS, epoch.current());
    }

    /// The first `count` pages, for callers that mark them from several threads.
    #[inline]
    pub fn pages_mut(&mut self, count: usize, epoch: &Epoch) -> &mut [PageChanges] {
        self.latest_epoch = epoch.current();
        if self.pages.len() < count {
            self.pages.resize_with(count, PageChanges::default);
        }
        &mut self.pages[..count]
    }

    pub fn any_since(&self, seen_epoch: u64) -> bool {
        self.latest_epoch > seen_epoch
    }

    /// Ranges below `len` that hold every change after `seen_epoch`, in order and not touching.
    pub fn since(&self, seen_epoch: u64, len: usize) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        if !self.any_since(seen_epoch) {
            return ranges;
        }
        let mut push = |start: usize, end: usize| match ranges.last_mut() {
            _ if start >= len => {}
            Some(last) if last.end == start => last.end = end.min(len),
            _ => ranges.push(start..end.min(len)),
        };
        for (index, page) in
            self.pages.iter().enumerate().filter(|(_, page)| page.epoch > seen_epoch)
        {
            let first = index * PAGE_SLOTS;
            if page.earlier_epoch > seen_epoch || page.changed.is_full() {
                push(first, first + PAGE_SLOTS);
            } else {
                page.changed.iter().for_each(|offset| push(first + offset, first + offset + 1));
            }
        }
        ranges
    }
}
