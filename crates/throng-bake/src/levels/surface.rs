//! What a surface looks like: colour, team weight, regions and normal, as the renderer finds them.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat2, Mat3A, Vec2, Vec3A, Vec4, Vec4Swizzles};
use throng_asset::data::{
    AlphaMode, Facing, Map, MaterialData, MaterialMean, ModelData, TextureRef, Vertex,
    linear_from_srgb8, srgb8_from_linear,
};

use super::mesh::{Fragment, Mesh, area_normal, first_alike, interpolate, skin_matrix};
use crate::portable;
use crate::texture::{Encoding, Sampler};

/// Without a lens, textures are read at this side or the next that their material allows.
const TEXTURE_SIDE: u32 = 256;

pub(super) struct Materials<'a> {
    data: &'a ModelData,
    /// The model's, in one skin.
    own: &'a [MaterialData],
    linear: [f32; 256],
}

/// The look of one point.
#[derive(Clone, Copy, Default)]
pub(super) struct Surface {
    pub position: Vec3A,
    /// Linear, before the team colour.
    pub color: Vec3A,
    /// Of unit length, and on the side that is seen.
    pub normal: Vec3A,
    pub team_weight: f32,
    /// Its weight in each region.
    pub regions: Vec4,
    pub material: u16,
    /// What it is shaded with, unless it is unlit.
    pub finish: Option<MaterialMean>,
}

/// The axes of a screen, in pixels for each unit of length. They decide which mip levels are read.
#[derive(Clone, Copy)]
pub(super) struct Lens {
    pub right: Vec3A,
    pub up: Vec3A,
}

/// A point of a triangle in its material's textures.
struct UvPoint {
    at: Vec2,
    /// The change from one pixel to the next, rightwards and up.
    steps: Option<Mat2>,
}

impl<'a> Materials<'a> {
    pub fn new(data: &'a ModelData, skin: usize) -> Self {
        Self {
            data,
            own: data.skin_materials(skin),
            linear: std::array::from_fn(|encoded| linear_from_srgb8(encoded as u8)),
        }
    }

    /// What the default team colour multiplies a surface by.
    pub fn tint(&self, team_weight: f32) -> Vec3A {
        Vec3A::ONE.lerp(self.data.meta.team_color.into(), team_weight)
    }

    pub fn albedo(&self, surface: &Surface) -> Vec3A {
        surface.color * self.tint(surface.team_weight)
    }

