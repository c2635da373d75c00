//! A model's mesh as the hardware reads it.
//!
//! A GPU shades vertices in batches, and starts a new batch with each instance, so a level of a
//! dozen vertices would leave most of each idle. Small levels are stored several times over
//! instead, and one instance draws that many units.

use std::borrow::Cow;

use throng_asset::data::{Facing, LevelData, ModelData, Span, Vertex};

use crate::abi::{COPIES_SHIFT, COPY_SHIFT, MAX_LODS, Word, push_records};

const VERTICES_PER_INSTANCE: u32 = 256;
const MAX_COPIES: u32 = 32;

/// Where a level lies among its model's vertices and indices.
pub(crate) struct LodPlace {
    pub first_vertex: u32,
    pub copies: u32,
    /// The indices of all copies.
    pub draws: Vec<(Facing, Span)>,
}

pub(crate) struct MeshLayout {
    pub levels: Vec<LodPlace>,
    pub vertex_count: u64,
    pub index_count: u64,
}

/// What goes into the pools.
#[derive(Default)]
pub(super) struct Mesh {
    pub vertices: Vec<Vertex>,
    /// For each vertex: its level's id, its copy and the number of them; and its model's address.
    pub owners: Vec<[u32; 2]>,
    pub indices: Vec<u32>,
}

impl MeshLayout {
    pub fn of(data: &ModelData) -> Self {
        let (mut vertex_count, mut index_count) = (0_u64, 0_u64);
        let place = |level: &LevelData| {
            let copies = (VERTICES_PER_INSTANCE / level.vertices.count.max(1)).clamp(1, MAX_COPIES);
            let first_vertex = vertex_count as u32;
            vertex_count += u64::from(level.vertices.count * copies);
            let draws = level.draws.iter().map(|draw| {
                let span = Span {
                    first: index_count as u32,
                    count: draw.indices.count.saturating_mul(copies),
                };
                index_count += u64::from(span.count);
                (draw.facing, span)
            });
            LodPlace { first_vertex, copies, draws: draws.collect() }
        };
        let levels = data.meta.levels.iter().map(place).collect();
        Self { levels, vertex_count, index_count }
    }

    pub(super) fn fill(
        &self,
        data: &ModelData,
        vertices: &[Vertex],
        model_index: u32,
        address: u32,
    ) -> Mesh {
        let mut mesh = Mesh::default();
        for ((level, place), lod_id) in
            data.meta.levels.iter().zip(&self.levels).zip(model_index * MAX_LODS..)
        {
            for copy in 0..place.copies {
                mesh.vertices.extend_from_slice(&vertices[level.vertices.range()]);
                let owner = lod_id | copy << COPY_SHIFT | (place.copies - 1) << COPIES_SHIFT;
                mesh.owners.resize(mesh.vertices.len(), [owner, address]);
            }
            for (draw, copy) in
                level.draws.iter().flat_map(|draw| (0..place.copies).map(move |copy| (draw, copy)))
            {
                let indices = data.indices[draw.indices.range()].iter();
                mesh.indices.extend(indices.map(|index| index + copy * level.vertices.count));
            }
        }
        mesh
    }
}

/// The model's vertices. One with more than four weights has none of its own, and in place of its
/// bones the address of two words, each of four bones, their weights and a factor on those.
pub(super) fn push_wide_weights<'a>(
    tables: &mut Vec<Word>,
    data: &'a ModelData,
) -> Cow<'a, [Vertex]> {
    let mut vertices = Cow::Borrowed(&data.vertices[..]);
    let word = |bones: [u16; 4], weights: [u8; 4], factor: f32| -> Word {
        let [first, second]: [u32; 2] = bytemuck::cast(bones);
        [first, second, u32::from_le_bytes(weights), factor.to_bits()]
    };
    let mut addresses = std::collections::HashMap::new();
    for (index, extra) in (data.meta.levels[0].vertices.range()).zip(&data.extra_weights) {
        let share: f32 = extra.influences().map(|(_, weight)| weight).sum();
        if share > 0.0 {
            let vertex = &mut vertices.to_mut()[index];
            let words = [
                word(vertex.bones, vertex.weights, 1.0 - share),
                word(extra.bones, extra.weights, 1.0),
            ];
            // Equal vertices must stay equal, to be welded.
            let address = *addresses.entry(words).or_insert_with(|| push_records(tables, words));
            (vertex.bones, vertex.weights) = (bytemuck::cast([address, 0]), [0; 4]);
        }
    }
    vertices
}
