//! Every pipeline and layout of a renderer, compiled once.

use throng_gpu::internal::Kind::{
    FilteredArray, Read, Sampler, TexelArray, Texels, Uniform, Write,
};
use throng_gpu::internal::{Bindings, Kernel, PrefixSum, Stream, shader_module};

use crate::RendererOptions;
use crate::options::COMPUTE_RASTER_FEATURES;
use crate::raster::{ComputePrograms, HardwarePrograms};

pub(crate) struct Programs {
    pub options: RendererOptions,
    pub patcher: Kernel,
    pub blend_fades: Kernel,
    pub place_attachments: Kernel,
    pub cull: Kernel,
    pub prefix_sum: PrefixSum,
    pub compact: Kernel,
    pub plan: Kernel,
    /// What every pass that skins reads, in the order of `Culling::bind_views`.
    pub view_bindings: Bindings,
    pub sampler: wgpu::Sampler,
    pub hardware: HardwarePrograms,
    /// None on a device without 64-bit atomics.
    pub compute: Option<ComputePrograms>,
}

impl Programs {
    pub fn new(device: &wgpu::Device, options: RendererOptions) -> Self {
        let blend = shader_module(device, "blend", throng_shaders::BLEND);
        let blend_entries = [
            (0, Uniform),
            (2, Read),
            (3, Read),
            (4, Read),
            (6, Write),
            (7, Write),
            (10, Texels),
            (20, Read),
            (21, Read),
        ];
        let cull_entries = [
            (0, Uniform),
            (1, Uniform),
            (2, Read),
            (3, Read),
            (4, Read),
            (5, Read),
            (6, Write),
            (7, Read),
            (20, Write),
            (21, Write),
            (22, TexelArray),
        ];
        let compact_entries = [(0, Uniform), (2, Read), (8, Write), (20, Read), (21, Read)];
        let plan_entries =
            [(0, Uniform), (1, Uniform), (2, Read), (8, Write), (21, Write), (22, Write)];
        let mut view_entries = vec![
            (0, Uniform),
            (1, Uniform),
            (2, Read),
            (3, Read),
            (5, Read),
            (6, Read),
            (7, Read),
            (8, Read),
            (10, Texels),
            (11, Sampler),
        ];
        view_entries.extend((12..17).map(|binding| (binding, FilteredArray)));
        let stages = wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE;
        let view_bindings = Bindings::new(device, "Programs::view_bindings", stages, &view_entries);

        Self {
            options,
            patcher: Stream::patcher(device),
            blend_fades: Kernel::new(device, &blend, "blend_fades", &blend_entries),
            place_attachments: Kernel::new(device, &blend, "place_attachments", &blend_entries),
            cull: Kernel::new(
                device,
                &shader_module(device, "cull", throng_shaders::CULL),
                "cull",
                &cull_entries,
            ),
            prefix_sum: PrefixSum::new(device),
            compact: Kernel::new(
                device,
                &shader_module(device, "compact", throng_shaders::COMPACT),
                "compact",
                &compact_entries,
            ),
            plan: Kernel::new(
                device,
                &shader_module(device, "plan", throng_shaders::PLAN),
                "plan",
                &plan_entries,
            ),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("Programs::sampler"),
                address_mode_u: wgpu::AddressMode::Repeat,
                address_mode_v: wgpu::AddressMode::Repeat,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            }),
            hardware: HardwarePrograms::new(device, &options, &view_bindings),
            compute: device
                .features()
                .contains(COMPUTE_RASTER_FEATURES)
                .then(|| ComputePrograms::new(device, &options, &view_bindings)),
            view_bindings,
        }
    }
}
