//! The shapes that far levels start from. Which one ends up best depends on the model.

use glam::{Affine3A, Mat3A, Vec3A};
use meshopt::RemeshOptions;

use super::mesh::{Mesh, first_alike, outer_square, skin_matrix};
use super::nearest::{PosedMesh, Search};
use super::pairs::Parts;
use super::part_set::PartSet;
use super::simplify;
use super::survey::{Pose, Survey};
use crate::portable;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Seed {
    /// The model's own surface, welded. Each part stays apart.
    Surface,
    /// One skin over a voxel grid, which joins loose pieces and has no inside.
    Voxels,
    /// One closed hull round everything.
    Hull,
}

/// The first collapses are safe, so faster simplifiers make them, down to these counts.
pub(super) const SURFACE_START: usize = 250;
const VOXELS_START: usize = 400;
/// The same for each stand-in, beside a body of voxels and beside a hull.
const STAND_IN_START: [usize; 2] = [60, 24];
/// Voxels along the model's longest side.
const VOXELS: u32 = 40;
/// Rings of triangles from pole to pole of the hull, and triangles round each.
const HULL_RINGS: u32 = 4;
const HULL_SEGMENTS: u32 = 8;

impl Seed {
    pub const ALL: [Self; 3] = [Self::Surface, Self::Voxels, Self::Hull];

    pub fn parts(self) -> Parts {
        match self {
            Self::Surface => Parts::Separate,
            Self::Voxels => Parts::Merged,
            Self::Hull => Parts::Hulls,
        }
    }

    /// The triangle counts of the levels that it competes for.
    pub fn triangles(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Self::Surface => 1..=100,
            Self::Voxels => 1..=90,
            Self::Hull => 4..=24,
        }
    }

    /// The shape, which may be empty. `surface` is full detail at about [`SURFACE_START`].
    pub fn grow(self, survey: &Survey, surface: &Mesh) -> Mesh {
        let wardrobe = survey.wardrobe;
        let (mut shape, each) = match self {
            Self::Surface => return surface.welded(),
            Self::Voxels => (
                simplify::shape(survey, voxels(survey, wardrobe.body()), VOXELS_START),
                STAND_IN_START[0],
            ),
            Self::Hull => (hull(survey), STAND_IN_START[1]),
        };
        for vertex in shape.vertices.iter_mut().filter(|it| !wardrobe.permanent.contains(it.part)) {
            vertex.part = wardrobe.body_part;
        }
        if self == Self::Hull && wardrobe.hulls().next().is_some() {
            let mut copy = std::mem::take(&mut shape);
            for part in wardrobe.hulls() {
                copy.vertices.iter_mut().for_each(|vertex| vertex.part = part);
                shape.join(copy.clone());
            }
        }
        for (stand_in, parts) in wardrobe.stand_ins(self == Self::Hull) {
            let mut piece = simplify::shape(survey, voxels(survey, parts), each);
            piece.vertices.iter_mut().for_each(|vertex| vertex.part = stand_in);
            shape.join(piece);
        }
        shape
    }
}

/// The rest pose is used, since there limbs are usually furthest apart.
fn voxels(survey: &Survey, parts: PartSet) -> Mesh {
    let posed = survey.tree.pose(survey.full.positions(&survey.rest));
    let positions: Vec<[f32; 3]> = posed.positions.iter().map(|&p| p.into()).collect();
    let own = (0..survey.full.triangles.len()).filter(|&it| parts.contains(survey.full.part(it)));
    let indices = Vec::from_iter(own.flat_map(|triangle| survey.full.triangles[triangle]));
    if indices.is_empty() {
        return Mesh::default();
    }
    let corners = meshopt::remesh_decoder(&indices, &positions, VOXELS, RemeshOptions::Solve);
    let first = first_alike(corners.iter().map(|corner| corner.map(f32::to_bits)));
    let mut points = Vec::new();
    let mut indices = vec![0; corners.len()];
    for (corner, &first) in first.iter().enumerate() {
        indices[corner] = if first as usize == corner {
            points.push(Vec3A::from(corners[corner]));
            points.len() as u32 - 1
        } else {
            indices[first as usize]
        };
    }
    skinned(survey, (&survey.rest, &posed), parts, &points, indices.as_chunks().0)
}

