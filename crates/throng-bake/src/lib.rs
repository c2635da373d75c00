//! Bakes glTF characters, and with the feature `fbx` FBX ones, into Throng models. It needs no GPU.
//!
//! ```no_run
//! use throng_bake::{BakeOptions, bake, save};
//!
//! let model = bake("Knight.glb", &BakeOptions::new().socket("handslot.r"))?;
//! for warning in model.warnings() {
//!     eprintln!("warning: {warning}");
//! }
//! save(&model, "Knight.throng")?;
//! # Ok::<(), throng_bake::BakeError>(())
//! ```
//!
//! The same input gives the same model, whatever the platform and the number of threads.
#![cfg_attr(test, allow(clippy::disallowed_methods, reason = "only a bake must be portable"))]

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod allocator;
mod bind;
mod bones;
mod cache;
mod color;
mod curve;
mod error;
mod graft;
mod import;
mod input;
mod levels;
mod limits;
mod material;
mod mesh;
mod morphs;
mod motion;
mod options;
mod parts;
mod pipeline;
mod portable;
mod progress;
mod recipe;
mod regions;
mod retarget;
mod save;
mod source;
mod storage;
mod texture;
mod transform;
mod variants;

use std::path::Path;

use throng_asset::Model;

pub use cache::BakeCache;
pub use error::{BakeError, BakeErrorKind};
#[doc(hidden)]
pub use import::is_source_file;
pub use options::BakeOptions;
pub use progress::{Progress, Stage};
pub use recipe::{
    ClipFile, RecipeEditor, RecipeEvent, RegionSelection, SocketOffset, input_files, recipe_beside,
    starter_recipe,
};
pub use retarget::Retarget;
#[doc(hidden)]
pub use save::replace_file;
pub use save::save;
pub use storage::MemoryFiles;

use recipe::Recipe;

/// Bakes a `.glb`, `.gltf` or `.fbx` file, or a `.toml` recipe that names one.
///
/// A model with a recipe beside it ([`recipe_beside`]) is baked by that recipe. What could not be
/// done as asked is in [`Model::warnings`].
pub fn bake(path: impl AsRef<Path>, options: &BakeOptions) -> Result<Model, BakeError> {
    let path = path.as_ref();
    let storage = &options.storage;
    Recipe::of(path, storage)?.bake(options, recipe::warn_of_stray_recipe(path, storage))
}

/// Bakes the contents of a `.glb` file, or of a `.gltf` or `.fbx` file with its data embedded.
///
/// It reads no file but those given to [`BakeOptions::clips_from`]. Errors carry `name`, and the
/// model is named after it, without any folder or extension.
pub fn bake_bytes(name: &str, bytes: &[u8], options: &BakeOptions) -> Result<Model, BakeError> {
    bake_in_memory(&Recipe::plain(Path::new(name), &options.storage), bytes, options)
}

/// The same by a recipe, given as its text. `bytes` stand for its `source`.
///
/// Any other file that the recipe names is read as usual, relative to the folder of `name`.
pub fn bake_bytes_with_recipe(
    name: &str,
    bytes: &[u8],
    recipe: &str,
    options: &BakeOptions,
) -> Result<Model, BakeError> {
    bake_in_memory(&Recipe::from_text(Path::new(name), recipe, &options.storage)?, bytes, options)
}

fn bake_in_memory(
    recipe: &Recipe,
    bytes: &[u8],
    options: &BakeOptions,
) -> Result<Model, BakeError> {
    let (path, progress) = (recipe.source_path(), options.start_progress());
    let inputs = recipe.inputs_with(bytes, import::Files::None, options)?;
    recipe.job(inputs, options)?.run(&progress).map_err(|error| error.in_file(path))
}
