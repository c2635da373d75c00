//! A window's surface, kept usable through resizing and loss.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use throng::wgpu::{self, CurrentSurfaceTexture, util::TextureBlitter};
use winit::window::Window;

use crate::Gpu;

pub struct Surface {
    instance: wgpu::Instance,
    pub(super) window: Arc<Window>,
    /// None once it is lost. A window can have only one at a time.
    surface: Option<wgpu::Surface<'static>>,
    /// The size that it is set up for; none if it must be set up again.
    size_px: Option<[u32; 2]>,
    /// Takes sRGB bytes as they are.
    plain_format: wgpu::TextureFormat,
    format: wgpu::TextureFormat,
    blitter: TextureBlitter,
}

impl Surface {
    /// Also opens a device that can draw to it.
    pub async fn new(window: Arc<Window>, baseline: bool) -> Result<(Self, Gpu)> {
        let instance = Gpu::instance();
        let surface = create(&instance, &window)?;
        let gpu = Gpu::open(&instance, Some(&surface), baseline).await?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let has_bytes = |format: &&wgpu::TextureFormat| {
            use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
            matches!(format.remove_srgb_suffix(), Bgra8Unorm | Rgba8Unorm)
        };
        let format = *(formats.iter().filter(has_bytes).min_by_key(|format| format.is_srgb()))
            .or(formats.first())
            .with_context(|| format!("{} cannot draw to this display", gpu.adapter_name))?;
        let plain_format = format.remove_srgb_suffix();
        let blitter = TextureBlitter::new(&gpu.device, plain_format);
        let surface = Some(surface);
        Ok((Self { instance, window, surface, size_px: None, plain_format, format, blitter }, gpu))
    }

    /// The texture for the next frame, or none if this frame must be left out.
    pub fn acquire(
        &mut self,
        gpu: &Gpu,
        size_px: [u32; 2],
    ) -> Result<Option<wgpu::SurfaceTexture>> {
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => lost.insert(create(&self.instance, &self.window)?),
        };
        if self.size_px.replace(size_px) != Some(size_px) {
            let [width, height] = size_px;
            let Some(defaults) = surface.get_default_config(&gpu.adapter, width, height) else {
                bail!("{} can no longer draw to this display", gpu.adapter_name);
            };
            let configuration = wgpu::SurfaceConfiguration {
                format: self.format,
                view_formats: vec![self.plain_format],
                present_mode: wgpu::PresentMode::AutoVsync,
                ..defaults
            };
            surface.configure(&gpu.device, &configuration);
        }
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => return Ok(Some(texture)),
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.size_px = None;
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.size_px = None,
            CurrentSurfaceTexture::Lost => self.lose(),
            CurrentSurfaceTexture::Validation => gpu.check()?,
        }
        Ok(None)
    }

    /// Lets the surface go. The next frame makes another.
    pub fn lose(&mut self) {
        (self.surface, self.size_px) = (None, None);
    }

    pub fn copy(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        picture: &wgpu::TextureView,
        frame: &wgpu::SurfaceTexture,
    ) {
        let format = Some(self.plain_format);
        let view = frame
            .texture
            .create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
        self.blitter.copy(device, encoder, picture, &view);
    }
}

fn create(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    instance.create_surface(Arc::clone(window)).context(
        "cannot draw to the window. Install your card's Vulkan driver, or Mesa's software one",
    )
}
