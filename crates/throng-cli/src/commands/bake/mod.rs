//! `throng bake`.

mod sources;
mod stamps;
mod task;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::output::{Report, note, one_line};
use crate::progress;
use crate::source::BakeFlags;
use crate::watch::Watch;
use task::{Outcome, Task};

const WATCH_INTERVAL: Duration = Duration::from_millis(150);

const EXAMPLES: &str = "\
Examples:
  throng bake Knight.glb                            Writes Knight.throng
  throng bake Knight.glb --socket handslot.r -o out/knight.throng
  throng bake bird.glb --clips fly.glb land.glb     Takes clips from other files
  throng bake Knight.glb --write-recipe             Also writes Knight.toml, to edit
  throng bake art/*.glb -o baked                    Bakes those that have changed
  throng bake art -o baked --watch                  A whole folder, and again whenever one is saved";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// .glb, .gltf, .fbx or recipe .toml files, folders or patterns, or builtin:soldier, builtin:varied-soldier, builtin:sword, builtin:shield or builtin:torch
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,
    /// The file to write, or the folder to write into [default: beside each source, with .throng]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Also write a commented starter recipe beside each source
    #[arg(long)]
    write_recipe: bool,
    /// Fail rather than replace a file
    #[arg(long)]
    no_overwrite: bool,
    /// With several sources or an output folder, bake even those that have not changed
    #[arg(long)]
    force: bool,
    /// Keep running, and bake a source again when it or any file that it uses changes
    #[arg(long, conflicts_with_all = ["no_overwrite", "write_recipe"])]
    watch: bool,
    #[command(flatten)]
    flags: BakeFlags,
}

impl Args {
    /// Whether it asks for a set of models, however many that comes to.
    fn is_many(&self) -> bool {
        self.sources.len() > 1 || self.sources.iter().any(|given| sources::is_group(given))
    }
}

pub fn run(args: &Args, as_json: bool) -> Result<Report> {
    let print_failure = |error: &anyhow::Error| {
        let source = (!args.is_many()).then(|| args.sources[0].to_string_lossy());
        let json = json!({"source": source, "error": format!("{error:#}")});
        _ = as_json.then(|| Report { text: String::new(), json }.print(true));
    };
    let tasks = task::plan(args).inspect_err(print_failure)?;
    if args.watch {
        return watch(&tasks, as_json);
    }
    if let ([task], false) = (&tasks[..], args.is_many()) {
        return Ok(task.describe(&task.run().inspect_err(print_failure)?));
    }
    let (report, failed) = run_all(&Vec::from_iter(&tasks));
    if failed > 0 {
        report.print(as_json)?;
        bail!("{failed} of {} sources could not be baked", tasks.len());
    }
    Ok(report)
}

/// Prints a report for each round of bakes, until the program is interrupted.
fn watch(tasks: &[Task<'_>], as_json: bool) -> Result<Report> {
    let mut watches = Vec::from_iter(tasks.iter().map(|task| Watch::new(&task.source)));
    let mut due = Vec::from_iter(tasks);
    loop {
        if !due.is_empty() {
            run_all(&std::mem::take(&mut due)).0.print(as_json)?;
            note("watching for changes; Ctrl+C stops");
        }
        std::thread::sleep(WATCH_INTERVAL);
        for (task, watch) in tasks.iter().zip(&mut watches) {
            if watch.has_settled_change() {
                *watch = Watch::new(&task.source);
                due.push(task);
            }
        }
    }
}

/// Runs every task, whichever fail. Returns their report, and how many did.
fn run_all(tasks: &[&Task<'_>]) -> (Report, usize) {
    let outcomes = in_parallel(tasks);
    let count = |skipped| outcomes.iter().flatten().filter(|own| own.skipped == skipped).count();
    let (baked, skipped) = (count(false), count(true));
    let failed = tasks.len() - baked - skipped;

    let (mut text, mut models) = (String::new(), Vec::new());
    for (task, outcome) in tasks.iter().zip(&outcomes) {
        match outcome {
            Ok(outcome) => {
                text += &(one_line(&task.summary(outcome)) + "\n");
                models.push(task.describe(outcome).json);
            }
            Err(error) => {
                let source = task.source.path.to_string_lossy();
                models.push(json!({"source": source, "error": format!("{error:#}")}));
            }
        }
    }
    text += &format!("{baked} baked, {skipped} unchanged, {failed} failed");
    let models = Value::from(models);
    let json = json!({"models": models, "baked": baked, "skipped": skipped, "failed": failed});
    (Report { text, json }, failed)
}

/// One thread a core takes the tasks in turn. Rayon's would start a task whenever one waited, and
/// so hold any number of models in memory.
fn in_parallel(tasks: &[&Task<'_>]) -> Vec<Result<Outcome>> {
    let (next, bar) = (AtomicUsize::new(0), progress::bar("all sources", tasks.len() as u64));
    let outcomes = Vec::from_iter(tasks.iter().map(|_| std::sync::OnceLock::new()));
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in indices.take_while(|&index| index < tasks.len()) {
            let outcome =
                tasks[index].run().inspect_err(|error| note(&format!("error: {error:#}")));
            outcomes[index].get_or_init(|| outcome);
            bar.inc(1);
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..rayon::current_num_threads().min(tasks.len()) {
            scope.spawn(work);
        }
    });
    outcomes.into_iter().filter_map(std::sync::OnceLock::into_inner).collect()
}
