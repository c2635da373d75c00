//! Handles. Each carries a generation, so a stale one is an error and never something else.

use std::num::NonZeroU32;

/// A unit in a [`Crowd`](crate::Crowd).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UnitId {
    pub(crate) slot: u32,
    pub(crate) generation: NonZeroU32,
}

impl UnitId {
    /// A number below [`Crowd::capacity`](crate::Crowd::capacity) that no other living unit has,
    /// for indexing the game's own arrays. A later unit may reuse it.
    #[inline]
    pub fn index(self) -> usize {
        self.slot as usize
    }
}

/// A model in a [`Crowd`](crate::Crowd).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModelId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

/// One clip of one model. It follows the clip's name when the model is replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClipId {
    pub(crate) model: ModelId,
    pub(crate) key: u32,
}

impl ClipId {
    /// The model that it belongs to.
    pub fn model(self) -> ModelId {
        self.model
    }
}
