//! Reading a picture back into a file.

use std::path::Path;

use anyhow::{Context, Result};
use image::ImageEncoder;
use throng::{Color, wgpu};
use throng_app::{Gpu, Targets};

use crate::guard::{Kind, write_output};

/// Writes the last frame as a PNG file.
pub fn save(gpu: &Gpu, targets: &Targets, path: &Path) -> Result<()> {
    let texture = targets.color.texture();
    let row_bytes = 4 * texture.width();
    let padded_row_bytes = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("Targets::picture"),
        size: u64::from(padded_row_bytes) * u64::from(texture.height()),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let mut encoder = gpu.encoder();
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(padded_row_bytes),
        rows_per_image: None,
    };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
    crate::gpu::wait(gpu, gpu.submit(encoder)?)?;

    let mapped = buffer.get_mapped_range(..).context("cannot read the picture back")?;
    let rows = mapped
        .chunks(padded_row_bytes as usize)
        .map(|row| row[..row_bytes as usize].as_chunks::<4>().0);
    let pixels: Vec<u8> = rows.flatten().copied().flat_map(straight_alpha).collect();
    let mut png = Vec::new();
    image::codecs::png::PngEncoder::new(&mut png).write_image(
        &pixels,
        texture.width(),
        texture.height(),
        image::ExtendedColorType::Rgba8,
    )?;
    write_output(path, Kind::Png, &png)
}

/// Resolving MSAA multiplies an edge's colour by its coverage, which PNG does not expect.
fn straight_alpha([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    if alpha == 0 || alpha == 255 {
        return [red, green, blue, alpha];
    }
    let [red, green, blue] = Color::from_srgb(red, green, blue)
        .to_linear()
        .map(|light| light * 255.0 / f32::from(alpha));
    let [red, green, blue] = Color::from_linear(red, green, blue).to_srgb();
    [red, green, blue, alpha]
}
