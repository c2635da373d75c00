//! Hands out ranges of a pool that can grow.

use std::ops::Range;

use range_alloc::RangeAllocator;
use throng_gpu::internal::TooLarge;

pub(crate) struct Ranges {
    /// What the pool holds and in which unit, for an error.
    what: &'static str,
    limit: u64,
    allocator: RangeAllocator<u64>,
}

impl Ranges {
    pub fn new(what: &'static str, limit: u64) -> Self {
        // The allocator takes no empty range.
        Self { what, limit, allocator: RangeAllocator::new(0..1) }
    }

    pub fn capacity(&self) -> u64 {
        self.allocator.initial_range().end
    }

    pub fn used(&self) -> u64 {
        self.capacity() - self.allocator.total_available()
    }

    /// The smallest hole that fits, or else the end, which grows by no more than it must.
    pub fn allocate(&mut self, length: u64) -> Result<Range<u64>, TooLarge> {
        loop {
            if let Ok(range) = self.allocator.allocate_range(length.max(1)) {
                return Ok(range);
            }
            let end = self.allocator.allocated_ranges().last().map_or(0, |last| last.end);
            let needed = end + length.max(1);
            TooLarge::check(self.what, needed, self.limit)?;
            self.allocator.grow_to(needed);
        }
    }

    pub fn free(&mut self, range: Range<u64>) {
        self.allocator.free_range(range);
    }

    /// Grows to this capacity, as far as the limit lets it.
    pub fn reserve(&mut self, capacity: u64) {
        if capacity.min(self.limit) > self.capacity() {
            self.allocator.grow_to(capacity.min(self.limit));
        }
    }
}
