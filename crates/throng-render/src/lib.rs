//! Draws Throng crowds inside a wgpu renderer.
//!
//! Each frame, [`Renderer::prepare`] uploads what has changed and culls for every view, and
//! [`Renderer::draw`] records one view into the host's own pass.

mod capture;
mod culling;
mod directory;
mod error;
mod occlusion;
mod options;
mod programs;
mod raster;
mod records;
mod renderer;
mod scene;
mod stats;
mod store;
mod units;

pub use capture::MeshCapture;
pub use error::RenderError;
pub use options::{Lighting, Raster, RendererOptions, device_descriptor};
pub use renderer::Renderer;
pub use stats::{GpuMemory, Sighting, Stats, UnitCounts, ViewStats};

/// WGSL for a simulation that writes [`Renderer::transform_buffer`] itself.
///
/// It declares the opaque struct `ThrongTransform`; `throng_transform(position, rotation, scale)`,
/// which makes one; and `throng_position`, `throng_rotation` and `throng_scale`, which read one.
pub const TRANSFORM_WGSL: &str = throng_shaders::TRANSFORM;
