//! Compresses a section: a filter that suits arrays, and then Deflate.

use std::borrow::Cow;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

/// Deflate cannot make more than this of one byte.
pub(super) const MAX_RATIO: u64 = 1032;
const EFFORT: u8 = 6;

/// With a `stride`, which divides the length, the bytes are rows that resemble their neighbours.
pub(super) fn pack(bytes: &[u8], stride: Option<usize>) -> Vec<u8> {
    let filtered = stride.map_or(Cow::Borrowed(bytes), |stride| filter(bytes, stride).into());
    compress_to_vec(&filtered, EFFORT)
}

/// Undoes [`pack`], if that gives `length` bytes. Memory is taken only as they appear.
pub(super) fn unpack(packed: &[u8], length: usize, stride: Option<usize>) -> Option<Vec<u8>> {
    let bytes = decompress_to_vec_with_limit(packed, length).ok()?;
    match stride {
        _ if bytes.len() != length => None,
        Some(stride) => length.is_multiple_of(stride).then(|| unfilter(&bytes, stride)),
        None => Some(bytes),
    }
}

/// Lists the bytes column by column, each less the one in the row before.
fn filter(bytes: &[u8], stride: usize) -> Vec<u8> {
    let mut filtered = Vec::with_capacity(bytes.len());
    for column in 0..stride.min(bytes.len()) {
        let mut before = 0;
        let difference = |&byte: &u8| byte.wrapping_sub(std::mem::replace(&mut before, byte));
        filtered.extend(bytes[column..].iter().step_by(stride).map(difference));
    }
    filtered
}

fn unfilter(filtered: &[u8], stride: usize) -> Vec<u8> {
    let mut bytes = vec![0; filtered.len()];
    for (column, differences) in filtered.chunks((filtered.len() / stride).max(1)).enumerate() {
        let mut sum = 0_u8;
        for (byte, &difference) in bytes[column..].iter_mut().step_by(stride).zip(differences) {
            sum = sum.wrapping_add(difference);
            *byte = sum;
        }
    }
    bytes
}
