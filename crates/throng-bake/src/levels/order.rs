//! Writes a level into the model, in the order that draws fastest.

use std::collections::HashMap;

use throng_asset::data::{
    DrawRange, Facing, LevelData, MAX_MATERIALS, Map, MaterialData, ModelData, Span, TextureData,
    TextureRef,
};

use super::atlas::ATLAS_MATERIALS;
use super::mesh::Mesh;
use crate::texture::add_texels;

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
    (mesh.triangles, mesh.facings) = (triangles, facings);
    mesh.origins = mesh.keep_used_vertices();
}

/// Appends an optimised mesh to the model's vertices and indices, and says where it lies.
pub(super) fn append(data: &mut ModelData, mesh: &Mesh) -> LevelData {
    let first_vertex = data.vertices.len();
    data.vertices.extend_from_slice(&mesh.vertices);
    for (skin, own) in data.meta.skins.iter_mut().zip(&mesh.skins) {
        skin.vertex_colors.extend(&own.colors);
    }
    match &mesh.atlas {
        Some(_) => append_atlas(data, mesh, first_vertex),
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
fn append_atlas(data: &mut ModelData, mesh: &Mesh, first_vertex: usize) {
    let first_material = data.meta.materials.len();
    for vertex in &mut data.vertices[first_vertex..] {
        vertex.set_material(first_material + vertex.material());
    }
    let atlases = mesh.atlas.iter().chain(mesh.skins.iter().flat_map(|skin| &skin.atlas));
    for (skin, atlas) in atlases.enumerate() {
        let add = |own: &TextureData| add_texels(data, *own, &atlas.texels[own.texels.range()]);
        let textures = Vec::from_iter(atlas.meta.textures.iter().map(add));
        let renumber = |used: &mut TextureRef| used.texture = textures[used.texture as usize];
        for mut material in atlas.meta.materials.iter().cloned() {
            for map in Map::ALL {
                material.map_mut(map).iter_mut().for_each(renumber);
            }
            material.region_texture.iter_mut().for_each(renumber);
            materials_mut(data, skin).push(material);
        }
    }
}

/// Gives a painted level's vertices copies of those materials that do not suit it as they are.
fn append_finishes(data: &mut ModelData, mesh: &Mesh, first_vertex: usize) {
    let finishes = Vec::from_iter(
        [&mesh.finishes].into_iter().chain(mesh.skins.iter().map(|it| &it.finishes)),
    );
    let mut copies = HashMap::new();
    for vertex in first_vertex..data.vertices.len() {
        let (index, next) = (data.vertices[vertex].material(), data.meta.materials.len());
        let copy = copies.entry(index).or_insert_with(|| {
            let own = |skin: usize| &data.skin_materials(skin)[index];
            let made = Vec::from_iter(finishes.iter().enumerate().map(|(skin, finishes)| {
                let mean = finishes.get(&(index as u16)).copied().unwrap_or(own(skin).mean);
                MaterialData { mean, flat_shaded: mesh.flat_shaded, ..own(skin).clone() }
            }));
            if made.iter().eq((0..made.len()).map(own)) || next + ATLAS_MATERIALS >= MAX_MATERIALS {
                return index;
            }
            made.into_iter().enumerate().for_each(|(skin, it)| materials_mut(data, skin).push(it));
            next
        });
        data.vertices[vertex].set_material(*copy);
    }
}

fn materials_mut(data: &mut ModelData, skin: usize) -> &mut Vec<MaterialData> {
    match skin {
        0 => &mut data.meta.materials,
        _ => &mut data.meta.skins[skin - 1].materials,
    }
}
