//! Decodes `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use std::ffi::{c_int, c_void};

use meshopt::ffi;

use super::document::Meshopt;
use crate::error::{Checked, ensure, fail};

type Decoder = unsafe extern "C" fn(*mut c_void, usize, usize, *const u8, usize) -> c_int;
type Filter = unsafe extern "C" fn(*mut c_void, usize, usize);

/// Decodes one buffer view. The caller has checked that `count * byte_stride` is a sane size.
pub(super) fn decode(packed: &Meshopt, bytes: &[u8]) -> Checked<Vec<u8>> {
    let Meshopt { count, byte_stride: stride, .. } = *packed;
    // The C++ code only asserts these conditions.
    let decode: Decoder = match (packed.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => ffi::meshopt_decodeVertexBuffer,
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => ffi::meshopt_decodeIndexBuffer,
        ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
        (mode, _) => {
            fail!(Invalid, "meshopt mode {mode:?} cannot hold {count} elements of {stride} bytes")
        }
    };
    let filter: Option<Filter> = match (packed.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => None,
        ("OCTAHEDRAL", 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        ("QUATERNION", 8) => Some(ffi::meshopt_decodeFilterQuat),
        ("EXPONENTIAL", _) if stride.is_multiple_of(4) => Some(ffi::meshopt_decodeFilterExp),
        ("COLOR", 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        (filter, _) => {
            fail!(Invalid, "meshopt filter {filter:?} cannot act on elements of {stride} bytes")
        }
    };

    let mut words = vec![0_u32; (count * stride).div_ceil(4)];
    let target = words.as_mut_ptr().cast();
    // SAFETY: `words` holds `count * stride` bytes, aligned for any component, and the stride and
    // count suit the mode. The decoders check every read against the length of `bytes`.
    let status = unsafe { decode(target, count, stride, bytes.as_ptr(), bytes.len()) };
    ensure!(status == 0, Invalid, "its meshopt data is damaged");
    if let Some(filter) = filter {
        // SAFETY: the filter rewrites the same `count * stride` bytes, and the stride suits it.
        unsafe { filter(target, count, stride) };
    }
    Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec())
}
