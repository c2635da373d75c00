//! `bench all`: times a fixed set of scenes, scaled to the device.

mod suite;

use std::time::Duration;

use anyhow::{Context, Result};
use throng::Model;
use web_time::Instant;

use crate::scene::{Cast, Scene};
use crate::{Gpu, Pacer, STEP_SECONDS, Samples};
use suite::{SLOW_FRAME_MS, SUITE_COUNTS, SuiteScene, suite};

/// Statistics lag behind the frames.
const FEWEST_FRAMES: usize = 4;
const NAME_WIDTH: usize = 34;
const CELL_WIDTH: usize = 10;

pub struct Benchmark {
    pub size_px: [u32; 2],
    /// Units in a scene, or none for the power of ten that suits the device.
    pub count: Option<usize>,
    /// How long to measure each scene.
    pub time: Duration,
}

/// What one scene drew, and how long that took.
pub struct Row {
    pub name: &'static str,
    pub adapter: String,
    pub units: usize,
    pub visible: usize,
    pub compute_units: usize,
    pub triangles: u64,
    pub frame: Samples,
    pub cpu: Samples,
}

impl Benchmark {
    /// `announce` is given a line about each scene as it starts.
    pub async fn run(&self, soldier: &Model, announce: impl Fn(&str)) -> Result<Vec<Row>> {
        let measure = async |scene: &SuiteScene| {
            announce(&format!("{}: {} units", scene.name, scene.settings.count));
            let row = self.measure(scene, soldier).await;
            row.with_context(|| format!("in the scene \"{}\"", scene.name))
        };
        let counts = self.count.as_ref().map_or(&SUITE_COUNTS[..], std::slice::from_ref);
        let mut rows = Vec::new();
        for &count in counts {
            rows = vec![measure(&suite(count, self.size_px)[0]).await?];
            if rows[0].frame.median() >= SLOW_FRAME_MS {
                break;
            }
        }
        for scene in &suite(rows[0].units, self.size_px)[1..] {
            rows.push(measure(scene).await?);
        }
        Ok(rows)
    }

    async fn measure(&self, of: &SuiteScene, model: &Model) -> Result<Row> {
        let clips = (0..model.clips().len()).collect();
        let cast = Cast { model: model.clone(), clips, carried: Vec::new() };
        let gpu = Gpu::open(&Gpu::instance(), None, of.baseline).await?;
        let mut scene = Scene::new(gpu, &of.settings, &cast)?;
        let mut pacer = Pacer::new(scene.submit_frame()?, &scene.gpu);
        while scene.renderer.is_calibrating() {
            step(&mut scene, &mut pacer).await?;
        }
        for time in [self.time / 4, self.time] {
            pacer.end_warm_up();
            let (started, mut frames) = (Instant::now(), 0);
            while frames < FEWEST_FRAMES || started.elapsed() < time {
                step(&mut scene, &mut pacer).await?;
                frames += 1;
            }
        }
        let (frame, cpu) = pacer.finish(&scene.gpu).await?;
        let stats = scene.renderer.stats();
        // A browser would hold its memory until the next garbage collection.
        scene.gpu.device.destroy();
        Ok(Row {
            name: of.name,
            adapter: scene.gpu.adapter_name,
            units: of.settings.count,
            visible: stats.units.visible,
            compute_units: stats.views.iter().map(|view| view.compute_units).sum(),
            triangles: stats.views.iter().map(|view| view.triangles).sum(),
            frame,
            cpu,
        })
    }

    /// A table that reads well as text and as Markdown.
    pub fn table(&self, machine: &str, rows: &[Row]) -> String {
        let line = |name: &str, cells: [String; 6]| {
            let cells = cells.map(|cell| format!(" {cell:>CELL_WIDTH$} |")).concat();
            format!("| {name:NAME_WIDTH$} |{cells}\n")
        };
        let (version, [width, height]) = (env!("CARGO_PKG_VERSION"), self.size_px);
        let heads = ["Units", "Triangles", "By compute", "Frame, ms", "99%, ms", "CPU, ms"];
        let mut text = format!("Throng {version} on {machine}, {width}x{height}\n\n");
        text += &line("Scene", heads.map(String::from));
        text += &line(&"-".repeat(NAME_WIDTH), heads.map(|_| "-".repeat(CELL_WIDTH)));
        text.extend(rows.iter().map(|row| line(row.name, row.cells())));
        text
    }
}

impl Row {
    fn cells(&self) -> [String; 6] {
        let ms = |ms: f64| format!("{ms:.2}");
        [
            self.units.to_string(),
            self.triangles.to_string(),
            format!("{}%", 100 * self.compute_units / self.visible.max(1)),
            ms(self.frame.median()),
            ms(self.frame.p99()),
            ms(self.cpu.median()),
        ]
    }
}

async fn step(scene: &mut Scene, pacer: &mut Pacer) -> Result<()> {
    let started = Instant::now();
    scene.grid.advance(STEP_SECONDS)?;
    let submitted = scene.submit_frame()?;
    pacer.follow(&scene.gpu, started, submitted).await
}
