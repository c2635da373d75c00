//! Importers, which turn a source file into a [`Source`]. Each format has a folder, and all find
//! the files that a model refers to through [`Files`].

#[cfg(feature = "fbx")]
mod fbx;
mod files;
mod gltf;

use std::path::{Path, PathBuf};

pub(crate) use files::Files;

use crate::error::Checked;
use crate::source::Source;

/// The endings of the files that can be imported.
const EXTENSIONS: [&str; 4] = ["glb", "gltf", "vrm", "fbx"];

/// Whether a file's name says that it can be baked, or lend clips.
pub fn is_source_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// How much of a file to read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    /// Only its nodes, skins and animations.
    Clips,
    /// Its default scene too, with the offsets of the morph targets that it animates.
    Model,
    /// The same with those of every morph target, which can be far more.
    ModelWithAllMorphs,
}

impl Wanted {
    /// Whether the offsets of each morph target are wanted.
    fn morphs(self, source: &Source) -> Vec<bool> {
        let mut wanted = vec![self == Self::ModelWithAllMorphs; source.morphs.len()];
        for track in source.clips.iter().flat_map(|clip| &clip.morph_tracks) {
            wanted[track.morph] |= source.morphs[track.morph].is_moved_by(&track.curve);
        }
        wanted
    }
}

pub(crate) fn read(bytes: &[u8], files: Files<'_>, wanted: Wanted) -> Checked<Source> {
    #[cfg(feature = "fbx")]
    if fbx::is_fbx(bytes) {
        return fbx::import(bytes, files, wanted);
    }
    gltf::import(bytes, files, wanted)
}

/// The buffers and images that a file refers to, whether they exist or not.
pub(crate) fn referred_files(bytes: &[u8], files: Files<'_>) -> Vec<PathBuf> {
    #[cfg(feature = "fbx")]
    if fbx::is_fbx(bytes) {
        return fbx::referred_files(bytes, files);
    }
    gltf::referred_files(bytes, files)
}
