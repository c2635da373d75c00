//! Imports materials, and fetches the images that they use.

use std::collections::HashMap;

use glam::{Affine2, Vec2, Vec4};
use serde_json::Value;
use throng_asset::data::{AlphaMode, Wrap};

use super::accessor::Reader;
use super::document::{self, TextureInfo, lookup};
use super::extras;
use crate::error::{Checked, ensure, fail};
use crate::source::{Image, Material, Source, TextureUse};

const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// Which texture coordinates a material reads, and how it moves them.
#[derive(Clone, Copy, Default)]
pub(super) struct UvMapping {
    pub set: u32,
    pub transform: Affine2,
}

/// Adds the file's materials to `source`, then one for primitives that name none.
pub(super) fn read_all(reader: &Reader<'_>, source: &mut Source) -> Checked<Vec<UvMapping>> {
    let mut importer = Importer { reader, source, images: HashMap::new() };
    let plain = document::Material { name: "default".into(), ..Default::default() };
    let materials = reader.document.materials.iter().chain([&plain]).enumerate();
    materials
        .map(|(index, material)| {
            importer.add(material).map_err(|error| error.within(format_args!("material {index}")))
        })
        .collect()
}

struct Importer<'a> {
    reader: &'a Reader<'a>,
    source: &'a mut Source,
    /// Where each of the file's images went.
    images: HashMap<usize, usize>,
}

impl Importer<'_> {
    fn add(&mut self, material: &document::Material) -> Checked<UvMapping> {
        let diffuse = material.extensions.specular_glossiness.as_ref();
        let base = diffuse.unwrap_or(&material.pbr_metallic_roughness);
        let info = base.base_color_texture.as_ref();
        let texture = match info.and_then(|info| info.index) {
            Some(index) => self.texture(index)?,
            None => None,
        };
        let alpha_mode = match material.alpha_mode.as_deref().unwrap_or("OPAQUE") {
            "OPAQUE" => AlphaMode::Opaque,
            "MASK" => AlphaMode::Mask(material.alpha_cutoff.unwrap_or(0.5).clamp(0.0, 2.0)),
            "BLEND" => AlphaMode::Blend,
            other => fail!(Invalid, "{other:?} is not an alpha mode"),
        };
        let team_weight = self.team_weight(material);
        self.source.materials.push(Material {
            name: match material.name.as_str() {
                "" => format!("material{}", self.source.materials.len()),
                name => name.into(),
            },
            color: base
                .base_color_factor
                .map_or(Vec4::ONE, Vec4::from)
                .clamp(Vec4::ZERO, Vec4::ONE),
            texture,
            alpha_mode,
            double_sided: material.double_sided,
            team_weight,
        });
        info.map_or(Ok(UvMapping::default()), uv_mapping)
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

    fn texture(&mut self, index: usize) -> Checked<Option<TextureUse>> {
        let document = self.reader.document;
        let texture = lookup(&document.textures, index, "texture")?;
        let extensions = &texture.extensions;
        let Some(image) = extensions.webp.source.or(texture.source).or(extensions.basis.source)
        else {
            self.source
                .warnings
                .push(format!("texture {index} has no image; a plain colour stands in"));
            return Ok(None);
        };
        let mut used = TextureUse { image: self.image(image)?, ..TextureUse::default() };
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
        self.source.images.push(Image { label, bytes });
        Ok(self.source.images.len() - 1)
    }
}

fn uv_mapping(info: &TextureInfo) -> Checked<UvMapping> {
    let given = &info.extensions.transform;
    let scale = given.scale.map_or(Vec2::ONE, Vec2::from);
    // V points down, so glTF's anticlockwise turn is a negative angle.
    let transform =
        Affine2::from_scale_angle_translation(scale, -given.rotation, given.offset.into());
    ensure!(transform.is_finite(), Invalid, "its texture transform is out of range");
    Ok(UvMapping { set: given.tex_coord.unwrap_or(info.tex_coord), transform })
}
