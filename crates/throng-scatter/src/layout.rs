//! What is fixed for a field's life: its grid, its reach and its memory.

use glam::Vec2;
use throng_gpu::internal::TooLarge;

use crate::area::Rect;
use crate::chunks::Grid;
use crate::error::{Result, require, require_length};
use crate::records::MAX_ITEMS_PER_CANDIDATE;

/// A pass gives each chunk a row of workgroups.
const MAX_POOL_CHUNKS: u32 = 65_535;
const MAX_LEVEL: u32 = 10;

/// How a chunk's items find their places in its list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compaction {
    /// Count, prefix-sum, write. The order is the same every time, and any start of it is even.
    #[default]
    PrefixSum,
    /// One pass with an atomic counter. The items are the same but their order is not, so a chunk
    /// that overflows keeps arbitrary ones, and thinned blades still cost their vertices.
    AtomicAppend,
}

/// A field's grid of candidates, how far it is streamed, and its memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    spacing: f32,
    distance: f32,
    thin_from: Option<f32>,
    area: Rect,
    chunk_cells: u32,
    capacity: Option<u32>,
    pool_chunks: Option<u32>,
    pub(crate) layers: u32,
    pub(crate) compaction: Compaction,
}

impl Layout {
    /// One candidate in each square of side `spacing`, out to `distance` from every camera.
    pub fn new(spacing: f32, distance: f32) -> Self {
        Self {
            spacing,
            distance,
            thin_from: None,
            area: Rect::EVERYWHERE,
            chunk_cells: 64,
            capacity: None,
            pool_chunks: None,
            layers: 1,
            compaction: Compaction::default(),
        }
    }

    /// Thins the field from here on, to a quarter each time that the distance doubles. Chunks
    /// then come in levels, each twice as wide as the last. By default nothing is thinned.
    #[must_use]
    pub fn thin_from(self, distance: f32) -> Self {
        Self { thin_from: Some(distance), ..self }
    }

    /// Keeps the field between a least and a greatest X and Z. By default it is endless.
    #[must_use]
    pub fn area(self, min: impl Into<Vec2>, max: impl Into<Vec2>) -> Self {
        Self { area: Rect { min: min.into(), max: max.into() }, ..self }
    }

    /// A chunk has this many candidates a side: 16, 32 or, by default, 64.
    #[must_use]
    pub fn chunk_cells(self, chunk_cells: u32) -> Self {
        Self { chunk_cells, ..self }
    }

    /// A chunk holds this many items; more are thinned evenly. By default that is its candidates
    /// times the first rules' density, rounded up to a whole number for each.
    #[must_use]
    pub fn capacity(self, items: u32) -> Self {
        Self { capacity: Some(items), ..self }
    }

    /// The field's memory holds this many chunks. By default that is what one camera needs, or as
    /// many as the device can bind. With too few, far and unseen parts stay coarse or empty.
    #[must_use]
    pub fn pool(self, chunks: u32) -> Self {
        Self { pool_chunks: Some(chunks), ..self }
    }

    /// It is streamed round, and shown in, the views that share a layer with `mask`. The default
    /// is 1, as for a unit.
    #[must_use]
    pub fn view_layers(self, mask: u32) -> Self {
        Self { layers: mask, ..self }
    }

    /// Chooses how items are packed.
    #[must_use]
    pub fn compaction(self, compaction: Compaction) -> Self {
        Self { compaction, ..self }
    }

    /// Checks it and fills in the defaults, for a device with room for `max_items`.
    pub(crate) fn grid(&self, density: f32, max_items: u64) -> Result<Grid> {
        require_length(self.spacing, "a field's spacing")?;
        require_length(self.distance, "a field's distance")?;
        let thin_from = self.thin_from.unwrap_or(self.distance);
        require_length(thin_from, "the distance that a field thins from")?;
        let Rect { min, max } = self.area;
        let has_area = min.is_finite() && max.is_finite() && min.cmplt(max).all();
        require(has_area, "a field's area", "finite, with its least corner first")?;
        require(
            matches!(self.chunk_cells, 16 | 32 | 64),
            "a chunk's cells a side",
            "16, 32 or 64",
        )?;
        let candidates = self.chunk_cells.pow(2);
        let capacity = self.capacity.unwrap_or(candidates * (density.ceil() as u32).max(1));
        let fits = (1..=candidates * MAX_ITEMS_PER_CANDIDATE).contains(&capacity);
        require(fits, "a chunk's capacity", "from 1 to 16 items for each of its candidates")?;
        let top_level = ((self.distance / thin_from).log2().ceil() - 1.0).max(0.0) as u32;
        require(
            top_level <= MAX_LEVEL,
            "a field's distance",
            "at most 2,048 times that which it thins from",
        )?;

        let mut grid = Grid {
            spacing: self.spacing,
            side_bits: self.chunk_cells.ilog2(),
            distance: self.distance,
            thin_from: thin_from.min(self.distance),
            area: self.area,
            top_level,
            capacity,
            pool_chunks: 0,
        };
        require(
            grid.most_chunks_at(top_level) <= u64::from(MAX_POOL_CHUNKS),
            "a field's distance",
            "within 65,535 chunks: thin it, widen its spacing or give it an area",
        )?;
        let needed: u64 = (0..=top_level).map(|level| grid.most_chunks_at(level)).sum();
        let room = (max_items / u64::from(capacity)).clamp(2, MAX_POOL_CHUNKS.into());
        grid.pool_chunks = self.pool_chunks.unwrap_or(Grid::pool_for(needed).min(room) as u32);
        let fits = (2..=MAX_POOL_CHUNKS).contains(&grid.pool_chunks);
        require(fits, "a field's pool", "from 2 to 65,535 chunks")?;
        TooLarge::check("the field's pool, in items,", grid.pool_items(), max_items)?;
        Ok(grid)
    }
}
