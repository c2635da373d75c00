//! Raises the allowed error of the views that would pass their triangle budget, before they are culled.

use std::mem::offset_of;
use std::ops::Range;

use throng_gpu::internal::{Binding, Compiler, GrowingBuffer, Kernel, Recorder};

use crate::api::Result;
use crate::resident::Resident;
use crate::views::Views;

throng_gpu::shader_constants! {
    BUDGET_STEPS = 128;
    BUDGET_STEPS_PER_BIAS = crate::api::BUDGET_STEPS_PER_BIAS;
}

throng_gpu::shader_records! {
    Budget {
        triangles: u32,
        step: u32,
        max_error_px: f32,
        biased_height_px: f32,
        least_step: u32,
        triangles_by_step: [u32; BUDGET_STEPS as usize],
    }
}

pub(crate) struct Budgets {
    /// By view.
    budgets: GrowingBuffer,
    count_triangles: Kernel,
    choose_step: Kernel,
}

fn byte_of(view: usize, field: usize) -> u64 {
    (view * size_of::<Budget>() + field) as u64
}

impl Budgets {
    pub fn new(compiler: &Compiler) -> Self {
        let usage = wgpu::BufferUsages::empty();
        Self {
            budgets: GrowingBuffer::new(compiler.device(), "Budgets::budgets", usage),
            count_triangles: Kernel::new(compiler, &throng_shaders::COUNT_TRIANGLES),
            choose_step: Kernel::new(compiler, &throng_shaders::CHOOSE_STEP),
        }
    }

    /// Where the last frame left the step that a view with a budget took.
    pub fn step_of(&self, view: usize) -> (&wgpu::Buffer, Range<u64>) {
        let start = byte_of(view, offset_of!(Budget, step));
        (self.budgets.buffer(), start..start + 4)
    }

    pub fn run(
        &mut self,
        recorder: &mut Recorder<'_>,
        resident: &Resident,
        views: &Views,
    ) -> Result<()> {
        let (device, lists) = (recorder.device, &views.lists);
        self.budgets.reserve(device, byte_of(views.records.len(), 0))?;
        for (view, triangles) in views.budgets() {
            recorder.upload(self.budgets.buffer(), byte_of(view, 0), &triangles.to_le_bytes());
        }
        let resources =
            resident.resources().and(&lists.resources(0)).with(Binding::Budgets, &self.budgets);
        let mut pass = recorder.compute_pass("budget");
        self.count_triangles.run(device, &mut pass, &resources, lists.frame().visit_count as usize);
        self.choose_step.run(device, &mut pass, &resources, views.records.len());
        drop(pass);
        for (view, _) in views.budgets() {
            let source = (self.budgets.buffer(), byte_of(view, offset_of!(Budget, max_error_px)));
            views.copy_lod_limits(recorder.encoder, view, source);
        }
        Ok(())
    }
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&throng_shaders::CHOOSE_STEP], LAYOUTS, CONSTANTS);
}
