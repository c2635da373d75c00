//! Gives a shell the normals, materials and textures that make it look like full detail.

use std::sync::Arc;

use glam::{Mat3A, Vec2, Vec3A, Vec4};
use image::RgbaImage;
use throng_asset::data::{
    AlphaMode, MAX_LEVELS, MAX_REGIONS, Map, MaterialData, MaterialMean, ModelData, TextureRef,
    Vertex, Wrap, linear_from_srgb8, srgb8_from_linear,
};

use super::closeups::CloseUps;
use super::collapse::Shell;
use super::mesh::{Mesh, area_normal, interpolate};
use super::surface::{set_color, tangent_frame};
use super::survey::Survey;
use super::transfer::{Sample, Transfer};
use super::unwrap::{Layout, unwrap};
use crate::regions::rounded;
use crate::texture::{Encoding, add_texture, as_blocks_show, region_factors};

/// The most materials that all atlases add to a model: a lit and an unlit one for each level.
pub(super) const ATLAS_MATERIALS: usize = 2 * MAX_LEVELS;
/// Texels along a pixel of the largest unit that the level is meant for.
const TEXELS_PER_PIXEL: f32 = 1.4;
/// Full detail's textures are read as they would be with pixels this many times as large, since
/// most units that draw the level are smaller.
const SOURCE_BLUR: f32 = 1.2;
/// The vertex colour, if the colour map can be brighter by as much: room to adjust the light in.
const DIMMED: f32 = 0.8;
/// Corners share a vertex if the cosine between their normals is at least this.
const SMOOTH_COSINE: f32 = 0.7;
/// Material values, light and team weight each get a map if their standard deviation is over this.
const FINISH_SPREAD: f32 = 0.08;
const EMISSIVE_SPREAD: f32 = 0.01;
const TEAM_SPREAD: f32 = 0.01;

/// A shell, and where its triangles lie in an atlas.
pub(super) struct Sheet {
    shell: Shell,
    layout: Layout,
    /// The side of the pixels that it is meant for.
    pixel: f32,
    /// For each of the atlas's materials, the skins in which it is unlit, and one of the model's
    /// that it stands for.
    kinds: Vec<(u32, usize)>,
}

/// The level without a normal map, and with one. It is meant for pixels of about this side.
pub(super) fn textured(
    closeups: &CloseUps,
    shell: Shell,
    pixel: f32,
    most_texels: usize,
) -> Option<[Mesh; 2]> {
    let survey = closeups.survey;
    let texel = pixel / TEXELS_PER_PIXEL;
    let layout = unwrap(&shell.mesh, &shell.covered, texel / survey.bind_unit, most_texels)?;
    let kind = |vertex: &Vertex| (survey.materials.unlit_skins(vertex), vertex.material());
    let mut kinds = Vec::from_iter(shell.mesh.vertices.iter().map(kind));
    kinds.sort_unstable();
    kinds.dedup_by_key(|kind| kind.0);
    let sheet = Arc::new(Sheet { shell, layout, pixel, kinds });

    let transfer = sheet.transfer(closeups);
    let mut mesh = split(survey, &sheet.shell.mesh, &sheet.layout, &transfer);
    for vertex in &mut mesh.vertices {
        vertex.set_material(sheet.kinds.partition_point(|other| other.0 < kind(vertex).0));
    }
    (mesh.textured, mesh.sheet) = (true, Some(Arc::clone(&sheet)));
    let mut painter = Painter::new(survey, &transfer, &sheet);
    let material = painter.paint(&mut mesh)?;
    let smooth = painter.level(&mesh, &material);
    let normal_texture = Some(painter.normal_map(&mesh)?);
    Some([smooth, painter.level(&mesh, &MaterialData { normal_texture, ..material })])
}

/// A level that [`textured`] made, in the skin of these close-ups.
pub(super) fn again(closeups: &CloseUps, level: &Mesh) -> Option<Mesh> {
    let (sheet, atlas) = (level.sheet.as_ref()?, level.atlas.as_ref()?);
    let transfer = sheet.transfer(closeups);
    let mut painter = Painter::new(closeups.survey, &transfer, sheet);
    let mut mesh = level.clone();
    let mut material = painter.paint(&mut mesh)?;
    if atlas.meta.materials[0].normal_texture.is_some() {
        material.normal_texture = Some(painter.normal_map(&mesh)?);
    }
    Some(painter.level(&mesh, &material))
}

impl Sheet {
    fn transfer(&self, closeups: &CloseUps) -> Transfer<'_> {
        Transfer::new(closeups, &self.shell, &self.layout, self.pixel * SOURCE_BLUR)
    }
}

