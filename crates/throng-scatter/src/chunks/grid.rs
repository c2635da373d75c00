//! A field's quadtree of chunks.

use glam::{DVec2, IVec2, Vec2};

use crate::area::Rect;
use crate::records::{STEPS_PER_SIDE, Shown};

/// Cells are numbered in 32 bits, so a field ends this many from the origin.
const LAST_CELL: f64 = (1 << 30) as f64;

/// One chunk of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ChunkId {
    level: u32,
    place: [i32; 2],
}

impl ChunkId {
    /// 0 is the finest. Each level's chunks are twice as wide as the last's, with as many candidates.
    pub fn level(self) -> u32 {
        self.level
    }

    /// Its X and Z, in chunks of its level from the world's origin.
    pub fn place(self) -> [i32; 2] {
        self.place
    }

    pub(crate) fn children(self) -> [Self; 4] {
        [[0, 0], [1, 0], [0, 1], [1, 1]].map(|offset| Self {
            level: self.level - 1,
            place: (2 * IVec2::from(self.place) + IVec2::from(offset)).into(),
        })
    }
}

/// A checked [`Layout`](crate::Layout).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub spacing: f32,
    pub side_bits: u32,
    pub distance: f32,
    pub thin_from: f32,
    pub area: Rect,
    pub top_level: u32,
    pub capacity: u32,
    pub pool_chunks: u32,
}

impl Grid {
    /// Of each chunk.
    pub fn candidates(&self) -> u32 {
        1 << (2 * self.side_bits)
    }

    pub fn pool_items(&self) -> u64 {
        u64::from(self.pool_chunks) * u64::from(self.capacity)
    }

    /// Part of the pool is left over, so that new chunks need not wait for frames in flight.
    pub fn most_wanted(&self) -> usize {
        (self.pool_chunks - self.pool_chunks.div_ceil(16)) as usize
    }

    /// The pool whose [`Self::most_wanted`] is `chunks`.
    pub fn pool_for(chunks: u64) -> u64 {
        chunks + chunks.div_ceil(15)
    }

    pub fn side(&self, level: u32) -> f32 {
        self.spacing * (1_u32 << (self.side_bits + level)) as f32
    }

    pub fn rect(&self, chunk: ChunkId) -> Rect {
        let (place, side) = (IVec2::from(chunk.place).as_vec2(), self.side(chunk.level));
        Rect { min: place * side, max: (place + 1.0) * side }
    }

    /// Nearer than this, a chunk of this level lacks items that would show.
    pub fn split_distance(&self, level: u32) -> f32 {
        if level == 0 { 0.0 } else { self.thin_from * (1_u32 << level) as f32 }
    }

    /// The top level's chunks in the area and in a square round a point.
    pub fn roots_round(&self, point: Vec2) -> impl Iterator<Item = ChunkId> + use<> {
        let (level, side) = (self.top_level, f64::from(self.side(self.top_level)));
        let end = DVec2::splat(LAST_CELL * f64::from(self.spacing));
        let (point, distance) = (point.as_dvec2(), f64::from(self.distance));
        let low = (point - distance).max(self.area.min.as_dvec2()).max(-end);
        let high = (point + distance).min(self.area.max.as_dvec2()).min(end);
        let (first, end) = ((low / side).floor().as_ivec2(), (high / side).ceil().as_ivec2());
        let columns = first.x..end.x;
        let rows = if columns.is_empty() { 0..0 } else { first.y..end.y };
        rows.flat_map(move |z| columns.clone().map(move |x| ChunkId { level, place: [x, z] }))
    }

    /// The most chunks of a level that one camera can want.
    pub fn most_chunks_at(&self, level: u32) -> u64 {
        let within = |distance: f32, level: u32| {
            let radius = f64::from(distance / self.side(level));
            let round_disc = std::f64::consts::PI * radius * radius + 8.0 * radius + 4.0;
            round_disc.min(((2.0 * radius).ceil() + 1.0).powi(2))
        };
        let in_reach = if level == self.top_level {
            within(self.distance, level)
        } else {
            4.0 * within(self.split_distance(level + 1), level + 1).floor()
        };
        let in_chunks = |point: Vec2| point.as_dvec2() / f64::from(self.side(level));
        let in_area = in_chunks(self.area.max).ceil() - in_chunks(self.area.min).floor();
        in_reach.min(in_area.element_product()) as u64
    }

    /// What the shaders need in order to read a chunk's items.
    pub fn shown(&self, chunk: ChunkId, slot: u32) -> Shown {
        let side = self.side(chunk.level);
        Shown {
            corner: (self.rect(chunk).min - side / 2.0).into(),
            step: side / STEPS_PER_SIDE as f32,
            slot,
            reach: self.thin_from * (side / self.spacing),
            ..Default::default()
        }
    }
}
