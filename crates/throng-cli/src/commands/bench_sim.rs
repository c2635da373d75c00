//! `throng bench sim`.

use std::time::Instant;

use anyhow::Result;
use serde_json::json;
use throng::{Crowd, Play, Spawn};
use throng_app::scene::Layout;

use super::timing::{STEP_SECONDS, Samples, peak_rss_mb};
use crate::output::Report;
use crate::source::Source;

/// Long enough for the first fades to end, and for as many to end as to start.
const WARM_UP_TICKS: u32 = 60;
const FADE_SECONDS: f32 = 0.25;
/// One unit in this many starts a fade each tick.
const FADE_ONE_IN: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// Units
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    count: usize,
    /// Walk and run with footstep events, while 1% of the units start a fade each tick
    #[arg(long)]
    busy: bool,
    /// Ticks to measure, after the warm-up
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    ticks: u32,
}

pub fn run(args: &Args) -> Result<Report> {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(Source::new("builtin:soldier").load()?);
    let gaits = [crowd.clip(soldier, "walk")?, crowd.clip(soldier, "run")?];
    let first_clip = if args.busy { gaits[0] } else { crowd.clip(soldier, "idle")? };
    let layout = Layout { side: args.count.isqrt() + 1, spacing: 2.0, scale: 1.0 };
    let spawns = (0..args.count).map(|index| {
        Spawn::new(layout.transform(index)).play(Play::new(first_clip).start(Layout::phase(index)))
    });
    let units = crowd.spawn_many(soldier, spawns)?;

    let (mut times, mut events) = (Samples::default(), 0);
    for tick in 0..WARM_UP_TICKS.saturating_add(args.ticks) {
        let started = Instant::now();
        if args.busy {
            let (round, first) = (tick as usize / FADE_ONE_IN, tick as usize % FADE_ONE_IN);
            for (index, &unit) in units.iter().enumerate().skip(first).step_by(FADE_ONE_IN) {
                crowd.crossfade(
                    unit,
                    Play::new(gaits[(round + 1) % 2]).start(Layout::phase(index)),
                    FADE_SECONDS,
                )?;
            }
        }
        crowd.advance(STEP_SECONDS)?;
        let footsteps = crowd.events().filter(|event| event.name() == "footstep").count();
        if tick >= WARM_UP_TICKS {
            times.push(started.elapsed());
            events += footsteps;
        }
    }

    let text = format!(
        "{} units, {} fading: {:.4} ms a tick (99th percentile {:.4}), {events} events in {} ticks",
        args.count,
        crowd.fading_count(),
        times.median(),
        times.p99(),
        args.ticks
    );
    let json = json!({
        "units": args.count,
        "ticks": args.ticks,
        "tick_ms_median": times.median(),
        "tick_ms_p99": times.p99(),
        "events": events,
        "fading": crowd.fading_count(),
        "peak_rss_mb": peak_rss_mb(),
    });
    Ok(Report { text, json })
}
