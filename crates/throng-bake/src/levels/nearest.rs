//! Finds the nearest point on a posed mesh.

use glam::{Affine3A, Vec3A};

use super::mesh::{Mesh, box_round, interpolate};
use super::part_set::PartSet;

const LEAF_TRIANGLES: usize = 3;
pub(super) const SPLIT_POSES: usize = 3;

/// A balanced hierarchy over a mesh's triangles, shared by all its poses.
///
/// Node `n` has the children `2n` and `2n + 1`; the root is 1.
pub(super) struct Tree {
    /// In the order of the leaves.
    triangles: Vec<Triangle>,
    /// For each node, the `part_bit` of every part below it.
    parts: Vec<u64>,
    leaves: usize,
}

struct Triangle {
    index: u32,
    corners: [u32; 3],
    part: u8,
}

/// What to look for.
#[derive(Clone, Copy)]
pub(super) struct Search {
    /// Only these parts' triangles.
    pub parts: PartSet,
    /// A point this many times as far as the nearest will do. More than 1 is much faster.
    pub leeway: f32,
    /// So will any point within this distance.
    pub near_enough: f32,
}

impl Search {
    pub const EXACT: Self = Self { parts: PartSet::ALL, leeway: 1.0, near_enough: 0.0 };
}

/// A mesh in one pose, with the boxes of its tree.
pub(super) struct PosedMesh {
    pub positions: Vec<Vec3A>,
    boxes: Vec<[Vec3A; 2]>,
}

/// A point on a mesh.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub triangle: usize,
    pub shares: [f32; 3],
    pub position: Vec3A,
}

impl Tree {
    /// Splits the triangles where they lie furthest apart in any of a few poses, so that limbs
    /// that happen to touch in one do not share boxes.
    pub fn new(mesh: &Mesh, poses: [&[Affine3A]; SPLIT_POSES]) -> Self {
        let poses = poses.map(|bones| mesh.positions(bones));
        let centers = |t: usize| {
            poses.each_ref().map(|pose| mesh.corners(t).iter().map(|&v| pose[v]).sum::<Vec3A>())
        };
        let mut centers: Vec<_> = (0..mesh.triangles.len()).map(|t| (centers(t), t)).collect();
        let count = centers.len();
        let leaves = count.div_ceil(LEAF_TRIANGLES).next_power_of_two();
        for node in 1..leaves {
            let members = &mut centers[Self::span(node, count)];
            let widest = (0..SPLIT_POSES).map(|pose| {
                let [low, high] = box_round(members.iter().map(|member| member.0[pose]));
                ((high - low).max_element(), pose, (high - low).max_position())
            });
            let (_, pose, axis) = widest.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            members.select_nth_unstable_by(Self::span(2 * node, count).len(), |a, b| {
                a.0[pose][axis].total_cmp(&b.0[pose][axis])
            });
        }
        let triangle = |&(_, t): &(_, usize)| Triangle {
            index: t as u32,
            corners: mesh.triangles[t],
            part: mesh.part(t),
        };
        let triangles = centers.iter().map(triangle).collect();
        let mut tree = Self { triangles, parts: vec![0; 2 * leaves], leaves };
        for node in (1..2 * leaves).rev() {
            tree.parts[node] = if node >= leaves {
                tree.leaf(node).iter().fold(0, |parts, triangle| parts | part_bit(triangle.part))
            } else {
                tree.parts[2 * node] | tree.parts[2 * node + 1]
            };
        }
        tree
    }

    /// Which of `count` triangles lie below a node.
    fn span(node: usize, count: usize) -> std::ops::Range<usize> {
        let depth = node.ilog2();
        let edge = |rank: usize| ((rank as u64 * count as u64) >> depth) as usize;
        let rank = node - (1 << depth);
        edge(rank)..edge(rank + 1)
    }

    #[inline]
    fn leaf(&self, node: usize) -> &[Triangle] {
        &self.triangles[Self::span(node, self.triangles.len())]
    }

    pub fn pose(&self, positions: Vec<Vec3A>) -> PosedMesh {
        let mut boxes = vec![[Vec3A::ZERO; 2]; 2 * self.leaves];
        for node in (1..2 * self.leaves).rev() {
            boxes[node] = if node >= self.leaves {
                let corners = self.leaf(node).iter().flat_map(|triangle| triangle.corners);
                box_round(corners.map(|vertex| positions[vertex as usize]))
            } else {
                let (a, b) = (boxes[2 * node], boxes[2 * node + 1]);
                [a[0].min(b[0]), a[1].max(b[1])]
            };
        }
        PosedMesh { positions, boxes }
    }

