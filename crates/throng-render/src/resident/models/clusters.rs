//! Cuts each level into clusters that fit the software rasteriser's workgroup memory.

use throng_asset::data::{Facing, LevelData, ModelData, Vertex};

use super::records::Words;
use crate::abi::{self, JOB_INSTANCES, JOB_TRIANGLE_BITS, JOB_VERTICES, Word};

const JOB_TRIANGLES: u32 = 1 << JOB_TRIANGLE_BITS;

/// Its indices count from its level's first vertex.
struct Cluster {
    facing: Facing,
    vertices: Vec<u32>,
    /// Three whole vertices, and then their places in `vertices`.
    triangles: Vec<Word>,
}

/// By level.
pub(super) struct Clusters(Vec<Vec<Cluster>>);

impl Clusters {
    /// `welded` is from [`weld`](super::mesh::weld).
    pub fn of(data: &ModelData, welded: &[u32]) -> Self {
        Self(
            data.meta
                .levels
                .iter()
                .map(|level| cut(data, level, &welded[level.vertices.range()]))
                .collect(),
        )
    }

    pub fn word_count(&self) -> usize {
        let words = |cluster: &Cluster| 2 + 2 * cluster.vertices.len() + cluster.triangles.len();
        self.0.iter().flatten().map(words).sum()
    }

    /// Appends a level's clusters and notes them in its `record`, given its vertices and their address.
    pub fn push_level(
        &self,
        words: &mut Words,
        level: usize,
        (vertices, vertices_address): (&[Vertex], u32),
        record: &mut abi::Lod,
    ) {
        let whole = |&[a, b, c, places]: &Word| {
            let [a, b, c] = [a, b, c].map(|index| vertices_address + 2 * index);
            [a, b, c, places]
        };
        let push = |cluster: &Cluster| {
            let (vertex_count, triangle_count) =
                (cluster.vertices.len() as u32, cluster.triangles.len() as u32);
            abi::Cluster {
                vertices_address: words
                    .push(cluster.vertices.iter().map(|&at| vertices[at as usize])),
                vertex_count,
                triangles_address: words.push(cluster.triangles.iter().map(whole)),
                triangle_count,
                per_vertex: (1_u32 << 20).div_ceil(vertex_count),
                per_triangle: (1_u32 << 20).div_ceil(triangle_count),
                facing: match cluster.facing {
                    Facing::Front => abi::FACING_FRONT,
                    Facing::Both => abi::FACING_FRONT + 1,
                    Facing::Cutout => abi::FACING_CUTOUT,
                },
            }
        };
        let clusters = Vec::from_iter(self.0[level].iter().map(push));
        let fit = |cluster: &abi::Cluster| {
            (JOB_VERTICES / cluster.vertex_count).min(JOB_TRIANGLES / cluster.triangle_count)
        };
        record.instances_per_job = clusters.iter().map(fit).fold(JOB_INSTANCES, u32::min);
        record.cluster_count = clusters.len() as u32;
        record.clusters_address = words.push(clusters);
    }
}

/// The baker's triangle order keeps neighbours together, so runs of it share most of their vertices.
fn cut(data: &ModelData, level: &LevelData, welded: &[u32]) -> Vec<Cluster> {
    // For each vertex: one more than the index of the last cluster that took it, and its place there.
    let mut taken = vec![(0, 0); welded.len()];
    let mut clusters: Vec<Cluster> = Vec::new();
    for draw in &level.draws {
        let facing = draw.facing;
        for &[a, b, c] in data.draw_triangles(draw) {
            // Only a cutout's surface decides which pixels it covers.
            let corners =
                [a, b, c].map(|at| if facing == Facing::Cutout { at } else { welded[at as usize] });
            let new = corners.iter().filter(|&&at| taken[at as usize].0 != clusters.len()).count();
            let has_room = |open: &Cluster| {
                open.facing == facing
                    && open.vertices.len() + new <= JOB_VERTICES as usize
                    && open.triangles.len() < JOB_TRIANGLES as usize
            };
            if !clusters.last().is_some_and(has_room) {
                clusters.push(Cluster { facing, vertices: Vec::new(), triangles: Vec::new() });
            }
            let number = clusters.len();
            let open = &mut clusters[number - 1];
            let [i, j, k] = corners.map(|at| {
                if taken[at as usize].0 != number {
                    taken[at as usize] = (number, open.vertices.len() as u32);
                    open.vertices.push(at);
                }
                taken[at as usize].1
            });
            open.triangles.push([a, b, c, i | j << 10 | k << 20]);
        }
    }
    clusters
}
