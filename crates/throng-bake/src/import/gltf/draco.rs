//! Decodes `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

use super::accessor::{Reader, Rows, dequantize, width_of};
use super::document::{Accessor, Draco};
use crate::error::{Checked, fail};
use crate::limits::{MAX_DECODED_BYTES, MAX_MESH_ELEMENTS};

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
