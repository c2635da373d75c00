//! `throng bench demo`.

use anyhow::Result;
use serde_json::json;
use throng::{Renderer, wgpu};
use throng_app::{App, Gpu, Step, Targets};
use throng_demo::Demo;

use super::demo::BattleArgs;
use super::frames::{FrameArgs, Frames, measure};
use super::timing::STEP_SECONDS;
use crate::output::Report;

/// By then the whole front is engaged, and the first of the fallen have been replaced.
const START_SECONDS: f32 = 60.0;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    battle: BattleArgs,
    #[command(flatten)]
    frames: FrameArgs,
}

/// All of the demo but its window and its panels.
struct Offscreen {
    demo: Demo,
    targets: Targets,
    gpu: Gpu,
}

impl Frames for Offscreen {
    fn parts(&self) -> (&Gpu, &Renderer, &Targets) {
        (&self.gpu, &self.demo.stage.renderer, &self.targets)
    }

    fn next_frame(&mut self) -> Result<wgpu::SubmissionIndex> {
        self.demo.advance(Step { seconds: STEP_SECONDS, ..Step::default() })?;
        let mut encoder = self.gpu.encoder();
        self.demo.draw(&self.gpu, &mut encoder, &self.targets)?;
        self.gpu.submit(encoder)
    }
}

pub fn run(Args { battle, frames }: &Args) -> Result<Report> {
    let gpu = crate::gpu::open(battle.baseline)?;
    let demo = battle.start(&gpu, START_SECONDS)?;
    let targets = Targets::new(&gpu.device, battle.size, battle.msaa, false)?;
    let mut offscreen = Offscreen { demo, targets, gpu };
    let mut report = measure(&mut offscreen, frames)?;
    let battle = &mut offscreen.demo.battle;
    let (soldiers, fighting) = (battle.soldier_count, battle.armies().fighting_count());
    report.text += &format!("{soldiers} soldiers, {fighting} of them striking or struck\n");
    Ok(report
        .with_fields(json!({"soldiers": soldiers, "fighting": fighting, "losses": battle.losses})))
}
