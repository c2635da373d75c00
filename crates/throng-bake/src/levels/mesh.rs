//! One level's geometry, apart from the model that it belongs to.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3A};
use throng_asset::data::{Facing, LevelData, MaterialMean, ModelData, Vertex};

use super::atlas::Sheet;
pub(super) use crate::mesh::place;

#[derive(Clone, Default)]
pub(super) struct Mesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    /// One for each triangle.
    pub facings: Vec<Facing>,
    pub textured: bool,
    /// Whether a painted level is shaded with its triangles' normals, and not its vertices'.
    pub flat_shaded: bool,
    /// What replaces a material's mean where its triangles stand for other materials too.
    pub finishes: BTreeMap<u16, MaterialMean>,
    /// Materials and textures of its own, which its vertices name in place of the model's.
    pub atlas: Option<Arc<ModelData>>,
    /// How the atlas was laid out, so that it can be painted in another skin.
    pub sheet: Option<Arc<Sheet>>,
    /// Its look in each skin after the first. Only plain levels have these from the start.
    pub skins: Vec<Skin>,
    /// Once it is ordered: the index that each vertex had before.
    pub origins: Vec<u32>,
}

/// What takes the place of a mesh's own in another skin.
#[derive(Clone, Default)]
pub(super) struct Skin {
    /// One for each vertex.
    pub colors: Vec<[u8; 4]>,
    pub finishes: BTreeMap<u16, MaterialMean>,
    pub atlas: Option<Arc<ModelData>>,
}

/// A pixel that a mesh covers.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    /// Index in the view, row by row.
    pub pixel: u32,
    pub triangle: usize,
    pub shares: [f32; 3],
    /// In pixels, towards the eye.
    pub depth: f32,
    /// 1 on a front face, -1 on a back face.
    pub side: f32,
    /// The sum of the steps, rightwards and up, that lead to an empty pixel.
    pub outward: [i8; 2],
}

impl Mesh {
    /// A level that the source supplied.
    pub fn from_level(data: &ModelData, level: &LevelData) -> Self {
        let skin = |skin| Skin {
            colors: level.vertices.range().map(|it| data.skin_color(skin, it)).collect(),
            ..Skin::default()
        };
        let facings = level
            .draws
            .iter()
            .flat_map(|draw| std::iter::repeat_n(draw.facing, data.draw_triangles(draw).len()));
        Self {
            vertices: data.level_vertices(level).to_vec(),
            triangles: data.level_triangles(level).collect(),
            facings: facings.collect(),
            textured: true,
            skins: (1..data.skin_count()).map(skin).collect(),
            ..Self::default()
        }
    }

    /// A plain level with the colours of a later skin.
    pub fn in_skin(&self, skin: usize) -> Self {
        let colors = self.vertices.iter().zip(&self.skins[skin - 1].colors);
        let vertices = colors.map(|(&vertex, &color)| Vertex { color, ..vertex }).collect();
        Self { vertices, skins: Vec::new(), ..self.clone() }
    }

    /// Drops the vertices that no triangle uses, and puts the rest in order of first use. Returns
    /// the index that each had.
    pub fn keep_used_vertices(&mut self) -> Vec<u32> {
        let kept = keep_used(&Vec::from_iter(0..self.vertices.len() as u32), &mut self.triangles);
        self.vertices = kept.iter().map(|&old| self.vertices[old as usize]).collect();
        for Skin { colors, .. } in &mut self.skins {
            *colors = kept.iter().map(|&old| colors[old as usize]).collect();
        }
        kept
    }

    /// Adds another bare shape.
    pub fn join(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|corners| corners.map(|it| first + it)));
        self.vertices.extend(other.vertices);
        self.facings.extend(other.facings);
    }

    /// Bare two-sided geometry, without collapsed or repeated triangles or unused vertices.
    pub fn shape(vertices: &[Vertex], triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        let mut seen = std::collections::HashSet::new();
        let mut triangles: Vec<[u32; 3]> = triangles
            .into_iter()
            .filter(|&[a, b, c]| a != b && b != c && c != a && seen.insert(sorted([a, b, c])))
            .collect();
        let vertices = keep_used(vertices, &mut triangles);
        Self {
            vertices,
            facings: vec![Facing::Both; triangles.len()],
            triangles,
            ..Self::default()
        }
    }

    /// The shape that is left when each part is joined across its hard edges and seams.
    pub fn welded(&self) -> Self {
        let first = first_alike(self.vertices.iter().map(|vertex| (place(vertex), vertex.part)));
        Self::shape(&self.vertices, self.triangles.iter().map(|t| t.map(|v| first[v as usize])))
    }

    pub fn corners(&self, triangle: usize) -> [usize; 3] {
        self.triangles[triangle].map(|vertex| vertex as usize)
    }

    pub fn bind_corners(&self, triangle: usize) -> [Vec3A; 3] {
        self.corners(triangle).map(|vertex| self.vertices[vertex].bind_position().into())
    }

    /// For each vertex, the first that is in the same place in every pose.
    pub fn welds(&self) -> Vec<u32> {
        first_alike(self.vertices.iter().map(place))
    }

    /// Puts each vertex back with the one that [`welds`](Self::welds) gave it.
    pub fn close_seams(&mut self, welds: &[u32]) {
        for (vertex, &weld) in welds.iter().enumerate() {
            self.vertices[vertex].position = self.vertices[weld as usize].position;
        }
    }

    pub fn shares_vertices(&self) -> bool {
        self.vertices.len() <= self.triangles.len()
    }

    pub fn part(&self, triangle: usize) -> u8 {
        self.vertices[self.triangles[triangle][0] as usize].part
    }

    pub fn positions(&self, bones: &[Affine3A]) -> Vec<Vec3A> {
        self.vertices.iter().map(|vertex| vertex.skin(bones).into()).collect()
    }

    /// The matrix that poses each vertex.
    pub fn skin_matrices(&self, bones: &[Affine3A]) -> Vec<Affine3A> {
        self.vertices.iter().map(|vertex| skin_matrix(vertex, bones)).collect()
    }

    /// The matrix that turns a posed normal back into each vertex's bind space.
    pub fn bind_from_posed_turns(&self, bones: &[Affine3A]) -> Vec<Mat3A> {
        let posing = self.vertices.iter().map(|vertex| skin_matrix(vertex, bones).matrix3);
        posing.map(|matrix| matrix.transpose() / matrix.x_axis.length().max(1e-6)).collect()
    }

    /// Most weights on any vertex.
    pub fn weights(&self) -> usize {
        self.vertices.iter().map(|vertex| vertex.influences().count()).max().unwrap_or(1).max(1)
    }

    pub fn limit_weights(&mut self, most: usize) {
        self.vertices.iter_mut().for_each(|vertex| *vertex = limit_weights(vertex, most));
    }

    /// For each triangle, a number below the vertex count that it shares with all it is joined to.
    pub fn pieces(&self) -> Vec<usize> {
        fn root(parents: &mut [usize], mut vertex: usize) -> usize {
            while parents[vertex] != vertex {
                parents[vertex] = parents[parents[vertex]];
                vertex = parents[vertex];
            }
            vertex
        }
        let mut parents: Vec<usize> = (0..self.vertices.len()).collect();
        for triangle in 0..self.triangles.len() {
            let [a, b, c] = self.corners(triangle).map(|vertex| root(&mut parents, vertex));
            (parents[b], parents[c]) = (a, a);
        }
        self.triangles.iter().map(|triangle| root(&mut parents, triangle[0] as usize)).collect()
    }
}

