//! Cuts a level into clusters that fit the software rasteriser's workgroup memory.

use std::collections::HashMap;

use throng_asset::data::{Facing, LevelData, ModelData, Vertex};

use crate::abi::{self, JOB_INSTANCES, JOB_TRIANGLE_BITS, JOB_VERTICES, Word, push_records};

const JOB_TRIANGLES: u32 = 1 << JOB_TRIANGLE_BITS;

#[derive(Default)]
struct OpenCluster {
    vertices: Vec<Vertex>,
    index_of: HashMap<Vertex, u32>,
    triangles: Vec<Word>,
}

impl OpenCluster {
    fn has_room(&self, corners: &[Vertex; 3]) -> bool {
        let new = corners.iter().filter(|corner| !self.index_of.contains_key(corner)).count();
        self.vertices.len() + new <= JOB_VERTICES as usize
            && self.triangles.len() < JOB_TRIANGLES as usize
    }

    fn add(&mut self, corners: [Vertex; 3], [a, b, c]: [u32; 3]) {
        let [i, j, k] = corners.map(|corner| {
            *self.index_of.entry(corner).or_insert_with(|| {
                self.vertices.push(corner);
                self.vertices.len() as u32 - 1
            })
        });
        self.triangles.push([a, b, c, i | j << 10 | k << 20]);
    }

    fn close(self, tables: &mut Vec<Word>, facing: Facing) -> abi::Cluster {
        let (vertex_count, triangle_count) =
            (self.vertices.len() as u32, self.triangles.len() as u32);
        abi::Cluster {
            vertices_address: push_records(tables, self.vertices),
            vertex_count,
            triangles_address: push_records(tables, self.triangles),
            triangle_count,
            per_vertex: (1_u32 << 20).div_ceil(vertex_count),
            per_triangle: (1_u32 << 20).div_ceil(triangle_count),
            facing: match facing {
                Facing::Front => abi::FACING_FRONT,
                Facing::Both => abi::FACING_FRONT + 1,
                Facing::Cutout => abi::FACING_CUTOUT,
            },
        }
    }
}

/// Appends a level's clusters and notes them in its `record`. The baker's triangle order keeps
/// neighbours together, so runs of it share most of their vertices.
pub(super) fn push_clusters(
    tables: &mut Vec<Word>,
    data: &ModelData,
    level: &LevelData,
    (vertices, vertices_address): (&[Vertex], u32),
    record: &mut abi::Lod,
) {
    let vertices = &vertices[level.vertices.range()];
    let mut clusters: Vec<abi::Cluster> = Vec::new();
    for draw in &level.draws {
        // Only a cutout's surface decides which pixels it covers.
        let welded = |vertex: Vertex| match (draw.facing, vertex) {
            (Facing::Cutout, _) => vertex,
            (_, Vertex { position, part, bones, weights, .. }) => {
                Vertex { position, part, bones, weights, ..Vertex::default() }
            }
        };
        let mut open = OpenCluster::default();
        for indices in data.draw_triangles(draw) {
            let corners = indices.map(|index| welded(vertices[index as usize]));
            if !open.has_room(&corners) {
                clusters.push(std::mem::take(&mut open).close(tables, draw.facing));
            }
            open.add(
                corners,
                indices.map(|index| vertices_address + 2 * (level.vertices.first + index)),
            );
        }
        clusters.push(open.close(tables, draw.facing));
    }
    let fit = |cluster: &abi::Cluster| {
        (JOB_VERTICES / cluster.vertex_count).min(JOB_TRIANGLES / cluster.triangle_count)
    };
    record.instances_per_job = clusters.iter().map(fit).fold(JOB_INSTANCES, u32::min);
    record.cluster_count = clusters.len() as u32;
    record.clusters_address = push_records(tables, clusters);
}
