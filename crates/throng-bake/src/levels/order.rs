//! Writes a level into the model, in the order that draws fastest.

use std::collections::HashMap;

use throng_asset::data::{
    DrawRange, Facing, LevelData, MAX_MATERIALS, MaterialData, ModelData, Span,
};

use super::mesh::{Mesh, first_alike, keep_used, place};

/// Groups triangles by facing and orders them for the vertex cache, and vertices for fetch.
pub(super) fn optimize(mesh: &mut Mesh) {
    // Adjacency is judged on welded vertices, so that flat-shaded meshes get coherent runs too.
    let welded = first_alike(mesh.vertices.iter().map(place));
    let weld = |triangle: &[u32; 3]| triangle.map(|vertex| welded[vertex as usize]);
    let (mut triangles, mut facings) = (Vec::new(), Vec::new());
    for facing in Facing::ALL {
        let members = || {
            let all = mesh.triangles.iter().zip(&mesh.facings);
            all.filter(move |(_, other)| **other == facing).map(|(triangle, _)| triangle)
        };
        let mut unwelded: HashMap<[u32; 3], Vec<[u32; 3]>> = HashMap::new();
        for triangle in members().rev() {
            unwelded.entry(weld(triangle)).or_default().push(*triangle);
        }
        let indices: Vec<u32> = members().flat_map(weld).collect();
        let ordered = meshopt::optimize_vertex_cache(&indices, mesh.vertices.len());
        triangles.extend(ordered.as_chunks().0.iter().filter_map(|t| unwelded.get_mut(t)?.pop()));
        facings.resize(triangles.len(), facing);
    }
    mesh.vertices = keep_used(&mesh.vertices, &mut triangles);
    (mesh.triangles, mesh.facings) = (triangles, facings);
}

/// Appends an optimised mesh to the model's vertices and indices, and says where it lies.
pub(super) fn append(data: &mut ModelData, mesh: &Mesh) -> LevelData {
    let first_vertex = data.vertices.len();
    data.vertices.extend_from_slice(&mesh.vertices);
    let materials = &mut data.meta.materials;
    for (&material, &mean) in mesh.finishes.iter().take(MAX_MATERIALS - materials.len()) {
        let users = data.vertices[first_vertex..].iter_mut();
        users
            .filter(|v| v.material() == usize::from(material))
            .for_each(|v| v.set_material(materials.len()));
        materials.push(MaterialData { mean, ..materials[usize::from(material)].clone() });
    }
    let mut next_index = data.indices.len();
    data.indices.extend_from_slice(mesh.triangles.as_flattened());
    let draws = mesh.facings.chunk_by(|a, b| a == b).map(|run| {
        let first = next_index;
        next_index += 3 * run.len();
        DrawRange { facing: run[0], indices: Span::new(first..next_index) }
    });
    LevelData {
        vertices: Span::new(first_vertex..data.vertices.len()),
        draws: draws.collect(),
        weights: mesh.weights() as u8,
        textured: mesh.textured,
        ..LevelData::default()
    }
}
