//! The plain values that a host gives a renderer and gets from it.

mod device;
mod environment;
mod error;
mod light;
mod lighting;
mod options;
mod pass;
mod shadows;
mod stats;
mod target;

pub use device::check_adapter;
pub use environment::Environment;
pub(crate) use environment::EnvironmentSource;
pub use error::RenderError;
pub(crate) use error::{Result, VIEW_COUNT};
pub use light::{Light, LightId};
pub use lighting::{Fog, Lighting, ToneMapping, lighting_wgsl};
pub(crate) use options::ATOMICS_64;
pub use options::{HostPass, Raster, RendererOptions, Show, device_descriptor};
pub use pass::Pass;
pub use shadows::Shadows;
pub use stats::{GpuMemory, ModelMemory, RenderStats, Sighting, UnitCounts, ViewStats};
pub(crate) use target::{Output, Sampling, Target, encodes_srgb, is_blendable, is_signed};

/// A triangle budget coarsens a view by whole steps, of which this many double the allowed error.
pub(crate) const BUDGET_STEPS_PER_BIAS: u32 = 8;
