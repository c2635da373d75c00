//! Carries morph targets over to every level.
//!
//! Levels are built from the mean shape of the clips, so that they have vertices where the morphs need
//! them. Each of those then morphs as the nearest point of full detail does.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3, Vec3A};
use throng_asset::data::{ModelData, MorphDelta, Vertex};

use super::measure::error_of;
use super::mesh::Mesh;
use super::nearest::{Hit, PosedMesh, Search, Tree};
use super::part_set::PartSet;
use crate::motion::SampledPoses;

/// A level drops a morph target that moves nothing by this share of its error.
const UNSEEN_SHARE: f32 = 0.25;
/// Less than this, in bind space, is lost in a position's rounding.
const LEAST_OFFSET: f32 = 2e-5;
/// Vertices of full detail at which a level's loss is measured.
const MEASURED_VERTICES: usize = 3000;
/// One in this many of the sampled poses is measured.
const POSE_STEP: usize = 4;

pub(super) struct Morphs<'a> {
    /// With the source's levels only.
    data: &'a ModelData,
    poses: &'a SampledPoses,
    mean_weights: Vec<f32>,
    full: Shape,
}

/// A mesh in bind space, ready to be searched.
struct Shape {
    mesh: Mesh,
    tree: Tree,
    posed: PosedMesh,
}

/// A level's vertices as they are stored, with the deltas of each.
pub(super) struct Morphed {
    pub vertices: Vec<Vertex>,
    pub deltas: Vec<Vec<MorphDelta>>,
    /// How far it is from full detail's morphs, as a level's error counts it.
    pub loss: f32,
}

impl Shape {
    fn new(mesh: Mesh, bone_count: usize) -> Self {
        let unposed = vec![Affine3A::IDENTITY; bone_count];
        let tree = Tree::new(&mesh, [&unposed; _]);
        Self { posed: tree.pose(mesh.positions(&unposed)), tree, mesh }
    }

    /// Where a vertex meets it: on its own part, if that is asked for and there.
    fn nearest(&self, vertex: &Vertex, keeps_parts: bool) -> Option<Hit> {
        let find = |parts| {
            self.tree.nearest(
                &self.posed,
                Vec3A::from(vertex.bind_position()),
                Search { parts, ..Search::EXACT },
            )
        };
        keeps_parts
            .then(|| find(PartSet::only(vertex.part)))
            .flatten()
            .or_else(|| find(PartSet::ALL))
    }

    /// The offsets of position and normal at a point, by morph target.
    fn offsets_at<'d>(
        &self,
        hit: Option<Hit>,
        deltas_of: impl Fn(usize) -> &'d [MorphDelta],
    ) -> BTreeMap<usize, [Vec3; 2]> {
        let mut sums: BTreeMap<usize, [Vec3; 2]> = BTreeMap::new();
        for (corner, share) in
            hit.iter().flat_map(|hit| std::iter::zip(self.mesh.corners(hit.triangle), hit.shares))
        {
            for delta in deltas_of(corner) {
                let sum = sums.entry(delta.morph as usize).or_default();
                *sum = [0, 1].map(|it| sum[it] + delta.offsets()[it] * share);
            }
        }
        sums
    }
}

/// One of the source's levels in its mean shape.
pub(super) fn mean_shape(data: &ModelData, level: usize, poses: &SampledPoses) -> Mesh {
    let (level, weights) = (&data.meta.levels[level], mean_weights(poses));
    let mut mesh = Mesh::from_level(data, level);
    for (vertex, index) in mesh.vertices.iter_mut().zip(level.vertices.range()) {
        shift(vertex, data.deltas_of(index), &weights, 1.0);
    }
    mesh
}

fn mean_weights(poses: &SampledPoses) -> Vec<f32> {
    let all = &poses.morph_weights;
    (0..all[0].len())
        .map(|morph| all.iter().map(|it| it[morph]).sum::<f32>() / all.len() as f32)
        .collect()
}

fn shift(vertex: &mut Vertex, deltas: &[MorphDelta], weights: &[f32], sign: f32) {
    if !deltas.is_empty() {
        let turn: Vec3 = deltas.iter().map(|it| it.offsets()[1] * weights[it.morph as usize]).sum();
        vertex.set_bind_position(vertex.bind_position() + MorphDelta::sum(deltas, weights) * sign);
        vertex.set_normal(vertex.normal() + turn * sign);
    }
}

