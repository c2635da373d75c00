//! Depth pyramids of this frame, from the host's depth and from the nearer units.

use throng_gpu::internal::{
    Binding, Compiler, Idle, Kernel, Recorder, TargetShape, create_target, pixel_count,
    size_of_target,
};

use throng_shaders::{GATHER_DEPTH, GATHER_SAMPLES, REDUCE_DEPTH};

use crate::abi;
use crate::views::Views;

throng_gpu::shader_constants! {
    FROM_HARDWARE = 1;
    FROM_COMPUTE = 2;
    FROM_HOST = 4;
}

throng_gpu::shader_records! {
    Sources { host_origin_px: [u32; 2], flags: u32, sample_count: u32 }
}

/// A pyramid has this side whatever its view's size, so that all fit one array.
const SIDE: u32 = 512;
const MIPS: u32 = SIDE.ilog2() + 1;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Float;
const GROUP_SIDE: u32 = 8;

/// An array of pyramids. One of a single texel stands in where no view has any.
fn create_pyramids(device: &wgpu::Device, layers: u32) -> wgpu::TextureView {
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

fn create_depth(device: &wgpu::Device, size: [u32; 2], sample_count: u32) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    let (shape, format) =
        (TargetShape { sample_count, ..size.into() }, wgpu::TextureFormat::Depth32Float);
    create_target(device, "Occlusion::unit_depth", shape, format, usage)
}

/// One view's pyramid.
struct Layer {
    /// Each mip level, and the kernel that writes it.
    mips: Vec<(wgpu::TextureView, Kernel)>,
    /// Whether the first kernel reads multisampled depth.
    is_multisampled: bool,
    sources: wgpu::Buffer,
    unit_depth: Option<wgpu::TextureView>,
}

pub(crate) struct Occlusion {
    pub pyramids: wgpu::TextureView,
    compiler: Compiler,
    layers: Vec<Layer>,
    idle: Idle,
    /// Of one sample, and of several.
    no_depths: [wgpu::TextureView; 2],
}

impl Occlusion {
    pub fn new(compiler: &Compiler) -> Self {
        let device = compiler.device();
        Self {
            pyramids: create_pyramids(device, 0),
            compiler: compiler.clone(),
            layers: Vec::new(),
            idle: Idle::default(),
            no_depths: [1, 4].map(|sample_count| create_depth(device, [1; 2], sample_count)),
        }
    }

    /// Compiles what it otherwise would when first needed.
    pub fn warm_up(&self) {
        for shader in [&GATHER_DEPTH, &GATHER_SAMPLES, &REDUCE_DEPTH] {
            Kernel::new(&self.compiler, shader);
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        let depths = self.layers.iter().filter_map(|layer| layer.unit_depth.as_ref());
        self.layers.len() as u64 * u64::from(SIDE * SIDE * 16 / 3)
            + 4 * depths
                .map(|it| pixel_count(size_of_target(it)) * u64::from(it.texture().sample_count()))
                .sum::<u64>()
    }

    /// The target that the hardware draws a view's occluders into.
    pub fn unit_depth(&mut self, view: &abi::View, sample_count: u32) -> &wgpu::TextureView {
        let depth = &mut self.layers[view.pyramid_layer as usize].unit_depth;
        depth.take_if(|it| {
            (size_of_target(it), it.texture().sample_count()) != (view.size_px, sample_count)
        });
        depth
            .get_or_insert_with(|| create_depth(self.compiler.device(), view.size_px, sample_count))
    }

    /// Builds a camera's pyramid, once any units that occlude have been drawn.
    pub fn build(&mut self, recorder: &mut Recorder<'_>, views: &Views, camera: usize) {
        let (view, occluders) = (&views.records[camera], &views.cameras[camera].occluders);
        let (has_units, host) = (occluders.unit_size_px.is_some(), occluders.host.as_ref());
        let sample_count = views.cameras[camera].target.sample_count;
        let no_depth = &self.no_depths[usize::from(sample_count > 1)];
        let sources = Sources {
            host_origin_px: host.map_or([0; 2], |host| host.origin_px),
            flags: abi::flags([
                (FROM_HARDWARE, has_units),
                (FROM_COMPUTE, has_units && view.computes()),
                (FROM_HOST, host.is_some()),
            ]),
            sample_count,
        };
        let layer = &mut self.layers[view.pyramid_layer as usize];
        if std::mem::replace(&mut layer.is_multisampled, sample_count > 1) != (sample_count > 1) {
            let shader = if layer.is_multisampled { &GATHER_SAMPLES } else { &GATHER_DEPTH };
            layer.mips[0].1 = Kernel::new(&self.compiler, shader);
        }
        recorder.upload(&layer.sources, 0, bytemuck::bytes_of(&sources));
        let mut resources = (views.targets.resources())
            .with(Binding::View, views.lists.view_uniform(camera))
            .with(
                Binding::HardwareDepth,
                layer.unit_depth.as_ref().filter(|_| has_units).unwrap_or(no_depth),
            )
            .with(Binding::HostDepth, host.map_or(no_depth, |host| &host.texture))
            .with(Binding::Sources, &layer.sources);
        let (device, mut pass) = (recorder.device, recorder.compute_pass("pyramid"));
        for (level, (mip, kernel)) in layer.mips.iter_mut().enumerate() {
            resources = resources.with(Binding::Coarser, &*mip);
            kernel.set(device, &mut pass, &resources);
            let groups = (SIDE >> level).div_ceil(GROUP_SIDE);
            pass.dispatch_workgroups(groups, groups, 1);
            resources = resources.with(Binding::Finer, &*mip);
        }
    }

    /// Makes room for the pyramids of the views that have occluders.
    pub fn begin(&mut self, views: &Views) {
        let count = views.cameras.iter().filter(|camera| camera.occluders.any()).count() as u32;
        let device = self.compiler.device();
        let held = self.layers.len() as u64;
        let shrunk = self.idle.shrunk(count.into(), 2 * held);
        let Some(count) = (u64::from(count) > held).then_some(count).or(shrunk.map(|it| it as u32))
        else {
            return;
        };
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
            let shader = if mip == 0 { &GATHER_DEPTH } else { &REDUCE_DEPTH };
            (view, Kernel::new(&self.compiler, shader))
        };
        let sources = wgpu::BufferDescriptor {
            label: Some("Occlusion::sources"),
            size: size_of::<Sources>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        let layer = |layer: u32| Layer {
            mips: (0..MIPS).map(|level| mip(layer, level)).collect(),
            is_multisampled: false,
            sources: device.create_buffer(&sources),
            unit_depth: None,
        };
        self.layers = (0..count).map(layer).collect();
    }
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&GATHER_DEPTH], LAYOUTS, CONSTANTS);
}
