//! One image or glyph, and the texels that the GPU gets for it.

use glam::{UVec2, Vec4};

use super::{AtlasOptions, Bitmap, Lease};
use crate::color::{linear_from_srgb, srgb_from_linear};
use crate::records::ImageRecord;

/// Where an image's pixels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Region {
    /// The page.
    pub page: u32,
    /// Their top left corner on it.
    pub position: [u32; 2],
    /// Their width and height, after trimming.
    pub size: [u32; 2],
    /// The columns and rows that trimming took from the left and the top.
    pub trimmed: [u32; 2],
}

pub(crate) struct Entry {
    /// A glyph has none. Its pixels are distances, and are never filtered to a smaller level.
    pub name: Option<String>,
    pub kept: Bitmap,
    pub kept_corner: UVec2,
    pub full_size: UVec2,
    pub page: u32,
    pub cell_corner: UVec2,
    pub padding: u32,
    pub lease: Lease,
    pub is_opaque: bool,
}

impl Entry {
    pub fn position(&self) -> UVec2 {
        self.cell_corner + self.padding
    }

    pub fn cell_size(&self, options: AtlasOptions) -> UVec2 {
        options.cell_size(self.kept.size, self.padding)
    }

    pub fn region(&self) -> Region {
        Region {
            page: self.page,
            position: self.position().into(),
            size: self.kept.size(),
            trimmed: self.kept_corner.into(),
        }
    }

    pub fn record(&self, id: u32, options: AtlasOptions) -> ImageRecord {
        let (full, corner) = (self.full_size.as_vec2(), self.kept_corner.as_vec2());
        let page_size = options.page_size as f32;
        ImageRecord {
            kept: Vec4::from((corner / full, (corner + self.kept.size.as_vec2()) / full)),
            uv_origin: (self.position().as_vec2() - corner) / page_size,
            uv_size: full / page_size,
            page: self.page,
            id,
            is_opaque: self.is_opaque.into(),
            unused: 0,
        }
    }

    /// Its cell at each mip level: premultiplied, with the edge's pixels repeated as padding.
    pub fn cell_levels(&self, options: AtlasOptions) -> impl Iterator<Item = Bitmap> {
        let base = Bitmap::from_fn(self.cell_size(options).into(), |x, y| {
            let place = UVec2::new(x, y).saturating_sub(UVec2::splat(self.padding));
            let pixel = self.kept.at(place.min(self.kept.size - 1));
            if self.name.is_none() || pixel[3] == u8::MAX { pixel } else { premultiplied(pixel) }
        });
        let mut left = if self.name.is_none() { 0 } else { options.mip_levels - 1 };
        std::iter::successors(Some(base), move |level| {
            left = left.checked_sub(1)?;
            Some(halved(level))
        })
    }
}

fn premultiplied([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let dim = |byte: u8| srgb_from_linear(linear_from_srgb(byte) * f32::from(alpha) / 255.0);
    [dim(red), dim(green), dim(blue), alpha]
}

fn halved(level: &Bitmap) -> Bitmap {
    Bitmap::from_fn((level.size / 2).into(), |x, y| {
        let four = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
            .map(|step| level.at(2 * UVec2::new(x, y) + step));
        let mean = |channel: usize| {
            srgb_from_linear(four.iter().map(|it| linear_from_srgb(it[channel])).sum::<f32>() / 4.0)
        };
        let alpha: u32 = four.iter().map(|pixel| u32::from(pixel[3])).sum();
        [mean(0), mean(1), mean(2), ((alpha + 2) / 4) as u8]
    })
}
