//! The frame panel: times, draws, uploads and memory.

use std::collections::VecDeque;

use egui::{Align2, FontId, Rect, Sense, Ui, pos2, vec2};
use throng_render::RenderStats;

use crate::widgets::{BLUE, ORANGE, bar, bytes, count, row, section, share};

const GRAPH_FRAMES: usize = 120;
const SIXTY_FPS_MS: f32 = 1000.0 / 60.0;
/// The rate is a mean over about this long, so that it can be read.
const MEAN_OVER_MS: f32 = 500.0;

/// What all the renderers together ask of the GPU.
#[derive(Default)]
pub struct Load {
    draws: usize,
    triangles: u64,
    upload_bytes: u64,
    memory_bytes: Vec<(&'static str, u64)>,
    pass_ms: Vec<(&'static str, f64)>,
}

impl Load {
    pub fn add_crowd(&mut self, stats: &RenderStats) {
        self.draws += stats.draws;
        self.triangles +=
            stats.views.iter().map(|view| view.triangles + view.shadow_triangles).sum::<u64>();
        self.upload_bytes += stats.upload_bytes;
        self.memory_bytes.extend([
            ("Unit buffers", stats.memory.unit_bytes),
            ("Meshes and textures", stats.memory.model_bytes),
            ("Targets", stats.memory.target_bytes),
        ]);
        self.pass_ms.extend(stats.passes.iter().map(|pass| (pass.name, pass.ms)));
    }

    /// Its props are in the renderer's own figures.
    #[cfg(feature = "scatter")]
    pub fn add_scatter(&mut self, stats: &throng_scatter::ScatterStats) {
        self.draws += stats.draws;
        let grass = stats.fields.iter().flat_map(|field| &field.views);
        self.triangles += grass.map(|view| view.triangles).sum::<u64>();
        self.upload_bytes += stats.upload_bytes;
        self.memory_bytes.push(("Scatter", stats.gpu_bytes));
        // It keeps the figures of passes that have not run for a while.
        let recent = stats.passes.iter().filter(|pass| pass.frame + 1 >= stats.frame);
        self.pass_ms.extend(recent.filter_map(|pass| Some((pass.name, pass.ms?))));
    }

    #[cfg(feature = "sprite")]
    pub fn add_sprites(&mut self, stats: &throng_sprite::SpriteStats) {
        self.draws += stats.draws;
        self.triangles += 2 * stats.visible_quads as u64;
        self.upload_bytes += stats.upload_bytes;
        self.memory_bytes.push(("2D layer", stats.gpu_bytes));
        self.pass_ms.extend(stats.passes.iter().map(|pass| (pass.name, pass.ms)));
    }
}

#[derive(Default)]
pub struct FramePanel {
    pub adapter: Option<String>,
    pub cpu_ms: Option<f32>,
    /// Newest first.
    frame_ms: VecDeque<f32>,
    last_seconds: Option<f64>,
}

impl FramePanel {
    /// Reads the clock that the host gives egui. A second pass over one frame adds nothing.
    pub fn record(&mut self, ui: &Ui) {
        let now = ui.input(|input| input.time);
        if let Some(last) = self.last_seconds.replace(now).filter(|&last| now > last) {
            self.frame_ms.push_front((1e3 * (now - last)) as f32);
            self.frame_ms.truncate(GRAPH_FRAMES);
        }
    }

    fn mean_ms(&self) -> Option<f32> {
        let (mut total_ms, mut frames) = (0.0, 0.0);
        for ms in &self.frame_ms {
            (total_ms, frames) = (total_ms + ms, frames + 1.0);
            if total_ms >= MEAN_OVER_MS {
                break;
            }
        }
        (frames > 0.0).then(|| total_ms / frames)
    }

    pub fn show(&self, ui: &mut Ui, load: &Load) {
        if let Some(ms) = self.mean_ms() {
            row(ui, "Rate", &format!("{:.1} fps, {ms:.2} ms", 1e3 / ms));
        }
        self.graph(ui);
        if let Some(ms) = self.cpu_ms {
            row(ui, "CPU", &format!("{ms:.2} ms"));
        }
        row(ui, "Draws", &count(load.draws));
        row(ui, "Triangles", &count(load.triangles));
        row(ui, "Uploads", &bytes(load.upload_bytes));

        if load.pass_ms.is_empty() {
            row(ui, "GPU", "no timestamps");
        } else {
            let total_ms: f64 = load.pass_ms.iter().map(|pass| pass.1).sum();
            section(ui, "GPU", &format!("{total_ms:.2} ms"), true, |ui| {
                for &(name, ms) in &load.pass_ms {
                    bar(ui, name, &format!("{ms:.2} ms"), share(ms, total_ms), BLUE);
                }
            });
        }
        let total_bytes: u64 = load.memory_bytes.iter().map(|kind| kind.1).sum();
        section(ui, "Memory", &bytes(total_bytes), false, |ui| {
            for &(kind, size) in &load.memory_bytes {
                bar(ui, kind, &bytes(size), share(size as f64, total_bytes as f64), BLUE);
            }
        });
        if let Some(adapter) = &self.adapter {
            ui.weak(adapter);
        }
    }

    /// A bar for each frame, newest on the right, with a line at 60 fps.
    fn graph(&self, ui: &mut Ui) {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 40.0), Sense::hover());
        let (painter, visuals) = (ui.painter(), ui.visuals());
        painter.rect_filled(rect, 2.0, visuals.extreme_bg_color);
        let worst_ms = self.frame_ms.iter().copied().fold(0.0, f32::max);
        let y_of = |ms: f32| rect.bottom() - rect.height() * ms / worst_ms.max(2.0 * SIXTY_FPS_MS);
        let width = rect.width() / GRAPH_FRAMES as f32;
        for (age, &ms) in self.frame_ms.iter().enumerate() {
            let right = rect.right() - age as f32 * width;
            let bar = Rect::from_min_max(pos2(right - width, y_of(ms)), pos2(right, rect.bottom()));
            // A frame that waits for a 60 Hz display is never exactly on the line.
            painter.rect_filled(bar, 0.0, if ms > 1.2 * SIXTY_FPS_MS { ORANGE } else { BLUE });
        }
        painter.hline(rect.x_range(), y_of(SIXTY_FPS_MS), (1.0, visuals.weak_text_color()));
        painter.text(
            rect.left_top() + vec2(3.0, 1.0),
            Align2::LEFT_TOP,
            format!("worst {worst_ms:.1} ms"),
            FontId::proportional(10.0),
            visuals.strong_text_color(),
        );
    }
}
