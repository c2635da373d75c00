//! Lists the files that a bake depends on.

use std::path::{Path, PathBuf};

use super::apply::files_of;
use super::clip_files::matches_of;
use super::{Recipe, names_beside};
use crate::input::read_file;
use crate::{BakeOptions, import};

/// The files that [`bake`](crate::bake) reads or looks for: the source, its recipe, their buffers
/// and images, and the clip files. While none of them changes, neither does the baked model.
///
/// Some may not exist, such as a recipe that has yet to be written. What a faulty file refers to
/// is left out, so ask again after each change. A folder among them is one that is searched for clips.
pub fn input_files(path: impl AsRef<Path>, options: &BakeOptions) -> Vec<PathBuf> {
    let path = path.as_ref();
    let recipe = Recipe::of(path).unwrap_or_else(|_| Recipe::plain(path));
    let mut files = Vec::from_iter(names_beside(path).chain([path.into()]));
    let images = recipe.materials.iter().flat_map(|material| material.image_files());
    files.extend(images.map(|image| image.value.clone()));

    let mut clip_files = Vec::new();
    for path in recipe.clip_files.iter().map(|file| &file.value).chain(&options.clip_files) {
        match matches_of(path).ok().flatten() {
            Some(matches) => {
                files.extend(matches.iter().filter_map(|file| Some(file.parent()?.join("."))));
                clip_files.extend(matches);
            }
            None => clip_files.push(path.clone()),
        }
    }
    for file in clip_files.iter().map(PathBuf::as_path).chain([recipe.source_path()]) {
        files.push(file.into());
        let bytes = read_file(file).unwrap_or_default();
        files.extend(import::referred_files(&bytes, files_of(file, options)));
    }
    files.sort();
    files.dedup();
    files
}
