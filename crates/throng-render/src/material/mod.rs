//! Materials: the built-in one, and those that a host writes in WGSL.

mod assignment;
mod entry;
mod hooks;
mod names;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use throng_asset::data::Facing;
use throng_gpu::internal::shader_module;
use throng_gpu::lock;

use crate::error::{RenderError, Result};
use crate::pass::{Output, Target};
use crate::programs::Programs;
use crate::raster::{Drawing, PipelineParts, render_pipeline};
use crate::store::VERTEX_LAYOUTS;
pub(crate) use assignment::Assignment;
use hooks::Hooks;
use names::private;

/// The bind group that is a material's own.
const GROUP: u32 = 3;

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
/// It can call all of [`lighting_wgsl`](crate::lighting_wgsl). `docs/integration.md` has the rest.
#[derive(Clone, Debug)]
pub struct MaterialDescriptor {
    label: String,
    wgsl: String,
    bindings: Option<(wgpu::BindGroupLayout, wgpu::BindGroup)>,
    targets: Option<Vec<Option<wgpu::ColorTargetState>>>,
    bounds_margin: Option<f32>,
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

/// A host's own shader for units. Clones share it. It belongs to the renderer that created it.
#[derive(Clone)]
pub struct Material(Arc<Shader>);

struct Shader {
    /// Its renderer's built-in material, unless it is that.
    owner: Option<Material>,
    label: String,
    hooks: Hooks,
    layout: Option<wgpu::BindGroupLayout>,
    bind_group: Mutex<Option<wgpu::BindGroup>>,
    targets: Option<Vec<Option<wgpu::ColorTargetState>>>,
    bounds_margin: f32,
    /// Each is compiled when it is first drawn with.
    pipelines: Mutex<HashMap<Variant, wgpu::RenderPipeline>>,
}

/// Where a pipeline's pixels come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The hardware's triangles. With `ghosts`, some unit is not opaque.
    Triangles { facing: Facing, ghosts: bool },
    /// The compute rasteriser's pixels: those of the material with this index, or else all.
    Shaded(Option<u32>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Variant {
    target: Target,
    origin: Origin,
    tracks_motion: bool,
    wide_weights: bool,
}

impl std::fmt::Debug for Material {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Material").field(&self.0.label).finish()
    }
}

impl PartialEq for Material {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Material {}

impl Material {
    /// Replaces its bind group with another of the same layout.
    pub fn set_bind_group(&self, group: &wgpu::BindGroup) {
        *lock(&self.0.bind_group) = Some(group.clone());
    }

    /// Whether it moves vertices or discards pixels, which keeps its units from the compute
    /// rasteriser.
    pub fn needs_hardware(&self) -> bool {
        self.0.hooks.displaces || self.0.hooks.discards
    }

    pub(crate) fn builtin() -> Self {
        Self::with_hooks(None, MaterialDescriptor::new("throng", ""), Hooks::default())
    }

    pub(crate) fn new(programs: &Programs, descriptor: MaterialDescriptor) -> Result<Self> {
        let label = descriptor.label.clone();
        let refuse = |line: Option<u32>, cause: String| RenderError::InvalidMaterial {
            name: label.clone(),
            line,
            cause,
        };
        let hooks = Hooks::read(&descriptor.wgsl, descriptor.bindings.is_some())
            .map_err(|fault| refuse(fault.line, fault.cause))?;
        if !descriptor
            .bounds_margin
            .map_or(!hooks.displaces, |margin| margin.is_finite() && margin >= 0.0)
        {
            let cause = "it needs a finite `bounds_margin` of 0 or more: how far `throng_displace` may move a vertex";
            return Err(refuse(None, cause.into()));
        }
        let material = Self::with_hooks(Some(programs.builtin.clone()), descriptor, hooks);

        // wgpu finds what does not fit the targets, the layout or the device. A browser answers too
        // late for this, and reports to the device's error handler instead.
        let scope = programs.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let origin = Origin::Triangles { facing: Facing::Front, ghosts: false };
        material.pipeline(programs, programs.options.target(), origin, false);
        match std::pin::pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(Some(error)) => Err(refuse(None, error.to_string().trim().into())),
            _ => Ok(material),
        }
    }

