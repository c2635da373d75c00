//! What the software rasteriser draws into: the visibility buffer, and each camera's shaded pixels.

use std::ops::Range;

use throng_gpu::internal::{
    Binding, GrowingBuffer, Recorder, Resources, TargetShape, create_target, max_binding_bytes,
    pixel_count,
};

use super::cameras::Camera;
use crate::abi::{self, TILE_PX};
use crate::api::Result;

/// Of a sample: its depth, and its depth and id.
const DEPTH_BYTES: u64 = 4;
const VISIBILITY_BYTES: u64 = 8;
/// A view whose samples take more than this is drawn in bands, even where the device could hold it.
const MAX_BAND_BYTES: u64 = 256 << 20;
const SHADED_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
const SHADED_BYTES: u64 = 16;
/// In a camera's list of tiles, the indices follow the draw's arguments.
const TILE_ARGUMENT_BYTES: u64 = 32;

/// Whether the visibility buffer can hold the depth of a whole view.
pub(super) fn holds_depth(device: &wgpu::Device, size_px: [u32; 2], samples: u32) -> bool {
    depth_bytes(size_px, samples) <= max_binding_bytes(&device.limits())
}

fn depth_bytes(size_px: [u32; 2], samples: u32) -> u64 {
    DEPTH_BYTES * pixel_count(size_px) * u64::from(samples)
}

/// The rows of pixels in each band of a view. It has none if not even one row of tiles fits.
pub(crate) fn bands(device: &wgpu::Device, view: &abi::View) -> Vec<Range<u32>> {
    let [width, height] = view.size_px;
    let most_bytes = max_binding_bytes(&device.limits()).min(MAX_BAND_BYTES);
    let most_rows = most_bytes / (VISIBILITY_BYTES * u64::from(width) * u64::from(view.samples()));
    let most_rows =
        if most_rows >= u64::from(height) { height } else { most_rows as u32 / TILE_PX * TILE_PX };
    if most_rows == 0 {
        return Vec::new();
    }
    let rows = height.div_ceil(height.div_ceil(most_rows)).next_multiple_of(TILE_PX);
    (0..height).step_by(rows as usize).map(|first| first..height.min(first + rows)).collect()
}

/// One camera's pixels, between shading and the composite.
pub(crate) struct Shaded {
    shape: TargetShape,
    /// A layer for each sample of the host's target, and another if it stores surfaces.
    pub pixels: wgpu::TextureView,
    /// The draw of the tiles that hold any.
    pub tiles: wgpu::Buffer,
}

impl Shaded {
    fn new(device: &wgpu::Device, shape: TargetShape) -> Self {
        use wgpu::BufferUsages as Usage;
        let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING;
        let tile_count = pixel_count(shape.size.map(|side| side.div_ceil(TILE_PX)));
        let tiles = wgpu::BufferDescriptor {
            label: Some("Shaded::tiles"),
            size: TILE_ARGUMENT_BYTES + tile_count * size_of::<[u32; 6]>() as u64,
            usage: Usage::STORAGE | Usage::INDIRECT | Usage::INDEX | Usage::COPY_DST,
            mapped_at_creation: false,
        };
        let pixels = create_target(device, "Shaded::pixels", shape, SHADED_FORMAT, usage);
        Self { shape, pixels, tiles: device.create_buffer(&tiles) }
    }

    fn gpu_bytes(&self) -> u64 {
        let samples = pixel_count(self.shape.size) * u64::from(self.shape.layers.unwrap_or(1));
        SHADED_BYTES * samples + self.tiles.size()
    }
}

pub(crate) struct RasterTargets {
    /// Empty between views, so they all share it.
    visibility: GrowingBuffer,
    /// By camera; none where this frame leaves it to the hardware.
    pub shaded: Vec<Option<Shaded>>,
}

impl RasterTargets {
    pub fn new(device: &wgpu::Device) -> Self {
        let visibility =
            GrowingBuffer::new(device, "RasterTargets::visibility", wgpu::BufferUsages::empty());
        Self { visibility, shaded: Vec::new() }
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.visibility.buffer().size()
            + self.shaded.iter().flatten().map(Shaded::gpu_bytes).sum::<u64>()
    }

    /// Makes room for the views that compute. The cameras come first among them.
    pub fn begin(
        &mut self,
        recorder: &mut Recorder<'_>,
        views: &[abi::View],
        cameras: &[Camera],
    ) -> Result<()> {
        let device = recorder.device;
        let bytes = |(index, view): (usize, &abi::View)| {
            let whole_depth = depth_bytes(view.size_px, view.samples());
            let Some(camera) = cameras.get(index) else { return whole_depth };
            let band = [view.size_px[0], bands(device, view)[0].end];
            let band = VISIBILITY_BYTES * pixel_count(band) * u64::from(view.samples());
            band.max(camera.occluders.unit_size_px.map_or(0, |_| whole_depth))
        };
        let computing = views.iter().enumerate().filter(|(_, view)| view.computes());
        self.visibility.fit(recorder, computing.map(bytes).max().unwrap_or(0))?;

        self.shaded.resize_with(cameras.len(), || None);
        for ((shaded, view), camera) in self.shaded.iter_mut().zip(views).zip(cameras) {
            let layers = Some(camera.sampling.layer_count());
            let shape = view.computes().then_some(TargetShape { layers, ..view.size_px.into() });
            if shaded.as_ref().map(|it| it.shape) != shape {
                *shaded = shape.map(|shape| Shaded::new(device, shape));
            }
            if let Some(shaded) = shaded {
                recorder.encoder.clear_buffer(&shaded.tiles, 0, Some(TILE_ARGUMENT_BYTES));
            }
        }
        Ok(())
    }

    pub fn resources(&self) -> Resources<'_> {
        Resources::default().with(Binding::Visibility, &self.visibility)
    }

    /// Empties what may have been rasterised of a view's depth alone.
    pub fn clear_depth(&self, encoder: &mut wgpu::CommandEncoder, view: &abi::View) {
        let bytes = depth_bytes(view.size_px, view.samples());
        encoder.clear_buffer(self.visibility.buffer(), 0, Some(bytes));
    }
}
