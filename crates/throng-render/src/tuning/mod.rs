//! Which costs choose a frame's rasterisers.

mod calibration;
mod probe_model;

use throng_gpu::internal::{Recorder, pixel_count};

use crate::api::{Raster, Result};
use crate::context::Context;
use crate::material::Material;
use crate::resident::Resident;
use crate::views::{Camera, Costs};
use calibration::Calibration;

/// With fewer triangles than this for each pixel, no device gains enough to be worth measuring.
const CALIBRATION_TRIANGLES_PER_PX: f32 = 1.0 / 64.0;

/// How far [`Raster::Auto`] has got.
pub(crate) enum Tuning {
    NotStarted,
    Measuring(Box<Calibration>),
    Done(Costs),
}

impl Tuning {
    pub fn new(context: &Context) -> Self {
        let has_timestamps = context.device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
        if context.has_software_raster() && has_timestamps {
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

    /// This frame's costs, after any step of calibration.
    pub fn costs(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context,
        raster: Raster,
        resident: &Resident,
        cameras: &[Camera],
    ) -> Result<Costs> {
        let is_busy = |camera: &Camera| {
            let least = CALIBRATION_TRIANGLES_PER_PX * pixel_count(camera.view.size()) as f32;
            !camera.is_empty && resident.triangle_bound() as f32 > least
        };
        match raster {
            Raster::Compute => Ok(Costs::ALWAYS),
            Raster::Hardware => Ok(Costs::NEVER),
            Raster::Rule => Ok(Costs::RULE),
            Raster::Auto => {
                let is_worth_it = cameras.iter().any(is_busy);
                self.measure(recorder, context, resident.builtin_material(), is_worth_it)
            }
        }
    }

    fn measure(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context,
        builtin: &Material,
        is_worth_it: bool,
    ) -> Result<Costs> {
        if matches!(self, Self::NotStarted) && is_worth_it {
            *self = Self::Measuring(Box::new(Calibration::new(context, builtin)));
        }
        if let Self::Measuring(calibration) = self
            && let Some(costs) = calibration.step(recorder, context)?
        {
            *self = Self::Done(costs);
        }
        Ok(if let Self::Done(costs) = *self { costs } else { Costs::RULE })
    }
}
