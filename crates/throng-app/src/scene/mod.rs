//! A grid of units, with its cameras and its targets.

mod backdrop;
mod cameras;
mod grid;
mod health_bars;
mod lights;
mod ragdolls;
mod settings;

use anyhow::Result;
use throng::sprite::SpriteRenderer;
use throng::{Lighting, PassTimer, Renderer, RendererOptions, Shadows, wgpu};

use crate::{COLOR_FORMAT, DEPTH_FORMAT, DEPTH_MODE, Gpu, Targets};
pub use backdrop::Backdrop;
use cameras::Column;
pub use cameras::{chosen_camera, configure};
pub use grid::{Cast, Grid, Layout};
use health_bars::HealthBars;
pub use lights::spread_lights;
pub use settings::{CameraPreset, SceneSettings};

pub struct Scene {
    pub gpu: Gpu,
    pub grid: Grid,
    pub renderer: Renderer,
    pub targets: Targets,
    columns: Vec<Column>,
    backdrop: Option<Backdrop>,
    health_bars: Option<HealthBars>,
    /// The backdrop's depth is drawn first, and culls the units behind it.
    backdrop_occludes: bool,
    blends: bool,
}

impl Scene {
    pub fn new(gpu: Gpu, settings: &SceneSettings, cast: &Cast) -> Result<Self> {
        let columns = cameras::columns(settings)?;
        let options = RendererOptions::new(COLOR_FORMAT, DEPTH_FORMAT)
            .depth_mode(DEPTH_MODE)
            .sample_count(settings.msaa);
        let mut renderer = Renderer::new(&gpu.device, options)?;
        renderer.set_raster(settings.raster);
        renderer
            .set_lighting(Lighting::default().shadows(settings.shadows.then(Shadows::default)))?;
        if let Some(mebibytes) = settings.pose_budget {
            renderer.set_pose_budget(u64::from(mebibytes) << 20);
        }
        renderer.set_show(settings.show);
        spread_lights(&mut renderer, settings)?;
        let backdrop_occludes = settings.wall.is_some() && !settings.no_occlusion;
        let grid = Grid::new(settings, cast, renderer.max_units())?;
        let bars = || HealthBars::new(&gpu, settings, &grid.crowd, &mut renderer);
        Ok(Self {
            health_bars: settings.health_bars.then(bars).transpose()?,
            grid,
            targets: Targets::new(&gpu.device, settings.size, settings.msaa, backdrop_occludes)?,
            backdrop: Backdrop::new(&gpu.device, &renderer, settings, &columns),
            backdrop_occludes,
            blends: settings.supersamples > 1,
            columns,
            renderer,
            gpu,
        })
    }

    /// Records and submits one frame.
    pub fn submit_frame(&mut self) -> Result<wgpu::SubmissionIndex> {
        let mut encoder = self.gpu.encoder();
        let occluding = self.backdrop.as_ref().filter(|_| self.backdrop_occludes);
        if let Some(backdrop) = occluding {
            let mut pass = self.targets.begin_depth_pass(&mut encoder);
            for (index, column) in self.columns.iter().enumerate() {
                column.set_viewport(&mut pass);
                backdrop.draw_depth(&mut pass, index);
                self.renderer.occlude_with(
                    column.view.id(),
                    &self.targets.depth,
                    [column.left_px, 0],
                )?;
            }
        }
        let views: Vec<throng::View> = self.columns.iter().map(|column| column.view).collect();
        self.renderer.set_tick_share(self.grid.tick_share());
        self.renderer.prepare(
            &self.gpu.device,
            &self.gpu.queue,
            &mut encoder,
            &self.grid.crowd,
            &views,
        )?;
        if let Some(bars) = &mut self.health_bars {
            bars.prepare(&self.gpu, &mut encoder, &self.renderer, &views)?;
        }

        let timer = self.renderer.time_pass("draw");
        let mut pass = self.targets.begin_pass(
            &mut encoder,
            timer.as_ref().map(PassTimer::render_writes),
            occluding.is_some(),
        );
        for (index, column) in self.columns.iter().enumerate() {
            column.set_viewport(&mut pass);
            draw_crowd(
                &mut pass,
                &self.renderer,
                (index, &column.view),
                self.backdrop.as_ref(),
                self.blends,
            )?;
            if let Some(bars) = &self.health_bars {
                bars.renderer.draw(&mut pass, column.view.id())?;
            }
        }
        drop(pass);
        self.gpu.submit(encoder)
    }

    pub fn health_bar_renderer(&self) -> Option<&SpriteRenderer> {
        self.health_bars.as_ref().map(|bars| &bars.renderer)
    }
}

/// Draws a column's crowd and its backdrop. The crowd comes first, to hide the backdrop's pixels
/// early, unless it `blends` over them.
pub fn draw_crowd(
    pass: &mut wgpu::RenderPass<'_>,
    renderer: &Renderer,
    (column, view): (usize, &throng::View),
    backdrop: Option<&Backdrop>,
    blends: bool,
) -> Result<()> {
    let lighting = renderer.lighting_bind_group(view.id())?;
    backdrop.iter().filter(|_| blends).for_each(|it| it.draw(pass, column, lighting));
    renderer.draw(pass, view.id())?;
    backdrop.iter().filter(|_| !blends).for_each(|it| it.draw(pass, column, lighting));
    Ok(())
}
