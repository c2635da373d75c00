//! From all instances to each view's lists of visible ones: cull, sum, plan, compact and resolve.

mod budget;

use throng_gpu::internal::{Binding, Compiler, Kernel, PrefixSum, Recorder};

use crate::abi::RESOLVED_PER_GROUP;
use crate::resident::Resident;
use crate::views::ViewLists;
pub(crate) use budget::Budgets;

#[derive(Clone)]
struct Kernels {
    cull: Kernel,
    sum: PrefixSum,
    plan: Kernel,
    compact: Kernel,
    resolve: Kernel,
}

pub(crate) struct Cull {
    unbound: Kernels,
    by_batch: Vec<Kernels>,
}

impl Cull {
    pub fn new(compiler: &Compiler) -> Self {
        let unbound = Kernels {
            cull: Kernel::new(compiler, &throng_shaders::CULL),
            sum: PrefixSum::new(compiler),
            plan: Kernel::new(compiler, &throng_shaders::PLAN),
            compact: Kernel::new(compiler, &throng_shaders::COMPACT),
            resolve: Kernel::new(compiler, &throng_shaders::RESOLVE_UNITS),
        };
        Self { unbound, by_batch: Vec::new() }
    }

    /// Lets go of all that it has bound.
    pub fn release(&mut self) {
        self.by_batch.clear();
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
        self.by_batch.resize_with(lists.batches.len(), || self.unbound.clone());
        let (device, mut pass) = (recorder.device, recorder.compute_pass(label));
        for (index, (kernels, batch)) in self.by_batch.iter_mut().zip(&lists.batches).enumerate() {
            let resources = (resident.resources())
                .and(&lists.resources(index))
                .with(Binding::DepthPyramid, depth_pyramids);
            let (frame, visits) = (&batch.frame, batch.frame.visit_count as usize);
            kernels.cull.run(device, &mut pass, &resources, visits);
            kernels.sum.run(device, &mut pass, batch.counts.buffer(), frame.first_counter as usize);
            kernels.plan.run(device, &mut pass, &resources, frame.views().len());
            kernels.compact.run(device, &mut pass, &resources, visits);
            let groups_per_view = (frame.resolved_capacity / RESOLVED_PER_GROUP) as usize;
            kernels.resolve.run(
                device,
                &mut pass,
                &resources,
                groups_per_view * frame.views().len(),
            );
        }
    }
}
