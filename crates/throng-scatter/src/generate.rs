//! A field's pool, and the passes that fill its chunks.

use std::sync::{Arc, Mutex};

use throng_gpu::internal::{
    Binding, GrowingBuffer, Kernel, PrefixSum, Readback, Recorder, Resources,
};
use throng_gpu::lock;

use crate::chunks::{Chunk, ChunkId, Grid};
use crate::error::{Result, ScatterError};
use crate::hooks::read_rule;
use crate::map::Maps;
use crate::programs::{Programs, array_buffer, uniform_buffer};
use crate::records::{GROUP_SIZE, Header, Item, Job, RuleSet, STEPS_PER_SIDE};
use crate::stats::Frame;
use crate::{Compaction, Rules};

/// The items of all of a field's chunks, and the box round each chunk's.
pub(crate) struct Pool {
    pub items: wgpu::Buffer,
    pub headers: wgpu::Buffer,
}

/// The kernels that hold a field's own rule.
pub(crate) enum Kernels {
    Summed { count: Kernel, sum: Box<PrefixSum>, compact: Kernel },
    Appended(Kernel),
}

impl Kernels {
    pub fn new(programs: &Programs, rules: &Rules, compaction: Compaction) -> Result<Self> {
        let hooks = rules.wgsl.as_deref().map(read_rule).transpose()?;
        let kernel = |entry: &str| {
            let shader = &throng_shaders::SCATTER_GENERATE;
            Kernel::with_hooks(&programs.compiler, shader, hooks.as_ref(), entry)
        };
        let compile = || match compaction {
            Compaction::PrefixSum => Self::Summed {
                count: kernel("count_items"),
                sum: Box::new(programs.prefix_sum.clone()),
                compact: kernel("compact_items"),
            },
            Compaction::AtomicAppend => Self::Appended(kernel("append_items")),
        };
        let refuse = |cause: String| ScatterError::InvalidRule { line: None, cause };
        programs.compiler.checked(compile).map_err(refuse)
    }
}

/// What the GPU said of a chunk.
#[derive(Clone, Copy, Default)]
pub(crate) struct Report {
    made_frame: u64,
    pub accepted: u32,
    pub error_code: u32,
}

pub(crate) struct Generator {
    pub pool: Pool,
    pub kernels: Kernels,
    rules: wgpu::Buffer,
    jobs: wgpu::Buffer,
    tallies: wgpu::Buffer,
    /// The counts and the masks: a word each for every candidate of a frame.
    scratch: [GrowingBuffer; 2],
    measure: Kernel,
    readback: Readback,
    /// By slot.
    reports: Arc<Mutex<Vec<Report>>>,
}

impl Generator {
    pub fn new(device: &wgpu::Device, programs: &Programs, grid: &Grid, kernels: Kernels) -> Self {
        let scratch = |label| {
            GrowingBuffer::new(device, label, wgpu::BufferUsages::empty())
                .holding("the budget of chunks a frame")
        };
        Self {
            pool: Pool {
                items: array_buffer::<Item>(device, "Pool::items", grid.pool_items()),
                headers: array_buffer::<Header>(device, "Pool::headers", grid.pool_chunks),
            },
            kernels,
            rules: uniform_buffer::<RuleSet>(device, "Generator::rules"),
            jobs: array_buffer::<Job>(device, "Generator::jobs", grid.pool_chunks),
            tallies: array_buffer::<[u32; 2]>(device, "Generator::tallies", grid.pool_chunks),
            scratch: ["Generator::counts", "Generator::masks"].map(scratch),
            measure: programs.measure.clone(),
            readback: Readback::default(),
            reports: Arc::new(Mutex::new(vec![Report::default(); grid.pool_chunks as usize])),
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        let fixed = [&self.pool.items, &self.pool.headers, &self.rules, &self.jobs, &self.tallies];
        fixed
            .into_iter()
            .chain(self.scratch.iter().map(GrowingBuffer::buffer))
            .map(wgpu::Buffer::size)
            .sum()
    }

    /// Makes room for all the chunks that one frame may generate, so that no later frame has to.
    pub fn reserve(&mut self, recorder: &mut Recorder<'_>, grid: &Grid, budget: u32) -> Result<()> {
        let candidates = u64::from(budget.min(grid.pool_chunks)) * u64::from(grid.candidates());
        if let Kernels::Summed { .. } = self.kernels {
            for buffer in &mut self.scratch {
                buffer.fit(recorder, 4 * candidates)?;
            }
        }
        Ok(())
    }

    pub fn report(&self, chunk: &Chunk) -> Option<Report> {
        Some(lock(&self.reports)[chunk.slot? as usize])
            .filter(|report| report.made_frame == chunk.made_frame)
    }

    /// Fills these slots with these chunks.
    pub fn run(
        &mut self,
        frame: &mut Frame<'_>,
        (grid, rules, record): (&Grid, &Rules, &RuleSet),
        maps: &Maps,
        chunks: &[(ChunkId, u32)],
    ) {
        let jobs = Vec::from_iter(chunks.iter().map(|&(id, slot)| Job {
            origin: grid.rect(id).min.into(),
            place: id.place(),
            // Neighbouring seeds would otherwise only swap neighbouring cells.
            seed: rules.seed.wrapping_mul(0x9e37_79b9),
            density: rules.density,
            level: id.level(),
            capacity: grid.capacity,
            slot,
            steps_per_unit: STEPS_PER_SIDE as f32 / grid.side(id.level()),
        }));
        let (device, rows) = (frame.recorder.device, jobs.len() as u32);
        frame.recorder.upload(&self.rules, 0, bytemuck::bytes_of(record));
        frame.recorder.upload(&self.jobs, 0, bytemuck::cast_slice(&jobs));
        frame.recorder.encoder.clear_buffer(&self.tallies, 0, None);

        let [counts, masks] = self.scratch.each_ref().map(GrowingBuffer::buffer);
        let resources = Resources::default()
            .with(Binding::Rules, &self.rules)
            .with(Binding::Heights, maps.buffer(rules.height_map))
            .with(Binding::Densities, maps.buffer(rules.density_map))
            .with(Binding::Jobs, &self.jobs)
            .with(Binding::Counts, counts)
            .with(Binding::Masks, masks)
            .with(Binding::Tallies, &self.tallies)
            .with(Binding::Pool, &self.pool.items)
            .with(Binding::Headers, &self.pool.headers);
        let groups = [grid.candidates() / GROUP_SIZE, rows];
        match &mut self.kernels {
            Kernels::Summed { count, sum, compact } => {
                frame.dispatch("scatter count", count, &resources, groups);
                frame.sum("scatter sum", sum, counts, (rows * grid.candidates()) as usize);
                frame.dispatch("scatter compact", compact, &resources, groups);
            }
            Kernels::Appended(append) => {
                frame.dispatch("scatter append", append, &resources, groups)
            }
        }
        frame.dispatch("scatter bounds", &mut self.measure, &resources, [1, rows]);

        let (reports, made_frame) = (Arc::clone(&self.reports), frame.number);
        let source = (&self.tallies, 0..8 * u64::from(rows));
        self.readback.read(device, frame.recorder.encoder, &[source], move |bytes| {
            let mut reports = lock(&reports);
            for (job, bytes) in jobs.iter().zip(bytes.chunks_exact(8)) {
                let [accepted, error_code]: [u32; 2] = bytemuck::pod_read_unaligned(bytes);
                let report = &mut reports[job.slot as usize];
                if report.made_frame < made_frame {
                    *report = Report { made_frame, accepted, error_code };
                }
            }
        });
    }
}
