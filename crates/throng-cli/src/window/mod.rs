//! A window with wgpu and egui, which runs any [`App`].

mod events;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use throng_app::{App, Gpu, Pace, Painter, Targets};

use crate::output::Report;
pub use events::Display;

#[derive(clap::Args, Clone, Default)]
pub struct WindowArgs {
    /// Quit after this many frames, each a sixtieth of a second after the last
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Window")]
    pub frames: Option<u64>,
    /// Write the last frame to this file on quitting
    #[arg(long, value_name = "OUT.png", help_heading = "Window")]
    pub screenshot: Option<PathBuf>,
}

/// How a window and its device start.
#[derive(Clone)]
pub struct Options {
    pub title: String,
    /// In pixels at a scale factor of 1. A smaller screen gets a smaller window.
    pub size: [u32; 2],
    pub msaa: u32,
    /// WebGPU's default limits and no optional feature.
    pub baseline: bool,
    pub args: WindowArgs,
}

impl Options {
    fn painter<A: App>(
        &self,
        gpu: Gpu,
        start: impl FnOnce(&Gpu) -> Result<A>,
    ) -> Result<Painter<A>> {
        let pace = if self.args.frames.is_some() { Pace::FixedStep } else { Pace::RealTime };
        Painter::new(gpu, self.msaa, pace, start)
    }

    /// Writes any screenshot, and says what was shown.
    fn finish(&self, painter: &Painter<impl App>) -> Result<Report> {
        let (gpu, frames) = (&painter.gpu, painter.frame_count());
        let mut text = format!("{frames} frames on {}\n", gpu.adapter_name);
        if let (Some(path), Some(targets)) = (&self.args.screenshot, painter.targets()) {
            crate::screenshot::save(gpu, targets, path)?;
            text += &format!("wrote {}\n", path.display());
        }
        let size = painter.targets().map(Targets::size);
        let json = json!({"adapter": gpu.adapter_name, "frames": frames, "size": size});
        Ok(Report { text, json })
    }
}

/// Why no window can open.
#[derive(Debug)]
pub struct NoDisplay(String);

impl std::fmt::Display for NoDisplay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "there is no display to open a window on ({})", self.0)
    }
}

impl std::error::Error for NoDisplay {}

/// As [`Display::run`] with no window and no input, for `--frames` frames or else one.
pub fn run_offscreen<A: App>(
    options: &Options,
    start: impl FnOnce(&Gpu) -> Result<A>,
) -> Result<Report> {
    let mut painter = options.painter(crate::gpu::open(options.baseline)?, start)?;
    let size = egui::vec2(options.size[0] as f32, options.size[1] as f32);
    for _ in 0..options.args.frames.unwrap_or(1) {
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        let input = egui::RawInput { screen_rect, ..Default::default() };
        let (_, submission) = painter.paint(input, options.size, |_, _| {})?;
        crate::gpu::wait(&painter.gpu, submission)?;
    }
    options.finish(&painter)
}
