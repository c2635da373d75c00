//! Draws the stage in each viewport.

use anyhow::Result;
use throng::panels::Panels;
use throng::{
    Lighting, PassTimer, Raster, Renderer, RendererOptions, Shadows, ToneMapping, View, wgpu,
};

use super::stage::Stage;
use super::views::Views;
use crate::gpu::Gpu;
use crate::scene::{
    Backdrop, COLOR_FORMAT, DEPTH_FORMAT, DEPTH_MODE, SceneArgs, Targets, configure,
};

pub struct Picture {
    pub renderer: Renderer,
    backdrop: Backdrop,
}

impl Picture {
    pub fn new(gpu: &Gpu, args: &SceneArgs) -> Result<Self> {
        let options = RendererOptions::new(COLOR_FORMAT, DEPTH_FORMAT)
            .depth_mode(DEPTH_MODE)
            .sample_count(args.msaa);
        let mut renderer = Renderer::new(&gpu.device, options)?;
        renderer.set_raster(args.raster.or(Raster::Auto));
        renderer.set_show(args.show.map(Into::into).unwrap_or_default());
        let lighting = Lighting::default().tone_mapping(ToneMapping::Soft);
        renderer.set_lighting(lighting.shadows(args.shadows.then(Shadows::default)))?;
        Ok(Self { backdrop: Backdrop::empty(&gpu.device, &renderer, args.msaa), renderer })
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
        (stage, views, panels): (&Stage, &Views, &mut Panels),
    ) -> Result<()> {
        let (args, viewports) = (&stage.args, &views.viewports);
        if viewports.is_empty() {
            targets.begin_pass(encoder, None, false);
            return Ok(());
        }
        let cameras: Vec<View> = viewports
            .iter()
            .map(|viewport| panels.adjust(configure(viewport.view, args)))
            .collect();
        self.backdrop.place(&gpu.device, args, &cameras, stage.line_spacing());
        self.fit_shadows(views.camera().distance)?;

        let occludes = args.wall.is_some() && !args.no_occlusion && args.msaa == 1;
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
        self.renderer.watch(stage.focus());
        self.renderer.prepare(&gpu.device, &gpu.queue, encoder, stage.crowd(), &cameras)?;

        let timer = self.renderer.time_pass("draw");
        let writes = timer.as_ref().map(PassTimer::render_writes);
        let mut pass = targets.begin_pass(encoder, writes, occludes);
        for (index, viewport) in viewports.iter().enumerate() {
            viewport.enter(&mut pass);
            self.renderer.draw(&mut pass, viewport.view.id())?;
            let lighting = self.renderer.lighting_bind_group(viewport.view.id())?;
            self.backdrop.draw(&mut pass, index, lighting);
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
