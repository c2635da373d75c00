//! Opening and baking, on a thread of their own.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use throng::bake::{BakeCache, BakeOptions, Progress, RecipeEditor};
use throng_viewer::{Loaded, Work};

use crate::source::Source;
use crate::watch::Watch;

pub struct Task {
    pub work: Work,
    /// What is opened or reloaded.
    pub source: Source,
    /// Those that attachments need.
    pub sockets: Vec<String>,
}

pub struct Outcome {
    pub loaded: Result<Loaded>,
    /// The files as they were just before they were read.
    pub watch: Option<Watch>,
}

/// Dropping it leaves the thread to finish unheard.
pub struct Job {
    progress: Arc<Mutex<Option<Progress>>>,
    thread: JoinHandle<Outcome>,
}

impl Job {
    pub fn start(task: Task, cache: &BakeCache) -> Self {
        let progress = Arc::<Mutex<_>>::default();
        let own_progress = Arc::clone(&progress);
        let options = BakeOptions::new().cache(cache).on_progress(move |progress| {
            *own_progress.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress);
        });
        let thread = std::thread::spawn(move || {
            let run = || task.run(&options);
            // In the shared pool, a frame's parallel work would wait behind the bake's.
            match rayon::ThreadPoolBuilder::new().build() {
                Ok(pool) => pool.install(run),
                Err(_) => run(),
            }
        });
        Self { progress, thread }
    }

    pub fn progress(&self) -> Option<Progress> {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn finish(self) -> Outcome {
        let stopped = |_| Outcome { loaded: Err(anyhow!("the baker stopped short")), watch: None };
        self.thread.join().unwrap_or_else(stopped)
    }
}

impl Task {
    /// `options` say where progress goes, and hold the cache.
    pub fn run(&self, options: &BakeOptions) -> Outcome {
        let Self { work, source, sockets } = self;
        let bake = |recipe: RecipeEditor| {
            Ok(Loaded { model: recipe.bake(options)?, recipe: Some(recipe) })
        };
        let watch = matches!(work, Work::Open(_) | Work::Reload(_)).then(|| Watch::new(source));
        let loaded = match work {
            Work::Bake(recipe) => bake(recipe.clone()),
            Work::Prop { path, .. } => {
                let prop = Source { path: path.clone(), flags: source.flags.without_settings() };
                prop.load().map(|model| Loaded { model, recipe: None })
            }
            Work::Reload(Some(edited)) => edited.reopen().map_err(Into::into).and_then(bake),
            Work::Open(_) | Work::Reload(None) => {
                if source.is_baked() || source.builtin_name().is_some() {
                    let sockets = Vec::from_iter(sockets.iter().map(String::as_str));
                    source.load_with_sockets(&sockets).map(|model| Loaded { model, recipe: None })
                } else {
                    open_recipe(source, sockets).and_then(bake)
                }
            }
        };
        Outcome { loaded, watch }
    }
}

fn open_recipe(source: &Source, sockets: &[String]) -> Result<RecipeEditor> {
    let mut recipe = RecipeEditor::open(&source.path, &source.options())?;
    for socket in sockets {
        // A dropped file may have no such node, and then carries nothing there.
        _ = recipe.add_socket(socket);
    }
    Ok(recipe)
}
