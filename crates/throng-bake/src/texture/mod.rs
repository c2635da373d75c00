//! Decodes base-colour images and bakes them to square textures with mip levels.

mod bleed;
mod resample;

use std::io::Cursor;

use glam::Vec4;
use image::RgbaImage;
use throng_asset::data::{AlphaMode, ModelData, TEXTURE_SIDES, TextureData};

pub(crate) use bleed::limit_mips;

use crate::error::{Checked, ensure};
use crate::limits::{MAX_IMAGE_SIDE, MAX_TEXELS};
use crate::mesh::append;
use crate::source::{Image, Material};
use resample::linear_texel;

/// What became of a material's texture.
#[derive(Clone, Copy)]
pub(crate) enum Baked {
    /// It is one linear colour, or there is none and this is white.
    Flat(Vec4),
    /// It is the model's texture with this index.
    Texture(u32),
}

/// Everything that decides a baked texture's texels.
#[derive(Clone, Copy, PartialEq)]
struct Request {
    image: usize,
    nearest: bool,
    alpha_mode: AlphaMode,
}

/// Adds the textures of these materials to `data`, each once.
pub(crate) fn bake_all(
    materials: &[&Material],
    images: &[Image],
    largest_side: u32,
    data: &mut ModelData,
) -> Checked<Vec<Baked>> {
    let mut done: Vec<(Request, Baked)> = Vec::new();
    let mut results = Vec::new();
    for material in materials {
        let Some(used) = material.texture else {
            results.push(Baked::Flat(Vec4::ONE));
            continue;
        };
        let request =
            Request { image: used.image, nearest: used.nearest, alpha_mode: material.alpha_mode };
        let baked = match done.iter().find(|(other, _)| *other == request) {
            Some(&(_, baked)) => baked,
            None => bake(request, &images[used.image], largest_side, data)?,
        };
        done.push((request, baked));
        results.push(baked);
    }
    Ok(results)
}

fn bake(
    request: Request,
    image: &Image,
    largest_side: u32,
    data: &mut ModelData,
) -> Checked<Baked> {
    let mut pixels = match image.bytes.as_deref().map_err(String::clone).and_then(decode) {
        Ok(pixels) => pixels,
        Err(cause) => {
            let warning = format!("a plain colour stands in for {}: {cause}", image.label);
            if !data.meta.warnings.contains(&warning) {
                data.meta.warnings.push(warning);
            }
            return Ok(Baked::Flat(Vec4::ONE));
        }
    };
    if request.alpha_mode == AlphaMode::Opaque {
        pixels.pixels_mut().for_each(|pixel| pixel[3] = 255);
    }
    let first = *pixels.get_pixel(0, 0);
    if pixels.pixels().all(|&pixel| pixel == first) {
        return Ok(Baked::Flat(linear_texel(first.0)));
    }

    let (width, height) = pixels.dimensions();
    let side = TEXTURE_SIDES.into_iter().find(|&side| side >= width.max(height));
    let side = side.map_or(largest_side, |side| side.min(largest_side));
    let texels = resample::mip_chain(&pixels, side as usize, request.nearest, request.alpha_mode);
    ensure!(
        data.texels.len() + texels.len() <= MAX_TEXELS,
        TooLarge,
        "its textures take over {} MiB; lower `texture_size` in a recipe",
        MAX_TEXELS >> 18
    );
    let texels = append(&mut data.texels, &texels);
    data.meta.textures.push(TextureData { side, srgb: true, texels });
    Ok(Baked::Texture(data.meta.textures.len() as u32 - 1))
}

/// Decodes an image of at least one pixel.
pub(crate) fn decode(bytes: &[u8]) -> Result<RgbaImage, String> {
    if bytes.starts_with(b"\xabKTX") {
        return Err("it is KTX2, and the baker reads PNG, JPEG and WebP".into());
    }
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) =
        (Some(MAX_IMAGE_SIDE), Some(MAX_IMAGE_SIDE));
    let format = image::guess_format(bytes).map_err(|_| "it is not PNG, JPEG or WebP")?;
    let mut reader = image::ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    let pixels =
        reader.decode().map_err(|error| format!("it does not decode ({error})"))?.into_rgba8();
    if pixels.is_empty() { Err("it has no pixels".into()) } else { Ok(pixels) }
}
