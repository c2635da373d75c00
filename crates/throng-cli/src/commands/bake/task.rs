//! One source and the file that it is baked to.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use throng::Model;
use throng::bake::{self, BakeCache, BakeOptions, RecipeEditor};
use throng_app::bytes_in_words;

use super::Args;
use super::sources::{self, Found};
use super::stamps::Stamp;
use crate::commands::inspect;
use crate::guard::{Kind, check_output, identity};
use crate::output::Report;
use crate::source::{Source, has_baked_extension};

pub struct Task<'a> {
    args: &'a Args,
    pub source: Source,
    output: PathBuf,
    /// Whenever it writes, since a build may delete the folder under `--watch`.
    makes_folder: bool,
    /// Whether it is one of a set that is kept up to date, and so may be skipped.
    is_stamped: bool,
    /// Only while it is watched.
    cache: Option<BakeCache>,
}

pub struct Outcome {
    /// Only the reports are kept, since all the models together might not fit in memory.
    description: Report,
    figures: String,
    recipe: Option<PathBuf>,
    pub skipped: bool,
}

/// A task for each source. Nothing is written unless every output has a name of its own.
pub fn plan(args: &Args) -> Result<Vec<Task<'_>>> {
    let found = args.sources.iter().map(|given| sources::expand(given));
    let found = Vec::from_iter(found.collect::<Result<Vec<_>>>()?.into_iter().flatten());
    let names_one_file = args.output.as_deref().is_some_and(has_baked_extension);
    let is_many = found.len() > 1 || (args.is_many() && !names_one_file);
    let ends_as_folder = |path: &Path| path.to_string_lossy().ends_with(std::path::is_separator);
    let folder =
        args.output.as_deref().filter(|out| is_many || out.is_dir() || ends_as_folder(out));
    if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
        ensure!(
            !has_baked_extension(folder) && !folder.exists(),
            "{} is not a folder, and several sources cannot share one file",
            folder.display()
        );
    }

    let mut tasks: Vec<Task<'_>> = Vec::new();
    let mut writers = HashMap::new();
    for Found { path, subfolder } in &found {
        let source = Source { path: path.clone(), flags: args.flags.clone() };
        let beside = source.builtin_name().map_or(&**path, Path::new).with_extension("throng");
        let output = match folder {
            Some(folder) => folder.join(subfolder).join(beside.file_name().unwrap_or_default()),
            None => args.output.clone().unwrap_or(beside),
        };
        match writers.entry(identity(&output)) {
            Entry::Vacant(vacant) => _ = vacant.insert(path),
            Entry::Occupied(first) if identity(first.get()) == identity(path) => continue,
            Entry::Occupied(first) => bail!(
                "{} and {} would both be baked to {}; rename one, or bake them apart",
                first.get().display(),
                path.display(),
                output.display()
            ),
        }
        let (is_stamped, cache) = (is_many || folder.is_some(), args.watch.then(BakeCache::new));
        let makes_folder = folder.is_some();
        tasks.push(Task { args, source, output, makes_folder, is_stamped, cache });
    }
    Ok(tasks)
}

impl Task<'_> {
    pub fn run(&self) -> Result<Outcome> {
        let Self { args, source, output, .. } = self;
        ensure!(
            !source.is_baked(),
            "{} is baked already; bake its .glb, .gltf, .fbx or recipe instead",
            source.path.display()
        );
        let inputs = source.input_files();
        check_output(output, Kind::Baked, &inputs)?;
        let stamp = self.is_stamped.then(|| Stamp::new(source, &inputs));
        let may_skip = !args.force && !args.write_recipe;
        if let Some(model) = stamp.filter(|_| may_skip).and_then(|stamp| stamp.kept_model(output)) {
            source.print_warnings(&model);
            return Ok(Outcome { skipped: true, ..Outcome::new(&model, None) });
        }

        self.check_overwrite()?;
        let recipe = args.write_recipe.then(|| self.starter_recipe()).transpose()?;
        let model =
            source.load_with(&[], self.cache.iter().fold(source.options(), BakeOptions::cache))?;
        // The bake took a while.
        self.check_overwrite()?;
        if let Some(folder) = output.parent().filter(|_| self.makes_folder) {
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        }
        bake::save(&model, output)?;
        stamp.inspect(|stamp| stamp.record(output));
        let recipe = recipe.map(|mut recipe| recipe.save().map(|()| recipe.path().into()));
        Ok(Outcome::new(&model, recipe.transpose()?))
    }

    fn check_overwrite(&self) -> Result<()> {
        ensure!(
            !self.args.no_overwrite || self.output.symlink_metadata().is_err(),
            "{} exists already, and --no-overwrite keeps it",
            self.output.display()
        );
        Ok(())
    }

    fn starter_recipe(&self) -> Result<RecipeEditor> {
        let source = &self.source.path;
        ensure!(
            self.source.builtin_name().is_none(),
            "a recipe needs its source beside it, and {} is no file",
            source.display()
        );
        let path = bake::recipe_beside(source).unwrap_or_else(|| source.with_extension("toml"));
        ensure!(!path.exists(), "{} exists already; move it away to start afresh", path.display());
        Ok(RecipeEditor::open(source, &self.source.options())?)
    }

    /// All that `inspect` says, and what was written.
    pub fn describe(&self, outcome: &Outcome) -> Report {
        let mut report = outcome.description.clone();
        for file in outcome.recipe.iter().chain([&self.output]) {
            report.text += &format!("{} {}\n", outcome.verb(), file.display());
        }
        report.with_fields(json!({
            "source": self.source.path.to_string_lossy(),
            "output": self.output.to_string_lossy(),
            "recipe": outcome.recipe.as_deref().map(Path::to_string_lossy),
            "skipped": outcome.skipped,
        }))
    }

    /// The same in one line.
    pub fn summary(&self, outcome: &Outcome) -> String {
        let recipe = outcome.recipe.as_ref().map(|recipe| format!(" and {}", recipe.display()));
        let (verb, output) = (outcome.verb(), self.output.display());
        format!("{verb} {output}{}: {}", recipe.unwrap_or_default(), outcome.figures)
    }
}

impl Outcome {
    fn new(model: &Model, recipe: Option<PathBuf>) -> Self {
        let description = inspect::describe(model, false);
        let figures = format!(
            "{}, {} clips, {} levels, error {:.2}%",
            bytes_in_words(description.json["bytes"].as_u64().unwrap_or(0)),
            model.clips().len(),
            model.levels().len(),
            100.0 * model.max_error()
        );
        Self { description, figures, recipe, skipped: false }
    }

    fn verb(&self) -> &'static str {
        if self.skipped { "unchanged" } else { "wrote" }
    }
}
