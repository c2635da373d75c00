//! Sizes past which a source is refused, so that a bad file cannot take all memory or time.
//!
//! `docs/baking.md` lists them.

/// Bytes in any one file that is read.
pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;
/// Bytes of encoded images and decompressed geometry together.
pub(crate) const MAX_DECODED_BYTES: usize = 512 << 20;
/// Numbers read from all accessors together, counting each use.
pub(crate) const MAX_NUMBERS: usize = 100_000_000;
/// Vertices, and likewise triangles, counting each use of a mesh.
pub(crate) const MAX_MESH_ELEMENTS: usize = 4_000_000;
/// Nodes in a file.
pub(crate) const MAX_NODES: usize = 100_000;
/// Keys in all clips of a file, once steps and cubics are written as lines.
pub(crate) const MAX_KEYS: usize = 20_000_000;
/// The latest time of a key.
pub(crate) const MAX_CLIP_SECONDS: f32 = 4.0 * 3600.0;
/// Matrices in the bone texture, at 24 bytes each.
pub(crate) const MAX_MATRICES: usize = 1 << 24;
/// Either side of a source image, in pixels.
pub(crate) const MAX_IMAGE_SIDE: u32 = 16_384;
/// Texels of all baked textures with their mip levels, at 4 bytes each.
pub(crate) const MAX_TEXELS: usize = 1 << 27;
/// The highest fixed frame rate.
pub(crate) const MAX_FPS: f32 = 1000.0;
