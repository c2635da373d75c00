//! The GPU's side of a pool, which grows by a copy on the GPU.

use throng_gpu::internal::{Recorder, create_copyable};

/// What a pool that has had to grow from `old` grows to at least, so that it seldom does.
pub(super) fn with_spare(old: u64) -> u64 {
    old + old / 4
}

pub(super) fn grow_buffer(
    recorder: &mut Recorder<'_>,
    label: &str,
    buffer: &mut wgpu::Buffer,
    size: u64,
) {
    if size > buffer.size() {
        let larger = create_copyable(recorder.device, label, size, buffer.usage());
        recorder.encoder.copy_buffer_to_buffer(buffer, 0, &larger, 0, buffer.size());
        *buffer = larger;
    }
}

/// A texture of one mip level. It is tiny until it first grows.
pub(super) struct GrowingTexture {
    label: &'static str,
    dimension: wgpu::TextureViewDimension,
    pub view: wgpu::TextureView,
    /// The same texels, with no sRGB decoding.
    pub plain_view: wgpu::TextureView,
    /// None while it is tiny.
    pub extent: Option<wgpu::Extent3d>,
}

impl GrowingTexture {
    pub fn new(
        device: &wgpu::Device,
        label: &'static str,
        format: wgpu::TextureFormat,
        dimension: wgpu::TextureViewDimension,
    ) -> Self {
        let block = wgpu::Extent3d::default().physical_size(format);
        let [view, plain_view] = create_views(device, label, format, dimension, block);
        Self { label, dimension, view, plain_view, extent: None }
    }

    /// Every texel keeps its place.
    pub fn grow(&mut self, recorder: &mut Recorder<'_>, extent: wgpu::Extent3d) {
        if self.extent == Some(extent) {
            return;
        }
        let old = self.view.texture();
        let [larger, plain] =
            create_views(recorder.device, self.label, old.format(), self.dimension, extent);
        if let Some(held) = self.extent.replace(extent) {
            let (from, to) = (old.as_image_copy(), larger.texture().as_image_copy());
            recorder.encoder.copy_texture_to_texture(from, to, held);
        }
        (self.view, self.plain_view) = (larger, plain);
    }
}

fn create_views(
    device: &wgpu::Device,
    label: &str,
    format: wgpu::TextureFormat,
    dimension: wgpu::TextureViewDimension,
    size: wgpu::Extent3d,
) -> [wgpu::TextureView; 2] {
    use wgpu::TextureUsages as Usage;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::TEXTURE_BINDING | Usage::COPY_DST | Usage::COPY_SRC,
        view_formats: &[format.remove_srgb_suffix()],
    });
    [format, format.remove_srgb_suffix()].map(|format| {
        let (format, dimension) = (Some(format), Some(dimension));
        texture.create_view(&wgpu::TextureViewDescriptor {
            format,
            dimension,
            ..Default::default()
        })
    })
}
