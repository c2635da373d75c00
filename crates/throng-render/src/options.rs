//! What a host tells a renderer, and what to ask of a device.

use glam::Vec3;
use throng_gpu::DepthMode;

use crate::error::{RenderError, Result};

pub(crate) const COMPUTE_RASTER_FEATURES: wgpu::Features =
    wgpu::Features::SHADER_INT64.union(wgpu::Features::SHADER_INT64_ATOMIC_MIN_MAX);

/// The features and limits that make Throng fastest on this adapter. Add the host's own to them.
///
/// None is required: everything also works on a device with WebGPU's defaults.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    let most = adapter.limits();
    wgpu::DeviceDescriptor {
        required_features: adapter.features()
            & (COMPUTE_RASTER_FEATURES | wgpu::Features::TIMESTAMP_QUERY),
        required_limits: wgpu::Limits {
            max_buffer_size: most.max_buffer_size,
            max_storage_buffer_binding_size: most.max_storage_buffer_binding_size,
            max_texture_dimension_2d: most.max_texture_dimension_2d,
            max_texture_array_layers: most.max_texture_array_layers,
            ..wgpu::Limits::default()
        },
        ..wgpu::DeviceDescriptor::default()
    }
}

/// The host's render pass, which a renderer's pipelines must match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RendererOptions {
    pub(crate) color_format: wgpu::TextureFormat,
    pub(crate) depth_format: wgpu::TextureFormat,
    pub(crate) depth_mode: DepthMode,
    pub(crate) sample_count: u32,
}

impl RendererOptions {
    /// One colour target and a depth target, with standard depth and no MSAA.
    ///
    /// Float and `Srgb` formats receive linear light. For the others, the shader encodes sRGB.
    pub fn new(color_format: wgpu::TextureFormat, depth_format: wgpu::TextureFormat) -> Self {
        Self { color_format, depth_format, depth_mode: DepthMode::Standard, sample_count: 1 }
    }

    /// Says which end of the depth range is near.
    #[must_use]
    pub fn depth_mode(self, depth_mode: DepthMode) -> Self {
        Self { depth_mode, ..self }
    }

    /// Says how many samples the targets have.
    #[must_use]
    pub fn sample_count(self, sample_count: u32) -> Self {
        Self { sample_count, ..self }
    }

    /// The shaders' pipeline constants.
    pub(crate) fn constants(&self) -> [(&'static str, f64); 1] {
        use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm, Rgba16Unorm};
        [(
            "ENCODE_SRGB",
            matches!(self.color_format, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm | Rgba16Unorm)
                .into(),
        )]
    }

    pub(crate) fn check(&self, device: &wgpu::Device) -> Result<()> {
        let (limits, default) = (device.limits(), wgpu::Limits::default());
        for (name, has, needs) in [
            ("storage buffers a stage", limits.max_storage_buffers_per_shader_stage.into(), 8),
            ("threads a workgroup", limits.max_compute_invocations_per_workgroup.into(), 256),
            ("texels a texture side", limits.max_texture_dimension_2d.into(), 8192),
            (
                "bytes a uniform binding",
                limits.max_uniform_buffer_binding_size,
                default.max_uniform_buffer_binding_size,
            ),
        ] {
            if has < needs {
                return Err(RenderError::UnsupportedDevice(format!(
                    "it has {has} {name}, not {needs}"
                )));
            }
        }

        let refuse = |cause: String| Err(RenderError::UnsupportedTarget(cause));
        let features = device.features();
        if !matches!(
            self.color_format.sample_type(None, None),
            Some(wgpu::TextureSampleType::Float { .. })
        ) {
            return refuse(format!("{:?} does not hold colours", self.color_format));
        }
        if !self.depth_format.has_depth_aspect() {
            return refuse(format!("{:?} does not hold depth", self.depth_format));
        }
        for format in [self.color_format, self.depth_format] {
            let promised = format.guaranteed_format_features(features);
            // With this feature an adapter may offer more than is promised, which only it can tell.
            let may_offer_more = features
                .contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
                && matches!(self.sample_count, 2 | 8 | 16);
            if !features.contains(format.required_features())
                || !promised.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
            {
                return refuse(format!("this device cannot render to {format:?}"));
            }
            if !promised.flags.sample_count_supported(self.sample_count) && !may_offer_more {
                return refuse(format!(
                    "this device cannot give {format:?} {} samples; try 1 or 4",
                    self.sample_count
                ));
            }
        }
        Ok(())
    }
}

/// Which rasteriser draws the units. Without 64-bit atomics it is always the hardware's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Raster {
    /// For each unit, the one that is faster on this device, as measured over the first frames
    /// that could gain from it. Until then, and without timestamps, as [`Raster::Rule`].
    #[default]
    Auto,
    /// Compute for triangles of up to about five pixels a side, once a view has about one of them
    /// for every three pixels. The same frame always gives the same picture.
    Rule,
    /// Indirect instancing for every unit.
    Hardware,
    /// Compute for every unit that is not too near.
    Compute,
}

/// A sun and ambient light. Colours are linear, and multiply a surface's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lighting {
    pub(crate) to_sun: Vec3,
    pub(crate) sun_color: Vec3,
    pub(crate) ambient_color: Vec3,
}

impl Default for Lighting {
    /// A white sun of 0.8 towards (0.4, 1, 0.6), and ambient light of 0.25.
    fn default() -> Self {
        Self {
            to_sun: Vec3::new(0.4, 1.0, 0.6).normalize(),
            sun_color: Vec3::splat(0.8),
            ambient_color: Vec3::splat(0.25),
        }
    }
}

impl Lighting {
    /// Puts the sun in this direction, of any length.
    #[must_use]
    pub fn sun_direction(self, to_sun: Vec3) -> Self {
        Self { to_sun: to_sun.normalize(), ..self }
    }

    /// Sets the light on a surface that faces the sun.
    #[must_use]
    pub fn sun_color(self, sun_color: Vec3) -> Self {
        Self { sun_color, ..self }
    }

    /// Sets the light on every surface.
    #[must_use]
    pub fn ambient_color(self, ambient_color: Vec3) -> Self {
        Self { ambient_color, ..self }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let is_color = |color: Vec3| color.is_finite() && color.min_element() >= 0.0;
        (self.to_sun.is_finite() && is_color(self.sun_color) && is_color(self.ambient_color))
            .then_some(self)
            .ok_or(RenderError::InvalidLighting)
    }
}
