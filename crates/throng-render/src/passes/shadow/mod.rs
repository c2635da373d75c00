//! Brings the software rasteriser's depth into a shadow map.

use std::sync::OnceLock;

use throng_gpu::DepthMode;
use throng_gpu::internal::{Bindings, Program, RenderState};

use crate::abi::COMPOSITE_ARGUMENTS;
use crate::api::Target;
use crate::context::Context;
use crate::views::{Drawing, RasterTargets};

pub(crate) struct ShadowComposite {
    bindings: Bindings,
    /// Compiled when it is first needed.
    pipeline: OnceLock<wgpu::RenderPipeline>,
}

impl ShadowComposite {
    pub fn new(context: &Context) -> Self {
        let (shader, stages) = (&throng_shaders::SHADOW_COMPOSITE, wgpu::ShaderStages::FRAGMENT);
        Self {
            bindings: Bindings::new(context.device(), shader, 2, stages),
            pipeline: OnceLock::new(),
        }
    }

    /// Lets go of the visibility buffer, in a frame with no cascade that computes.
    pub fn release(&mut self) {
        self.bindings.release();
    }

    pub fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        drawing: &Drawing<'_>,
        targets: &RasterTargets,
    ) {
        let Drawing { context, view, .. } = *drawing;
        pass.set_pipeline(self.pipeline(context));
        pass.set_bind_group(2, self.bindings.bind(context.device(), &targets.resources()), &[]);
        pass.draw_indirect(view.arguments, view.offset(COMPOSITE_ARGUMENTS));
    }

    pub fn pipeline(&self, context: &Context) -> &wgpu::RenderPipeline {
        self.pipeline.get_or_init(|| {
            let layouts =
                [Some(context.view_bindings.layout()), None, Some(self.bindings.layout())];
            let state = RenderState {
                vertex_entry: "fill_viewport",
                fragment_entry: Some("composite_depth"),
                ..Target::own_depth(DepthMode::Standard).render_state()
            };
            let program = Program::new(&throng_shaders::SHADOW_COMPOSITE, &layouts);
            context.compiler.render_pipeline("shadow composite", program, state)
        })
    }
}
