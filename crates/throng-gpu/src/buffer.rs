//! GPU buffers that grow to fit, up to the device's limit, and shrink once they have lain idle.

use crate::recorder::Recorder;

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

/// Tells when most of some room has gone unused for long enough to give it back.
#[derive(Clone, Default)]
pub struct Idle {
    frames: u32,
    peak: u64,
}

impl Idle {
    /// Two waits may follow each other, and both must end within 300 frames.
    const FRAMES: u32 = 120;

    /// Called once a frame. Gives the amount to shrink to, when the time has come.
    pub fn shrunk(&mut self, used: u64, held: u64) -> Option<u64> {
        self.peak = self.peak.max(used);
        self.frames += 1;
        if self.peak >= held / 2 {
            *self = Self::default();
        }
        (self.frames >= Self::FRAMES).then(|| std::mem::take(self).peak)
    }
}

/// A storage buffer that is replaced by a larger one when it has to be.
pub struct GrowingBuffer {
    label: &'static str,
    what: &'static str,
    buffer: wgpu::Buffer,
    idle: Idle,
}

impl GrowingBuffer {
    /// Holds an element of any array that the shaders declare, so that it can always be bound.
    const MIN_BYTES: u64 = 256;

    /// A tiny buffer of zeros, for storage and copies and whatever else `usage` adds.
    pub fn new(device: &wgpu::Device, label: &'static str, usage: wgpu::BufferUsages) -> Self {
        use wgpu::BufferUsages as Usage;
        let usage = usage | Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC;
        let buffer = create(device, label, Self::MIN_BYTES, usage);
        Self { label, what: "this frame's data", buffer, idle: Idle::default() }
    }

    /// Names what a user must reduce when it is full.
    #[must_use]
    pub fn holding(self, what: &'static str) -> Self {
        Self { what, ..self }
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
        TooLarge::check(&format!("{}, in bytes,", self.what), bytes, allowed)?;
        // An eighth to spare keeps growth amortised without doubling a unit's memory.
        let size =
            bytes.max(self.buffer.size() / 8 * 9).next_multiple_of(Self::MIN_BYTES).min(allowed);
        Ok(Some(self.replace(device, size)))
    }

    /// Called once a frame. Once most of it has lain idle it shrinks, keeps its first
    /// `used_bytes`, and says so.
    pub fn trim(&mut self, recorder: &mut Recorder<'_>, used_bytes: u64) -> bool {
        let used_bytes = used_bytes.max(1).next_multiple_of(Self::MIN_BYTES);
        let Some(size) = self.idle.shrunk(used_bytes, self.buffer.size()) else { return false };
        let old = self.replace(recorder.device, size);
        recorder.encoder.copy_buffer_to_buffer(&old, 0, &self.buffer, 0, size);
        true
    }

    /// [`Self::trim`], then [`Self::reserve`]: for a buffer that each frame fills anew.
    pub fn fit(
        &mut self,
        recorder: &mut Recorder<'_>,
        bytes: u64,
    ) -> Result<Option<wgpu::Buffer>, TooLarge> {
        self.trim(recorder, bytes);
        self.reserve(recorder.device, bytes)
    }

    fn replace(&mut self, device: &wgpu::Device, size: u64) -> wgpu::Buffer {
        let new = create(device, self.label, size, self.buffer.usage());
        std::mem::replace(&mut self.buffer, new)
    }
}

/// An empty buffer that can also be copied to and from.
pub fn create_copyable(
    device: &wgpu::Device,
    label: &str,
    size: u64,
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    create(device, label, size, usage | wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC)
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

/// A buffer that starts with `contents`, which are whole words. Unlike wgpu's own, this does not
/// panic on a lost device.
pub fn create_filled(
    device: &wgpu::Device,
    label: &str,
    contents: &[u8],
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    let (label, size) = (Some(label), contents.len() as u64);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label,
        size,
        usage,
        mapped_at_creation: true,
    });
    if buffer.get_mapped_range_mut(..).map(|mut view| view.copy_from_slice(contents)).is_ok() {
        buffer.unmap();
    }
    buffer
}
