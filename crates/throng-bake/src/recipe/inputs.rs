//! Lists the files that a bake depends on.

use std::path::{Path, PathBuf};

use super::clip_files::matches_of;
use super::{Recipe, names_beside};
use crate::{BakeOptions, import};

/// The files that [`bake`](crate::bake) reads or looks for: the source, its recipe, their buffers
/// and images, and the files of clips and parts. While none of them changes, neither does the baked model.
///
/// Some may not exist, such as a recipe that has yet to be written. What a faulty file refers to
/// is left out, so ask again after each change. A folder among them is one that is searched for clips.
pub fn input_files(path: impl AsRef<Path>, options: &BakeOptions) -> Vec<PathBuf> {
    let (path, storage) = (path.as_ref(), &options.storage);
    let recipe = Recipe::of(path, storage).unwrap_or_else(|_| Recipe::plain(path, storage));
    let mut files = Vec::from_iter(names_beside(path).chain([path.into()]));
    let materials = recipe.skins.iter().flat_map(|skin| &skin.materials).chain(&recipe.materials);
    let masks = recipe.regions.iter().filter_map(|region| region.mask.as_ref());
    let images = materials.flat_map(|material| material.image_files()).chain(masks);
    files.extend(images.map(|image| image.value.clone()));

    let mut models = Vec::new();
    let listed = recipe.clip_files.iter().chain(&recipe.part_files).map(|file| &file.value);
    for path in listed.chain(&options.clip_files) {
        match matches_of(path, storage).ok().flatten() {
            Some(matches) => {
                files.extend(matches.iter().filter_map(|file| Some(file.parent()?.join("."))));
                models.extend(matches);
            }
            None => models.push(path.clone()),
        }
    }
    for file in models.iter().map(PathBuf::as_path).chain([recipe.source_path()]) {
        files.push(file.into());
        let bytes = storage.read(file).unwrap_or_default();
        files.extend(import::referred_files(&bytes, recipe.files_of(file, options)));
    }
    files.sort();
    files.dedup();
    files
}
