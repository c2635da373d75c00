//! What a host tells the sprite renderer.

use throng_gpu::{DepthMode, View};

/// The host's render pass, which the pipelines must match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpriteOptions {
    pub(super) color_format: wgpu::TextureFormat,
    pub(super) depth_format: Option<wgpu::TextureFormat>,
    pub(crate) depth_mode: DepthMode,
    pub(super) sample_count: u32,
}

impl SpriteOptions {
    /// One colour target, with no depth and no MSAA.
    ///
    /// Float and `Srgb` formats blend linear light. For the others the shader encodes sRGB, and
    /// that is what is blended.
    pub fn new(color_format: wgpu::TextureFormat) -> Self {
        Self { color_format, depth_format: None, depth_mode: DepthMode::Standard, sample_count: 1 }
    }

    /// Says that the pass has a depth target. It can hide markers, and is never written.
    #[must_use]
    pub fn depth_format(self, format: impl Into<Option<wgpu::TextureFormat>>) -> Self {
        Self { depth_format: format.into(), ..self }
    }

    /// Says which end of the depth range is near, in that target and in the 3D views.
    #[must_use]
    pub fn depth_mode(self, depth_mode: DepthMode) -> Self {
        Self { depth_mode, ..self }
    }

    /// Says how many samples the targets have.
    #[must_use]
    pub fn sample_count(self, sample_count: u32) -> Self {
        Self { sample_count, ..self }
    }

    /// The same, but for what a 3D view has of its own.
    pub(crate) fn over(self, scene: &View) -> Self {
        let own = scene.settings();
        Self {
            color_format: own.color_format.unwrap_or(self.color_format),
            depth_format: self.depth_format.map(|usual| own.depth_format.unwrap_or(usual)),
            depth_mode: own.depth_mode.unwrap_or(self.depth_mode),
            sample_count: own.sample_count.unwrap_or(self.sample_count),
        }
    }
}
