//! Makes every shader module and pipeline.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use throng_shaders::{PRIVATE_PREFIX, Shader};

use crate::faults::Faults;
use crate::lock;
use crate::wgsl::{Hooks, whole_source};

/// A shader, with any WGSL of a user's that goes into it and the values of its overrides.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    /// Throng's part.
    pub shader: &'static Shader,
    /// The user's part.
    pub hooks: Option<&'a Hooks>,
    /// WGSL that was written for this pipeline, such as an entry point.
    pub generated: &'a str,
    /// Those that the shader does not have are left out.
    pub constants: &'a [(&'a str, f64)],
    /// By group.
    pub layouts: &'a [Option<&'a wgpu::BindGroupLayout>],
}

impl<'a> Program<'a> {
    /// A shader as it is.
    pub fn new(shader: &'static Shader, layouts: &'a [Option<&'a wgpu::BindGroupLayout>]) -> Self {
        Self { shader, hooks: None, generated: "", constants: &[], layouts }
    }

    fn linked_constants(&self) -> Vec<(String, f64)> {
        let linked = |&(name, value): &(&str, f64)| {
            let mut names = self.shader.overrides.iter();
            let found = names.find(|it| it.trim_start_matches(PRIVATE_PREFIX) == name)?;
            Some((found.to_string(), value))
        };
        self.constants.iter().filter_map(linked).collect()
    }
}

/// All of a render pipeline but its program.
#[allow(missing_docs, reason = "each is as in wgpu's descriptor")]
#[derive(Default)]
pub struct RenderState<'a> {
    pub vertex_entry: &'a str,
    pub vertex_layouts: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub fragment_entry: Option<&'a str>,
    pub primitive: wgpu::PrimitiveState,
    pub color_targets: &'a [Option<wgpu::ColorTargetState>],
    pub depth_stencil: Option<wgpu::DepthStencilState>,
    pub multisample: wgpu::MultisampleState,
}

/// A shader's name, and the bits of its constants.
type ComputeKey = (&'static str, Vec<u64>);

/// A device, and the pipelines that have been made for it. Clones share them.
#[derive(Clone)]
pub struct Compiler {
    device: wgpu::Device,
    cache: Option<wgpu::PipelineCache>,
    compute_pipelines: Arc<Mutex<HashMap<ComputeKey, wgpu::ComputePipeline>>>,
    render_pipelines: Arc<Mutex<HashMap<&'static str, wgpu::RenderPipeline>>>,
    compiled_count: Arc<AtomicUsize>,
    faults: Faults,
}

impl Compiler {
    /// Its pipelines go through `cache`, if there is one.
    pub fn new(device: &wgpu::Device, cache: Option<&wgpu::PipelineCache>) -> Self {
        Self {
            device: device.clone(),
            cache: cache.cloned(),
            compute_pipelines: Arc::default(),
            render_pipelines: Arc::default(),
            compiled_count: Arc::default(),
            faults: Faults::new(device),
        }
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// How many pipelines it has made.
    pub fn compiled_count(&self) -> usize {
        self.compiled_count.load(Relaxed)
    }

    /// The pipeline of a shader that has one entry point and no hooks. It is compiled once for
    /// each set of constants.
    pub fn shared_compute_pipeline(&self, program: Program<'_>) -> wgpu::ComputePipeline {
        let entry = program.shader.entry.expect("a shared shader is cut down to one entry point");
        let bits = program.constants.iter().map(|(_, value)| value.to_bits());
        lock(&self.compute_pipelines)
            .entry((program.shader.name, bits.collect()))
            .or_insert_with(|| self.compute_pipeline(program, entry))
            .clone()
    }

    /// A pipeline for the function `entry`, which must write workgroup memory before reading it.
    pub fn compute_pipeline(&self, program: Program<'_>, entry: &str) -> wgpu::ComputePipeline {
        let (module, layout) = self.module_and_layout(&program);
        let constants = program.linked_constants();
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: Some(&layout),
            module: &module,
            entry_point: Some(&program.shader.linked_name(entry)),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &borrowed(&constants),
                zero_initialize_workgroup_memory: false,
            },
            cache: self.cache.as_ref(),
        })
    }

    /// The pipeline of a shader that is always drawn with the same state. It is compiled once.
    pub fn shared_render_pipeline(
        &self,
        program: Program<'_>,
        state: RenderState<'_>,
    ) -> wgpu::RenderPipeline {
        let name = program.shader.name;
        let compile = || self.render_pipeline(name, program, state);
        lock(&self.render_pipelines).entry(name).or_insert_with(compile).clone()
    }

    /// A new render pipeline.
    pub fn render_pipeline(
        &self,
        label: &str,
        program: Program<'_>,
        state: RenderState<'_>,
    ) -> wgpu::RenderPipeline {
        let (module, layout) = self.module_and_layout(&program);
        let constants = program.linked_constants();
        let constants = &borrowed(&constants);
        let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let fragment_entry = state.fragment_entry.map(|entry| program.shader.linked_name(entry));
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(label),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some(&program.shader.linked_name(state.vertex_entry)),
                compilation_options: options.clone(),
                buffers: state.vertex_layouts,
            },
            fragment: fragment_entry.as_deref().map(|entry| wgpu::FragmentState {
                module: &module,
                entry_point: Some(entry),
                compilation_options: options,
                targets: state.color_targets,
            }),
            primitive: state.primitive,
            depth_stencil: state.depth_stencil,
            multisample: state.multisample,
            multiview_mask: None,
            cache: self.cache.as_ref(),
        })
    }

    /// What catches the device's complaints.
    pub fn faults(&self) -> &Faults {
        &self.faults
    }

    /// Turns the device's complaint about what `make` creates into an error.
    pub fn checked<T>(&self, make: impl FnOnce() -> T) -> Result<T, String> {
        let (made, fault) = self.faults.catch(make);
        fault.map_or(Ok(made), Err)
    }

    /// A program's whole text, as the device has parsed it.
    pub fn module(&self, program: &Program<'_>) -> wgpu::ShaderModule {
        let source = whole_source(program.shader, program.hooks) + program.generated;
        #[cfg(all(debug_assertions, not(target_family = "wasm")))]
        dump(program.shader.name, &source);
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(program.shader.name),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    fn module_and_layout(
        &self,
        program: &Program<'_>,
    ) -> (wgpu::ShaderModule, wgpu::PipelineLayout) {
        self.compiled_count.fetch_add(1, Relaxed);
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(program.shader.name),
            bind_group_layouts: program.layouts,
            immediate_size: 0,
        });
        (self.module(program), layout)
    }
}

fn borrowed(constants: &[(String, f64)]) -> Vec<(&str, f64)> {
    constants.iter().map(|(name, value)| (name.as_str(), *value)).collect()
}

/// Saves a module in the folder `THRONG_DUMP_SHADERS`, to be read or given to other compilers.
#[cfg(all(debug_assertions, not(target_family = "wasm")))]
fn dump(name: &str, source: &str) {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    let Some(folder) = std::env::var_os("THRONG_DUMP_SHADERS") else { return };
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(source);
    let path = std::path::Path::new(&folder).join(format!("{name}-{hash:016x}.wgsl"));
    if let Err(error) = std::fs::write(&path, source) {
        eprintln!("cannot write {}: {error}", path.display());
    }
}
