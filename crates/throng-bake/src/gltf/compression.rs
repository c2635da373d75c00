//! Meshopt and Draco decoding.

use std::ffi::{c_int, c_void};

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use meshopt::ffi;

use super::accessor::{Reader, Rows, dequantize, width_of};
use super::document::{Accessor, Draco, Meshopt};
use crate::error::{Checked, ensure, fail};
use crate::limits::{MAX_DECODED_BYTES, MAX_MESH_ELEMENTS};

type Decoder = unsafe extern "C" fn(*mut c_void, usize, usize, *const u8, usize) -> c_int;
type Filter = unsafe extern "C" fn(*mut c_void, usize, usize);

/// Decodes one buffer view. The caller has checked that `count * byte_stride` is a sane size.
pub(super) fn decode_meshopt(packed: &Meshopt, bytes: &[u8]) -> Checked<Vec<u8>> {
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

/// The geometry of one Draco primitive.
pub(super) struct DracoMesh<'a> {
    extension: &'a Draco,
    mesh: draco_core::Mesh,
}

impl<'a> DracoMesh<'a> {
    pub fn decode(reader: &Reader<'_>, extension: &'a Draco) -> Checked<Self> {
        let limits = DecodeLimits::default()
            .with_max_points(MAX_MESH_ELEMENTS as u64)
            .with_max_faces(MAX_MESH_ELEMENTS as u64)
            .with_max_decoded_bytes(MAX_DECODED_BYTES as u64);
        let bytes = reader.view(extension.buffer_view)?;
        let mut buffer = DecoderBuffer::new(bytes).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        if let Err(error) = MeshDecoder::new().decode(&mut buffer, &mut mesh) {
            fail!(Invalid, "its Draco data does not decode: {error}");
        }
        // Any number of primitives may decode the same few bytes.
        reader.spend_numbers(bytes.len() + mesh.num_points() + 3 * mesh.faces().len())?;
        Ok(Self { extension, mesh })
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.mesh.faces().iter().map(|face| face.map(|point| point.0)).collect()
    }

    /// One attribute, described by `accessor`, unless it is stored outside the Draco data.
    pub fn attribute(
        &self,
        reader: &Reader<'_>,
        name: &str,
        accessor: &Accessor,
        widths: &[usize],
    ) -> Checked<Option<Rows<f32>>> {
        let Some(&id) = self.extension.attributes.get(name) else { return Ok(None) };
        let Some(attribute) = self.mesh.attribute_by_unique_id(id) else {
            fail!(Invalid, "its Draco data has no attribute {id}");
        };
        let (width, points) = (width_of(accessor, widths)?, self.mesh.num_points());
        reader.spend_numbers(points.saturating_mul(width))?;
        let rows = Rows { width, numbers: attribute.read_f32s(points, width) };
        dequantize(accessor, rows).map(Some)
    }
}
