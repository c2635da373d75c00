//! A health bar over every unit.

use anyhow::Result;
use throng::sprite::{
    Atlas, Canvas, Marker, Markers, Rect, Rgba, Shape, SpriteOptions, SpriteRenderer, SpriteView,
};
use throng::{Crowd, Renderer, View, wgpu};

use super::{Layout, SceneSettings};
use crate::gpu::Gpu;
use crate::{COLOR_FORMAT, DEPTH_FORMAT, DEPTH_MODE};

pub struct HealthBars {
    pub renderer: SpriteRenderer,
    markers: Markers,
    canvas: Canvas,
    atlas: Atlas,
}

impl HealthBars {
    pub fn new(
        gpu: &Gpu,
        settings: &SceneSettings,
        crowd: &Crowd,
        units: &mut Renderer,
    ) -> Result<Self> {
        let mut markers = Markers::new();
        for (index, unit) in crowd.units().enumerate() {
            if crowd.parent(unit)?.is_none() {
                let top = crowd.model(crowd.model_of(unit)?)?.bounds().max.y;
                let rect = Rect::centered([0.0, -4.0], [16.0, 4.0]);
                let bar = Shape::bar(rect, Layout::phase(index), Rgba::hex(0x501010));
                let marker = Marker::on(units.anchor(crowd, unit)?).lift(top);
                markers.add(marker, bar.color(Rgba::hex(0x50e050)).border(1.0, Rgba::BLACK));
            }
        }
        let options = SpriteOptions::new(COLOR_FORMAT).sample_count(settings.msaa);
        let options = options.depth_format(DEPTH_FORMAT).depth_mode(DEPTH_MODE);
        let renderer = SpriteRenderer::new(&gpu.device, options)?;
        Ok(Self { renderer, markers, canvas: Canvas::new(), atlas: Atlas::default() })
    }

    /// Follows the crowd's own `prepare`.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        units: &Renderer,
        views: &[View],
    ) -> Result<()> {
        self.canvas.draw_markers(&self.markers, 0.0);
        let list = self.canvas.record(&[]);
        let over = |view: &View| SpriteView::over(view).anchors(units.anchors());
        let views: Vec<SpriteView> = views.iter().map(over).collect();
        let lists: Vec<_> = views.iter().map(|view| (view, &list)).collect();
        Ok(self.renderer.prepare(&gpu.device, &gpu.queue, encoder, &self.atlas, &lists)?)
    }
}
