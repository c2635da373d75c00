//! KTX2 images that hold Basis Universal data, as `KHR_texture_basisu` asks.

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use image::RgbaImage;

const MAGIC: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";
/// Where the header holds the width, the height, and the first level's size once inflated.
const WIDTH_AT: usize = 20;
const HEIGHT_AT: usize = 24;
const INFLATED_BYTES_AT: usize = 96;
/// Bytes in a block of four by four pixels.
const BLOCK_BYTES: u64 = 16;

/// The width and height, if the bytes are a KTX2 file.
pub(super) fn size(bytes: &[u8]) -> Option<(u32, u32)> {
    let word = |at: usize| field(bytes, at).map_or(0, u32::from_le_bytes);
    bytes.starts_with(MAGIC).then(|| (word(WIDTH_AT), word(HEIGHT_AT)))
}

/// The largest mip level. The others are made afresh, as for any image.
pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage, String> {
    let damaged = || "its KTX2 data is damaged, or is neither ETC1S nor UASTC".to_string();
    let transcoder = Transcoder::new(bytes).map_err(|_| damaged())?;
    let (width, height) = transcoder.base_dimensions();
    // The transcoder allocates whatever the file says that a level inflates to.
    let blocks = u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4));
    let inflated = field(bytes, INFLATED_BYTES_AT).map_or(u64::MAX, u64::from_le_bytes);
    let is_basis =
        matches!(transcoder.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr);
    if !is_basis || inflated > blocks * BLOCK_BYTES {
        return Err(damaged());
    }
    let pixels = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE);
    pixels.ok().and_then(|pixels| RgbaImage::from_raw(width, height, pixels)).ok_or_else(damaged)
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}
