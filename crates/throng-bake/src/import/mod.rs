//! Importers, which turn a source file into a [`Source`]. Each format has a folder, and all find
//! the files that a model refers to through [`Files`].

mod files;
mod gltf;

use std::path::PathBuf;

pub(crate) use files::Files;

use crate::error::Checked;
use crate::source::Source;

/// Reads a file's default scene, with all its animations.
pub(crate) fn model(bytes: &[u8], files: Files<'_>) -> Checked<Source> {
    gltf::import(bytes, files, true)
}

/// Reads only a file's nodes and animations.
pub(crate) fn clips(bytes: &[u8], files: Files<'_>) -> Checked<Source> {
    gltf::import(bytes, files, false)
}

/// The buffers and images that a file refers to, whether they exist or not.
pub(crate) fn referred_files(bytes: &[u8], files: Files<'_>) -> Vec<PathBuf> {
    gltf::referred_files(bytes, files)
}
