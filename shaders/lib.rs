//! Throng's shaders. They are written in WESL, which is WGSL with imports, and linked when this
//! crate is built. `build/list.rs` lists them.
//!
//! Only Throng's own crates should use these: their layouts and entry points may change.

include!(concat!(env!("OUT_DIR"), "/linked.rs"));

/// The stored form of a unit's transform, for a simulation that writes it.
pub const TRANSFORM: &str = include_str!("public/transform.wesl");

/// What every name outside `public/` starts with, in a shader that takes a user's WGSL.
pub const PRIVATE_PREFIX: &str = "throng_private_";

/// A linked shader.
#[derive(Debug)]
pub struct Shader {
    /// For labels.
    pub name: &'static str,
    /// What must come before any declaration, on one line.
    pub directives: &'static str,
    /// Its declarations, but for those of its interface.
    pub wgsl: &'static str,
    /// Its entry point, if it was cut down to one.
    pub entry: Option<&'static str>,
    /// The resources that it declares.
    pub slots: &'static [Slot],
    /// The constants that a pipeline can set, by their linked names.
    pub overrides: &'static [&'static str],
    /// What it offers a user's WGSL, if it takes any.
    pub interface: Option<&'static Interface>,
}

impl Shader {
    /// What a name of the source is called once linked.
    pub fn linked_name(&self, name: &str) -> String {
        [self.interface.map_or("", |_| PRIVATE_PREFIX), name].concat()
    }
}

/// What a user's WGSL can see, and the functions that it may replace.
#[derive(Debug)]
pub struct Interface {
    /// All but the hooks.
    pub wgsl: &'static str,
    /// In no order.
    pub hooks: &'static [Hook],
}

/// A function that a user may replace.
#[derive(Debug)]
pub struct Hook {
    /// The function's.
    pub name: &'static str,
    /// The function that stands in for it.
    pub default: &'static str,
}

/// Where a shader expects a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// Which resource.
    pub binding: Binding,
    /// Its `@group`.
    pub group: u32,
    /// Its `@binding`.
    pub number: u32,
    /// What it is.
    pub kind: Kind,
}

/// What a shader expects at a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A uniform buffer.
    Uniform,
    /// A storage buffer that is only read.
    Read,
    /// A storage buffer that is written.
    Write,
    /// A 2D texture of floats.
    Texture,
    /// An array of those.
    TextureArray,
    /// A 2D texture of floats, with several samples a texel.
    MultisampledTexture,
    /// A 2D texture of unsigned integers.
    UintTexture,
    /// An array of those.
    UintArray,
    /// An array of 2D depth textures.
    DepthArray,
    /// A cube map of floats.
    Cube,
    /// A 2D texture of floats that is never filtered. WGSL cannot say so, so its name ends in `heights`.
    Heights,
    /// A 2D storage texture of unsigned integers that is read.
    LoadRgba32Uint,
    /// The same, written.
    StoreRgba32Uint,
    /// A 2D storage texture that is written.
    StoreR32Float,
    /// An array of those, in another format.
    StoreRgba32UintArray,
    /// A sampler that does not filter. WGSL cannot say so, so its name ends in `point_sampler`.
    PointSampler,
    /// A filtering sampler.
    Sampler,
    /// A sampler that compares depths.
    ComparisonSampler,
}

/// `public::surface`, which imports nothing.
pub const SURFACE: &str = include_str!("public/surface.wesl");
