//! Compute pipelines.

use crate::bindings::{Bindings, Kind, Resource};

/// Compiles WGSL.
pub fn shader_module(device: &wgpu::Device, label: &str, source: &str) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    })
}

/// A pipeline for the function `entry`, which must write workgroup memory before reading it.
pub fn compute_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    entry: &str,
    groups: &[&Bindings],
    constants: &[(&str, f64)],
) -> wgpu::ComputePipeline {
    let layouts: Vec<Option<&wgpu::BindGroupLayout>> =
        groups.iter().map(|group| Some(group.layout())).collect();
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some(entry),
        bind_group_layouts: &layouts,
        immediate_size: 0,
    });
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry),
        layout: Some(&layout),
        module,
        entry_point: Some(entry),
        compilation_options: wgpu::PipelineCompilationOptions {
            constants,
            zero_initialize_workgroup_memory: false,
        },
        cache: None,
    })
}

/// Dispatches at least `count` workgroups, in the rows that `group_index` in the shaders undoes.
pub fn dispatch_groups(pass: &mut wgpu::ComputePass<'_>, count: usize) {
    let rows = count.div_ceil(65_535).max(1);
    pass.dispatch_workgroups(count.div_ceil(rows) as u32, rows as u32, 1);
}

/// A compute pipeline with one bind group. Clones share the pipeline, and bind on their own.
#[derive(Clone)]
pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    bindings: Bindings,
}

impl Kernel {
    /// The function `entry` of `module`, with these bindings in group 0.
    pub fn new(
        device: &wgpu::Device,
        module: &wgpu::ShaderModule,
        entry: &'static str,
        entries: &[(u32, Kind)],
    ) -> Self {
        let bindings = Bindings::new(device, entry, wgpu::ShaderStages::COMPUTE, entries);
        Self { pipeline: compute_pipeline(device, module, entry, &[&bindings], &[]), bindings }
    }

    /// Makes it the pass's pipeline, with these resources in the order of its bindings.
    pub fn set(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::ComputePass<'_>,
        resources: &[Resource<'_>],
    ) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, self.bindings.bind(device, resources), &[]);
    }

    /// See [`Bindings::release`].
    pub fn release(&mut self) {
        self.bindings.release();
    }
}
