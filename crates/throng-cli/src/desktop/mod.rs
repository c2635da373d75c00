//! The viewer's host on a desktop: files on a disk, and bakes on a thread.

mod browser;
mod job;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use throng::Model;
use throng::bake::{self, BakeCache, BakeOptions, RecipeEditor};
use throng_viewer::{Document, Host, Loaded, Progress, Work, file_name};

use crate::progress::with_bar;
use crate::source::Source;
use crate::watch::Watch;
use browser::Browser;
use job::{Job, Outcome, Task};

/// Waits for the first bake, with its progress on the terminal. Attachments need the `sockets`.
pub fn open_document(source: &Source, sockets: Vec<String>) -> Result<Document> {
    let cache = BakeCache::new();
    let options = with_bar(BakeOptions::new().cache(&cache), &file_name(&source.path));
    let task = Task { work: Work::Open(source.path.clone()), source: source.clone(), sockets };
    let Outcome { loaded, watch } = task.run(&options);
    let Task { source, sockets, .. } = task;
    let path = source.path.clone();
    let host = Desktop { source, sockets, cache, watch, job: None, opening: None, browser: None };
    Ok(Document::new(Box::new(host), path, loaded?))
}

struct Desktop {
    source: Source,
    sockets: Vec<String>,
    cache: BakeCache,
    watch: Option<Watch>,
    job: Option<Job>,
    /// What takes the place of `source` if the job succeeds.
    opening: Option<Source>,
    browser: Option<Browser>,
}

impl Host for Desktop {
    fn start(&mut self, work: Work) {
        self.opening = match &work {
            Work::Open(path) if *path == self.source.path => Some(self.source.clone()),
            Work::Open(path) => {
                Some(Source { path: path.clone(), flags: self.source.flags.without_settings() })
            }
            Work::Reload(_) | Work::Bake(_) | Work::Prop { .. } => None,
        };
        let source = self.opening.as_ref().unwrap_or(&self.source).clone();
        self.job =
            Some(Job::start(Task { work, source, sockets: self.sockets.clone() }, &self.cache));
    }

    fn progress(&self) -> Option<Progress> {
        let progress = self.job.as_ref()?.progress()?;
        Some(Progress { stage: progress.stage().to_string(), fraction: progress.fraction() })
    }

    fn take_result(&mut self) -> Option<Result<Loaded>> {
        let Outcome { loaded, watch } = self.job.take_if(|job| job.is_finished())?.finish();
        match self.opening.take() {
            Some(source) if loaded.is_ok() => (self.source, self.watch) = (source, watch),
            Some(_) => {}
            None => self.watch = watch.or(self.watch.take()),
        }
        Some(loaded)
    }

    fn have_files_changed(&mut self) -> bool {
        self.watch.as_mut().is_some_and(Watch::has_settled_change)
    }

    fn save_recipe(&mut self, recipe: &mut RecipeEditor) -> Result<()> {
        recipe.save()?;
        if let Some(watch) = &mut self.watch {
            watch.accept(recipe.path());
        }
        // The recipe holds them now, and they must not undo later edits at a reload.
        self.source.flags = self.source.flags.without_settings();
        Ok(())
    }

    fn save_recipe_copy(&mut self, recipe: &RecipeEditor) -> Result<PathBuf> {
        let mut names = (1..=1000).map(|n| recipe.path().with_extension(format!("{n}.toml")));
        let path = (names.find(|path| !path.exists()))
            .with_context(|| format!("no name is free beside {}", recipe.path().display()))?;
        std::fs::File::create_new(&path)
            .and_then(|mut file| file.write_all(recipe.text().as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    fn save_model(&mut self, model: &Model, path: &Path) -> Result<()> {
        Ok(bake::save(model, path)?)
    }

    fn open_file_dialog(&mut self) {
        self.browser = Some(Browser::beside(&self.source.path));
    }

    fn chosen_file(&mut self, context: &egui::Context) -> Option<PathBuf> {
        Browser::show(&mut self.browser, context)
    }

    fn dropped_files(&mut self, context: &egui::Context) -> Vec<PathBuf> {
        context
            .input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect())
    }
}