    pub fn of_model(&self) -> &'a [MaterialData] {
        self.own
    }

    pub fn region_count(&self) -> usize {
        self.data.meta.regions.len()
    }

    fn in_every_skin(&self, material: usize) -> impl Iterator<Item = &MaterialData> {
        (0..self.data.skin_count()).map(move |skin| &self.data.skin_materials(skin)[material])
    }

    /// A bit for each skin in which a vertex is unlit.
    pub fn unlit_skins(&self, vertex: &Vertex) -> u32 {
        self.in_every_skin(vertex.material()).fold(0, |bits, own| bits << 1 | u32::from(own.unlit))
    }

    /// For each material, the first that it is a copy of. Regions make copies, which a painted level
    /// would split its vertices between for nothing.
    pub fn originals(&self) -> Vec<u32> {
        let keys = self.own.iter().enumerate().map(|(index, own)| {
            let unlit = Vec::from_iter(self.in_every_skin(index).map(|it| it.unlit));
            (&own.name, unlit, (self.region_count() == 0).then_some(index))
        });
        first_alike(keys)
    }

    /// The one finish that stands for these pixels of each material, on a surface of `material`.
    pub fn blended_finish(
        &self,
        material: u16,
        pixels: &BTreeMap<u16, u32>,
    ) -> Option<MaterialMean> {
        let materials = self.own;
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
        self.in_every_skin(vertex.material())
            .any(|own| own.base_color_texture.or(own.region_texture).is_some())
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
        let surface = |vertex: &Vertex| {
            let (matrix, index) = (skin_matrix(vertex, bones), vertex.material() as u16);
            let material = &self.materials_of(mesh)[vertex.material()];
            let regions =
                if mesh.textured { material.region_weights } else { vertex.region_weights() };
            Surface {
                position: matrix.transform_point3a(vertex.bind_position().into()),
                color: self.color(vertex),
                normal: (matrix.matrix3 * Vec3A::from(vertex.normal())).normalize_or_zero(),
                team_weight: f32::from(vertex.team_weight) / 255.0,
                regions: Encoding::Weights.decode(regions),
                material: index,
                finish: (!material.unlit)
                    .then(|| *mesh.finishes.get(&index).unwrap_or(&material.mean)),
            }
        };
        mesh.vertices.iter().map(surface).collect()
    }

    /// The look of a pixel, given that of the mesh's vertices.
    #[inline]
    pub fn surface(&self, mesh: &Mesh, at_vertices: &[Surface], fragment: &Fragment) -> Surface {
        self.surface_through(None, mesh, at_vertices, fragment)
    }

    /// The same, with textures as blurred as the renderer would draw them through `lens`.
    #[inline]
    pub fn surface_through(
        &self,
        lens: Option<Lens>,
        mesh: &Mesh,
        at_vertices: &[Surface],
        fragment: &Fragment,
    ) -> Surface {
        let Fragment { triangle, shares, side, .. } = *fragment;
        let corners = mesh.corners(triangle).map(|vertex| &at_vertices[vertex]);
        let color = interpolate(corners.map(|corner| corner.color), shares);
        // The renderer tints each vertex, so a bright corner's team weight counts for more.
        let team = interpolate(corners.map(|c| c.color.element_sum() * c.team_weight), shares);
        let positions = corners.map(|corner| corner.position);
        let mut surface = Surface {
            position: interpolate(positions, shares),
            color,
            normal: interpolate(corners.map(|corner| corner.normal), shares).normalize_or_zero(),
            team_weight: team / color.element_sum().max(1e-6),
            regions: interpolate(corners.map(|corner| corner.regions), shares),
            ..*corners[0]
        };
        if mesh.flat_shaded {
            surface.normal = area_normal(positions).normalize_or_zero();
        }
        if mesh.textured {
            self.apply_material(lens, mesh, fragment, positions, &mut surface);
        }
        surface.normal *= side;
        surface
    }

    fn apply_material(
        &self,
        lens: Option<Lens>,
        mesh: &Mesh,
        fragment: &Fragment,
        positions: [Vec3A; 3],
        surface: &mut Surface,
    ) {
        let material = self.material(mesh, fragment.triangle);
        if material.flat_shaded {
            surface.normal = area_normal(positions).normalize_or_zero();
        }
        let has_map = Map::ALL.map(|map| material.map(map).is_some());
        if has_map == [false; 5] && material.region_texture.is_none() {
            return;
        }
        let uvs = self.uvs(mesh, fragment.triangle);
        let steps = lens.map(|lens| {
            let on_screen = positions.map(|p| Vec2::new(p.dot(lens.right), p.dot(lens.up)));
            edges(uvs) * edges(on_screen).inverse_or_zero()
        });
        let point = UvPoint { at: interpolate(uvs, fragment.shares), steps };
        let read = |map| material.map(map).map_or(Vec4::ONE, |used| self.read(mesh, used, &point));
        let texel = read(Map::BaseColor);
        surface.color *= Vec3A::from_vec4(texel);
        if let Some(used) = material.region_texture {
            surface.regions *= self.read(mesh, used, &point);
        }
        if material.is_atlas {
            surface.team_weight = surface.team_weight.max(1.0 - texel.w);
        }
        if has_map[Map::MetallicRoughness as usize..].contains(&true) {
            surface.finish = surface.finish.map(|_| material.apply_maps(read));
        }
        if has_map[Map::Normal as usize] {
            let scale = Vec3A::new(material.normal_scale, material.normal_scale, 1.0);
            let bent = (Vec3A::from_vec4(read(Map::Normal)) * 2.0 - 1.0) * scale;
            let frame = tangent_frame(positions, uvs, surface.normal);
            surface.normal = (frame * bent.with_z(bent.z.max(1e-3))).normalize_or_zero();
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

    fn store<'m>(&'m self, mesh: &'m Mesh) -> &'m ModelData {
        mesh.atlas.as_deref().unwrap_or(self.data)
    }

    fn material<'m>(&'m self, mesh: &'m Mesh, triangle: usize) -> &'m MaterialData {
        &self.materials_of(mesh)[mesh.vertices[mesh.corners(triangle)[0]].material()]
    }

    fn materials_of<'m>(&'m self, mesh: &'m Mesh) -> &'m [MaterialData] {
        mesh.atlas.as_ref().map_or(self.own, |atlas| &atlas.meta.materials)
    }

    fn uvs(&self, mesh: &Mesh, triangle: usize) -> [Vec2; 3] {
        let material = self.material(mesh, triangle);
        mesh.corners(triangle).map(|v| material.uv(mesh.vertices[v].uv.map(f32::from).into()))
    }

    fn decode(&self, [r, g, b, alpha]: [u8; 4]) -> Vec4 {
        let linear = |encoded: u8| self.linear[usize::from(encoded)];
        Vec4::new(linear(r), linear(g), linear(b), f32::from(alpha) / 255.0)
    }

    /// The base colour texture at a point of a triangle.
    fn texel(&self, mesh: &Mesh, triangle: usize, shares: [f32; 3]) -> Vec4 {
        let used = self.material(mesh, triangle).base_color_texture.filter(|_| mesh.textured);
        used.map_or(Vec4::ONE, |used| {
            let at = interpolate(self.uvs(mesh, triangle), shares);
            self.read(mesh, used, &UvPoint { at, steps: None })
        })
    }

    /// As the shaders' `sample_map`.
    fn read(&self, mesh: &Mesh, used: TextureRef, point: &UvPoint) -> Vec4 {
        let store = self.store(mesh);
        let texture = &store.meta.textures[used.texture as usize];
        let mip = match point.steps {
            _ if used.max_mip == 0 => 0.0,
            None => (texture.side / TEXTURE_SIDE).max(1).ilog2() as f32,
            Some(steps) => {
                let size = Vec2::from(texture.size.map(|texels| texels as f32));
                let [x, y] =
                    [steps.x_axis, steps.y_axis].map(|step| (step * size).length_squared());
                0.5 * portable::log2(x.max(y).max(1.0))
            }
        };
        let mip = mip.min(used.max_mip.into());
        let sampler = Sampler::of(store, used, mip as u32);
        // A palette's UVs often lie between texels, so filtering decides its colours.
        if used.nearest && mip == 0.0 {
            return sampler.nearest(point.at);
        }
        let (finer, share) = (sampler.bilinear(point.at), mip - mip as u32 as f32);
        if share == 0.0 {
            return finer;
        }
        finer.lerp(Sampler::of(store, used, mip as u32 + 1).bilinear(point.at), share)
    }
}

fn edges([a, b, c]: [Vec2; 3]) -> Mat2 {
    Mat2::from_cols(b - a, c - a)
}

/// The axes that a normal map's values lie along, as the shaders' `bend_normal` finds them.
pub(super) fn tangent_frame([a, b, c]: [Vec3A; 3], uvs: [Vec2; 3], normal: Vec3A) -> Mat3A {
    let along = edges(uvs).inverse_or_zero();
    let [rising_u, rising_v] = [along.x_axis, along.y_axis].map(|s| (b - a) * s.x + (c - a) * s.y);
    let tangent = rising_u.reject_from_normalized(normal).normalize_or_zero();
    let bitangent = normal.cross(tangent);
    Mat3A::from_cols(tangent, bitangent * -bitangent.dot(rising_v).signum(), normal)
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
