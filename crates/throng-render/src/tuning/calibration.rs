//! Measures both rasterisers on the device at hand, one small offscreen trial a frame.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};

use throng_gpu::internal::{Recorder, Timer};

use super::probe_model::TRIANGLES;
use super::stage::{Stage, TARGET_PX, Workload};
use crate::api::Result;
use crate::context::Context;
use crate::material::Material;
use crate::views::{Costs, Work};

/// The least of several runs is kept: the first pays for compiling, and any may be interrupted.
const ROUNDS: usize = 3;
/// A workload grows until the hardware takes about this long. A smaller one would leave most of a large GPU
/// idle, and time how long one thread takes rather than how many it can run.
const WANTED_NS: f32 = 1.2e6;
/// Or until compute takes this long.
const LONGEST_NS: f32 = 3.0 * WANTED_NS;
const MAX_GROWTH: u32 = 32;
const MAX_GROWING_ROUNDS: usize = 2;

/// As they start. Two of next to nothing give the overhead. The third is about two units deep, so
/// that shading counts. Then comes a deep one for each of [`Costs::EDGES_PX`] but the last.
const WORKLOADS: [Workload; 6] = [
    Workload { units: 1, edge_px: 1.0, view_px: 64 },
    Workload { units: 1, edge_px: 1.0, view_px: TARGET_PX },
    Workload { units: 256, edge_px: Costs::EDGES_PX[SHALLOW_EDGE], view_px: TARGET_PX },
    Workload { units: 1024, edge_px: Costs::EDGES_PX[0], view_px: TARGET_PX / 2 },
    Workload { units: 512, edge_px: Costs::EDGES_PX[1], view_px: TARGET_PX / 2 },
    Workload { units: 64, edge_px: Costs::EDGES_PX[2], view_px: TARGET_PX / 2 },
];
/// A CPU would take a second for each, so it starts with views this many times narrower, as deep.
const CPU_SHRINK: u32 = 4;
/// Its cores are shared and its times vary by milliseconds, so its trials grow this many times longer.
const CPU_PATIENCE: f32 = 50.0;
/// It shades a tile with one covered pixel nearly as slowly as a full one, so a thin crowd costs about
/// this many times what an empty view does for each pixel.
const CPU_THIN_CROWD: f32 = 2.5;
const SHALLOW: usize = 2;
const SHALLOW_EDGE: usize = 2;
const FIRST_DEEP: usize = 3;
/// How many times deeper than that a crowd may stand. The hardware shades each layer, and compute one.
const CROWD_DEPTH: f32 = 3.0;
/// Each workload by hardware, then by compute.
const TRIALS: usize = 2 * WORKLOADS.len();

/// A trial, and what it took: for ever, if it lacks a timestamp.
type TrialNs = (usize, f32);

pub(crate) struct Calibration {
    stage: Stage,
    workloads: [Workload; WORKLOADS.len()],
    timer: Timer,
    is_cpu: bool,
    /// Trials of this round.
    started: usize,
    finished: usize,
    rounds: usize,
    /// Rounds since a workload last grew.
    steady_rounds: usize,
    least_ns: [f32; TRIALS],
    results: (Sender<TrialNs>, Mutex<Receiver<TrialNs>>),
}

impl Calibration {
    pub fn new(context: &Context, builtin: &Material, work: Work) -> Self {
        let (sender, receiver) = channel();

        let is_cpu = context.device().adapter_info().device_type == wgpu::DeviceType::Cpu;
        let shrink = if is_cpu { CPU_SHRINK } else { 1 };
        let workloads = WORKLOADS.map(|it| Workload {
            units: it.units.div_ceil(shrink * shrink),
            view_px: it.view_px / shrink,
            ..it
        });
        let mut stage = Stage::new(context, builtin, work, TARGET_PX / shrink);
        for (layer, workload) in workloads.iter().enumerate() {
            stage.spawn(layer, workload, 0);
        }
        Self {
            stage,
            workloads,
            timer: Timer::new(context.device()),
            is_cpu,
            started: 0,
            finished: 0,
            rounds: 0,
            steady_rounds: 0,
            least_ns: [f32::INFINITY; TRIALS],
            results: (sender, receiver.into()),
        }
    }

