//! A unit's flags.

use crate::RootMotion;

bitflags::bitflags! {
    /// `QUEUED`, `ATTACHED` and `FROZEN` say which of the crowd's sparse maps hold a unit, to spare the lookups.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct UnitBits: u8 {
        const QUEUED = 1;
        const ATTACHED = 1 << 1;
        const HIDDEN = 1 << 2;
        const INHERITS_TINT = 1 << 3;
        const INHERITS_COLORS = 1 << 4;
        const INHERITS_LAYERS = 1 << 5;
        const INHERITS = 7 << 3;
        const FROZEN = 1 << 6;
    }
}

/// Only `HIDDEN`, `INHERITS` and `root_motion` are state. The rest is cache and change tracking, which
/// shares these eight bytes so that visiting a unit misses the processor's cache once.
#[derive(Clone, Copy, Default)]
pub(crate) struct UnitFlags {
    /// One more than its index in the crowd's blends, or 0.
    blend: u32,
    pub bits: UnitBits,
    pub root_motion: RootMotion,
    /// Counts, wrapping, the moves that must leave no motion vectors.
    pub jumps: u8,
}

impl UnitFlags {
    #[inline]
    pub fn is(self, wanted: UnitBits) -> bool {
        self.bits.contains(wanted)
    }

    /// Clears a bit, and says whether it was set.
    #[inline]
    pub fn take(&mut self, wanted: UnitBits) -> bool {
        let had = self.is(wanted);
        self.bits.remove(wanted);
        had
    }

    #[inline]
    pub fn blend_index(self) -> Option<usize> {
        (self.blend as usize).checked_sub(1)
    }

    /// Whether its pose is more than a moment of one clip.
    #[inline]
    pub fn has_own_pose(self) -> bool {
        self.blend != 0 || self.is(UnitBits::FROZEN)
    }

    #[inline]
    pub fn set_blend_index(&mut self, index: Option<usize>) {
        self.blend = index.map_or(0, |index| index as u32 + 1);
    }
}
