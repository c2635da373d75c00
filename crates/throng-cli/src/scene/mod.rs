//! The scene that `render` and `bench crowd` share: a grid of units, its cameras and its targets.

mod args;
mod backdrop;
mod cameras;
mod grid;
mod health_bars;
mod report;
mod targets;

use anyhow::Result;
use serde_json::json;
use throng::{Lighting, PassTimer, Raster, Renderer, RendererOptions, Shadows, wgpu};

use crate::gpu::Gpu;
use crate::output::Report;
pub use args::{SceneArgs, size as parse_size};
pub use backdrop::Backdrop;
use cameras::Column;
pub use cameras::{chosen_camera, configure};
pub use grid::{Cast, Grid, Layout};
use health_bars::HealthBars;
pub use report::report;
pub use targets::{COLOR_FORMAT, DEPTH_FORMAT, DEPTH_MODE, PLAIN_COLOR_FORMAT, Targets};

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
}

impl Scene {
    /// `auto` is what `--raster auto` stands for.
    pub fn new(args: &SceneArgs, auto: Raster) -> Result<Self> {
        let cast = grid::Cast::load(args)?;
        let columns = cameras::columns(args)?;
        let gpu = Gpu::new(args.baseline)?;
        let options = RendererOptions::new(COLOR_FORMAT, DEPTH_FORMAT)
            .depth_mode(DEPTH_MODE)
            .sample_count(args.msaa);
        let mut renderer = Renderer::new(&gpu.device, options)?;
        renderer.set_raster(args.raster.or(auto));
        renderer.set_lighting(Lighting::default().shadows(args.shadows.then(Shadows::default)))?;
        if let Some(mebibytes) = args.pose_budget {
            renderer.set_pose_budget(u64::from(mebibytes) << 20);
        }
        renderer.set_show(args.show.map(Into::into).unwrap_or_default());
        if renderer.raster() == Raster::Compute && !renderer.has_compute_raster() {
            crate::output::note(
                "warning: the device has no 64-bit atomics, so the hardware draws everything",
            );
        }
        let backdrop_occludes = args.wall.is_some() && !args.no_occlusion && args.msaa == 1;
        let grid = Grid::new(args, &cast, renderer.max_units())?;
        let bars = || HealthBars::new(&gpu, args, &grid.crowd, &mut renderer);
        Ok(Self {
            health_bars: args.health_bars.then(bars).transpose()?,
            grid,
            targets: Targets::new(&gpu.device, args.size, args.msaa, backdrop_occludes)?,
            backdrop: Backdrop::new(&gpu.device, &renderer, args, &columns),
            backdrop_occludes,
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
            self.renderer.draw(&mut pass, column.view.id())?;
            if let Some(backdrop) = &self.backdrop {
                backdrop.draw(
                    &mut pass,
                    index,
                    self.renderer.lighting_bind_group(column.view.id())?,
                );
            }
            if let Some(bars) = &self.health_bars {
                bars.renderer.draw(&mut pass, column.view.id())?;
            }
        }
        drop(pass);
        self.gpu.submit(encoder)
    }

    /// Adds to a report what only a scene has.
    pub fn add_to(&self, report: Report) -> Report {
        let health_bars = self.health_bars.as_ref().map(|bars| {
            let stats = bars.renderer.stats();
            json!({"visible": stats.visible_quads, "draws": stats.draws, "upload_bytes": stats.upload_bytes})
        });
        report.with_fields(json!({"health_bars": health_bars}))
    }
}
