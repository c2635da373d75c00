//! The hills, the grass and the camera that `bench scatter` times.

use std::f32::consts::{FRAC_PI_4, TAU};
use std::time::Instant;

use anyhow::{Context, Result};
use throng::glam::camera::rh::proj::directx::perspective_infinite_reverse;
use throng::glam::camera::rh::view::look_at_mat4;
use throng::glam::{Vec2, Vec3, Vec3Swizzles};
use throng::scatter::{
    Compaction, FieldId, Grass, Ground, Item, Layout, Map, MapId, Rules, Scatter,
};
use throng::{
    Crowd, Fog, Lighting, PassTimer, Renderer, RendererOptions, ToneMapping, View, ViewId, wgpu,
};
use throng_app::{COLOR_FORMAT, DEPTH_FORMAT, DEPTH_MODE, Gpu, Targets};

use super::Args;
use crate::commands::timing::{STEP_SECONDS, Samples, random_share};

const SKY: Vec3 = Vec3::new(0.56, 0.66, 0.8);
const SPACING: f32 = 0.08;
const CHUNK_SIDE: f32 = 64.0 * SPACING;
const HILLS_SIDE: u32 = 512;

enum Motion {
    /// The camera stands back from the chunks, which get a new seed in every frame.
    Regenerate,
    Stand,
    Fly,
}

pub struct World {
    pub gpu: Gpu,
    pub targets: Targets,
    pub renderer: Renderer,
    pub scatter: Scatter,
    /// It has no units, but its clock moves the wind.
    crowd: Crowd,
    field: FieldId,
    hills: MapId,
    motion: Motion,
    seed: u32,
    /// The camera's X and Z, its height over the ground, and the way that it faces.
    place: Vec2,
    height: f32,
    heading: Vec3,
}

/// Waves of whole numbers across the map, so that it repeats without a seam.
fn hills() -> Result<Map> {
    let height = |at: Vec2| {
        let wave = |index: u32| {
            let turn = TAU * random_share(index, 0);
            let laps = (Vec2::from_angle(turn) * 2.0 * 1.35_f32.powi(index as i32)).round();
            (TAU * at.dot(laps) / HILLS_SIDE as f32 + 5.0 * turn).sin() * 13.0
                / laps.length().powf(1.3)
        };
        (0..8).map(wave).sum()
    };
    Ok(Map::from_fn([HILLS_SIDE; 2], 1.0, height)?.repeat(true))
}

impl World {
    /// With all of its chunks generated.
    pub fn new(args: &Args) -> Result<Self> {
        let gpu = crate::gpu::open(args.baseline)?;
        let options = RendererOptions::new(COLOR_FORMAT, DEPTH_FORMAT).depth_mode(DEPTH_MODE);
        let mut renderer = Renderer::new(&gpu.device, options.sample_count(args.msaa))?;
        let light = Lighting::default()
            .sun_direction(Vec3::new(-0.8, 0.42, -0.35))
            .sun_color(Vec3::new(1.9, 1.55, 1.05));
        let light = light.sky_and_ground(0.8 * SKY, Vec3::splat(0.15)).fog(Fog::new(SKY, 350.0));
        renderer.set_lighting(light.tone_mapping(ToneMapping::Soft))?;

        let mut scatter = Scatter::new(&gpu.device);
        let hills = scatter.add_map(hills()?)?;
        scatter.set_ground(Ground::new(900.0).height_map(hills))?;
        let mut rules = Rules::meadow().density(2.0).height_map(hills);
        let (layout, motion, height, heading) = if args.meadow || args.flight {
            let layout = Layout::new(SPACING, 360.0).thin_from(args.thin_from);
            (
                layout,
                if args.flight { Motion::Fly } else { Motion::Stand },
                3.0,
                Vec3::new(0.0, -0.16, -1.0),
            )
        } else {
            let patches =
                (0..64 * 64).map(|index| (1.6 * random_share(index, 1) - 0.3).clamp(0.0, 1.0));
            rules = rules.density_map(
                scatter.add_map(Map::new([64; 2], 1.5, patches.collect())?.repeat(true))?,
            );
            scatter.set_budget(args.chunks)?;
            let columns = (1..=args.chunks.isqrt())
                .rfind(|&side| args.chunks.is_multiple_of(side))
                .unwrap_or(1);
            let size = Vec2::new(columns as f32, (args.chunks / columns) as f32) * CHUNK_SIDE;
            // Each chunk has a new slot in each frame, and two frames are in flight.
            let layout = Layout::new(SPACING, 1e5)
                .area(Vec2::splat(1e-3), size - 1e-3)
                .pool(3 * args.chunks);
            (layout, Motion::Regenerate, 9.0, Vec3::new(1.0, -0.5, 1.0))
        };
        let compaction = if args.append { Compaction::AtomicAppend } else { Compaction::PrefixSum };
        let mut world = Self {
            targets: Targets::new(&gpu.device, args.size, args.msaa, false)?.with_background(SKY),
            field: scatter.add_grass(layout.compaction(compaction), rules, Grass::new())?,
            crowd: Crowd::new(),
            seed: 0,
            place: Vec2::ZERO,
            gpu,
            renderer,
            scatter,
            hills,
            motion,
            height,
            heading,
        };
        while !world.scatter.is_settled() {
            world.stream()?;
        }
        Ok(world)
    }

