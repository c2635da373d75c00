//! A window with wgpu and egui, which runs any [`App`].

mod camera;
mod events;
mod painter;
mod surface;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use throng::wgpu;

use crate::gpu::Gpu;
use crate::output::Report;
use crate::scene::Targets;
pub use camera::{Camera, Viewport};
pub use events::Display;
use painter::Painter;

/// What a window shows. Each frame calls `advance`, then `ui`, then `draw`.
pub trait App {
    fn advance(&mut self, step: Step) -> Result<()>;

    /// Reads input and lays out what goes over the picture. egui may call it twice in a frame.
    fn ui(&mut self, ui: &mut egui::Ui) -> Result<()>;

    /// Records the picture. `targets` have the window's size, and are not cleared beforehand.
    fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
    ) -> Result<()>;

    /// Whether the window may close now. If not, the app asks, then sends `ViewportCommand::Close`.
    fn may_close(&mut self) -> bool {
        true
    }
}

/// The time between two frames.
#[derive(Clone, Copy, Default)]
pub struct Step {
    /// How far to move the world on: never long, and the same in every frame under `--frames`.
    pub seconds: f64,
    /// What the last frame took to make, without its wait for the display.
    pub cpu_time: Duration,
}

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
    let mut painter = Painter::new(Gpu::new(options.baseline)?, options, start)?;
    let size = egui::vec2(options.size[0] as f32, options.size[1] as f32);
    for _ in 0..options.args.frames.unwrap_or(1) {
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        let input = egui::RawInput { screen_rect, ..Default::default() };
        let (_, submission) = painter.paint(input, options.size, |_, _| {})?;
        painter.gpu.wait(submission)?;
    }
    painter.finish()
}
