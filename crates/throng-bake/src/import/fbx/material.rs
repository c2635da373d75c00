//! Imports materials as glTF's metallic-roughness model, and finds the images that they use.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use image::RgbaImage;
use image::imageops::{FilterType, resize};
use throng_asset::data::{AlphaMode, Map, MaterialData, Wrap};

use crate::error::Checked;
use crate::import::Files;
use crate::limits::{Budget, MAX_DECODED_BYTES, MAX_EMISSIVE, MAX_PIXELS};
use crate::source::{Image, ImageContent, Material, Source, TextureUse};
use crate::texture::pixel_count;

/// How many of the last folders of an artist's path are tried beside the file.
const PATH_DEPTH: usize = 3;

/// Adds the file's materials to `source`, then one for faces that have none.
pub(super) fn read_all(file: &ufbx::Scene, files: Files<'_>, source: &mut Source) -> Checked<()> {
    let mut importer = Importer {
        files,
        source,
        images: HashMap::new(),
        bytes: Budget::new(MAX_DECODED_BYTES, "bytes of images and decompressed data"),
        pixels: Budget::new(MAX_PIXELS, "pixels in images"),
    };
    for (index, given) in file.materials.iter().enumerate() {
        let material = importer
            .material(index, given)
            .map_err(|error| error.within(format_args!("material {index}")))?;
        importer.source.materials.push(material);
    }
    source
        .materials
        .push(plain(MaterialData { name: "default".into(), ..MaterialData::default() }));
    Ok(())
}

fn plain(data: MaterialData) -> Material {
    Material {
        data,
        color: Vec4::ONE,
        maps: Default::default(),
        uv_mapping: Default::default(),
        team_weight: 0.0,
        uses_vertex_colors: true,
        region_map: None,
        variants: Vec::new(),
    }
}

/// The texture whose coordinates a map of the baked material reads.
pub(super) fn texture_of(material: &ufbx::Material, map: Map) -> Option<&ufbx::Texture> {
    let pbr = &material.pbr;
    match map {
        Map::BaseColor => image_of(&pbr.base_color),
        Map::Normal => image_of(&pbr.normal_map),
        Map::MetallicRoughness => image_of(&pbr.roughness).or(image_of(&pbr.metalness)),
        Map::Emissive => image_of(&pbr.emission_color),
        Map::Occlusion => image_of(&pbr.ambient_occlusion),
    }
}

/// Of a layered or procedural texture, its first image.
fn image_of(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    Some(map.texture.as_ref().filter(|_| map.texture_enabled)?.file_textures.first()?)
}

/// A mesh's coordinates as those of a texture, with V pointing down.
pub(super) fn uv_in(texture: Option<&ufbx::Texture>, ufbx::Vec2 { x, y }: ufbx::Vec2) -> Vec2 {
    let uv = ufbx::Vec3 { x, y, z: 0.0 };
    let uv = texture.map_or(uv, |texture| ufbx::transform_position(&texture.texture_to_uv, uv));
    Vec2::new(uv.x as f32, 1.0 - uv.y as f32)
}

/// Where a texture's image may be, likeliest first. Its paths are those of the artist's machine.
pub(super) fn image_names(texture: &ufbx::Texture) -> Vec<String> {
    let mut names = vec![texture.relative_filename.to_string()];
    for path in [&texture.relative_filename, &texture.absolute_filename] {
        let parts = Vec::from_iter(path.split(['/', '\\']));
        let tails =
            (1..=parts.len().min(PATH_DEPTH)).map(|depth| parts[parts.len() - depth..].join("/"));
        names.extend(tails);
        names.extend(
            parts.last().filter(|name| !name.is_empty()).map(|name| format!("textures/{name}")),
        );
    }
    names.retain(|name| !name.is_empty());
    names
}

struct Importer<'a> {
    files: Files<'a>,
    source: &'a mut Source,
    /// Where each of the file's images went.
    images: HashMap<u32, usize>,
    bytes: Budget,
    pixels: Budget,
}

