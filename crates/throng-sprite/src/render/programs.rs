//! The pipelines, and what each material adds to them.

use std::collections::hash_map::Entry;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use rustc_hash::FxHashMap;
use throng_gpu::DepthMode;
use throng_gpu::internal::{Bindings, Kernel, Kind, PrefixSum, shader_module};
use throng_shaders::{SPRITE_CULL, SPRITE_DRAW, SPRITE_SHADE};

use super::SpriteOptions;
use crate::SpriteMaterial;
use crate::error::{Result, SpriteError};
use crate::identity::{Identity, Watch};
use crate::material::Shader;

/// All that a batch sets in the pass.
#[derive(Clone)]
pub(super) struct Look {
    pub pipeline: wgpu::RenderPipeline,
    pub texture: wgpu::BindGroup,
    pub own: Option<wgpu::BindGroup>,
}

/// Each view has a clone, to bind its own buffers with.
#[derive(Clone)]
pub(super) struct Passes {
    pub mark: Kernel,
    pub sum: PrefixSum,
    pub compact: Kernel,
    pub draw: Bindings,
}

pub(super) struct Programs {
    pub passes: Passes,
    pub sampler: wgpu::Sampler,
    layouts: Layouts,
    plain: Look,
    pipelines: Cache<wgpu::RenderPipeline>,
    textures: Cache<wgpu::BindGroup>,
}

type Cache<T> = FxHashMap<usize, (Watch, T)>;

struct Layouts {
    options: SpriteOptions,
    view: wgpu::BindGroupLayout,
    texture: wgpu::BindGroupLayout,
}

impl Programs {
    pub fn new(device: &wgpu::Device, options: SpriteOptions) -> Result<Self> {
        let features = device.features();
        let formats = options.depth_format.into_iter().chain([options.color_format]);
        if let Some(format) = formats.clone().find(|it| !features.contains(it.required_features()))
        {
            return Err(SpriteError::Unsupported(format!("this device lacks {format:?}")));
        }
        caught(device, || Self::compile(device, options)).map_err(|cause| {
            SpriteError::Unsupported(format!("cannot draw sprites with {options:?}: {cause}"))
        })
    }