impl<'a> Morphs<'a> {
    pub fn new(data: &'a ModelData, poses: &'a SampledPoses) -> Self {
        let full = Shape::new(mean_shape(data, 0, poses), data.meta.bones.len());
        Self { data, poses, mean_weights: mean_weights(poses), full }
    }

    /// Of the level with this index and error, which was made from the mean shape.
    pub fn of_level(&self, index: usize, mesh: &Mesh, error: f32) -> Morphed {
        let data = self.data;
        let given = data.meta.levels.get(index).map(|level| level.vertices.first as usize);
        let own = |first: usize| mesh.origins.iter().map(move |&origin| first + origin as usize);
        let mut deltas: Vec<Vec<MorphDelta>> = match given {
            Some(first) => own(first).map(|vertex| data.deltas_of(vertex).to_vec()).collect(),
            None => {
                mesh.vertices.iter().map(|vertex| self.deltas_near(vertex, mesh.textured)).collect()
            }
        };
        if index > 0 {
            self.drop_unseen(&mut deltas, error);
        }
        let mut vertices = mesh.vertices.clone();
        match given {
            Some(first) => vertices = own(first).map(|vertex| data.vertices[vertex]).collect(),
            None => std::iter::zip(&mut vertices, &deltas)
                .for_each(|(vertex, own)| shift(vertex, own, &self.mean_weights, -1.0)),
        }
        let loss = if index > 0 { self.loss(mesh, &deltas) } else { 0.0 };
        Morphed { vertices, deltas, loss }
    }

    fn deltas_near(&self, vertex: &Vertex, keeps_parts: bool) -> Vec<MorphDelta> {
        let offsets = self.full.offsets_at(self.full.nearest(vertex, keeps_parts), |corner| {
            self.data.deltas_of(corner)
        });
        let felt =
            offsets.into_iter().filter(|(_, [position, _])| position.length() > LEAST_OFFSET);
        felt.map(|(morph, offsets)| MorphDelta::new(0, morph, offsets)).collect()
    }

    /// Diagonals in one unit of bind space.
    fn scale(&self) -> f32 {
        self.data.meta.pose_scale / self.data.meta.diagonal().max(f32::MIN_POSITIVE)
    }

    fn drop_unseen(&self, deltas: &mut [Vec<MorphDelta>], error: f32) {
        let mut shows = vec![false; self.data.meta.morphs.len()];
        for delta in deltas.iter().flatten() {
            shows[delta.morph as usize] |=
                self.data.morph_reach(&[*delta]) * self.scale() > UNSEEN_SHARE * error;
        }
        deltas.iter_mut().for_each(|own| own.retain(|delta| shows[delta.morph as usize]));
    }

    fn loss(&self, mesh: &Mesh, deltas: &[Vec<MorphDelta>]) -> f32 {
        let (level, morphs) =
            (Shape::new(mesh.clone(), self.data.meta.bones.len()), &self.data.meta.morphs);
        let vertices = self.full.mesh.vertices.iter().enumerate();
        let step = vertices.len().div_ceil(MEASURED_VERTICES);
        let distance = |(index, vertex): (usize, &Vertex)| {
            let mut missed =
                level.offsets_at(level.nearest(vertex, mesh.textured), |corner| &deltas[corner]);
            for delta in self.data.deltas_of(index) {
                missed.entry(delta.morph as usize).or_default()[0] -= delta.offsets()[0];
            }
            let under =
                |morph: usize, weight: f32| missed[&morph][0] * (weight - self.mean_weights[morph]);
            let alone =
                missed.keys().flat_map(|&morph| morphs[morph].range.map(|end| under(morph, end)));
            let posed = self
                .poses
                .morph_weights
                .iter()
                .step_by(POSE_STEP)
                .map(|weights| missed.keys().map(|&morph| under(morph, weights[morph])).sum());
            alone.chain(posed).map(Vec3::length).fold(0.0, f32::max)
        };
        error_of(vertices.step_by(step).map(distance).collect()) * self.scale()
    }
}
