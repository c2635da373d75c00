//! Opening and baking, on a thread of their own.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use throng::Model;
use throng::bake::{BakeOptions, Progress, RecipeEditor};

use crate::source::Source;
use crate::watch::Watch;

pub enum Work {
    /// Another model, or the same one without its edits.
    Open(Source),
    /// The same model, because its files have changed. Any unsaved recipe is kept.
    Reload(Source, Option<RecipeEditor>),
    /// The recipe as it stands.
    Bake(RecipeEditor),
}

pub struct Loaded {
    pub model: Model,
    /// None for a model that is baked already or built in.
    pub recipe: Option<RecipeEditor>,
}

pub struct Outcome {
    pub loaded: Result<Loaded>,
    /// The files as they were just before they were read.
    pub watch: Option<Watch>,
}

/// Dropping it leaves the thread to finish unheard.
pub struct Job {
    pub work: Arc<Work>,
    progress: Arc<Mutex<Option<Progress>>>,
    thread: JoinHandle<Outcome>,
}

impl Job {
    pub fn start(work: Work, sockets: Vec<String>) -> Self {
        let (work, progress) = (Arc::new(work), Arc::<Mutex<_>>::default());
        let (own_work, own_progress) = (Arc::clone(&work), Arc::clone(&progress));
        let options = BakeOptions::new().on_progress(move |progress| {
            *own_progress.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress);
        });
        let thread = std::thread::spawn(move || {
            let run = || own_work.run(&sockets, &options);
            // In the shared pool, a frame's parallel work would wait behind the bake's.
            match rayon::ThreadPoolBuilder::new().build() {
                Ok(pool) => pool.install(run),
                Err(_) => run(),
            }
        });
        Self { work, progress, thread }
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

impl Work {
    /// `sockets` are those that attachments need, and `options` say where progress goes.
    pub fn run(&self, sockets: &[String], options: &BakeOptions) -> Outcome {
        let bake = |recipe: RecipeEditor| {
            Ok(Loaded { model: recipe.bake(options)?, recipe: Some(recipe) })
        };
        let watch = match self {
            Self::Open(source) | Self::Reload(source, _) => Some(Watch::new(source)),
            Self::Bake(_) => None,
        };
        let loaded = match self {
            Self::Bake(recipe) => bake(recipe.clone()),
            Self::Reload(_, Some(edited)) => edited.reopen().map_err(Into::into).and_then(bake),
            Self::Open(source) | Self::Reload(source, None) => {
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
