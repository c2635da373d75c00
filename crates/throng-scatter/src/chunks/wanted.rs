//! The chunks that the cameras want: a function of where they are, with no memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use glam::{Vec3, Vec3Swizzles};
use throng_gpu::internal::ViewGeometry;

use super::{ChunkId, Grid};
use crate::area::Rect;

/// A chunk that no view faces counts as this many times as far.
const UNSEEN_PENALTY: f32 = 4.0;

pub(crate) struct Node {
    pub id: ChunkId,
    /// From the nearest camera, over the ground.
    pub distance: f32,
    /// Its distance in its own widths, after the penalty. A parent's is never above its child's.
    pub delay: f32,
    /// Indices of nodes.
    pub children: Range<usize>,
}

impl Node {
    /// The lowest comes first. Floats of 0 or more are ordered as their bits are.
    pub fn rank(&self) -> (u32, Reverse<ChunkId>) {
        (self.delay.to_bits(), Reverse(self.id))
    }
}

/// A forest of quadtrees, roots first.
#[derive(Default)]
pub(crate) struct Wanted {
    pub nodes: Vec<Node>,
    pub root_count: usize,
    /// Chunks left out because the pool is too small, not counting those below them.
    pub held_back: usize,
}

impl Wanted {
    /// `heights` bound the ground, which only decides what comes first.
    pub fn new(grid: &Grid, cameras: &[&ViewGeometry], heights: [f32; 2]) -> Self {
        let node = |id: ChunkId| {
            let rect = grid.rect(id);
            let (mut distance, mut delay) = (f32::MAX, f32::MAX);
            for camera in cameras {
                let own = rect.distance(camera.eye.xz());
                let is_seen = faces(camera, rect, heights, grid.side(0) / 4.0);
                distance = distance.min(own);
                delay = delay.min(own * if is_seen { 1.0 } else { UNSEEN_PENALTY });
            }
            let node = Node { id, distance, delay: delay / grid.side(id.level()), children: 0..0 };
            (distance < grid.distance && rect.overlaps(grid.area)).then_some(node)
        };
        let roots = cameras.iter().flat_map(|camera| grid.roots_round(camera.eye.xz()));
        let mut nodes: Vec<Node> = roots.filter_map(node).collect();
        nodes.sort_unstable_by_key(Node::rank);
        nodes.dedup_by_key(|node| node.id);
        let mut held_back = nodes.len().saturating_sub(grid.most_wanted());
        nodes.truncate(grid.most_wanted());
        let root_count = nodes.len();

        let mut to_split = BinaryHeap::new();
        let mut queued = 0;
        loop {
            for (index, node) in nodes.iter().enumerate().skip(queued) {
                if node.distance < grid.split_distance(node.id.level()) {
                    to_split.push(Reverse((node.rank(), index)));
                }
            }
            queued = nodes.len();
            let Some(Reverse((_, parent))) = to_split.pop() else { break };
            let children = nodes[parent].id.children();
            nodes.extend(children.into_iter().filter_map(node));
            if nodes.len() > grid.most_wanted() {
                held_back += nodes.drain(queued..).len();
            }
            nodes[parent].children = queued..nodes.len();
        }
        Self { nodes, root_count, held_back }
    }
}

fn faces(camera: &ViewGeometry, rect: Rect, [low, high]: [f32; 2], margin: f32) -> bool {
    let low = Vec3::new(rect.min.x, low, rect.min.y) - camera.eye;
    let high = Vec3::new(rect.max.x, high, rect.max.y) - camera.eye;
    camera.planes[..4].iter().all(|plane| {
        let farthest = Vec3::select(plane.truncate().cmpgt(Vec3::ZERO), high, low);
        plane.dot(farthest.extend(1.0)) >= -margin
    })
}
