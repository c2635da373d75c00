//! Throng's WGSL. Each constant is one pass, after the shared files that it needs.
//!
//! Only Throng's own crates should use these: their layouts and entry points may change.

macro_rules! wgsl {
    ($($file:literal),+) => { concat!($(include_str!(concat!($file, ".wgsl")), "\n"),+) };
}

/// A pass that reads the models' tables and the units' transforms.
macro_rules! crowd_pass {
    ($($file:literal),+) => {
        wgsl!("shared/grid", "shared/transform", "shared/placement", "shared/records", "shared/tables", $($file),+)
    };
}

/// Sums an array in place.
pub const PREFIX_SUM: &str = wgsl!("shared/grid", "prefix_sum");
/// Scatters single records into a buffer.
pub const PATCH: &str = wgsl!("patch");
/// The stored form of a unit's transform, for a simulation that writes it.
pub const TRANSFORM: &str = wgsl!("shared/transform");
/// Poses fading units and places attached ones.
pub const BLEND: &str = crowd_pass!("shared/playback", "shared/bones", "blend");
/// Culls units and chooses their levels.
pub const CULL: &str = crowd_pass!("shared/playback", "cull");
/// Writes the lists of visible units.
pub const COMPACT: &str = crowd_pass!("compact");
/// Writes indirect arguments.
pub const PLAN: &str = crowd_pass!("plan");
/// Draws by hardware instancing.
pub const DRAW: &str =
    crowd_pass!("shared/bones", "shared/skin", "shared/material", "shared/surface", "draw");
/// Rasterises into the visibility buffer. Needs 64-bit atomics.
pub const RASTER: &str =
    crowd_pass!("shared/bones", "shared/skin", "shared/material", "shared/jobs", "raster");
/// Shades the visibility buffer.
pub const SHADE: &str = crowd_pass!(
    "shared/bones",
    "shared/skin",
    "shared/material",
    "shared/surface",
    "shared/jobs",
    "shade"
);
/// Copies shaded pixels into the host's pass.
pub const JOIN: &str = wgsl!("join");
/// Builds the depth pyramid for occlusion culling.
pub const PYRAMID: &str =
    wgsl!("shared/transform", "shared/placement", "shared/records", "pyramid");
/// Skins one unit into a buffer.
pub const CAPTURE: &str = crowd_pass!("shared/bones", "shared/skin", "capture");

/// Culls the 2D layer's quads, keeping their order.
pub const SPRITE_CULL: &str = wgsl!("shared/grid", "sprite/records", "sprite/place", "sprite/cull");
/// Draws the 2D layer. It lacks the function `shade`.
pub const SPRITE_DRAW: &str = wgsl!("sprite/draw", "sprite/records", "sprite/place");
/// The `shade` that changes nothing.
pub const SPRITE_SHADE: &str = wgsl!("sprite/shade");
