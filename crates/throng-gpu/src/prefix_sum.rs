//! An exclusive prefix sum of 32-bit integers, in place.

use throng_shaders::Binding;

use crate::buffer::create;
use crate::compiler::Compiler;
use crate::kernel::Kernel;
use crate::resources::{Resource, Resources};

/// Sums the start of one buffer. A clone sums another, with the same pipelines.
#[derive(Clone)]
pub struct PrefixSum {
    sum_blocks: Kernel,
    add_totals: Kernel,
    stages: Vec<Stage>,
}

/// Sums one array, and leaves its blocks' totals as the next stage's.
#[derive(Clone)]
struct Stage {
    block_totals: wgpu::Buffer,
    sum_blocks: Kernel,
    add_totals: Kernel,
}

impl PrefixSum {
    /// Values that one workgroup sums.
    pub const BLOCK: usize = 4096;

    /// Compiles its pipelines.
    pub fn new(compiler: &Compiler) -> Self {
        Self {
            sum_blocks: Kernel::new(compiler, &throng_shaders::SUM_BLOCKS),
            add_totals: Kernel::new(compiler, &throng_shaders::ADD_TOTALS),
            stages: Vec::new(),
        }
    }

    /// Replaces each of the first `len` values with the wrapping sum of those before it.
    pub fn run(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::ComputePass<'_>,
        values: &wgpu::Buffer,
        len: usize,
    ) {
        // Stages that are no longer reached would keep an old buffer alive.
        if len <= Self::BLOCK {
            self.stages.truncate(1);
            self.stages.iter_mut().for_each(|stage| stage.add_totals.release());
        }
        if len > 0 {
            self.run_stage(device, pass, values, len, 0);
        }
    }

    fn run_stage(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::ComputePass<'_>,
        values: &wgpu::Buffer,
        len: usize,
        depth: usize,
    ) {
        let blocks = len.div_ceil(Self::BLOCK);
        let totals_bytes = 4 * blocks as u64;
        self.stages.truncate(match self.stages.get(depth) {
            Some(stage) if stage.block_totals.size() < totals_bytes => depth,
            _ => usize::MAX,
        });
        if self.stages.len() == depth {
            self.stages.push(Stage {
                block_totals: create(
                    device,
                    "PrefixSum::block_totals",
                    totals_bytes.next_power_of_two(),
                    wgpu::BufferUsages::STORAGE,
                ),
                sum_blocks: self.sum_blocks.clone(),
                add_totals: self.add_totals.clone(),
            });
        }
        let totals = self.stages[depth].block_totals.clone();
        let resources = Resources::default()
            .with(Binding::Values, Resource::Range(values, 0, 4 * len as u64))
            .with(Binding::BlockTotals, Resource::Range(&totals, 0, totals_bytes));
        self.stages[depth].sum_blocks.run(device, pass, &resources, blocks);
        if blocks > 1 {
            self.run_stage(device, pass, &totals, blocks, depth + 1);
            self.stages[depth].add_totals.run(device, pass, &resources, blocks);
        }
    }
}
