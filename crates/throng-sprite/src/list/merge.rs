//! Weaves sorted sources into one order, in time that grows with the runs and not the quads.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, Mutex};

use super::Block;
use crate::SpriteMaterial;
use crate::layer::Key;
use crate::markers::MarkerStore;
use crate::overlap::OverlapSorter;

/// Something with quads in order. A list's first source is its canvas's own block.
#[derive(Clone)]
pub(crate) struct Source {
    pub kind: SourceKind,
    /// How far the canvas's own block had got.
    pub drawn_at_slot: u32,
}

#[derive(Clone)]
pub(crate) enum SourceKind {
    Block(Arc<Block>),
    /// They take one position, however many they are.
    Markers {
        store: Arc<Mutex<MarkerStore>>,
        key: Key,
        material: Option<SpriteMaterial>,
        label: Option<Cow<'static, str>>,
    },
}

/// Positions of one source that are drawn in a row.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub source: u32,
    pub start: u32,
    pub end: u32,
}

/// The key, and then when it was drawn: at which slot of the canvas, and from which source.
pub(crate) type Rank = (Key, u32, u32);

impl Source {
    #[inline]
    pub fn block(&self) -> Option<&Block> {
        match &self.kind {
            SourceKind::Block(block) => Some(block),
            SourceKind::Markers { .. } => None,
        }
    }

    pub fn len(&self) -> u32 {
        self.block().map_or(1, |block| block.content.order.len() as u32)
    }

    pub fn material_at(&self, position: u32) -> Option<&SpriteMaterial> {
        match &self.kind {
            SourceKind::Block(block) => block.content.materials.at(block.slot_at(position)),
            SourceKind::Markers { material, .. } => material.as_ref(),
        }
    }
}

#[inline]
pub(crate) fn rank(sources: &[Source], index: u32, position: u32) -> Rank {
    let source = &sources[index as usize];
    match &source.kind {
        SourceKind::Block(block) => {
            let slot = block.slot_at(position);
            let key = block.content.keys[slot as usize];
            if index == 0 { (key, slot, u32::MAX) } else { (key, source.drawn_at_slot, index) }
        }
        SourceKind::Markers { key, .. } => (*key, source.drawn_at_slot, index),
    }
}

/// The first position after `start` whose rank is not below `limit`, found by doubling steps.
fn end_of_stretch(sources: &[Source], index: u32, start: u32, limit: Rank) -> u32 {
    let len = sources[index as usize].len();
    let is_below = |position: u32| position < len && rank(sources, index, position) < limit;
    let (mut last, mut step) = (start, 1);
    while is_below(last + step) {
        (last, step) = (last + step, 2 * step);
    }
    while step > 1 {
        step /= 2;
        last += if is_below(last + step) { step } else { 0 };
    }
    last + 1
}

pub(super) fn merge(sources: &[Source], overlap: &mut OverlapSorter) -> Vec<Stretch> {
    let head = |index: u32, position: u32| {
        let is_left = position < sources[index as usize].len();
        is_left.then(|| Reverse((rank(sources, index, position), index, position)))
    };
    let mut heads: BinaryHeap<_> = (0..sources.len() as u32).filter_map(|i| head(i, 0)).collect();
    let mut stretches: Vec<Stretch> = Vec::new();
    let mut append = |next: Stretch| match stretches.last_mut() {
        Some(last) if (last.source, last.end) == (next.source, next.start) => last.end = next.end,
        _ => stretches.push(next),
    };
    let mut sorted_layer = None;
    while let Some(Reverse(((key, ..), source, start))) = heads.pop() {
        let (layer, layer_end) = (key.layer(), (key.layer_end(), 0, 0));
        let end = if layer.is_overlap() {
            if sorted_layer.replace(layer) != Some(layer) {
                overlap.sort(sources, layer, &mut append);
            }
            end_of_stretch(sources, source, start, layer_end)
        } else {
            let limit = heads.peek().map_or(layer_end, |Reverse((next, ..))| layer_end.min(*next));
            let end = end_of_stretch(sources, source, start, limit);
            append(Stretch { source, start, end });
            end
        };
        heads.extend(head(source, end));
    }
    stretches
}
