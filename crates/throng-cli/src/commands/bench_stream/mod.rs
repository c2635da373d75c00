//! `throng bench stream`.

mod wardrobe;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::value_parser;
use pollster::FutureExt;
use serde_json::json;
use throng::{Model, ModelId, ModelMemory, Play, PlayMode, Spawn};
use throng_app::bytes_in_words;
use throng_app::scene::{Cast, Layout, Scene, SceneSettings};

use super::timing::{Pacer, STEP_SECONDS};
use crate::output::{Report, note};
use crate::scene::{parse_size, report};
use crate::source::texture_size;

const WARM_UP_FRAMES: u32 = 20;
/// After each burst is ready, so that the median is a frame with nothing to upload.
const QUIET_FRAMES: u32 = 10;
const UNITS_PER_MODEL: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// Units in the running crowd
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    count: usize,
    /// Models to add, and then to swap
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = value_parser!(u16).range(1..))]
    models: u16,
    /// Models that are added or swapped in one frame
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u16).range(1..))]
    burst: u16,
    /// The side of each model's texture
    #[arg(long, value_name = "TEXELS", default_value_t = 1024, value_parser = texture_size)]
    texture_size: u32,
    /// The MiB of models that may be uploaded in a frame
    #[arg(long, value_name = "MIB", default_value_t = 8, value_parser = value_parser!(u32).range(1..))]
    upload_budget: u32,
    /// Let the GPU's pools grow as models come, instead of reserving room first
    #[arg(long)]
    no_reserve: bool,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    size: [u32; 2],
    /// Use WebGPU's default limits and no optional feature
    #[arg(long)]
    baseline: bool,
    /// Write the last frame to this file
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
}

/// A scene whose frames are timed.
struct Run {
    scene: Scene,
    pacer: Pacer,
    frames: u32,
    /// Those that ended with a model still loading.
    loading_frames: u32,
    most_upload_bytes: u64,
}

impl Run {
    /// The time that `change` takes is part of the frame's.
    fn frame<T>(&mut self, change: impl FnOnce(&mut Scene) -> Result<T>) -> Result<T> {
        let started = Instant::now();
        let changed = change(&mut self.scene)?;
        self.scene.grid.advance(STEP_SECONDS)?;
        let submitted = self.scene.submit_frame()?;
        self.pacer.follow(&self.scene.gpu, started, submitted).block_on()?;
        self.frames += 1;
        let uploaded = self.scene.renderer.stats().model_upload_bytes;
        self.most_upload_bytes = self.most_upload_bytes.max(uploaded);
        Ok(changed)
    }

    fn idle(&mut self, frames: u32) -> Result<()> {
        (0..frames).try_for_each(|_| self.frame(|_| Ok(())))
    }

    fn wait_for(&mut self, models: &[ModelId]) -> Result<()> {
        let is_ready =
            |scene: &Scene, model: ModelId| scene.renderer.is_model_ready(&scene.grid.crowd, model);
        while !models.iter().all(|&model| is_ready(&self.scene, model)) {
            self.loading_frames += 1;
            self.idle(1)?;
        }
        self.idle(QUIET_FRAMES)
    }
}

/// Adds a model, with units that stand between the grid's from its place `first` on.
fn add(scene: &mut Scene, layout: Layout, model: Model, first: usize) -> Result<ModelId> {
    let crowd = &mut scene.grid.crowd;
    let model = crowd.add_model(model);
    let clip = crowd.clip(model, "walk")?;
    for index in first..first + UNITS_PER_MODEL {
        let mut transform = layout.transform(index);
        transform.position.x += layout.spacing / 2.0;
        let play = Play::new(clip).mode(PlayMode::Loop).start(Layout::phase(index));
        crowd.spawn(model, Spawn::new(transform).play(play))?;
    }
    Ok(model)
}

