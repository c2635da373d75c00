//! The hardware rasteriser: indirect instanced draws.

use throng_asset::data::Facing;
use throng_gpu::internal::{Bindings, shader_module};

use super::{PipelineParts, render_pipeline};
use crate::RendererOptions;
use crate::culling::{CulledView, GpuCrowd};
use crate::records::{DRAW_ARGUMENTS, DRAW_WORDS};
use crate::store::VERTEX_LAYOUTS;

pub(crate) const OCCLUDER_DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A pipeline for each of [`Facing::ALL`].
pub(crate) struct HardwarePrograms {
    pipelines: [wgpu::RenderPipeline; 3],
}

impl HardwarePrograms {
    /// Draws into the host's pass.
    pub fn new(device: &wgpu::Device, options: &RendererOptions, bindings: &Bindings) -> Self {
        Self::compile(device, options, bindings, true)
    }

    /// Draws into a depth texture of [`OCCLUDER_DEPTH_FORMAT`] alone.
    pub fn depth_only(
        device: &wgpu::Device,
        options: &RendererOptions,
        bindings: &Bindings,
    ) -> Self {
        Self::compile(
            device,
            &RendererOptions { depth_format: OCCLUDER_DEPTH_FORMAT, sample_count: 1, ..*options },
            bindings,
            false,
        )
    }

    fn compile(
        device: &wgpu::Device,
        options: &RendererOptions,
        bindings: &Bindings,
        writes_color: bool,
    ) -> Self {
        let module = shader_module(device, "draw", throng_shaders::DRAW);
        let pipelines = Facing::ALL.map(|facing| {
            let parts = PipelineParts {
                module: &module,
                bindings,
                vertex_entry: "place_vertex",
                vertex_layouts: &VERTEX_LAYOUTS,
                fragment_entry: match (facing == Facing::Cutout, writes_color) {
                    (false, true) => Some("shade_opaque"),
                    (true, true) => Some("shade_cutout"),
                    (true, false) => Some("test_cutout"),
                    (false, false) => None,
                },
                constants: &options.constants(),
                cull_mode: (facing == Facing::Front).then_some(wgpu::Face::Back),
                writes_color,
            };
            render_pipeline(device, options, parts)
        });
        Self { pipelines }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, crowd: &GpuCrowd, view: CulledView<'_>) {
        let pools = &crowd.store.pools;
        pass.set_bind_group(0, view.bind_group, &[]);
        pass.set_vertex_buffer(0, pools.vertices.slice(..));
        pass.set_vertex_buffer(1, pools.owners.slice(..));
        pass.set_index_buffer(pools.indices.slice(..), wgpu::IndexFormat::Uint32);
        for (pipeline, draws) in
            self.pipelines.iter().zip(&crowd.directory.draws).filter(|(_, draws)| !draws.is_empty())
        {
            pass.set_pipeline(pipeline);
            pass.multi_draw_indexed_indirect(
                view.arguments,
                view.offset(DRAW_ARGUMENTS + DRAW_WORDS * draws.start),
                draws.len() as u32,
            );
        }
    }
}
