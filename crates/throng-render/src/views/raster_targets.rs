//! What the software rasteriser draws into: the visibility buffer, and each camera's shaded pixels.

use throng_gpu::internal::{
    Binding, GrowingBuffer, Recorder, Resources, create_target, max_binding_bytes, pixel_count,
    size_of_target,
};

use crate::abi;
use crate::api::Result;

const VISIBILITY_BYTES_PER_PX: u64 = 8;
const SHADED_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
const SHADED_BYTES_PER_PX: u64 = 16;

pub(crate) struct RasterTargets {
    /// Empty between views, so they all share it.
    visibility: GrowingBuffer,
    /// By camera; none where this frame leaves it to the hardware.
    pub shaded: Vec<Option<wgpu::TextureView>>,
}

impl RasterTargets {
    pub fn new(device: &wgpu::Device) -> Self {
        let visibility =
            GrowingBuffer::new(device, "RasterTargets::visibility", wgpu::BufferUsages::empty());
        Self { visibility, shaded: Vec::new() }
    }

    /// Of the largest view that it can hold.
    pub fn max_pixels(device: &wgpu::Device) -> u64 {
        max_binding_bytes(&device.limits()) / VISIBILITY_BYTES_PER_PX
    }

    pub fn gpu_bytes(&self) -> u64 {
        let pixels = self.shaded.iter().flatten().map(size_of_target).map(pixel_count);
        self.visibility.buffer().size() + SHADED_BYTES_PER_PX * pixels.sum::<u64>()
    }

    /// Makes room for the views that compute. The cameras come first among them.
    pub fn begin(
        &mut self,
        recorder: &mut Recorder<'_>,
        views: &[abi::View],
        camera_count: usize,
    ) -> Result<()> {
        let device = recorder.device;
        let size_of = |view: &abi::View| view.computes().then_some(view.size_px);
        let most_pixels = views.iter().filter_map(size_of).map(pixel_count).max().unwrap_or(0);
        self.visibility.fit(recorder, VISIBILITY_BYTES_PER_PX * most_pixels)?;
        self.shaded.resize_with(camera_count, || None);
        let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING;
        for (shaded, size_px) in self.shaded.iter_mut().zip(views.iter().map(size_of)) {
            if shaded.as_ref().map(size_of_target) != size_px {
                let label = "RasterTargets::shaded";
                *shaded = size_px.map(|it| create_target(device, label, it, SHADED_FORMAT, usage));
            }
        }
        Ok(())
    }

    pub fn resources(&self) -> Resources<'_> {
        Resources::default().with(Binding::Visibility, &self.visibility)
    }

    /// Empties what may have been rasterised for a view of this size.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder, size_px: [u32; 2]) {
        let bytes = VISIBILITY_BYTES_PER_PX * pixel_count(size_px);
        encoder.clear_buffer(self.visibility.buffer(), 0, Some(bytes));
    }
}
