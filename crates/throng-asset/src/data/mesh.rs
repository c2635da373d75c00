//! Vertices and levels of detail.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::Span;

/// One vertex, in the layout that the GPU reads.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Vertex {
    /// Bind-space position as signed normalised integers.
    pub position: [i16; 3],
    /// Index into the model's parts.
    pub part: u8,
    /// How strongly the team colour multiplies the base colour, from 0 to 255.
    pub team_weight: u8,
    /// Bone-texture entries, heaviest first. Those with no weight repeat the first.
    pub bones: [u16; 4],
    /// Weights of `bones`, summing to exactly 255.
    pub weights: [u8; 4],
    /// Texture coordinates as unsigned normalised integers over the material's UV range. A level
    /// without textures has [`Self::region_weights`] here.
    pub uv: [u16; 2],
    /// sRGB colour and linear alpha: the vertex colour times the material's base colour factor.
    pub color: [u8; 4],
    /// Octahedral bind-space normal in the low twenty bits, and the material above them.
    pub normal_and_material: u32,
}

/// Zero is exact on each octahedral axis, so axis-aligned normals survive.
const NORMAL_STEPS: f32 = 511.0;

impl Vertex {
    /// The bind-space position.
    #[inline]
    pub fn bind_position(&self) -> Vec3 {
        Vec3::from(self.position.map(f32::from)) * (1.0 / 32767.0)
    }

    /// Stores a bind-space position, clamped to the cube from -1 to 1.
    pub fn set_bind_position(&mut self, position: Vec3) {
        self.position = position.to_array().map(|x| (x.clamp(-1.0, 1.0) * 32767.0).round() as i16);
    }

    /// The bind-space shading normal, of unit length.
    pub fn normal(&self) -> Vec3 {
        let axis = |shift: u32| ((self.normal_and_material >> shift) & 1023) as f32;
        let folded = Vec2::new(axis(0), axis(10)) / NORMAL_STEPS - 1.0;
        let z = 1.0 - folded.abs().element_sum();
        (folded - folded.signum() * (-z).max(0.0)).extend(z).normalize()
    }

    /// Stores a normal of any length. One with no direction becomes +Z.
    pub fn set_normal(&mut self, normal: Vec3) {
        let unit = normal.try_normalize().unwrap_or(Vec3::Z);
        let on_octahedron = unit / unit.abs().element_sum();
        let folded = if unit.z >= 0.0 {
            on_octahedron.xy()
        } else {
            (1.0 - on_octahedron.yx().abs()) * on_octahedron.xy().signum()
        };
        let steps = ((folded + 1.0) * NORMAL_STEPS).round().as_uvec2();
        self.normal_and_material = self.normal_and_material & !0xf_ffff | steps.x | steps.y << 10;
    }

    /// Index into the model's materials.
    pub fn material(&self) -> usize {
        (self.normal_and_material >> 20) as usize
    }

    /// Stores a material index below [`super::MAX_MATERIALS`].
    pub fn set_material(&mut self, material: usize) {
        self.normal_and_material = self.normal_and_material & 0xf_ffff | (material as u32) << 20;
    }

    /// The bones that move this vertex, heaviest first, with weights that sum to 1.
    #[inline]
    pub fn influences(&self) -> impl Iterator<Item = (usize, f32)> {
        influences(self.bones, self.weights)
    }

    /// Keeps the `most` heaviest (1 to 4) of these (bone, weight) pairs, renormalised.
    ///
    /// Weights of a repeated bone add up. With no positive weight, the first bone gets it all.
    pub fn set_influences(&mut self, influences: &[(u16, f32)], most: usize) {
        let mut kept: Vec<(u16, f32)> = Vec::with_capacity(influences.len());
        for &(bone, weight) in influences.iter().filter(|(_, weight)| *weight > 0.0) {
            match kept.iter_mut().find(|(other, _)| *other == bone) {
                Some((_, sum)) => *sum += weight,
                None => kept.push((bone, weight)),
            }
        }
        kept.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        kept.truncate(most.clamp(1, 4));
        if kept.is_empty() {
            kept.push((influences.first().map_or(0, |first| first.0), 1.0));
        }

        // Rounding the running total makes the sum exactly 255, which is ten times as accurate.
        let total: f32 = kept.iter().map(|(_, weight)| weight).sum();
        let mut rounded = [(0_u16, 0_u8); 4];
        let (mut running, mut given) = (0.0, 0_u8);
        for (slot, &(bone, weight)) in rounded.iter_mut().zip(&kept) {
            running += weight;
            let reached = ((running / total * 255.0).round() as u8).max(given);
            *slot = (bone, reached - given);
            given = reached;
        }
        rounded[0].1 += 255 - given;
        rounded.sort_by_key(|&(_, weight)| std::cmp::Reverse(weight));
        self.bones = rounded.map(|(bone, weight)| if weight > 0 { bone } else { rounded[0].0 });
        self.weights = rounded.map(|(_, weight)| weight);
    }
}

#[inline]
pub(super) fn influences(bones: [u16; 4], weights: [u8; 4]) -> impl Iterator<Item = (usize, f32)> {
    std::iter::zip(bones, weights)
        .take_while(|&(_, weight)| weight > 0)
        .map(|(bone, weight)| (usize::from(bone), f32::from(weight) * (1.0 / 255.0)))
}

/// How a run of triangles is rasterised. Each kind needs its own pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Facing {
    /// Opaque, with back faces culled.
    Front,
    /// Opaque and seen from both sides.
    Both,
    /// Alpha decides each pixel, and the material decides whether back faces show.
    Cutout,
}

impl Facing {
    /// Every kind, in drawing order.
    pub const ALL: [Self; 3] = [Self::Front, Self::Both, Self::Cutout];
}

/// Triangles of one level that are drawn together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DrawRange {
    /// How they are rasterised.
    pub facing: Facing,
    /// Their place in the model's indices.
    pub indices: Span,
}

/// One level of detail. A triangle's three vertices share one part and one material.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LevelData {
    /// Its place in the model's vertices.
    pub vertices: Span,
    /// Its triangles: at most one range of each facing, in the order of [`Facing::ALL`].
    pub draws: Vec<DrawRange>,
    /// Most weights on any of its vertices: from 1 to 4, or up to 8 on a level 0 with extra weights.
    pub weights: u8,
    /// False where textures are folded into the vertex colours and UVs mean nothing.
    pub textured: bool,
    /// The side of a pixel at which it passes for full detail, as a share of the diagonal. Never
    /// falls along the chain.
    pub error: f32,
    /// Mean silhouette area over poses and directions, as a share of full detail's.
    pub area: f32,
    /// Mean linear colour of that silhouette, unlit.
    pub color: [f32; 3],
    /// If set, this level starts where the diagonal shrinks to this share of the view's height,
    /// whatever its error.
    pub screen_share: Option<f32>,
}

impl LevelData {
    /// Number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.draws.iter().map(|draw| draw.indices.count as usize / 3).sum()
    }
}

impl super::ModelData {
    /// The vertices of one level.
    pub fn level_vertices(&self, level: &LevelData) -> &[Vertex] {
        &self.vertices[level.vertices.range()]
    }

    /// The triangles of one range, as indices into its level's vertices.
    pub fn draw_triangles(&self, draw: &DrawRange) -> &[[u32; 3]] {
        self.indices[draw.indices.range()].as_chunks().0
    }

    /// All triangles of one level, as indices into its vertices.
    pub fn level_triangles(&self, level: &LevelData) -> impl Iterator<Item = [u32; 3]> {
        level.draws.iter().flat_map(|draw| self.draw_triangles(draw)).copied()
    }
}
