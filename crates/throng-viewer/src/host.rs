//! What the viewer needs of the place where it runs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use throng::Model;
use throng::bake::RecipeEditor;

/// Reads, bakes and writes for a [`Document`](crate::Document). No call may wait for a bake.
///
/// A path is whatever name the host has for a file.
pub trait Host {
    /// A page downloads what a window saves, and cannot quit.
    fn is_page(&self) -> bool {
        false
    }

    /// Starts work in the background, and drops any that is running.
    fn start(&mut self, work: Work);

    /// How far the work has got, once it has reported anything.
    fn progress(&self) -> Option<Progress>;

    /// What came of the work, once it is over.
    fn take_result(&mut self) -> Option<Result<Loaded>>;

    /// Whether the open model's files have changed, and are ready to be read again.
    fn have_files_changed(&mut self) -> bool;

    fn save_recipe(&mut self, recipe: &mut RecipeEditor) -> Result<()>;

    /// Writes a recipe under a name that is free, and returns that.
    fn save_recipe_copy(&mut self, recipe: &RecipeEditor) -> Result<PathBuf>;

    fn save_model(&mut self, model: &Model, path: &Path) -> Result<()>;

    /// Lets the user choose a model.
    fn open_file_dialog(&mut self);

    /// The file that the user has just chosen there. It is called in every frame.
    fn chosen_file(&mut self, context: &egui::Context) -> Option<PathBuf>;

    /// The files that the user has just dropped. It is called in every frame.
    fn dropped_files(&mut self, context: &egui::Context) -> Vec<PathBuf>;
}

#[derive(Clone)]
pub enum Work {
    /// Another model, or the same one without its edits.
    Open(PathBuf),
    /// The same model, because its files have changed. Any unsaved recipe is kept.
    Reload(Option<RecipeEditor>),
    /// The recipe as it stands.
    Bake(RecipeEditor),
    /// Another model, to show on a socket.
    Prop { socket: String, path: PathBuf },
}

#[derive(Clone)]
pub struct Progress {
    /// In a word.
    pub stage: String,
    pub fraction: f32,
}

pub struct Loaded {
    pub model: Model,
    /// None for a model that is baked already or built in.
    pub recipe: Option<RecipeEditor>,
}
