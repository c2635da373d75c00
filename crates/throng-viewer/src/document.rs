//! The open model and its recipe: edits, bakes, reloads and saves.

use std::path::{Path, PathBuf};

use anyhow::Result;
use throng::Model;
use throng::bake::{BakeError, RecipeEditor};
use throng_app::builtin_name;

use crate::host::{Host, Loaded, Progress, Work};

const WATCH_EVERY_SECONDS: f64 = 0.3;

/// What became of the model.
pub enum Change {
    Opened,
    Baked,
    /// It has a prop to show on a socket.
    Prop(String, Model),
}

/// What a chosen file is for.
#[derive(Clone, Default)]
pub enum Purpose {
    #[default]
    Open,
    Clips,
    /// For the socket with this name.
    Prop(String),
}

pub struct Document {
    pub(crate) host: Box<dyn Host>,
    path: PathBuf,
    model: Model,
    recipe: Option<RecipeEditor>,
    texts: Texts,
    undo: Vec<RecipeEditor>,
    redo: Vec<RecipeEditor>,
    /// What the host is busy with.
    work: Option<Work>,
    /// Of the host's dialogue.
    pub(crate) purpose: Purpose,
    unwatched_seconds: f64,
    /// The baked file is written as soon as the model has caught up with the recipe.
    wants_baked_file: bool,
    /// The recipe's file has changed under unsaved edits.
    pub has_conflict: bool,
    /// Why the model on show is not that of the files and the recipe.
    pub bake_error: Option<String>,
    /// What came of the last thing that the user asked for.
    pub notice: Option<Result<String, String>>,
}

/// The recipe's text at three moments.
#[derive(Default)]
struct Texts {
    opened_or_saved: String,
    baked: String,
    /// A text that fails to bake is not tried again.
    tried: String,
}

