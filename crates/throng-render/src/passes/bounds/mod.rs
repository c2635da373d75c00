//! The debug view of the spheres that units are culled by.

use std::collections::HashMap;
use std::sync::Mutex;

use throng_gpu::internal::{Program, RenderState};
use throng_gpu::lock;

use crate::abi::BOUNDS_ARGUMENTS;
use crate::api::Target;
use crate::views::Drawing;

#[derive(Default)]
pub(crate) struct BoundsLines {
    pipelines: Mutex<HashMap<Target, wgpu::RenderPipeline>>,
}

impl BoundsLines {
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, drawing: &Drawing<'_>) {
        let Drawing { context, view, target, .. } = *drawing;
        let compile = || {
            let layouts = [Some(context.view_bindings.layout())];
            let topology = wgpu::PrimitiveTopology::LineList;
            let state = RenderState {
                vertex_entry: "place_circles",
                fragment_entry: Some("color_circles"),
                primitive: wgpu::PrimitiveState { topology, ..Default::default() },
                color_targets: &[target.color_format.map(Into::into)],
                ..target.render_state()
            };
            let program = Program::new(&throng_shaders::BOUNDS, &layouts);
            context.compiler.render_pipeline("bounds", program, state)
        };
        pass.set_pipeline(lock(&self.pipelines).entry(target).or_insert_with(compile));
        pass.draw_indirect(view.arguments, view.offset(BOUNDS_ARGUMENTS));
    }
}