    fn compile(device: &wgpu::Device, options: SpriteOptions) -> Self {
        use Kind::{FilteredArray, Read, Sampler, Uniform, Write};
        let numbered = |more: &[Kind]| -> Vec<(u32, Kind)> {
            (0..).zip([Uniform, Read, Read, Read, Read].iter().chain(more).copied()).collect()
        };
        let cull = shader_module(device, "Sprites::cull", SPRITE_CULL);
        let compacting =
            [(0, Uniform), (5, Read), (6, Read), (7, Write), (8, Write), (9, Write), (10, Write)];
        let drawing = numbered(&[Read, FilteredArray, Sampler]);
        let passes = Passes {
            mark: Kernel::new(device, &cull, "mark", &numbered(&[Read, Read, Write, Write])),
            sum: PrefixSum::new(device),
            compact: Kernel::new(device, &cull, "compact", &compacting),
            draw: Bindings::new(
                device,
                "Sprites::draw",
                wgpu::ShaderStages::VERTEX_FRAGMENT,
                &drawing,
            ),
        };
        let layouts = Layouts::new(device, options, passes.draw.layout());
        let blank = super::pages::create_texture(device, "Sprites::no_texture", 1, 1, 1);
        let plain = Look {
            pipeline: layouts.pipeline(device, None),
            texture: layouts.bind_texture(device, &blank.create_view(&Default::default())),
            own: None,
        };
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("Sprites::sampler"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let (pipelines, textures) = Default::default();
        Self { passes, sampler, layouts, plain, pipelines, textures }
    }

    pub fn options(&self) -> SpriteOptions {
        self.layouts.options
    }

    pub fn forget_dropped_materials(&mut self) {
        self.pipelines.retain(|_, (shader, _)| shader.is_alive());
        self.textures.retain(|_, (material, _)| material.is_alive());
    }

    pub fn look(
        &mut self,
        device: &wgpu::Device,
        material: Option<&SpriteMaterial>,
    ) -> Result<Look> {
        let (mut look, layouts) = (self.plain.clone(), &self.layouts);
        let Some(material) = material else { return Ok(look) };
        let blame = |cause| SpriteError::InvalidMaterial { name: material.name().into(), cause };
        if let Some(shader) = &material.shader {
            let compile = || caught(device, || layouts.pipeline(device, Some(shader)));
            look.pipeline =
                cached(&mut self.pipelines, &shader.identity, compile).map_err(blame)?;
        }
        if let Some(texture) = &material.texture {
            let bind = || caught(device, || layouts.bind_texture(device, texture));
            look.texture = cached(&mut self.textures, &material.identity, bind).map_err(blame)?;
        }
        Ok(Look { own: material.bind_group.clone(), ..look })
    }
}

impl Layouts {
    fn new(device: &wgpu::Device, options: SpriteOptions, view: &wgpu::BindGroupLayout) -> Self {
        let texture = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("SpriteMaterial::texture"),
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility: wgpu::ShaderStages::FRAGMENT,
                ty: wgpu::BindingType::Texture {
                    sample_type: wgpu::TextureSampleType::Float { filterable: true },
                    view_dimension: wgpu::TextureViewDimension::D2,
                    multisampled: false,
                },
                count: None,
            }],
        });
        Self { options, view: view.clone(), texture }
    }

    fn bind_texture(&self, device: &wgpu::Device, view: &wgpu::TextureView) -> wgpu::BindGroup {
        let resource = wgpu::BindingResource::TextureView(view);
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("SpriteMaterial::texture"),
            layout: &self.texture,
            entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
        })
    }

    fn pipeline(&self, device: &wgpu::Device, shader: Option<&Shader>) -> wgpu::RenderPipeline {
        use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm, Rgba16Unorm};
        let (options, label) = (self.options, Some("Sprites::draw"));
        let shade = shader.map_or(SPRITE_SHADE, |shader| &shader.wgsl);
        let module = &shader_module(device, "Sprites::draw", &[SPRITE_DRAW, shade].concat());
        let own = shader.and_then(|shader| shader.layout.as_ref());
        let groups: Vec<_> = [&self.view, &self.texture].into_iter().chain(own).map(Some).collect();
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups,
            immediate_size: 0,
        });
        let encodes =
            [Rgba8Unorm, Bgra8Unorm, Rgb10a2Unorm, Rgba16Unorm].contains(&options.color_format);
        let constants = &[
            ("ENCODE_SRGB", encodes.into()),
            ("IS_MULTISAMPLED", (options.sample_count > 1).into()),
            ("HAS_HOOK", shader.is_some().into()),
        ];
        let compilation_options =
            wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let depth_stencil = options.depth_format.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(false),
            depth_compare: Some(match options.depth_mode {
                DepthMode::Standard => wgpu::CompareFunction::LessEqual,
                DepthMode::Reversed => wgpu::CompareFunction::GreaterEqual,
            }),
            stencil: Default::default(),
            bias: Default::default(),
        });
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: compilation_options.clone(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("fragment"),
                compilation_options,
                targets: &[Some(wgpu::ColorTargetState {
                    blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                    ..options.color_format.into()
                })],
            }),
            primitive: Default::default(),
            depth_stencil,
            multisample: wgpu::MultisampleState {
                count: options.sample_count,
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}

fn cached<T: Clone>(
    cache: &mut Cache<T>,
    owner: &Identity,
    make: impl FnOnce() -> Result<T, String>,
) -> Result<T, String> {
    Ok(match cache.entry(owner.key()) {
        Entry::Occupied(known) => known.get().1.clone(),
        Entry::Vacant(place) => place.insert((owner.watch(), make()?)).1.clone(),
    })
}

/// Turns wgpu's complaint into an error. A browser answers too late for that, and logs its own.
fn caught<T>(device: &wgpu::Device, make: impl FnOnce() -> T) -> Result<T, String> {
    let scope = (!cfg!(target_family = "wasm"))
        .then(|| device.push_error_scope(wgpu::ErrorFilter::Validation));
    let made = make();
    match scope.map(|scope| pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop()))) {
        Some(Poll::Ready(Some(error))) => Err(error.to_string().trim().into()),
        _ => Ok(made),
    }
}
