//! The full-screen pass in which Bevy's own lighting shades Throng's surfaces.

use bevy::core_pipeline::FullscreenShader;
use bevy::mesh::{MeshAttributeCompressionFlags, MeshVertexBufferLayout, MeshVertexBufferLayouts};
use bevy::pbr::{MeshPipeline, MeshPipelineKey, MeshViewBindGroup, ViewKeyCache};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::binding_types::{
    texture_2d, texture_2d_multisampled, texture_depth_2d, texture_depth_2d_multisampled,
};
use bevy::render::render_resource::{
    BindGroupEntries, BindGroupLayoutDescriptor, BindGroupLayoutEntries, CachedRenderPipelineId,
    PipelineCache, RenderPipelineDescriptor, SpecializedMeshPipeline,
};
use bevy::render::renderer::{RenderContext, RenderDevice, ViewQuery};
use bevy::render::texture::{CachedTexture, TextureCache};
use bevy::render::view::{ExtractedView, ViewDepthStencilTexture, ViewTarget};
use throng::{Pass, wgpu};

use super::views::{CameraView, ViewIds};

pub(super) fn add_shader(app: &mut App) -> Handle<Shader> {
    let source = [include_str!("lighting.wesl"), throng::SURFACE_WGSL].concat();
    let shader = Shader::from_wesl(source, "embedded://bevy_throng/lighting.wesl");
    app.world_mut().add_asset(shader)
}

#[derive(Resource)]
pub(super) struct Pipelines {
    shader: Handle<Shader>,
    by_key: HashMap<MeshPipelineKey, CachedRenderPipelineId>,
}

/// A camera's units, between Throng's pass and Bevy's lighting.
#[derive(Component)]
pub(super) struct Surfaces {
    pub targets: [CachedTexture; 2],
    pipeline: CachedRenderPipelineId,
}

fn layout(samples: u32) -> BindGroupLayoutDescriptor {
    let (surface, depth) = match samples {
        1 => (texture_2d(wgpu::TextureSampleType::Uint), texture_depth_2d()),
        _ => (
            texture_2d_multisampled(wgpu::TextureSampleType::Uint),
            texture_depth_2d_multisampled(),
        ),
    };
    let entries =
        BindGroupLayoutEntries::sequential(wgpu::ShaderStages::FRAGMENT, (surface, surface, depth));
    BindGroupLayoutDescriptor::new("throng_surfaces", &entries)
}

impl Pipelines {
    pub fn new(shader: Handle<Shader>) -> Self {
        Self { shader, by_key: default() }
    }

    /// It starts from that of a mesh with no attributes, and so gets every setting that a mesh would.
    fn describe(
        &self,
        key: MeshPipelineKey,
        meshes: &MeshPipeline,
        fullscreen: &FullscreenShader,
    ) -> Result<RenderPipelineDescriptor> {
        let no_attributes = MeshVertexBufferLayout::new(
            Vec::new(),
            default(),
            MeshAttributeCompressionFlags::empty(),
        );
        let mut mesh =
            meshes.specialize(key, &MeshVertexBufferLayouts::default().insert(no_attributes))?;
        mesh.layout.truncate(2);
        mesh.layout.push(layout(key.msaa_samples()));
        mesh.fragment.iter_mut().for_each(|fragment| fragment.shader = self.shader.clone());
        Ok(RenderPipelineDescriptor {
            label: Some("throng_lighting".into()),
            vertex: fullscreen.to_vertex_state(),
            primitive: default(),
            depth_stencil: None,
            ..mesh
        })
    }
}

pub(super) fn expose_depth(mut cameras: Query<&mut Camera3d>) {
    for mut camera in &mut cameras {
        let usage = wgpu::TextureUsages::from(camera.depth_texture_usages);
        camera.depth_texture_usages = (usage | wgpu::TextureUsages::TEXTURE_BINDING).into();
    }
}

pub(super) fn prepare(
    mut commands: Commands,
    cameras: Query<(Entity, &ExtractedCamera, &ExtractedView, &Msaa), With<Camera3d>>,
    (device, mut textures): (Res<RenderDevice>, ResMut<TextureCache>),
    (mut pipelines, cache, keys): (ResMut<Pipelines>, Res<PipelineCache>, Res<ViewKeyCache>),
    (meshes, fullscreen): (Res<MeshPipeline>, Res<FullscreenShader>),
) -> Result {
    // Cameras run one after another, so those of one size share theirs.
    let mut shared: HashMap<(UVec2, u32), [CachedTexture; 2]> = default();
    for (entity, camera, view, msaa) in &cameras {
        let Some((size, &key)) =
            camera.physical_target_size.zip(keys.get(&view.retained_view_entity))
        else {
            commands.entity(entity).remove::<Surfaces>();
            continue;
        };
        let target = wgpu::TextureDescriptor {
            label: Some("throng_surfaces"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: msaa.samples(),
            dimension: wgpu::TextureDimension::D2,
            format: Pass::SURFACE_FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let create = || [(); 2].map(|()| textures.get(&device, target.clone()));
        let targets = shared.entry((size, msaa.samples())).or_insert_with(create).clone();
        if !pipelines.by_key.contains_key(&key) {
            let id = cache.queue_render_pipeline(pipelines.describe(key, &meshes, &fullscreen)?);
            pipelines.by_key.insert(key, id);
        }
        commands.entity(entity).insert(Surfaces { targets, pipeline: pipelines.by_key[&key] });
    }
    Ok(())
}

pub(super) fn light(
    view: ViewQuery<(
        CameraView,
        &Surfaces,
        &MeshViewBindGroup,
        &ViewTarget,
        &ViewDepthStencilTexture,
    )>,
    (cache, ids): (Res<PipelineCache>, Res<ViewIds>),
    mut context: RenderContext,
) {
    let (camera, surfaces, bindings, target, depth) = view.into_inner();
    let Some(pipeline) = ids.of(camera.view).and(cache.get_render_pipeline(surfaces.pipeline))
    else {
        return;
    };
    let [first, second] = surfaces.targets.each_ref().map(|target| &target.default_view);
    let group = context.render_device().create_bind_group(
        "throng_surfaces",
        &cache.get_bind_group_layout(&layout(camera.msaa.samples())),
        &BindGroupEntries::sequential((first, second, &depth.attachment.texture.default_view)),
    );
    // Bevy's opaque pass resolves it.
    let color =
        wgpu::RenderPassColorAttachment { resolve_target: None, ..target.get_color_attachment() };
    let mut pass = context.begin_tracked_render_pass(wgpu::RenderPassDescriptor {
        label: Some("throng_lighting"),
        color_attachments: &[Some(color)],
        ..default()
    });
    pass.set_camera_viewport(&camera.viewport());
    pass.set_render_pipeline(pipeline);
    pass.set_bind_group(0, &bindings.main, &bindings.main_offsets);
    pass.set_bind_group(1, &bindings.binding_array, &[]);
    pass.set_bind_group(2, &group, &[]);
    pass.draw(0..3, 0..1);
}
