//! The fifth to eighth weights of full detail, for models that four would bend out of shape.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use super::{ModelData, MorphDelta, Vertex};

/// What one vertex of level 0 follows besides its four heaviest bones.
///
/// Those four share what these weights leave of 255, so the vertex alone is still a whole one.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct ExtraWeights {
    /// Bone-texture entries, heaviest first. Those with no weight are valid too.
    pub bones: [u16; 4],
    /// Weights of `bones`, in 255ths of the whole vertex.
    pub weights: [u8; 4],
}

impl ExtraWeights {
    /// The bones with a weight, heaviest first, each with its share of the whole vertex.
    #[inline]
    pub fn influences(&self) -> impl Iterator<Item = (usize, f32)> {
        super::mesh::influences(self.bones, self.weights)
    }

    /// [`Vertex::skin`] with these weights too, after morph targets have moved it by `offset`.
    #[inline]
    pub fn skin(&self, vertex: &Vertex, offset: Vec3, model_from_bind: &[Affine3A]) -> Vec3 {
        let position = vertex.bind_position() + offset;
        let by_four = vertex.skin_point(position, model_from_bind);
        self.influences().fold(by_four, |sum, (bone, weight)| {
            sum + (model_from_bind[bone].transform_point3(position) - by_four) * weight
        })
    }
}

impl ModelData {
    /// The model-space vertices of the level with this index, morphed and with all their weights.
    pub fn skin_level(
        &self,
        level: usize,
        model_from_bind: &[Affine3A],
        morph_weights: &[f32],
    ) -> Option<Vec<Vec3>> {
        let extras = if level == 0 { &self.extra_weights[..] } else { &[] };
        let skin = |(index, vertex): (usize, usize)| {
            let offset = MorphDelta::sum(self.deltas_of(vertex), morph_weights);
            let extra = extras.get(index).copied().unwrap_or_default();
            extra.skin(&self.vertices[vertex], offset, model_from_bind)
        };
        Some(self.meta.levels.get(level)?.vertices.range().enumerate().map(skin).collect())
    }
}
