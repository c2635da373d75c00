//! The battle's light, and the order of its passes.

use anyhow::Result;
use throng::glam::{Vec2, Vec3};
use throng::{
    Crowd, Fog, Lighting, PassTimer, Renderer, RendererOptions, Shadows, ToneMapping, View, wgpu,
};

use crate::hud::MAP_PX;
use crate::land::Land;
use throng::scatter::Scatter;
use throng_app::{COLOR_FORMAT, DEPTH_FORMAT, DEPTH_MODE, Gpu, Targets};

/// How much the demo asks of a device.
pub struct Quality {
    pub count: usize,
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
        Self { count, msaa: 4, shadow_texels, grass_distance }
    }
}

pub fn renderer(gpu: &Gpu, quality: &Quality) -> Result<Renderer> {
    let options = RendererOptions::new(COLOR_FORMAT, DEPTH_FORMAT)
        .depth_mode(DEPTH_MODE)
        .sample_count(quality.msaa);
    let mut renderer = Renderer::new(&gpu.device, options)?;
    renderer.set_lighting(
        Lighting::default()
            .sun_direction(Vec3::new(-0.35, 0.33, 0.9))
            .sun_color(Vec3::new(1.75, 1.35, 0.85))
            .sky_and_ground(Vec3::new(0.24, 0.31, 0.46), Vec3::new(0.09, 0.1, 0.05))
            .fog(Fog::new(Vec3::new(0.66, 0.63, 0.6), 1300.0).start(120.0))
            .tone_mapping(ToneMapping::Soft)
            .shadows(
                Shadows::default().distance(240.0).cascades(3).resolution(quality.shadow_texels),
            ),
    )?;
    Ok(renderer)
}

pub struct Stage {
    pub renderer: Renderer,
    pub scatter: Scatter,
    /// What the second camera sees.
    pub map: Targets,
    land: Land,
}

impl Stage {
    pub fn new(gpu: &Gpu, renderer: Renderer, quality: &Quality, half_size: Vec2) -> Result<Self> {
        Ok(Self {
            land: Land::new(&gpu.device, &renderer, half_size, quality.msaa),
            scatter: crate::meadow::sow(gpu, half_size, quality.grass_distance)?,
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
