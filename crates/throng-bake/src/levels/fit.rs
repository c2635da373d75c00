//! Moves a shape's vertices so that it lies close to full detail in every pose.

use glam::{Affine3A, Mat3A, Vec3A};

use super::mesh::{Mesh, outer_square};
use super::pairs::{Pair, mean_distance};
use super::survey::Survey;

/// Conjugate-gradient steps. The pairs are found afresh long before more would pay.
const SOLVER_STEPS: usize = 8;

/// What holds a vertex in place, as shares of its own stiffness and of the average vertex's.
const DAMPING: f32 = 0.015;
const LEAST_DAMPING: f32 = 0.01;

/// That the moves of three vertices, dotted with `gradients`, add up to `gap`.
pub(super) struct Wish {
    vertices: [usize; 3],
    gradients: [Vec3A; 3],
    gap: f32,
}

impl Wish {
    /// That a point between three vertices, which `matrices` pose, moves `gap` along `direction`.
    pub fn new(
        matrices: &[Affine3A],
        (vertices, shares): ([usize; 3], [f32; 3]),
        direction: Vec3A,
        gap: f32,
        weight: f32,
    ) -> Self {
        let weight = weight.sqrt();
        let gradients = [0, 1, 2].map(|corner| {
            matrices[vertices[corner]].matrix3.transpose() * direction * (shares[corner] * weight)
        });
        Self { vertices, gradients, gap: gap * weight }
    }
}

/// Each pair's weight. Far ones count for more, since the error is a high quantile, and those
/// that other parts cover for less.
fn emphasis(pairs: &[Pair]) -> impl Iterator<Item = f32> {
    let mean = mean_distance(pairs).max(1e-6);
    pairs.iter().map(move |pair| {
        let weight = 2.0 + (pair.distance() / mean).min(6.0);
        if pair.on_full.covered { 0.5 * weight } else { weight }
    })
}

/// One damped Gauss-Newton step on the distances of `pairs`, over bind-space positions.
pub(super) fn move_vertices(survey: &Survey, mesh: &mut Mesh, pairs: &[Pair]) {
    let matrices: Vec<Vec<Affine3A>> =
        survey.poses.iter().map(|pose| mesh.skin_matrices(&pose.bones)).collect();
    let wishes = pairs.iter().zip(emphasis(pairs)).map(|(pair, weight)| {
        let point = (mesh.corners(pair.on_level.triangle), pair.on_level.shares);
        let gap = (pair.on_full.position - pair.on_level.position).dot(pair.direction);
        Wish::new(&matrices[pair.pose], point, pair.direction, gap, weight)
    });
    grant(&wishes.collect::<Vec<_>>(), mesh);
}

/// Moves the vertices so that the wishes are met as well as they can be.
pub(super) fn grant(wishes: &[Wish], mesh: &mut Mesh) {
    let moves = solve(wishes, mesh.vertices.len());
    for (vertex, step) in mesh.vertices.iter_mut().zip(moves) {
        if step.is_finite() {
            vertex.set_bind_position(vertex.bind_position() + glam::Vec3::from(step));
        }
    }
}

fn trace(matrix: &Mat3A) -> f32 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

/// Least squares by conjugate gradients, preconditioned with each vertex's own block.
fn solve(wishes: &[Wish], count: usize) -> Vec<Vec3A> {
    let mut blocks = vec![Mat3A::ZERO; count];
    let mut residual = vec![Vec3A::ZERO; count];
    for wish in wishes {
        for (vertex, gradient) in wish.vertices.into_iter().zip(wish.gradients) {
            blocks[vertex] += outer_square(gradient);
            residual[vertex] += gradient * wish.gap;
        }
    }
    // Damping stops vertices from sliding along the surface, and those with few pairs from flying.
    let mean = blocks.iter().map(trace).sum::<f32>() / count as f32;
    let damping: Vec<f32> =
        blocks.iter().map(|block| DAMPING * trace(block) + LEAST_DAMPING * mean + 1e-9).collect();
    let inverses: Vec<Mat3A> = std::iter::zip(&blocks, &damping)
        .map(|(block, damping)| (*block + Mat3A::IDENTITY * *damping).inverse())
        .collect();

    let dot = |a: &[Vec3A], b: &[Vec3A]| a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum::<f32>();
    let mut moves = vec![Vec3A::ZERO; count];
    let mut direction = vec![Vec3A::ZERO; count];
    let mut last_size = f32::INFINITY;
    for _ in 0..SOLVER_STEPS {
        let scaled: Vec<Vec3A> = inverses.iter().zip(&residual).map(|(m, r)| *m * *r).collect();
        let size = dot(&residual, &scaled);
        if !size.is_normal() {
            break;
        }
        for (direction, scaled) in direction.iter_mut().zip(&scaled) {
            *direction = *scaled + *direction * (size / last_size);
        }
        last_size = size;
        let mut effect: Vec<Vec3A> = direction.iter().zip(&damping).map(|(d, k)| *d * *k).collect();
        for wish in wishes {
            let terms = || wish.vertices.into_iter().zip(wish.gradients);
            let closed = terms().map(|(v, g)| g * direction[v]).sum::<Vec3A>().element_sum();
            terms().for_each(|(vertex, gradient)| effect[vertex] += gradient * closed);
        }
        let step = size / dot(&direction, &effect);
        for vertex in 0..count {
            moves[vertex] += direction[vertex] * step;
            residual[vertex] -= effect[vertex] * step;
        }
    }
    moves
}
