//! The textures that a scene is drawn into.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::ImageEncoder;
use throng::{Color, DepthMode, wgpu};

use crate::gpu::Gpu;

pub const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
/// The same bytes, with no sRGB encoding on the way in or out.
pub const PLAIN_COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const DEPTH_MODE: DepthMode = DepthMode::Reversed;
const WINDOW_BACKGROUND: wgpu::Color = wgpu::Color { r: 0.045, g: 0.055, b: 0.075, a: 1.0 };

pub struct Targets {
    pub color: wgpu::TextureView,
    /// Under MSAA: what is drawn into, and then resolved into `color`.
    samples: Option<wgpu::TextureView>,
    pub depth: wgpu::TextureView,
    background: wgpu::Color,
}

impl Targets {
    pub fn new(
        device: &wgpu::Device,
        size: [u32; 2],
        msaa: u32,
        depth_is_read: bool,
    ) -> Result<Self> {
        Self::create(device, size, msaa, depth_is_read, false)
    }

    /// Targets that are cleared to an opaque grey, and have a [plain view](Self::plain_color).
    pub fn for_window(device: &wgpu::Device, size: [u32; 2], msaa: u32) -> Result<Self> {
        Self::create(device, size, msaa, msaa == 1, true)
    }

    fn create(
        device: &wgpu::Device,
        size: [u32; 2],
        msaa: u32,
        depth_is_read: bool,
        in_window: bool,
    ) -> Result<Self> {
        use wgpu::TextureUsages as Usage;
        let ([width, height], limits) = (size, device.limits());
        let most = limits.max_texture_dimension_2d;
        ensure!(
            width.max(height) <= most,
            "--size {width}x{height} is over the device's {most} pixels a side"
        );
        let texture =
            |label: &str, format: wgpu::TextureFormat, sample_count: u32, usage: Usage| {
                let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
                let (dimension, usage) =
                    (wgpu::TextureDimension::D2, usage | Usage::RENDER_ATTACHMENT);
                let descriptor = wgpu::TextureDescriptor {
                    label: Some(label),
                    size,
                    mip_level_count: 1,
                    sample_count,
                    dimension,
                    format,
                    usage,
                    view_formats: if in_window && format == COLOR_FORMAT {
                        &[PLAIN_COLOR_FORMAT]
                    } else {
                        &[]
                    },
                };
                device.create_texture(&descriptor).create_view(&Default::default())
            };
        let sampled_if = |is_read| if is_read { Usage::TEXTURE_BINDING } else { Usage::empty() };
        Ok(Self {
            background: if in_window { WINDOW_BACKGROUND } else { wgpu::Color::TRANSPARENT },
            color: texture(
                "Targets::color",
                COLOR_FORMAT,
                1,
                Usage::COPY_SRC | sampled_if(in_window),
            ),
            samples: (msaa > 1)
                .then(|| texture("Targets::samples", COLOR_FORMAT, msaa, Usage::empty())),
            depth: texture("Targets::depth", DEPTH_FORMAT, msaa, sampled_if(depth_is_read)),
        })
    }

    /// Clears to a linear colour.
    pub fn with_background(self, color: throng::glam::Vec3) -> Self {
        let [r, g, b] = color.as_dvec3().into();
        Self { background: wgpu::Color { r, g, b, a: 1.0 }, ..self }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.color.texture().width(), self.color.texture().height()]
    }

    /// The colour as [`PLAIN_COLOR_FORMAT`], which egui blends in.
    pub fn plain_color(&self) -> wgpu::TextureView {
        let format = Some(PLAIN_COLOR_FORMAT);
        self.color
            .texture()
            .create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() })
    }

    pub fn begin_depth_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
    ) -> wgpu::RenderPass<'a> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("depth"),
            depth_stencil_attachment: Some(self.depth_attachment(false)),
            ..Default::default()
        })
    }

    pub fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
        keep_depth: bool,
    ) -> wgpu::RenderPass<'a> {
        let color = wgpu::RenderPassColorAttachment {
            view: self.samples.as_ref().unwrap_or(&self.color),
            depth_slice: None,
            resolve_target: self.samples.as_ref().map(|_| &self.color),
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(self.background),
                store: wgpu::StoreOp::Store,
            },
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("draw"),
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(self.depth_attachment(keep_depth)),
            timestamp_writes,
            ..Default::default()
        })
    }

    fn depth_attachment(&self, keep: bool) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let load =
            if keep { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(DEPTH_MODE.clear_value()) };
        wgpu::RenderPassDepthStencilAttachment {
            view: &self.depth,
            depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
            stencil_ops: None,
        }
    }

    /// Writes the last frame as a PNG file.
    pub fn save(&self, gpu: &Gpu, path: &Path) -> Result<()> {
        let texture = self.color.texture();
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
        gpu.wait(gpu.submit(encoder)?)?;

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
        crate::output::write_file(path, &png)
    }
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
