//! GPU buffers that grow to fit, up to the device's limit.

/// Something does not fit the device.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{what} needs {needed}, but the device allows {allowed}")]
pub struct TooLarge {
    /// What does not fit, and in which unit.
    pub what: String,
    /// How much it takes.
    pub needed: u64,
    /// How much there is.
    pub allowed: u64,
}

impl TooLarge {
    /// Fails if `needed` is over `allowed`.
    pub fn check(what: &str, needed: u64, allowed: u64) -> Result<(), Self> {
        if needed <= allowed { Ok(()) } else { Err(Self { what: what.into(), needed, allowed }) }
    }
}

/// The largest buffer that a shader can see whole, and index with 32-bit byte offsets.
pub fn max_binding_bytes(limits: &wgpu::Limits) -> u64 {
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into()) & !15
}

/// A storage buffer that is replaced by a larger one when it has to be.
pub struct GrowingBuffer {
    label: &'static str,
    buffer: wgpu::Buffer,
}

impl GrowingBuffer {
    /// Holds an element of any array that the shaders declare, so that it can always be bound.
    const MIN_BYTES: u64 = 256;

    /// A tiny buffer of zeros, for storage and copies and whatever else `usage` adds.
    pub fn new(device: &wgpu::Device, label: &'static str, usage: wgpu::BufferUsages) -> Self {
        use wgpu::BufferUsages as Usage;
        let usage = usage | Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC;
        Self { label, buffer: create(device, label, Self::MIN_BYTES, usage) }
    }

    /// The present buffer.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    /// Makes room for `bytes`. If that takes a new buffer, it is all zeros and the old one is
    /// returned.
    pub fn reserve(
        &mut self,
        device: &wgpu::Device,
        bytes: u64,
    ) -> Result<Option<wgpu::Buffer>, TooLarge> {
        if bytes <= self.buffer.size() {
            return Ok(None);
        }
        let allowed = max_binding_bytes(&device.limits());
        TooLarge::check(&format!("{}, in bytes,", self.label), bytes, allowed)?;
        // An eighth to spare keeps growth amortised without doubling a unit's memory.
        let size =
            bytes.max(self.buffer.size() / 8 * 9).next_multiple_of(Self::MIN_BYTES).min(allowed);
        let larger = create(device, self.label, size, self.buffer.usage());
        Ok(Some(std::mem::replace(&mut self.buffer, larger)))
    }
}

pub(crate) fn create(
    device: &wgpu::Device,
    label: &str,
    size: u64,
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    })
}
