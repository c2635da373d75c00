//! Materials: the built-in one, and those that a host writes in WGSL.

mod assignment;
mod descriptor;
mod entry;
mod hooks;
mod pipeline;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use throng_gpu::internal::Fault;
use throng_gpu::lock;

use crate::api::{RenderError, Result};
pub(crate) use assignment::Assignment;
pub use descriptor::MaterialDescriptor;
pub(crate) use entry::EntryParts;
use hooks::MaterialHooks;
pub(crate) use pipeline::{PassParts, SurfaceUse, Variant};

/// The bind group that is a material's own.
const GROUP: u32 = 3;

/// A host's own shader for units. Clones share it. It belongs to the renderer that created it.
#[derive(Clone)]
pub struct Material(Arc<Shader>);

/// The flags say that it tracks motion, and that it has lights.
type PipelineKey = (Variant, [bool; 2]);

struct Shader {
    /// Its renderer's built-in material, unless it is that.
    owner: Option<Material>,
    /// 0 for the built-in one. No other living material of its renderer has the same.
    id: u32,
    /// The built-in one's: its renderer's other materials, by id less one.
    others: Mutex<Vec<Weak<Shader>>>,
    label: String,
    hooks: MaterialHooks,
    layout: Option<wgpu::BindGroupLayout>,
    bind_group: Mutex<Option<wgpu::BindGroup>>,
    targets: Option<Vec<Option<wgpu::ColorTargetState>>>,
    bounds_margin: f32,
    /// Each is compiled when it is first drawn with.
    pipelines: Mutex<HashMap<PipelineKey, Result<wgpu::RenderPipeline>>>,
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
        Self::with_hooks(None, 0, MaterialDescriptor::new("throng", ""), MaterialHooks::default())
    }

    /// A material that belongs beside `builtin`. None of its pipelines is compiled yet.
    pub(crate) fn new(builtin: &Self, descriptor: MaterialDescriptor) -> Result<Self> {
        let refuse = |Fault { line, cause }: Fault| RenderError::InvalidMaterial {
            name: descriptor.label.clone(),
            line,
            cause,
        };
        let hooks =
            MaterialHooks::read(&descriptor.wgsl, descriptor.bindings.is_some()).map_err(refuse)?;
        let margin = descriptor.bounds_margin;
        if !margin.map_or(!hooks.displaces, |margin| margin.is_finite() && margin >= 0.0) {
            let cause = "it needs a finite `bounds_margin` of 0 or more: how far `throng_displace` may move a vertex";
            return Err(refuse(Fault::whole(cause)));
        }
        let mut others = lock(&builtin.0.others);
        let free = others.iter().position(|other| other.strong_count() == 0);
        let index = free.unwrap_or(others.len());
        let material = Self::with_hooks(Some(builtin.clone()), index as u32 + 1, descriptor, hooks);
        let len = others.len().max(index + 1);
        others.resize_with(len, Weak::new);
        others[index] = Arc::downgrade(&material.0);
        Ok(material)
    }

    pub(crate) fn id(&self) -> u32 {
        self.0.id
    }

    /// Of the built-in one: itself, and every other of its renderer.
    pub(crate) fn with_others(&self) -> Vec<Self> {
        let others = lock(&self.0.others);
        std::iter::once(self.clone())
            .chain(others.iter().filter_map(Weak::upgrade).map(Self))
            .collect()
    }

    /// An error that no line of its WGSL is to blame for.
    pub(crate) fn refusal(&self, cause: String) -> RenderError {
        RenderError::InvalidMaterial { name: self.0.label.clone(), line: None, cause }
    }

    fn with_hooks(
        owner: Option<Self>,
        id: u32,
        descriptor: MaterialDescriptor,
        hooks: MaterialHooks,
    ) -> Self {
        let (layout, bind_group) = descriptor.bindings.unzip();
        Self(Arc::new(Shader {
            owner,
            id,
            others: Mutex::default(),
            label: descriptor.label,
            hooks,
            layout,
            bind_group: bind_group.into(),
            targets: descriptor.targets,
            bounds_margin: descriptor.bounds_margin.unwrap_or(0.0),
            pipelines: Mutex::default(),
        }))
    }

    pub(crate) fn check_owner(&self, builtin: &Self) -> Result<()> {
        let is_own = self.0.owner.as_ref() == Some(builtin);
        if is_own { Ok(()) } else { Err(self.refusal("another renderer created it".into())) }
    }

    pub(crate) fn bounds_margin(&self) -> f32 {
        self.0.bounds_margin
    }

    /// Whether it gives the renderer's target a plain colour.
    pub(crate) fn can_blend(&self) -> bool {
        self.0.hooks.gives_one_color() && !self.has_own_targets()
    }

    pub(crate) fn has_own_targets(&self) -> bool {
        self.0.targets.is_some()
    }
}
