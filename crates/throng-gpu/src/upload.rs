//! Uploads through staging buffers that are reused from frame to frame.
//!
//! wgpu's own staging belt never frees a buffer, so the spawn of a huge crowd would stay in memory.

use std::sync::{Arc, Mutex};

use crate::lock;

const MIN_CHUNK_BYTES: u64 = 64 << 10;
/// A staging buffer is freed once it has lain idle for this many frames.
const IDLE_FRAMES: u64 = 30;

struct Chunk {
    buffer: wgpu::Buffer,
    used_bytes: u64,
    last_frame: u64,
}

/// Hands out mapped memory, and records its copy into a GPU buffer.
#[derive(Default)]
pub struct Uploader {
    open: Vec<Chunk>,
    idle: Arc<Mutex<Vec<Chunk>>>,
    frame: u64,
    frame_bytes: u64,
    /// Chunks of the largest size that are kept however long they lie idle.
    kept_chunks: usize,
}

impl Uploader {
    /// Most bytes in one write.
    pub const MAX_BYTES: usize = 4 << 20;

    /// Memory for `bytes` of `target` from `offset` on; none if the device is lost. The caller
    /// fills all of it, and drops it before [`Self::finish`].
    pub fn write(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Buffer,
        offset: u64,
        bytes: usize,
    ) -> Option<wgpu::BufferViewMut> {
        let (staging, range) = self.stage(device, bytes, wgpu::MAP_ALIGNMENT)?;
        encoder.copy_buffer_to_buffer(staging, range.start, target, offset, bytes as u64);
        staging.get_mapped_range_mut(range).ok()
    }

    /// A mapped range of a staging buffer, for the caller to fill and to copy from.
    pub(crate) fn stage(
        &mut self,
        device: &wgpu::Device,
        bytes: usize,
        alignment: u64,
    ) -> Option<(&wgpu::Buffer, std::ops::Range<u64>)> {
        assert!(bytes <= Self::MAX_BYTES && bytes > 0);
        let bytes = bytes as u64;
        let start_in = |chunk: &Chunk| chunk.used_bytes.next_multiple_of(alignment);
        if self.open.last().is_none_or(|chunk| start_in(chunk) + bytes > chunk.buffer.size()) {
            // Chunks grow with the frame's total, so many small writes take few of them.
            let size = bytes
                .max(self.frame_bytes)
                .next_power_of_two()
                .clamp(MIN_CHUNK_BYTES, Self::MAX_BYTES as u64);
            let size = if self.kept_chunks > 0 { Self::MAX_BYTES as u64 } else { size };
            self.open.push(self.take_chunk(device, size));
        }
        let chunk = self.open.last_mut()?;
        let start = start_in(chunk);
        chunk.used_bytes = start + bytes;
        self.frame_bytes += bytes;
        Some((&chunk.buffer, start..start + bytes))
    }

    /// Keeps staging buffers ready for two frames of this many bytes, since making them takes longer
    /// than filling them. 0 lets them go.
    pub fn reserve(&mut self, device: &wgpu::Device, frame_bytes: u64) {
        let size = Self::MAX_BYTES as u64;
        // A write that does not fit the end of a chunk starts another.
        let chunks = 2 * (frame_bytes + frame_bytes / 4).div_ceil(size) as usize;
        if chunks > std::mem::replace(&mut self.kept_chunks, chunks) {
            let ready = Vec::from_iter((0..chunks).map(|_| self.take_chunk(device, size)));
            lock(&self.idle).extend(ready);
        }
    }

    /// Closes the open staging buffers, which return once `encoder` has run.
    pub fn finish(&mut self, encoder: &wgpu::CommandEncoder) {
        for chunk in self.open.drain(..) {
            chunk.buffer.unmap();
            let (idle, last_frame) = (Arc::clone(&self.idle), self.frame);
            encoder.map_buffer_on_submit(
                &chunk.buffer.clone(),
                wgpu::MapMode::Write,
                ..,
                move |mapped| {
                    lock(&idle).extend(mapped.is_ok().then_some(Chunk {
                        used_bytes: 0,
                        last_frame,
                        ..chunk
                    }));
                },
            );
        }
    }

    /// Frees the staging buffers that have lain idle, and gives the bytes written in this frame.
    pub fn end_frame(&mut self) -> u64 {
        self.frame += 1;
        let mut to_keep = self.kept_chunks;
        lock(&self.idle).retain(|chunk| {
            let is_kept = to_keep > 0 && chunk.buffer.size() == Self::MAX_BYTES as u64;
            to_keep -= usize::from(is_kept);
            is_kept || chunk.last_frame + IDLE_FRAMES > self.frame
        });
        std::mem::take(&mut self.frame_bytes)
    }

    fn take_chunk(&self, device: &wgpu::Device, size: u64) -> Chunk {
        let mut idle = lock(&self.idle);
        // The newest goes first, so that those which a burst left over grow old.
        match idle.iter().rposition(|chunk| chunk.buffer.size() == size) {
            Some(index) => idle.remove(index),
            None => {
                let usage = wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC;
                let descriptor = wgpu::BufferDescriptor {
                    label: Some("Uploader::staging"),
                    size,
                    usage,
                    mapped_at_creation: true,
                };
                Chunk { buffer: device.create_buffer(&descriptor), used_bytes: 0, last_frame: 0 }
            }
        }
    }
}