/// The shell with texture coordinates and normals, and more vertices where either jumps.
fn split(survey: &Survey, shell: &Mesh, layout: &Layout, transfer: &Transfer) -> Mesh {
    let turns: Vec<Vec<Mat3A>> =
        survey.poses.iter().map(|pose| shell.bind_from_posed_turns(&pose.bones)).collect();
    let normals = Vec::from_iter(transfer.samples.iter().map(
        |Sample { pose, on_level, on_full, .. }| {
            let turned = shell.corners(on_level.triangle).map(|v| turns[*pose][v] * on_full.normal);
            interpolate(turned, on_level.shares).normalize_or_zero() * on_level.side
        },
    ));
    let face = |triangle: usize| area_normal(shell.bind_corners(triangle)).normalize_or_zero();
    let mut corners = Vec::from_iter((0..shell.triangles.len()).map(|t| [face(t) * 0.01; 3]));
    for (sample, normal) in transfer.samples.iter().zip(&normals) {
        for (sum, share) in corners[sample.on_level.triangle].iter_mut().zip(sample.on_level.shares)
        {
            *sum += normal * (share * share * sample.weight);
        }
    }

    let mut mesh = Mesh { vertices: Vec::new(), ..shell.clone() };
    let (mut copies, mut sums) = (vec![Vec::new(); shell.vertices.len()], Vec::<Vec3A>::new());
    for (corner, index) in mesh.triangles.as_flattened_mut().iter_mut().enumerate() {
        let uv = (layout.corners[corner / 3][corner % 3] + 0.5) / layout.size.as_vec2();
        let uv = uv.to_array().map(|x| (x * 65535.0).round() as u16);
        let (normal, copies) = (corners[corner / 3][corner % 3], &mut copies[*index as usize]);
        let suits = |&copy: &usize| {
            mesh.vertices[copy].uv == uv
                && sums[copy].dot(normal) >= SMOOTH_COSINE * sums[copy].length() * normal.length()
        };
        let copy = copies.iter().copied().find(suits).unwrap_or_else(|| {
            mesh.vertices.push(Vertex { uv, ..shell.vertices[*index as usize] });
            sums.push(Vec3A::ZERO);
            copies.push(sums.len() - 1);
            sums.len() - 1
        });
        sums[copy] += normal;
        *index = copy as u32;
    }

    let taps = Vec::from_iter(transfer.samples.iter().map(|Sample { on_level, .. }| {
        [0, 1, 2].map(|corner| (mesh.triangles[on_level.triangle][corner], on_level.shares[corner]))
    }));
    let solved = transfer.solve(&taps, &normals, sums.len());
    for ((vertex, solved), sum) in mesh.vertices.iter_mut().zip(solved).zip(sums) {
        vertex.set_normal(solved.unwrap_or(sum).into());
    }
    mesh
}

/// Adds maps to a level's store of textures.
struct Painter<'a> {
    survey: &'a Survey<'a>,
    transfer: &'a Transfer<'a>,
    sheet: &'a Sheet,
    store: ModelData,
}

impl<'a> Painter<'a> {
    fn new(survey: &'a Survey, transfer: &'a Transfer, sheet: &'a Sheet) -> Self {
        Self { survey, transfer, sheet, store: ModelData::default() }
    }

    /// Colours the vertices, and returns the material that goes with them.
    fn paint(&mut self, mesh: &mut Mesh) -> Option<MaterialData> {
        let (base_color, gray, team_weight) = self.base_color()?;
        for vertex in &mut mesh.vertices {
            set_color(vertex, Vec3A::splat(gray), team_weight);
        }
        let mut material = self.material(base_color)?;
        if self.survey.materials.region_count() > 0 {
            (material.region_weights, material.region_texture) = self.regions()?;
        }
        Some(material)
    }

    /// The mesh with the maps so far.
    fn level(&self, mesh: &Mesh, material: &MaterialData) -> Mesh {
        let (mut store, own) = (self.store.clone(), self.survey.materials.of_model());
        let kind =
            |&(_, like): &(u32, usize)| MaterialData { unlit: own[like].unlit, ..material.clone() };
        store.meta.materials.extend(self.sheet.kinds.iter().map(kind));
        Mesh { atlas: Some(Arc::new(store)), ..mesh.clone() }
    }

    /// The map of the regions' weights, and the factors that multiply it.
    fn regions(&mut self) -> Option<([u8; MAX_REGIONS], Option<TextureRef>)> {
        let first = self.transfer.texels(|sample| Vec3A::from_vec4(sample.on_full.regions));
        let last = self.transfer.texels(|sample| Vec3A::splat(sample.on_full.regions.w));
        let texels =
            first.into_iter().zip(last).flat_map(|(first, last)| rounded(first.extend(last.x)));
        let size = self.sheet.layout.size;
        let mut image = RgbaImage::from_vec(size.x, size.y, texels.collect())?;
        let factors = region_factors(&mut image);
        Some((factors, Some(self.store_image(image, Encoding::Weights)?)))
    }

