//! Finding what a user has named.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use throng::{Clip, LayerPlay, Model};

/// What follows `builtin:`, if the path starts with that.
pub fn builtin_name(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix("builtin:")
}

/// The first clip with this name, or else the one with this index.
pub fn find_clip<'a>(model: &'a Model, path: &Path, key: &str) -> Result<Clip<'a>> {
    let by_index = || model.clip_at(key.parse().ok()?);
    let found = model.clip(key).or_else(|unknown| by_index().ok_or(unknown));
    found.with_context(|| {
        format!("{} has {} clips, counted from 0", path.display(), model.clips().len())
    })
}

/// A layer through the recipe's mask with this name, or else below the joint with it.
pub fn masked<'a>(layer: LayerPlay<'a>, model: &Model, name: &'a str) -> LayerPlay<'a> {
    if model.mask_index(name).is_ok() { layer.mask(name) } else { layer.below(name) }
}

pub fn check_level(model: &Model, path: &Path, level: usize) -> Result<()> {
    let count = model.levels().len();
    ensure!(
        level < count,
        "{} has no level {level}; its levels are 0 to {}",
        path.display(),
        count - 1
    );
    Ok(())
}