pub fn run(args: &Args) -> Result<Report> {
    let gpu = crate::gpu::open(args.baseline)?;
    let (count, burst) = (usize::from(args.models), usize::from(args.burst.min(args.models)));
    // One is the running crowd's, and a burst of them is never on the GPU, to be swapped in.
    let total = 1 + count + burst;
    note(&format!("baking {total} models"));
    let mut unused = VecDeque::from(wardrobe::painted_soldiers(total as u32, args.texture_size)?);
    let model = unused.pop_front().expect("there is at least one");
    let model_bytes = ModelMemory::of(&model, gpu.device.features()).total_bytes();

    let settings = SceneSettings { count: args.count, size: args.size, ..Default::default() };
    let layout = Layout { side: settings.side(), spacing: settings.spacing, scale: settings.scale };
    let clips = (0..model.clips().len()).collect();
    let cast = Cast { model, clips, carried: Vec::new() };
    let mut scene = Scene::new(gpu, &settings, &cast)?;
    if !args.no_reserve {
        scene.renderer.reserve_models(unused.iter().take(count).chain([&cast.model]));
        // Each model's units take a page of their own.
        scene.grid.crowd.reserve(count * UNITS_PER_MODEL.next_multiple_of(256))?;
    }
    let pacer = Pacer::new(scene.submit_frame()?, &scene.gpu);
    scene.renderer.set_upload_budget(u64::from(args.upload_budget) << 20);
    let mut run = Run { scene, pacer, frames: 0, loading_frames: 0, most_upload_bytes: 0 };
    while run.scene.renderer.is_calibrating() {
        run.idle(1)?;
    }
    run.idle(WARM_UP_FRAMES)?;
    run.pacer.end_warm_up();
    (run.frames, run.most_upload_bytes) = (0, 0);

    let mut added: Vec<ModelId> = Vec::new();
    for first in (0..count).step_by(burst) {
        let models = unused.drain(..burst.min(count - first)).zip(first..);
        added.extend(run.frame(|scene| {
            let add = |(model, index)| add(scene, layout, model, index * UNITS_PER_MODEL);
            models.map(add).collect::<Result<Vec<ModelId>>>()
        })?);
        run.wait_for(&added[first..])?;
    }
    for swapped in added.chunks(burst) {
        run.frame(|scene| {
            for &id in swapped {
                unused.push_back(scene.grid.crowd.model(id)?.clone());
                scene
                    .grid
                    .crowd
                    .replace_model(id, unused.pop_front().expect("one was just added"))?;
            }
            Ok(())
        })?;
        run.wait_for(swapped)?;
    }

    let Run { scene, pacer, frames, loading_frames, most_upload_bytes } = run;
    let (frame, cpu) = pacer.finish(&scene.gpu).block_on()?;
    if let Some(path) = &args.screenshot {
        crate::screenshot::save(&scene.gpu, &scene.targets, path)?;
    }
    let held_bytes = scene.renderer.stats().memory.model_bytes;
    let mut report = report(&scene.gpu, &scene.renderer);
    report.text += &format!(
        "added and swapped {count} models of {} in {frames} frames, {loading_frames} of them with one still loading\n\
         frame {:.3} ms (99th percentile {:.3}, worst {:.3}), CPU {:.3} ms (worst {:.3})\n\
         at most {} uploaded in a frame; the models take {}\n",
        bytes_in_words(model_bytes),
        frame.median(),
        frame.p99(),
        frame.worst(),
        cpu.median(),
        cpu.worst(),
        bytes_in_words(most_upload_bytes),
        bytes_in_words(held_bytes),
    );
    Ok(report.with_fields(json!({
        "models": count,
        "reserved": !args.no_reserve,
        "frames": frames,
        "loading_frames": loading_frames,
        "frame_ms_median": frame.median(),
        "frame_ms_p99": frame.p99(),
        "frame_ms_worst": frame.worst(),
        "cpu_ms_median": cpu.median(),
        "cpu_ms_worst": cpu.worst(),
        "bytes_per_model": model_bytes,
        "model_bytes": held_bytes,
        "model_upload_bytes_worst": most_upload_bytes,
    })))
}
