//! KTX2 images that hold Basis Universal data, as `KHR_texture_basisu` asks.

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use image::RgbaImage;

const MAGIC: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";
/// Where the header holds the width, the height, and the first level's size once inflated.
const WIDTH_AT: usize = 20;
const HEIGHT_AT: usize = 24;
const INFLATED_BYTES_AT: usize = 96;
/// Where it holds the numbers of layers, faces and levels.
const COUNTS_AT: [usize; 3] = [32, 36, 40];
/// Where it holds the offset and length of the shared code books, and of the first level.
const SPANS_AT: [usize; 2] = [64, 80];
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
    if !fits_its_file(bytes) {
        return Err(damaged());
    }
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

/// The transcoder adds and multiplies these fields unchecked.
fn fits_its_file(bytes: &[u8]) -> bool {
    let count = |at: usize| u128::from(field(bytes, at).map_or(0, u32::from_le_bytes).max(1));
    let long = |at: usize| u128::from(field(bytes, at).map_or(u64::MAX, u64::from_le_bytes));
    let images: u128 = COUNTS_AT.map(count).into_iter().product();
    let ends = SPANS_AT.map(|at| long(at) + long(at + 8));
    ends.into_iter().chain([images]).all(|least_bytes| least_bytes <= bytes.len() as u128)
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}
