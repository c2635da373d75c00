//! What is bound to a shader, by name.

use throng_shaders::Binding;

use crate::buffer::GrowingBuffer;

/// Something to bind.
#[derive(Clone, Copy)]
pub enum Resource<'a> {
    /// All of a buffer.
    Buffer(&'a wgpu::Buffer),
    /// Part of a buffer: its offset and size in bytes.
    Range(&'a wgpu::Buffer, u64, u64),
    /// A texture.
    Texture(&'a wgpu::TextureView),
    /// A sampler.
    Sampler(&'a wgpu::Sampler),
}

impl<'a> From<&'a wgpu::Buffer> for Resource<'a> {
    fn from(buffer: &'a wgpu::Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

impl<'a> From<&'a GrowingBuffer> for Resource<'a> {
    fn from(buffer: &'a GrowingBuffer) -> Self {
        Self::Buffer(buffer.buffer())
    }
}

impl<'a> From<&'a wgpu::TextureView> for Resource<'a> {
    fn from(view: &'a wgpu::TextureView) -> Self {
        Self::Texture(view)
    }
}

impl<'a> From<&'a wgpu::Sampler> for Resource<'a> {
    fn from(sampler: &'a wgpu::Sampler) -> Self {
        Self::Sampler(sampler)
    }
}

/// Resources by the names that shaders know them by. Each shader takes those that it declares.
#[derive(Clone, Default)]
pub struct Resources<'a>(Vec<(Binding, Resource<'a>)>);

impl<'a> Resources<'a> {
    /// Adds one, in place of any other of that name.
    #[must_use]
    pub fn with(mut self, binding: Binding, resource: impl Into<Resource<'a>>) -> Self {
        self.0.push((binding, resource.into()));
        self
    }

    /// Adds several.
    #[must_use]
    pub fn and(mut self, others: &Self) -> Self {
        self.0.extend_from_slice(&others.0);
        self
    }

    pub(crate) fn get(&self, binding: Binding) -> Option<Resource<'a>> {
        self.0.iter().rfind(|(name, _)| *name == binding).map(|&(_, resource)| resource)
    }
}

#[derive(Clone)]
pub(crate) enum Held {
    Range(wgpu::Buffer, u64, u64),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl<'a> Resource<'a> {
    pub(crate) fn hold(self) -> Held {
        match self {
            Self::Buffer(buffer) => Held::Range(buffer.clone(), 0, buffer.size()),
            Self::Range(buffer, offset, size) => Held::Range(buffer.clone(), offset, size),
            Self::Texture(view) => Held::Texture(view.clone()),
            Self::Sampler(sampler) => Held::Sampler(sampler.clone()),
        }
    }

    pub(crate) fn is(self, held: &Held) -> bool {
        match (self, held) {
            (Self::Buffer(a), Held::Range(b, ..)) => a == b,
            (Self::Range(a, offset, size), Held::Range(b, held_offset, held_size)) => {
                (a, offset, size) == (b, *held_offset, *held_size)
            }
            (Self::Texture(a), Held::Texture(b)) => a == b,
            (Self::Sampler(a), Held::Sampler(b)) => a == b,
            _ => false,
        }
    }

    pub(crate) fn binding(self) -> wgpu::BindingResource<'a> {
        match self {
            Self::Buffer(buffer) => buffer.as_entire_binding(),
            Self::Range(buffer, offset, size) => {
                wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer,
                    offset,
                    size: wgpu::BufferSize::new(size),
                })
            }
            Self::Texture(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        }
    }
}
