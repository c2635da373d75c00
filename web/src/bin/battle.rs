//! The battle and the benchmark, with no baker.

use std::time::Duration;

use anyhow::{Context, Result};
use js_sys::Map;
use throng::Model;
use throng_app::benchmark::Benchmark;
use throng_demo::{Cast, Demo, Quality};
use throng_web::{files_of, run_on_canvas, screen, to_js};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use web_sys::HtmlCanvasElement;

const MSAA: u32 = 4;
/// A browser does not tell a phone's GPU from a laptop's.
const MOST_SOLDIERS_ON_A_PHONE: usize = 3_000;

fn main() {
    screen::show_panics();
}

/// `models` has the baked files by name. With no `count`, it suits the device.
#[wasm_bindgen(js_name = showBattle)]
pub async fn show_battle(
    canvas: HtmlCanvasElement,
    models: Map,
    is_phone: bool,
    count: Option<usize>,
    seconds: f64,
) -> Result<(), JsError> {
    let models = files_of(&models);
    let load = |name: &str| -> Result<Model> {
        let file = models.iter().find(|(path, _)| path == name);
        Model::from_bytes(&file.context("it is missing")?.1).context(name.to_owned())
    };
    let cast = || {
        let (soldier, sword) = (load("varied-soldier")?, load("sword")?);
        Ok(Cast { soldier, sword, shield: load("shield")?, torch: load("torch")? })
    };
    let start = |gpu: &throng_app::Gpu| {
        let suiting = Quality::suiting(&gpu.adapter.get_info());
        let most = if is_phone { MOST_SOLDIERS_ON_A_PHONE } else { usize::MAX };
        let count = count.unwrap_or(suiting.count.min(most)).max(2);
        Demo::new(gpu, &Quality { count, msaa: MSAA, ..suiting }, seconds.clamp(0.0, 3600.0), cast)
    };
    run_on_canvas(canvas, MSAA, start).await.map_err(to_js)
}

/// Runs `bench all`, and gives its table.
#[wasm_bindgen(js_name = runBenchmark)]
pub async fn run_benchmark(
    soldier: Vec<u8>,
    machine: String,
    width_px: u32,
    height_px: u32,
) -> Result<String, JsError> {
    let soldier = Model::from_bytes(&soldier).map_err(to_js)?;
    let benchmark =
        Benchmark { size_px: [width_px, height_px], count: None, time: Duration::from_secs(1) };
    let announce = |scene: &str| screen::show_progress(&format!("Measuring {scene}"), None);
    let rows = benchmark.run(&soldier, announce).await.map_err(to_js)?;
    Ok(benchmark.table(&machine, &rows))
}
