//! One buffer for the quads of every list, static batch and set of markers, so one draw sees all.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use throng_gpu::internal::{Compiler, GrowingBuffer, Idle, Recorder, Stream, TooLarge, runs_of};
use throng_gpu::lock;

use crate::identity::{Identity, Watch};
use crate::list::{Block, Source, SourceKind};
use crate::markers::{MarkerStore, Part};
use crate::records::{NO_ORDER, Slot};

const PART_BYTES: usize = size_of::<Part>();

/// Where a source is in the pool.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub base_slot: u32,
    /// In words.
    pub order_address: u32,
    /// The quads of a set of markers.
    pub marker_parts: u32,
}

struct Resident {
    owner: Watch,
    parts: Range<usize>,
    /// How far a set of markers has been uploaded.
    revision: u64,
}

pub(super) struct Pool {
    parts: Stream<Part>,
    residents: FxHashMap<usize, Resident>,
    /// The end of each taken stretch, by its start.
    taken: BTreeMap<usize, usize>,
    gaps: Idle,
}

impl Pool {
    pub fn new(compiler: &Compiler) -> Self {
        let parts = Stream::new(compiler, "Sprites::quads").holding("the number of sprites");
        Self {
            parts,
            residents: FxHashMap::default(),
            taken: BTreeMap::new(),
            gaps: Idle::default(),
        }
    }

    pub fn buffer(&self) -> &GrowingBuffer {
        self.parts.records()
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.parts.gpu_bytes()
    }

    pub fn forget(&mut self) {
        self.residents.clear();
        self.taken.clear();
    }

    /// Frees the room of what has been dropped, and gives it back once it has lain idle.
    pub fn free_dropped(&mut self, recorder: &mut Recorder<'_>) {
        let end = self.taken.last_key_value().map_or(0, |(_, &end)| end);
        self.parts.trim(recorder, end);
        // A little that lies far up would keep all below it.
        let taken: usize = self.taken.iter().map(|(start, end)| end - start).sum();
        if self.gaps.shrunk(2 * taken as u64, end as u64).is_some() {
            self.forget();
        }
        for (_, dropped) in self.residents.extract_if(|_, resident| !resident.owner.is_alive()) {
            self.taken.remove(&dropped.parts.start);
        }
    }

    /// Uploads as much of a source as the pool lacks.
    pub fn place(
        &mut self,
        recorder: &mut Recorder<'_>,
        source: &Source,
    ) -> Result<Placement, TooLarge> {
        match &source.kind {
            SourceKind::Block(block) => self.place_block(recorder, block),
            SourceKind::Markers { store, .. } => self.place_markers(recorder, &lock(store)),
        }
    }

    fn place_block(
        &mut self,
        recorder: &mut Recorder<'_>,
        block: &Block,
    ) -> Result<Placement, TooLarge> {
        let slots: &[u8] = bytemuck::cast_slice(&block.content.slots);
        let order: &[u8] = bytemuck::cast_slice(&block.content.order);
        let first = match self.residents.get(&block.identity.key()) {
            Some(resident) => resident.parts.start,
            None if slots.is_empty() => 0,
            None => {
                let len = (slots.len() + order.len()).div_ceil(PART_BYTES);
                let first = self.allocate(recorder, &block.identity, len)?;
                let (buffer, offset) = (self.buffer().buffer(), first * PART_BYTES);
                recorder.upload(buffer, offset as u64, slots);
                recorder.upload(buffer, (offset + slots.len()) as u64, order);
                first
            }
        };
        let order_address = ((first * PART_BYTES + slots.len()) / 4) as u32;
        Ok(Placement { base_slot: slot_of_part(first), order_address, marker_parts: 0 })
    }

    fn place_markers(
        &mut self,
        recorder: &mut Recorder<'_>,
        store: &MarkerStore,
    ) -> Result<Placement, TooLarge> {
        let (key, len) = (store.identity.key(), store.parts.len());
        let fitting = self.residents.get(&key).filter(|resident| resident.parts.len() >= len);
        let (first, changed) = match fitting {
            Some(resident) => (resident.parts.start, store.changed_since(resident.revision)),
            None => (self.allocate(recorder, &store.identity, len + len / 4 + 1)?, None),
        };
        match changed {
            Some(changed) => {
                let runs = runs_of(changed.into_iter().map(|index| first + index as usize));
                self.parts.update(recorder, 0, &runs, |index| store.parts[index - first])?;
            }
            None => {
                let offset = (first * PART_BYTES) as u64;
                recorder.upload(self.buffer().buffer(), offset, bytemuck::cast_slice(&store.parts));
            }
        }
        self.residents.entry(key).and_modify(|resident| resident.revision = store.revision);
        Ok(Placement {
            base_slot: slot_of_part(first),
            order_address: NO_ORDER,
            marker_parts: len as u32,
        })
    }

    /// Takes the first gap that is long enough, in place of any that `owner` has.
    fn allocate(
        &mut self,
        recorder: &mut Recorder<'_>,
        owner: &Identity,
        len: usize,
    ) -> Result<usize, TooLarge> {
        if let Some(outgrown) = self.residents.remove(&owner.key()) {
            self.taken.remove(&outgrown.parts.start);
        }
        let mut first = 0;
        for (&start, &end) in &self.taken {
            if start - first >= len {
                break;
            }
            first = end;
        }
        let parts = first..first + len;
        self.parts.update(recorder, parts.end, &[], |_| Part::default())?;
        self.taken.insert(parts.start, parts.end);
        self.residents.insert(owner.key(), Resident { owner: owner.watch(), parts, revision: 0 });
        Ok(first)
    }
}

fn slot_of_part(part: usize) -> u32 {
    (part * PART_BYTES / size_of::<Slot>()) as u32
}