    pub fn nearest(&self, posed: &PosedMesh, point: Vec3A, search: Search) -> Option<Hit> {
        let parts = search.parts.folded();
        let gap_squared = |node: usize| {
            let [low, high] = posed.boxes[node];
            (low - point).max(point - high).max(Vec3A::ZERO).length_squared()
                * search.leeway.powi(2)
        };
        let (mut best, mut best_squared) = (None, f32::INFINITY);
        let mut stack = [(1, 0.0); 34];
        let mut depth = 1;
        while depth > 0 && best_squared >= search.near_enough.powi(2) {
            depth -= 1;
            let (node, gap) = stack[depth];
            if gap >= best_squared || self.parts[node] & parts == 0 {
                continue;
            }
            if node < self.leaves {
                let [a, b] = [2 * node, 2 * node + 1].map(|child| (child, gap_squared(child)));
                (stack[depth], stack[depth + 1]) = if a.1 < b.1 { (b, a) } else { (a, b) };
                depth += 2;
                continue;
            }
            let admits = |t: &&Triangle| search.parts.contains(t.part);
            for triangle in self.leaf(node).iter().filter(admits) {
                let corners = triangle.corners.map(|vertex| posed.positions[vertex as usize]);
                let shares = nearest_shares(corners, point);
                let position = interpolate(corners, shares);
                let squared = position.distance_squared(point);
                if squared < best_squared {
                    best_squared = squared;
                    best = Some(Hit { triangle: triangle.index as usize, shares, position });
                }
            }
        }
        best
    }
}

fn part_bit(part: u8) -> u64 {
    1 << (part % 64)
}

/// Barycentric coordinates of a triangle's point nearest to `point`.
#[inline]
pub(super) fn nearest_shares([a, b, c]: [Vec3A; 3], point: Vec3A) -> [f32; 3] {
    let (ab, ac, ap) = (b - a, c - a, point - a);
    let (ab_ab, ab_ac, ac_ac) = (ab.dot(ab), ab.dot(ac), ac.dot(ac));
    let (ab_ap, ac_ap) = (ab.dot(ap), ac.dot(ap));
    let whole = ab_ab * ac_ac - ab_ac * ab_ac;
    let (on_b, on_c) = (ac_ac * ab_ap - ab_ac * ac_ap, ab_ab * ac_ap - ab_ac * ab_ap);
    if on_b >= 0.0 && on_c >= 0.0 && on_b + on_c < whole {
        let (on_b, on_c) = (on_b / whole, on_c / whole);
        return [1.0 - on_b - on_c, on_b, on_c];
    }

    // The three edges at once: each lane holds a squared length and a projection.
    let lengths = Vec3A::new(ab_ab, ac_ac, ab_ab + ac_ac - 2.0 * ab_ac);
    let along = Vec3A::new(ab_ap, ac_ap, ac_ap - ab_ap - ab_ac + ab_ab);
    let t = (along / lengths.max(Vec3A::splat(f32::MIN_POSITIVE))).clamp(Vec3A::ZERO, Vec3A::ONE);
    let gain = t * (t * lengths - 2.0 * along) + Vec3A::new(0.0, 0.0, ab_ab - 2.0 * ab_ap);
    match gain.min_position() {
        0 => [1.0 - t.x, t.x, 0.0],
        1 => [1.0 - t.y, 0.0, t.y],
        _ => [0.0, 1.0 - t.z, t.z],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_point_of_a_triangle_is_nearer_than_the_one_found() {
        let scatter = |i: usize| Vec3A::from([1.7, 2.9, 4.3].map(|f| (f * (i * i) as f32).sin()));
        for case in 0..200 {
            let mut corners = [0, 1, 2].map(|corner| scatter(4 * case + corner));
            if case % 10 == 0 {
                corners[1] = corners[case % 3];
            }
            let point = scatter(4 * case + 3);
            let found = interpolate(corners, nearest_shares(corners, point)).distance(point);
            for (u, v) in (0..=20).flat_map(|u| (0..=20 - u).map(move |v| (u, v))) {
                let shares = [20 - u - v, u, v].map(|share| share as f32 / 20.0);
                assert!(found <= interpolate(corners, shares).distance(point) + 1e-4, "{case}");
            }
        }
    }
}
