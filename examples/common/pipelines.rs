//! The plain wgpu that the examples with shaders of their own share.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use throng::wgpu::{self, util::DeviceExt};

pub fn shader(device: &wgpu::Device, wgsl: &str) -> wgpu::ShaderModule {
    // For tools/check-shaders.sh.
    if let Ok(folder) = std::env::var("THRONG_DUMP_SHADERS") {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(wgsl);
        let file = format!("{folder}/{}-{hash:x}.wgsl", env!("CARGO_CRATE_NAME"));
        std::fs::write(file, wgsl).expect("THRONG_DUMP_SHADERS names a folder");
    }
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

/// A layout whose bindings count from 0.
pub fn layout(device: &wgpu::Device, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(binding, &ty): (u32, &wgpu::BindingType)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    };
    let entries: Vec<wgpu::BindGroupLayoutEntry> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

pub fn bind_group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<wgpu::BindGroupEntry<'a>> = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

pub fn uniform_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let ty = wgpu::BufferBindingType::Uniform;
    layout(
        device,
        &[wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }],
    )
}

pub fn uniform(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    contents: &[u8],
) -> wgpu::BindGroup {
    let usage = wgpu::BufferUsages::UNIFORM;
    let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage,
    });
    bind_group(device, layout, [buffer.as_entire_binding()])
}

/// Draws triangle strips with no vertex buffers, with standard depth.
pub fn strip_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
    color_format: Option<wgpu::TextureFormat>,
    depth_format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
    let (targets, options) =
        (&[color_format.map(Into::into)], wgpu::PipelineCompilationOptions::default);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: options(),
            buffers: &[],
        },
        fragment: color_format.map(|_| wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: options(),
            targets,
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: depth_format,
            depth_write_enabled: Some(true),
            depth_compare: Some(throng::DepthMode::Standard.compare()),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
