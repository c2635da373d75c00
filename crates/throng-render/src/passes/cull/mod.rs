//! From all instances to each view's lists of visible ones: cull, sum, plan and compact.

use throng_gpu::internal::{Binding, Compiler, Kernel, PrefixSum, Recorder};

use crate::resident::Resident;
use crate::views::ViewLists;

pub(crate) struct Cull {
    cull: Kernel,
    sum: PrefixSum,
    plan: Kernel,
    compact: Kernel,
}

impl Cull {
    pub fn new(compiler: &Compiler) -> Self {
        Self {
            cull: Kernel::new(compiler, &throng_shaders::CULL),
            sum: PrefixSum::new(compiler),
            plan: Kernel::new(compiler, &throng_shaders::PLAN),
            compact: Kernel::new(compiler, &throng_shaders::COMPACT),
        }
    }

    /// Fills each view's lists and indirect arguments.
    pub fn run(
        &mut self,
        recorder: &mut Recorder<'_>,
        label: &'static str,
        resident: &Resident,
        lists: &ViewLists,
        depth_pyramids: &wgpu::TextureView,
    ) {
        let resources = resident
            .resources()
            .and(&lists.resources())
            .with(Binding::DepthPyramid, depth_pyramids);
        let (device, frame) = (recorder.device, &lists.frame);
        let mut pass = recorder.compute_pass(label);
        self.cull.run(device, &mut pass, &resources, frame.page_count as usize);
        self.sum.run(device, &mut pass, lists.counts.buffer(), frame.first_counter as usize);
        self.plan.run(device, &mut pass, &resources, frame.view_count as usize);
        self.compact.run(device, &mut pass, &resources, frame.page_count as usize);
    }
}
