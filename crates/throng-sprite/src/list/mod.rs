//! A recorded frame: its order, its batches, and why they break.

mod batch;
mod block;
mod merge;
mod sort;

use std::sync::Arc;

pub use batch::{Batch, BatchBreak, BreakCause, QuadInfo};
pub(crate) use block::{Block, Content, Recycler};
pub(crate) use merge::{Source, SourceKind, Stretch, rank};
pub(crate) use sort::Sorter;

use crate::overlap::{OverlapSorter, OverlapStats};

/// What a canvas recorded, in order and in batches. It can be inspected without a GPU.
///
/// A list that is kept can be drawn again, through any camera, and is uploaded only once.
#[derive(Clone, Default)]
pub struct DrawList {
    pub(crate) sources: Vec<Source>,
    pub(crate) stretches: Vec<Stretch>,
    batches: Vec<Batch>,
    overlap: OverlapStats,
}

impl DrawList {
    pub(crate) fn new(mut sources: Vec<Source>, overlap: &mut OverlapSorter) -> Self {
        let mut stretches = merge::merge(&sources, overlap);
        if let Some(overlay) = overlap.take_overlay() {
            let overlay = Source { kind: SourceKind::Block(Arc::new(overlay)), drawn_at_slot: 0 };
            let stretch = Stretch { source: sources.len() as u32, start: 0, end: overlay.len() };
            stretches.extend((stretch.end > 0).then_some(stretch));
            sources.push(overlay);
        }
        let batches = batch::cut(&sources, &mut stretches);
        Self { sources, stretches, batches, overlap: overlap.stats() }
    }

    /// The batches, in order. Each takes one draw.
    pub fn batches(&self) -> &[Batch] {
        &self.batches
    }

    /// Every quad in the order of drawing. A set of markers counts as one.
    pub fn quads(&self) -> impl Iterator<Item = QuadInfo> {
        self.stretches.iter().flat_map(|stretch| {
            (stretch.start..stretch.end).map(|at| QuadInfo::new(&self.sources, stretch.source, at))
        })
    }

    /// What sorting its overlap layers took.
    pub fn overlap_stats(&self) -> OverlapStats {
        self.overlap
    }
}

impl std::fmt::Debug for DrawList {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DrawList").field("batches", &self.batches).finish_non_exhaustive()
    }
}
