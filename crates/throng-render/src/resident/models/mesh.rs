//! A model's mesh as the hardware reads it.
//!
//! A GPU shades vertices in batches, and starts a new batch with each instance, so a level of a
//! dozen vertices would leave most of each idle. Small levels are stored several times over
//! instead, and one instance draws that many units.

use std::collections::HashMap;

use half::f16;
use throng_asset::data::{Facing, LevelData, ModelData, Span, Vertex};

use crate::abi::{COPIES_SHIFT, COPY_SHIFT, MAX_LODS};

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
pub(super) struct Mesh {
    pub vertices: Vec<Vertex>,
    /// For each vertex: its level's id, its copy and the number of them; and its model's address.
    pub owners: Vec<[u32; 2]>,
    pub indices: Vec<u32>,
    pub depth_indices: Vec<u32>,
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
        (vertices, welded): (&[Vertex], &[u32]),
        model_index: u32,
        address: u32,
    ) -> Mesh {
        let mut mesh = Mesh {
            vertices: Vec::with_capacity(self.vertex_count as usize),
            owners: Vec::with_capacity(self.vertex_count as usize),
            indices: Vec::with_capacity(self.index_count as usize),
            depth_indices: Vec::with_capacity(self.index_count as usize),
        };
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
                let (first, welded) =
                    (copy * level.vertices.count, &welded[level.vertices.range()]);
                let for_depth = |&index: &u32| match draw.facing {
                    Facing::Cutout => first + index,
                    _ => first + welded[index as usize],
                };
                mesh.depth_indices.extend(indices.clone().map(for_depth));
                mesh.indices.extend(indices.map(|index| first + index));
            }
        }
        mesh
    }
}

/// For each vertex, the first of its level that differs from it only in shading, as an index into
/// that level.
pub(super) fn weld(data: &ModelData) -> Vec<u32> {
    let mut welded = vec![0; data.vertices.len()];
    for level in &data.meta.levels {
        let mut firsts = HashMap::with_capacity(level.vertices.count as usize);
        for (at, index) in level.vertices.range().zip(0..) {
            let words: [u32; 8] = bytemuck::cast(Vertex { team_weight: 0, ..data.vertices[at] });
            let [shape @ .., _uv, _color, _normal] = words;
            let moves =
                data.deltas_of(at).iter().map(|it| (it.morph, it.position.map(f16::to_bits)));
            welded[at] = *firsts.entry((shape, Vec::from_iter(moves))).or_insert(index);
        }
    }
    welded
}
