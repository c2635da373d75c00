//! A host's own texture or shader.

use std::sync::Arc;

use crate::identity::Identity;

/// A texture or a shader of the host's own. A change of material is all that breaks a batch.
///
/// Clones are cheap, and count as the same material. Keep it: a new shader is compiled anew.
#[derive(Clone, Debug)]
pub struct SpriteMaterial {
    pub(crate) identity: Identity,
    name: Arc<str>,
    pub(crate) texture: Option<wgpu::TextureView>,
    pub(crate) shader: Option<Shader>,
    pub(crate) bind_group: Option<wgpu::BindGroup>,
}

#[derive(Clone, Debug)]
pub(crate) struct Shader {
    pub identity: Identity,
    pub wgsl: Arc<str>,
    pub layout: Option<wgpu::BindGroupLayout>,
}

impl SpriteMaterial {
    /// Changes nothing yet. The name appears in errors and in the reasons for breaks.
    pub fn new(name: &str) -> Self {
        let identity = Identity::default();
        Self { identity, name: name.into(), texture: None, shader: None, bind_group: None }
    }

    /// Gives [`Sprite::texture`](crate::Sprite::texture) its texels: a filterable 2D texture
    /// whose colours are multiplied by alpha, as those of a render target are.
    #[must_use]
    pub fn texture(self, texture: &wgpu::TextureView) -> Self {
        Self { identity: Identity::default(), texture: Some(texture.clone()), ..self }
    }

    /// Passes each pixel through WGSL that defines
    /// `fn shade(fragment: SpriteFragment) -> vec4<f32>`.
    ///
    /// The fragment has the `color` that would be drawn (linear, and multiplied by alpha), a `uv`
    /// from 0 to 1 across the quad, and `position_px` in the target. The code may read
    /// `sprite_texture` with `sprite_sampler`.
    #[must_use]
    pub fn shader(self, wgsl: &str) -> Self {
        self.with_shader(wgsl, None)
    }

    /// As [`shader`](Self::shader), for code that declares resources of its own in `@group(2)`.
    #[must_use]
    pub fn shader_with_bindings(
        self,
        wgsl: &str,
        layout: &wgpu::BindGroupLayout,
        bind_group: &wgpu::BindGroup,
    ) -> Self {
        self.with_shader(wgsl, Some((layout.clone(), bind_group.clone())))
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn with_shader(
        self,
        wgsl: &str,
        bindings: Option<(wgpu::BindGroupLayout, wgpu::BindGroup)>,
    ) -> Self {
        let (layout, bind_group) = bindings.unzip();
        let shader = Some(Shader { identity: Identity::default(), wgsl: wgsl.into(), layout });
        Self { identity: Identity::default(), shader, bind_group, ..self }
    }
}

impl PartialEq for SpriteMaterial {
    fn eq(&self, other: &Self) -> bool {
        self.identity.key() == other.identity.key()
    }
}

impl Eq for SpriteMaterial {}
