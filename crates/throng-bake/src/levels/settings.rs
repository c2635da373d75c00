//! What a recipe says about levels.

use throng_asset::data::MAX_LEVELS;

/// How far the automatic chain goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LevelSettings {
    /// Whether to append levels to those that the source has.
    pub automatic: bool,
    /// Most levels in all, full detail included.
    pub max_levels: usize,
    /// The chain ends near this many triangles.
    pub min_triangles: usize,
    /// Share of the triangles kept from one level to the next.
    pub ratio: f32,
}

impl Default for LevelSettings {
    fn default() -> Self {
        Self { automatic: true, max_levels: MAX_LEVELS, min_triangles: 8, ratio: 0.5 }
    }
}
