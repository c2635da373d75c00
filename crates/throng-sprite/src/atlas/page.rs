//! The room on one page.

use etagere::{AllocId, AllocatorOptions, AtlasAllocator, size2};
use glam::UVec2;

use super::AtlasOptions;

/// How full a page is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PageUsage {
    /// The images on it.
    pub images: usize,
    /// The glyphs on it.
    pub glyphs: usize,
    /// The share of it that their own pixels cover.
    pub occupancy: f32,
    /// The share of it that is taken, with padding and the slack of shelves.
    pub reserved: f32,
}

/// What an image must give back to its page.
#[derive(Clone, Copy)]
pub(crate) enum Lease {
    Own(AllocId),
    /// A place in the band that a file filled.
    InBand,
}

pub(crate) struct Page {
    shelves: AtlasAllocator,
    /// The rows that a file filled, and the images still in them. They are freed as one.
    band: Option<(AllocId, usize)>,
}

impl Page {
    pub fn new(options: AtlasOptions) -> Self {
        let [side, alignment] = [options.page_size, options.alignment()].map(|px| px as i32);
        let options =
            AllocatorOptions { alignment: size2(alignment, alignment), ..Default::default() };
        Self { shelves: AtlasAllocator::with_options(size2(side, side), &options), band: None }
    }

    /// A page whose top rows hold images already.
    pub fn with_band(options: AtlasOptions, rows: u32, images: usize) -> Self {
        let mut page = Self::new(options);
        let band = page.shelves.allocate(size2(options.page_size as i32, rows as i32));
        page.band = band.map(|band| (band.id, images));
        page
    }

    /// The corner of a free cell.
    pub fn allocate(&mut self, size: UVec2) -> Option<(UVec2, Lease)> {
        let cell = self.shelves.allocate(size2(size.x as i32, size.y as i32))?;
        let corner = cell.rectangle.min;
        Some((UVec2::new(corner.x as u32, corner.y as u32), Lease::Own(cell.id)))
    }

    pub fn free(&mut self, lease: Lease) {
        let id = match lease {
            Lease::Own(id) => Some(id),
            Lease::InBand => {
                self.band.iter_mut().for_each(|(_, images)| *images -= 1);
                self.band.take_if(|(_, images)| *images == 0).map(|(id, _)| id)
            }
        };
        if let Some(id) = id {
            self.shelves.deallocate(id);
        }
    }

    pub fn reserved_texels(&self) -> f32 {
        self.shelves.allocated_space() as f32
    }
}
