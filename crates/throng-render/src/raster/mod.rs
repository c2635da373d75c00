//! The two rasterisers, and the choice between them.

mod calibration;
mod compute;
mod costs;
mod hardware;
mod probe_model;

pub(crate) use calibration::Calibration;
pub(crate) use compute::{ComputePrograms, ComputeRaster, pixel_count};
pub(crate) use costs::Costs;
pub(crate) use hardware::Drawing;

use crate::pass::Target;

/// A texture of one layer and mip level.
pub(crate) fn create_target(
    device: &wgpu::Device,
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

pub(crate) fn size_of_target(target: &wgpu::TextureView) -> [u32; 2] {
    [target.texture().width(), target.texture().height()]
}

/// What differs between the render pipelines of one kind of pass.
pub(crate) struct PipelineParts<'a> {
    pub label: &'a str,
    pub module: &'a wgpu::ShaderModule,
    pub layouts: &'a [Option<&'a wgpu::BindGroupLayout>],
    pub vertex_entry: &'a str,
    pub vertex_layouts: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub fragment_entry: Option<&'a str>,
    pub constants: &'a [(&'a str, f64)],
    pub primitive: wgpu::PrimitiveState,
    pub color_targets: &'a [Option<wgpu::ColorTargetState>],
}

pub(crate) fn render_pipeline(
    device: &wgpu::Device,
    target: &Target,
    parts: PipelineParts<'_>,
) -> wgpu::RenderPipeline {
    let label = Some(parts.label);
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: parts.layouts,
        immediate_size: 0,
    });
    let compilation_options =
        wgpu::PipelineCompilationOptions { constants: parts.constants, ..Default::default() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: parts.module,
            entry_point: Some(parts.vertex_entry),
            compilation_options: compilation_options.clone(),
            buffers: parts.vertex_layouts,
        },
        fragment: parts.fragment_entry.map(|entry| wgpu::FragmentState {
            module: parts.module,
            entry_point: Some(entry),
            compilation_options,
            targets: parts.color_targets,
        }),
        primitive: parts.primitive,
        depth_stencil: Some(wgpu::DepthStencilState {
            format: target.depth_format,
            depth_write_enabled: Some(true),
            depth_compare: Some(target.depth_mode.compare()),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: target.sample_count, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
