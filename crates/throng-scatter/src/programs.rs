//! The pipelines that all fields share, and the buffers that they are given.

use rustc_hash::FxHashMap;
use throng_gpu::DepthMode;
use throng_gpu::internal::Kind::{Read, Uniform, Write};
use throng_gpu::internal::{Bindings, Kernel, PrefixSum, shader_module};
use throng_render::internal::HostPass;
use throng_render::{Renderer, RendererOptions};

use crate::scatter::Camera;

pub(crate) fn buffer(
    device: &wgpu::Device,
    label: &str,
    size: u64,
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    })
}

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
    pub prefix_sum: PrefixSum,
    pub measure: Kernel,
    pub cull_blades: Kernel,
    pub list_blades: Kernel,
    pub blade_bindings: Bindings,
    /// For the ground and the heat map.
    pub drape_bindings: Bindings,
    /// What the pipelines were made for.
    pub options: Option<RendererOptions>,
    pipelines: FxHashMap<(Shape, DepthMode), wgpu::RenderPipeline>,
}

impl Programs {
    pub fn new(device: &wgpu::Device) -> Self {
        let measure = shader_module(device, "scatter measure", throng_shaders::SCATTER_MEASURE);
        let cull = shader_module(device, "grass cull", throng_shaders::SCATTER_CULL);
        let culling =
            [(0, Uniform), (1, Read), (2, Read), (3, Read), (4, Write), (5, Write), (6, Write)];
        let drawing = [(0, Uniform), (1, Read), (2, Read), (3, Read)];
        let stages = wgpu::ShaderStages::VERTEX_FRAGMENT;
        Self {
            prefix_sum: PrefixSum::new(device),
            measure: Kernel::new(
                device,
                &measure,
                "measure",
                &[(0, Read), (1, Read), (2, Read), (3, Write)],
            ),
            cull_blades: Kernel::new(device, &cull, "cull_blades", &culling),
            list_blades: Kernel::new(device, &cull, "list_blades", &culling),
            blade_bindings: Bindings::new(device, "Scatter::blades", stages, &drawing),
            drape_bindings: Bindings::new(device, "Scatter::drape", stages, &drawing[..3]),
            options: None,
            pipelines: FxHashMap::default(),
        }
    }

    /// Compiles these shapes for the renderer's kind of pass, unless that is done.
    pub fn ready(
        &mut self,
        device: &wgpu::Device,
        renderer: &Renderer,
        shapes: &[Shape],
        cameras: &[Camera],
    ) {
        if self.options.replace(renderer.options()) != self.options {
            self.pipelines.clear();
        }
        for &Camera { depth_mode, .. } in cameras {
            let pass = HostPass { depth_mode, ..renderer.options().into() };
            for &shape in shapes {
                let bindings = match shape {
                    Shape::CurvedBlade | Shape::FlatBlade => &self.blade_bindings,
                    Shape::Ground | Shape::Tile => &self.drape_bindings,
                };
                let layouts = [Some(bindings.layout()), Some(renderer.lighting_layout())];
                self.pipelines
                    .entry((shape, depth_mode))
                    .or_insert_with(|| compile(device, &layouts, shape, pass));
            }
        }
    }

    /// Makes a shape that is [ready](Self::ready) the pass's pipeline.
    pub fn set(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        shape: Shape,
        depth_mode: DepthMode,
        bindings: &Bindings,
    ) {
        pass.set_pipeline(&self.pipelines[&(shape, depth_mode)]);
        pass.set_bind_group(0, bindings.bound(), &[]);
    }
}

fn compile(
    device: &wgpu::Device,
    bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
    shape: Shape,
    pass: HostPass,
) -> wgpu::RenderPipeline {
    use throng_shaders::{SCATTER_BLADE, SCATTER_DRAPE};
    use wgpu::PrimitiveTopology::{TriangleList, TriangleStrip};
    let (source, vertex, fragment, topology) = match shape {
        Shape::CurvedBlade => (SCATTER_BLADE, "curved_blade", "blade_color", TriangleList),
        Shape::FlatBlade => (SCATTER_BLADE, "flat_blade", "blade_color", TriangleList),
        Shape::Ground => (SCATTER_DRAPE, "ground_vertex", "ground_color", TriangleStrip),
        Shape::Tile => (SCATTER_DRAPE, "tile_vertex", "tile_color", TriangleStrip),
    };
    let (label, module) = (Some(vertex), &shader_module(device, vertex, source));
    let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets: &[Some(pass.color_format.into())],
        }),
        primitive: wgpu::PrimitiveState { topology, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: pass.depth_format,
            depth_write_enabled: Some(true),
            depth_compare: Some(pass.depth_mode.compare()),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: pass.sample_count, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
