//! `throng bench sim`.

use std::time::Instant;

use anyhow::Result;
use serde_json::json;
use throng::glam::Vec3;
use throng::{Crowd, Play, Ray, Spawn, UnitId};
use throng_app::bytes_in_words;
use throng_app::scene::Layout;

use super::timing::{STEP_SECONDS, Samples, peak_rss_mb};
use crate::output::Report;
use crate::source::Source;

/// Long enough for the first fades to end, and for as many to end as to start.
const WARM_UP_TICKS: u32 = 60;
const FADE_SECONDS: f32 = 0.25;
/// One unit in this many starts a fade each tick.
const FADE_ONE_IN: usize = 100;
/// The first few wait for new memory, and give the worst times. The median is that of a rollback loop.
const SAVES: usize = 21;
const PICKS: usize = 100;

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

    let peak_rss_mb = peak_rss_mb();
    let (save_bytes, saves) = time_saves(&mut crowd)?;
    let [[save_ms, worst_save_ms], [restore_ms, worst_restore_ms]] =
        saves.map(|it| [it.median(), it.worst()]);
    let [pick_ms, pick_after_moves_ms] = time_picks(&mut crowd, &units)?;
    let text = format!(
        "{} units, {} fading: {:.4} ms a tick (99th percentile {:.4}), {events} events in {} ticks\n\
         {} saved in {save_ms:.2} ms and restored in {restore_ms:.2} ms (at worst {worst_save_ms:.2} and {worst_restore_ms:.2})\n\
         {pick_ms:.4} ms a pick, and {pick_after_moves_ms:.4} ms for the first after every unit has moved",
        args.count,
        crowd.fading_count(),
        times.median(),
        times.p99(),
        args.ticks,
        bytes_in_words(save_bytes as u64)
    );
    let json = json!({
        "units": args.count,
        "ticks": args.ticks,
        "tick_ms_median": times.median(),
        "tick_ms_p99": times.p99(),
        "events": events,
        "fading": crowd.fading_count(),
        "peak_rss_mb": peak_rss_mb,
        "save_bytes": save_bytes,
        "save_ms_median": save_ms,
        "restore_ms_median": restore_ms,
        "save_ms_worst": worst_save_ms,
        "restore_ms_worst": worst_restore_ms,
        "pick_ms_median": pick_ms,
        "pick_after_moves_ms_median": pick_after_moves_ms,
    });
    Ok(Report { text, json })
}

fn timed<T>(samples: &mut Samples, work: impl FnOnce() -> T) -> T {
    let (started, result) = (Instant::now(), std::hint::black_box(work()));
    samples.push(started.elapsed());
    result
}

/// A save's bytes, and the times to make it and to restore it.
fn time_saves(crowd: &mut Crowd) -> Result<(usize, [Samples; 2])> {
    let (mut len, [mut saving, mut restoring]) = (0, <[Samples; 2]>::default());
    for _ in 0..SAVES {
        let bytes = timed(&mut saving, || crowd.save());
        timed(&mut restoring, || crowd.restore(&bytes))?;
        len = bytes.len();
    }
    Ok((len, [saving, restoring]))
}

/// The milliseconds for a click from above: in a crowd that stands, and in one that has just moved.
fn time_picks(crowd: &mut Crowd, units: &[UnitId]) -> Result<[f64; 2]> {
    let [mut standing, mut moved] = <[Samples; 2]>::default();
    for index in 0..PICKS {
        let has_moved = index % 20 == 0;
        for mut chunk in crowd.transform_chunks().into_iter().filter(|_| has_moved) {
            chunk.update(|_, transform| transform.position.x += 0.1)?;
        }
        let aimed = units.get(index * units.len() / PICKS).map(|&unit| crowd.transform(unit));
        let target = aimed.transpose()?.unwrap_or_default().position + Vec3::Y;
        let from_target = Vec3::new(10.0, 30.0, 40.0);
        let ray = Ray::new(target + from_target, -from_target);
        timed(if has_moved { &mut moved } else { &mut standing }, || crowd.pick(ray, u32::MAX));
    }
    Ok([standing.median(), moved.median()])
}
