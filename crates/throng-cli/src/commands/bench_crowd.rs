//! `throng bench crowd`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use throng::{Raster, wgpu};

use super::timing::{STEP_SECONDS, Samples, peak_rss_mb};
use crate::output::{Report, bytes_in_words};
use crate::scene::{Scene, SceneArgs};

const WARM_UP_FRAMES: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Frames to measure, after the warm-up
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Write the last frame to this file
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneArgs,
}

/// Keeps at most two frames in flight.
struct Pacer {
    scene: Scene,
    in_flight: wgpu::SubmissionIndex,
}

impl Pacer {
    /// Submits a frame and waits for the one before it. Returns the CPU's time, without that wait.
    fn step(&mut self) -> Result<Duration> {
        let started = Instant::now();
        self.scene.grid.advance(STEP_SECONDS)?;
        let submitted = self.scene.submit_frame()?;
        let cpu_time = started.elapsed();
        self.scene.gpu.wait(std::mem::replace(&mut self.in_flight, submitted))?;
        Ok(cpu_time)
    }
}

pub fn run(args: &Args) -> Result<Report> {
    let mut scene = Scene::new(&args.scene, Raster::Auto)?;
    let mut pacer = Pacer { in_flight: scene.submit_frame()?, scene };
    while pacer.scene.renderer.is_calibrating() {
        pacer.step()?;
    }
    for _ in 0..WARM_UP_FRAMES {
        pacer.step()?;
    }

    let (mut frame, mut cpu) = (Samples::default(), Samples::default());
    let mut passes: Vec<(&str, Samples)> = Vec::new();
    let mut upload_bytes = 0;
    let mut last_finished = Instant::now();
    for _ in 0..args.frames {
        cpu.push(pacer.step()?);
        let finished = Instant::now();
        frame.push(finished - std::mem::replace(&mut last_finished, finished));
        let stats = pacer.scene.renderer.stats();
        upload_bytes += stats.upload_bytes;
        for pass in stats.passes {
            match passes.iter_mut().find(|(name, _)| *name == pass.name) {
                Some((_, samples)) => samples,
                None => &mut passes.push_mut((pass.name, Samples::default())).1,
            }
            .push_ms(pass.ms);
        }
    }
    let Pacer { scene, in_flight } = pacer;
    scene.gpu.wait(in_flight)?;
    let peak_rss_mb = peak_rss_mb();
    if let Some(path) = &args.screenshot {
        scene.targets.save(&scene.gpu, path)?;
    }

    let (memory, upload_bytes) =
        (scene.renderer.stats().memory, upload_bytes / u64::from(args.frames));
    let spawn_ms = scene.grid.spawn_time.as_secs_f64() * 1e3;
    let mut report = scene.report();
    report.text += &format!(
        "frame {:.3} ms (99th percentile {:.3}), CPU {:.3} ms; spawned in {spawn_ms:.1} ms\n",
        frame.median(),
        frame.p99(),
        cpu.median()
    );
    report.text.extend(
        passes.iter().map(|(name, samples)| format!("  {name:10} {:.3} ms\n", samples.median())),
    );
    report.text += &format!(
        "{} uploaded a frame, {} on the GPU\n",
        bytes_in_words(upload_bytes),
        bytes_in_words(memory.total_bytes())
    );
    Ok(report.with_fields(json!({
        "frames": args.frames,
        "frame_ms_median": frame.median(),
        "frame_ms_p99": frame.p99(),
        "cpu_ms_median": cpu.median(),
        "spawn_ms": spawn_ms,
        "upload_bytes_per_frame": upload_bytes,
        "gpu_bytes": memory.total_bytes(),
        "gpu_memory": {"units": memory.unit_bytes, "models": memory.model_bytes, "targets": memory.target_bytes},
        "peak_rss_mb": peak_rss_mb,
        "passes": passes.iter().map(|(name, samples)| json!({"name": name, "ms": samples.median()})).collect::<Value>(),
    })))
}
