//! The order of the battle's passes.

use anyhow::Result;
use throng::glam::Vec2;
use throng::{Crowd, PassTimer, Renderer, RendererOptions, Shadows, View, wgpu};

use crate::hud::MAP_PX;
use crate::land::Land;
use throng::scatter::Scatter;
use throng::sprite::GroundHeights;
use throng_app::{COLOR_FORMAT, DEPTH_FORMAT, DEPTH_MODE, Gpu, Targets};

/// How much the demo asks of a device.
pub struct Quality {
    pub count: usize,
    /// Ticks a second.
    pub tick_rate: f32,
    pub msaa: u32,
    pub shadow_texels: u32,
    pub grass_distance: f32,
}

impl Quality {
    pub fn suiting(adapter: &wgpu::AdapterInfo) -> Self {
        let (count, shadow_texels, grass_distance) = match adapter.device_type {
            wgpu::DeviceType::DiscreteGpu => (100_000, 2048, 180.0),
            wgpu::DeviceType::Cpu => (2_000, 1024, 90.0),
            _ => (15_000, 1024, 120.0),
        };
        Self { count, tick_rate: 20.0, msaa: 4, shadow_texels, grass_distance }
    }
}

pub fn renderer(gpu: &Gpu, quality: &Quality) -> Result<Renderer> {
    let options = RendererOptions::new(COLOR_FORMAT, DEPTH_FORMAT)
        .depth_mode(DEPTH_MODE)
        .sample_count(quality.msaa);
    let mut renderer = Renderer::new(&gpu.device, options)?;
    let shadows = Shadows::default().distance(240.0).cascades(3).resolution(quality.shadow_texels);
    renderer.set_lighting(crate::night::daylight().shadows(shadows))?;
    Ok(renderer)
}

pub struct Stage {
    pub renderer: Renderer,
    pub scatter: Scatter,
    /// What the second camera sees.
    pub map: Targets,
    /// For the selection's rings.
    pub ground: GroundHeights,
    land: Land,
}

impl Stage {
    pub fn new(gpu: &Gpu, renderer: Renderer, quality: &Quality, half_size: Vec2) -> Result<Self> {
        let hills = crate::meadow::hills(half_size)?;
        Ok(Self {
            ground: GroundHeights::new(
                &gpu.device,
                &gpu.queue,
                hills.size(),
                hills.spacing(),
                hills.values(),
            )?,
            land: Land::new(&gpu.device, &renderer, half_size, quality.msaa),
            scatter: crate::meadow::sow(gpu, hills, half_size, quality.grass_distance)?,
            map: Targets::for_window(&gpu.device, [MAP_PX; 2], quality.msaa)?,
            renderer,
        })
    }

    /// Readies the main view, and draws the map.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        crowd: &Crowd,
        views @ [main, map]: [View; 2],
    ) -> Result<()> {
        self.scatter.prepare(
            &gpu.device,
            &gpu.queue,
            encoder,
            &mut self.renderer,
            crowd,
            &[main],
        )?;
        self.renderer.prepare(&gpu.device, &gpu.queue, encoder, crowd, &views)?;
        let timer = self.renderer.time_pass("map");
        let mut pass =
            self.map.begin_pass(encoder, timer.as_ref().map(PassTimer::render_writes), false);
        self.renderer.draw(&mut pass, map.id())?;
        self.land.draw(&gpu.queue, &mut pass, &self.renderer, &map)
    }

    /// Draws the main view, nearest things first, and leaves its pass open.
    pub fn draw<'a>(
        &mut self,
        gpu: &Gpu,
        encoder: &'a mut wgpu::CommandEncoder,
        targets: &Targets,
        view: &View,
    ) -> Result<wgpu::RenderPass<'a>> {
        let timer = self.renderer.time_pass("draw");
        let mut pass =
            targets.begin_pass(encoder, timer.as_ref().map(PassTimer::render_writes), false);
        self.renderer.draw(&mut pass, view.id())?;
        self.scatter.draw(&mut pass, &self.renderer, view.id())?;
        self.land.draw(&gpu.queue, &mut pass, &self.renderer, view)?;
        Ok(pass)
    }
}
