//! Bakes the materials that are used, and says what each puts into its vertices.

use std::collections::{BTreeMap, HashMap};

use glam::{Vec2, Vec3, Vec4};
use throng_asset::data::{
    Facing, MAX_MATERIALS, Map, MaterialData, ModelData, Vertex, srgb8_from_linear,
};

use crate::error::{Checked, ensure};
use crate::parts::Layout;
use crate::progress::{Reporter, Stage};
use crate::source::{Material, Primitive, Source};
use crate::texture::{Baked, TextureBaker};

/// What a material gives to its vertices and triangles.
pub(crate) struct Surface {
    pub facing: Facing,
    /// Whether the renderer finds each triangle's normal, so that flat faces can share vertices.
    pub flat_shaded: bool,
    index: usize,
    /// In each skin: the base colour factor, and whether vertex colours multiply it.
    colors: Vec<(Vec4, bool)>,
    team_weight: u8,
    uv_min: Vec2,
    uv_extent: Vec2,
}

impl Surface {
    /// What a vertex of this linear colour in the source stores in each skin.
    pub fn vertex_colors(&self, color: Vec4) -> impl Iterator<Item = [u8; 4]> {
        self.colors.iter().map(move |&(factor, is_multiplied)| {
            let color = if is_multiplied { color * factor } else { factor };
            let [red, green, blue] = color.truncate().to_array().map(srgb8_from_linear);
            let alpha =
                if self.facing == Facing::Cutout { (color.w * 255.0).round() as u8 } else { 255 };
            [red, green, blue, alpha]
        })
    }

    /// Fills in a vertex from the source's linear colour and texture coordinates for it.
    pub fn write_vertex(&self, vertex: &mut Vertex, color: Vec4, uv: Vec2) {
        vertex.color = self.vertex_colors(color).next().unwrap_or_default();
        vertex.team_weight = self.team_weight;
        vertex.uv =
            ((uv - self.uv_min) / self.uv_extent).to_array().map(|x| (x * 65535.0).round() as u16);
        vertex.set_material(self.index);
    }
}

/// Adds the materials, their textures and the team colour to `data`.
///
/// Returns a surface for each of the source's materials that is used.
pub(crate) fn bake(
    source: &Source,
    layout: &Layout,
    largest_texture_side: u32,
    progress: &Reporter,
    data: &mut ModelData,
) -> Checked<HashMap<usize, Surface>> {
    let mut users: BTreeMap<usize, Vec<&Primitive>> = BTreeMap::new();
    for (_, primitive) in layout.primitives(source) {
        users.entry(primitive.material).or_default().push(primitive);
    }
    let count = users.len();
    ensure!(
        count <= MAX_MATERIALS,
        TooLarge,
        "it uses {count} materials; the limit is {MAX_MATERIALS}"
    );
    let mut textures = TextureBaker::new(&source.images, largest_texture_side);

    let (mut surfaces, mut team_hue) = (HashMap::new(), None);
    let steps = progress.begin(Stage::Textures, 0.0..1.0, count);
    for (index, primitives) in users {
        let material = &source.materials[index];
        let (mut baked, color) = bake_maps(material, &primitives, &mut textures, data)?;
        if let Some(used) = material.region_map {
            (baked.region_weights, baked.region_texture) = textures.bake_regions(used, data)?;
        }
        let [low, high] = uv_bounds(&primitives);
        let mut factor = |color: Vec4| {
            if material.team_weight == 0.0 {
                return color;
            }
            // The vertices keep the brightness, and the team colour brings the hue back.
            let gray = color.truncate().max_element();
            team_hue = team_hue.or((gray > 0.0).then(|| color.truncate() / gray));
            Vec3::splat(gray).extend(color.w)
        };
        let uv_extent = Vec2::select(high.cmpgt(low), high - low, Vec2::ONE);
        ensure!(
            low.is_finite() && uv_extent.is_finite(),
            Invalid,
            "material {:?} has texture coordinates out of range",
            baked.name
        );

        let team_weight = (material.team_weight * 255.0).round() as u8;
        let flat_shaded = primitives.iter().all(|primitive| primitive.normals.is_none());
        let own =
            MaterialData { uv_min: low.into(), uv_extent: uv_extent.into(), flat_shaded, ..baked };
        let mut colors = vec![(factor(color), material.uses_vertex_colors)];
        for (index, variant) in material.variants.iter().enumerate() {
            let primitives = Vec::from_iter(primitives.iter().map(|it| it.in_variant(index)));
            let primitives = Vec::from_iter(primitives.iter().map(AsRef::as_ref));
            let (baked, color) = bake_maps(variant, &primitives, &mut textures, data)?;
            colors.push((factor(color), variant.uses_vertex_colors));
            let MaterialData { uv_min, uv_extent, region_weights, .. } = own;
            data.meta.skins[index].materials.push(MaterialData {
                name: own.name.clone(),
                uv_min,
                uv_extent,
                flat_shaded,
                region_weights,
                ..baked
            });
        }
        let surface = Surface {
            facing: own.facing(),
            flat_shaded,
            index: data.meta.materials.len(),
            colors,
            team_weight,
            uv_min: low,
            uv_extent,
        };
        surfaces.insert(index, surface);
        data.meta.materials.push(own);
        steps.advance();
    }
    data.meta.team_color = team_hue.unwrap_or(Vec3::ONE).into();
    Ok(surfaces)
}

/// The material with its maps, and its base colour factor. Flat maps are folded into the factors.
fn bake_maps(
    material: &Material,
    primitives: &[&Primitive],
    textures: &mut TextureBaker<'_>,
    data: &mut ModelData,
) -> Checked<(MaterialData, Vec4)> {
    let mut baked = material.data.clone();
    let mut flats = [Vec4::ONE; Map::ALL.len()];
    for map in Map::ALL.into_iter().filter(|&map| shows(&material.data, map)) {
        match textures.bake(material, map, primitives, data)? {
            // Lamps are a small share of a map, so without it the whole surface would glow.
            Baked::Nothing if map == Map::Emissive && material.maps[map as usize].is_some() => {
                flats[map as usize] = Vec4::ZERO;
            }
            Baked::Nothing => {}
            Baked::Flat(value) => flats[map as usize] = value,
            Baked::Texture(texture) => *baked.map_mut(map) = Some(texture),
        }
    }
    let folded = baked.apply_maps(|map| flats[map as usize]);
    (baked.metallic, baked.roughness) = (folded.metallic, folded.roughness);
    baked.emissive = if baked.unlit { [0.0; 3] } else { folded.emissive };
    Ok((baked, material.color * flats[Map::BaseColor as usize]))
}

/// Whether a material's factors let a map make any difference.
fn shows(material: &MaterialData, map: Map) -> bool {
    match map {
        Map::BaseColor => true,
        _ if material.unlit => false,
        Map::Normal => material.normal_scale != 0.0,
        Map::MetallicRoughness => material.metallic > 0.0 || material.roughness > 0.0,
        Map::Emissive => material.emissive != [0.0; 3],
        Map::Occlusion => material.occlusion_strength > 0.0,
    }
}

/// The box round the texture coordinates of some primitives.
fn uv_bounds(primitives: &[&Primitive]) -> [Vec2; 2] {
    let uvs = primitives.iter().flat_map(|primitive| {
        let uv = |vertex: usize| primitive.uvs.as_ref().map_or(Vec2::ZERO, |uvs| uvs[vertex]);
        primitive.used_vertices().map(uv)
    });
    uvs.fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[low, high], uv| [low.min(uv), high.max(uv)])
}
