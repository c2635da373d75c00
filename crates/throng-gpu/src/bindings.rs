//! Bind groups, laid out as a shader declares them, and made again only when a resource is replaced.

use throng_shaders::{Kind, Shader, Slot};

use crate::resources::{Held, Resources};

/// One group's layout, and the bind group last made for it.
#[derive(Clone)]
pub struct Bindings {
    label: &'static str,
    layout: wgpu::BindGroupLayout,
    slots: Vec<Slot>,
    made: Option<(Vec<Held>, wgpu::BindGroup)>,
}

impl Bindings {
    /// For what `shader` declares in `group`, with nothing bound yet.
    pub fn new(
        device: &wgpu::Device,
        shader: &Shader,
        group: u32,
        visibility: wgpu::ShaderStages,
    ) -> Self {
        let slots: Vec<Slot> =
            shader.slots.iter().filter(|it| it.group == group).copied().collect();
        // WGSL does not say whether a texture is filtered, and 32-bit floats and depths cannot be.
        let filterable = slots.iter().any(|slot| slot.kind == Kind::Sampler);
        let entry = |slot: &Slot| wgpu::BindGroupLayoutEntry {
            binding: slot.number,
            visibility,
            ty: binding_type(slot.kind, filterable),
            count: None,
        };
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(shader.name),
            entries: &Vec::from_iter(slots.iter().map(entry)),
        });
        Self { label: shader.name, layout, slots, made: None }
    }

    /// The layout.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }

    /// A bind group of those among `resources` that the shader declares.
    pub fn bind(&mut self, device: &wgpu::Device, resources: &Resources<'_>) -> &wgpu::BindGroup {
        let Self { label, layout, slots, made } = self;
        let find = |slot: &Slot| {
            let found = resources.get(slot.binding);
            found.unwrap_or_else(|| panic!("{label} was not given {:?}", slot.binding))
        };
        made.take_if(|(held, _)| !slots.iter().zip(&*held).all(|(slot, old)| find(slot).is(old)));
        let (_, group) = made.get_or_insert_with(|| {
            let entry = |slot: &Slot| wgpu::BindGroupEntry {
                binding: slot.number,
                resource: find(slot).binding(),
            };
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(label),
                layout,
                entries: &Vec::from_iter(slots.iter().map(entry)),
            });
            (slots.iter().map(|slot| find(slot).hold()).collect(), group)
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

fn binding_type(kind: Kind, filterable: bool) -> wgpu::BindingType {
    use wgpu::TextureSampleType::{Depth, Float, Uint};
    use wgpu::TextureViewDimension::{Cube, D2, D2Array};
    let buffer = |ty: wgpu::BufferBindingType| wgpu::BindingType::Buffer {
        ty,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let texture = |sample_type: wgpu::TextureSampleType,
                   view_dimension: wgpu::TextureViewDimension| {
        wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }
    };
    let store = |format: wgpu::TextureFormat, view_dimension: wgpu::TextureViewDimension| {
        let access = wgpu::StorageTextureAccess::WriteOnly;
        wgpu::BindingType::StorageTexture { access, format, view_dimension }
    };
    match kind {
        Kind::Uniform => buffer(wgpu::BufferBindingType::Uniform),
        Kind::Read => buffer(wgpu::BufferBindingType::Storage { read_only: true }),
        Kind::Write => buffer(wgpu::BufferBindingType::Storage { read_only: false }),
        Kind::Texture => texture(Float { filterable }, D2),
        Kind::TextureArray => texture(Float { filterable }, D2Array),
        Kind::MultisampledTexture => wgpu::BindingType::Texture {
            sample_type: Float { filterable: false },
            view_dimension: D2,
            multisampled: true,
        },
        Kind::UintTexture => texture(Uint, D2),
        Kind::UintArray => texture(Uint, D2Array),
        Kind::DepthArray => texture(Depth, D2Array),
        Kind::Cube => texture(Float { filterable }, Cube),
        Kind::Heights => texture(Float { filterable: false }, D2),
        Kind::LoadRgba32Uint => wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::ReadOnly,
            format: wgpu::TextureFormat::Rgba32Uint,
            view_dimension: D2,
        },
        Kind::StoreRgba32Uint => store(wgpu::TextureFormat::Rgba32Uint, D2),
        Kind::StoreR32Float => store(wgpu::TextureFormat::R32Float, D2),
        Kind::StoreRgba32UintArray => store(wgpu::TextureFormat::Rgba32Uint, D2Array),
        Kind::PointSampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
        Kind::Sampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        Kind::ComparisonSampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
    }
}
