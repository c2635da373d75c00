//! Reading buffers back without waiting.

use std::sync::{Arc, Mutex};

use crate::buffer::create;
use crate::lock;

/// A buffer, and a range of its bytes.
pub type Source<'a> = (&'a wgpu::Buffer, std::ops::Range<u64>);

/// Copies parts of GPU buffers to the CPU, and reuses the buffers that carry them.
#[derive(Default)]
pub struct Readback {
    idle: Arc<Mutex<Vec<wgpu::Buffer>>>,
}

impl Readback {
    /// Calls `receive` with these byte ranges, one after another, once the GPU has run `encoder`
    /// and the device has been polled or submitted to. On a lost device it is never called.
    pub fn read(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        sources: &[Source<'_>],
        receive: impl FnOnce(&[u8]) + wgpu::WasmNotSend + 'static,
    ) {
        let bytes: u64 = sources.iter().map(|(_, range)| range.end - range.start).sum();
        let carrier =
            lock(&self.idle).pop().filter(|idle| idle.size() >= bytes).unwrap_or_else(|| {
                let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
                create(device, "Readback::carrier", bytes.next_power_of_two().max(256), usage)
            });
        let mut offset = 0;
        for (source, range) in sources {
            encoder.copy_buffer_to_buffer(
                source,
                range.start,
                &carrier,
                offset,
                range.end - range.start,
            );
            offset += range.end - range.start;
        }
        let idle = Arc::clone(&self.idle);
        encoder.map_buffer_on_submit(&carrier.clone(), wgpu::MapMode::Read, .., move |mapped| {
            if mapped.is_ok()
                && carrier.get_mapped_range(..).map(|view| receive(&view[..bytes as usize])).is_ok()
            {
                carrier.unmap();
                lock(&idle).push(carrier);
            }
        });
    }
}