pub(super) fn skin_matrix(vertex: &Vertex, bones: &[Affine3A]) -> Affine3A {
    vertex.influences().fold(Affine3A::ZERO, |sum, (bone, weight)| Affine3A {
        matrix3: sum.matrix3 + bones[bone].matrix3 * weight,
        translation: sum.translation + bones[bone].translation * weight,
    })
}

/// Keeps a vertex's `most` heaviest weights.
pub(super) fn limit_weights(vertex: &Vertex, most: usize) -> Vertex {
    let mut limited = *vertex;
    if vertex.influences().count() > most {
        let influences = [0, 1, 2, 3].map(|i| (vertex.bones[i], f32::from(vertex.weights[i])));
        limited.set_influences(&influences, most);
    }
    limited
}

/// For each key, the index of the first that equals it.
pub(super) fn first_alike<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<u32> {
    let mut first = HashMap::with_capacity(keys.size_hint().0);
    keys.zip(0..).map(|(key, index)| *first.entry(key).or_insert(index)).collect()
}

/// Renumbers `triangles` in order of first use, and returns the vertices in that order.
fn keep_used<T: Copy>(vertices: &[T], triangles: &mut [[u32; 3]]) -> Vec<T> {
    let mut renumbered = vec![None; vertices.len()];
    let mut used = Vec::new();
    for index in triangles.as_flattened_mut() {
        *index = *renumbered[*index as usize].get_or_insert_with(|| {
            used.push(vertices[*index as usize]);
            used.len() as u32 - 1
        });
    }
    used
}

pub(super) fn sorted(mut triangle: [u32; 3]) -> [u32; 3] {
    triangle.sort_unstable();
    triangle
}

/// The value at barycentric coordinates `shares` of a triangle.
pub(super) fn interpolate<T>([a, b, c]: [T; 3], shares: [f32; 3]) -> T
where
    T: std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>,
{
    a * shares[0] + b * shares[1] + c * shares[2]
}

/// A triangle's normal, as long as twice its area.
pub(super) fn area_normal([a, b, c]: [Vec3A; 3]) -> Vec3A {
    (b - a).cross(c - a)
}

/// `v * v^T`.
pub(super) fn outer_square(v: Vec3A) -> Mat3A {
    Mat3A::from_cols(v * v.x, v * v.y, v * v.z)
}

/// The lowest and highest corner of the box round `points`.
pub(super) fn box_round(points: impl IntoIterator<Item = Vec3A>) -> [Vec3A; 2] {
    let empty = [Vec3A::INFINITY, Vec3A::NEG_INFINITY];
    points.into_iter().fold(empty, |[low, high], point| [low.min(point), high.max(point)])
}

/// One triangle's side of an edge.
pub(super) struct EdgeSide {
    /// The lower index first.
    pub ends: [u32; 2],
    /// The triangle's other corner.
    pub apex: u32,
    pub triangle: usize,
}

/// The sides of every triangle, with those of each edge together.
pub(super) fn edges(triangles: &[[u32; 3]]) -> Vec<EdgeSide> {
    let sides = triangles.iter().enumerate().flat_map(|(triangle, &[a, b, c])| {
        let side = |[a, b, apex]: [u32; 3]| EdgeSide { ends: [a.min(b), a.max(b)], apex, triangle };
        [[a, b, c], [b, c, a], [c, a, b]].map(side)
    });
    let mut sides: Vec<EdgeSide> = sides.collect();
    sides.sort_unstable_by_key(|side| (side.ends, side.triangle, side.apex));
    sides
}