    pub fn advance(&mut self) -> Result<()> {
        self.crowd.advance(STEP_SECONDS)?;
        match self.motion {
            Motion::Regenerate => {
                self.seed += 1;
                let rules = self.scatter.rules(self.field)?.clone().seed(self.seed);
                self.scatter.set_rules(self.field, rules)?;
            }
            Motion::Stand => {}
            Motion::Fly => {
                self.heading = self.heading.rotate_y(0.1 * STEP_SECONDS as f32);
                self.place += self.heading.xz() * 30.0 * STEP_SECONDS as f32;
            }
        }
        Ok(())
    }

    fn eye(&self) -> Result<Vec3> {
        let ground = self.scatter.map(self.hills)?.sample(self.place);
        Ok(Vec3::new(self.place.x, ground + self.height, self.place.y))
    }

    fn view(&self) -> Result<View> {
        let (eye, size) = (self.eye()?, self.targets.size());
        let projection =
            perspective_infinite_reverse(FRAC_PI_4, size[0] as f32 / size[1] as f32, 0.1);
        Ok(View::new(ViewId(0), look_at_mat4(eye, eye + self.heading, Vec3::Y), projection, size))
    }

    fn prepare_scatter(&mut self, view: View) -> Result<wgpu::CommandEncoder> {
        let (gpu, mut encoder) = (&self.gpu, self.gpu.encoder());
        self.scatter.prepare(
            &gpu.device,
            &gpu.queue,
            &mut encoder,
            &mut self.renderer,
            &self.crowd,
            &[view],
        )?;
        Ok(encoder)
    }

    /// Runs a frame that draws nothing, and waits for it.
    fn stream(&mut self) -> Result<()> {
        let encoder = self.prepare_scatter(self.view()?)?;
        crate::gpu::wait(&self.gpu, self.gpu.submit(encoder)?)
    }

    pub fn submit_frame(&mut self) -> Result<wgpu::SubmissionIndex> {
        let view = self.view()?;
        let mut encoder = self.prepare_scatter(view)?;
        self.renderer.prepare(
            &self.gpu.device,
            &self.gpu.queue,
            &mut encoder,
            &self.crowd,
            &[view],
        )?;
        let timer = self.renderer.time_pass("draw");
        let mut pass = self.targets.begin_pass(
            &mut encoder,
            timer.as_ref().map(PassTimer::render_writes),
            false,
        );
        self.scatter.draw(&mut pass, &self.renderer, view.id())?;
        drop(pass);
        self.gpu.submit(encoder)
    }

    /// From recording a frame that only generates and culls, until the GPU has finished it.
    pub fn time_generation(&mut self, frames: u32) -> Result<Samples> {
        let mut samples = Samples::default();
        for _ in 0..frames {
            self.advance()?;
            let started = Instant::now();
            self.stream()?;
            samples.push(started.elapsed());
        }
        Ok(samples)
    }

    /// Reads the blades back, and counts those with their feet in the frustum that are not thinned
    /// out. Some are behind others, or behind hills.
    pub fn count_blades_in_view(&self) -> Result<usize> {
        let (eye, view) = (self.eye()?, self.view()?);
        let clip_from_world = view.clip_from_view() * view.view_from_world();
        let is_in_view = |blade: &&Item| {
            let clip = clip_from_world * blade.position.extend(1.0);
            clip.x.abs().max(clip.y.abs()) < clip.w && blade.position.distance(eye) < blade.distance
        };
        let mut count = 0;
        for chunk in self.scatter.chunks(self.field)?.iter().filter(|chunk| chunk.shown) {
            let mut encoder = self.gpu.encoder();
            let capture =
                self.scatter.capture_chunk(&self.gpu.device, &mut encoder, self.field, chunk.id)?;
            crate::gpu::wait(&self.gpu, self.gpu.submit(encoder)?)?;
            count += capture
                .items()
                .context("cannot read the blades back")?
                .iter()
                .filter(is_in_view)
                .count();
        }
        Ok(count)
    }
}
