//! Bakes the materials that are used, and says what each puts into its vertices.

use std::collections::{BTreeMap, HashMap};

use glam::{Vec2, Vec3, Vec4};
use throng_asset::data::{
    AlphaMode, Facing, MAX_MATERIALS, MaterialData, ModelData, TextureRef, Vertex,
    srgb8_from_linear,
};

use crate::error::{Checked, ensure};
use crate::parts::Layout;
use crate::source::{Material, Source};
use crate::texture::{self, Baked};

/// What a material gives to its vertices and triangles.
pub(crate) struct Surface {
    pub facing: Facing,
    index: usize,
    color: Vec4,
    team_weight: u8,
    uv_min: Vec2,
    uv_extent: Vec2,
}

impl Surface {
    /// Fills in a vertex from the source's linear colour and texture coordinates for it.
    pub fn paint(&self, vertex: &mut Vertex, color: Vec4, uv: Vec2) {
        let color = color * self.color;
        let [red, green, blue] = color.truncate().to_array().map(srgb8_from_linear);
        let alpha =
            if self.facing == Facing::Cutout { (color.w * 255.0).round() as u8 } else { 255 };
        vertex.color = [red, green, blue, alpha];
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
    data: &mut ModelData,
) -> Checked<HashMap<usize, Surface>> {
    let uv_bounds = uv_bounds(source, layout);
    let count = uv_bounds.len();
    ensure!(
        count <= MAX_MATERIALS,
        TooLarge,
        "it uses {count} materials; the limit is {MAX_MATERIALS}"
    );
    let used: Vec<&Material> = uv_bounds.keys().map(|&index| &source.materials[index]).collect();
    let textures = texture::bake_all(&used, &source.images, largest_texture_side, data)?;

    let (mut surfaces, mut team_hue) = (HashMap::new(), None);
    for ((index, [low, high]), texture) in uv_bounds.into_iter().zip(textures) {
        let material = &source.materials[index];
        let (mut color, mut base_color_texture) = (material.color, None);
        match (texture, material.texture) {
            (Baked::Flat(flat), _) => color *= flat,
            (Baked::Texture(texture), used) => {
                let used = used.unwrap_or_default();
                base_color_texture = Some(TextureRef {
                    texture,
                    wrap: used.wrap,
                    nearest: used.nearest,
                    max_mip: 0,
                });
            }
        }
        if material.team_weight > 0.0 {
            // The vertices keep the brightness, and the team colour brings the hue back.
            let gray = color.truncate().max_element();
            team_hue = team_hue.or((gray > 0.0).then(|| color.truncate() / gray));
            color = Vec3::splat(gray).extend(color.w);
        }
        let uv_extent = Vec2::select(high.cmpgt(low), high - low, Vec2::ONE);
        ensure!(
            low.is_finite() && uv_extent.is_finite(),
            Invalid,
            "material {:?} has texture coordinates out of range",
            material.name
        );
        let facing = match material.alpha_mode {
            AlphaMode::Opaque if material.double_sided => Facing::Both,
            AlphaMode::Opaque => Facing::Front,
            AlphaMode::Mask(_) | AlphaMode::Blend => Facing::Cutout,
        };
        let team_weight = (material.team_weight * 255.0).round() as u8;
        let surface = Surface {
            facing,
            index: data.meta.materials.len(),
            color,
            team_weight,
            uv_min: low,
            uv_extent,
        };
        surfaces.insert(index, surface);
        data.meta.materials.push(MaterialData {
            name: material.name.clone(),
            base_color_texture,
            uv_min: low.into(),
            uv_extent: uv_extent.into(),
            alpha_mode: material.alpha_mode,
            double_sided: material.double_sided,
        });
    }
    data.meta.team_color = team_hue.unwrap_or(Vec3::ONE).into();
    Ok(surfaces)
}

/// The box round the texture coordinates of each material that is used.
fn uv_bounds(source: &Source, layout: &Layout) -> BTreeMap<usize, [Vec2; 2]> {
    let mut bounds = BTreeMap::new();
    for (_, primitive) in layout.primitives(source) {
        let [low, high] =
            bounds.entry(primitive.material).or_insert([Vec2::INFINITY, Vec2::NEG_INFINITY]);
        for vertex in primitive.used_vertices() {
            let uv = primitive.uvs.as_ref().map_or(Vec2::ZERO, |uvs| uvs[vertex]);
            (*low, *high) = (low.min(uv), high.max(uv));
        }
    }
    bounds
}
