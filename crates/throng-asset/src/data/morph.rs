//! Morph targets, which move vertices in bind space before the bones do.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use half::f16;
use serde::{Deserialize, Serialize};

use super::{ClipData, FrameSample, ModelData};

/// Most morph targets in one model.
pub const MAX_MORPHS: usize = 4095;
/// Most morph weights that a game can set for each unit of one model.
pub const MAX_MORPH_CONTROLS: usize = 8;

/// One morph target of one mesh. The vertices hold its default weight, so all others count from that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MorphData {
    /// The node of a bone. A layer acts on this weight as strongly as on that node.
    pub node: u32,
    /// Index into the model's morph controls, if a game can set it.
    pub control: Option<u8>,
    /// The source's weight at rest.
    pub default: f32,
    /// The least and the greatest weight that it can have. Zero lies between them.
    pub range: [f32; 2],
}

impl MorphData {
    /// The size of its strongest weight.
    pub fn strongest(&self) -> f32 {
        self.range[1].max(-self.range[0])
    }
}

/// What one morph target adds to one vertex at a weight of 1, in bind space.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct MorphDelta {
    /// Index into the model's vertices.
    pub vertex: u32,
    /// Index into the model's morph targets.
    pub morph: u32,
    /// Added to the position.
    pub position: [f16; 3],
    /// Added to the unit normal.
    pub normal: [f16; 3],
}

impl MorphDelta {
    /// Rounds the two offsets to half floats.
    pub fn new(vertex: usize, morph: usize, [position, normal]: [Vec3; 2]) -> Self {
        let [position, normal] = [position, normal].map(|it| it.to_array().map(f16::from_f32));
        Self { vertex: vertex as u32, morph: morph as u32, position, normal }
    }

    /// What it adds to the position and to the normal.
    #[inline]
    pub fn offsets(&self) -> [Vec3; 2] {
        [self.position, self.normal].map(|it| it.map(f32::from).into())
    }

    /// How far some deltas of one vertex move it, given the weight of each morph target.
    #[inline]
    pub fn sum(deltas: &[Self], weights: &[f32]) -> Vec3 {
        deltas.iter().map(|delta| delta.offsets()[0] * weights[delta.morph as usize]).sum()
    }
}

impl ModelData {
    /// One morph target's weight at `time` seconds of `clip`, or at rest.
    pub fn morph_weight(&self, morph: usize, clip: Option<&ClipData>, time: f32) -> f32 {
        let sample = clip.map_or(FrameSample::REST, |clip| self.sample_frames(clip, time));
        let [from, to] = [sample.frame, sample.next_frame()]
            .map(|frame| self.morph_weights[frame * self.meta.morphs.len() + morph]);
        from + (to - from) * sample.fraction
    }

    /// The deltas of the vertex with this index.
    pub fn deltas_of(&self, vertex: usize) -> &[MorphDelta] {
        let start = |vertex| self.morph_deltas.partition_point(|it| (it.vertex as usize) < vertex);
        &self.morph_deltas[start(vertex)..start(vertex + 1)]
    }

    /// The index of each vertex that morphs, with its deltas.
    pub fn morphing_vertices(&self) -> impl Iterator<Item = (usize, &[MorphDelta])> {
        let runs = self.morph_deltas.chunk_by(|a, b| a.vertex == b.vertex);
        runs.map(|deltas| (deltas[0].vertex as usize, deltas))
    }

    /// The furthest that a vertex with these deltas can move, in bind space.
    pub fn morph_reach(&self, deltas: &[MorphDelta]) -> f32 {
        let strongest = |delta: &MorphDelta| self.meta.morphs[delta.morph as usize].strongest();
        deltas.iter().map(|delta| delta.offsets()[0].length() * strongest(delta)).sum()
    }
}
