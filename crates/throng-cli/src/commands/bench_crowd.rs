//! `throng bench crowd`.

use anyhow::Result;
use serde_json::json;
use throng::{Raster, Renderer, wgpu};
use throng_app::scene::Scene;
use throng_app::{Gpu, Targets};

use super::frames::{FrameArgs, Frames, measure};
use super::timing::STEP_SECONDS;
use crate::output::Report;
use crate::scene::{self, SceneArgs};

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
    scene::check_picture_path(&args.scene, args.frames.screenshot.as_deref())?;
    let mut scene = scene::open(&args.scene, Raster::Auto)?;
    let mut report = measure(&mut scene, &args.frames)?;
    let spawn_ms = scene.grid.spawn_time.as_secs_f64() * 1e3;
    report.text += &format!("spawned in {spawn_ms:.1} ms\n");
    Ok(scene::with_health_bars(report, &scene).with_fields(json!({"spawn_ms": spawn_ms})))
}