impl Document {
    /// `loaded` is what the host has read from `path`.
    pub fn new(host: Box<dyn Host>, path: PathBuf, loaded: Loaded) -> Self {
        let Loaded { model, recipe } = loaded;
        let text = recipe.as_ref().map_or("", RecipeEditor::text);
        Self {
            texts: Texts { opened_or_saved: text.into(), baked: text.into(), tried: text.into() },
            host,
            path,
            model,
            recipe,
            undo: Vec::new(),
            redo: Vec::new(),
            work: None,
            purpose: Purpose::Open,
            unwatched_seconds: 0.0,
            wants_baked_file: false,
            has_conflict: false,
            bake_error: None,
            notice: None,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn recipe(&self) -> Option<&RecipeEditor> {
        self.recipe.as_ref()
    }

    fn text(&self) -> &str {
        self.recipe().map_or("", RecipeEditor::text)
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.text() != self.texts.opened_or_saved
    }

    /// Not while files are being read, since their recipe will replace this one.
    pub fn is_editable(&self) -> bool {
        self.recipe.is_some() && matches!(self.work, None | Some(Work::Bake(_)))
    }

    /// Some while a bake runs, with its progress once it has reported any.
    pub fn baking(&self) -> Option<Option<Progress>> {
        self.work.is_some().then(|| self.host.progress())
    }

    /// Applies all of `change` or none. The next [`update`](Self::update) starts a bake.
    pub fn edit(
        &mut self,
        change: impl FnOnce(&mut RecipeEditor) -> Result<(), BakeError>,
    ) -> bool {
        let Some(mut edited) = self.recipe.clone().filter(|_| self.is_editable()) else {
            return false;
        };
        self.notice = change(&mut edited).err().map(|error| Err(error.to_string()));
        if self.notice.is_none() && edited.text() != self.text() {
            self.undo.extend(self.recipe.replace(edited));
            self.redo.clear();
        }
        self.notice.is_none()
    }

    pub fn can_undo(&self) -> bool {
        self.is_editable() && !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        self.is_editable() && !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        if self.can_undo() {
            step_through_history(&mut self.recipe, &mut self.undo, &mut self.redo);
        }
    }

    pub fn redo(&mut self) {
        if self.can_redo() {
            step_through_history(&mut self.recipe, &mut self.redo, &mut self.undo);
        }
    }

    /// Opens a model in the background. If that fails, this one stays, with its edits.
    pub fn start_opening(&mut self, path: PathBuf) {
        self.notice = None;
        self.start(Work::Open(path));
    }

    pub fn choose_file(&mut self, purpose: Purpose) {
        self.purpose = purpose;
        self.host.open_file_dialog();
    }

    pub fn add_clip_files(&mut self, paths: &[PathBuf]) {
        if self.edit(|recipe| paths.iter().try_for_each(|path| recipe.add_clip_file(path))) {
            let names = Vec::from_iter(paths.iter().map(|path| file_name(path)));
            self.notice = Some(Ok(format!("Added the clips of {}", names.join(", "))));
        }
    }

    pub fn start_loading_prop(&mut self, socket: String, path: PathBuf) {
        self.start(Work::Prop { socket, path });
    }

    fn start(&mut self, work: Work) {
        // Whatever bake this interrupts must be run again.
        self.texts.tried = match &work {
            Work::Open(_) | Work::Prop { .. } if self.work.is_some() => self.texts.baked.clone(),
            Work::Prop { .. } => self.texts.tried.clone(),
            _ => self.text().into(),
        };
        self.host.start(work.clone());
        self.work = Some(work);
    }

    /// Takes in a finished bake, and starts one if the recipe or a file has changed.
    pub fn update(&mut self, seconds: f64) -> Option<Change> {
        let change = self.host.take_result().and_then(|result| self.take_in(result));
        self.unwatched_seconds += seconds;
        if self.work.is_none() && self.unwatched_seconds >= WATCH_EVERY_SECONDS {
            self.unwatched_seconds = 0.0;
            if self.host.have_files_changed() {
                let edited = self.recipe.clone().filter(|_| self.has_unsaved_edits());
                self.has_conflict = edited.as_ref().is_some_and(RecipeEditor::has_file_changed);
                self.start(Work::Reload(edited));
            }
        }
        let untried = self.recipe.as_ref().filter(|recipe| recipe.text() != self.texts.tried);
        if let Some(recipe) = untried.filter(|_| self.work.is_none()) {
            self.start(Work::Bake(recipe.clone()));
        }
        if self.work.is_none() && std::mem::take(&mut self.wants_baked_file) {
            self.notice = Some(self.write_baked_file());
        }
        change
    }

    fn take_in(&mut self, result: Result<Loaded>) -> Option<Change> {
        let work = self.work.take()?;
        let Loaded { model, recipe } = match (result, &work) {
            (Ok(loaded), Work::Prop { socket, .. }) => {
                return Some(Change::Prop(socket.clone(), loaded.model));
            }
            (Ok(loaded), _) => loaded,
            (Err(error), Work::Open(_) | Work::Prop { .. }) => {
                self.notice = Some(Err(format!("{error:#}")));
                return None;
            }
            (Err(error), _) => {
                self.bake_error = Some(format!("{error:#}"));
                return None;
            }
        };
        (self.model, self.bake_error) = (model, None);
        self.texts.baked = recipe.as_ref().map_or("", RecipeEditor::text).into();
        if !matches!(work, Work::Bake(_)) {
            (self.recipe, self.undo, self.redo) = (recipe, vec![], vec![]);
            self.texts.tried = self.text().into();
            if !matches!(work, Work::Reload(Some(_))) {
                (self.texts.opened_or_saved, self.has_conflict) = (self.text().into(), false);
            }
            if let Work::Open(path) = work
                && path != self.path
            {
                (self.path, self.wants_baked_file) = (path, false);
                return Some(Change::Opened);
            }
            self.notice = Some(Ok(format!("Reloaded {}", file_name(self.path()))));
        }
        Some(Change::Baked)
    }

    /// Says whether it was saved.
    pub fn save_recipe(&mut self) -> bool {
        let is_editable = self.is_editable();
        let Some(recipe) = &mut self.recipe else { return false };
        if !is_editable {
            self.notice = Some(Err("Files are being read. Save again when that is done".into()));
            return false;
        }
        if let Err(error) = self.host.save_recipe(recipe) {
            self.has_conflict = recipe.has_file_changed();
            self.notice = Some(Err(error.to_string()));
            return false;
        }
        self.notice = Some(Ok(saved(&*self.host, recipe.path())));
        self.texts.opened_or_saved = recipe.text().into();
        true
    }

    /// Writes the edited recipe under a name that is free, and goes on with that one.
    pub fn save_recipe_apart(&mut self) {
        let Some(recipe) = &self.recipe else { return };
        match self.host.save_recipe_copy(recipe) {
            Ok(path) => {
                self.start_opening(path.clone());
                self.notice = Some(Ok(saved(&*self.host, &path)));
            }
            Err(error) => self.notice = Some(Err(format!("{error:#}"))),
        }
    }

    /// Where `throng bake` would put it. None if the model is baked already.
    pub fn baked_path(&self) -> Option<PathBuf> {
        let source = builtin_name(&self.path).map_or(self.path(), Path::new);
        (self.recipe.is_some() || builtin_name(&self.path).is_some())
            .then(|| source.with_extension("throng"))
    }

    pub fn save_baked_file(&mut self) {
        self.wants_baked_file = self.baked_path().is_some();
    }

    pub fn is_saving_baked_file(&self) -> bool {
        self.wants_baked_file
    }

    fn write_baked_file(&mut self) -> Result<String, String> {
        let path = self.baked_path().filter(|_| self.bake_error.is_none());
        let path = path.ok_or("The baked file was not saved, since the last bake failed")?;
        self.host.save_model(&self.model, &path).map_err(|error| error.to_string())?;
        Ok(saved(&*self.host, &path))
    }
}

fn saved(host: &dyn Host, path: &Path) -> String {
    format!("{} {}", if host.is_page() { "Downloaded" } else { "Saved" }, path.display())
}

fn step_through_history(
    recipe: &mut Option<RecipeEditor>,
    from: &mut Vec<RecipeEditor>,
    to: &mut Vec<RecipeEditor>,
) {
    if let (Some(recipe), Some(other)) = (recipe, from.pop()) {
        to.push(recipe.clone());
        recipe.restore(&other);
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}
