//! What a window or a canvas shows.

use std::time::Duration;

use anyhow::Result;
use throng::wgpu;

use crate::{Gpu, Targets};

/// Each frame calls `advance`, then `ui`, then `draw`.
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

/// Whether the window is as narrow as a phone that is held upright.
pub fn is_narrow(context: &egui::Context) -> bool {
    context.viewport_rect().width() < 720.0
}
