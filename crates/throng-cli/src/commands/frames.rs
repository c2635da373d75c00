//! Timing whole frames of a crowd, until the GPU has finished them.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use throng::{Renderer, wgpu};

use super::timing::{Samples, peak_rss_mb};
use crate::gpu::Gpu;
use crate::output::{Report, bytes_in_words};
use crate::scene::{Targets, report};

const WARM_UP_FRAMES: usize = 20;

#[derive(clap::Args)]
pub struct FrameArgs {
    /// Frames to measure, after the warm-up
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Write the last frame to this file
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
}

pub trait Frames {
    fn parts(&self) -> (&Gpu, &Renderer, &Targets);

    /// Moves the world on by a step, and submits its picture.
    fn next_frame(&mut self) -> Result<wgpu::SubmissionIndex>;
}

/// Keeps at most two frames in flight.
pub fn measure<F: Frames>(scene: &mut F, args: &FrameArgs) -> Result<Report> {
    let mut in_flight = scene.next_frame()?;
    // Submits a frame and waits for the one before it. Returns the CPU's time, without that wait.
    let mut step = |scene: &mut F| -> Result<Duration> {
        let started = Instant::now();
        let submitted = scene.next_frame()?;
        let cpu_time = started.elapsed();
        scene.parts().0.wait(std::mem::replace(&mut in_flight, submitted))?;
        Ok(cpu_time)
    };
    while scene.parts().1.is_calibrating() {
        step(scene)?;
    }
    for _ in 0..WARM_UP_FRAMES {
        step(scene)?;
    }

    let (mut frame, mut cpu) = (Samples::default(), Samples::default());
    let mut passes: Vec<(&str, Samples)> = Vec::new();
    let mut upload_bytes = 0;
    let mut last_finished = Instant::now();
    for _ in 0..args.frames {
        cpu.push(step(scene)?);
        let finished = Instant::now();
        frame.push(finished - std::mem::replace(&mut last_finished, finished));
        let stats = scene.parts().1.stats();
        upload_bytes += stats.upload_bytes;
        for pass in stats.passes {
            match passes.iter_mut().find(|(name, _)| *name == pass.name) {
                Some((_, samples)) => samples,
                None => &mut passes.push_mut((pass.name, Samples::default())).1,
            }
            .push_ms(pass.ms);
        }
    }
    let (gpu, renderer, targets) = scene.parts();
    gpu.wait(in_flight)?;
    let peak_rss_mb = peak_rss_mb();
    if let Some(path) = &args.screenshot {
        targets.save(gpu, path)?;
    }

    let (memory, upload_bytes) = (renderer.stats().memory, upload_bytes / u64::from(args.frames));
    let mut report = report(gpu, renderer);
    report.text += &format!(
        "frame {:.3} ms (99th percentile {:.3}), CPU {:.3} ms\n",
        frame.median(),
        frame.p99(),
        cpu.median()
    );
    report.text.extend(
        passes.iter().map(|(name, samples)| format!("  {name:14} {:.3} ms\n", samples.median())),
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
        "upload_bytes_per_frame": upload_bytes,
        "gpu_bytes": memory.total_bytes(),
        "gpu_memory": {"units": memory.unit_bytes, "models": memory.model_bytes, "targets": memory.target_bytes},
        "peak_rss_mb": peak_rss_mb,
        "passes": passes.iter().map(|(name, samples)| json!({"name": name, "ms": samples.median()})).collect::<Value>(),
    })))
}
