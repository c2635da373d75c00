//! Timing passes on the GPU.

use std::sync::{Arc, Mutex};

use crate::buffer::create;
use crate::lock;
use crate::readback::{Readback, Source};

/// Passes past this many in a frame go untimed.
const MAX_PASSES: usize = 512;

/// Turns the bytes of timestamps into times.
type Decode = Box<dyn FnOnce(&[u8]) -> Vec<PassTime> + Send>;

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

/// Times a frame's passes, and hands the times over a few frames later.
#[derive(Default)]
pub struct Timer {
    /// The queries, and the buffer that they are resolved into.
    queries: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    labels: Vec<&'static str>,
    readback: Readback,
    latest: Arc<Mutex<Vec<PassTime>>>,
}

impl Timer {
    /// On a device without timestamps, and by default, it times nothing.
    pub fn new(device: &wgpu::Device) -> Self {
        let queries = device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let count = 2 * MAX_PASSES as u32;
            let set = device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("Timer::queries"),
                ty: wgpu::QueryType::Timestamp,
                count,
            });
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            (set, create(device, "Timer::resolved", 8 * u64::from(count), usage))
        });
        Self { queries, ..Self::default() }
    }

    /// Timestamps for one pass, which must then be recorded.
    pub fn time(&mut self, label: &'static str) -> Option<PassTimer> {
        let (queries, _) = self.queries.as_ref().filter(|_| self.labels.len() < MAX_PASSES)?;
        self.labels.push(label);
        Some(PassTimer { queries: queries.clone(), first: 2 * (self.labels.len() as u32 - 1) })
    }

    /// Forgets the passes timed so far, because their encoder was never submitted.
    pub fn discard(&mut self) {
        self.labels.clear();
    }

    /// Sends for the times of the passes so far, for [`Self::latest`].
    pub fn collect(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let latest = Arc::clone(&self.latest);
        self.collect_with(device, queue, encoder, move |times| *lock(&latest) = times);
    }

    /// Sends for the times of the passes so far, for `receive`.
    pub fn collect_with(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        receive: impl FnOnce(Vec<PassTime>) + Send + 'static,
    ) {
        let labels = std::mem::take(&mut self.labels);
        let Some((source, decode)) = self.resolve(labels, queue, encoder) else { return };
        self.readback.read(device, encoder, &[source], move |bytes| receive(decode(bytes)));
    }

    /// As [`Self::collect`], and the same read-back brings `source` to `receive`.
    pub fn collect_beside(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        source: Source<'_>,
        receive: impl FnOnce(&[u8]) + Send + 'static,
    ) {
        let labels = std::mem::take(&mut self.labels);
        let Some((ticks, decode)) = self.resolve(labels, queue, encoder) else {
            return self.readback.read(device, encoder, &[source], receive);
        };
        let (latest, tick_bytes) = (Arc::clone(&self.latest), ticks.1.end as usize);
        self.readback.read(device, encoder, &[ticks, source], move |bytes| {
            *lock(&latest) = decode(&bytes[..tick_bytes]);
            receive(&bytes[tick_bytes..]);
        });
    }

    /// Where the timestamps of the passes so far will lie, and what turns them into times.
    fn resolve(
        &self,
        labels: Vec<&'static str>,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Option<(Source<'_>, Decode)> {
        let (queries, resolved) = self.queries.as_ref().filter(|_| !labels.is_empty())?;
        encoder.resolve_query_set(queries, 0..2 * labels.len() as u32, resolved, 0);
        let (ms_per_tick, source) = (
            f64::from(queue.get_timestamp_period()) / 1e6,
            (resolved, 0..16 * labels.len() as u64),
        );
        let decode = move |bytes: &[u8]| {
            let mut times: Vec<PassTime> = Vec::new();
            let ticks = bytes.chunks_exact(16).map(bytemuck::pod_read_unaligned::<[u64; 2]>);
            for (name, [start, end]) in labels.into_iter().zip(ticks) {
                let ms = end.saturating_sub(start) as f64 * ms_per_tick;
                match times.iter_mut().find(|time| time.name == name) {
                    Some(time) => time.ms += ms,
                    None => times.push(PassTime { name, ms }),
                }
            }
            times
        };
        Some((source, Box::new(decode)))
    }

    /// The newest frame's times that have arrived.
    pub fn latest(&self) -> Vec<PassTime> {
        lock(&self.latest).clone()
    }
}
