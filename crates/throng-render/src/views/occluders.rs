//! What hides units in a view: the host's depth, and the nearer units.

use throng_gpu::internal::size_of_target;
use throng_gpu::{View, ViewId};

use crate::api::{RenderError, Result};

/// The host's depth pre-pass for one view.
#[derive(Clone)]
pub(crate) struct HostDepth {
    pub view: ViewId,
    pub texture: wgpu::TextureView,
    pub origin_px: [u32; 2],
}

impl HostDepth {
    pub fn new(view: ViewId, depth: &wgpu::TextureView, origin_px: [u32; 2]) -> Result<Self> {
        let texture = depth.texture();
        if !texture.format().has_depth_aspect()
            || !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING)
        {
            let cause = "its occluding depth must be a depth texture with TEXTURE_BINDING usage";
            return Err(RenderError::InvalidView { view, cause });
        }
        Ok(Self { view, texture: depth.clone(), origin_px })
    }

    fn covers(&self, size_px: [u32; 2]) -> bool {
        (0..2).all(|axis| {
            self.origin_px[axis].saturating_add(size_px[axis])
                <= size_of_target(&self.texture)[axis]
        })
    }
}

#[derive(Clone, Default)]
pub(crate) struct Occluders {
    pub host: Option<HostDepth>,
    /// The least diagonal of a unit that occludes.
    pub unit_size_px: Option<f32>,
}

impl Occluders {
    pub fn of(view: &View, sample_count: u32, host_depths: &[HostDepth]) -> Result<Self> {
        let own = view.settings();
        if !own.culling || own.culling_camera.is_some() || own.clamps_depth {
            return Ok(Self::default());
        }
        // A viewport of one depth keeps nothing of the host's.
        let has_range = own.depth_range[0] < own.depth_range[1];
        let host = host_depths.iter().rfind(|depth| has_range && depth.view == view.id());
        if host.is_some_and(|host| !host.covers(view.size())) {
            let cause = "its occluding depth does not cover it";
            return Err(RenderError::InvalidView { view: view.id(), cause });
        }
        // Depth at a pixel's middle says nothing of its other samples.
        let host = host.filter(|host| host.texture.texture().sample_count() == sample_count);
        Ok(Self { host: host.cloned(), unit_size_px: own.occluder_size_px })
    }

    pub fn any(&self) -> bool {
        self.host.is_some() || self.unit_size_px.is_some()
    }
}
