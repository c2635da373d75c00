//! `throng render`.

use std::path::PathBuf;

use anyhow::Result;
use throng::Raster;

use crate::output::Report;
use crate::scene::{Scene, SceneArgs};

#[derive(clap::Args)]
pub struct Args {
    /// The picture to write. Alpha is 0 where nothing is drawn
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args) -> Result<Report> {
    let mut scene = Scene::new(&args.scene, Raster::Rule)?;
    let frame = scene.submit_frame()?;
    scene.gpu.wait(frame)?;
    scene.targets.save(&scene.gpu, &args.output)?;
    let mut report = scene.add_to(crate::scene::report(&scene.gpu, &scene.renderer));
    report.text += &format!("wrote {}\n", args.output.display());
    Ok(report)
}
