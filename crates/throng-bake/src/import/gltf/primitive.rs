//! Imports the triangles of one primitive.

use std::cell::Cell;

use glam::{Vec2, Vec3, Vec4};
use throng_asset::data::Map;

use super::accessor::{Reader, Rows, to_index};
use super::document::{self, check_count, lookup};
use super::draco::DracoMesh;
use crate::error::{Checked, ensure, fail};
use crate::limits::{MAX_MESH_ELEMENTS, MAX_VARIANTS};
use crate::source::{Material, Offset, Primitive, Skinning, UvMapping, Variant};

const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// What a primitive takes from its node and material.
pub(super) struct Context<'a> {
    /// The skin's index and its number of joints.
    pub skin: Option<(usize, usize)>,
    pub morph_weights: &'a [f32],
    /// The place of each target whose offsets are wanted, and its index in the source.
    pub morphs: &'a [(usize, usize)],
    /// Set if a skin weight is NaN.
    pub has_nan_weights: &'a Cell<bool>,
    pub material_index: usize,
    pub materials: &'a [Material],
}

pub(super) fn is_points_or_lines(primitive: &document::Primitive) -> bool {
    primitive.mode.is_some_and(|mode| mode < TRIANGLES)
}

/// Reads a primitive that is not points or lines. One without triangles gives nothing.
pub(super) fn read(
    reader: &Reader<'_>,
    primitive: &document::Primitive,
    context: &Context<'_>,
) -> Checked<Option<Primitive>> {
    let draco = primitive.extensions.draco.as_ref();
    let draco = draco.map(|extension| DracoMesh::decode(reader, extension)).transpose()?;
    let mut attributes = Attributes {
        reader,
        primitive,
        draco,
        vertex_count: None,
        has_nan_weights: context.has_nan_weights,
    };
    let Some(positions) = attributes.morphed("POSITION", context.morph_weights)? else {
        return Ok(None);
    };
    attributes.vertex_count = Some(positions.len());
    let triangles = attributes.triangles(positions.len())?;
    if triangles.is_empty() {
        return Ok(None);
    }

    let material = context.material_index;
    let stored = context.materials[material].uv_mapping;
    let uvs = attributes.uvs(stored)?;
    let uvs_of_maps = |material: usize| -> Checked<_> {
        let mut other_uvs = Vec::new();
        for (map, used) in Map::ALL.into_iter().zip(context.materials[material].maps) {
            if let Some(used) = used.filter(|used| used.uv_mapping != stored) {
                // Exporters often write one set twice, or name a set that they left out.
                let own = attributes.uvs(used.uv_mapping)?.filter(|own| Some(own) != uvs.as_ref());
                other_uvs.extend(own.map(|own| (map, own)));
            }
        }
        Ok(other_uvs)
    };
    let other_uvs = uvs_of_maps(material)?;
    let variants = variant_materials(reader.document, primitive, material)?.into_iter();
    let variants = variants
        .map(|material| Ok(Variant { material, other_uvs: uvs_of_maps(material)? }))
        .collect::<Checked<_>>()?;
    let colors = attributes.rows("COLOR_0", &[3, 4])?.map(|rows| {
        rows.iter().map(|c| Vec4::new(c[0], c[1], c[2], c.get(3).copied().unwrap_or(1.0))).collect()
    });
    let skinning = match context.skin {
        Some((skin, joint_count)) => attributes.skinning(skin, joint_count)?,
        None => None,
    };
    let normals = attributes.morphed("NORMAL", context.morph_weights)?;
    // glTF has tangents ignored where there are no normals.
    let tangents = normals.as_ref().and_then(|_| attributes.tangents());
    Ok(Some(Primitive {
        offsets: attributes.offsets(context.morphs, positions.len())?,
        material,
        triangles,
        positions,
        normals,
        tangents,
        uvs,
        other_uvs,
        colors,
        skinning,
        variants,
    }))
}