    pub fn work(&self) -> Work {
        self.stage.work
    }

    pub fn is_done(&self) -> bool {
        self.steady_rounds == ROUNDS
    }

    /// Once it is done. None if the timestamps were of no use.
    pub fn costs(&self) -> Option<Costs> {
        let pixels = self.workloads.map(|it| self.stage.side_px(&it).pow(2) as f32);
        let units = self.workloads.map(|it| it.units);
        let shades = self.work() != Work::Shadow;
        let mut costs = costs(&self.least_ns, &units, &pixels, shades)?;
        if self.is_cpu && shades {
            costs.overhead_ns_per_px *= CPU_THIN_CROWD;
        }
        Some(costs)
    }

    /// Takes in the results that have come, and records the next trial if any is left.
    pub fn step(&mut self, recorder: &mut Recorder<'_>, context: &Context) -> Result<()> {
        self.timer.resolve(recorder.device, recorder.queue, recorder.encoder);
        for (trial, ns) in self.results.1.get_mut().into_iter().flat_map(|it| it.try_iter()) {
            self.least_ns[trial] = self.least_ns[trial].min(ns);
            self.finished += 1;
        }
        if self.finished == TRIALS {
            self.end_round();
        }
        if self.started < TRIALS && !self.is_done() {
            // Some drivers compile in the first trial, so it must not be one that others are set against.
            self.run_trial(recorder, context, (2 * SHALLOW + self.started) % TRIALS)?;
            self.started += 1;
        }
        Ok(())
    }

    fn end_round(&mut self) {
        (self.started, self.finished) = (0, 0);
        self.rounds += 1;
        self.steady_rounds += 1;
        if self.rounds > MAX_GROWING_ROUNDS {
            return;
        }
        let patience = if self.is_cpu { CPU_PATIENCE } else { 1.0 };
        for (layer, workload) in self.workloads.iter_mut().enumerate().skip(FIRST_DEEP) {
            let trials = 2 * layer..2 * layer + 2;
            let [hardware_ns, compute_ns] = [0, 1]
                .map(|path| (self.least_ns[trials.start + path] - self.least_ns[path]).max(1.0));
            let growth = patience * (WANTED_NS / hardware_ns).min(LONGEST_NS / compute_ns);
            if growth > 1.5 && workload.units < WORKLOADS[layer].units * MAX_GROWTH {
                let units = ((workload.units as f32 * growth) as u32)
                    .min(WORKLOADS[layer].units * MAX_GROWTH);
                let first = std::mem::replace(&mut workload.units, units);
                self.stage.spawn(layer, workload, first);
                self.least_ns[trials].fill(f32::INFINITY);
                self.steady_rounds = 0;
            }
        }
    }

    fn run_trial(
        &mut self,
        host: &mut Recorder<'_>,
        context: &Context,
        trial: usize,
    ) -> Result<()> {
        let recorder = &mut Recorder { timer: &mut self.timer, ..host.reborrow() };
        let (layer, costs) = (trial / 2, [Costs::NEVER, Costs::ALWAYS][trial % 2]);
        self.stage.draw(recorder, context, (layer, &self.workloads[layer]), costs)?;
        let sender = self.results.0.clone();
        recorder.timer.close_with(recorder.encoder, move |times| {
            // The shallow workload is too small to fill a GPU with rasterising, so it times the rest.
            let counts = |name: &str| {
                !["animate", "cull"].contains(&name) && (layer != SHALLOW || name != "raster")
            };
            let drawing = times.passes.iter().filter(|it| counts(it.name));
            let ms: f64 =
                if times.has_gaps { f64::INFINITY } else { drawing.map(|it| it.ms).sum() };
            // The renderer may be gone by now.
            sender.send((trial, (ms * 1e6) as f32)).ok();
        });
        Ok(())
    }
}

