//! Images packed into pages.

mod bitmap;
mod entry;
mod file;
mod options;
mod page;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Bound;

pub use bitmap::Bitmap;
pub(crate) use entry::Entry;
pub use entry::Region;
pub use file::ATLAS_FORMAT_VERSION;
use glam::UVec2;
pub use options::AtlasOptions;
pub use page::PageUsage;
use page::{Lease, Page};

use crate::Rgba;
use crate::error::{Result, SpriteError, require};
use crate::identity::Identity;
use crate::records::IMAGE_INDEX_MASK;

/// An image of one [`Atlas`]. Once it is removed, its sprites are counted and not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    /// Its row, and above that the row's generation, which starts at 1.
    pub(crate) id: u32,
    size: [u32; 2],
}

impl Image {
    /// Its width and height, before any trimming.
    #[inline]
    pub fn size(self) -> [u32; 2] {
        self.size
    }
}

/// Images and glyphs, on pages that one draw can use together. It needs no GPU.
///
/// It keeps its pixels, and each renderer uploads those that it has not yet seen.
#[derive(Default)]
pub struct Atlas {
    pub(crate) identity: Identity,
    pub(crate) options: AtlasOptions,
    pub(crate) rows: Vec<Row>,
    /// Counts every change of a row.
    pub(crate) revision: u64,
    free_rows: Vec<u32>,
    pages: Vec<Page>,
    names: BTreeMap<String, Image>,
}

pub(crate) struct Row {
    pub id: u32,
    pub changed_at: u64,
    pub entry: Option<Entry>,
}

const GENERATION: u32 = IMAGE_INDEX_MASK + 1;

impl Atlas {
    /// An atlas with no pages yet.
    pub fn new(options: AtlasOptions) -> Result<Self> {
        options.check()?;
        Ok(Self { options, ..Self::default() })
    }

    /// Adds an image, on a new page if no other has room.
    pub fn add(&mut self, name: &str, bitmap: &Bitmap) -> Result<Image> {
        let (corner, size) = self.kept_part(name, bitmap)?;
        self.place(Some(name), bitmap, corner, size)
    }

