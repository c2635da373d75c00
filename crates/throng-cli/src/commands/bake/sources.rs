//! The sources that a folder or a pattern stands for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use throng::bake::{self, BakeOptions, is_source_file};

use crate::guard::identity;

pub struct Found {
    pub path: PathBuf,
    /// From the folder that was given, and so also from the output's.
    pub subfolder: PathBuf,
}

/// Whether it stands for any number of files. Windows' shells leave patterns to the program.
pub fn is_group(given: &Path) -> bool {
    given.is_dir() || (!given.exists() && given.to_string_lossy().contains(['*', '?', '[']))
}

pub fn expand(given: &Path) -> Result<Vec<Found>> {
    let alone = |path: PathBuf| Found { path, subfolder: PathBuf::new() };
    if !is_group(given) {
        return Ok(vec![alone(given.into())]);
    }
    let (text, shown) = (given.to_string_lossy(), given.display());
    if !given.is_dir() {
        let files = matches(&text).with_context(|| format!("{shown} is no file or pattern"))?;
        ensure!(!files.is_empty(), "no file matches {shown}");
        return Ok(files.into_iter().map(alone).collect());
    }
    let everything = Path::new(&glob::Pattern::escape(&text)).join("**").join("*");
    let sources = leading_files(matches(&everything.to_string_lossy())?);
    ensure!(!sources.is_empty(), "there is no model or recipe in {shown}");
    let root = identity(given);
    let placed = |path: PathBuf| {
        let folder = identity(&path.with_file_name("."));
        Found { subfolder: folder.strip_prefix(&root).map(Into::into).unwrap_or_default(), path }
    };
    Ok(sources.into_iter().map(placed).collect())
}

fn matches(pattern: &str) -> Result<Vec<PathBuf>> {
    let paths = glob::glob(pattern)?.collect::<Result<Vec<PathBuf>, _>>()?;
    // macOS leaves a `._` twin of each file on other systems' disks.
    let is_hidden =
        |path: &Path| path.file_name().is_some_and(|it| it.as_encoded_bytes()[0] == b'.');
    Ok(paths.into_iter().filter(|path| path.is_file() && !is_hidden(path)).collect())
}

/// The recipes, and the models that no recipe takes as its source or for its clips or parts.
fn leading_files(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let (mut leading, mut taken) = (Vec::new(), HashSet::new());
    let is_toml =
        |path: &&PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    for recipe in files.iter().filter(is_toml) {
        let mut models = bake::input_files(recipe, &BakeOptions::new());
        models.retain(|input| is_source_file(input));
        // Another program's settings name no model. A faulty recipe is found through its model.
        if !models.is_empty() {
            leading.push(recipe.clone());
        }
        taken.extend(models.iter().map(|model| identity(model)));
    }
    let is_free = |path: &PathBuf| is_source_file(path) && !taken.contains(&identity(path));
    leading.extend(files.into_iter().filter(is_free));
    leading.sort();
    leading
}