/// An ellipsoid with the spread of the visible surface in a typical pose.
fn hull(survey: &Survey) -> Mesh {
    let pose = typical_pose(survey);
    let visible = || pose.points.iter().filter(|point| !point.covered).map(|point| point.position);
    let count = visible().count().max(1) as f32;
    let center = visible().sum::<Vec3A>() / count;
    let spread = visible()
        .map(|point| point - center)
        .map(|d| outer_square(d) * (3.0 / count))
        .fold(Mat3A::IDENTITY * 1e-5, |sum, term| sum + term);
    let on_ellipsoid = |ring: u32, segment: u32| {
        let (radius, y) = portable::sin_cos(std::f32::consts::PI * ring as f32 / HULL_RINGS as f32);
        let (x, z) =
            portable::sin_cos(std::f32::consts::TAU * segment as f32 / HULL_SEGMENTS as f32);
        center + cholesky(spread) * Vec3A::new(x * radius, y, z * radius)
    };
    let grid = |rings: u32| (0..rings).flat_map(|r| (0..HULL_SEGMENTS).map(move |s| (r, s)));
    let points: Vec<Vec3A> = grid(HULL_RINGS + 1).map(|(r, s)| on_ellipsoid(r, s)).collect();
    let index = |ring: u32, segment: u32| {
        let is_pole = ring == 0 || ring == HULL_RINGS;
        ring * HULL_SEGMENTS + if is_pole { 0 } else { segment % HULL_SEGMENTS }
    };
    let quads = grid(HULL_RINGS).flat_map(|(r, s)| {
        let [a, b, c, d] = [index(r, s), index(r + 1, s), index(r + 1, s + 1), index(r, s + 1)];
        [[a, b, c], [a, c, d]]
    });
    skinned(
        survey,
        (&pose.bones, &pose.full),
        survey.wardrobe.body(),
        &points,
        &quads.collect::<Vec<_>>(),
    )
}

/// The lower triangular `L` for which `L * L^T` is `matrix`.
fn cholesky(matrix: Mat3A) -> Mat3A {
    let mut left = matrix;
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let column = left.col(axis) / left.col(axis)[axis].max(1e-6).sqrt();
        left -= outer_square(column);
        column
    });
    Mat3A::from_cols(x, y, z)
}

/// The pose that is nearest to all the others.
fn typical_pose<'a>(survey: &'a Survey) -> &'a Pose {
    let stride = survey.full.vertices.len().div_ceil(64).max(1);
    let apart = |a: &Pose, b: &Pose| -> f32 {
        let pairs = a.full.positions.iter().zip(&b.full.positions).step_by(stride);
        pairs.map(|(a, b)| a.distance(*b)).sum()
    };
    let from_all = |pose: &Pose| survey.poses.iter().map(|other| apart(pose, other)).sum::<f32>();
    let ranked = survey.poses.iter().map(|pose| (from_all(pose), pose));
    ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(&survey.poses[0], |(_, pose)| pose)
}

/// A shape through posed `points`, each of which moves like the nearest vertex of these parts.
fn skinned(
    survey: &Survey,
    (bones, posed): (&[Affine3A], &PosedMesh),
    parts: PartSet,
    points: &[Vec3A],
    triangles: &[[u32; 3]],
) -> Mesh {
    let vertices = points.iter().map(|&point| {
        let hit = survey.tree.nearest(posed, point, Search { parts, ..Search::EXACT })?;
        let corner = Vec3A::from(hit.shares).max_position();
        let mut vertex = survey.full.vertices[survey.full.corners(hit.triangle)[corner]];
        let posed_from_bind = skin_matrix(&vertex, bones);
        if posed_from_bind.matrix3.determinant().is_normal() {
            vertex.set_bind_position(posed_from_bind.inverse().transform_point3a(point).into());
        }
        Some(vertex)
    });
    let vertices: Option<Vec<_>> = vertices.collect();
    vertices.map_or_else(Mesh::default, |v| Mesh::shape(&v, triangles.iter().copied()))
}
