//! A cascade's maps round the two rasterisers: clearing the hardware's only where it draws, and
//! moving the software rasteriser's depth into one that lighting can read.

use throng_gpu::DepthMode;
use throng_gpu::internal::{Binding, Bindings, Program, Recorder, RenderState};
use throng_shaders::{SHADOW_CLEAR, SHADOW_RESOLVE};

use crate::abi::{CLEAR_ARGUMENTS, SHADE_ARGUMENTS, VIEW_HAS_HOST_CASTERS};
use crate::api::Target;
use crate::context::Context;
use crate::views::{Drawing, RasterTargets};

pub(crate) struct Shadow {
    resolve_layout: Bindings,
    /// By cascade.
    resolve_bindings: Vec<Bindings>,
}

impl Shadow {
    pub fn new(context: &Context) -> Self {
        let resolve_layout =
            Bindings::new(context.device(), &SHADOW_RESOLVE, 2, wgpu::ShaderStages::COMPUTE);
        Self { resolve_layout, resolve_bindings: Vec::new() }
    }

    /// Keeps the bindings of the cascades that compute, given whether each does.
    pub fn begin(&mut self, computing: impl Iterator<Item = bool>) {
        let mut old = std::mem::take(&mut self.resolve_bindings).into_iter();
        let keep = |computes: bool| {
            old.next().filter(|_| computes).unwrap_or_else(|| self.resolve_layout.clone())
        };
        self.resolve_bindings = computing.map(keep).collect();
    }

    /// Begins the hardware's pass into a depth map.
    pub fn begin_pass<'a>(
        &self,
        recorder: &'a mut Recorder<'_>,
        drawing: &Drawing<'_>,
        map: &wgpu::TextureView,
    ) -> wgpu::RenderPass<'a> {
        let Drawing { context, view, record, .. } = *drawing;
        let is_clear = record.flags & VIEW_HAS_HOST_CASTERS != 0;
        // A cascade that computes often leaves the hardware nothing, and then needs no depth map.
        let clears_by_draw = !is_clear && record.computes();
        let load =
            if is_clear || clears_by_draw { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(1.0) };
        let mut pass = recorder.render_pass("shadows", None, map, load);
        if clears_by_draw {
            pass.set_pipeline(&clear_pipeline(context));
            pass.draw_indirect(view.arguments, view.offset(CLEAR_ARGUMENTS));
        }
        pass
    }

    /// Fills a raster map, and empties the visibility buffer.
    pub fn resolve(
        &mut self,
        recorder: &mut Recorder<'_>,
        cascade: usize,
        (drawing, targets): (&Drawing<'_>, &RasterTargets),
        [depth_map, raster_map]: [&wgpu::TextureView; 2],
    ) {
        let Drawing { context, view, .. } = *drawing;
        let resources = (targets.resources())
            .with(Binding::HardwareDepth, depth_map)
            .with(Binding::RasterMap, raster_map);
        let mut pass = recorder.compute_pass("shadow resolve");
        pass.set_pipeline(&self.resolve_pipeline(context));
        pass.set_bind_group(0, view.bind_group, &[]);
        pass.set_bind_group(
            2,
            self.resolve_bindings[cascade].bind(context.device(), &resources),
            &[],
        );
        pass.dispatch_workgroups_indirect(view.arguments, view.offset(SHADE_ARGUMENTS));
    }

    /// Compiles what it otherwise would when first needed.
    pub fn warm_up(&self, context: &Context) {
        clear_pipeline(context);
        self.resolve_pipeline(context);
    }

    fn resolve_pipeline(&self, context: &Context) -> wgpu::ComputePipeline {
        let layouts =
            [Some(context.view_bindings.layout()), None, Some(self.resolve_layout.layout())];
        context.compiler.shared_compute_pipeline(Program::new(&SHADOW_RESOLVE, &layouts))
    }
}

fn clear_pipeline(context: &Context) -> wgpu::RenderPipeline {
    let usual = Target::own_depth(DepthMode::Standard).render_state().depth_stencil;
    let depth_compare = Some(wgpu::CompareFunction::Always);
    let state = RenderState {
        vertex_entry: "clear_map",
        depth_stencil: usual.map(|usual| wgpu::DepthStencilState { depth_compare, ..usual }),
        ..Default::default()
    };
    context.compiler.shared_render_pipeline(Program::new(&SHADOW_CLEAR, &[]), state)
}
