//! `throng bake`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use throng::bake;

use super::inspect;
use crate::output::Report;
use crate::source::Source;

#[derive(clap::Args)]
#[command(mut_arg("path", |path| path.value_name("SOURCE").help("A .glb, .gltf or recipe .toml file, or builtin:soldier, builtin:sword or builtin:shield")))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The file to write [default: the source's name with .throng]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Also write a commented starter recipe beside the source
    #[arg(long)]
    write_recipe: bool,
}

pub fn run(args: &Args) -> Result<Report> {
    let source = &args.source;
    ensure!(
        !source.is_baked(),
        "{} is baked already; bake its .glb, .gltf or recipe instead",
        source.path.display()
    );
    let output = args.output.clone().unwrap_or_else(|| {
        source.builtin_name().map_or(&*source.path, Path::new).with_extension("throng")
    });
    let is_source = output
        .canonicalize()
        .is_ok_and(|output| source.path.canonicalize().is_ok_and(|source| source == output));
    ensure!(!is_source, "{} is the source; give another name to -o", output.display());

    let model = source.load()?;
    let recipe = args.write_recipe.then(|| write_recipe(source)).transpose()?;
    bake::save(&model, &output)?;
    let mut report = inspect::describe(&model, false);
    for written in recipe.iter().chain([&output]) {
        report.text += &format!("wrote {}\n", written.display());
    }
    Ok(report.with_fields(json!({"output": output.to_string_lossy(), "recipe": recipe.as_deref().map(Path::to_string_lossy)})))
}

fn write_recipe(source: &Source) -> Result<PathBuf> {
    ensure!(
        source.builtin_name().is_none(),
        "a recipe needs its source beside it, and {} is no file",
        source.path.display()
    );
    let path = source.path.with_extension("toml");
    ensure!(!path.exists(), "{} exists already; move it away to start afresh", path.display());
    let text = bake::starter_recipe(&source.path, &source.options())?;
    std::fs::File::create_new(&path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}
