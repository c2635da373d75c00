//! Bind groups that are made again only when one of their resources is replaced.

/// What a shader expects at a binding.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// A uniform buffer.
    Uniform,
    /// A storage buffer that is only read.
    Read,
    /// A storage buffer that is written.
    Write,
    /// A 2D texture that is read by texel.
    Texels,
    /// An array of 2D textures that is read by texel.
    TexelArray,
    /// An array of 2D textures that is filtered.
    FilteredArray,
    /// A 2D texture of unsigned integers.
    Integers,
    /// An array of 2D depth textures.
    DepthArray,
    /// A sampler that compares depths.
    Comparison,
    /// A 2D storage texture that is written.
    Store(wgpu::TextureFormat),
    /// A filtering sampler.
    Sampler,
}

/// A layout with these (binding, kind) entries, all seen from `stages`.
fn bind_group_layout(
    device: &wgpu::Device,
    label: &str,
    stages: wgpu::ShaderStages,
    entries: &[(u32, Kind)],
) -> wgpu::BindGroupLayout {
    use wgpu::TextureSampleType::{Depth, Float, Uint};
    use wgpu::TextureViewDimension::{D2, D2Array};
    let buffer = |ty: wgpu::BufferBindingType| wgpu::BindingType::Buffer {
        ty,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let texture = |sample_type: wgpu::TextureSampleType,
                   view_dimension: wgpu::TextureViewDimension| {
        wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }
    };
    let entry = |&(binding, kind): &(u32, Kind)| {
        let ty = match kind {
            Kind::Uniform => buffer(wgpu::BufferBindingType::Uniform),
            Kind::Read => buffer(wgpu::BufferBindingType::Storage { read_only: true }),
            Kind::Write => buffer(wgpu::BufferBindingType::Storage { read_only: false }),
            Kind::Texels => texture(Float { filterable: false }, D2),
            Kind::TexelArray => texture(Float { filterable: false }, D2Array),
            Kind::FilteredArray => texture(Float { filterable: true }, D2Array),
            Kind::Integers => texture(Uint, D2),
            Kind::DepthArray => texture(Depth, D2Array),
            Kind::Comparison => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
            Kind::Store(format) => wgpu::BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format,
                view_dimension: D2,
            },
            Kind::Sampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        };
        wgpu::BindGroupLayoutEntry { binding, visibility: stages, ty, count: None }
    };
    let entries: Vec<wgpu::BindGroupLayoutEntry> = entries.iter().map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(label),
        entries: &entries,
    })
}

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

impl<'a> From<&'a crate::buffer::GrowingBuffer> for Resource<'a> {
    fn from(buffer: &'a crate::buffer::GrowingBuffer) -> Self {
        Self::Buffer(buffer.buffer())
    }
}

#[derive(Clone)]
enum Held {
    Range(wgpu::Buffer, u64, u64),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl<'a> Resource<'a> {
    fn hold(self) -> Held {
        match self {
            Self::Buffer(buffer) => Held::Range(buffer.clone(), 0, buffer.size()),
            Self::Range(buffer, offset, size) => Held::Range(buffer.clone(), offset, size),
            Self::Texture(view) => Held::Texture(view.clone()),
            Self::Sampler(sampler) => Held::Sampler(sampler.clone()),
        }
    }

    fn is(self, held: &Held) -> bool {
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

    fn binding(self) -> wgpu::BindingResource<'a> {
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

/// A layout, and the bind group last made for it.
#[derive(Clone)]
pub struct Bindings {
    label: &'static str,
    layout: wgpu::BindGroupLayout,
    numbers: Vec<u32>,
    made: Option<(Vec<Held>, wgpu::BindGroup)>,
}

impl Bindings {
    /// Has nothing bound yet.
    pub fn new(
        device: &wgpu::Device,
        label: &'static str,
        stages: wgpu::ShaderStages,
        entries: &[(u32, Kind)],
    ) -> Self {
        let layout = bind_group_layout(device, label, stages, entries);
        Self { label, layout, numbers: entries.iter().map(|entry| entry.0).collect(), made: None }
    }

    /// The layout.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }

    /// A bind group of these resources, given in the order of the layout's entries.
    pub fn bind(&mut self, device: &wgpu::Device, resources: &[Resource<'_>]) -> &wgpu::BindGroup {
        assert_eq!(resources.len(), self.numbers.len(), "{}", self.label);
        self.made
            .take_if(|(held, _)| !resources.iter().zip(held.iter()).all(|(new, old)| new.is(old)));
        let (_, group) = self.made.get_or_insert_with(|| {
            let entries: Vec<wgpu::BindGroupEntry<'_>> = std::iter::zip(&self.numbers, resources)
                .map(|(&binding, resource)| wgpu::BindGroupEntry {
                    binding,
                    resource: resource.binding(),
                })
                .collect();
            let descriptor = wgpu::BindGroupDescriptor {
                label: Some(self.label),
                layout: &self.layout,
                entries: &entries,
            };
            (
                resources.iter().map(|resource| resource.hold()).collect(),
                device.create_bind_group(&descriptor),
            )
        });
        group
    }

    /// The bind group that [`Self::bind`] last returned.
    pub fn bound(&self) -> Option<&wgpu::BindGroup> {
        self.made.as_ref().map(|(_, group)| group)
    }

    /// Lets go of the resources, so that replaced ones can be freed while this is not in use.
    pub fn release(&mut self) {
        self.made = None;
    }
}