    /// The colour map, and the grey and team weight of the vertices. A team weight that varies is
    /// in the map instead.
    fn base_color(&mut self) -> Option<(TextureRef, f32, f32)> {
        let colors = self.transfer.texels(|sample| sample.on_full.color);
        let brightest = colors.iter().map(|color| color.max_element()).fold(DIMMED, f32::max);
        let gray = linear_from_srgb8(srgb8_from_linear(brightest));
        let colors = colors.into_iter().map(|color| color / gray);
        let team_weight = |sample: &Sample| Vec3A::splat(sample.on_full.team_weight);
        let [mean, spread] = self.transfer.spread(team_weight);
        if spread.x < TEAM_SPREAD {
            let used = self.store(Map::BaseColor, colors.map(|color| color.extend(1.0)))?;
            return Some((used, gray, mean.x));
        }
        let weights = self.transfer.texels(team_weight);
        let texels = colors.zip(weights).map(|(color, weight)| color.extend(1.0 - weight.x));
        Some((self.store(Map::BaseColor, texels)?, gray, 0.0))
    }

    /// A material with maps of such other values as vary.
    fn material(&mut self, base_color: TextureRef) -> Option<MaterialData> {
        let finish = |sample: &Sample| sample.on_full.finish.unwrap_or_default();
        let packed = |sample: &Sample| {
            let MaterialMean { occlusion, roughness, metallic, .. } = finish(sample);
            Vec3A::new(occlusion, roughness, metallic)
        };
        let light = |sample: &Sample| Vec3A::from(finish(sample).emissive);
        let ([mean, spread], [emissive, light_spread]) =
            (self.transfer.spread(packed), self.transfer.spread(light));
        let [occlusion, roughness, metallic] = mean.saturate().to_array();
        let mean = MaterialMean { metallic, roughness, occlusion, emissive: emissive.into() };
        let mut material = MaterialData {
            name: "atlas".into(),
            base_color_texture: Some(base_color),
            metallic,
            roughness,
            emissive: mean.emissive,
            mean,
            uv_extent: [1.0; 2],
            is_atlas: true,
            ..MaterialData::default()
        };
        // Occlusion has no factor to hold its mean.
        if spread.max_element() > FINISH_SPREAD || occlusion < 1.0 - FINISH_SPREAD / 4.0 {
            let used = Some(self.add(Map::MetallicRoughness, packed)?);
            (material.metallic_roughness_texture, material.occlusion_texture) = (used, used);
            (material.metallic, material.roughness) = (1.0, 1.0);
        }
        if light_spread.max_element() > EMISSIVE_SPREAD {
            let samples = self.transfer.samples.iter();
            let brightest = samples.map(|sample| light(sample).max_element()).fold(0.0, f32::max);
            material.emissive_texture =
                Some(self.add(Map::Emissive, |sample| light(sample) / brightest)?);
            material.emissive = [brightest; 3];
        }
        Some(material)
    }

    fn normal_map(&mut self, mesh: &Mesh) -> Option<TextureRef> {
        let survey = self.survey;
        let poses =
            survey.poses.iter().map(|pose| survey.materials.vertex_surfaces(mesh, &pose.bones));
        let poses: Vec<_> = poses.collect();
        let layout = &self.sheet.layout;
        let texels = self.transfer.texels(|Sample { pose, on_level, on_full, .. }| {
            let corners = mesh.corners(on_level.triangle).map(|vertex| &poses[*pose][vertex]);
            let normal =
                interpolate(corners.map(|c| c.normal), on_level.shares).normalize_or_zero();
            let uvs: [Vec2; 3] = layout.corners[on_level.triangle];
            let frame = tangent_frame(corners.map(|corner| corner.position), uvs, normal);
            frame.transpose() * on_full.normal * on_level.side
        });
        let encoded = texels
            .into_iter()
            .map(|bent| crate::portable::normalized(bent.with_z(bent.z.max(0.05))) * 0.5 + 0.5);
        self.store(Map::Normal, encoded.map(|texel| texel.extend(1.0)))
    }

    fn add(&mut self, map: Map, value: impl Fn(&Sample) -> Vec3A) -> Option<TextureRef> {
        self.store(map, self.transfer.texels(value).into_iter().map(|texel| texel.extend(1.0)))
    }

    fn store(&mut self, map: Map, texels: impl Iterator<Item = Vec4>) -> Option<TextureRef> {
        let (encoding, size) = (Encoding::of(map), self.sheet.layout.size);
        let bytes = texels.flat_map(|texel| encoding.encode(texel.saturate()));
        self.store_image(RgbaImage::from_vec(size.x, size.y, bytes.collect())?, encoding)
    }

    fn store_image(&mut self, image: RgbaImage, encoding: Encoding) -> Option<TextureRef> {
        let image = as_blocks_show(image);
        let texture = add_texture(&mut self.store, &image, encoding, AlphaMode::Opaque).ok()?;
        // A level is drawn over a narrow range of sizes, and mip levels would mix its charts.
        Some(TextureRef { texture, wrap: [Wrap::Clamp; 2], nearest: false, max_mip: 0 })
    }
}
