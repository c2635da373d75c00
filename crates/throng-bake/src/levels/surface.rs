//! What a surface looks like: colour, team weight and normal, as the renderer finds them.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec2, Vec3A, Vec4, Vec4Swizzles};
use throng_asset::data::{
    AlphaMode, Facing, MaterialData, MaterialMean, ModelData, Vertex, linear_from_srgb8,
    srgb8_from_linear,
};

use super::mesh::{Fragment, Mesh, interpolate, skin_matrix};
use crate::texture::Sampler;

/// Textures are read at this side or the next that their material allows, to keep noise down.
const TEXTURE_SIDE: u32 = 256;

pub(super) struct Materials<'a> {
    data: &'a ModelData,
    linear: [f32; 256],
}

/// The look of one point.
#[derive(Clone, Copy, Default)]
pub(super) struct Surface {
    /// Linear, before the team colour.
    pub color: Vec3A,
    /// Of unit length, and on the side that is seen.
    pub normal: Vec3A,
    pub team_weight: f32,
    pub material: u16,
}

impl<'a> Materials<'a> {
    pub fn new(data: &'a ModelData) -> Self {
        Self { data, linear: std::array::from_fn(|encoded| linear_from_srgb8(encoded as u8)) }
    }

    /// What the default team colour multiplies a surface by.
    pub fn tint(&self, team_weight: f32) -> Vec3A {
        Vec3A::ONE.lerp(self.data.meta.team_color.into(), team_weight)
    }

    pub fn albedo(&self, surface: &Surface) -> Vec3A {
        surface.color * self.tint(surface.team_weight)
    }

    /// What a point of a mesh is shaded with, unless it is unlit.
    #[inline]
    pub fn finish<'m>(&'m self, mesh: &'m Mesh, surface: &Surface) -> Option<&'m MaterialMean> {
        let material = &self.data.meta.materials[usize::from(surface.material)];
        (!material.unlit).then(|| mesh.finishes.get(&surface.material).unwrap_or(&material.mean))
    }

    /// The one finish that stands for these pixels of each material, on a surface of `material`.
    pub fn blended_finish(
        &self,
        material: u16,
        pixels: &BTreeMap<u16, u32>,
    ) -> Option<MaterialMean> {
        let materials = &self.data.meta.materials;
        let seen = || {
            pixels.iter().map(|(&own, &count)| (&materials[usize::from(own)].mean, count as f32))
        };
        let total: f32 = seen().map(|(_, count)| count).sum();
        let mean = |value: &dyn Fn(&MaterialMean) -> f32| {
            seen().map(|(own, count)| value(own) * count).sum::<f32>() / total
        };
        let own = &materials[usize::from(material)].mean;
        seen().any(|(other, count)| count > 0.0 && other != own).then(|| MaterialMean {
            metallic: mean(&|own| own.metallic).min(1.0),
            roughness: mean(&|own| own.roughness).min(1.0),
            occlusion: mean(&|own| own.occlusion).min(1.0),
            // A lamp is no brighter on the screen for being brighter than white.
            emissive: [0, 1, 2].map(|channel| mean(&|own| own.emissive[channel].min(1.0))),
        })
    }

    pub fn is_textured(&self, vertex: &Vertex) -> bool {
        self.data.meta.materials[vertex.material()].base_color_texture.is_some()
    }

    pub fn shows_back(&self, mesh: &Mesh, triangle: usize) -> bool {
        match mesh.facings[triangle] {
            Facing::Front => false,
            Facing::Both => true,
            Facing::Cutout => self.material(mesh, triangle).double_sided,
        }
    }

    /// Whether a point of a cut-out triangle is drawn.
    pub fn is_solid(&self, mesh: &Mesh, triangle: usize, shares: [f32; 3]) -> bool {
        let cutoff = match self.material(mesh, triangle).alpha_mode {
            AlphaMode::Opaque => return true,
            AlphaMode::Mask(cutoff) => cutoff,
            // Evenly spread noise, so that a blended surface covers its opacity's share of pixels.
            AlphaMode::Blend => (shares[0] * 7919.0 + shares[1] * 4513.0).fract(),
        };
        let alphas = mesh.corners(triangle).map(|v| self.decode(mesh.vertices[v].color).w);
        interpolate(alphas, shares) * self.texel(mesh, triangle, shares).w >= cutoff
    }

