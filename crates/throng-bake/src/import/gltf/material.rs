//! Imports materials, and fetches the images that they use.

use std::collections::HashMap;

use glam::{Affine2, Vec2, Vec3, Vec4};
use serde_json::Value;
use throng_asset::data::{AlphaMode, Map, MaterialData, Wrap};

use super::accessor::Reader;
use super::document::{self, TextureInfo, lookup};
use super::extras;
use super::specular::Specular;
use crate::error::{Checked, ensure, fail};
use crate::limits::{Budget, MAX_EMISSIVE, MAX_PIXELS};
use crate::portable::direction;
use crate::source::{Image, ImageContent, Material, Source, TextureUse, UvMapping};
use crate::texture::pixel_count;

const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// Adds the file's materials to `source`, then one for primitives that name none.
pub(super) fn read_all(reader: &Reader<'_>, source: &mut Source) -> Checked<()> {
    let mut importer = Importer {
        reader,
        source,
        images: HashMap::new(),
        pixels: Budget::new(MAX_PIXELS, "pixels in images"),
    };
    let plain = document::Material { name: "default".into(), ..Default::default() };
    for (index, material) in reader.document.materials.iter().chain([&plain]).enumerate() {
        importer.add(material).map_err(|error| error.within(format_args!("material {index}")))?;
    }
    Ok(())
}

struct Importer<'a> {
    reader: &'a Reader<'a>,
    source: &'a mut Source,
    /// Where each of the file's images went.
    images: HashMap<usize, usize>,
    pixels: Budget,
}

impl Importer<'_> {
    fn add(&mut self, given: &document::Material) -> Checked<()> {
        let (pbr, specular) =
            (&given.pbr_metallic_roughness, &given.extensions.specular_glossiness);
        let (color, base, packed) = match specular {
            Some(own) => {
                (own.diffuse_factor, &own.diffuse_texture, &own.specular_glossiness_texture)
            }
            None => {
                (pbr.base_color_factor, &pbr.base_color_texture, &pbr.metallic_roughness_texture)
            }
        };
        let mut maps = [None; Map::ALL.len()];
        for map in Map::ALL {
            let info = match map {
                Map::BaseColor => base,
                Map::Normal => &given.normal_texture,
                Map::MetallicRoughness => packed,
                Map::Emissive => &given.emissive_texture,
                Map::Occlusion => &given.occlusion_texture,
            };
            if let Some(info) = info {
                maps[map as usize] = self.texture(info)?;
            }
        }
        let mut material = Material {
            data: factors(given, self.source.materials.len())?,
            color: color.map_or(Vec4::ONE, Vec4::from).clamp(Vec4::ZERO, Vec4::ONE),
            maps,
            uv_mapping: maps
                .iter()
                .flatten()
                .next()
                .map(|used| used.uv_mapping)
                .unwrap_or_default(),
            team_weight: self.team_weight(given),
            uses_vertex_colors: !self.is_vrm_shader(given),
            region_map: None,
            variants: Vec::new(),
        };
        if let Some(own) = specular {
            let color = own.specular_factor.map_or(Vec3::ONE, Vec3::from).saturate();
            let specular = Specular { color, glossiness: share(own.glossiness_factor) };
            specular.convert(&mut material, self.source, self.reader)?;
        }
        self.source.materials.push(material);
        Ok(())
    }

    /// VRM's toon and unlit shaders ignore vertex colours, so avatars often have black ones.
    fn is_vrm_shader(&self, material: &document::Material) -> bool {
        let vrm = self.reader.document.extensions.vrm_0.as_ref();
        let properties =
            vrm.and_then(|vrm| vrm["materialProperties"].get(self.source.materials.len()));
        material.extensions.toon.is_some()
            || properties
                .and_then(|it| it["shader"].as_str())
                .is_some_and(|it| it.starts_with("VRM/"))
    }

    fn team_weight(&mut self, material: &document::Material) -> f32 {
        let value = extras::field(&material.extras, "team_color");
        let weight = match value {
            Value::Null => Some(0.0),
            Value::Bool(flag) => Some(f64::from(u8::from(flag))),
            _ => value.as_f64().filter(|weight| (0.0..=1.0).contains(weight)),
        };
        weight.unwrap_or_else(|| {
            self.source.warnings.push(format!(
                "material {:?}: \"team_color\" in its extras is not a weight from 0 to 1, and is ignored",
                material.name
            ));
            0.0
        }) as f32
    }

    fn texture(&mut self, info: &TextureInfo) -> Checked<Option<TextureUse>> {
        let Some(index) = info.index else { return Ok(None) };
        let document = self.reader.document;
        let texture = lookup(&document.textures, index, "texture")?;
        let extensions = &texture.extensions;
        let image = match extensions.webp.source.or(texture.source).or(extensions.basis.source) {
            Some(image) => self.image(image)?,
            // Its sampler is kept, for the image that a recipe may give.
            None => {
                let content = ImageContent::Missing("it has no image".into());
                self.source.images.push(Image { label: format!("texture {index}"), content });
                self.source.images.len() - 1
            }
        };
        let mut used = TextureUse { image, uv_mapping: uv_mapping(info)?, ..TextureUse::default() };
        if let Some(sampler) = texture.sampler {
            let sampler = lookup(&document.samplers, sampler, "sampler")?;
            used.nearest = sampler.mag_filter == NEAREST;
            used.wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
                CLAMP_TO_EDGE => Wrap::Clamp,
                MIRRORED_REPEAT => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
        }
        Ok(Some(used))
    }

    fn image(&mut self, index: usize) -> Checked<usize> {
        if let Some(&known) = self.images.get(&index) {
            return Ok(known);
        }
        let image = lookup(&self.reader.document.images, index, "image")?;
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => Ok(self.reader.view(view)?.to_vec()),
            (None, Some(uri)) => self.reader.files.read(uri),
            (None, None) => Err("it has no data".into()),
        };
        self.reader.spend_bytes(bytes.as_ref().map_or(0, Vec::len))?;
        let label = match image.name.as_str() {
            "" => format!("image {index}"),
            name => format!("image {name:?}"),
        };
        self.images.insert(index, self.source.images.len());
        let pixels = bytes.as_deref().map_or(Ok(0), pixel_count);
        self.pixels.spend(pixels.map_err(|error| error.within(&label))?)?;
        let content = bytes.map_or_else(ImageContent::Missing, ImageContent::Encoded);
        self.source.images.push(Image { label, content });
        Ok(self.source.images.len() - 1)
    }
}

