//! Error quadrics (Garland and Heckbert) that measure how far a skinned mesh's outline moves.
//!
//! An edge is on the outline in as many views as it turns by, so it holds the surface along every
//! normal between those of its faces. That keeps blades and limbs, which planes alone let shrink.

use glam::{Affine3A, DMat3, DVec3};
use throng_asset::data::Vertex;

use super::mesh::{Mesh, edges, skin_matrix};

/// Poses in which the error is measured.
pub(super) const POSES: usize = 8;
/// What a unit of area is worth, in lengths of an edge that turns by one radian.
const FACE_WEIGHT: f64 = 24.0;
/// What holds the border between two kinds of surface in place, in radians of such a turn.
const BORDER_WEIGHT: f64 = 0.3;
/// What holds a merged vertex near its edge where nothing else does, as a share of its stiffness.
const DAMPING: f64 = 1e-3;

/// The error at `p` is `p.a.p - 2 b.p + c`.
#[derive(Clone, Copy)]
struct Quadric {
    a: DMat3,
    b: DVec3,
    c: f64,
}

impl Quadric {
    const ZERO: Self = Self { a: DMat3::ZERO, b: DVec3::ZERO, c: 0.0 };

    fn plane(normal: DVec3, point: DVec3, weight: f64) -> Self {
        let (scaled, offset) = (normal * weight, normal.dot(point));
        Self {
            a: DMat3::from_cols(scaled * normal.x, scaled * normal.y, scaled * normal.z),
            b: scaled * offset,
            c: weight * offset * offset,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self { a: self.a + other.a, b: self.b + other.b, c: self.c + other.c }
    }

    fn at(&self, point: DVec3) -> f64 {
        point.dot(self.a * point - 2.0 * self.b) + self.c
    }

    /// The same error, of the point that `matrix` is given.
    fn before(&self, matrix: &Affine3A) -> Self {
        let (turn, shift) = (matrix.matrix3.as_dmat3(), matrix.translation.as_dvec3());
        let back = turn.transpose();
        Self { a: back * self.a * turn, b: back * (self.b - self.a * shift), c: self.at(shift) }
    }
}

/// The error of each vertex of a welded mesh, in each pose.
pub(super) struct Quadrics<'a> {
    poses: [&'a [Affine3A]; POSES],
    vertices: Vec<[Quadric; POSES]>,
}

impl<'a> Quadrics<'a> {
    /// Each triangle has a weight, and the borders between those of different `kinds` are held.
    pub fn new<K: PartialEq>(
        mesh: &Mesh,
        poses: [&'a [Affine3A]; POSES],
        weights: &[f32],
        kinds: &[K],
    ) -> Self {
        let mut vertices = vec![[Quadric::ZERO; POSES]; mesh.vertices.len()];
        let edges = edges(&mesh.triangles);
        for (pose, bones) in poses.into_iter().enumerate() {
            let points = Vec::from_iter(mesh.positions(bones).iter().map(|p| p.as_dvec3()));
            let mut add = |ends: &[usize], quadric: Quadric| {
                ends.iter().for_each(|&v| vertices[v][pose] = vertices[v][pose].plus(quadric));
            };
            let normals = Vec::from_iter((0..mesh.triangles.len()).map(|triangle| {
                let corners = mesh.corners(triangle);
                let [a, b, c] = corners.map(|vertex| points[vertex]);
                let (normal, twice_area) = (b - a).cross(c - a).normalize_and_length();
                let weight = FACE_WEIGHT * f64::from(weights[triangle]) * twice_area / 6.0;
                add(&corners, Quadric::plane(normal, a, weight));
                normal
            }));

            for sides in edges.chunk_by(|a, b| a.ends == b.ends) {
                let ends = sides[0].ends.map(|vertex| vertex as usize);
                let from = points[ends[0]];
                let (along, length) = (points[ends[1]] - from).normalize_and_length();
                let weight = sides.iter().map(|side| weights[side.triangle]).fold(0.0, f32::max);
                let mut hold = |normal: DVec3, radians: f64| {
                    add(
                        &ends,
                        Quadric::plane(normal, from, 0.5 * length * f64::from(weight) * radians),
                    );
                };
                let mut hold_arc = |middle: DVec3, radians: f64| {
                    hold(middle, f64::midpoint(radians, libm::sin(radians)));
                    hold(middle.cross(along), f64::midpoint(radians, -libm::sin(radians)));
                };
                let inwards = |side: usize| {
                    let apex = points[sides[side].apex as usize];
                    (apex - from).reject_from_normalized(along).normalize_or_zero()
                };
                if sides.len() != 2 {
                    let radians = std::f64::consts::PI / sides.len() as f64;
                    hold_arc(-inwards(0), radians);
                    continue;
                }
                let [own, other] = [0, 1].map(|side| normals[sides[side].triangle]);
                let (inwards, radians) =
                    ([inwards(0), inwards(1)], libm::acos(own.dot(other).clamp(-1.0, 1.0)));
                if own.dot(inwards[1]) < 1e-6 {
                    hold_arc((own + other - inwards[0] - inwards[1]).normalize_or_zero(), radians);
                }
                if kinds[sides[0].triangle] != kinds[sides[1].triangle] {
                    hold(inwards[0], BORDER_WEIGHT);
                }
            }
        }
        Self { poses, vertices }
    }

    /// The least error of one vertex in place of two, and that vertex.
    pub fn best_merge(&self, indices: [usize; 2], [a, b]: [&Vertex; 2]) -> (f32, Vertex) {
        let [from_a, from_b] = indices.map(|vertex| &self.vertices[vertex]);
        let sums: [Quadric; POSES] = std::array::from_fn(|pose| from_a[pose].plus(from_b[pose]));
        let middle = a.bind_position().midpoint(b.bind_position()).as_dvec3();
        let placed = |mut vertex: Vertex| {
            let poses = std::iter::zip(&sums, self.poses);
            let terms = poses.map(|(sum, bones)| sum.before(&skin_matrix(&vertex, bones)));
            let sum = terms.fold(Quadric::ZERO, Quadric::plus);
            let damping = DAMPING * sum.a.diagonal().element_sum() + 1e-30;
            let step = (sum.a + DMat3::IDENTITY * damping).inverse() * (sum.b - sum.a * middle);
            vertex.set_bind_position(
                (middle + if step.is_finite() { step } else { DVec3::ZERO }).as_vec3(),
            );
            (sum.at(vertex.bind_position().as_dvec3()).max(0.0) as f32, vertex)
        };
        if (a.bones, a.weights) == (b.bones, b.weights) {
            return placed(*a);
        }
        let mut blend = *a;
        let both = [a, b].map(|v| [0, 1, 2, 3].map(|i| (v.bones[i], f32::from(v.weights[i]))));
        blend.set_influences(both.as_flattened(), 4);
        let others = [*b, blend].map(placed).into_iter();
        others.fold(placed(*a), |best, other| if other.0 < best.0 { other } else { best })
    }

    pub fn merge(&mut self, from: usize, to: usize) {
        let merged = self.vertices[from];
        self.vertices[to].iter_mut().zip(merged).for_each(|(sum, more)| *sum = sum.plus(more));
    }
}