impl Importer<'_> {
    fn material(&mut self, index: usize, given: &ufbx::Material) -> Checked<Material> {
        let pbr = &given.pbr;
        // A texture takes the place of a value, where in glTF it multiplies one.
        let value = |map: &ufbx::MaterialMap, default: f32| {
            let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
            let own = if map.value_components == 1 { [x; 3] } else { [x, y, z] };
            match (image_of(map), map.has_value) {
                (Some(_), _) => Vec3::ONE,
                (None, true) => {
                    own.map(|it| if it > 0.0 { MAX_EMISSIVE.min(it as f32) } else { 0.0 }).into()
                }
                (None, false) => Vec3::splat(default),
            }
        };
        let name = &*given.element.name;
        let mut material = plain(MaterialData {
            name: if name.is_empty() { format!("material{index}") } else { name.into() },
            metallic: value(&pbr.metalness, 0.0).x.min(1.0),
            roughness: value(&pbr.roughness, 1.0).x.min(1.0),
            emissive: (value(&pbr.emission_color, 0.0) * value(&pbr.emission_factor, 1.0))
                .min(Vec3::splat(MAX_EMISSIVE))
                .into(),
            unlit: given.features.unlit.enabled,
            double_sided: given.features.double_sided.enabled,
            ..MaterialData::default()
        });
        for map in Map::ALL {
            material.maps[map as usize] =
                texture_of(given, map).map(|it| self.texture(it)).transpose()?;
        }
        // Beside a texture, vertex colours are a mask for some game's shader.
        material.uses_vertex_colors = material.maps[Map::BaseColor as usize].is_none();
        let brightness =
            if material.uses_vertex_colors { value(&pbr.base_factor, 1.0) } else { Vec3::ONE };
        let opacity = value(&pbr.opacity, 1.0).x;
        // Some exporters write no opacity as 0.
        let opacity = if opacity > 0.0 { opacity } else { 1.0 };
        material.color = (value(&pbr.base_color, 1.0) * brightness).extend(opacity).min(Vec4::ONE);
        if opacity < 1.0 {
            material.data.alpha_mode = AlphaMode::Blend;
        }

        if let Some(used) = &mut material.maps[Map::MetallicRoughness as usize] {
            used.image =
                self.packed(None, [(1, image_of(&pbr.roughness)), (2, image_of(&pbr.metalness))])?;
        }
        let mask = image_of(&pbr.opacity).or(image_of(&given.fbx.transparency_color));
        if let (Some(used), Some(mask)) = (&mut material.maps[Map::BaseColor as usize], mask) {
            material.data.alpha_mode = AlphaMode::Mask(0.5);
            if self.texture(mask)?.image != used.image {
                used.image = self.packed(Some(used.image), [(3, Some(mask))])?;
            }
        }
        Ok(material)
    }

    /// Adds a copy of an image, or else a white one, with some channels taken from textures of their own.
    fn packed<const N: usize>(
        &mut self,
        base: Option<usize>,
        channels: [(usize, Option<&ufbx::Texture>); N],
    ) -> Checked<usize> {
        let mut packed: Option<RgbaImage> = base.and_then(|base| self.pixels_of(base));
        for (channel, texture) in channels {
            let image = texture.map(|texture| self.texture(texture)).transpose()?;
            let Some(own) = image.and_then(|used| self.pixels_of(used.image)) else { continue };
            let packed = packed.get_or_insert_with(|| {
                RgbaImage::from_pixel(own.width(), own.height(), [255; 4].into())
            });
            self.bytes.spend(packed.len())?;
            let has_alpha = channel == 3 && own.pixels().any(|pixel| pixel[3] < 255);
            let own = resize(&own, packed.width(), packed.height(), FilterType::Triangle);
            for (pixel, own) in packed.pixels_mut().zip(own.pixels()) {
                pixel[channel] = own[if has_alpha { 3 } else { 1 }];
            }
        }
        let white = || RgbaImage::from_pixel(1, 1, [255; 4].into());
        self.source.images.push(Image {
            label: "a packed image".into(),
            content: ImageContent::Pixels(packed.unwrap_or_else(white)),
        });
        Ok(self.source.images.len() - 1)
    }

    fn pixels_of(&mut self, image: usize) -> Option<RgbaImage> {
        self.source.images[image].pixels(&mut self.source.warnings)
    }

    fn texture(&mut self, texture: &ufbx::Texture) -> Checked<TextureUse> {
        let wrap = [texture.wrap_u, texture.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        let key = if texture.has_file { texture.file_index } else { !texture.element.typed_id };
        let image = match self.images.get(&key) {
            Some(&known) => known,
            None => self.image(texture)?,
        };
        self.images.insert(key, image);
        Ok(TextureUse { image, wrap, ..TextureUse::default() })
    }

    fn image(&mut self, texture: &ufbx::Texture) -> Checked<usize> {
        let names = image_names(texture);
        let label = format!(
            "image {:?}",
            names
                .iter()
                .min_by_key(|name| name.len())
                .map_or(&*texture.element.name, String::as_str)
        );
        let embedded = (!texture.content.is_empty()).then(|| texture.content.to_vec());
        let bytes = embedded.or_else(|| names.iter().find_map(|name| self.files.read(name).ok()));
        self.bytes.spend(bytes.as_ref().map_or(0, Vec::len))?;
        let pixels = bytes.as_deref().map_or(Ok(0), pixel_count);
        self.pixels.spend(pixels.map_err(|error| error.within(&label))?)?;
        let missing = || {
            ImageContent::Missing(
                "it is not embedded, nor beside the file or in a folder `textures` there".into(),
            )
        };
        self.source
            .images
            .push(Image { label, content: bytes.map_or_else(missing, ImageContent::Encoded) });
        Ok(self.source.images.len() - 1)
    }
}
