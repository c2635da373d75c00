//! The passes that a host can have the crowd drawn in, besides its colour pass.

use super::{Output, RenderError, RendererOptions, Result, Target, is_signed};

/// A kind of pass for [`Renderer::draw_pass`](crate::Renderer::draw_pass). Each writes depth too.
///
/// Its depth format and sample count are the view's unless it is given others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pass {
    output: Output,
    color_format: Option<wgpu::TextureFormat>,
    depth_format: Option<wgpu::TextureFormat>,
    sample_count: Option<u32>,
}

impl Pass {
    /// The format of [`Pass::unit_ids`].
    pub const UNIT_ID_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;
    /// The format of both targets of [`Pass::surfaces`].
    pub const SURFACE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Uint;

    fn new(output: Output, color_format: Option<wgpu::TextureFormat>) -> Self {
        Self { output, color_format, depth_format: None, sample_count: None }
    }

    /// Depth, with no colour target.
    pub fn depth() -> Self {
        Self::new(Output::Depth, None)
    }

    /// Normals in the world, normal maps included, with an alpha of 1. A format that holds nothing
    /// below 0 gets `normal * 0.5 + 0.5`.
    pub fn normals(format: wgpu::TextureFormat) -> Self {
        Self::new(Output::Normals, Some(format))
    }

    /// Each point's place in the viewport less its place a frame ago, as a share of the viewport's
    /// size, with Y down. It needs [`RendererOptions::motion_vectors`] and a signed float format.
    pub fn motion(format: wgpu::TextureFormat) -> Self {
        Self::new(Output::Motion, Some(format))
    }

    /// Each unit's `UnitId::index` plus 1, in [`Pass::UNIT_ID_FORMAT`] with one sample.
    pub fn unit_ids() -> Self {
        Self::new(Output::UnitIds, Some(Self::UNIT_ID_FORMAT)).sample_count(1)
    }

    /// A G-buffer: each sample's colour, normal and other material values, unlit, packed into two
    /// targets of [`Pass::SURFACE_FORMAT`]. [`SURFACE_WGSL`](crate::SURFACE_WGSL) reads them.
    ///
    /// It is fastest in a view that has [surfaces only](throng_gpu::View::surfaces_only).
    pub fn surfaces() -> Self {
        Self::new(Output::Surfaces, Some(Self::SURFACE_FORMAT))
    }

    /// Says what the pass's depth target holds.
    #[must_use]
    pub fn depth_format(self, format: wgpu::TextureFormat) -> Self {
        Self { depth_format: Some(format), ..self }
    }

    /// Says how many samples the pass's targets have.
    #[must_use]
    pub fn sample_count(self, sample_count: u32) -> Self {
        Self { sample_count: Some(sample_count), ..self }
    }

    pub(crate) fn is_unit_ids(&self) -> bool {
        self.output == Output::UnitIds
    }

    /// For a view whose colour pass has `color`.
    pub(crate) fn target(
        &self,
        device: &wgpu::Device,
        options: &RendererOptions,
        color: Target,
    ) -> Result<Target> {
        let target = Target {
            output: self.output,
            color_format: self.color_format,
            depth_format: self.depth_format.unwrap_or(color.depth_format),
            sample_count: self.sample_count.unwrap_or(color.sample_count),
            ..color
        };
        target.check(device)?;
        if self.output == Output::Motion
            && !(options.motion_vectors && self.color_format.is_some_and(is_signed))
        {
            let cause = "motion vectors need `RendererOptions::motion_vectors`, and a format such as Rg16Float";
            return Err(RenderError::UnsupportedTarget(cause.into()));
        }
        Ok(target)
    }
}
