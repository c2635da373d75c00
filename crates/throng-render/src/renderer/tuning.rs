//! Which costs choose a frame's rasterisers.

use throng_gpu::View;
use throng_gpu::internal::Recorder;

use crate::Raster;
use crate::error::Result;
use crate::programs::Programs;
use crate::raster::{Calibration, Costs, pixel_count};

/// With fewer triangles than this for each pixel, no device gains enough to be worth measuring.
const CALIBRATION_TRIANGLES_PER_PX: f32 = 1.0 / 64.0;

/// How far [`Raster::Auto`] has got.
pub(super) enum Tuning {
    NotStarted,
    Measuring(Box<Calibration>),
    Done(Costs),
}

impl Tuning {
    pub fn new(programs: &Programs) -> Self {
        let has_timestamps = programs.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        if programs.compute.is_some() && has_timestamps {
            Self::NotStarted
        } else {
            Self::Done(Costs::RULE)
        }
    }

    /// Has any measurement that is under way start again.
    pub fn interrupt(&mut self) {
        if let Self::Measuring(_) = self {
            *self = Self::NotStarted;
        }
    }

    /// This frame's costs for cameras and for shadow cascades, after any step of calibration.
    pub fn costs(
        &mut self,
        recorder: &mut Recorder<'_>,
        programs: &Programs,
        raster: Raster,
        triangle_bound: u64,
        views: &[View],
    ) -> Result<[Costs; 2]> {
        let is_busy = |view: &View| {
            triangle_bound as f32 > CALIBRATION_TRIANGLES_PER_PX * pixel_count(view.size()) as f32
        };
        let costs = match raster {
            Raster::Compute => return Ok([Costs::ALWAYS; 2]),
            Raster::Hardware => return Ok([Costs::NEVER; 2]),
            Raster::Rule => Costs::RULE,
            Raster::Auto => self.measure(recorder, programs, views.iter().any(is_busy))?,
        };
        // The compute rasteriser gives all samples of a pixel one colour. Shadow maps have one.
        Ok([if programs.options.sample_count > 1 { Costs::NEVER } else { costs }, costs])
    }

    fn measure(
        &mut self,
        recorder: &mut Recorder<'_>,
        programs: &Programs,
        is_worth_it: bool,
    ) -> Result<Costs> {
        if matches!(self, Self::NotStarted) && is_worth_it {
            *self = Self::Measuring(Box::new(Calibration::new(recorder.device, programs)));
        }
        if let Self::Measuring(calibration) = self
            && let Some(costs) = calibration.step(recorder, programs)?
        {
            *self = Self::Done(costs);
        }
        Ok(if let Self::Done(costs) = *self { costs } else { Costs::RULE })
    }
}
