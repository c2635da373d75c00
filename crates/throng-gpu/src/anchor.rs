//! Points in the world that the GPU knows and the CPU need not.

/// The size of a record.
pub const ANCHOR_BYTES: u64 = 24;

/// Names a record in a buffer of anchors, for markers to follow.
///
/// A record is six 32-bit values: `x`, `y`, `z` and `scale` as floats, then `stamp` and `layers`
/// as integers. A marker shows while the record has its stamp, in views that share a layer with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Anchor {
    index: u32,
    stamp: u32,
}

impl Anchor {
    /// The record at `index`, for as long as it carries `stamp`.
    pub const fn new(index: u32, stamp: u32) -> Self {
        Self { index, stamp }
    }

    /// Its place in the buffer.
    pub const fn index(self) -> u32 {
        self.index
    }

    /// What tells it from earlier and later users of that place.
    pub const fn stamp(self) -> u32 {
        self.stamp
    }
}
