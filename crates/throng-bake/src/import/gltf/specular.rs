//! Approximates a specular-glossiness material as a metallic-roughness one.

use glam::{Vec3, Vec4};
use image::RgbaImage;
use throng_asset::data::{MAX_TEXTURE_SIDE, Map};

use super::accessor::Reader;
use crate::error::Checked;
use crate::source::{Image, ImageContent, Material, Source, TextureUse};
use crate::texture::Encoding;

/// The share of light that a surface which is not metal reflects head on.
const DIELECTRIC: f32 = 0.04;

/// A material's factors, or their product with one texel of its map.
#[derive(Clone, Copy)]
pub(super) struct Specular {
    pub color: Vec3,
    pub glossiness: f32,
}

impl Specular {
    /// Converts a material whose base colour is the diffuse one, and whose metallic-roughness map
    /// is the specular-glossiness one.
    pub fn convert(
        self,
        material: &mut Material,
        source: &mut Source,
        reader: &Reader<'_>,
    ) -> Checked<()> {
        let [base, packed] = [Map::BaseColor, Map::MetallicRoughness].map(|map| map as usize);
        (material.data.metallic, material.data.roughness) = (0.0, 1.0 - self.glossiness);
        let mut specular_use = material.maps[packed].take();
        if specular_use.is_some_and(|used| used.uv_mapping != material.uv_mapping) {
            source.warnings.push(format!(
                "material {:?}: its specular map has texture coordinates of its own, and is not baked",
                material.data.name
            ));
            return Ok(());
        }
        let mut decode =
            |used: Option<TextureUse>| source.images[used?.image].pixels(&mut source.warnings);
        let specular = decode(specular_use);
        let is_plain = specular_use.is_none() && self.color.max_element() <= DIELECTRIC;
        if is_plain || specular.is_none() && specular_use.take().is_some() {
            return Ok(());
        }
        let diffuse = decode(material.maps[base]);

        let side = |of: fn(&RgbaImage) -> u32| {
            [&diffuse, &specular]
                .into_iter()
                .flatten()
                .map(of)
                .max()
                .unwrap_or(1)
                .min(MAX_TEXTURE_SIDE)
        };
        let (width, height) = (side(RgbaImage::width), side(RgbaImage::height));
        reader.spend_bytes(8 * (width * height) as usize)?;
        let mut made = [(); 2].map(|()| RgbaImage::new(width, height));
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let texel = |image: &Option<RgbaImage>| {
                image.as_ref().map_or(Vec4::ONE, |image| {
                    let pixel = image[(x * image.width() / width, y * image.height() / height)];
                    Encoding::Srgb.decode(pixel.0)
                })
            };
            let (diffuse, own) = (material.color * texel(&diffuse), texel(&specular));
            let here =
                Self { color: self.color * own.truncate(), glossiness: self.glossiness * own.w };
            let (color, metallic) = here.base_color_and_metallic(diffuse.truncate());
            made[0][(x, y)].0 = Encoding::Srgb.encode(color.extend(diffuse.w));
            made[1][(x, y)].0 =
                Encoding::Data.encode(Vec4::new(1.0, 1.0 - here.glossiness, metallic, 1.0));
        }

        let sampler = material.maps[base].or(specular_use);
        let sampler = sampler
            .unwrap_or(TextureUse { uv_mapping: material.uv_mapping, ..TextureUse::default() });
        for (map, pixels) in [base, packed].into_iter().zip(made) {
            material.maps[map] = Some(TextureUse { image: source.images.len(), ..sampler });
            let label = format!("a map of material {:?}", material.data.name);
            source.images.push(Image { label, content: ImageContent::Pixels(pixels) });
        }
        (material.color, material.data.metallic, material.data.roughness) = (Vec4::ONE, 1.0, 1.0);
        Ok(())
    }

    /// The values that reflect as much, both diffusely and head on.
    ///
    /// With base colour `c` and metallic `m`, those are `c (1 - m) (1 - DIELECTRIC)` and
    /// `DIELECTRIC (1 - m) + c m`. Eliminating `c` leaves a quadratic in `m`.
    fn base_color_and_metallic(self, diffuse: Vec3) -> (Vec3, f32) {
        let matt = diffuse * (1.0 - self.color.max_element()) / (1.0 - DIELECTRIC);
        let brightness = |color: Vec3| color.dot(Vec3::new(0.2126, 0.7152, 0.0722));
        let shiny = brightness(self.color);
        if shiny <= DIELECTRIC {
            return (diffuse, 0.0);
        }
        let (b, c) = (brightness(matt) + shiny - 2.0 * DIELECTRIC, DIELECTRIC - shiny);
        let metallic = ((b * b - 4.0 * DIELECTRIC * c).sqrt() - b) / (2.0 * DIELECTRIC);
        let metallic = metallic.clamp(0.0, 1.0);
        ((matt + self.color - DIELECTRIC * (1.0 - metallic)).saturate(), metallic)
    }
}
