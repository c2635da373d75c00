//! A stored atlas.
//!
//! After the magic, all is little-endian 32-bit words, and byte strings led by their length:
//! the version; the page size, mip levels, most pages and trimming; the number of pages. Each page
//! has a PNG of its top rows, the number of its images, and for each of those a name, its full
//! size, the kept part's corner and size, and its cell's corner. Last comes a CRC-32 of it all.

use std::path::Path;

use glam::UVec2;

use super::{Atlas, AtlasOptions, Bitmap, Entry, GENERATION, Lease, Page};
use crate::error::{Result, SpriteError, read_with};

/// The version of the atlases that this release writes. It reads all earlier ones too.
pub const ATLAS_FORMAT_VERSION: u32 = 1;

const MAGIC: &[u8; 8] = b"THRATLAS";

impl Atlas {
    /// The bytes of an atlas file, without the glyphs. The same atlas gives the same bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let options = self.options;
        let mut pages: Vec<Vec<(&str, &Entry)>> = vec![Vec::new(); self.pages.len()];
        for (name, image) in self.images() {
            let entry = self.entry(image)?;
            pages[entry.page as usize].push((name, entry));
        }
        pages.retain(|images| !images.is_empty());

        let mut file = Writer(MAGIC.to_vec());
        file.words([ATLAS_FORMAT_VERSION, options.page_size, options.mip_levels]);
        file.words([options.max_pages, options.is_trimmed.into(), pages.len() as u32]);
        for images in pages {
            let entries = images.iter().map(|&(_, entry)| entry);
            let bottoms = entries.clone().map(|it| it.cell_corner.y + it.cell_size(options).y);
            let png = self.compose(bottoms.fold(0, u32::max), entries).to_png()?;
            // A file of photographs can take gigabytes.
            file.0.try_reserve(2 * png.len()).map_err(std::io::Error::from)?;
            file.bytes(&png);
            file.words([images.len() as u32]);
            for (name, entry) in images {
                file.bytes(name.as_bytes());
                let pairs =
                    [entry.full_size, entry.kept_corner, entry.kept.size, entry.cell_corner];
                file.words(pairs.into_iter().flat_map(|pair| pair.to_array()));
            }
        }
        file.words([crc32fast::hash(&file.0)]);
        Ok(file.0)
    }

    /// From the bytes of an atlas file. More images can be added to it.
    ///
    /// The room of a page's stored images is used again only once all of them are removed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut file = Reader(bytes.strip_prefix(MAGIC).ok_or_else(|| {
            invalid("it does not start as one does; make it with `throng atlas`")
        })?);
        let [version] = file.words()?;
        ensure(version <= ATLAS_FORMAT_VERSION, || {
            format!(
                "it has format version {version}, and this release reads up to \
                 {ATLAS_FORMAT_VERSION}; update Throng"
            )
        })?;
        let (checked, checksum) = bytes.split_at(bytes.len() - 4);
        ensure(checksum == crc32fast::hash(checked).to_le_bytes(), || {
            "it is damaged or cut short".into()
        })?;

        let [page_size, mip_levels, max_pages, trimming, page_count] = file.words()?;
        let options = AtlasOptions { page_size, mip_levels, max_pages, is_trimmed: trimming != 0 };
        let mut atlas = Self::new(options).map_err(invalid)?;
        ensure(page_count <= max_pages, || format!("it has {page_count} pages of {max_pages}"))?;
        for _ in 0..page_count {
            atlas.read_page(&mut file)?;
        }
        ensure(file.0.len() == checksum.len(), || "its pages do not end where it does".into())?;
        Ok(atlas)
    }

    /// From an atlas file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read_with(path.as_ref(), |bytes| Self::from_bytes(&bytes))
    }

    fn read_page(&mut self, file: &mut Reader<'_>) -> Result<()> {
        let (options, page) = (self.options, self.pages.len() as u32);
        let (padding, alignment) = (options.padding(), options.alignment());
        let picture = Bitmap::decode(file.bytes()?).map_err(invalid)?;
        let [image_count] = file.words()?;
        let is_page = picture.size.x == options.page_size && picture.size.y <= options.page_size;
        let has_rows = (1..=GENERATION - self.rows.len() as u32).contains(&image_count);
        ensure(is_page && has_rows, || format!("page {page} has a wrong size or count"))?;
        self.pages.push(Page::with_band(options, picture.size.y, image_count as usize));

        let blocks = picture.size / alignment;
        let mut is_taken = vec![false; blocks.element_product() as usize];
        for _ in 0..image_count {
            let name = str::from_utf8(file.bytes()?).map_err(invalid)?;
            let mut pair = || file.words().map(UVec2::from_array);
            let (full_size, kept_corner, size, cell_corner) = (pair()?, pair()?, pair()?, pair()?);
            let cell_end =
                cell_corner.saturating_add(options.cell_size(size.min(picture.size), padding));
            let fits = size.min_element() > 0
                && kept_corner.saturating_add(size).cmple(full_size).all()
                && cell_corner % alignment == UVec2::ZERO
                && cell_end.cmple(picture.size).all();
            ensure(fits, || format!("image {name:?} does not lie on its page"))?;
            ensure(!self.names.contains_key(name), || format!("two images are named {name:?}"))?;
            let (first, end) = (cell_corner / alignment, cell_end / alignment);
            for row in
                is_taken.chunks_mut(blocks.x as usize).take(end.y as usize).skip(first.y as usize)
            {
                let cell = &mut row[first.x as usize..end.x as usize];
                ensure(!cell.contains(&true), || format!("image {name:?} overlaps another"))?;
                cell.fill(true);
            }
            self.insert(Entry {
                name: Some(name.into()),
                kept: picture.cut(cell_corner + padding, size),
                kept_corner,
                full_size,
                page,
                cell_corner,
                padding,
                lease: Lease::InBand,
                is_opaque: false,
            });
        }
        Ok(())
    }
}

fn invalid(cause: impl ToString) -> SpriteError {
    SpriteError::InvalidAtlas(cause.to_string())
}

fn ensure(holds: bool, cause: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(invalid(cause())) }
}

struct Writer(Vec<u8>);

impl Writer {
    fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        self.0.extend(words.into_iter().flat_map(u32::to_le_bytes));
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.words([bytes.len() as u32]);
        self.0.extend(bytes);
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(|| invalid("it is cut short"))
    }

    fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let words = self.take(4 * N)?.as_chunks().0;
        Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }

    fn bytes(&mut self) -> Result<&'a [u8]> {
        let [len] = self.words()?;
        self.take(len as usize)
    }
}
