//! The textures that hold each camera's shadow maps.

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

/// One camera's.
struct Maps {
    array: wgpu::TextureView,
    layers: Vec<wgpu::TextureView>,
}

impl Maps {
    fn new(device: &wgpu::Device, (side, count): (u32, usize)) -> Self {
        let array = create_maps(device, side, count as u32);
        let layer = |layer: u32| {
            array.texture().create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        Self { layers: (0..count as u32).map(layer).collect(), array }
    }

    fn shape(&self) -> (u32, usize) {
        (self.array.texture().width(), self.layers.len())
    }
}

/// A camera's side of a map, and its cascades.
type Layout = (u32, Vec<Cascade>);

#[derive(Default)]
pub(crate) struct ShadowMaps {
    by_camera: Vec<Option<Maps>>,
    /// What the host has drawn into since the last frame, for each camera that has shadows.
    opened: Option<Vec<Layout>>,
}

impl ShadowMaps {
    pub fn gpu_bytes(&self) -> u64 {
        let shapes = self.by_camera.iter().flatten().map(Maps::shape);
        shapes.map(|(side, count)| 4 * u64::from(side).pow(2) * count as u64).sum()
    }

    pub fn array(&self, camera: usize) -> Option<&wgpu::TextureView> {
        self.by_camera[camera].as_ref().map(|maps| &maps.array)
    }

    /// Of every camera in turn.
    pub fn layers(&self) -> impl Iterator<Item = &wgpu::TextureView> {
        self.by_camera.iter().flatten().flat_map(|maps| &maps.layers)
    }

    pub fn forget(&mut self) {
        self.opened = None;
    }

    /// Clears the maps, and hands them out.
    pub fn open(&mut self, recorder: &mut Recorder<'_>, cameras: &[Camera]) -> Vec<ShadowCascade> {
        self.reserve(recorder.device, cameras);
        self.opened = Some(layouts(cameras));
        let cascades =
            cameras.iter().flat_map(|it| it.cascades.iter().map(|own| (it.view.id(), own)));
        let open = |((view, cascade), map): ((ViewId, &Cascade), &wgpu::TextureView)| {
            recorder.render_pass("shadows", None, map, wgpu::LoadOp::Clear(1.0));
            let clip_from_world = cascade.clip_from_world().as_mat4();
            ShadowCascade { view, clip_from_world, map: map.clone() }
        };
        cascades.zip(self.layers()).map(open).collect()
    }

    /// Fails if the host has drawn into other maps than these cameras have.
    pub fn check(&self, cameras: &[Camera]) -> Result<()> {
        if self.opened.as_ref().is_some_and(|opened| *opened != layouts(cameras)) {
            let cause = "the views or the lighting changed between `open_shadows` and `prepare`";
            return Err(RenderError::InvalidLighting(cause));
        }
        Ok(())
    }

    /// Readies the maps for a frame, and says how its passes start.
    pub fn begin(&mut self, device: &wgpu::Device, cameras: &[Camera]) -> wgpu::LoadOp<f32> {
        self.reserve(device, cameras);
        self.opened.take().map_or(wgpu::LoadOp::Clear(1.0), |_| wgpu::LoadOp::Load)
    }

    /// Maps of the same shape are used again, in their order.
    fn reserve(&mut self, device: &wgpu::Device, cameras: &[Camera]) {
        let mut old: Vec<Maps> = self.by_camera.drain(..).flatten().collect();
        self.by_camera.extend(cameras.iter().map(|camera| {
            let shape = (camera.shadows?.resolution, camera.cascades.len());
            let kept = old.iter().position(|maps| maps.shape() == shape);
            Some(kept.map_or_else(|| Maps::new(device, shape), |index| old.remove(index)))
        }));
    }
}

fn layouts(cameras: &[Camera]) -> Vec<Layout> {
    cameras.iter().filter_map(|it| Some((it.shadows?.resolution, it.cascades.clone()))).collect()
}
