//! Each chunk's state, and its slot in the pool.

use rustc_hash::FxHashMap;

use super::wanted::Node;
use super::{ChunkId, Wanted};

/// Where a chunk is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChunkState {
    /// A camera wants it, and it waits for its turn. A coarser chunk shows meanwhile.
    Ready,
    /// Its passes are recorded, so it can be drawn, but the GPU has yet to report on it.
    Queued,
    /// It is on the GPU, and stays as it is.
    Resident,
    /// A map or a rule has changed under it. It shows as it was until its turn comes.
    Dirty,
    /// No camera wants it. It stays in case one does again, until its memory is needed.
    Leaving,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Chunk {
    pub slot: Option<u32>,
    /// The frame that generated it.
    pub made_frame: u64,
    /// The last frame in which a camera wanted it.
    wanted_frame: u64,
    /// The last frame that wrote or drew it.
    used_frame: u64,
    shown_frame: u64,
    is_dirty: bool,
}

impl Chunk {
    fn needs_work(&self) -> bool {
        self.slot.is_none() || self.is_dirty
    }
}

pub(crate) struct Residency {
    pub chunks: FxHashMap<ChunkId, Chunk>,
    /// Slots of no chunk, each with the last frame that used it.
    free: Vec<(u32, u64)>,
    frame: u64,
    /// The GPU has finished this frame and all before it.
    finished_frame: u64,
}

impl Residency {
    pub fn new(pool_chunks: u32) -> Self {
        let free = (0..pool_chunks).rev().map(|slot| (slot, 0)).collect();
        Self { chunks: FxHashMap::default(), free, frame: 0, finished_frame: 0 }
    }

    pub fn state(&self, chunk: &Chunk, finished_frame: u64) -> ChunkState {
        match chunk.slot {
            None => ChunkState::Ready,
            _ if chunk.wanted_frame < self.frame => ChunkState::Leaving,
            _ if chunk.is_dirty => ChunkState::Dirty,
            _ if chunk.made_frame > finished_frame => ChunkState::Queued,
            _ => ChunkState::Resident,
        }
    }

    pub fn is_shown(&self, chunk: &Chunk) -> bool {
        chunk.shown_frame == self.frame
    }

    pub fn is_settled(&self) -> bool {
        self.frame > 0 && !self.chunks.values().any(Chunk::needs_work)
    }

    /// Starts a frame. Returns the chunks to generate that there is memory for, most urgent first.
    pub fn begin<'a>(
        &mut self,
        frame: u64,
        finished_frame: u64,
        wanted: &'a Wanted,
    ) -> Vec<&'a Node> {
        (self.frame, self.finished_frame) = (frame, finished_frame);
        let mut requests = Vec::new();
        for node in &wanted.nodes {
            let chunk = self.chunks.entry(node.id).or_default();
            chunk.wanted_frame = frame;
            requests.extend(chunk.needs_work().then_some(node));
        }
        self.drop_stale();
        let idle = self.free.iter().filter(|&&(_, used)| used <= finished_frame).count();
        requests.sort_unstable_by_key(|node| node.rank());
        requests.truncate(idle + self.evictable().count());
        requests
    }

    /// Gives a slot to each of the first of the chunks that [`Self::begin`] returned. A dirty
    /// chunk moves, since a frame in flight may be drawing its old one.
    pub fn admit(&mut self, requests: &[&Node]) -> Vec<(ChunkId, u32)> {
        let mut victims: Option<Vec<(u64, ChunkId)>> = None;
        let mut admitted = Vec::with_capacity(requests.len());
        for node in requests {
            let idle = self.free.iter().rposition(|&(_, used)| used <= self.finished_frame);
            let slot = idle.map(|index| self.free.swap_remove(index).0).or_else(|| {
                let longest_unwanted = victims.get_or_insert_with(|| {
                    let mut victims: Vec<(u64, ChunkId)> = self.evictable().collect();
                    victims.sort_unstable_by(|a, b| b.cmp(a));
                    victims
                });
                self.chunks.remove(&longest_unwanted.pop()?.1)?.slot
            });
            let slot = slot.expect("`begin` counted the slots");
            let chunk = self.chunks.get_mut(&node.id).expect("`begin` added the chunk");
            self.free.extend(chunk.slot.replace(slot).map(|old| (old, chunk.used_frame)));
            (chunk.made_frame, chunk.used_frame, chunk.is_dirty) = (self.frame, self.frame, false);
            admitted.push((node.id, slot));
        }
        admitted
    }

    /// The finest chunks that cover the field without overlapping, nearest first.
    pub fn show(&mut self, wanted: &Wanted) -> Vec<(ChunkId, Chunk)> {
        let mut nodes = Vec::new();
        for root in &wanted.nodes[..wanted.root_count] {
            self.cover(wanted, root, &mut nodes);
        }
        nodes.sort_unstable_by_key(|node| (node.distance.to_bits(), node.id));
        let mark = |node: &Node| {
            let chunk = self.chunks.get_mut(&node.id)?;
            (chunk.used_frame, chunk.shown_frame) = (self.frame, self.frame);
            Some((node.id, *chunk))
        };
        nodes.into_iter().filter_map(mark).collect()
    }

    /// Returns whether what it added leaves no hole.
    fn cover<'a>(&self, wanted: &'a Wanted, node: &'a Node, shown: &mut Vec<&'a Node>) -> bool {
        let (start, mut is_whole) = (shown.len(), !node.children.is_empty());
        for child in &wanted.nodes[node.children.clone()] {
            is_whole &= self.cover(wanted, child, shown);
        }
        let stands_in = !is_whole && self.chunks[&node.id].slot.is_some();
        if stands_in {
            shown.truncate(start);
            shown.push(node);
        }
        is_whole || stands_in
    }

    pub fn mark_dirty(&mut self, is_touched: impl Fn(ChunkId) -> bool) {
        for (&id, chunk) in &mut self.chunks {
            chunk.is_dirty |= chunk.slot.is_some() && is_touched(id);
        }
        self.drop_stale();
    }

    /// Forgets every chunk, but not which slots frames in flight may use.
    pub fn clear(&mut self) {
        let slots = self.chunks.drain().filter_map(|(_, chunk)| chunk.slot);
        self.free.extend(slots.map(|slot| (slot, self.frame)));
        self.frame = 0;
    }

    /// Drops the chunks that no camera wants and that would be of no use if one did.
    fn drop_stale(&mut self) {
        self.chunks.retain(|_, chunk| {
            let stays = chunk.wanted_frame == self.frame || !chunk.needs_work();
            self.free.extend(chunk.slot.filter(|_| !stays).map(|slot| (slot, chunk.used_frame)));
            stays
        });
    }

    fn evictable(&self) -> impl Iterator<Item = (u64, ChunkId)> {
        let is_idle = |chunk: &Chunk| {
            chunk.wanted_frame < self.frame && chunk.used_frame <= self.finished_frame
        };
        self.chunks
            .iter()
            .filter(move |(_, chunk)| is_idle(chunk))
            .map(|(&id, chunk)| (chunk.wanted_frame, id))
    }
}
