//! Draws Throng crowds inside a wgpu renderer.
//!
//! Each frame, [`Renderer::prepare`] uploads what has changed and culls for every view, and
//! [`Renderer::draw`] records one view into the host's own pass.

// Each module imports only from those above it.
mod api;

mod abi;

mod context;

mod material;

mod resident;

mod views;

mod passes;

mod frame;

mod readback;

mod tuning;

mod renderer;

pub use api::{
    Environment, Fog, GpuMemory, Light, LightId, Lighting, ModelMemory, Pass, Raster, RenderError,
    RenderStats, RendererOptions, Shadows, Show, Sighting, ToneMapping, UnitCounts, ViewStats,
    check_adapter, device_descriptor, lighting_wgsl,
};
pub use material::{Material, MaterialDescriptor};
pub use readback::{MeshCapture, Pick};
pub use renderer::Renderer;
pub use views::ShadowCascade;

/// For Throng's own crates, outside the compatibility promise.
#[doc(hidden)]
pub mod internal {
    pub use crate::api::HostPass;
    pub use crate::resident::{
        ExternalPool, ExternalSlots, ExternalStyle, InstanceWriter, max_slots,
    };
}

#[cfg(test)]
mod layering;

/// WGSL for a simulation that writes [`Renderer::transform_buffer`] itself.
///
/// It declares the opaque struct `ThrongTransform`; `throng_transform(position, rotation, scale)`,
/// which makes one; and `throng_position`, `throng_rotation` and `throng_scale`, which read one.
pub const TRANSFORM_WGSL: &str = throng_shaders::TRANSFORM;

/// WGSL for a host that lights what [`Pass::surfaces`] has drawn.
///
/// It declares `throng_stored_surface(first, second)`, which takes a texel of each target, and the
/// struct `ThrongStoredSurface` that it returns.
pub const SURFACE_WGSL: &str = throng_shaders::SURFACE;
