//! The pipelines, and what each material adds to them.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use throng_gpu::internal::{
    Bindings, Compiler, Fault, Hooks, Kernel, PrefixSum, Program, RenderState, check_backend,
};
use throng_shaders::{SPRITE_COMPACT, SPRITE_DRAW, SPRITE_MARK};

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
    no_texture: wgpu::BindGroup,
    by_options: FxHashMap<SpriteOptions, Pipelines>,
    textures: Cache<wgpu::BindGroup>,
}

/// For one kind of pass.
struct Pipelines {
    plain: wgpu::RenderPipeline,
    by_shader: Cache<wgpu::RenderPipeline>,
}

type Cache<T> = FxHashMap<usize, (Watch, T)>;

struct Layouts {
    compiler: Compiler,
    options: SpriteOptions,
    view: wgpu::BindGroupLayout,
    texture: wgpu::BindGroupLayout,
}

impl Programs {
    pub fn new(compiler: &Compiler, options: SpriteOptions) -> Result<Self> {
        let refuse =
            |cause: String| SpriteError::Unsupported(format!("cannot use this device: {cause}"));
        check_backend(compiler.device().adapter_info().backend).map_err(refuse)?;
        let mut programs = compiler.checked(|| Self::compile(compiler, options)).map_err(refuse)?;
        programs.look(options, None)?;
        Ok(programs)
    }

    fn compile(compiler: &Compiler, options: SpriteOptions) -> Self {
        let device = compiler.device();
        let passes = Passes {
            mark: Kernel::new(compiler, &SPRITE_MARK),
            sum: PrefixSum::new(compiler),
            compact: Kernel::new(compiler, &SPRITE_COMPACT),
            draw: Bindings::new(device, &SPRITE_DRAW, 0, wgpu::ShaderStages::VERTEX_FRAGMENT),
        };
        let layouts = Layouts::new(compiler, options, passes.draw.layout());
        let blank = super::pages::create_texture(device, "Sprites::no_texture", 1, 1, 1);
        let no_texture = layouts.bind_texture(&blank.create_view(&Default::default()));
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("Sprites::sampler"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let (by_options, textures) = Default::default();
        Self { passes, sampler, layouts, no_texture, by_options, textures }
    }

    pub fn options(&self) -> SpriteOptions {
        self.layouts.options
    }

    pub fn compiled_count(&self) -> usize {
        self.layouts.compiler.compiled_count()
    }

    pub fn forget_dropped_materials(&mut self) {
        for pipelines in self.by_options.values_mut() {
            pipelines.by_shader.retain(|_, (shader, _)| shader.is_alive());
        }
        self.textures.retain(|_, (material, _)| material.is_alive());
    }

    pub fn look(
        &mut self,
        options: SpriteOptions,
        material: Option<&SpriteMaterial>,
    ) -> Result<Look> {
        let layouts = &self.layouts;
        let pipelines = match self.by_options.entry(options) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(layouts.pipelines(options)?),
        };
        let texture = self.no_texture.clone();
        let mut look = Look { pipeline: pipelines.plain.clone(), texture, own: None };
        let Some(material) = material else { return Ok(look) };
        let blame = |cause| SpriteError::InvalidMaterial { name: material.name().into(), cause };
        if let Some(shader) = &material.shader {
            let compile = || layouts.material_pipeline(options, shader);
            look.pipeline =
                cached(&mut pipelines.by_shader, &shader.identity, compile).map_err(blame)?;
        }
        if let Some(texture) = &material.texture {
            let bind = || layouts.compiler.checked(|| layouts.bind_texture(texture));
            look.texture = cached(&mut self.textures, &material.identity, bind).map_err(blame)?;
        }
        Ok(Look { own: material.bind_group.clone(), ..look })
    }
}

impl Layouts {
    fn new(compiler: &Compiler, options: SpriteOptions, view: &wgpu::BindGroupLayout) -> Self {
        let texture =
            compiler.device().create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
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
        Self { compiler: compiler.clone(), options, view: view.clone(), texture }
    }

    fn bind_texture(&self, view: &wgpu::TextureView) -> wgpu::BindGroup {
        let resource = wgpu::BindingResource::TextureView(view);
        self.compiler.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("SpriteMaterial::texture"),
            layout: &self.texture,
            entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
        })
    }

    fn pipelines(&self, options: SpriteOptions) -> Result<Pipelines> {
        let features = self.compiler.device().features();
        let mut formats = options.depth_format.into_iter().chain([options.color_format]);
        if let Some(format) = formats.find(|it| !features.contains(it.required_features())) {
            return Err(SpriteError::Unsupported(format!("this device lacks {format:?}")));
        }
        let plain =
            self.compiler.checked(|| self.pipeline(options, None, None)).map_err(|cause| {
                SpriteError::Unsupported(format!("cannot draw sprites with {options:?}: {cause}"))
            })?;
        Ok(Pipelines { plain, by_shader: Cache::default() })
    }

    fn material_pipeline(
        &self,
        options: SpriteOptions,
        shader: &Shader,
    ) -> Result<wgpu::RenderPipeline, String> {
        let hooks = read_shader(shader).map_err(|Fault { line, cause }| match line {
            Some(line) => format!("line {line}: {cause}"),
            None => cause,
        })?;
        self.compiler.checked(|| self.pipeline(options, Some(&hooks), shader.layout.as_ref()))
    }

    fn pipeline(
        &self,
        options: SpriteOptions,
        hooks: Option<&Hooks>,
        own_layout: Option<&wgpu::BindGroupLayout>,
    ) -> wgpu::RenderPipeline {
        use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm, Rgba16Unorm};
        let layouts = [Some(&self.view), Some(&self.texture), own_layout];
        let encodes =
            [Rgba8Unorm, Bgra8Unorm, Rgb10a2Unorm, Rgba16Unorm].contains(&options.color_format);
        let constants = &[
            ("ENCODE_SRGB", encodes.into()),
            ("IS_MULTISAMPLED", (options.sample_count > 1).into()),
            ("HAS_HOOK", hooks.is_some().into()),
        ];
        let state = RenderState {
            vertex_entry: "vertex",
            fragment_entry: Some("fragment"),
            color_targets: &[Some(wgpu::ColorTargetState {
                blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                ..options.color_format.into()
            })],
            depth_stencil: options.depth_format.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(false),
                depth_compare: Some(options.depth_mode.compare()),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: options.sample_count,
                ..Default::default()
            },
            ..Default::default()
        };
        let program = Program { hooks, constants, ..Program::new(&SPRITE_DRAW, &layouts) };
        self.compiler.render_pipeline("Sprites::draw", program, state)
    }
}

fn read_shader(shader: &Shader) -> Result<Hooks, Fault> {
    let hooks = Hooks::read(&SPRITE_DRAW, &shader.wgsl, &[])?;
    let cause = "its bindings go in @group(2), which `shader_with_bindings` gives it";
    hooks.check_bindings(shader.layout.as_ref().map(|_| 2), cause)?;
    Ok(hooks)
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
