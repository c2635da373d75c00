//! Pictures on the CPU.

use std::path::Path;

use glam::UVec2;

use crate::Rgba;
use crate::error::{Result, SpriteError, read_with, require};

/// A picture of [`Rgba`] pixels, in rows from the top.
#[derive(Clone, PartialEq, Eq)]
pub struct Bitmap {
    pub(crate) size: UVec2,
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl Bitmap {
    /// From four bytes a pixel.
    pub fn new(size: [u32; 2], rgba: &[u8]) -> Result<Self> {
        let [width, height] = size;
        let needed = 4 * u128::from(width) * u128::from(height);
        require(rgba.len() as u128 == needed, || {
            format!("a {width}x{height} bitmap takes {needed} bytes, not {}", rgba.len())
        })?;
        Ok(Self { size: size.into(), pixels: rgba.as_chunks().0.to_vec() })
    }

    /// From the colour at each column and row.
    pub fn from_fn<C: Into<Rgba>>(size: [u32; 2], mut color: impl FnMut(u32, u32) -> C) -> Self {
        let mut pixels = Vec::with_capacity(size[0] as usize * size[1] as usize);
        for y in 0..size[1] {
            pixels.extend((0..size[0]).map(|x| color(x, y).into().to_array()));
        }
        Self { size: size.into(), pixels }
    }

    /// From the bytes of a PNG, JPEG or WebP file.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let picture = image::load_from_memory(bytes)
            .map_err(|error| SpriteError::InvalidImage(error.to_string()))?
            .into_rgba8();
        Self::new(picture.dimensions().into(), &picture)
    }

    /// From a PNG, JPEG or WebP file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read_with(path.as_ref(), |bytes| Self::decode(&bytes))
    }

    /// The bytes of a PNG file. Fails if it has no pixels.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        use image::ImageEncoder;
        let mut png = Vec::new();
        image::codecs::png::PngEncoder::new(&mut png)
            .write_image(self.bytes(), self.size.x, self.size.y, image::ExtendedColorType::Rgba8)
            .map_err(|error| SpriteError::InvalidImage(error.to_string()))?;
        Ok(png)
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size.into()
    }

    /// Four bytes a pixel.
    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    #[inline]
    pub(crate) fn at(&self, place: UVec2) -> [u8; 4] {
        self.pixels[place.y as usize * self.size.x as usize + place.x as usize]
    }

    pub(crate) fn cut(&self, corner: UVec2, size: UVec2) -> Self {
        Self::from_fn(size.into(), |x, y| self.at(corner + UVec2::new(x, y)))
    }

    pub(crate) fn paste(&mut self, corner: UVec2, other: &Self) {
        for (row, y) in other.pixels.chunks(other.size.x as usize).zip(corner.y as usize..) {
            let start = y * self.size.x as usize + corner.x as usize;
            self.pixels[start..start + row.len()].copy_from_slice(row);
        }
    }

    /// The corner and size of what shows, with one clear pixel around it for filtering to fade to.
    pub(crate) fn trimmed(&self) -> (UVec2, UVec2) {
        let (mut min, mut max) = (self.size, UVec2::ZERO);
        for (row, y) in self.pixels.chunks(self.size.x as usize).zip(0..) {
            let shows = |pixel: &[u8; 4]| pixel[3] > 0;
            if let Some((first, last)) = row.iter().position(shows).zip(row.iter().rposition(shows))
            {
                min = min.min(UVec2::new(first as u32, y));
                max = max.max(UVec2::new(last as u32, y));
            }
        }
        if min == self.size {
            return (UVec2::ZERO, UVec2::ONE);
        }
        let corner = min.saturating_sub(UVec2::ONE);
        (corner, (max + 2).min(self.size) - corner)
    }
}

impl std::fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Bitmap").field("size", &self.size()).finish_non_exhaustive()
    }
}