/// The primitive's material in each variant, up to the last that changes it.
fn variant_materials(
    document: &document::Document,
    primitive: &document::Primitive,
    own: usize,
) -> Checked<Vec<usize>> {
    let mut materials = Vec::new();
    for mapping in &primitive.extensions.variants.mappings {
        lookup(&document.materials, mapping.material, "material")?;
        for &variant in &mapping.variants {
            lookup(&document.extensions.variants.variants, variant, "variant")?;
            if variant < MAX_VARIANTS {
                materials.resize(materials.len().max(variant + 1), own);
                materials[variant] = mapping.material;
            }
        }
    }
    Ok(materials)
}

struct Attributes<'a> {
    reader: &'a Reader<'a>,
    primitive: &'a document::Primitive,
    draco: Option<DracoMesh<'a>>,
    /// Known once the positions are read.
    vertex_count: Option<usize>,
    has_nan_weights: &'a Cell<bool>,
}

impl Attributes<'_> {
    fn rows(&self, name: &str, widths: &[usize]) -> Checked<Option<Rows<f32>>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        let read = || {
            check_count(self.reader.document, index, MAX_MESH_ELEMENTS, "vertices")?;
            let accessor = lookup(&self.reader.document.accessors, index, "accessor")?;
            let packed = match &self.draco {
                Some(draco) => draco.attribute(self.reader, name, accessor, widths)?,
                None => None,
            };
            let rows = match packed {
                Some(rows) => rows,
                None if name.starts_with("WEIGHTS_") => {
                    let (rows, has_nan) = self.reader.weights(index)?;
                    self.has_nan_weights.update(|any| any || has_nan);
                    rows
                }
                None => self.reader.floats(index, widths)?,
            };
            let vertices = self.vertex_count.unwrap_or(rows.len());
            ensure!(
                rows.len() == vertices,
                Invalid,
                "it has {} values for {vertices} vertices",
                rows.len()
            );
            Ok(Some(rows))
        };
        read().map_err(|error: crate::BakeErrorKind| error.within(name))
    }

    fn uvs(&self, UvMapping { set, transform }: UvMapping) -> Checked<Option<Vec<Vec2>>> {
        let Some(rows) = self.rows(&format!("TEXCOORD_{set}"), &[2])? else { return Ok(None) };
        let uvs =
            Vec::from_iter(rows.iter().map(|uv| transform.transform_point2(Vec2::from_slice(uv))));
        ensure!(uvs.iter().all(|uv| uv.is_finite()), Invalid, "TEXCOORD_{set} is out of range");
        Ok(Some(uvs))
    }

    /// Exporters write NaN where UVs collapse. Derived tangents serve then, as where there are none.
    fn tangents(&self) -> Option<Vec<Vec4>> {
        Some(self.rows("TANGENT", &[4]).ok()??.iter().map(Vec4::from_slice).collect())
    }

    /// Positions or normals, with the morph targets added at these weights.
    fn morphed(&self, name: &str, weights: &[f32]) -> Checked<Option<Vec<Vec3>>> {
        let Some(rows) = self.rows(name, &[3])? else { return Ok(None) };
        let mut vectors: Vec<Vec3> = rows.iter().map(Vec3::from_slice).collect();
        for (target, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            let offsets = self.target(target, name, vectors.len())?;
            vectors.iter_mut().zip(offsets).for_each(|(vector, offset)| *vector += offset * weight);
        }
        ensure!(
            vectors.iter().all(|v| v.is_finite()),
            Invalid,
            "its morph weights are out of range"
        );
        Ok(Some(vectors))
    }

    /// What one morph target adds to positions or normals. It is empty if it adds nothing.
    fn target(&self, index: usize, name: &str, vertex_count: usize) -> Checked<Vec<Vec3>> {
        let accessor = self.primitive.targets.get(index).and_then(|target| target.get(name));
        let Some(&accessor) = accessor else { return Ok(Vec::new()) };
        let rows = self.reader.floats(accessor, &[3])?;
        ensure!(
            rows.len() == vertex_count,
            Invalid,
            "a morph target has {} values for {vertex_count} vertices",
            rows.len()
        );
        Ok(rows.iter().map(Vec3::from_slice).collect())
    }

    fn offsets(&self, morphs: &[(usize, usize)], vertex_count: usize) -> Checked<Vec<Offset>> {
        let mut offsets = Vec::new();
        for &(target, morph) in morphs {
            let (positions, normals) = (
                self.target(target, "POSITION", vertex_count)?,
                self.target(target, "NORMAL", vertex_count)?,
            );
            let offset = |vertex: usize| {
                let [position, normal] =
                    [&positions, &normals].map(|all| all.get(vertex).copied().unwrap_or_default());
                Offset { vertex: vertex as u32, morph: morph as u32, position, normal }
            };
            let all = (0..positions.len().max(normals.len())).map(offset);
            offsets.extend(all.filter(|it| it.position != Vec3::ZERO || it.normal != Vec3::ZERO));
        }
        offsets.sort_by_key(|offset| offset.vertex);
        Ok(offsets)
    }

    fn triangles(&self, vertex_count: usize) -> Checked<Vec<[u32; 3]>> {
        let triangles = match &self.draco {
            Some(draco) => draco.triangles(),
            None => {
                let indices = match self.primitive.indices {
                    Some(accessor) => {
                        let document = self.reader.document;
                        check_count(document, accessor, 3 * MAX_MESH_ELEMENTS, "indices")?;
                        self.reader.indices(accessor)?
                    }
                    None => (0..vertex_count as u32).collect(),
                };
                triangle_list(&indices, self.primitive.mode.unwrap_or(TRIANGLES))?
            }
        };
        if let Some(index) = triangles.as_flattened().iter().find(|&&i| i as usize >= vertex_count)
        {
            fail!(Invalid, "index {index} is out of range for its {vertex_count} vertices");
        }
        Ok(triangles)
    }

    fn skinning(&self, skin: usize, joint_count: usize) -> Checked<Option<Skinning>> {
        let mut sets = Vec::new();
        while let Some(joints) = self.rows(&format!("JOINTS_{}", sets.len()), &[4])? {
            let Some(weights) = self.rows(&format!("WEIGHTS_{}", sets.len()), &[4])? else {
                fail!(Invalid, "it has JOINTS_{0} but no WEIGHTS_{0}", sets.len());
            };
            sets.push((joints, weights));
        }
        let Some(vertex_count) = sets.first().map(|(joints, _)| joints.len()) else {
            return Ok(None);
        };
        let slots_per_vertex = 4 * sets.len();
        let mut slots = Vec::with_capacity(vertex_count * slots_per_vertex);
        for vertex in 0..vertex_count {
            for (joints, weights) in &sets {
                slots.extend((4 * vertex..4 * vertex + 4).map(|slot| {
                    (to_index(joints.numbers[slot].into()), weights.numbers[slot].max(0.0))
                }));
            }
            let own = &mut slots[vertex * slots_per_vertex..];
            let total: f64 = own.iter().map(|slot| f64::from(slot.1)).sum();
            if total > 0.0 {
                own.iter_mut().for_each(|slot| slot.1 = (f64::from(slot.1) / total) as f32);
            } else {
                // Invalid, but exported in the wild. This is how three.js reads it.
                own[0].1 = 1.0;
            }
            if let Some((joint, _)) = own.iter().find(|s| s.1 > 0.0 && s.0 as usize >= joint_count)
            {
                fail!(
                    Invalid,
                    "vertex {vertex} follows joint {joint}, but its skin has {joint_count}"
                );
            }
        }
        Ok(Some(Skinning { skin, slots_per_vertex, slots }))
    }
}

fn triangle_list(indices: &[u32], mode: u32) -> Checked<Vec<[u32; 3]>> {
    let runs = indices.windows(3);
    Ok(match mode {
        TRIANGLES => indices.as_chunks().0.to_vec(),
        TRIANGLE_STRIP => {
            runs.enumerate().map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]]).collect()
        }
        TRIANGLE_FAN => runs.map(|run| [run[1], run[2], indices[0]]).collect(),
        _ => fail!(Invalid, "{mode} is not a primitive mode"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_and_fans_keep_one_winding() {
        let list = |mode| triangle_list(&[0, 1, 2, 3], mode).unwrap();
        assert_eq!(list(TRIANGLES), [[0, 1, 2]]);
        assert_eq!(list(TRIANGLE_STRIP), [[0, 1, 2], [1, 3, 2]]);
        assert_eq!(list(TRIANGLE_FAN), [[1, 2, 0], [2, 3, 0]]);
    }
}
