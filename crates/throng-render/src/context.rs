//! What every pipeline of a renderer is made against.

use throng_gpu::internal::{Bindings, Compiler};

use crate::api::{ATOMICS_64, RendererOptions};

#[derive(Clone)]
pub(crate) struct Context {
    pub compiler: Compiler,
    pub options: RendererOptions,
    /// The frame has point or spot lights, or an environment. Shaders are faster without them.
    pub has_lights: bool,
    /// Bind group 0 of every pass that draws: the models, the instances and one view.
    pub view_bindings: Bindings,
    /// Bind group 1: that view's light and shadows.
    pub light_bindings: Bindings,
}

impl Context {
    pub fn new(compiler: Compiler, options: RendererOptions) -> Self {
        let stages = wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE;
        let device = compiler.device();
        Self {
            options,
            has_lights: false,
            view_bindings: Bindings::new(device, &throng_shaders::VIEW_BINDINGS, 0, stages),
            light_bindings: Bindings::new(device, &throng_shaders::LIGHTING, 1, stages),
            compiler,
        }
    }

    pub fn device(&self) -> &wgpu::Device {
        self.compiler.device()
    }

    pub fn has_atomics_64(&self) -> bool {
        self.device().features().contains(ATOMICS_64)
    }
}
