//! The texture that holds every view's shadow maps.

use glam::Mat4;
use throng_gpu::ViewId;
use throng_gpu::internal::Recorder;

use super::cameras::Camera;
use super::cascades::Cascade;
use crate::api::{RenderError, Result};

/// One of a view's shadow maps, open for the host to draw its own casters into.
#[derive(Clone, Debug)]
pub struct ShadowCascade {
    view: ViewId,
    clip_from_world: Mat4,
    map: wgpu::TextureView,
}

impl ShadowCascade {
    /// The maps' format. They have one sample and standard depth, and need no depth bias.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

    /// The view that it serves.
    pub fn view(&self) -> ViewId {
        self.view
    }

    /// The orthographic camera to draw with.
    pub fn clip_from_world(&self) -> Mat4 {
        self.clip_from_world
    }

    /// Begins a pass with no colour target that adds to the map.
    pub fn begin_pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("host shadows"),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.map,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Load,
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}

pub(crate) fn create_maps(device: &wgpu::Device, side: u32, layers: u32) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("ShadowMaps::array"),
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: layers.max(1) },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: ShadowCascade::FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2Array),
        ..Default::default()
    })
}

pub(crate) struct ShadowMaps {
    pub array: wgpu::TextureView,
    pub layers: Vec<wgpu::TextureView>,
    /// The cascades that the host has drawn into since the last frame.
    opened: Option<Vec<Cascade>>,
}

impl ShadowMaps {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { array: create_maps(device, 1, 0), layers: Vec::new(), opened: None }
    }

    pub fn gpu_bytes(&self) -> u64 {
        4 * u64::from(self.array.texture().width()).pow(2) * self.layers.len() as u64
    }

    pub fn forget(&mut self) {
        self.opened = None;
    }

    /// Clears the maps, and hands them out.
    pub fn open(&mut self, recorder: &mut Recorder<'_>, cameras: &[Camera]) -> Vec<ShadowCascade> {
        self.reserve(recorder.device, cameras);
        self.opened = Some(all_cascades(cameras).map(|(_, cascade)| cascade).collect());
        let open = |((view, cascade), map): ((ViewId, Cascade), &wgpu::TextureView)| {
            recorder.render_pass("shadows", None, map, wgpu::LoadOp::Clear(1.0));
            let clip_from_world = cascade.clip_from_world().as_mat4();
            ShadowCascade { view, clip_from_world, map: map.clone() }
        };
        all_cascades(cameras).zip(&self.layers).map(open).collect()
    }

    /// Readies the maps for a frame, and says how its passes start.
    pub fn begin(
        &mut self,
        device: &wgpu::Device,
        cameras: &[Camera],
    ) -> Result<wgpu::LoadOp<f32>> {
        let replaced = self.reserve(device, cameras);
        match self.opened.take() {
            None => Ok(wgpu::LoadOp::Clear(1.0)),
            Some(opened)
                if !replaced
                    && all_cascades(cameras)
                        .map(|(_, cascade)| cascade)
                        .eq(opened.iter().copied()) =>
            {
                Ok(wgpu::LoadOp::Load)
            }
            Some(_) => Err(RenderError::InvalidLighting(
                "the views or the lighting changed between `open_shadows` and `prepare`",
            )),
        }
    }

    /// Says whether that took a new texture.
    fn reserve(&mut self, device: &wgpu::Device, cameras: &[Camera]) -> bool {
        let count = all_cascades(cameras).count();
        let side = cameras
            .iter()
            .find_map(|camera| camera.shadows)
            .map_or(1, |shadows| shadows.resolution);
        if count == self.layers.len() && side == self.array.texture().width() {
            return false;
        }
        self.array = create_maps(device, side, count as u32);
        let layer = |layer: u32| {
            self.array.texture().create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        self.layers = (0..count as u32).map(layer).collect();
        true
    }
}

fn all_cascades(cameras: &[Camera]) -> impl Iterator<Item = (ViewId, Cascade)> {
    cameras
        .iter()
        .flat_map(|camera| camera.cascades.iter().map(|&cascade| (camera.view.id(), cascade)))
}