/// The name, factors and modes of the material with this index.
fn factors(given: &document::Material, index: usize) -> Checked<MaterialData> {
    let alpha_mode = match given.alpha_mode.as_deref().unwrap_or("OPAQUE") {
        "OPAQUE" => AlphaMode::Opaque,
        "MASK" => AlphaMode::Mask(given.alpha_cutoff.unwrap_or(0.5).clamp(0.0, 2.0)),
        "BLEND" => AlphaMode::Blend,
        other => fail!(Invalid, "{other:?} is not an alpha mode"),
    };
    let strength = given.extensions.emissive.emissive_strength.unwrap_or(1.0);
    let emissive = Vec3::from(given.emissive_factor) * strength;
    let normal_scale = given.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0);
    ensure!(emissive.is_finite() && normal_scale.is_finite(), Invalid, "a factor is out of range");
    Ok(MaterialData {
        name: if given.name.is_empty() { format!("material{index}") } else { given.name.clone() },
        metallic: share(given.pbr_metallic_roughness.metallic_factor),
        roughness: share(given.pbr_metallic_roughness.roughness_factor),
        normal_scale,
        occlusion_strength: share(given.occlusion_texture.as_ref().and_then(|info| info.strength)),
        emissive: emissive.clamp(Vec3::ZERO, Vec3::splat(MAX_EMISSIVE)).into(),
        unlit: given.extensions.unlit.is_some(),
        alpha_mode,
        double_sided: given.double_sided,
        ..MaterialData::default()
    })
}

fn share(factor: Option<f32>) -> f32 {
    factor.unwrap_or(1.0).clamp(0.0, 1.0)
}

fn uv_mapping(info: &TextureInfo) -> Checked<UvMapping> {
    let given = &info.extensions.transform;
    let scale = given.scale.map_or(Vec2::ONE, Vec2::from);
    // V points down, so glTF's anticlockwise turn is a negative angle.
    let across = direction(-given.rotation);
    let transform =
        Affine2::from_cols(across * scale.x, across.perp() * scale.y, given.offset.into());
    ensure!(transform.is_finite(), Invalid, "its texture transform is out of range");
    Ok(UvMapping { set: given.tex_coord.unwrap_or(info.tex_coord), transform })
}
