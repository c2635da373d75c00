//! The two rasterisers, and the choice between them.

mod calibration;
mod compute;
mod costs;
mod hardware;
mod probe_model;

pub(crate) use calibration::Calibration;
pub(crate) use compute::{ComputePrograms, ComputeRaster, pixel_count};
pub(crate) use costs::Costs;
pub(crate) use hardware::{HardwarePrograms, OCCLUDER_DEPTH_FORMAT};

use crate::RendererOptions;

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

/// A depth attachment that starts empty.
pub(crate) fn cleared_depth<'a>(
    view: &'a wgpu::TextureView,
    options: &RendererOptions,
) -> wgpu::RenderPassDepthStencilAttachment<'a> {
    let load = wgpu::LoadOp::Clear(options.depth_mode.clear_value());
    wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
        stencil_ops: None,
    }
}

/// What differs between the render pipelines.
struct PipelineParts<'a> {
    module: &'a wgpu::ShaderModule,
    bindings: &'a throng_gpu::internal::Bindings,
    vertex_entry: &'a str,
    vertex_layouts: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    fragment_entry: Option<&'a str>,
    constants: &'a [(&'a str, f64)],
    cull_mode: Option<wgpu::Face>,
    writes_color: bool,
}

fn render_pipeline(
    device: &wgpu::Device,
    options: &RendererOptions,
    parts: PipelineParts<'_>,
) -> wgpu::RenderPipeline {
    let label = parts.fragment_entry.or(Some(parts.vertex_entry));
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &[Some(parts.bindings.layout())],
        immediate_size: 0,
    });
    let compilation_options =
        wgpu::PipelineCompilationOptions { constants: parts.constants, ..Default::default() };
    let color_target = [Some(options.color_format.into())];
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
            targets: if parts.writes_color { &color_target } else { &[] },
        }),
        primitive: wgpu::PrimitiveState { cull_mode: parts.cull_mode, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: options.depth_format,
            depth_write_enabled: Some(true),
            depth_compare: Some(options.depth_mode.compare()),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: options.sample_count, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
