//! The heights of the ground that markers lie on.

use glam::{UVec2, Vec2};
use throng_gpu::internal::{Compiler, create_target, size_of_target};

use crate::error::{Result, SpriteError, require};

/// A height map on the GPU, for [`SpriteView::ground`](crate::SpriteView::ground). Clones share it.
///
/// Texel `[x, z]` lies at `origin + [x, z] * spacing`, and heights are blended linearly. By default
/// its middle is at the world's origin, and its edges' heights go on for ever.
#[derive(Clone, Debug)]
pub struct GroundHeights {
    pub(crate) texture: wgpu::TextureView,
    pub(crate) spacing: f32,
    pub(crate) origin: Vec2,
    pub(crate) repeats: bool,
}

impl GroundHeights {
    /// Uploads heights that come in rows along X.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        size: [u32; 2],
        spacing: f32,
        heights: &[f32],
    ) -> Result<Self> {
        let ([width, depth], most) = (size, device.limits().max_texture_dimension_2d);
        require(size.iter().all(|side| (1..=most).contains(side)), || {
            format!("the ground must have from 1 to {most} heights a side, not {width} by {depth}")
        })?;
        require(heights.len() == width as usize * depth as usize, || {
            format!("a ground of {width} by {depth} cannot have {} heights", heights.len())
        })?;
        require(heights.iter().all(|it| it.is_finite()), || {
            "the ground's heights must be finite".into()
        })?;
        let upload = || {
            let view = create_heights(device, size);
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(4 * width),
                ..Default::default()
            };
            let texture = view.texture();
            queue.write_texture(
                texture.as_image_copy(),
                bytemuck::cast_slice(heights),
                layout,
                texture.size(),
            );
            view
        };
        let view = Compiler::new(device, None).checked(upload).map_err(SpriteError::Unsupported)?;
        Self::from_texture(view.texture(), spacing)
    }

    /// The red channel of the host's own texture, in world units, as it is in each frame. It needs
    /// one layer, a float format and `TEXTURE_BINDING` usage.
    pub fn from_texture(texture: &wgpu::Texture, spacing: f32) -> Result<Self> {
        let sample_type = texture.format().sample_type(None, None);
        let is_usable = matches!(sample_type, Some(wgpu::TextureSampleType::Float { .. }))
            && texture.dimension() == wgpu::TextureDimension::D2
            && (texture.depth_or_array_layers(), texture.sample_count()) == (1, 1)
            && texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING);
        require(is_usable, || {
            "the ground needs a 2D float texture of one layer and one sample, with `TEXTURE_BINDING` usage".into()
        })?;
        require((1e-6..=1e9).contains(&spacing), || {
            format!("the ground's spacing must be from a millionth to a billion, not {spacing}")
        })?;
        let texture = texture.create_view(&Default::default());
        let origin = (UVec2::from(size_of_target(&texture)) - 1).as_vec2() * spacing / -2.0;
        Ok(Self { texture, spacing, origin, repeats: false })
    }

    /// Moves it so that its first texel lies at this X and Z.
    #[must_use]
    pub fn origin(self, origin: impl Into<Vec2>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// Tiles the world with it, every `size * spacing`.
    #[must_use]
    pub fn repeat(self, repeats: bool) -> Self {
        Self { repeats, ..self }
    }
}

pub(crate) fn create_heights(device: &wgpu::Device, size: [u32; 2]) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    create_target(device, "GroundHeights::texture", size, wgpu::TextureFormat::R32Float, usage)
}
