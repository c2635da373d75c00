//! `throng bench crowd`.

use anyhow::Result;
use serde_json::json;
use throng::{Raster, Renderer, wgpu};

use super::frames::{FrameArgs, Frames, measure};
use super::timing::STEP_SECONDS;
use crate::gpu::Gpu;
use crate::output::Report;
use crate::scene::{Scene, SceneArgs, Targets};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    frames: FrameArgs,
    #[command(flatten)]
    scene: SceneArgs,
}

impl Frames for Scene {
    fn parts(&self) -> (&Gpu, &Renderer, &Targets) {
        (&self.gpu, &self.renderer, &self.targets)
    }

    fn next_frame(&mut self) -> Result<wgpu::SubmissionIndex> {
        self.grid.advance(STEP_SECONDS)?;
        self.submit_frame()
    }
}

pub fn run(args: &Args) -> Result<Report> {
    let mut scene = Scene::new(&args.scene, Raster::Auto)?;
    let mut report = measure(&mut scene, &args.frames)?;
    let spawn_ms = scene.grid.spawn_time.as_secs_f64() * 1e3;
    report.text += &format!("spawned in {spawn_ms:.1} ms\n");
    Ok(scene.add_to(report).with_fields(json!({"spawn_ms": spawn_ms})))
}
