//! Decodes image files.

use std::io::Cursor;

use image::{ImageReader, RgbaImage};

use super::ktx2;
use crate::error::{Checked, ensure};
use crate::limits::MAX_IMAGE_SIDE;
use crate::source::{Image, ImageContent};

impl Image {
    /// Its pixels, or else a warning that says why there are none.
    pub fn pixels(&self, warnings: &mut Vec<String>) -> Option<RgbaImage> {
        let decoded = match &self.content {
            ImageContent::Encoded(bytes) => decode(bytes),
            ImageContent::Pixels(pixels) => Ok(pixels.clone()),
            ImageContent::Missing(cause) => Err(cause.clone()),
        };
        let warn = |cause| {
            let warning = format!("a plain colour stands in for {}: {cause}", self.label);
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        };
        decoded.map_err(warn).ok()
    }
}

/// The pixels that an image's header promises, or 0 if it has none that can be read.
pub(crate) fn pixel_count(bytes: &[u8]) -> Checked<usize> {
    let size = match ktx2::size(bytes) {
        None => reader(bytes).ok().and_then(|reader| reader.into_dimensions().ok()),
        size => size,
    };
    let (width, height) = size.unwrap_or_default();
    ensure!(
        width.max(height) <= MAX_IMAGE_SIDE,
        TooLarge,
        "it has {width} by {height} pixels; the limit is {MAX_IMAGE_SIDE} a side"
    );
    Ok(width as usize * height as usize)
}

/// Decodes an image of at least one pixel.
pub(crate) fn decode(bytes: &[u8]) -> Result<RgbaImage, String> {
    pixel_count(bytes).map_err(|error| error.to_string())?;
    let decoded = match ktx2::size(bytes) {
        Some(_) => ktx2::decode(bytes),
        None => reader(bytes)?.decode().map(Into::into).map_err(|error| error.to_string()),
    };
    let pixels = decoded.map_err(|cause| format!("it does not decode ({cause})"))?;
    if pixels.is_empty() { Err("it has no pixels".into()) } else { Ok(pixels) }
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, String> {
    let format = image::guess_format(bytes).map_err(|_| "it is not PNG, JPEG, WebP or KTX2")?;
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(4 * u64::from(MAX_IMAGE_SIDE).pow(2));
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    Ok(reader)
}
