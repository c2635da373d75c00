//! Draws the stage in each viewport.

use anyhow::Result;
use throng::panels::Panels;
use throng::{Lighting, PassTimer, Renderer, RendererOptions, Shadows, ToneMapping, View, wgpu};
use throng_app::scene::{Backdrop, SceneSettings, configure, draw_crowd, spread_lights};
use throng_app::{COLOR_FORMAT, DEPTH_FORMAT, DEPTH_MODE, Gpu, Targets};

use crate::stage::Stage;
use crate::views::Views;

pub struct Picture {
    pub renderer: Renderer,
    backdrop: Backdrop,
    /// The grid's side and spacing that the lights are spread for.
    lit_grid: Option<(usize, f32)>,
}

impl Picture {
    pub fn new(gpu: &Gpu, settings: &SceneSettings) -> Result<Self> {
        let options = RendererOptions::new(COLOR_FORMAT, DEPTH_FORMAT)
            .depth_mode(DEPTH_MODE)
            .sample_count(settings.msaa);
        let mut renderer = Renderer::new(&gpu.device, options)?;
        renderer.set_raster(settings.raster);
        renderer.set_show(settings.show);
        let lighting = Lighting::default().tone_mapping(ToneMapping::Soft);
        renderer.set_lighting(lighting.shadows(settings.shadows.then(Shadows::default)))?;
        Ok(Self {
            backdrop: Backdrop::empty(&gpu.device, &renderer, settings.msaa),
            renderer,
            lit_grid: None,
        })
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
        (stage, views, panels): (&Stage, &Views, &mut Panels),
    ) -> Result<()> {
        let (settings, viewports) = (&stage.settings, &views.viewports);
        if viewports.is_empty() {
            targets.begin_pass(encoder, None, false);
            return Ok(());
        }
        let cameras: Vec<View> = viewports
            .iter()
            .map(|viewport| panels.adjust(configure(viewport.view, settings)))
            .collect();
        self.backdrop.place(&gpu.device, settings, &cameras, stage.line_spacing());
        let grid = (settings.side(), settings.spacing);
        if self.lit_grid.replace(grid) != Some(grid) {
            spread_lights(&mut self.renderer, settings)?;
        }
        self.fit_shadows(views.camera().distance)?;

        let occludes = settings.wall.is_some() && !settings.no_occlusion;
        if occludes {
            let mut pass = targets.begin_depth_pass(encoder);
            for (index, viewport) in viewports.iter().enumerate() {
                viewport.enter(&mut pass);
                self.backdrop.draw_depth(&mut pass, index);
                self.renderer.occlude_with(
                    viewport.view.id(),
                    &targets.depth,
                    viewport.origin_px,
                )?;
            }
        }
        self.renderer.set_tick_share(stage.grid.tick_share());
        self.renderer.watch(stage.focus());
        self.renderer.prepare(&gpu.device, &gpu.queue, encoder, stage.crowd(), &cameras)?;

        let timer = self.renderer.time_pass("draw");
        let writes = timer.as_ref().map(PassTimer::render_writes);
        let mut pass = targets.begin_pass(encoder, writes, occludes);
        for (index, viewport) in viewports.iter().enumerate() {
            viewport.enter(&mut pass);
            let (backdrop, blends) = (Some(&self.backdrop), settings.supersamples > 1);
            draw_crowd(&mut pass, &self.renderer, (index, &viewport.view), backdrop, blends)?;
        }
        Ok(())
    }

    /// Shadows reach a few times as far as the camera's target, whatever the model's units.
    fn fit_shadows(&mut self, camera_distance: f32) -> Result<()> {
        // In steps, so that they do not swim during a zoom.
        let reach = (4.0 * camera_distance).log2().ceil().exp2();
        let lighting = self.renderer.lighting();
        let shadows = lighting.shadow_settings().map(|shadows| shadows.distance(reach));
        Ok(self.renderer.set_lighting(lighting.shadows(shadows))?)
    }
}