    /// The look of each vertex in a pose, without textures.
    pub fn vertex_surfaces(&self, mesh: &Mesh, bones: &[Affine3A]) -> Vec<Surface> {
        let surface = |vertex: &Vertex| Surface {
            color: self.color(vertex),
            normal: (skin_matrix(vertex, bones).matrix3 * Vec3A::from(vertex.normal()))
                .normalize_or_zero(),
            team_weight: f32::from(vertex.team_weight) / 255.0,
            material: vertex.material() as u16,
        };
        mesh.vertices.iter().map(surface).collect()
    }

    /// The look of a pixel, given that of the mesh's vertices.
    pub fn surface(&self, mesh: &Mesh, at_vertices: &[Surface], fragment: &Fragment) -> Surface {
        let Fragment { triangle, shares, side, .. } = *fragment;
        let corners = mesh.corners(triangle).map(|vertex| &at_vertices[vertex]);
        let texel = Vec3A::from(self.texel(mesh, triangle, shares).xyz());
        let color = interpolate(corners.map(|corner| corner.color), shares);
        // The renderer tints each vertex, so a bright corner's team weight counts for more.
        let team = interpolate(corners.map(|c| c.color.element_sum() * c.team_weight), shares);
        Surface {
            color: color * texel,
            normal: interpolate(corners.map(|corner| corner.normal), shares).normalize_or_zero()
                * side,
            team_weight: team / color.element_sum().max(1e-6),
            material: corners[0].material,
        }
    }

    /// The albedo of each vertex, with the texture read a little way into one of its triangles.
    pub fn vertex_albedos(&self, mesh: &Mesh) -> Vec<Vec3A> {
        let mut texels = vec![Vec4::ONE; mesh.vertices.len()];
        for (corner, &vertex) in mesh.triangles.as_flattened().iter().enumerate() {
            let shares = [0, 1, 2].map(|other| if other == corner % 3 { 0.9 } else { 0.05 });
            texels[vertex as usize] = self.texel(mesh, corner / 3, shares);
        }
        let albedo = |(vertex, texel): (&Vertex, Vec4)| {
            let tint = self.tint(f32::from(vertex.team_weight) / 255.0);
            self.color(vertex) * Vec3A::from(texel.xyz()) * tint
        };
        mesh.vertices.iter().zip(texels).map(albedo).collect()
    }

    pub fn color(&self, vertex: &Vertex) -> Vec3A {
        self.decode(vertex.color).xyz().into()
    }

    fn material(&self, mesh: &Mesh, triangle: usize) -> &MaterialData {
        &self.data.meta.materials[mesh.vertices[mesh.corners(triangle)[0]].material()]
    }

    fn decode(&self, [r, g, b, alpha]: [u8; 4]) -> Vec4 {
        let linear = |encoded: u8| self.linear[usize::from(encoded)];
        Vec4::new(linear(r), linear(g), linear(b), f32::from(alpha) / 255.0)
    }

    #[inline]
    fn texel(&self, mesh: &Mesh, triangle: usize, shares: [f32; 3]) -> Vec4 {
        if !mesh.textured {
            return Vec4::ONE;
        }
        let material = self.material(mesh, triangle);
        let Some(used) = material.base_color_texture else { return Vec4::ONE };
        let texture = &self.data.meta.textures[used.texture as usize];
        let mip = (texture.side / TEXTURE_SIDE).max(1).ilog2().min(used.max_mip.into());
        let stored = mesh.corners(triangle).map(|v| Vec2::from(mesh.vertices[v].uv.map(f32::from)));
        let uv = Vec2::from(material.uv_min)
            + Vec2::from(material.uv_extent) * interpolate(stored, shares) / 65535.0;
        // A palette's UVs often lie between texels, so filtering decides its colours.
        let sampler = Sampler::of(self.data, used, mip);
        if used.nearest && mip == 0 { sampler.nearest(uv) } else { sampler.bilinear(uv) }
    }
}

/// Stores an opaque linear colour and a team weight.
pub(super) fn set_color(vertex: &mut Vertex, color: Vec3A, team_weight: f32) {
    let [r, g, b] = color.to_array().map(srgb8_from_linear);
    vertex.color = [r, g, b, u8::MAX];
    vertex.team_weight = (team_weight * 255.0).round() as u8;
}

/// Roughly sRGB: equal steps look about equally large.
pub(super) fn perceptual(color: Vec3A) -> Vec3A {
    color.max(Vec3A::ZERO).sqrt()
}
