//! The layouts, samplers and compute pipelines of a renderer, made once.

use throng_gpu::internal::Kind::{
    Comparison, DepthArray, FilteredArray, Integers, Read, Sampler, TexelArray, Texels, Uniform,
    Write,
};
use throng_gpu::internal::{Bindings, Kernel, PrefixSum, Stream, shader_module};

use crate::options::COMPUTE_RASTER_FEATURES;
use crate::posing::PosingPrograms;
use crate::raster::ComputePrograms;
use crate::{Material, RendererOptions};

pub(crate) struct Programs {
    pub device: wgpu::Device,
    pub options: RendererOptions,
    pub patcher: Kernel,
    pub posing: PosingPrograms,
    pub place_attachments: Kernel,
    pub cull: Kernel,
    pub prefix_sum: PrefixSum,
    pub compact: Kernel,
    pub plan: Kernel,
    /// What every pass that skins reads, in the order of `Culling::bind_views`.
    pub view_bindings: Bindings,
    pub sampler: wgpu::Sampler,
    pub lighting_bindings: Bindings,
    pub shadow_sampler: wgpu::Sampler,
    pub join_bindings: Bindings,
    pub builtin: Material,
    /// None on a device without 64-bit atomics.
    pub compute: Option<ComputePrograms>,
}

impl Programs {
    pub fn new(device: &wgpu::Device, options: RendererOptions) -> Self {
        let blend = shader_module(device, "blend", throng_shaders::BLEND);
        let blend_entries =
            [(0, Uniform), (2, Read), (3, Read), (4, Read), (6, Write), (10, Texels), (21, Read)];
        let cull_entries = [
            (0, Uniform),
            (1, Uniform),
            (2, Read),
            (3, Read),
            (4, Read),
            (5, Read),
            (6, Write),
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
            (8, Read),
            (9, Read),
            (10, Texels),
            (11, Sampler),
        ];
        view_entries.extend((12..17).map(|binding| (binding, FilteredArray)));
        let stages = wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE;
        let view_bindings = Bindings::new(device, "Programs::view_bindings", stages, &view_entries);

        Self {
            device: device.clone(),
            options,
            patcher: Stream::patcher(device),
            posing: PosingPrograms::new(device, &blend),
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
            lighting_bindings: Bindings::new(
                device,
                "Programs::lighting_bindings",
                stages,
                &[(0, Uniform), (1, DepthArray), (2, Comparison)],
            ),
            shadow_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("Programs::shadow_sampler"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::LessEqual),
                ..Default::default()
            }),
            join_bindings: Bindings::new(
                device,
                "join",
                wgpu::ShaderStages::FRAGMENT,
                &[(0, Integers)],
            ),
            builtin: Material::builtin(),
            compute: device
                .features()
                .contains(COMPUTE_RASTER_FEATURES)
                .then(|| ComputePrograms::new(device)),
            view_bindings,
        }
    }
}
