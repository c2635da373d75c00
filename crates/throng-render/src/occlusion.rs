//! Depth pyramids of this frame, from the host's depth and from the nearer units.

use throng_gpu::ViewId;
use throng_gpu::internal::Kind::{Read, Store, Texels, Uniform};
use throng_gpu::internal::{Kernel, Recorder, Resource, shader_module};

use crate::cameras::Camera;
use crate::culling::{Culling, GpuCrowd};
use crate::environment::Environments;
use crate::error::{RenderError, Result};
use crate::pass::Target;
use crate::programs::Programs;
use crate::raster::{ComputeRaster, Drawing, create_target, size_of_target};
use crate::records::{self, FROM_COMPUTE, FROM_HARDWARE, FROM_HOST, NONE};

/// A pyramid has this side whatever its view's size, so that all fit one array.
const SIDE: u32 = 512;
const MIPS: u32 = SIDE.ilog2() + 1;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Float;
const GROUP_SIDE: u32 = 8;

/// The host's depth pre-pass for one view.
pub(crate) struct HostDepth {
    pub view: ViewId,
    texture: wgpu::TextureView,
    origin_px: [u32; 2],
}

impl HostDepth {
    pub fn new(view: ViewId, depth: &wgpu::TextureView, origin_px: [u32; 2]) -> Result<Self> {
        let texture = depth.texture();
        if !texture.format().has_depth_aspect()
            || texture.sample_count() != 1
            || !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING)
        {
            let cause = "its occluding depth must be a depth texture of one sample, with TEXTURE_BINDING usage";
            return Err(RenderError::InvalidView { view, cause });
        }
        Ok(Self { view, texture: depth.clone(), origin_px })
    }

    pub fn covers(&self, size_px: [u32; 2]) -> bool {
        (0..2).all(|axis| {
            self.origin_px[axis].saturating_add(size_px[axis])
                <= size_of_target(&self.texture)[axis]
        })
    }
}

/// What hides units in one view.
#[derive(Clone, Copy, Default)]
pub(crate) struct Occluders<'a> {
    pub host: Option<&'a HostDepth>,
    /// The least diagonal of a unit that occludes.
    pub unit_size_px: Option<f32>,
}

impl Occluders<'_> {
    pub fn any(&self) -> bool {
        self.host.is_some() || self.unit_size_px.is_some()
    }
}

/// An array of pyramids. One of a single texel stands in where no view has any.
pub(crate) fn create_pyramids(device: &wgpu::Device, layers: u32) -> wgpu::TextureView {
    let side = if layers == 0 { 1 } else { SIDE };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("Occlusion::pyramids"),
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: layers.max(1) },
        mip_level_count: side.ilog2() + 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2Array),
        ..Default::default()
    })
}

/// One view's pyramid.
struct Layer {
    /// Each mip level, and the kernel that writes it.
    mips: Vec<(wgpu::TextureView, Kernel)>,
    sources: wgpu::Buffer,
    unit_depth: Option<wgpu::TextureView>,
}

pub(crate) struct Occlusion {
    pub pyramids: wgpu::TextureView,
    layers: Vec<Layer>,
    gather: Kernel,
    reduce: Kernel,
    no_depth: wgpu::TextureView,
    /// Lists the nearer units.
    units: Option<Culling>,
}

/// The frame that pyramids are built for.
pub(crate) struct OccludedFrame<'a> {
    pub programs: &'a Programs,
    pub crowd: &'a GpuCrowd,
    /// Begun, but not yet run.
    pub culling: &'a Culling,
    pub environments: &'a Environments,
    pub cameras: &'a [Camera],
    /// These two are by camera.
    pub views: &'a [records::View],
    pub occluders: &'a [Occluders<'a>],
}

