//! KTX2 images that hold Basis Universal data, as `KHR_texture_basisu` asks.

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use image::RgbaImage;
use ktx2::{Header, LevelIndex, MAGIC};

/// Bytes in a block of four by four pixels.
const BLOCK_BYTES: u64 = 16;

/// The width and height, if the bytes are a KTX2 file.
pub(super) fn size(bytes: &[u8]) -> Option<(u32, u32)> {
    let size = |header: Header| (header.pixel_width, header.pixel_height);
    bytes.starts_with(&MAGIC).then(|| header(bytes).map(size).unwrap_or_default())
}

/// The largest mip level. The others are made afresh, as for any image.
pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage, String> {
    let damaged = || "its KTX2 data is damaged, or is neither ETC1S nor UASTC".to_string();
    let level = first_level(bytes).ok_or_else(damaged)?;
    let transcoder = Transcoder::new(bytes).map_err(|_| damaged())?;
    let (width, height) = transcoder.base_dimensions();
    // The transcoder allocates whatever the file says that a level inflates to.
    let blocks = u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4));
    let is_basis =
        matches!(transcoder.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr);
    if !is_basis || level.uncompressed_byte_length > blocks * BLOCK_BYTES {
        return Err(damaged());
    }
    let pixels = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE);
    pixels.ok().and_then(|pixels| RgbaImage::from_raw(width, height, pixels)).ok_or_else(damaged)
}

fn header(bytes: &[u8]) -> Option<Header> {
    Header::from_bytes(bytes.first_chunk()?).ok()
}

/// The first level's entry, if the fields that the transcoder adds and multiplies unchecked fit
/// the file.
fn first_level(bytes: &[u8]) -> Option<LevelIndex> {
    let Header { layer_count, face_count, level_count, index, .. } = header(bytes)?;
    let level = LevelIndex::from_bytes(bytes[Header::LENGTH..].first_chunk()?);
    let least_bytes: [u128; 3] = [
        [layer_count, face_count, level_count]
            .map(|count| u128::from(count.max(1)))
            .iter()
            .product(),
        u128::from(index.sgd_byte_offset) + u128::from(index.sgd_byte_length),
        u128::from(level.byte_offset) + u128::from(level.byte_length),
    ];
    least_bytes.iter().all(|&least| least <= bytes.len() as u128).then_some(level)
}
