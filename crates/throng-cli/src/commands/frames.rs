//! Timing whole frames of a crowd, until the GPU has finished them.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use pollster::FutureExt;
use serde_json::{Value, json};
use throng::{Renderer, wgpu};
use throng_app::{Gpu, Targets, bytes_in_words};

use super::timing::{Pacer, Samples, peak_rss_mb};
use crate::output::Report;
use crate::scene::report;

const WARM_UP_FRAMES: usize = 20;

#[derive(clap::Args)]
pub struct FrameArgs {
    /// Frames to measure, after the warm-up
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Write the last frame to this file
    #[arg(long, value_name = "OUT.png")]
    pub screenshot: Option<PathBuf>,
}

pub trait Frames {
    fn parts(&self) -> (&Gpu, &Renderer, &Targets);

    /// Moves the world on by a step, and submits its picture.
    fn next_frame(&mut self) -> Result<wgpu::SubmissionIndex>;
}

fn step(scene: &mut impl Frames, pacer: &mut Pacer) -> Result<()> {
    let (started, submitted) = (Instant::now(), scene.next_frame()?);
    pacer.follow(scene.parts().0, started, submitted).block_on()
}

/// Draws until the renderer has measured the device.
fn settle(scene: &mut impl Frames) -> Result<Pacer> {
    let mut pacer = Pacer::new(scene.next_frame()?, scene.parts().0);
    while scene.parts().1.is_calibrating() {
        step(scene, &mut pacer)?;
    }
    Ok(pacer)
}

pub fn measure(scene: &mut impl Frames, args: &FrameArgs) -> Result<Report> {
    let mut pacer = settle(scene)?;
    for _ in 0..WARM_UP_FRAMES {
        step(scene, &mut pacer)?;
    }
    pacer.end_warm_up();

    let mut passes: Vec<(&str, Samples)> = Vec::new();
    let mut upload_bytes = 0;
    for _ in 0..args.frames {
        step(scene, &mut pacer)?;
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
    let (frame, cpu) = pacer.finish(gpu).block_on()?;
    let peak_rss_mb = peak_rss_mb();
    if let Some(path) = &args.screenshot {
        crate::screenshot::save(gpu, targets, path)?;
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
