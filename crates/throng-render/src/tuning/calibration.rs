//! Measures both rasterisers on the device at hand, one small offscreen trial a frame.

use std::sync::mpsc::{Receiver, Sender, channel};

use glam::camera::rh::proj::directx::orthographic;
use glam::{Mat4, Quat, Vec3};
use throng_crowd::{Crowd, ModelId, Transform};
use throng_gpu::internal::{Recorder, Timer, create_target};
use throng_gpu::{DepthMode, View, ViewId};

use super::probe_model::{EDGE, TRIANGLES, probe_model};
use crate::api::{Raster, Result, Show};
use crate::context::Context;
use crate::frame::Scene;
use crate::material::Material;
use crate::views::{Costs, FrameSettings, Lightings, check_views};

const TARGET_PX: u32 = 512;
const SMALL_VIEW_PX: u32 = 64;
/// The least of several runs is kept: the first pays for compiling, and any may be interrupted.
const ROUNDS: usize = 3;
/// A workload grows until it takes about this long. A smaller one would leave most of a large GPU
/// idle, and time how long one thread takes rather than how many it can run.
const WANTED_NS: f32 = 1.2e6;
const MAX_GROWTH: u32 = 32;
const MAX_GROWING_ROUNDS: usize = 2;

#[derive(Clone, Copy)]
struct Workload {
    units: u32,
    edge_px: f32,
    view_px: u32,
}

/// As they start. Two of next to nothing for the overhead, then one for each of [`Costs::EDGES_PX`].
const WORKLOADS: [Workload; 6] = [
    Workload { units: 1, edge_px: 1.0, view_px: SMALL_VIEW_PX },
    Workload { units: 1, edge_px: 1.0, view_px: TARGET_PX },
    Workload { units: 1024, edge_px: Costs::EDGES_PX[0], view_px: TARGET_PX },
    Workload { units: 512, edge_px: Costs::EDGES_PX[1], view_px: TARGET_PX },
    Workload { units: 64, edge_px: Costs::EDGES_PX[2], view_px: TARGET_PX },
    Workload { units: 8, edge_px: Costs::EDGES_PX[3], view_px: TARGET_PX },
];
/// Each workload by hardware, then by compute.
const TRIALS: usize = 2 * WORKLOADS.len();

/// A trial, and what it took: for ever, if it lacks a timestamp.
type TrialNs = (usize, f32);

pub(crate) struct Calibration {
    scene: Scene,
    crowd: Crowd,
    model: ModelId,
    /// Units spawned for each workload.
    units: [u32; WORKLOADS.len()],
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
    timer: Timer,
    /// Trials of this round.
    started: usize,
    finished: usize,
    rounds: usize,
    /// Rounds since a workload last grew.
    steady_rounds: usize,
    least_ns: [f32; TRIALS],
    results: (Sender<TrialNs>, std::sync::Mutex<Receiver<TrialNs>>),
}

impl Calibration {
    pub fn new(context: &Context, builtin: &Material) -> Self {
        let device = context.device();
        let target = |label: &str, format: wgpu::TextureFormat| {
            create_target(
                device,
                label,
                [TARGET_PX; 2],
                format,
                wgpu::TextureUsages::RENDER_ATTACHMENT,
            )
        };
        let (sender, receiver) = channel();
        let mut crowd = Crowd::new();
        let mut calibration = Self {
            scene: Scene::new(context, builtin),
            model: crowd.add_model(probe_model()),
            crowd,
            units: [0; _],
            rounds: 0,
            steady_rounds: 0,
            color: target("Calibration::color", context.options.color_format),
            depth: target("Calibration::depth", context.options.depth_format),
            timer: Timer::new(device),
            started: 0,
            finished: 0,
            least_ns: [f32::INFINITY; TRIALS],
            results: (sender, receiver.into()),
        };
        for (index, workload) in WORKLOADS.iter().enumerate() {
            calibration.grow(index, workload.units);
        }
        calibration
    }

    /// Records the next trial, if any is left, and gives the costs once all results are in.
    pub fn step(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context,
    ) -> Result<Option<Costs>> {
        self.timer.resolve(recorder.device, recorder.queue, recorder.encoder);
        for (trial, ns) in
            self.results.1.get_mut().into_iter().flat_map(|receiver| receiver.try_iter())
        {
            self.least_ns[trial] = self.least_ns[trial].min(ns);
            self.finished += 1;
        }
        if self.finished == TRIALS {
            self.end_round();
            if self.steady_rounds == ROUNDS {
                return Ok(Some(costs(&self.least_ns, &self.units)));
            }
        }
        if self.started < TRIALS {
            self.run_trial(recorder, context, self.started)?;
            self.started += 1;
        }
        Ok(None)
    }

    fn end_round(&mut self) {
        (self.started, self.finished) = (0, 0);
        self.rounds += 1;
        self.steady_rounds += 1;
        if self.rounds > MAX_GROWING_ROUNDS {
            return;
        }
        for (workload, start) in WORKLOADS.iter().enumerate().skip(2) {
            let trials = 2 * workload..2 * workload + 2;
            let slower_ns = self.least_ns[trials.start].max(self.least_ns[trials.start + 1]);
            if slower_ns > 0.0 && slower_ns < WANTED_NS / 2.0 {
                let growth = WANTED_NS / (slower_ns - self.least_ns[2]).max(slower_ns / 4.0);
                let units = (self.units[workload] as f32 * growth) as u32;
                self.grow(workload, units.min(start.units * MAX_GROWTH));
                self.least_ns[trials].fill(f32::INFINITY);
                self.steady_rounds = 0;
            }
        }
    }