    /// Adds all of these images or none, more tightly than one by one. Their order is kept.
    pub fn add_all<'a>(
        &mut self,
        images: impl IntoIterator<Item = (&'a str, &'a Bitmap)>,
    ) -> Result<Vec<Image>> {
        let mut waiting = Vec::new();
        for (index, (name, bitmap)) in images.into_iter().enumerate() {
            waiting.push((index, name, bitmap, self.kept_part(name, bitmap)?));
        }
        waiting.sort_by_key(|&(.., (_, size))| Reverse((size.y, size.x)));
        let (page_count, mut added) = (self.pages.len(), BTreeMap::new());
        for (index, name, bitmap, (corner, size)) in waiting {
            match self.place(Some(name), bitmap, corner, size) {
                Ok(image) => added.insert(index, image),
                Err(error) => {
                    added.into_values().try_for_each(|image| self.remove(image))?;
                    self.pages.truncate(page_count);
                    return Err(error);
                }
            };
        }
        Ok(added.into_values().collect())
    }

    /// Removes an image, and frees its room and its name.
    pub fn remove(&mut self, image: Image) -> Result<()> {
        self.entry(image)?;
        let index = image.id & IMAGE_INDEX_MASK;
        let row = &mut self.rows[index as usize];
        if let Some(entry) = row.entry.take() {
            self.pages[entry.page as usize].free(entry.lease);
            entry.name.and_then(|name| self.names.remove(&name));
        }
        self.revision += 1;
        row.changed_at = self.revision;
        // A row that has run out of generations is never used again.
        if let Some(next_id) = row.id.checked_add(GENERATION) {
            row.id = next_id;
            self.free_rows.push(index);
        }
        Ok(())
    }

    /// The image of this name.
    pub fn image(&self, name: &str) -> Result<Image> {
        self.names.get(name).copied().ok_or_else(|| self.unknown(name))
    }

    /// The images whose names are `prefix` and a number, by that number: a flip book's frames.
    pub fn frames(&self, prefix: &str) -> Result<Vec<Image>> {
        let later = self.names.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        let mut frames: Vec<(u64, Image)> = later
            .map_while(|(name, image)| Some((name.strip_prefix(prefix)?, *image)))
            .filter_map(|(number, image)| Some((number.parse().ok()?, image)))
            .collect();
        if frames.is_empty() {
            return Err(self.unknown(&format!("{prefix}0")));
        }
        frames.sort_by_key(|&(number, _)| number);
        Ok(frames.into_iter().map(|(_, image)| image).collect())
    }

    /// Every image, by name.
    pub fn images(&self) -> impl ExactSizeIterator<Item = (&str, Image)> {
        self.names.iter().map(|(name, image)| (name.as_str(), *image))
    }

    /// Where an image is.
    pub fn region(&self, image: Image) -> Result<Region> {
        self.entry(image).map(Entry::region)
    }

    /// The side of a page, in pixels.
    pub fn page_size(&self) -> u32 {
        self.options.page_size
    }

    /// The pages so far. An emptied one stays, and is filled again.
    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// How full each page is.
    pub fn usage(&self) -> Vec<PageUsage> {
        let area = (self.page_size() as f32).powi(2);
        let blank = |page: &Page| PageUsage {
            reserved: page.reserved_texels() / area,
            ..PageUsage::default()
        };
        let mut pages: Vec<PageUsage> = self.pages.iter().map(blank).collect();
        for entry in self.entries() {
            let page = &mut pages[entry.page as usize];
            *if entry.name.is_some() { &mut page.images } else { &mut page.glyphs } += 1;
            page.occupancy += entry.kept.pixels.len() as f32 / area;
        }
        pages
    }

    /// A picture of a page, to look at.
    pub fn page_picture(&self, page: usize) -> Result<Bitmap> {
        require(page < self.pages.len(), || format!("the atlas has no page {page}"))?;
        let entries = self.entries().filter(|entry| entry.page as usize == page);
        Ok(self.compose(self.page_size(), entries))
    }

    pub(crate) fn add_glyph(&mut self, field: &Bitmap) -> Result<Image> {
        self.place(None, field, UVec2::ZERO, field.size)
    }

    pub(crate) fn name_of_id(&self, id: u32) -> Option<&str> {
        self.entry_of_id(id)?.name.as_deref()
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.rows.iter().filter_map(|row| row.entry.as_ref())
    }

    fn entry_of_id(&self, id: u32) -> Option<&Entry> {
        self.rows.get((id & IMAGE_INDEX_MASK) as usize).filter(|row| row.id == id)?.entry.as_ref()
    }

    fn entry(&self, image: Image) -> Result<&Entry> {
        let entry = self.entry_of_id(image.id);
        entry
            .filter(|entry| entry.full_size == image.size.into())
            .ok_or(SpriteError::Stale("image"))
    }

    fn compose<'a>(&self, rows: u32, entries: impl Iterator<Item = &'a Entry>) -> Bitmap {
        let mut picture = Bitmap::from_fn([self.page_size(), rows], |_, _| Rgba::TRANSPARENT);
        entries.for_each(|entry| picture.paste(entry.position(), &entry.kept));
        picture
    }

    fn unknown(&self, name: &str) -> SpriteError {
        const LISTED: usize = 8;
        let place = self.names.keys().take_while(|other| other.as_str() < name).count();
        let first = place.saturating_sub(LISTED / 2).min(self.names.len().saturating_sub(LISTED));
        let near: Vec<&String> = self.names.keys().skip(first).take(LISTED).collect();
        let hint = match self.names.len() {
            0 => "it is empty".into(),
            1..=LISTED => format!("it has {near:?}"),
            count => format!("among its {count} are {near:?}"),
        };
        SpriteError::UnknownName { name: name.into(), hint }
    }

    fn kept_part(&self, name: &str, bitmap: &Bitmap) -> Result<(UVec2, UVec2)> {
        require(!bitmap.pixels.is_empty(), || format!("image {name:?} has no pixels"))?;
        Ok(if self.options.is_trimmed { bitmap.trimmed() } else { (UVec2::ZERO, bitmap.size) })
    }

    fn place(
        &mut self,
        name: Option<&str>,
        bitmap: &Bitmap,
        kept_corner: UVec2,
        size: UVec2,
    ) -> Result<Image> {
        let (options, shown_name) = (self.options, || name.unwrap_or("a glyph").to_owned());
        let padding = if name.is_some() { options.padding() } else { 1 };
        let (page_size, most_px) = (options.page_size, options.page_size - 2 * padding);
        if name.is_some_and(|name| self.names.contains_key(name)) {
            return Err(SpriteError::DuplicateName(shown_name()));
        } else if size.max_element() > most_px {
            let (name, size) = (shown_name(), size.into());
            return Err(SpriteError::ImageTooLarge { name, size, page_size, most_px });
        }
        let (page, cell_corner, lease) = self
            .allocate(options.cell_size(size, padding))
            .ok_or_else(|| SpriteError::AtlasFull(shown_name()))?;
        Ok(self.insert(Entry {
            name: name.map(str::to_owned),
            kept: bitmap.cut(kept_corner, size),
            kept_corner,
            full_size: bitmap.size,
            page,
            cell_corner,
            padding,
            lease,
            is_opaque: false,
        }))
    }

    fn allocate(&mut self, cell: UVec2) -> Option<(u32, UVec2, Lease)> {
        if self.free_rows.is_empty() && self.rows.len() >= GENERATION as usize {
            return None;
        }
        (0..self.options.max_pages).find_map(|page| {
            if page as usize == self.pages.len() {
                self.pages.push(Page::new(self.options));
            }
            self.pages[page as usize].allocate(cell).map(|(corner, lease)| (page, corner, lease))
        })
    }

    fn insert(&mut self, mut entry: Entry) -> Image {
        let index = self.free_rows.pop().unwrap_or_else(|| {
            let index = self.rows.len() as u32;
            self.rows.push(Row { id: GENERATION + index, changed_at: 0, entry: None });
            index
        });
        entry.is_opaque = entry.kept.pixels.iter().all(|pixel| pixel[3] == u8::MAX);
        let row = &mut self.rows[index as usize];
        let image = Image { id: row.id, size: entry.full_size.into() };
        self.names.extend(entry.name.clone().map(|name| (name, image)));
        self.revision += 1;
        (row.changed_at, row.entry) = (self.revision, Some(entry));
        image
    }
}

impl std::fmt::Debug for Atlas {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Atlas").field("pages", &self.usage()).finish_non_exhaustive()
    }
}
