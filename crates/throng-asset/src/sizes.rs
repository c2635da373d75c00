//! How large a model and its file are.

/// Where a model's bytes go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelSizes {
    /// Vertices, their skins' colours, morph targets and indices of all levels.
    pub mesh_bytes: usize,
    /// Bone matrices, morph weights and their frames.
    pub bone_texture_bytes: usize,
    /// Local tracks and root motion.
    pub track_bytes: usize,
    /// Images with their mip levels.
    pub texture_bytes: usize,
}

/// The version and size of a `.throng` file. See [`Model::file_info`](crate::Model::file_info).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileInfo {
    /// From 1 to [`FORMAT_VERSION`](crate::FORMAT_VERSION).
    pub format_version: u32,
    /// The file's length.
    pub total_bytes: usize,
    /// The bytes of the file that each kind of content takes. The rest is names and tables.
    pub sizes: ModelSizes,
}
