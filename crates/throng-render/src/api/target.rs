//! The targets of a render pass, as a pipeline must know them.

use throng_gpu::DepthMode;
use throng_gpu::internal::RenderState;

use super::{RenderError, Result};

/// What a pass writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    /// What the material returns.
    Color,
    Depth,
    Normals,
    Motion,
    UnitIds,
    /// In two targets of one format.
    Surfaces,
}

/// All that a pipeline must know of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    pub output: Output,
    /// A material with targets of its own ignores it.
    pub color_format: Option<wgpu::TextureFormat>,
    pub depth_format: wgpu::TextureFormat,
    pub depth_mode: DepthMode,
    pub sample_count: u32,
    pub is_mirrored: bool,
    pub clamps_depth: bool,
}

impl Target {
    /// The renderer's own depth passes.
    pub fn own_depth(depth_mode: DepthMode) -> Self {
        let depth_format = wgpu::TextureFormat::Depth32Float;
        Self {
            output: Output::Depth,
            color_format: None,
            depth_format,
            depth_mode,
            sample_count: 1,
            is_mirrored: false,
            clamps_depth: false,
        }
    }

    /// A pass of the renderer's own, of depth alone, for the same view.
    pub fn own_depth_of_view(self) -> Self {
        let Self { sample_count, is_mirrored, clamps_depth, .. } = self;
        Self { sample_count, is_mirrored, clamps_depth, ..Self::own_depth(self.depth_mode) }
    }

    /// A pipeline's depth test and samples.
    pub fn render_state(&self) -> RenderState<'static> {
        RenderState {
            depth_stencil: Some(wgpu::DepthStencilState {
                format: self.depth_format,
                depth_write_enabled: Some(true),
                depth_compare: Some(self.depth_mode.compare()),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.sample_count, ..Default::default() },
            ..Default::default()
        }
    }

    pub fn check(&self, device: &wgpu::Device) -> Result<()> {
        let refuse = |cause: String| Err(RenderError::UnsupportedTarget(cause));
        if !self.depth_format.has_depth_aspect() {
            return refuse(format!("{:?} does not hold depth", self.depth_format));
        }
        let holds_integers = matches!(self.output, Output::UnitIds | Output::Surfaces);
        if let Some(format) = self.color_format.filter(|_| !holds_integers)
            && !matches!(
                format.sample_type(None, None),
                Some(wgpu::TextureSampleType::Float { .. })
            )
        {
            return refuse(format!("{format:?} does not hold colours"));
        }
        let mut formats = self.color_format.into_iter().chain([self.depth_format]);
        formats.try_for_each(|format| check_format(device, format, self.sample_count))
    }
}

/// How the software rasteriser samples a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    /// For each pixel.
    pub samples: u32,
    /// They become one colour and a coverage. Otherwise they are the target's own.
    pub resolves: bool,
    /// Each keeps its surface for the host to light, and has no colour.
    pub stores_surfaces: bool,
}

impl Sampling {
    pub const SINGLE: Self = Self { samples: 1, resolves: false, stores_surfaces: false };

    /// Of the texture that the composite reads.
    pub fn layer_count(self) -> u32 {
        if self.resolves { 1 } else { self.samples << u32::from(self.stores_surfaces) }
    }
}

pub(crate) fn is_blendable(device: &wgpu::Device, format: wgpu::TextureFormat) -> bool {
    let flags = format.guaranteed_format_features(device.features()).flags;
    flags.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE)
}

pub(crate) fn is_signed(format: wgpu::TextureFormat) -> bool {
    use wgpu::TextureFormat::*;
    matches!(
        format,
        R16Float
            | Rg16Float
            | Rgba16Float
            | R32Float
            | Rg32Float
            | Rgba32Float
            | Rg16Snorm
            | Rgba16Snorm
            | Rgba8Snorm
    )
}

/// Whether the shader must encode sRGB, since the target does not.
pub(crate) fn encodes_srgb(format: wgpu::TextureFormat) -> bool {
    use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm, Rgba16Unorm};
    matches!(format, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm | Rgba16Unorm)
}

fn check_format(
    device: &wgpu::Device,
    format: wgpu::TextureFormat,
    sample_count: u32,
) -> Result<()> {
    let features = device.features();
    let promised = format.guaranteed_format_features(features);
    // With this feature an adapter may offer more than is promised, which only it can tell.
    let may_offer_more = features
        .contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
        && matches!(sample_count, 2 | 8 | 16);
    let cause = if !features.contains(format.required_features())
        || !promised.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
    {
        format!("this device cannot render to {format:?}")
    } else if !promised.flags.sample_count_supported(sample_count) && !may_offer_more {
        format!("this device cannot give {format:?} {sample_count} samples; try 1 or 4")
    } else {
        return Ok(());
    };
    Err(RenderError::UnsupportedTarget(cause))
}
