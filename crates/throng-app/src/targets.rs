//! The textures that a scene is drawn into.

use anyhow::{Result, ensure};
use throng::{DepthMode, wgpu};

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
        Self::create(device, size, msaa, true, true)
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
}
