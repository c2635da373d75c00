//! Writes a level into the model, in the order that draws fastest.

use std::collections::HashMap;

use throng_asset::data::{
    DrawRange, Facing, LevelData, MAX_MATERIALS, Map, MaterialData, ModelData, Span, TextureData,
};

use super::atlas::ATLAS_MATERIALS;
use super::mesh::{Mesh, keep_used};

/// Groups triangles by facing and orders them for the vertex cache, and vertices for fetch.
pub(super) fn optimize(mesh: &mut Mesh) {
    // Adjacency is judged on welded vertices, so that flat-shaded meshes get coherent runs too.
    let welded = mesh.welds();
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
    mesh.origins = keep_used(&Vec::from_iter(0..mesh.vertices.len() as u32), &mut triangles);
    mesh.vertices = mesh.origins.iter().map(|&origin| mesh.vertices[origin as usize]).collect();
    (mesh.triangles, mesh.facings) = (triangles, facings);
}

/// Appends an optimised mesh to the model's vertices and indices, and says where it lies.
pub(super) fn append(data: &mut ModelData, mesh: &Mesh) -> LevelData {
    let first_vertex = data.vertices.len();
    data.vertices.extend_from_slice(&mesh.vertices);
    match &mesh.atlas {
        Some(atlas) => append_atlas(data, atlas, first_vertex),
        None if !mesh.textured => append_finishes(data, mesh, first_vertex),
        None => {}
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

/// Adds a level's own materials and textures, for the vertices from `first_vertex` on.
fn append_atlas(data: &mut ModelData, atlas: &ModelData, first_vertex: usize) {
    let (first_material, first_texture) = (data.meta.materials.len(), data.meta.textures.len());
    for vertex in &mut data.vertices[first_vertex..] {
        vertex.set_material(first_material + vertex.material());
    }
    for mut material in atlas.meta.materials.iter().cloned() {
        for map in Map::ALL {
            material.map_mut(map).iter_mut().for_each(|used| used.texture += first_texture as u32);
        }
        data.meta.materials.push(material);
    }
    for texture in &atlas.meta.textures {
        let texels = Span::append(&mut data.texels, &atlas.texels[texture.texels.range()]);
        data.meta.textures.push(TextureData { texels, ..*texture });
    }
}

/// Gives a painted level's vertices copies of those materials that do not suit it as they are.
fn append_finishes(data: &mut ModelData, mesh: &Mesh, first_vertex: usize) {
    let materials = &mut data.meta.materials;
    let mut copies = HashMap::new();
    for vertex in &mut data.vertices[first_vertex..] {
        let index = vertex.material();
        let copy = copies.entry(index).or_insert_with(|| {
            let own = &materials[index];
            let mean = mesh.finishes.get(&(index as u16)).copied().unwrap_or(own.mean);
            let copy = MaterialData { mean, flat_shaded: mesh.flat_shaded, ..own.clone() };
            if copy == *own || materials.len() + ATLAS_MATERIALS >= MAX_MATERIALS {
                return index;
            }
            materials.push(copy);
            materials.len() - 1
        });
        vertex.set_material(*copy);
    }
}
