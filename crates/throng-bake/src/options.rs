//! The settings that a caller can give without a recipe.

use std::path::PathBuf;
use std::sync::Arc;

use crate::cache::BakeCache;
use crate::error::{Checked, ensure};
use crate::limits::{MAX_FPS, TEXTURE_SIDES};
use crate::progress::{Callback, Progress, Reporter, Stage};
use crate::retarget::Retarget;
use crate::storage::{MemoryFiles, Storage};

/// How to bake. What is set here wins over a recipe; clip files and sockets add to the recipe's.
///
/// A bad value is an error when the bake runs.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BakeOptions {
    pub(crate) max_error: Option<f32>,
    pub(crate) fps: Option<f32>,
    pub(crate) clip_files: Vec<PathBuf>,
    pub(crate) retarget: Option<Retarget>,
    pub(crate) names_clips_after_files: bool,
    pub(crate) sockets: Vec<String>,
    pub(crate) texture_side: Option<u32>,
    pub(crate) allow_outside_files: bool,
    pub(crate) on_progress: Option<Callback>,
    pub(crate) cache: Option<BakeCache>,
    pub(crate) storage: Storage,
}

impl BakeOptions {
    /// The error budget when neither the options nor a recipe give one: 0.5% of the diagonal.
    pub const DEFAULT_MAX_ERROR: f32 = 0.005;

    /// Leaves everything to the recipe, or to the defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How far a vertex may stray from the source at any time, as a share of the rest pose's diagonal.
    pub fn max_error(mut self, share: f32) -> Self {
        self.max_error = Some(share);
        self
    }

    /// Puts every clip's frames on an even grid, in place of choosing them by error.
    pub fn fps(mut self, frames_per_second: f32) -> Self {
        self.fps = Some(frames_per_second);
        self
    }

    /// Adds the clips of another file, of every model in a folder, or of those that a pattern such as
    /// `clips/*.fbx` matches. May be repeated.
    pub fn clips_from(mut self, path: impl Into<PathBuf>) -> Self {
        self.clip_files.push(path.into());
        self
    }

    /// When those clips are fitted to the model's skeleton.
    pub fn retarget(mut self, when: Retarget) -> Self {
        self.retarget = Some(when);
        self
    }

    /// Gives those clips the names of their files. Of several in one file, each keeps its own after a `|`.
    pub fn name_clips_after_files(mut self, rename: bool) -> Self {
        self.names_clips_after_files = rename;
        self
    }

    /// Makes the node with this name a socket. May be repeated.
    pub fn socket(mut self, node_name: impl Into<String>) -> Self {
        self.sockets.push(node_name.into());
        self
    }

    /// The side that larger textures are scaled down to: a power of two from 32 to 2048, the default.
    pub fn texture_size(mut self, texels: u32) -> Self {
        self.texture_side = Some(texels);
        self
    }

    /// Has `callback` told how far each bake has got. It is called from any thread, and holds the
    /// bake up until it returns. The last call of a bake that succeeds has a fraction of 1.
    pub fn on_progress(mut self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Callback(Arc::new(callback)));
        self
    }

    /// Reuses what the last bake with this cache made, where that still holds. The model is the
    /// same as without it.
    pub fn cache(mut self, cache: &BakeCache) -> Self {
        self.cache = Some(cache.clone());
        self
    }

    /// Lets a model refer to buffers and images outside its own folder tree.
    pub fn allow_outside_files(mut self, allow: bool) -> Self {
        self.allow_outside_files = allow;
        self
    }

    /// Finds every file among these, and none on the disk. A [`RecipeEditor`](crate::RecipeEditor)
    /// that is opened so saves into them.
    pub fn files(mut self, files: &MemoryFiles) -> Self {
        self.storage = Storage::Memory(files.clone());
        self
    }

    pub(crate) fn start_progress(&self) -> Reporter {
        let progress = Reporter::new(self.on_progress.clone());
        progress.report(Stage::Reading, 0.0);
        progress
    }

    pub(crate) fn check(&self) -> Checked<()> {
        self.max_error.map(check_max_error).transpose()?;
        self.fps.map(check_fps).transpose()?;
        if let Some(side) = self.texture_side {
            ensure!(
                TEXTURE_SIDES.contains(&side),
                Setting,
                "the texture size must be one of {TEXTURE_SIDES:?}, not {side}"
            );
        }
        Ok(())
    }
}

pub(crate) fn check_max_error(share: f32) -> Checked<f32> {
    ensure!(
        share > 0.0 && share <= 1.0,
        Setting,
        "the maximum error must be a share of the diagonal above 0 and up to 1, such as 0.005 for 0.5%, not {share}"
    );
    Ok(share)
}

pub(crate) fn check_fps(fps: f32) -> Checked<f32> {
    ensure!(
        (0.1..=MAX_FPS).contains(&fps),
        Setting,
        "the frame rate must be from 0.1 to {MAX_FPS} frames a second, not {fps}"
    );
    Ok(fps)
}
