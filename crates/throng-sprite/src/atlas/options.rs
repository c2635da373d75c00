//! How an atlas lays out its pages.

use glam::UVec2;

use crate::error::{Result, require};

/// The settings of an [`Atlas`](crate::Atlas).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AtlasOptions {
    pub(crate) page_size: u32,
    pub(crate) mip_levels: u32,
    pub(crate) max_pages: u32,
    pub(crate) is_trimmed: bool,
}

impl Default for AtlasOptions {
    fn default() -> Self {
        Self { page_size: 2048, mip_levels: 4, max_pages: 256, is_trimmed: false }
    }
}

impl AtlasOptions {
    /// Up to 256 pages of 2048 pixels a side, with four mip levels and no trimming.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a page's side: a power of two from 64 to 8192.
    #[must_use]
    pub fn page_size(self, page_size: u32) -> Self {
        Self { page_size, ..self }
    }

    /// Sets the mip levels, from 1 (only the full size) to 6. Each one past the third doubles the
    /// padding, which is 4 pixels at the default of four.
    #[must_use]
    pub fn mip_levels(self, mip_levels: u32) -> Self {
        Self { mip_levels, ..self }
    }

    /// Allows this many pages, from 1 to 256.
    #[must_use]
    pub fn max_pages(self, max_pages: u32) -> Self {
        Self { max_pages, ..self }
    }

    /// Leaves out each image's clear margins. It keeps its size and pivot.
    #[must_use]
    pub fn trim(self, is_trimmed: bool) -> Self {
        Self { is_trimmed, ..self }
    }

    pub(crate) fn check(self) -> Result<()> {
        let Self { page_size, mip_levels, max_pages, .. } = self;
        require(page_size.is_power_of_two() && (64..=8192).contains(&page_size), || {
            format!("a page's size is a power of two from 64 to 8192, not {page_size}")
        })?;
        require((1..=6).contains(&mip_levels), || {
            format!("an atlas has 1 to 6 mip levels, not {mip_levels}")
        })?;
        require((1..=256).contains(&max_pages), || {
            format!("an atlas has 1 to 256 pages, not {max_pages}")
        })
    }

    /// Cells are whole texels of the smallest level, so no texel mixes two images.
    pub(crate) fn alignment(self) -> u32 {
        1 << (self.mip_levels - 1)
    }

    /// Filtering reaches half a texel of the smallest level. Stored atlases rely on this rule.
    pub(crate) fn padding(self) -> u32 {
        self.alignment().div_ceil(2)
    }

    pub(crate) fn cell_size(self, size: UVec2, padding: u32) -> UVec2 {
        size.map(|side| (side + 2 * padding).next_multiple_of(self.alignment()))
    }
}
