//! Compute pipelines that bind their own resources.

use throng_shaders::Shader;

use crate::bindings::Bindings;
use crate::compiler::{Compiler, Program};
use crate::resources::Resources;
use crate::wgsl::Hooks;

/// Dispatches at least `count` workgroups, in the rows that `group_index` in the shaders undoes.
pub fn dispatch_groups(pass: &mut wgpu::ComputePass<'_>, count: usize) {
    let rows = count.div_ceil(65_535).max(1);
    pass.dispatch_workgroups(count.div_ceil(rows) as u32, rows as u32, 1);
}

/// A compute pipeline and its bind groups. Clones share the pipeline, and bind on their own.
#[derive(Clone)]
pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    groups: Vec<Bindings>,
}

impl Kernel {
    /// The one entry point of a shader.
    pub fn new(compiler: &Compiler, shader: &'static Shader) -> Self {
        Self::with_pipeline(compiler, shader, |program| compiler.shared_compute_pipeline(program))
    }

    /// One of the entry points of a shader that takes a user's WGSL.
    pub fn with_hooks(
        compiler: &Compiler,
        shader: &'static Shader,
        hooks: Option<&Hooks>,
        entry: &str,
    ) -> Self {
        Self::with_pipeline(compiler, shader, |program| {
            compiler.compute_pipeline(Program { hooks, ..program }, entry)
        })
    }

    fn with_pipeline(
        compiler: &Compiler,
        shader: &'static Shader,
        pipeline: impl FnOnce(Program<'_>) -> wgpu::ComputePipeline,
    ) -> Self {
        let count = shader.slots.iter().map(|slot| slot.group + 1).max().unwrap_or(0);
        let group = |group: u32| {
            Bindings::new(compiler.device(), shader, group, wgpu::ShaderStages::COMPUTE)
        };
        let groups: Vec<Bindings> = (0..count).map(group).collect();
        let layouts = Vec::from_iter(groups.iter().map(|group| Some(group.layout())));
        Self { pipeline: pipeline(Program::new(shader, &layouts)), groups }
    }

    /// Makes it the pass's pipeline, and binds those of `resources` that it declares.
    pub fn set(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::ComputePass<'_>,
        resources: &Resources<'_>,
    ) {
        pass.set_pipeline(&self.pipeline);
        for (index, group) in (0..).zip(&mut self.groups) {
            pass.set_bind_group(index, group.bind(device, resources), &[]);
        }
    }

    /// Sets it and dispatches at least this many workgroups. With none, it is released instead.
    pub fn run(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::ComputePass<'_>,
        resources: &Resources<'_>,
        workgroups: usize,
    ) {
        if workgroups == 0 {
            return self.release();
        }
        self.set(device, pass, resources);
        dispatch_groups(pass, workgroups);
    }

    /// See [`Bindings::release`].
    pub fn release(&mut self) {
        self.groups.iter_mut().for_each(Bindings::release);
    }
}
