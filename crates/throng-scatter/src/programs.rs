//! The pipelines that all fields share, and the buffers that they are given.

use rustc_hash::FxHashMap;
use throng_gpu::internal::{Bindings, Compiler, Kernel, PrefixSum, Program, RenderState};
use throng_render::internal::HostPass;
use throng_render::{Renderer, RendererOptions};
use throng_shaders::{GRASS_BLADE, GRASS_CULL, GRASS_LIST, SCATTER_DRAPE, SCATTER_MEASURE};

use crate::scatter::Camera;

pub(crate) use throng_gpu::internal::create_copyable as buffer;

pub(crate) fn storage_buffer(device: &wgpu::Device, label: &str, size: u64) -> wgpu::Buffer {
    buffer(device, label, size, wgpu::BufferUsages::STORAGE)
}

/// A storage buffer of `len` zeroed records.
pub(crate) fn array_buffer<T>(
    device: &wgpu::Device,
    label: &str,
    len: impl Into<u64>,
) -> wgpu::Buffer {
    storage_buffer(device, label, len.into() * size_of::<T>() as u64)
}

pub(crate) fn uniform_buffer<T>(device: &wgpu::Device, label: &str) -> wgpu::Buffer {
    buffer(device, label, size_of::<T>() as u64, wgpu::BufferUsages::UNIFORM)
}

/// Something that is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    CurvedBlade,
    FlatBlade,
    Ground,
    Tile,
}

pub(crate) struct Programs {
    pub compiler: Compiler,
    pub prefix_sum: PrefixSum,
    pub measure: Kernel,
    pub cull_blades: Kernel,
    pub list_blades: Kernel,
    pub blade_bindings: Bindings,
    /// For the ground and the heat map.
    pub drape_bindings: Bindings,
    /// What the last frame was prepared for.
    pub options: Option<RendererOptions>,
    pipelines: FxHashMap<(Shape, HostPass), wgpu::RenderPipeline>,
}

impl Programs {
    pub fn new(compiler: Compiler) -> Self {
        let (device, stages) = (compiler.device(), wgpu::ShaderStages::VERTEX_FRAGMENT);
        Self {
            prefix_sum: PrefixSum::new(&compiler),
            measure: Kernel::new(&compiler, &SCATTER_MEASURE),
            cull_blades: Kernel::new(&compiler, &GRASS_CULL),
            list_blades: Kernel::new(&compiler, &GRASS_LIST),
            blade_bindings: Bindings::new(device, &GRASS_BLADE, 0, stages),
            drape_bindings: Bindings::new(device, &SCATTER_DRAPE, 0, stages),
            compiler,
            options: None,
            pipelines: FxHashMap::default(),
        }
    }

    /// Compiles these shapes for the cameras' passes, unless that is done.
    pub fn ready(&mut self, renderer: &Renderer, shapes: &[Shape], cameras: &[Camera]) {
        for &Camera { pass, .. } in cameras {
            for &shape in shapes {
                let bindings = match shape {
                    Shape::CurvedBlade | Shape::FlatBlade => &self.blade_bindings,
                    Shape::Ground | Shape::Tile => &self.drape_bindings,
                };
                let layouts = [Some(bindings.layout()), Some(renderer.lighting_layout())];
                self.pipelines
                    .entry((shape, pass))
                    .or_insert_with(|| compile(&self.compiler, &layouts, shape, pass));
            }
        }
    }

    /// Makes a shape that is [ready](Self::ready) the pass's pipeline.
    pub fn set(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        shape: Shape,
        camera: &Camera,
        bindings: &Bindings,
    ) {
        pass.set_pipeline(&self.pipelines[&(shape, camera.pass)]);
        pass.set_bind_group(0, bindings.bound(), &[]);
    }
}

fn compile(
    compiler: &Compiler,
    layouts: &[Option<&wgpu::BindGroupLayout>],
    shape: Shape,
    pass: HostPass,
) -> wgpu::RenderPipeline {
    use wgpu::PrimitiveTopology::{TriangleList, TriangleStrip};
    let (shader, vertex_entry, fragment_entry, topology) = match shape {
        Shape::CurvedBlade => (&GRASS_BLADE, "curved_blade", "blade_color", TriangleList),
        Shape::FlatBlade => (&GRASS_BLADE, "flat_blade", "blade_color", TriangleList),
        Shape::Ground => (&SCATTER_DRAPE, "ground_vertex", "ground_color", TriangleStrip),
        Shape::Tile => (&SCATTER_DRAPE, "tile_vertex", "tile_color", TriangleStrip),
    };
    let state = RenderState {
        vertex_entry,
        vertex_layouts: &[],
        fragment_entry: Some(fragment_entry),
        color_targets: &[Some(pass.color_format.into())],
        primitive: wgpu::PrimitiveState { topology, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: pass.depth_format,
            depth_write_enabled: Some(true),
            depth_compare: Some(pass.depth_mode.compare()),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: pass.sample_count, ..Default::default() },
    };
    compiler.render_pipeline(vertex_entry, Program::new(shader, layouts), state)
}
