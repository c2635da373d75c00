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
//! The same input gives the same model, whatever the number of threads.

mod bind;
mod bones;
mod cache;
mod color;
mod curve;
mod error;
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
mod progress;
mod recipe;
mod retarget;
mod save;
mod source;
mod texture;
mod transform;

use std::path::Path;

use throng_asset::Model;

pub use cache::BakeCache;
pub use error::{BakeError, BakeErrorKind};
pub use options::BakeOptions;
pub use progress::{Progress, Stage};
pub use recipe::{
    ClipFile, RecipeEditor, RecipeEvent, SocketOffset, input_files, recipe_beside, starter_recipe,
};
pub use retarget::Retarget;
pub use save::save;

use recipe::Recipe;

/// Bakes a `.glb`, `.gltf` or `.fbx` file, or a `.toml` recipe that names one.
///
/// A model with a recipe beside it ([`recipe_beside`]) is baked by that recipe. What could not be
/// done as asked is in [`Model::warnings`].
pub fn bake(path: impl AsRef<Path>, options: &BakeOptions) -> Result<Model, BakeError> {
    let path = path.as_ref();
    Recipe::of(path)?.bake(options, recipe::warn_of_stray_recipe(path))
}

/// Bakes the contents of a `.glb` file, or of a `.gltf` or `.fbx` file with its data embedded.
///
/// It reads no file but those given to [`BakeOptions::clips_from`]. Errors carry `name`, and the
/// model is named after it, without any folder or extension.
pub fn bake_bytes(name: &str, bytes: &[u8], options: &BakeOptions) -> Result<Model, BakeError> {
    let (path, progress) = (Path::new(name), options.start_progress());
    let recipe = Recipe::plain(path);
    let inputs = recipe.inputs_with(bytes, import::Files::None, options)?;
    recipe.job(inputs, options)?.run(&progress).map_err(|error| error.in_file(path))
}
