//! Draws Throng crowds inside a wgpu renderer.
//!
//! Each frame, [`Renderer::prepare`] uploads what has changed and culls for every view, and
//! [`Renderer::draw`] records one view into the host's own pass.

mod anchors;
mod bounds;
mod cameras;
mod capture;
mod culling;
mod directory;
mod environment;
mod error;
mod guests;
mod lighting;
mod material;
mod occlusion;
mod options;
mod pass;
mod pick;
mod poses;
mod posing;
mod programs;
mod raster;
mod records;
mod renderer;
mod scene;
mod shadows;
mod stats;
mod store;
mod units;
mod wgsl;

pub use capture::MeshCapture;
pub use error::RenderError;
pub use lighting::{Fog, Lighting, ToneMapping, lighting_wgsl};
pub use material::{Material, MaterialDescriptor};
pub use options::{Raster, RendererOptions, Show, device_descriptor};
pub use pass::Pass;
pub use pick::Pick;
pub use renderer::Renderer;
pub use shadows::{ShadowCascade, Shadows};
pub use stats::{GpuMemory, RenderStats, Sighting, UnitCounts, ViewStats};

/// For Throng's own crates, outside the compatibility promise.
#[doc(hidden)]
pub mod internal {
    pub use crate::guests::{Guest, GuestSlots, looping_playback};
    pub use crate::options::HostPass;
    pub use crate::scene::max_slots;
    pub use crate::wgsl::{Fault, PrivateNames, assert_twins, check_wgsl};
}

/// WGSL for a simulation that writes [`Renderer::transform_buffer`] itself.
///
/// It declares the opaque struct `ThrongTransform`; `throng_transform(position, rotation, scale)`,
/// which makes one; and `throng_position`, `throng_rotation` and `throng_scale`, which read one.
pub const TRANSFORM_WGSL: &str = throng_shaders::TRANSFORM;
