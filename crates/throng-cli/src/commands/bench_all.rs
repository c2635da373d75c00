//! `throng bench all`.

use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use throng_app::benchmark::{Benchmark, Row};

use crate::output::{Report, note};
use crate::scene::parse_size;
use crate::source::{Source, not_negative};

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

pub fn run(args: &Args) -> Result<Report> {
    let soldier = Source::new("builtin:soldier").load()?;
    let benchmark = Benchmark {
        size_px: args.size,
        count: args.count.map(|count| count as usize),
        time: Duration::try_from_secs_f32(args.seconds).context("--seconds is too large")?,
    };
    let rows = pollster::block_on(benchmark.run(&soldier, note))?;
    let (version, adapter, os) =
        (env!("CARGO_PKG_VERSION"), &rows[0].adapter, std::env::consts::OS);
    let scenes: Value = rows.iter().map(row_json).collect();
    let json = json!({"version": version, "adapter": adapter, "os": os, "size": args.size, "scenes": scenes});
    Ok(Report { text: benchmark.table(&format!("{adapter}, {os}"), &rows), json })
}

fn row_json(row: &Row) -> Value {
    json!({
        "name": row.name,
        "units": row.units,
        "visible": row.visible,
        "triangles": row.triangles,
        "compute_units": row.compute_units,
        "frame_ms_median": row.frame.median(),
        "frame_ms_p99": row.frame.p99(),
        "cpu_ms_median": row.cpu.median(),
    })
}