impl Occlusion {
    pub fn new(device: &wgpu::Device) -> Self {
        let module = shader_module(device, "pyramid", throng_shaders::PYRAMID);
        let gather_entries =
            [(1, Uniform), (2, Texels), (3, Read), (4, Texels), (5, Uniform), (7, Store(FORMAT))];
        Self {
            pyramids: create_pyramids(device, 0),
            layers: Vec::new(),
            gather: Kernel::new(device, &module, "gather", &gather_entries),
            reduce: Kernel::new(device, &module, "reduce", &[(6, Texels), (7, Store(FORMAT))]),
            no_depth: create_target(
                device,
                "Occlusion::no_depth",
                [1; 2],
                FORMAT,
                wgpu::TextureUsages::TEXTURE_BINDING,
            ),
            units: None,
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        let depths = self.layers.iter().filter_map(|layer| layer.unit_depth.as_ref());
        self.layers.len() as u64 * u64::from(SIDE * SIDE * 16 / 3)
            + depths.map(|depth| 4 * crate::raster::pixel_count(size_of_target(depth))).sum::<u64>()
            + self.units.as_ref().map_or(0, Culling::gpu_bytes)
    }

    /// Builds the pyramid of each view that has a layer.
    pub fn build(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &OccludedFrame<'_>,
        mut compute: Option<&mut ComputeRaster>,
    ) -> Result<()> {
        self.reserve_layers(
            recorder.device,
            frame.views.iter().filter(|view| view.pyramid_layer != NONE).count() as u32,
        );
        self.cull_occluders(recorder, frame)?;
        for (index, (view, occluders)) in frame
            .views
            .iter()
            .zip(frame.occluders)
            .enumerate()
            .filter(|(_, (_, occluders))| occluders.any())
        {
            let mut sources = records::Sources::default();
            if occluders.unit_size_px.is_some() {
                sources.flags |=
                    self.draw_occluders(recorder, frame, index, compute.as_deref_mut());
            }
            if let Some(host) = occluders.host {
                (sources.host_origin_px, sources.flags) =
                    (host.origin_px, sources.flags | FROM_HOST);
            }

            let layer = &mut self.layers[view.pyramid_layer as usize];
            recorder.upload(&layer.sources, 0, bytemuck::bytes_of(&sources));
            // Any storage buffer can stand in for a visibility buffer that is not read.
            let visibility =
                compute.as_ref().map_or(&frame.culling.lists, |compute| &compute.visibility);
            let gathered = [
                frame.culling.view_uniform(index),
                Resource::Texture(layer.unit_depth.as_ref().unwrap_or(&self.no_depth)),
                visibility.into(),
                Resource::Texture(occluders.host.map_or(&self.no_depth, |host| &host.texture)),
                Resource::Buffer(&layer.sources),
            ];
            fill_mips(recorder, &mut layer.mips, &gathered);
            if let Some(compute) = compute.as_ref().filter(|_| sources.flags & FROM_COMPUTE != 0) {
                compute.clear(recorder, view.size_px);
            }
        }
        Ok(())
    }

    fn reserve_layers(&mut self, device: &wgpu::Device, count: u32) {
        if count as usize <= self.layers.len() {
            return;
        }
        self.pyramids = create_pyramids(device, count);
        let mip = |layer: u32, mip: u32| {
            let view = self.pyramids.texture().create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_mip_level: mip,
                mip_level_count: Some(1),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..Default::default()
            });
            (view, if mip == 0 { &self.gather } else { &self.reduce }.clone())
        };
        let sources = wgpu::BufferDescriptor {
            label: Some("Occlusion::sources"),
            size: size_of::<records::Sources>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        let layer = |layer: u32| Layer {
            mips: (0..MIPS).map(|level| mip(layer, level)).collect(),
            sources: device.create_buffer(&sources),
            unit_depth: None,
        };
        self.layers = (0..count).map(layer).collect();
    }

    /// Lists the units that are large enough to occlude.
    fn cull_occluders(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &OccludedFrame<'_>,
    ) -> Result<()> {
        if frame.occluders.iter().all(|occluders| occluders.unit_size_px.is_none()) {
            return Ok(());
        }
        let (device, programs) = (recorder.device, frame.programs);
        let culling = self.units.get_or_insert_with(|| Culling::new(device, programs));
        let views: Vec<records::View> = std::iter::zip(frame.views, frame.occluders)
            .map(|(view, occluders)| records::View {
                layers: occluders.unit_size_px.map_or(0, |_| view.layers),
                min_size_px: occluders.unit_size_px.unwrap_or(0.0),
                pyramid_layer: NONE,
                // Nothing is shaded or joined.
                compute_overhead: 0,
                ..*view
            })
            .collect();
        culling.begin(recorder, frame.culling.frame, &views)?;
        // With the same history, an occluder gets the level that it is about to be drawn at.
        let state_bytes = 4 * u64::from(culling.frame.slot_capacity) * views.len() as u64;
        recorder.encoder.copy_buffer_to_buffer(
            frame.culling.states.buffer(),
            0,
            culling.states.buffer(),
            0,
            state_bytes,
        );
        culling.run(device, &mut recorder.compute_pass("occluders"), frame.crowd, &self.pyramids);
        culling.bind_views(device, programs, frame.crowd);
        Ok(())
    }

    /// Draws one view's occluders, and says where their depth is.
    fn draw_occluders(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &OccludedFrame<'_>,
        index: usize,
        compute: Option<&mut ComputeRaster>,
    ) -> u32 {
        let units = self.units.as_ref().expect("occluders are culled first");
        let (view, depth_mode) = (&frame.views[index], frame.cameras[index].depth_mode);
        let drawing = Drawing {
            programs: frame.programs,
            crowd: frame.crowd,
            view: units.view(index),
            lighting: frame.environments.bind_group(index),
            target: Target::own_depth(depth_mode),
            only: None,
        };
        let depth = &mut self.layers[view.pyramid_layer as usize].unit_depth;
        depth.take_if(|depth| size_of_target(depth) != view.size_px);
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let depth = depth.get_or_insert_with(|| {
            create_target(
                recorder.device,
                "Occlusion::unit_depth",
                view.size_px,
                drawing.target.depth_format,
                usage,
            )
        });

        let clear = wgpu::LoadOp::Clear(depth_mode.clear_value());
        drawing.draw_triangles(&mut recorder.render_pass("occluders", None, depth, clear));
        match compute.filter(|_| view.computes()) {
            Some(compute) => {
                compute.rasterize(recorder, "occluders", &drawing);
                FROM_HARDWARE | FROM_COMPUTE
            }
            None => FROM_HARDWARE,
        }
    }
}

/// Writes the first mip level from `gathered`, and each other from the one before it.
fn fill_mips(
    recorder: &mut Recorder<'_>,
    mips: &mut [(wgpu::TextureView, Kernel)],
    gathered: &[Resource<'_>],
) {
    let device = recorder.device;
    let mut pass = recorder.compute_pass("pyramid");
    let mut resources = gathered.to_vec();
    for (level, (mip, kernel)) in mips.iter_mut().enumerate() {
        resources.push(Resource::Texture(mip));
        kernel.set(device, &mut pass, &resources);
        let groups = (SIDE >> level).div_ceil(GROUP_SIDE);
        pass.dispatch_workgroups(groups, groups, 1);
        resources.drain(..resources.len() - 1);
    }
}
