//! Sorted quads that are uploaded together: a frame's own, or a static batch.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use throng_gpu::lock;

use super::Sorter;
use crate::SpriteMaterial;
use crate::identity::Identity;
use crate::layer::Key;
use crate::overlap::Node;
use crate::records::Slot;

/// A value that holds from one slot until the next change.
pub(crate) struct Spans<T>(Vec<(u32, Option<T>)>);

impl<T> Default for Spans<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: PartialEq> Spans<T> {
    pub fn set(&mut self, slot: u32, value: Option<T>) {
        self.0.pop_if(|(first, _)| *first == slot);
        if self.0.last().and_then(|(_, last)| last.as_ref()) != value.as_ref() {
            self.0.push((slot, value));
        }
    }

    pub fn at(&self, slot: u32) -> Option<&T> {
        self.0[..self.0.partition_point(|(first, _)| *first <= slot)].last()?.1.as_ref()
    }
}

#[derive(Default)]
pub(crate) struct Content {
    pub slots: Vec<Slot>,
    /// One for each slot.
    pub keys: Vec<Key>,
    /// The quads' slots in the painter's order. An index into this is a position.
    pub order: Vec<u32>,
    pub nodes: Vec<Node>,
    pub rules: Vec<(u32, u32)>,
    pub materials: Spans<SpriteMaterial>,
    pub labels: Spans<Cow<'static, str>>,
}

/// Carries a dropped list's memory back to its canvas.
#[derive(Clone, Default)]
pub(crate) struct Recycler(Arc<Mutex<Content>>);

impl Recycler {
    pub fn take(&self) -> Content {
        std::mem::take(&mut lock(&self.0))
    }
}

pub(crate) struct Block {
    pub identity: Identity,
    pub content: Content,
    /// The positions whose material differs from that of the position before.
    pub material_changes: Vec<u32>,
    /// Each stretch of positions with one batch id other than 0: the id, its start and its end.
    pub id_stretches: Vec<(u16, u32, u32)>,
    pub recycler: Recycler,
}

impl Block {
    pub fn new(mut content: Content, sorter: &mut Sorter) -> Self {
        let uses_ids = sorter.sort(&content.keys, &mut content.order).batch_id() != 0;
        let Content { keys, order, nodes, materials, .. } = &mut content;
        if !nodes.is_empty() {
            let positions = sorter.positions_of_slots(order, keys.len());
            nodes.iter_mut().for_each(|node| node.position = positions[node.first_slot as usize]);
        }

        let mut material_changes = Vec::new();
        if !materials.0.is_empty() {
            let mut material_of_slot = Vec::with_capacity(keys.len());
            let mut current = None;
            for (first, material) in &materials.0 {
                material_of_slot.resize(*first as usize, current);
                current = material.as_ref();
            }
            material_of_slot.resize(keys.len(), current);
            let at = |position: u32| material_of_slot[order[position as usize] as usize];
            material_changes.extend((1..order.len() as u32).filter(|&i| at(i - 1) != at(i)));
        }

        let mut id_stretches = Vec::new();
        if uses_ids {
            let id = |slot: &u32| keys[*slot as usize].batch_id();
            let mut start = 0;
            for stretch in order.chunk_by(|a, b| id(a) == id(b)) {
                let (id, end) = (id(&stretch[0]), start + stretch.len() as u32);
                id_stretches.extend((id != 0).then_some((id, start, end)));
                start = end;
            }
        }
        let (identity, recycler) = Default::default();
        Self { identity, content, material_changes, id_stretches, recycler }
    }

    #[inline]
    pub fn slot_at(&self, position: u32) -> u32 {
        self.content.order[position as usize]
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let Content { mut slots, mut keys, order, mut nodes, .. } =
            std::mem::take(&mut self.content);
        slots.clear();
        keys.clear();
        nodes.clear();
        *lock(&self.recycler.0) = Content { slots, keys, order, nodes, ..Content::default() };
    }
}
