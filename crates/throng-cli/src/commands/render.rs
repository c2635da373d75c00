//! `throng render`.

use std::path::PathBuf;

use anyhow::Result;
use throng::Raster;

use crate::output::Report;
use crate::scene::{self, SceneArgs};

#[derive(clap::Args)]
pub struct Args {
    /// The picture to write. Alpha is 0 where nothing is drawn
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args) -> Result<Report> {
    scene::check_picture_path(&args.scene, Some(&args.output))?;
    let mut scene = scene::open(&args.scene, Raster::Rule)?;
    let frame = scene.submit_frame()?;
    crate::gpu::wait(&scene.gpu, frame)?;
    crate::screenshot::save(&scene.gpu, &scene.targets, &args.output)?;
    let mut report = scene::with_health_bars(scene::report(&scene.gpu, &scene.renderer), &scene);
    report.text += &format!("wrote {}\n", args.output.display());
    Ok(report)
}
