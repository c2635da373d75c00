//! The debug view of the spheres that units are culled by.

use std::collections::HashMap;
use std::sync::Mutex;

use throng_gpu::internal::{Bindings, Kind, shader_module};
use throng_gpu::lock;

use crate::culling::GpuCrowd;
use crate::pass::Target;
use crate::raster::{Drawing, PipelineParts, render_pipeline};
use crate::records::BOUNDS_ARGUMENTS;

pub(crate) struct BoundsLines {
    bindings: Bindings,
    pipelines: Mutex<HashMap<Target, wgpu::RenderPipeline>>,
}

impl BoundsLines {
    pub fn new(device: &wgpu::Device) -> Self {
        let bindings =
            Bindings::new(device, "bounds", wgpu::ShaderStages::VERTEX, &[(0, Kind::Read)]);
        Self { bindings, pipelines: Mutex::default() }
    }

    pub fn bind(&mut self, device: &wgpu::Device, crowd: &GpuCrowd) {
        self.bindings.bind(device, &[crowd.units.playbacks.records().into()]);
    }

    /// Comes after [`Drawing::draw_triangles`].
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, drawing: &Drawing<'_>) {
        let Drawing { programs, view, target, .. } = *drawing;
        let compile = || {
            let parts = PipelineParts {
                label: "bounds",
                module: &shader_module(&programs.device, "bounds", throng_shaders::BOUNDS),
                layouts: &[
                    Some(programs.view_bindings.layout()),
                    None,
                    Some(self.bindings.layout()),
                ],
                vertex_entry: "place_circles",
                vertex_layouts: &[],
                fragment_entry: Some("color_circles"),
                constants: &[],
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::LineList,
                    ..Default::default()
                },
                color_targets: &[target.color_format.map(Into::into)],
            };
            render_pipeline(&programs.device, &target, parts)
        };
        pass.set_pipeline(lock(&self.pipelines).entry(target).or_insert_with(compile));
        pass.set_bind_group(2, self.bindings.bound(), &[]);
        pass.draw_indirect(view.arguments, view.offset(BOUNDS_ARGUMENTS));
    }
}
