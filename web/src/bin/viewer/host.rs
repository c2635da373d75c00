//! The viewer's host on a page: files in memory, bakes in a worker, and downloads.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use throng::Model;
use throng::bake::{self, BakeOptions, MemoryFiles, RecipeEditor};
use throng_viewer::{Host, Loaded, Progress, Work, file_name};
use throng_web::screen;

use crate::baker::bake_in_worker;

/// What the page has handed over. Clones share it.
#[derive(Clone, Default)]
pub struct Inbox {
    pub files: MemoryFiles,
    pub news: Rc<RefCell<News>>,
}

#[derive(Default)]
pub struct News {
    pub opened: Option<PathBuf>,
    /// For the next model that is opened.
    pub clips: Vec<PathBuf>,
    pub dropped: Option<Vec<PathBuf>>,
    pub chosen: Option<PathBuf>,
}

#[derive(Default)]
struct Job {
    progress: Option<Progress>,
    result: Option<Result<Loaded>>,
}

pub struct Page {
    inbox: Inbox,
    path: PathBuf,
    /// What takes the place of `path` if the job succeeds.
    opening: Option<PathBuf>,
    job: Rc<RefCell<Job>>,
    has_new_files: bool,
}

impl Page {
    pub fn new(inbox: Inbox, path: PathBuf) -> Self {
        Self { inbox, path, opening: None, job: Rc::default(), has_new_files: false }
    }

    pub fn load<F: Fn(Progress) + 'static>(
        &self,
        work: Work,
        report: F,
    ) -> impl Future<Output = Result<Loaded>> + use<F> {
        let files = self.inbox.files.clone();
        let is_opening = matches!(work, Work::Open(_));
        let clips = is_opening.then(|| std::mem::take(&mut self.inbox.news.borrow_mut().clips));
        let options = BakeOptions::new().files(&files);
        let options = clips.into_iter().flatten().fold(options, BakeOptions::clips_from);
        let own_path = self.path.clone();
        async move {
            match work {
                Work::Bake(recipe) => bake_recipe(&files, recipe, report).await,
                Work::Reload(Some(edited)) => {
                    while restore_folders(&files, &own_path, &options) {}
                    bake_recipe(&files, edited.reopen()?, report).await
                }
                Work::Reload(None) => open(&files, &own_path, &options, report).await,
                Work::Open(path) | Work::Prop { path, .. } => {
                    open(&files, &path, &options, report).await
                }
            }
        }
    }
}

async fn open(
    files: &MemoryFiles,
    path: &Path,
    options: &BakeOptions,
    report: impl Fn(Progress) + 'static,
) -> Result<Loaded> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("throng")) {
        let model = Model::from_bytes(&files.get(path).unwrap_or_default());
        return Ok(Loaded { model: model.with_context(|| file_name(path))?, recipe: None });
    }
    while restore_folders(files, path, options) {}
    bake_recipe(files, RecipeEditor::open(path, options)?, report).await
}

async fn bake_recipe(
    files: &MemoryFiles,
    recipe: RecipeEditor,
    report: impl Fn(Progress) + 'static,
) -> Result<Loaded> {
    Ok(Loaded { model: bake_in_worker(files, &recipe, report).await?, recipe: Some(recipe) })
}

/// Files that are chosen one by one come without their folders. Says whether it found any.
fn restore_folders(files: &MemoryFiles, path: &Path, options: &BakeOptions) -> bool {
    let (given, mut has_found) = (files.paths(), false);
    for wanted in bake::input_files(path, options).iter().filter(|it| files.get(it).is_none()) {
        let name = wanted.file_name().unwrap_or_default();
        let loose = given.iter().find(|path| path.as_os_str().eq_ignore_ascii_case(name));
        if let Some(bytes) = loose.and_then(|path| files.get(path)) {
            files.insert(wanted, bytes);
            has_found = true;
        }
    }
    has_found
}

impl Host for Page {
    fn is_page(&self) -> bool {
        true
    }

    fn start(&mut self, work: Work) {
        self.opening = if let Work::Open(path) = &work { Some(path.clone()) } else { None };
        self.job = Rc::default();
        let (job, reported) = (Rc::clone(&self.job), Rc::clone(&self.job));
        let loading =
            self.load(work, move |progress| reported.borrow_mut().progress = Some(progress));
        wasm_bindgen_futures::spawn_local(async move {
            let result = loading.await;
            job.borrow_mut().result = Some(result);
        });
    }

    fn progress(&self) -> Option<Progress> {
        self.job.borrow().progress.clone()
    }

    fn take_result(&mut self) -> Option<Result<Loaded>> {
        let result = self.job.borrow_mut().result.take()?;
        if let Some(path) = self.opening.take().filter(|_| result.is_ok()) {
            self.path = path;
        }
        Some(result)
    }

    fn have_files_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_new_files)
    }

    fn save_recipe(&mut self, recipe: &mut RecipeEditor) -> Result<()> {
        recipe.save()?;
        screen::download(&file_name(recipe.path()), recipe.text().as_bytes());
        Ok(())
    }

    fn save_recipe_copy(&mut self, recipe: &RecipeEditor) -> Result<PathBuf> {
        let mut names = (1..).map(|n| recipe.path().with_extension(format!("{n}.toml")));
        let path = names.find(|path| self.inbox.files.get(path).is_none());
        let path = path.context("no name is free")?;
        self.inbox.files.insert(&path, recipe.text().as_bytes());
        screen::download(&file_name(&path), recipe.text().as_bytes());
        Ok(path)
    }

    fn save_model(&mut self, model: &Model, path: &Path) -> Result<()> {
        screen::download(&file_name(path), &model.to_bytes());
        Ok(())
    }

    fn open_file_dialog(&mut self) {
        screen::choose_files();
    }

    fn chosen_file(&mut self, _: &egui::Context) -> Option<PathBuf> {
        self.inbox.news.borrow_mut().chosen.take()
    }

    /// A drop of nothing but textures, or of a new export of the open model, reloads that.
    fn dropped_files(&mut self, _: &egui::Context) -> Vec<PathBuf> {
        let Some(mut dropped) = self.inbox.news.borrow_mut().dropped.take() else { return vec![] };
        dropped.retain(|path| *path != self.path);
        self.has_new_files |= dropped.is_empty();
        dropped
    }
}
