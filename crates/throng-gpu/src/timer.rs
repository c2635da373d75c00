//! Timing passes on the GPU.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::buffer::create;
use crate::lock;
use crate::queries::{BLOCK_QUERIES, Block, QueryPool};
use crate::readback::Readback;

/// Passes past this many in a frame go untimed.
const MAX_PASSES: usize = 512;
const BLOCK_PASSES: usize = BLOCK_QUERIES as usize / 2;
/// A pass's two timestamps.
const PAIR_BYTES: u64 = 16;

/// The GPU time of all passes with one label in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassTime {
    /// The passes' debug label.
    pub name: &'static str,
    /// Their total in milliseconds.
    pub ms: f64,
}

/// A pair of timestamps for one of the host's own passes.
#[derive(Clone, Debug)]
pub struct PassTimer {
    queries: wgpu::QuerySet,
    first: u32,
}

impl PassTimer {
    /// The set that its queries are in.
    #[doc(hidden)]
    pub fn query_set(&self) -> &wgpu::QuerySet {
        &self.queries
    }

    /// For a render pass's descriptor.
    pub fn render_writes(&self) -> wgpu::RenderPassTimestampWrites<'_> {
        wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(self.first),
            end_of_pass_write_index: Some(self.first + 1),
        }
    }

    /// For a compute pass's descriptor.
    pub fn compute_writes(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(self.first),
            end_of_pass_write_index: Some(self.first + 1),
        }
    }
}

/// The times of one batch of passes.
#[derive(Debug, Default, PartialEq)]
pub struct Times {
    /// By label.
    pub passes: Vec<PassTime>,
    /// Some pass is left out, since a timestamp of it was zero or out of order.
    pub has_gaps: bool,
}

#[derive(Default)]
struct Batch {
    labels: Vec<&'static str>,
    blocks: Vec<Block>,
}

/// A batch that waits for the GPU. Apple's often lack a timestamp until all of its work has run.
struct Closed {
    batch: Batch,
    has_run: Arc<AtomicBool>,
    receive: Box<dyn FnOnce(Times) + Send + Sync>,
}

/// Times a frame's passes, and hands the times over a few frames later.
#[derive(Default)]
pub struct Timer {
    /// The queries, and the buffer that they are resolved into.
    queries: Option<(Arc<QueryPool>, wgpu::Buffer)>,
    open: Batch,
    closed: Vec<Closed>,
    readback: Readback,
    latest: Arc<Mutex<Vec<PassTime>>>,
}

impl Timer {
    /// On a device without timestamps, and by default, it times nothing.
    pub fn new(device: &wgpu::Device) -> Self {
        let queries = device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            let resolved = create(device, "Timer::resolved", PAIR_BYTES * MAX_PASSES as u64, usage);
            (QueryPool::of(device), resolved)
        });
        Self { queries, ..Self::default() }
    }

    /// Timestamps for one pass, which must then be recorded.
    pub fn time(&mut self, label: &'static str) -> Option<PassTimer> {
        let Batch { labels, blocks } = &mut self.open;
        let (pool, _) = self.queries.as_ref().filter(|_| labels.len() < MAX_PASSES)?;
        let place = labels.len() % BLOCK_PASSES;
        if place == 0 {
            blocks.push(pool.take()?);
        }
        labels.push(label);
        let block = blocks.last()?;
        Some(PassTimer { queries: block.set.clone(), first: block.first + 2 * place as u32 })
    }

    /// Forgets the passes timed so far, because an encoder was never submitted.
    pub fn discard(&mut self) {
        self.open = Batch::default();
        self.closed.clear();
    }

    /// Ends a batch, whose times [`Self::latest`] will give.
    pub fn close(&mut self, encoder: &wgpu::CommandEncoder) {
        let latest = Arc::clone(&self.latest);
        if !self.open.labels.is_empty() {
            self.close_with(encoder, move |times| *lock(&latest) = times.passes);
        }
    }

    /// Ends a batch of passes, none of which is submitted after `encoder`.
    pub fn close_with(
        &mut self,
        encoder: &wgpu::CommandEncoder,
        receive: impl FnOnce(Times) + Send + Sync + 'static,
    ) {
        let batch = std::mem::take(&mut self.open);
        if batch.labels.is_empty() {
            return receive(Times { passes: Vec::new(), has_gaps: true });
        }
        let has_run = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&has_run);
        encoder.on_submitted_work_done(move || flag.store(true, Relaxed));
        self.closed.push(Closed { batch, has_run, receive: Box::new(receive) });
    }

    /// Sends for the times of the batches that the GPU has run.
    pub fn resolve(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let Some((_, resolved)) = &self.queries else { return };
        let ms_per_tick = f64::from(queue.get_timestamp_period()) / 1e6;
        for Closed { batch, receive, .. } in
            self.closed.extract_if(.., |it| it.has_run.load(Relaxed))
        {
            let mut bytes = 0;
            for (block, labels) in batch.blocks.iter().zip(batch.labels.chunks(BLOCK_PASSES)) {
                let queries = block.first..block.first + 2 * labels.len() as u32;
                encoder.resolve_query_set(&block.set, queries, resolved, bytes);
                bytes += PAIR_BYTES * labels.len() as u64;
            }
            self.readback.read(device, encoder, &[(resolved, 0..bytes)], move |bytes| {
                receive(decode(&batch.labels, &bytemuck::pod_collect_to_vec(bytes), ms_per_tick));
                // Only now may another timer write to its queries.
                drop(batch);
            });
        }
    }

    /// The newest frame's times that have arrived.
    pub fn latest(&self) -> Vec<PassTime> {
        lock(&self.latest).clone()
    }
}

fn decode(labels: &[&'static str], ticks: &[[u64; 2]], ms_per_tick: f64) -> Times {
    let mut times = Times::default();
    for (&name, &[start, end]) in std::iter::zip(labels, ticks) {
        // Metal marks a failed sample with all ones.
        if start == 0 || end < start || end == u64::MAX {
            times.has_gaps = true;
            continue;
        }
        let ms = (end - start) as f64 * ms_per_tick;
        match times.passes.iter_mut().find(|time| time.name == name) {
            Some(time) => time.ms += ms,
            None => times.passes.push(PassTime { name, ms }),
        }
    }
    times
}

#[test]
fn a_zero_or_unordered_pair_is_left_out_and_told_of() {
    let whole = decode(&["a", "a"], &[[2, 4], [4, 8]], 0.5);
    assert_eq!(whole, Times { passes: vec![PassTime { name: "a", ms: 3.0 }], has_gaps: false });
    for damaged in [[0, 9], [9, 0], [9, 8], [9, u64::MAX]] {
        let times = decode(&["a", "b"], &[[2, 8], damaged], 0.5);
        assert_eq!((&times.passes, times.has_gaps), (&whole.passes, true));
    }
}
