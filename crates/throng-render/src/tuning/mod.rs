//! Which costs choose a frame's rasterisers.

mod calibration;
mod probe_model;
mod stage;

use throng_gpu::internal::{Recorder, pixel_count};

use crate::api::{Raster, Result};
use crate::context::Context;
use crate::resident::Resident;
use crate::views::{Camera, Costs, Work};
use calibration::Calibration;

/// With fewer triangles than this for each pixel, no device gains enough to be worth measuring.
const CALIBRATION_TRIANGLES_PER_PX: f32 = 1.0 / 64.0;

/// What [`Raster::Auto`] knows of the device.
pub(crate) struct Tuning {
    has_timestamps: bool,
    device_type: wgpu::DeviceType,
    /// None where the timestamps were of no use.
    measured: Vec<(Work, Option<Costs>)>,
    measuring: Option<Box<Calibration>>,
}

impl Tuning {
    pub fn new(context: &Context) -> Self {
        let device = context.device();
        Self {
            has_timestamps: device.features().contains(wgpu::Features::TIMESTAMP_QUERY),
            device_type: device.adapter_info().device_type,
            measured: Vec::new(),
            measuring: None,
        }
    }

    pub fn is_measuring(&self) -> bool {
        self.measuring.is_some()
    }

    /// Has any measurement that is under way start again.
    pub fn interrupt(&mut self) {
        self.measuring = None;
    }

    /// Of a kind of view, or with none of a supersampled one.
    pub fn costs(&self, raster: Raster, work: Option<Work>) -> Costs {
        let measured =
            |work: Work| self.measured.iter().find(|it| it.0 == work).and_then(|it| it.1);
        match (raster, work) {
            (Raster::Hardware, _) => Costs::NEVER,
            (Raster::Compute, _) | (_, None) => Costs::ALWAYS,
            (Raster::Rule, Some(work)) => Costs::rule(work),
            (Raster::Auto, Some(work)) => measured(work).unwrap_or(guess(self.device_type, work)),
        }
    }

    /// Takes a step in measuring the kinds of view that could gain, one kind at a time.
    pub fn measure(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context,
        resident: &Resident,
        cameras: &[Camera],
    ) -> Result<()> {
        if let Some(calibration) = &mut self.measuring {
            calibration.step(recorder, context)?;
        }
        if let Some(done) = self.measuring.take_if(|it| it.is_done()) {
            self.measured.push((done.work(), done.costs()));
        }
        if self.is_measuring() || !self.has_timestamps {
            return Ok(());
        }
        let triangles = resident.triangle_bound() as f32;
        let is_busy = |camera: &&Camera| {
            let least = CALIBRATION_TRIANGLES_PER_PX * pixel_count(camera.view.size()) as f32;
            !camera.is_empty && triangles > least
        };
        // A cascade has a fixed cost on either path, however little it holds.
        let has_shadows = triangles > 0.0 && cameras.iter().any(|camera| camera.shadows.is_some());
        let mut wanted = (cameras.iter().filter(is_busy).filter_map(Camera::work))
            .chain(has_shadows.then_some(Work::Shadow));
        let next = wanted.find(|&work| self.measured.iter().all(|it| it.0 != work));
        self.measuring =
            next.map(|work| Box::new(Calibration::new(context, resident.builtin_material(), work)));
        Ok(())
    }
}

/// For a device that has not been measured.
fn guess(device_type: wgpu::DeviceType, work: Work) -> Costs {
    match device_type {
        wgpu::DeviceType::DiscreteGpu => Costs::bold_rule(work),
        // Its own rasteriser runs on the same cores, and takes half as long as two passes of ours.
        wgpu::DeviceType::Cpu => Costs::NEVER,
        _ => Costs::cautious_rule(work),
    }
}

#[test]
fn an_unmeasured_gpu_takes_dense_crowds_and_a_software_driver_none() {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};
    let takes =
        |kind| [10, 300, 2000].map(|triangles| guess(kind, Work::Color).could_pay(triangles, 1000));
    assert_eq!(takes(DiscreteGpu), [false, true, true]);
    assert_eq!(takes(IntegratedGpu), [false, false, true]);
    assert_eq!(takes(Cpu), [false; 3]);
}
