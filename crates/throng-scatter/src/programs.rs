//! The pipelines that all fields share, and the buffers that they are given.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use throng_gpu::internal::{
    Bindings, Compiler, Fault, Hooks, Kernel, PrefixSum, Program, RenderState,
};
use throng_gpu::lock;
use throng_render::internal::HostPass;
use throng_render::{RenderError, Renderer, RendererOptions};
use throng_shaders::{
    GRASS_BLADE, GRASS_BLADE_BY_PIXEL, GRASS_CULL, GRASS_LIST, SCATTER_DRAPE, SCATTER_MEASURE,
};

use crate::error::Result;
use crate::grass::OwnShader;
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

/// The flag says that it has the code for lights and an environment.
type PipelineKey = (Shape, HostPass, bool);
pub(crate) type Pipelines = Mutex<FxHashMap<PipelineKey, Result<wgpu::RenderPipeline>>>;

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
    pipelines: Pipelines,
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
            pipelines: Pipelines::default(),
        }
    }

    /// Compiles it, unless that is done. Only blades can have a shader of their own.
    pub fn pipeline(
        &self,
        renderer: &Renderer,
        (shape, own): (Shape, Option<&OwnShader>),
        pass: HostPass,
        has_lights: bool,
    ) -> Result<wgpu::RenderPipeline> {
        let bindings = match shape {
            Shape::CurvedBlade | Shape::FlatBlade => &self.blade_bindings,
            Shape::Ground | Shape::Tile => &self.drape_bindings,
        };
        let own_layout = own.and_then(OwnShader::layout);
        let layouts = [Some(bindings.layout()), Some(renderer.lighting_layout()), None, own_layout];
        let layouts = &layouts[..if own_layout.is_some() { 4 } else { 2 }];
        let key = (shape, pass, has_lights && shape != Shape::Tile);
        let make = || compile(&self.compiler, layouts, own.map(|own| &own.hooks), key);
        let refuse = |cause: String| match own {
            Some(own) => own.source.refusal(Fault::whole(cause)),
            None => RenderError::Device(cause).into(),
        };
        let mut known = lock(own.map_or(&self.pipelines, |own| &own.pipelines));
        known.entry(key).or_insert_with(|| self.compiler.checked(make).map_err(refuse)).clone()
    }

    /// Makes a shape the pass's pipeline.
    pub fn set(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        look: (Shape, Option<&OwnShader>),
        (renderer, camera): (&Renderer, &Camera),
        bindings: &Bindings,
    ) -> Result<()> {
        pass.set_pipeline(&self.pipeline(renderer, look, camera.pass, renderer.has_lights())?);
        pass.set_bind_group(0, bindings.bound(), &[]);
        look.1.iter().for_each(|own| own.bind(pass));
        Ok(())
    }
}

fn compile(
    compiler: &Compiler,
    layouts: &[Option<&wgpu::BindGroupLayout>],
    hooks: Option<&Hooks>,
    (shape, pass, has_lights): PipelineKey,
) -> wgpu::RenderPipeline {
    let blade = if hooks.is_some() { &GRASS_BLADE_BY_PIXEL } else { &GRASS_BLADE };
    use wgpu::PrimitiveTopology::{TriangleList, TriangleStrip};
    let (shader, vertex_entry, fragment_entry, topology) = match shape {
        Shape::CurvedBlade => (blade, "curved_blade", "blade_color", TriangleList),
        Shape::FlatBlade => (blade, "flat_blade", "blade_color", TriangleList),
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
    let constants = &[("HAS_LIGHTS", has_lights.into())];
    compiler.render_pipeline(
        vertex_entry,
        Program { hooks, constants, ..Program::new(shader, layouts) },
        state,
    )
}
