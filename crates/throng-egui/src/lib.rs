//! Throng's statistics and live switches, as windows in a game's own egui.
//!
//! They show what the renderers have already read back, so none of them stalls the GPU.
//!
//! ```
//! use throng_egui::{Panels, Sources, egui};
//! # use {throng_crowd::Crowd, throng_gpu::View, throng_render::Renderer};
//!
//! # fn frame(ui: &egui::Ui, crowd: &mut Crowd, renderer: &mut Renderer, view: View) {
//! let mut panels = Panels::new();
//!
//! // Each frame:
//! panels.show(ui, Sources::new().crowd(crowd, renderer));
//! let view = panels.adjust(view);
//! # }
//! ```

mod crowd;
mod frame;
mod panels;
#[cfg(feature = "scatter")]
mod scatter;
mod sources;
#[cfg(feature = "sprite")]
mod sprites;
mod switches;
mod widgets;

pub use egui;
pub use panels::{Panel, Panels};
pub use sources::Sources;
