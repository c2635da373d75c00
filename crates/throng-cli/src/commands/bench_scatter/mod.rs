//! `throng bench scatter`.

mod world;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::value_parser;
use pollster::FutureExt;
use serde_json::{Value, json};
use throng::scatter::PassStats;
use throng_app::bytes_in_words;

use super::timing::{Pacer, Samples};
use crate::output::Report;
use crate::scene::parse_size;
use world::World;

const WARM_UP_FRAMES: u32 = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Generate this many chunks of 4,096 candidates in every frame, with 0 to 2 blades each
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u32).range(1..=4096))]
    chunks: u32,
    /// Instead, stand in an endless meadow that has been streamed in
    #[arg(long, conflicts_with = "chunks")]
    meadow: bool,
    /// Instead, fly over that meadow at 30 metres a second, turning as it goes
    #[arg(long, conflicts_with_all = ["chunks", "meadow"])]
    flight: bool,
    /// The meadow thins from this distance on. Twice the distance shows about three times the blades
    #[arg(long, value_name = "METRES", default_value_t = 30.0, conflicts_with = "chunks")]
    thin_from: f32,
    /// Pack each chunk with an atomic counter instead of a prefix sum
    #[arg(long)]
    append: bool,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    size: [u32; 2],
    /// Samples for each pixel
    #[arg(long, value_name = "N", default_value_t = 1)]
    msaa: u32,
    /// Frames to measure, after the warm-up [default: 120, or 900 for a flight]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Use WebGPU's default limits and no optional feature
    #[arg(long)]
    baseline: bool,
    /// Write the last frame to this file
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
}

#[derive(Default)]
struct Measures {
    frame: Samples,
    cpu: Samples,
    /// The sum of the generating passes, in each frame that had any.
    generate: Option<Samples>,
    /// Each pass's times, and its largest size.
    passes: BTreeMap<&'static str, (Samples, Option<PassStats>)>,
    generated_chunks: usize,
    most_waiting: usize,
    seen_frame: u64,
}

impl Measures {
    fn note_passes(&mut self, world: &World) {
        let stats = world.scatter.stats();
        let field = &stats.fields[0];
        self.generated_chunks += field.generated;
        self.most_waiting = self.most_waiting.max(field.ready + field.dirty);
        // A frame's times come later than its other statistics.
        let timed = stats.passes.iter().filter(|pass| pass.ms.is_some()).map(|pass| pass.frame);
        let newest_frame = timed.fold(self.seen_frame, u64::max);
        let seen_frame = std::mem::replace(&mut self.seen_frame, newest_frame);
        let mut generate_ms = None;
        for pass in stats.passes.into_iter().filter(|pass| pass.frame > seen_frame) {
            let Some(ms) = pass.ms else { continue };
            let (samples, largest) = self.passes.entry(pass.name).or_default();
            samples.push_ms(ms);
            *largest = largest.filter(|other| other.elements > pass.elements).or(Some(pass));
            if pass.name.starts_with("scatter") {
                *generate_ms.get_or_insert(0.0) += ms;
            }
        }
        if let Some(ms) = generate_ms {
            self.generate.get_or_insert_default().push_ms(ms);
        }
        for pass in world.renderer.stats().passes.iter().filter(|pass| pass.name == "draw") {
            self.passes.entry(pass.name).or_default().0.push_ms(pass.ms);
        }
    }
}

fn measure(world: &mut World, frames: u32) -> Result<Measures> {
    let (mut measures, mut pacer) =
        (Measures::default(), Pacer::new(world.submit_frame()?, &world.gpu));
    for step in 0..WARM_UP_FRAMES + frames {
        if step == WARM_UP_FRAMES {
            pacer.end_warm_up();
            measures = Measures { seen_frame: measures.seen_frame, ..Measures::default() };
        }
        let started = Instant::now();
        world.advance()?;
        let submitted = world.submit_frame()?;
        pacer.follow(&world.gpu, started, submitted).block_on()?;
        measures.note_passes(world);
    }
    (measures.frame, measures.cpu) = pacer.finish(&world.gpu).block_on()?;
    Ok(measures)
}

pub fn run(args: &Args) -> Result<Report> {
    let mut world = World::new(args)?;
    let bytes_at_start = world.scatter.stats().gpu_bytes;
    let frames = args.frames.unwrap_or(if args.flight { 900 } else { 120 });
    let Measures { frame, cpu, generate, passes, generated_chunks, most_waiting, .. } =
        measure(&mut world, frames)?;
    if let Some(path) = &args.screenshot {
        crate::screenshot::save(&world.gpu, &world.targets, path)?;
    }
    let (stats, blades_in_view) = (world.scatter.stats(), world.count_blades_in_view()?);
    let field = &stats.fields[0];
    let (blades, triangles) =
        field.views.first().map_or((0, 0), |view| (view.blades, view.triangles));
    // Without timestamps, only the wall clock can tell.
    let generate_ms = match generate {
        None if !args.meadow && !args.flight => Some(world.time_generation(frames)?.median()),
        generate => generate.map(|samples| samples.median()),
    };

    let mut text = format!(
        "{}\n{} chunks shown: {} candidates, {} blades, {} overflowed\n\
         {blades_in_view} blades in view; {blades} drawn, as {triangles} triangles\n\
         frame {:.3} ms (99th percentile {:.3}, worst {:.3}), CPU {:.3} ms\n",
        world.gpu.adapter_name,
        field.shown,
        field.candidates,
        field.accepted - field.overflow,
        field.overflow,
        frame.median(),
        frame.p99(),
        frame.worst(),
        cpu.median()
    );
    text.extend(
        generate_ms
            .map(|ms| format!("{generated_chunks} chunks generated, in {ms:.3} ms a frame\n")),
    );
    for (name, (samples, largest)) in &passes {
        let size = largest.map(|pass| {
            format!(", up to {} elements in {} workgroups", pass.elements, pass.workgroups)
        });
        text += &format!("  {name:16} {:.3} ms{}\n", samples.median(), size.unwrap_or_default());
    }
    text += &format!(
        "{} on the GPU, with a pool of {} chunks\n",
        bytes_in_words(stats.gpu_bytes),
        field.pool
    );
    let pass_json = |(name, (samples, largest)): (&&str, &(Samples, Option<PassStats>))| {
        let (elements, workgroups) = largest.map(|pass| (pass.elements, pass.workgroups)).unzip();
        json!({"name": name, "ms": samples.median(), "ms_worst": samples.worst(), "elements": elements, "workgroups": workgroups})
    };
    let json = json!({
        "adapter": world.gpu.adapter_name,
        "frames": frames,
        "chunks": field.shown,
        "candidates": field.candidates,
        "generated": field.accepted - field.overflow,
        "overflow": field.overflow,
        "generate_ms": generate_ms,
        "generated_chunks": generated_chunks,
        "waiting_chunks_worst": most_waiting,
        "held_back_chunks": field.held_back,
        "blades_in_view": blades_in_view,
        "blades_drawn": blades,
        "triangles": triangles,
        "frame_ms_median": frame.median(),
        "frame_ms_p99": frame.p99(),
        "frame_ms_worst": frame.worst(),
        "worst_over_median": frame.worst() / frame.median(),
        "cpu_ms_median": cpu.median(),
        "cpu_ms_worst": cpu.worst(),
        "gpu_bytes_at_start": bytes_at_start,
        "gpu_bytes": stats.gpu_bytes,
        "passes": passes.iter().map(pass_json).collect::<Value>(),
    });
    Ok(Report { text, json })
}
