//! Fields generated on the GPU.

mod errors;
mod generation;
mod grass;
mod props;
mod reference;
mod streaming;
mod views;

use throng::glam::Vec3;
use throng::scatter::{ChunkId, ChunkStats, FieldId, FieldStats, Item, Scatter};
use throng::{Crowd, View};

use crate::cameras::Camera;
use crate::picture::Picture;
use crate::support::{Gpu, Host};

const SIZE: [u32; 2] = [160, 120];

/// From this far above a point, with a view 45 degrees high.
fn from_above([x, z]: [f32; 2], height: f32) -> View {
    Camera::new([x, height, z], [x, 0.0, z], SIZE).perspective()
}

/// From eye level at this X, along +X.
fn along_x(x: f32) -> View {
    let eye = Vec3::new(x, 1.5, 0.3);
    Camera::new(eye, eye + Vec3::new(5.0, -1.0, 0.0), SIZE).perspective()
}

/// A host with a scatter and a crowd.
struct Stage {
    host: Host,
    scatter: Scatter,
    crowd: Crowd,
}

impl Stage {
    fn new(gpu: Gpu) -> Self {
        Self { scatter: Scatter::new(&gpu.device), host: Host::new(gpu, SIZE), crowd: Crowd::new() }
    }

    fn record(&mut self, encoder: &mut throng::wgpu::CommandEncoder, views: &[View]) {
        let Host { gpu: Gpu { device, queue }, renderer, .. } = &mut self.host;
        self.scatter.prepare(device, queue, encoder, renderer, &self.crowd, views).unwrap();
    }

    /// Prepares the scatter for one frame, and waits for it.
    fn step(&mut self, views: &[View]) {
        self.host.gpu.clone().run(|encoder| self.record(encoder, views));
    }

    fn settle(&mut self, views: &[View]) {
        let settles = (0..100).any(|_| {
            self.step(views);
            self.scatter.is_settled()
        });
        assert!(settles, "{:?}", self.scatter.stats());
    }

    /// One whole frame, showing the first view.
    fn render(&mut self, views: &[View]) -> Picture {
        self.step(views);
        self.host.prepare(&self.crowd, views);
        let Host { renderer, color, depth_mode, .. } = &self.host;
        self.host.pass(&[color], Some(depth_mode.clear_value()), |pass| {
            renderer.draw(pass, views[0].id()).unwrap();
            self.scatter.draw(pass, renderer, views[0].id()).unwrap();
        });
        self.host.gpu.picture(color)
    }

    fn settled_picture(&mut self, view: View) -> Picture {
        self.settle(&[view]);
        self.render(&[view])
    }

    fn stats(&self, field: FieldId) -> FieldStats {
        self.scatter.stats().fields.into_iter().find(|stats| stats.id == field).unwrap()
    }

    fn shown(&self, field: FieldId) -> Vec<ChunkStats> {
        self.scatter.chunks(field).unwrap().into_iter().filter(|chunk| chunk.shown).collect()
    }

    fn items(&self, field: FieldId, chunk: ChunkId) -> Vec<Item> {
        let gpu = &self.host.gpu;
        let capture =
            gpu.run(|encoder| self.scatter.capture_chunk(&gpu.device, encoder, field, chunk));
        capture.unwrap().items().unwrap().to_vec()
    }

    fn shown_items(&self, field: FieldId) -> Vec<Item> {
        self.shown(field).iter().flat_map(|chunk| self.items(field, chunk.id)).collect()
    }
}
