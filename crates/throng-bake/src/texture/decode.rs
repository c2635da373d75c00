//! Decodes image files.

use std::io::Cursor;

use image::RgbaImage;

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

/// Decodes an image of at least one pixel.
pub(crate) fn decode(bytes: &[u8]) -> Result<RgbaImage, String> {
    if bytes.starts_with(b"\xabKTX") {
        return Err("it is KTX2, and the baker reads PNG, JPEG and WebP".into());
    }
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) =
        (Some(MAX_IMAGE_SIDE), Some(MAX_IMAGE_SIDE));
    let format = image::guess_format(bytes).map_err(|_| "it is not PNG, JPEG or WebP")?;
    let mut reader = image::ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    let pixels =
        reader.decode().map_err(|error| format!("it does not decode ({error})"))?.into_rgba8();
    if pixels.is_empty() { Err("it has no pixels".into()) } else { Ok(pixels) }
}
