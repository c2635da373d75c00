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

/// A pass that skins.
macro_rules! skinning_pass {
    ($($file:literal),+) => { crowd_pass!("shared/bones", "shared/poses", "shared/skin", $($file),+) };
}

/// A pass that works out surfaces, by either rasteriser. It needs both hooks.
macro_rules! surface_pass {
    ($($file:literal),+) => {
        skinning_pass!("shared/material", "shared/lighting", "shared/vertex", "shared/surface", "shared/jobs", "shared/resolve", $($file),+)
    };
}

/// Sums an array in place.
pub const PREFIX_SUM: &str = wgsl!("shared/grid", "prefix_sum");
/// Scatters single records into a buffer.
pub const PATCH: &str = wgsl!("patch");
/// The stored form of a unit's transform, for a simulation that writes it.
pub const TRANSFORM: &str = wgsl!("shared/transform");
/// Poses blended units and places attached ones.
pub const BLEND: &str = crowd_pass!(
    "shared/playback",
    "shared/bones",
    "shared/poses",
    "blend",
    "pose_steps",
    "pose_choice",
    "pose_tracks",
    "pose"
);
/// Places the anchors of units and sockets. It goes after [`BLEND`].
pub const ANCHORS: &str = wgsl!("shared/anchor", "anchors");
/// Culls units and chooses their levels.
pub const CULL: &str = crowd_pass!("shared/playback", "shared/poses", "cull");
/// Writes the lists of visible units.
pub const COMPACT: &str = crowd_pass!("compact");
/// Writes indirect arguments.
pub const PLAN: &str = crowd_pass!("plan");
/// Light, shadows and fog, in bind group 1. Hosts' own shaders use it too.
pub const LIGHTING: &str = wgsl!("shared/lighting");
/// Draws by hardware instancing and joins the compute rasteriser's pixels, given a material's
/// hooks and a fragment shader's entry point.
pub const DRAW: &str = surface_pass!("draw", "shared/cover", "join");
/// The hook that gives a surface the built-in look.
pub const SHADE_HOOK: &str = wgsl!("hooks/shade");
/// The hook that leaves vertices where they are.
pub const DISPLACE_HOOK: &str = wgsl!("hooks/displace");
/// Rasterises into the visibility buffer. Needs 64-bit atomics.
pub const RASTER: &str = skinning_pass!("shared/material", "shared/jobs", "raster");
/// Shades the visibility buffer.
pub const SHADE: &str = surface_pass!("hooks/displace", "shade");
/// Copies the visibility buffer's depth into a shadow map.
pub const JOIN_SHADOW: &str =
    wgsl!("shared/transform", "shared/placement", "shared/records", "shared/cover", "join_shadow");
/// Draws the units' bounds.
pub const BOUNDS: &str = skinning_pass!("bounds");
/// Reads a pixel of unit ids.
pub const PICK: &str = wgsl!("shared/transform", "shared/placement", "shared/records", "pick");
/// Builds the depth pyramid for occlusion culling.
pub const PYRAMID: &str =
    wgsl!("shared/transform", "shared/placement", "shared/records", "pyramid");
/// Skins one unit into a buffer.
pub const CAPTURE: &str = skinning_pass!("capture");

/// Culls the 2D layer's quads, keeping their order.
pub const SPRITE_CULL: &str =
    wgsl!("shared/grid", "shared/anchor", "sprite/records", "sprite/place", "sprite/cull");
/// Draws the 2D layer. It lacks the function `shade`.
pub const SPRITE_DRAW: &str =
    wgsl!("sprite/draw", "shared/anchor", "sprite/records", "sprite/place");
/// The `shade` that changes nothing.
pub const SPRITE_SHADE: &str = wgsl!("sprite/shade");

/// What a scatter rule's own WGSL can use.
pub const SCATTER_RULE: &str = wgsl!("scatter/rule");
/// Generates chunks. It lacks the functions `throng_density` and `throng_place`.
pub const SCATTER_GENERATE: &str =
    wgsl!("scatter/records", "scatter/rule", "scatter/map", "scatter/generate");
/// Finds the bounds of new chunks.
pub const SCATTER_MEASURE: &str = wgsl!("scatter/records", "scatter/measure");
/// Culls blades of grass and writes their indirect arguments.
pub const SCATTER_CULL: &str = wgsl!("scatter/records", "scatter/grass_view", "scatter/cull");
/// Draws grass.
pub const SCATTER_BLADE: &str =
    wgsl!("shared/lighting", "scatter/records", "scatter/grass_view", "scatter/blade");
/// Draws the ground and the heat map.
pub const SCATTER_DRAPE: &str =
    wgsl!("shared/lighting", "scatter/rule", "scatter/map", "scatter/drape");
/// Turns chunks into units.
pub const SCATTER_PLACE: &str = wgsl!(
    "shared/transform",
    "shared/placement",
    "shared/records",
    "scatter/records",
    "scatter/place"
);
