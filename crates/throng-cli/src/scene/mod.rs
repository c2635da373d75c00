//! The scene that `render` and `bench crowd` share: a grid of units, its cameras and its targets.

mod args;
mod backdrop;
mod cameras;
mod grid;
mod health_bars;
mod targets;

use anyhow::Result;
use serde_json::json;
use throng::{
    Lighting, PassTimer, Raster, Renderer, RendererOptions, Shadows, Stats, ViewStats, wgpu,
};

use crate::gpu::Gpu;
use crate::output::Report;
pub use args::{SceneArgs, size as parse_size};
pub use backdrop::Backdrop;
use cameras::Column;
pub use cameras::{chosen_camera, configure};
pub use grid::{Cast, Grid, Layout};
use health_bars::HealthBars;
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

    /// What the last finished frame drew.
    pub fn report(&self) -> Report {
        let Stats { units, views, draws, posed_units, pose_overflow, .. } = self.renderer.stats();
        let sum = |of_view: fn(&ViewStats) -> u64| views.iter().map(of_view).sum::<u64>();
        let (triangles, compute_units) =
            (sum(|view| view.triangles), sum(|view| view.compute_units as u64));
        let per_view = views.iter().map(|view| {
            let units = &view.units;
            json!({"visible": units.visible, "culled": units.culled, "too_far": units.too_far, "lod_units": units.levels})
        });
        let text = format!(
            "{}\n{} units: {} visible, {} culled ({} occluded), {} too far\nby level: {:?}\n{triangles} triangles in {draws} draws; {compute_units} units by compute; {posed_units} on the pose pass\n",
            self.gpu.adapter_name,
            units.total,
            units.visible,
            units.culled,
            units.occluded,
            units.too_far,
            units.levels
        );
        let json = json!({
            "adapter": self.gpu.adapter_name,
            "units": units.total,
            "visible": units.visible,
            "culled": units.culled,
            "occluded": units.occluded,
            "too_far": units.too_far,
            "lod_units": units.levels,
            "triangles": triangles,
            "vertices": sum(|view| view.vertices),
            "draws": draws,
            "compute_units": compute_units,
            "posed_units": posed_units,
            "pose_overflow": pose_overflow,
            "compute_overflow": sum(|view| view.compute_overflow as u64),
            "shadow_casters": sum(|view| view.shadow_casters as u64),
            "shadow_compute_units": sum(|view| view.shadow_compute_units as u64),
            "shadow_triangles": sum(|view| view.shadow_triangles),
            "health_bars": self.health_bars.as_ref().map(|bars| {
                let stats = bars.renderer.stats();
                json!({"visible": stats.visible_quads, "draws": stats.draws, "upload_bytes": stats.upload_bytes})
            }),
            "views": per_view.collect::<Vec<_>>(),
        });
        Report { text, json }
    }
}