    fn with_hooks(owner: Option<Self>, descriptor: MaterialDescriptor, hooks: Hooks) -> Self {
        let (layout, bind_group) = descriptor.bindings.unzip();
        Self(Arc::new(Shader {
            owner,
            label: descriptor.label,
            hooks,
            layout,
            bind_group: bind_group.into(),
            targets: descriptor.targets,
            bounds_margin: descriptor.bounds_margin.unwrap_or(0.0),
            pipelines: Mutex::default(),
        }))
    }

    pub(crate) fn check_owner(&self, programs: &Programs) -> Result<()> {
        if self.0.owner.as_ref() == Some(&programs.builtin) {
            return Ok(());
        }
        let cause = "another renderer created it".into();
        Err(RenderError::InvalidMaterial { name: self.0.label.clone(), line: None, cause })
    }

    pub(crate) fn bounds_margin(&self) -> f32 {
        self.0.bounds_margin
    }

    pub(crate) fn has_own_targets(&self) -> bool {
        self.0.targets.is_some()
    }

    /// Sets its pipeline and its own bind group.
    pub(crate) fn set(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        drawing: &Drawing<'_>,
        origin: Origin,
    ) {
        let wide_weights = drawing.crowd.store.has_wide_weights;
        pass.set_pipeline(&self.pipeline(drawing.programs, drawing.target, origin, wide_weights));
        if let Some(group) = lock(&self.0.bind_group).as_ref().filter(|_| self.0.layout.is_some()) {
            pass.set_bind_group(GROUP, group, &[]);
        }
    }

    fn pipeline(
        &self,
        programs: &Programs,
        target: Target,
        origin: Origin,
        wide_weights: bool,
    ) -> wgpu::RenderPipeline {
        let tracks_motion = programs.options.motion_vectors
            && (target.output == Output::Motion || self.0.hooks.reads_motion);
        let variant = Variant { target, origin, tracks_motion, wide_weights };
        lock(&self.0.pipelines)
            .entry(variant)
            .or_insert_with(|| self.compile(programs, variant))
            .clone()
    }

    fn compile(&self, programs: &Programs, variant: Variant) -> wgpu::RenderPipeline {
        let (device, Shader { label, hooks, layout, targets, .. }) = (&programs.device, &*self.0);
        let entry = entry::fragment_entry(hooks, variant, targets.is_some());
        let source =
            [&hooks.wgsl, "\n", &names::DRAW, &hooks.missing(), entry.as_deref().unwrap_or("")]
                .concat();
        let renderers_target = variant.target.color_format.map(|format| Some(format.into()));
        let own_targets = targets.as_deref().filter(|_| variant.target.output == Output::Color);
        let (vertex_entry, vertex_layouts, join_layout) = match variant.origin {
            Origin::Triangles { .. } => ("place_vertex", &VERTEX_LAYOUTS[..], None),
            Origin::Shaded(_) => ("cover_viewport", &[][..], Some(programs.join_bindings.layout())),
        };
        let parts = PipelineParts {
            label,
            module: &shader_module(device, label, &source),
            layouts: &[
                Some(programs.view_bindings.layout()),
                Some(programs.lighting_bindings.layout()),
                join_layout,
                layout.as_ref(),
            ],
            vertex_entry: &private(vertex_entry),
            vertex_layouts,
            fragment_entry: entry.is_some().then_some(entry::NAME),
            constants: &[
                (&private("TRACKS_MOTION"), variant.tracks_motion.into()),
                (&private("WIDE_WEIGHTS"), variant.wide_weights.into()),
            ],
            primitive: wgpu::PrimitiveState {
                cull_mode: matches!(
                    variant.origin,
                    Origin::Triangles { facing: Facing::Front, .. }
                )
                .then_some(wgpu::Face::Back),
                ..Default::default()
            },
            color_targets: own_targets.unwrap_or(renderers_target.as_slice()),
        };
        render_pipeline(device, &variant.target, parts)
    }
}
