//! Textures that passes draw into.

/// The shape of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetShape {
    /// In pixels.
    pub size: [u32; 2],
    /// None for a texture that is no array.
    pub layers: Option<u32>,
    /// Of MSAA.
    pub sample_count: u32,
}

impl From<[u32; 2]> for TargetShape {
    fn from(size: [u32; 2]) -> Self {
        Self { size, layers: None, sample_count: 1 }
    }
}

/// A texture of one mip level.
pub fn create_target(
    device: &wgpu::Device,
    label: &str,
    shape: impl Into<TargetShape>,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let TargetShape { size: [width, height], layers, sample_count } = shape.into();
    let descriptor = wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: layers.unwrap_or(1) },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    };
    let dimension = layers.map(|_| wgpu::TextureViewDimension::D2Array);
    let view = wgpu::TextureViewDescriptor { dimension, ..Default::default() };
    device.create_texture(&descriptor).create_view(&view)
}

/// One layer of an array.
pub fn layer_of(array: &wgpu::TextureView, layer: u32) -> wgpu::TextureView {
    array.texture().create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

/// In pixels.
pub fn size_of_target(target: &wgpu::TextureView) -> [u32; 2] {
    [target.texture().width(), target.texture().height()]
}

/// Of a target of this size.
pub fn pixel_count([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}
