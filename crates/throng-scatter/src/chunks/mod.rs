//! Which chunks a field wants, and which of them its pool holds. None of this touches the GPU.

mod grid;
mod residency;
mod wanted;

pub use grid::ChunkId;
pub(crate) use grid::Grid;
pub use residency::ChunkState;
pub(crate) use residency::{Chunk, Residency};
pub(crate) use wanted::Wanted;
