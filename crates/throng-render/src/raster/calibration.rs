//! Measures both rasterisers on the device at hand, one small offscreen trial a frame.

use std::sync::mpsc::{Receiver, Sender, channel};

use glam::camera::rh::proj::directx::orthographic;
use glam::{Mat4, Quat, Vec3};
use throng_crowd::{Crowd, Transform};
use throng_gpu::internal::{Recorder, Timer};
use throng_gpu::{DepthMode, PassTimer, View, ViewId};

use super::probe_model::{EDGE, TRIANGLES, probe_model};
use super::{Costs, cleared_depth, create_target};
use crate::Lighting;
use crate::error::Result;
use crate::programs::Programs;
use crate::scene::{FrameSettings, Scene};

const TARGET_PX: u32 = 512;
const SMALL_VIEW_PX: u32 = 64;
/// The least of several runs is kept: the first pays for compiling, and any may be interrupted.
const ROUNDS: usize = 3;

#[derive(Clone, Copy)]
struct Workload {
    units: u32,
    edge_px: f32,
    view_px: u32,
}

/// Two of next to nothing for the overhead, then one for each of [`Costs::EDGES_PX`].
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

/// A trial, and what it took.
type TrialNs = (usize, f32);

pub(crate) struct Calibration {
    scene: Scene,
    crowd: Crowd,
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
    timer: Timer,
    started: usize,
    finished: usize,
    least_ns: [f32; TRIALS],
    results: (Sender<TrialNs>, std::sync::Mutex<Receiver<TrialNs>>),
}

impl Calibration {
    pub fn new(device: &wgpu::Device, programs: &Programs) -> Self {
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
        Self {
            scene: Scene::new(device, programs),
            crowd: probe_crowd(),
            color: target("Calibration::color", programs.options.color_format),
            depth: target("Calibration::depth", programs.options.depth_format),
            timer: Timer::new(device),
            started: 0,
            finished: 0,
            least_ns: [f32::INFINITY; TRIALS],
            results: (sender, receiver.into()),
        }
    }

    /// Records the next trial, if any is left, and gives the costs once all results are in.
    pub fn step(
        &mut self,
        recorder: &mut Recorder<'_>,
        programs: &Programs,
    ) -> Result<Option<Costs>> {
        for (trial, ns) in
            self.results.1.get_mut().into_iter().flat_map(|receiver| receiver.try_iter())
        {
            self.least_ns[trial] = self.least_ns[trial].min(ns);
            self.finished += 1;
        }
        if self.started < TRIALS * ROUNDS {
            self.run_trial(recorder, programs, self.started % TRIALS)?;
            self.started += 1;
        }
        Ok((self.finished == TRIALS * ROUNDS).then(|| costs(&self.least_ns)))
    }

    fn run_trial(
        &mut self,
        host: &mut Recorder<'_>,
        programs: &Programs,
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
        let (near, far) = if programs.options.depth_mode == DepthMode::Standard {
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
        .layers(1 << (trial / 2));
        let settings = FrameSettings {
            lighting: Lighting::default(),
            costs: [Costs::NEVER, Costs::ALWAYS][trial % 2],
            host_depths: &[],
        };
        self.scene.upload(recorder, &self.crowd)?;
        self.scene.prepare(recorder, programs, &[view], &settings)?;

        let timer = recorder.timer.time("draw");
        let color = wgpu::RenderPassColorAttachment {
            view: &self.color,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = recorder.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("calibration"),
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(cleared_depth(&self.depth, &programs.options)),
            timestamp_writes: timer.as_ref().map(PassTimer::render_writes),
            ..Default::default()
        });
        pass.set_viewport(0.0, 0.0, view_px as f32, view_px as f32, 0.0, 1.0);
        self.scene.draw(&mut pass, programs, view.id())?;
        drop(pass);

        let sender = self.results.0.clone();
        recorder.timer.collect_with(
            recorder.device,
            recorder.queue,
            recorder.encoder,
            move |times| {
                let ms: f64 =
                    times.iter().filter(|time| time.name != "cull").map(|time| time.ms).sum();
                // The renderer may be gone by now.
                sender.send((trial, (ms * 1e6) as f32)).ok();
            },
        );
        Ok(())
    }
}

/// Each workload's units on a layer of their own, spread evenly over a view of one pixel a unit.
fn probe_crowd() -> Crowd {
    let mut crowd = Crowd::new();
    let model = crowd.add_model(probe_model());
    for (layer, workload) in WORKLOADS.iter().enumerate() {
        for index in 0..workload.units {
            let [x, y, z] = [0.819_172_5, 0.671_043_6, 0.549_700_5]
                .map(|step: f32| (index as f32 * step + 0.5).fract() - 0.5);
            let transform =
                Transform::from_position(Vec3::new(x, y, z) * 0.8 * workload.view_px as f32)
                    .with_rotation(Quat::from_rotation_z(index as f32))
                    .with_scale(workload.edge_px / EDGE);
            crowd
                .spawn(model, transform)
                .and_then(|unit| crowd.set_layers(unit, 1 << layer))
                .expect("the units are valid");
        }
    }
    crowd
}

fn costs(least_ns: &[f32; TRIALS]) -> Costs {
    // Some browsers round every timestamp so coarsely that nothing here takes any time.
    if least_ns[4..].contains(&0.0) {
        return Costs::RULE;
    }
    let extra_ns = |workload: usize| least_ns[2 * workload + 1] - least_ns[2 * workload];
    let overhead_ns_per_px =
        ((extra_ns(1) - extra_ns(0)) / (TARGET_PX.pow(2) - SMALL_VIEW_PX.pow(2)) as f32).max(0.0);
    Costs {
        saving_ns: std::array::from_fn(|size| {
            (extra_ns(1) - extra_ns(2 + size)) / (WORKLOADS[2 + size].units * TRIANGLES) as f32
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
        let found = costs(&times);
        assert!(
            glam::Vec4::from(found.saving_ns).abs_diff_eq(truth.saving_ns.into(), 1e-3),
            "{found:?}"
        );
        assert!(
            (found.view_overhead_ns(2_000_000) / truth.view_overhead_ns(2_000_000) - 1.0).abs()
                < 0.01
        );
        assert_eq!(costs(&[0.0; TRIALS]), Costs::RULE);
    }
}
