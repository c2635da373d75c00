//! What a host says of a material.

/// What [`Renderer::create_material`](crate::Renderer::create_material) makes a material from.
///
/// Its WGSL defines one or both of these, and whatever else they need:
///
/// ```wgsl
/// // Or any struct whose members have `@location`s.
/// fn throng_shade(surface: ThrongSurface) -> vec4<f32>
/// // How far to move a posed vertex, in the world.
/// fn throng_displace(vertex: ThrongVertex) -> vec3<f32>
/// ```
///
/// It can call all of [`lighting_wgsl`](crate::lighting_wgsl). The manual's page on integration has the rest.
#[derive(Clone, Debug)]
pub struct MaterialDescriptor {
    pub(super) label: String,
    pub(super) wgsl: String,
    pub(super) bindings: Option<(wgpu::BindGroupLayout, wgpu::BindGroup)>,
    pub(super) targets: Option<Vec<Option<wgpu::ColorTargetState>>>,
    pub(super) bounds_margin: Option<f32>,
}

impl MaterialDescriptor {
    /// A material for the renderer's own colour target. Errors name it by `name`.
    pub fn new(name: impl Into<String>, wgsl: impl Into<String>) -> Self {
        Self {
            label: name.into(),
            wgsl: wgsl.into(),
            bindings: None,
            targets: None,
            bounds_margin: None,
        }
    }

    /// Gives it a bind group, which its WGSL sees as `@group(3)`. That may hold up to two storage
    /// buffers and eight textures a stage on WebGPU's default limits.
    #[must_use]
    pub fn bind_group(self, layout: &wgpu::BindGroupLayout, group: &wgpu::BindGroup) -> Self {
        Self { bindings: Some((layout.clone(), group.clone())), ..self }
    }

    /// Gives it colour targets of its own, such as a G-buffer's. Only
    /// [`Renderer::draw_material`](crate::Renderer::draw_material) then draws it.
    #[must_use]
    pub fn targets(self, targets: &[Option<wgpu::ColorTargetState>]) -> Self {
        Self { targets: Some(targets.to_vec()), ..self }
    }

    /// Says how far `throng_displace` may move a vertex, so that culling allows for it. A material
    /// with that hook must say so.
    #[must_use]
    pub fn bounds_margin(self, world_units: f32) -> Self {
        Self { bounds_margin: Some(world_units), ..self }
    }
}
