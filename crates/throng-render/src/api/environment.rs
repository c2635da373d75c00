//! The light that comes from all round.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use throng_crowd::Color;

use super::{RenderError, Result};

/// A larger image is reduced to this, which is still finer than the sharpest reflection.
const MAX_IMAGE_SIZE: [u32; 2] = [1024, 512];

/// Ambient light and reflections, for [`Renderer::set_environment`](crate::Renderer::set_environment).
/// Clones share it.
#[derive(Clone)]
pub struct Environment(pub(crate) EnvironmentSource);

#[derive(Clone)]
pub(crate) enum EnvironmentSource {
    Cube(wgpu::Texture),
    Image { size: [u32; 2], pixels: Arc<[Vec4]> },
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0 {
            EnvironmentSource::Cube(cube) => {
                write!(f, "Environment of a cube {} wide", cube.width())
            }
            EnvironmentSource::Image { size, .. } => write!(f, "Environment of {size:?} pixels"),
        }
    }
}

impl Environment {
    /// The first mip level of a texture of six square layers, of any format that holds colours, with
    /// `TEXTURE_BINDING` usage. A direction of the world shows what sampling it that way gives.
    pub fn from_cube_map(texture: &wgpu::Texture) -> Result<Self> {
        let wgpu::Extent3d { width, height, depth_or_array_layers: layers } = texture.size();
        let (format, is_2d) = (texture.format(), texture.dimension() == wgpu::TextureDimension::D2);
        let sample_type = format.sample_type(None, None);
        if !is_2d || width != height || layers != 6 {
            refuse(format!("a cube map has six square layers, not {layers} of {width} by {height}"))
        } else if !matches!(sample_type, Some(wgpu::TextureSampleType::Float { .. })) {
            refuse(format!("{format:?} does not hold colours"))
        } else if !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
            refuse("the cube map lacks `TEXTURE_BINDING` usage".into())
        } else {
            Ok(Self(EnvironmentSource::Cube(texture.clone())))
        }
    }

    /// A panorama of linear red, green and blue, in rows from the top, which is +Y. Its middle
    /// lies towards -Z, with +X to the right of that.
    pub fn from_equirectangular(size: [u32; 2], rgb: &[f32]) -> Result<Self> {
        check_length(size, rgb.len(), 3)?;
        if let Some(index) = rgb.iter().position(|light| !light.is_finite()) {
            let (x, y) = (index / 3 % size[0] as usize, index / 3 / size[0] as usize);
            return refuse(format!("its pixel at {x}, {y} is not finite"));
        }
        // Filters leave slightly negative numbers round a sun.
        let light = |&rgb: &[f32; 3]| Vec3::from(rgb).clamp(Vec3::ZERO, Vec3::splat(1e12));
        Ok(Self::reduced(size, rgb.as_chunks().0.iter().map(light)))
    }

    /// The same from sRGB bytes, four to a pixel. Alpha is ignored.
    pub fn from_equirectangular_srgba(size: [u32; 2], rgba: &[u8]) -> Result<Self> {
        check_length(size, rgba.len(), 4)?;
        let linear: [f32; 256] =
            std::array::from_fn(|byte| Color::from_srgb(byte as u8, 0, 0).to_linear()[0]);
        let light = |&[r, g, b, _]: &[u8; 4]| [r, g, b].map(|it| linear[usize::from(it)]).into();
        Ok(Self::reduced(size, rgba.as_chunks().0.iter().map(light)))
    }

    /// Each pixel is shared out by its area, so a small sun keeps its light.
    fn reduced(full: [u32; 2], mut lights: impl Iterator<Item = Vec3>) -> Self {
        let size = [0, 1].map(|axis| full[axis].min(MAX_IMAGE_SIZE[axis]));
        let width = size[0] as usize;
        let mut pixels = vec![Vec4::ZERO; width * size[1] as usize];
        let mut row = vec![Vec4::ZERO; width];
        for y in 0..full[1] {
            row.fill(Vec4::ZERO);
            for (x, light) in (0..full[0]).zip(&mut lights) {
                for (column, share) in overlaps(x, full[0], size[0]) {
                    row[column] += light.extend(0.0) * share;
                }
            }
            for (line, share) in overlaps(y, full[1], size[1]) {
                std::iter::zip(&mut pixels[line * width..], &row)
                    .for_each(|(a, b)| *a += b * share);
            }
        }
        Self(EnvironmentSource::Image { size, pixels: pixels.into() })
    }
}

/// The pixels of a shorter row that one of a longer covers, and the share that it covers of each.
fn overlaps(pixel: u32, long: u32, short: u32) -> [(usize, f32); 2] {
    let width = f64::from(short) / f64::from(long);
    let start = f64::from(pixel) * width;
    let (first, last) = (start as usize, short as usize - 1);
    let share = width.min(first as f64 + 1.0 - start);
    [(first, share as f32), (last.min(first + 1), (width - share) as f32)]
}

fn check_length([width, height]: [u32; 2], length: usize, channels: u8) -> Result<()> {
    let needed = u128::from(width) * u128::from(height) * u128::from(channels);
    if needed == 0 {
        refuse("it has no pixels".into())
    } else if needed != length as u128 {
        refuse(format!("{width} by {height} pixels take {needed} numbers, not {length}"))
    } else {
        Ok(())
    }
}

fn refuse<T>(cause: String) -> Result<T> {
    Err(RenderError::InvalidEnvironment(cause))
}

#[test]
fn a_reduced_image_keeps_its_mean_and_a_small_suns_light() {
    let (width, height) = (1500, 700);
    for sun in [0, 1, 2, 301 * width + 7, width * height - 1] {
        let mut rgb = [0.25, 0.0, 0.0].repeat(width * height);
        rgb[3 * sun + 1] = 1e6;
        let reduced = Environment::from_equirectangular([width as u32, height as u32], &rgb);
        let EnvironmentSource::Image { size, pixels } = reduced.unwrap().0 else { panic!() };
        assert!(size == MAX_IMAGE_SIZE && pixels.iter().all(|it| (it.x - 0.25).abs() < 1e-5));
        let mean = pixels.iter().map(|it| it.y).sum::<f32>() / pixels.len() as f32;
        assert!((mean * (width * height) as f32 / 1e6 - 1.0).abs() < 1e-4, "{sun}: {mean}");
    }
}
