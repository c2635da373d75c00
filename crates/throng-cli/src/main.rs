//! The `throng` program. It uses only the library's public API.

mod commands;
mod desktop;
mod gpu;
mod guard;
mod output;
mod progress;
mod scene;
mod screenshot;
mod source;
#[cfg(test)]
mod tests;
mod watch;
mod window;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Bakes glTF characters and draws huge animated crowds of them.
///
/// A MODEL is a baked .throng file; a .glb, .gltf or recipe .toml, baked on the fly; or one of
/// builtin:soldier, builtin:varied-soldier, builtin:sword, builtin:shield and builtin:torch.
#[derive(Parser)]
#[command(name = "throng", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on stdout
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Bake glTF files or recipes into .throng files
    Bake(commands::bake::Args),
    /// Say what is in a model
    Inspect(commands::inspect::Args),
    /// Write a posed mesh as the runtime would draw it
    Pose(commands::pose::Args),
    /// Draw one frame of a crowd into a PNG file, with no window
    Render(commands::render::Args),
    /// Open a model in a window, to check it and to edit its recipe
    View(commands::view::Args),
    /// Show a battle in a window, or draw it into demo.png where there is no display
    Demo(commands::demo::Args),
    /// Pack images into an atlas for the 2D layer
    Atlas(commands::atlas::Args),
    /// Say which GPU would be used, and what it can do
    Adapter,
    /// Print a script that completes this program's commands and flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Measure speed
    #[command(subcommand)]
    Bench(Bench),
}

#[derive(Subcommand)]
enum Bench {
    /// Time a fixed set of scenes, scaled to this device, and print a table
    All(commands::bench_all::Args),
    /// Time whole frames of a crowd, until the GPU has finished them
    Crowd(Box<commands::bench_crowd::Args>),
    /// Time whole frames of the demo's battle, simulation included, with no window
    Demo(commands::bench_demo::Args),
    /// Time the CPU's ticks of a crowd of the built-in soldier
    Sim(commands::bench_sim::Args),
    /// Time whole frames of sprites, until the GPU has finished them
    Sprites(commands::bench_sprites::Args),
    /// Time the generating, drawing and streaming of grass
    Scatter(commands::bench_scatter::Args),
    /// Time the overlap order of a 2.5D scene
    Overlap(commands::bench_overlap::Args),
    /// Time whole frames of a crowd while models are added and swapped
    Stream(commands::bench_stream::Args),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let report = match cli.command {
        Command::Bake(args) => commands::bake::run(&args, cli.json),
        Command::Inspect(args) => commands::inspect::run(&args),
        Command::Pose(args) => commands::pose::run(&args),
        Command::Render(args) => commands::render::run(&args),
        Command::View(args) => commands::view::run(&args),
        Command::Demo(args) => commands::demo::run(&args),
        Command::Bench(Bench::Demo(args)) => commands::bench_demo::run(&args),
        Command::Atlas(args) => commands::atlas::run(&args),
        Command::Adapter => commands::adapter::run(),
        Command::Completions { shell } => Ok(completions(shell)),
        Command::Bench(Bench::All(args)) => commands::bench_all::run(&args),
        Command::Bench(Bench::Crowd(args)) => commands::bench_crowd::run(&args),
        Command::Bench(Bench::Sim(args)) => commands::bench_sim::run(&args),
        Command::Bench(Bench::Sprites(args)) => commands::bench_sprites::run(&args),
        Command::Bench(Bench::Scatter(args)) => commands::bench_scatter::run(&args),
        Command::Bench(Bench::Overlap(args)) => commands::bench_overlap::run(&args),
        Command::Bench(Bench::Stream(args)) => commands::bench_stream::run(&args),
    };
    match report.and_then(|report| report.print(cli.json)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::note(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn completions(shell: clap_complete::Shell) -> output::Report {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "throng", &mut script);
    let text = String::from_utf8_lossy(&script).replace('\t', "    ");
    output::Report { json: serde_json::json!({"script": text}), text }
}
