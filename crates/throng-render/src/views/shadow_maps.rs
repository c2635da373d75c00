//! The textures that hold each camera's shadow maps.

use glam::Mat4;
use throng_gpu::ViewId;
use throng_gpu::internal::{Recorder, TargetShape, create_target, layer_of};

use super::cameras::Camera;
use super::cascades::Cascade;
use crate::abi;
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

/// One camera's maps of one kind.
pub(crate) struct MapArray {
    pub array: wgpu::TextureView,
    pub layers: Vec<wgpu::TextureView>,
}

/// A map's side, and the number of them.
type Shape = (u32, usize);

impl MapArray {
    /// For the hardware to draw into.
    pub fn of_depth(device: &wgpu::Device, shape: Shape) -> Self {
        Self::new(device, shape, ShadowCascade::FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT)
    }

    /// For the software rasteriser, since no compute shader can write a depth texture.
    pub fn of_raster(device: &wgpu::Device, shape: Shape) -> Self {
        let (format, usage) = (wgpu::TextureFormat::R32Float, wgpu::TextureUsages::STORAGE_BINDING);
        Self::new(device, shape, format, usage)
    }

    fn new(
        device: &wgpu::Device,
        (side, count): Shape,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> Self {
        let shape = TargetShape { layers: Some(count as u32), ..[side; 2].into() };
        let usage = usage | wgpu::TextureUsages::TEXTURE_BINDING;
        let array = create_target(device, "ShadowMaps::array", shape, format, usage);
        Self { layers: (0..count as u32).map(|layer| layer_of(&array, layer)).collect(), array }
    }

    fn shape(&self) -> Shape {
        (self.array.texture().width(), self.layers.len())
    }
}

/// One camera's.
pub(crate) struct Maps {
    pub depth: MapArray,
    /// While its cascades compute.
    pub raster: Option<MapArray>,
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
        let arrays =
            self.by_camera.iter().flatten().flat_map(|it| it.raster.iter().chain([&it.depth]));
        arrays
            .map(MapArray::shape)
            .map(|(side, count)| 4 * u64::from(side).pow(2) * count as u64)
            .sum()
    }

    pub fn of_camera(&self, camera: usize) -> Option<&Maps> {
        self.by_camera[camera].as_ref()
    }

    /// The depth map of each cascade of every camera in turn, and any raster map.
    pub fn layers(&self) -> impl Iterator<Item = (&wgpu::TextureView, Option<&wgpu::TextureView>)> {
        self.by_camera.iter().flatten().flat_map(|Maps { depth, raster }| {
            let layers = depth.layers.iter().enumerate();
            layers.map(move |(index, layer)| (layer, raster.as_ref().map(|it| &it.layers[index])))
        })
    }

    /// Whether the host has cleared the depth maps, and drawn into them.
    pub fn is_open(&self) -> bool {
        self.opened.is_some()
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
        cascades.zip(self.layers().map(|(depth, _)| depth)).map(open).collect()
    }

    /// Fails if the host has drawn into other maps than these cameras have.
    pub fn check(&self, cameras: &[Camera]) -> Result<()> {
        if self.opened.as_ref().is_some_and(|opened| *opened != layouts(cameras)) {
            let cause = "the views or the lighting changed between `open_shadows` and `prepare`";
            return Err(RenderError::InvalidLighting(cause));
        }
        Ok(())
    }

    /// Readies the maps for a frame.
    pub fn begin(&mut self, device: &wgpu::Device, cameras: &[Camera], cascades: &[abi::View]) {
        self.reserve(device, cameras);
        self.opened = None;
        for (camera, maps) in self.by_camera.iter_mut().enumerate() {
            let Some(Maps { depth, raster }) = maps else { continue };
            let computes = cascades.iter().any(|it| it.parent() == camera && it.computes());
            let create = || MapArray::of_raster(device, depth.shape());
            *raster = computes.then(|| raster.take().unwrap_or_else(create));
        }
    }

    /// Maps of the same shape are used again, in their order.
    fn reserve(&mut self, device: &wgpu::Device, cameras: &[Camera]) {
        let mut old: Vec<Maps> = self.by_camera.drain(..).flatten().collect();
        self.by_camera.extend(cameras.iter().map(|camera| {
            let shape = (camera.shadows?.resolution, camera.cascades.len());
            let kept = old.iter().position(|maps| maps.depth.shape() == shape);
            Some(kept.map_or_else(
                || Maps { depth: MapArray::of_depth(device, shape), raster: None },
                |index| old.remove(index),
            ))
        }));
    }
}

fn layouts(cameras: &[Camera]) -> Vec<Layout> {
    cameras.iter().filter_map(|it| Some((it.shadows?.resolution, it.cascades.clone()))).collect()
}