    /// Each workload's units are on a layer of their own, spread evenly over a view of one pixel
    /// a world unit.
    fn grow(&mut self, layer: usize, units: u32) {
        let workload = WORKLOADS[layer];
        for index in std::mem::replace(&mut self.units[layer], units)..units {
            let [x, y, z] = [0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9]
                .map(|step: f64| (f64::from(index) * step + 0.5).fract() as f32 - 0.5);
            let transform =
                Transform::from_position(Vec3::new(x, y, z) * 0.8 * workload.view_px as f32)
                    .with_rotation(Quat::from_rotation_z(index as f32))
                    .with_scale(workload.edge_px / EDGE);
            let unit = self.crowd.spawn(self.model, transform);
            unit.and_then(|unit| self.crowd.set_view_layers(unit, 1 << layer))
                .expect("the units are valid");
        }
    }

    fn run_trial(
        &mut self,
        host: &mut Recorder<'_>,
        context: &Context,
        trial: usize,
    ) -> Result<()> {
        let recorder = &mut Recorder {
            encoder: host.encoder,
            uploader: host.uploader,
            timer: &mut self.timer,
            ..*host
        };
        let view_px = WORKLOADS[trial / 2].view_px;
        let (half, depth) = (view_px as f32 / 2.0, 4.0 * TARGET_PX as f32);
        let (near, far) = if context.options.depth_mode == DepthMode::Standard {
            (-depth, depth)
        } else {
            (depth, -depth)
        };
        let view = View::new(
            ViewId(0),
            Mat4::IDENTITY,
            orthographic(-half, half, -half, half, near, far),
            [view_px; 2],
        )
        .layers(1 << (trial / 2))
        .sample_count(1);
        let costs = [Costs::NEVER, Costs::ALWAYS][trial % 2];
        let settings = FrameSettings { show: Show::Lit, raster: Raster::Auto, costs };
        let cameras = check_views(context, &Lightings::default(), &[], &[view])?;
        self.scene.upload(recorder, &self.crowd)?;
        self.scene.prepare(recorder, context, cameras, &settings)?;

        let clear = wgpu::LoadOp::Clear(context.options.depth_mode.clear_value());
        let mut pass = recorder.render_pass("calibration", Some(&self.color), &self.depth, clear);
        pass.set_viewport(0.0, 0.0, view_px as f32, view_px as f32, 0.0, 1.0);
        self.scene.draw(&mut pass, context, view.id(), None, None)?;
        drop(pass);

        let sender = self.results.0.clone();
        recorder.timer.close_with(recorder.encoder, move |times| {
            let drawing = times.passes.iter().filter(|it| !["animate", "cull"].contains(&it.name));
            let ms: f64 =
                if times.has_gaps { f64::INFINITY } else { drawing.map(|it| it.ms).sum() };
            // The renderer may be gone by now.
            sender.send((trial, (ms * 1e6) as f32)).ok();
        });
        Ok(())
    }
}

fn costs(least_ns: &[f32; TRIALS], units: &[u32; WORKLOADS.len()]) -> Costs {
    // Some browsers round every timestamp so coarsely that nothing here takes any time.
    if least_ns[4..].contains(&0.0) || least_ns.contains(&f32::INFINITY) {
        return Costs::RULE;
    }
    let extra_ns = |workload: usize| least_ns[2 * workload + 1] - least_ns[2 * workload];
    let overhead_ns_per_px =
        ((extra_ns(1) - extra_ns(0)) / (TARGET_PX.pow(2) - SMALL_VIEW_PX.pow(2)) as f32).max(0.0);
    Costs {
        saving_ns: std::array::from_fn(|size| {
            (extra_ns(1) - extra_ns(2 + size)) / (units[2 + size] * TRIANGLES) as f32
        }),
        overhead_ns: extra_ns(0).max(0.0),
        overhead_ns_per_px,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costs_recover_the_figures_that_the_times_were_made_from() {
        let truth = Costs {
            saving_ns: [0.6, 0.25, -3.0, -40.0],
            overhead_ns: 20e3,
            overhead_ns_per_px: 0.2,
        };
        let times = std::array::from_fn(|trial| {
            let workload = WORKLOADS[trial / 2];
            let saving = (trial / 2).checked_sub(2).map_or(0.0, |size| truth.saving_ns[size]);
            let extra = truth.view_overhead_ns(workload.view_px.pow(2).into())
                - saving * (workload.units * TRIANGLES) as f32;
            200e3 + extra * (trial % 2) as f32
        });
        let units = WORKLOADS.map(|workload| workload.units);
        let found = costs(&times, &units);
        assert!(
            glam::Vec4::from(found.saving_ns).abs_diff_eq(truth.saving_ns.into(), 1e-3),
            "{found:?}"
        );
        assert!(
            (found.view_overhead_ns(2_000_000) / truth.view_overhead_ns(2_000_000) - 1.0).abs()
                < 0.01
        );
        assert_eq!(costs(&[0.0; TRIALS], &units), Costs::RULE);
        let mut one_lost = times;
        one_lost[1] = f32::INFINITY;
        assert_eq!(costs(&one_lost, &units), Costs::RULE);
    }
}
