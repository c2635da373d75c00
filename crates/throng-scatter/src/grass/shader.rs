//! A host's own WGSL for a field of grass.

use naga::valid::Capabilities;
use throng_gpu::internal::{Fault, Hooks};
use throng_shaders::GRASS_BLADE_BY_PIXEL;

use crate::error::{Result, ScatterError};
use crate::programs::Pipelines;

/// The bind group that is a shader's own, as it is a material's.
pub(crate) const GROUP: u32 = 3;

/// WGSL that colours each pixel of a field's blades, for
/// [`Scatter::set_grass_shader`](crate::Scatter::set_grass_shader).
///
/// ```wgsl
/// fn throng_shade(surface: ThrongSurface) -> vec4<f32>
/// ```
///
/// It can call all of [`lighting_wgsl`](throng_render::lighting_wgsl). The manual's page on scatter has the rest.
#[derive(Clone, Debug)]
pub struct GrassShader {
    name: String,
    wgsl: String,
    bindings: Option<(wgpu::BindGroupLayout, wgpu::BindGroup)>,
}

impl GrassShader {
    /// Errors name it by `name`.
    pub fn new(name: impl Into<String>, wgsl: impl Into<String>) -> Self {
        Self { name: name.into(), wgsl: wgsl.into(), bindings: None }
    }

    /// Gives it a bind group, which its WGSL sees as `@group(3)`.
    #[must_use]
    pub fn bind_group(self, layout: &wgpu::BindGroupLayout, group: &wgpu::BindGroup) -> Self {
        Self { bindings: Some((layout.clone(), group.clone())), ..self }
    }

    pub(crate) fn refusal(&self, Fault { line, cause }: Fault) -> ScatterError {
        ScatterError::InvalidShader { name: self.name.clone(), line, cause }
    }

    fn read(&self) -> Result<Hooks, Fault> {
        let hooks = Hooks::read(&GRASS_BLADE_BY_PIXEL, &self.wgsl, &[])?;
        let cause = "its bindings go in @group(3), which `GrassShader::bind_group` gives it";
        hooks.check_bindings(self.bindings.as_ref().map(|_| GROUP), cause)?;
        hooks.check_in(&GRASS_BLADE_BY_PIXEL, Capabilities::all())?;
        Ok(hooks)
    }
}

/// A shader that has been read.
pub(crate) struct OwnShader {
    pub source: GrassShader,
    pub hooks: Hooks,
    pub pipelines: Pipelines,
}

impl OwnShader {
    pub fn new(source: GrassShader) -> Result<Self> {
        let hooks = source.read().map_err(|fault| source.refusal(fault))?;
        Ok(Self { source, hooks, pipelines: Pipelines::default() })
    }

    /// Takes the other's bind group, if only that differs.
    pub fn rebind(&mut self, other: &GrassShader) -> bool {
        let layout = other.bindings.as_ref().map(|(layout, _)| layout);
        let is_same = self.source.wgsl == other.wgsl && self.layout() == layout;
        if is_same {
            self.source = other.clone();
        }
        is_same
    }

    pub fn layout(&self) -> Option<&wgpu::BindGroupLayout> {
        self.source.bindings.as_ref().map(|(layout, _)| layout)
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.source.bindings.iter().for_each(|(_, group)| pass.set_bind_group(GROUP, group, &[]));
    }
}
