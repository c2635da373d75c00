//! Drawing. Throng draws each camera's units as unlit surfaces, and a pipeline of Bevy's lights those.

mod lighting;
mod passes;
mod views;

use bevy::core_pipeline::core_3d::{
    CORE_3D_DEPTH_FORMAT, main_opaque_pass_3d, prepare_core_3d_depth_textures,
};
use bevy::core_pipeline::prepass::node::early_prepass;
use bevy::core_pipeline::schedule::camera_driver;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::pbr::deferred::deferred_lighting;
use bevy::pbr::{LATE_SHADOW_PASS, per_view_shadow_pass, shared_shadow_pass};
use bevy::prelude::*;
use bevy::render::extract_component::ExtractComponentPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::renderer::{RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue};
use bevy::render::{MainWorld, Render, RenderApp, RenderStartup, RenderSystems};
use throng::{DepthMode, Raster, RenderError, RenderStats, Renderer, RendererOptions};

use crate::ThrongCrowd;
pub use views::CrowdView;

/// What Throng drew in a recent frame. It is there only if the app draws.
#[derive(Resource, Clone, Debug, Default, Deref)]
pub struct ThrongStats(RenderStats);

#[derive(Resource, Deref, DerefMut)]
struct CrowdRenderer {
    #[deref]
    renderer: Renderer,
    /// Without any, no pass runs.
    has_units: bool,
}

pub(crate) fn build(app: &mut App, raster: Raster) {
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    let shader = lighting::add_shader(app);
    app.init_resource::<ThrongStats>().add_plugins(ExtractComponentPlugin::<CrowdView>::default());

    let start = move |mut commands: Commands, device: Res<RenderDevice>| {
        let options = RendererOptions::new(TextureFormat::Rgba16Float, CORE_3D_DEPTH_FORMAT);
        commands.remove_resource::<CrowdRenderer>();
        commands.insert_resource(lighting::Pipelines::new(shader.clone()));
        match Renderer::new(device.wgpu_device(), options.depth_mode(DepthMode::Reversed)) {
            Ok(mut renderer) => {
                renderer.set_raster(raster);
                commands.insert_resource(CrowdRenderer { renderer, has_units: false });
            }
            Err(error) => error!("units cannot be drawn: {error}"),
        }
    };
    let has_units =
        || |renderer: Option<Res<CrowdRenderer>>| renderer.is_some_and(|it| it.has_units);
    let prepare = (
        lighting::expose_depth
            .in_set(RenderSystems::PrepareViews)
            .before(prepare_core_3d_depth_textures),
        lighting::prepare.in_set(RenderSystems::PrepareResources),
    );
    let passes = (
        passes::draw_surfaces.in_set(Core3dSystems::Prepass).before(early_prepass),
        (passes::cast_into_cascades, passes::cast_into_shared_map)
            .after(per_view_shadow_pass::<LATE_SHADOW_PASS>)
            .after(shared_shadow_pass::<LATE_SHADOW_PASS>)
            .before(Core3dSystems::MainPass),
        // Bevy's meshes then overwrite the samples where they are nearer.
        lighting::light
            .in_set(Core3dSystems::MainPass)
            .before(deferred_lighting)
            .before(main_opaque_pass_3d),
    );
    app.sub_app_mut(RenderApp)
        .init_resource::<views::ViewIds>()
        .add_systems(RenderStartup, start)
        .add_systems(ExtractSchedule, upload.run_if(resource_exists::<CrowdRenderer>))
        .add_systems(Render, prepare.run_if(has_units()))
        .add_systems(
            RenderGraph,
            views::prepare
                .run_if(has_units())
                .in_set(RenderGraphSystems::Render)
                .before(camera_driver),
        )
        .add_systems(Core3d, passes.run_if(has_units()));
}

/// Only here do both worlds stand still. The crowd's changes go straight to the GPU, so it is never copied.
fn upload(
    mut main: ResMut<MainWorld>,
    mut renderer: ResMut<CrowdRenderer>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) {
    let (device, crowd) = (device.wgpu_device(), main.resource::<ThrongCrowd>());
    renderer.has_units = !crowd.is_empty();
    if renderer.has_units {
        renderer.set_tick_share(main.resource::<Time<Fixed>>().overstep_fraction());
        let mut encoder = device.create_command_encoder(&default());
        renderer.has_units = report(renderer.upload(device, &queue, &mut encoder, crowd));
        queue.submit([encoder.finish()]);
    }
    main.resource_mut::<ThrongStats>().0 =
        if renderer.has_units { renderer.stats() } else { default() };
}

/// Says whether it went well. A fault would come back in every frame, so each is logged once in a row.
fn report(outcome: Result<(), RenderError>) -> bool {
    static LAST: std::sync::Mutex<Option<RenderError>> = std::sync::Mutex::new(None);
    let Err(error) = outcome else { return true };
    if LAST.lock().is_ok_and(|mut last| last.replace(error.clone()).as_ref() != Some(&error)) {
        error!("units cannot be drawn: {error}");
    }
    false
}
