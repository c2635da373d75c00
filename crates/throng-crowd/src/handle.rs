//! Handles. Each carries a generation, so a stale one is an error and never something else.
//!
//! They go through serde, so that a game can keep them beside a [save](crate::Crowd::save).

use std::num::NonZeroU32;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

/// A unit in a [`Crowd`](crate::Crowd).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UnitId {
    pub(crate) slot: u32,
    #[serde(deserialize_with = "odd_generation")]
    pub(crate) generation: NonZeroU32,
}

/// An even one would match an empty slot.
fn odd_generation<'de, D: Deserializer<'de>>(from: D) -> Result<NonZeroU32, D::Error> {
    let generation = Some(NonZeroU32::deserialize(from)?).filter(|it| it.get() % 2 == 1);
    generation.ok_or_else(|| D::Error::custom("no unit has had this handle"))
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ModelId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

/// One clip of one model. It follows the clip's name when the model is replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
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
