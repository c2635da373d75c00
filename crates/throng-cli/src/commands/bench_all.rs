//! `throng bench all`.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use throng::Model;
use throng_app::scene::{Cast, SLOW_FRAME_MS, SUITE_COUNTS, Scene, SuiteScene, suite};

use super::frames::{settle, step};
use crate::output::{Report, note};
use crate::scene::parse_size;
use crate::source::{Source, not_negative};

/// Statistics lag behind the frames.
const FEWEST_FRAMES: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    size: [u32; 2],
    /// Units in a scene, to compare two devices [default: the power of ten that suits this one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(100..))]
    count: Option<u32>,
    /// How long to measure each scene
    #[arg(long, value_name = "S", default_value_t = 1.0, value_parser = not_negative)]
    seconds: f32,
}

struct Row {
    adapter: String,
    line: String,
    json: Value,
    frame_ms: f64,
}

pub fn run(args: &Args) -> Result<Report> {
    let soldier = Source::new("builtin:soldier").load()?;
    let time = Duration::try_from_secs_f32(args.seconds).context("--seconds is too large")?;
    let measure = |scene: &SuiteScene| {
        note(&format!("{}: {} units", scene.name, scene.settings.count));
        measure(scene, &soldier, time).with_context(|| format!("in the scene \"{}\"", scene.name))
    };
    let given = args.count.map(|count| [count as usize]);
    let counts = given.as_ref().map_or(&SUITE_COUNTS[..], |given| given);
    let (mut count, mut rows) = (0, Vec::new());
    for &next in counts {
        (count, rows) = (next, vec![measure(&suite(next, args.size)[0])?]);
        if rows[0].frame_ms >= SLOW_FRAME_MS {
            break;
        }
    }
    for scene in &suite(count, args.size)[1..] {
        rows.push(measure(scene)?);
    }

    let ([width, height], adapter) = (args.size, &rows[0].adapter);
    let (version, os) = (env!("CARGO_PKG_VERSION"), std::env::consts::OS);
    let heads = ["Units", "Triangles", "By compute", "Frame, ms", "99%, ms", "CPU, ms"];
    let mut text = format!("Throng {version} on {adapter}, {os}, {width}x{height}\n\n");
    text += &line("Scene", heads.map(String::from));
    text += &line(&"-".repeat(NAME_WIDTH), heads.map(|_| "-".repeat(CELL_WIDTH)));
    text.extend(rows.iter().map(|row| row.line.as_str()));
    let scenes: Vec<&Value> = rows.iter().map(|row| &row.json).collect();
    let json = json!({"version": version, "adapter": adapter, "os": os, "size": args.size, "scenes": scenes});
    Ok(Report { text, json })
}

const NAME_WIDTH: usize = 34;
const CELL_WIDTH: usize = 10;

/// A row of a table that reads well as text and as Markdown.
fn line(name: &str, cells: [String; 6]) -> String {
    let cells = cells.map(|cell| format!(" {cell:>CELL_WIDTH$} |")).concat();
    format!("| {name:NAME_WIDTH$} |{cells}\n")
}

fn measure(of: &SuiteScene, model: &Model, time: Duration) -> Result<Row> {
    let clips = (0..model.clips().len()).collect();
    let cast = Cast { model: model.clone(), clips, carried: Vec::new() };
    let mut scene = Scene::new(crate::gpu::open(of.baseline)?, &of.settings, &cast)?;
    let mut pacer = settle(&mut scene)?;
    for time in [time / 4, time] {
        pacer.end_warm_up();
        let (started, mut frames) = (Instant::now(), 0);
        while frames < FEWEST_FRAMES || started.elapsed() < time {
            step(&mut scene, &mut pacer)?;
            frames += 1;
        }
    }
    let (frame, cpu) = pacer.finish(&scene.gpu)?;
    let stats = scene.renderer.stats();
    let triangles: u64 = stats.views.iter().map(|view| view.triangles).sum();
    let by_compute: usize = stats.views.iter().map(|view| view.compute_units).sum();
    let ms = |ms: f64| format!("{ms:.2}");
    let cells = [
        of.settings.count.to_string(),
        triangles.to_string(),
        format!("{}%", 100 * by_compute / stats.units.visible.max(1)),
        ms(frame.median()),
        ms(frame.p99()),
        ms(cpu.median()),
    ];
    Ok(Row {
        adapter: scene.gpu.adapter_name.clone(),
        line: line(of.name, cells),
        json: json!({
            "name": of.name,
            "units": of.settings.count,
            "visible": stats.units.visible,
            "triangles": triangles,
            "compute_units": by_compute,
            "frame_ms_median": frame.median(),
            "frame_ms_p99": frame.p99(),
            "cpu_ms_median": cpu.median(),
        }),
        frame_ms: frame.median(),
    })
}