fn costs(
    least_ns: &[f32; TRIALS],
    units: &[u32; WORKLOADS.len()],
    pixels: &[f32; WORKLOADS.len()],
    shades: bool,
) -> Option<Costs> {
    // Some browsers round every timestamp so coarsely that nothing here takes any time.
    if least_ns[2 * SHALLOW..].contains(&0.0) || least_ns.contains(&f32::INFINITY) {
        return None;
    }
    let extra_ns = |workload: usize| least_ns[2 * workload + 1] - least_ns[2 * workload];
    let overhead_ns_per_px = (extra_ns(1) - extra_ns(0)) / (pixels[1] - pixels[0]);
    let overhead_ns = extra_ns(0) - overhead_ns_per_px * pixels[0];
    let saving_ns = |workload: usize| {
        let empty_ns = overhead_ns + overhead_ns_per_px * pixels[workload];
        (empty_ns - extra_ns(workload)) / (units[workload] * TRIANGLES) as f32
    };
    // A deep pile hides nearly all of its pixels from shading. What that leaves out goes with area.
    let triangle_ns = |workload: usize, path: usize| {
        (least_ns[2 * workload + path] - least_ns[2 + path]) / (units[workload] * TRIANGLES) as f32
    };
    let by_area_ns = if shades {
        let hardware_ns = triangle_ns(SHALLOW, 0) - triangle_ns(FIRST_DEEP + SHALLOW_EDGE, 0);
        hardware_ns - triangle_ns(SHALLOW, 1) / CROWD_DEPTH
    } else {
        0.0
    };
    // Where clearing is the dearer fixed cost, the hardware is spared it only if it draws nothing.
    let clear_ns = (-overhead_ns_per_px).max(0.0) / CROWD_DEPTH;
    let area = |size: usize| (Costs::EDGES_PX[size] / Costs::EDGES_PX[SHALLOW_EDGE]).powi(2);
    let [small, middle, large] =
        [0, 1, 2].map(|size| saving_ns(FIRST_DEEP + size) + by_area_ns * area(size));
    // A few huge triangles keep a whole GPU waiting, so the gain ends by an edge of 32 pixels.
    let huge = (large + (large - middle) * area(3)).min(-4.0 * large.abs());
    let mut saving_ns = [small, middle, large, huge];
    for (saving, edge_px) in saving_ns.iter_mut().zip(Costs::EDGES_PX) {
        *saving += clear_ns * edge_px * edge_px / 2.0;
    }
    Some(Costs { saving_ns, overhead_ns, overhead_ns_per_px })
}

#[test]
fn costs_recover_the_figures_that_the_times_were_made_from() {
    let (units, pixels) =
        (WORKLOADS.map(|it| it.units), WORKLOADS.map(|it| it.view_px.pow(2) as f32));
    // For each triangle, by hardware and by compute. Shading costs either 6.
    let triangle_ns = [[0.0; 2], [0.0; 2], [11.0, 6.0], [0.8, 0.2], [1.25, 1.0], [5.0, 8.0]];
    let mut times = std::array::from_fn(|trial| {
        let (at, path) = (trial / 2, trial % 2);
        let overhead = (20e3 + 0.2 * pixels[at]) * path as f32;
        200e3 + overhead + triangle_ns[at][path] * (units[at] * TRIANGLES) as f32
    });
    for (shades, expected) in [(false, [0.6, 0.25, -3.0, -55.0]), (true, [0.6156, 0.5, 1.0, -4.0])]
    {
        let found = costs(&times, &units, &pixels, shades).unwrap();
        assert!(glam::Vec4::from(found.saving_ns).abs_diff_eq(expected.into(), 2e-2), "{found:?}");
        assert!((found.view_overhead_ns(2_000_000) / 420e3 - 1.0).abs() < 0.01);
    }
    assert_eq!(costs(&[0.0; TRIALS], &units, &pixels, true), None);
    times[1] = f32::INFINITY;
    assert_eq!(costs(&times, &units, &pixels, true), None);
}
