//! What a host tells a renderer, and what to ask of a device.

use throng_gpu::{DepthMode, View};

use super::{Output, Result, Target};

pub(crate) const ATOMICS_64: wgpu::Features =
    wgpu::Features::SHADER_INT64.union(wgpu::Features::SHADER_INT64_ATOMIC_MIN_MAX);
const COMPRESSION_FEATURES: wgpu::Features =
    wgpu::Features::TEXTURE_COMPRESSION_BC.union(wgpu::Features::TEXTURE_COMPRESSION_ETC2);

/// The features and limits that make Throng fastest on this adapter. Add the host's own to them.
///
/// None is required: everything also works on a device with WebGPU's defaults.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    let most = adapter.limits();
    // A software driver decodes a block for each texel that it reads, and takes four times as long.
    let is_cpu = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
    let compression = if is_cpu { wgpu::Features::empty() } else { COMPRESSION_FEATURES };
    wgpu::DeviceDescriptor {
        required_features: adapter.features()
            & (ATOMICS_64 | compression | wgpu::Features::TIMESTAMP_QUERY),
        required_limits: wgpu::Limits {
            max_buffer_size: most.max_buffer_size,
            max_storage_buffer_binding_size: most.max_storage_buffer_binding_size,
            max_texture_dimension_2d: most.max_texture_dimension_2d,
            max_texture_array_layers: most.max_texture_array_layers,
            ..wgpu::Limits::default().or_worse_values_from(&most)
        },
        ..wgpu::DeviceDescriptor::default()
    }
}

/// The host's render pass, which a renderer's pipelines must match. A [`View`] may differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RendererOptions {
    pub(crate) color_format: wgpu::TextureFormat,
    pub(crate) depth_format: wgpu::TextureFormat,
    pub(crate) depth_mode: DepthMode,
    pub(crate) sample_count: u32,
    pub(crate) motion_vectors: bool,
}

impl RendererOptions {
    /// One colour target and a depth target, with standard depth and no MSAA.
    ///
    /// Float and `Srgb` formats receive linear light. For the others, the shader encodes sRGB.
    pub fn new(color_format: wgpu::TextureFormat, depth_format: wgpu::TextureFormat) -> Self {
        Self {
            color_format,
            depth_format,
            depth_mode: DepthMode::Standard,
            sample_count: 1,
            motion_vectors: false,
        }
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

    /// Keeps each frame's poses for the next, which [`Pass::motion`](crate::Pass::motion) and a
    /// material's `surface.motion` need. That takes about 80 more bytes of GPU memory a unit,
    /// and lowers [`Renderer::max_units`](crate::Renderer::max_units).
    #[must_use]
    pub fn motion_vectors(self, motion_vectors: bool) -> Self {
        Self { motion_vectors, ..self }
    }

    /// The host's colour pass, for a view that has no settings of its own.
    pub(crate) fn target(&self) -> Target {
        Target {
            output: Output::Color,
            color_format: Some(self.color_format),
            depth_format: self.depth_format,
            sample_count: self.sample_count,
            ..Target::own_depth(self.depth_mode)
        }
    }

    pub(crate) fn check(&self, device: &wgpu::Device) -> Result<()> {
        super::device::check_device(device)?;
        self.target().check(device)
    }
}

/// What another crate's pipelines must match to draw in the renderer's pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is documented at `RendererOptions`")]
pub struct HostPass {
    pub color_format: wgpu::TextureFormat,
    pub depth_format: wgpu::TextureFormat,
    pub depth_mode: DepthMode,
    pub sample_count: u32,
}

impl From<RendererOptions> for HostPass {
    fn from(options: RendererOptions) -> Self {
        let RendererOptions { color_format, depth_format, depth_mode, sample_count, .. } = options;
        Self { color_format, depth_format, depth_mode, sample_count }
    }
}

impl HostPass {
    /// The renderer's options, but for those that the view has of its own.
    pub fn of(options: RendererOptions, view: &View) -> Self {
        let own = view.settings();
        Self {
            color_format: own.color_format.unwrap_or(options.color_format),
            depth_format: own.depth_format.unwrap_or(options.depth_format),
            depth_mode: own.depth_mode.unwrap_or(options.depth_mode),
            sample_count: own.sample_count.unwrap_or(options.sample_count),
        }
    }

    /// Fails if the device cannot draw to such targets.
    pub fn check(self, device: &wgpu::Device) -> Result<()> {
        let options = RendererOptions::new(self.color_format, self.depth_format);
        options.sample_count(self.sample_count).target().check(device)
    }
}

/// Which rasteriser draws the units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Raster {
    /// For each unit, the one that is faster on this device, as measured over the first frames
    /// that could gain from it. Until then, and without timestamps, by a rule that is bolder than
    /// [`Raster::Rule`] on a graphics card, and more cautious on any other device.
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

/// What the colour pass shows. The debug views leave materials with targets of their own alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Show {
    /// The units as they are meant to look.
    #[default]
    Lit,
    /// A hue for each level of detail: red for 0, then yellow, green, cyan, blue and purple.
    Level,
    /// Orange for the hardware rasteriser, and blue for compute.
    Raster,
    /// Normals in the world, as `normal * 0.5 + 0.5` in sRGB.
    Normals,
    /// A hue for each unit.
    UnitId,
    /// The lit units, in the spheres that they are culled by.
    Bounds,
}
