//! Bevy's cameras and shadow maps as Throng's views.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{MainPassResolutionOverride, Viewport};
use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::core_pipeline::schedule::RootNonCameraView;
use bevy::ecs::query::QueryData;
use bevy::pbr::{LightEntity, ShadowView, ViewLightEntities};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::camera::{ExtractedCamera, TemporalJitter};
use bevy::render::extract_component::ExtractComponent;
use bevy::render::renderer::{PendingCommandBuffers, RenderDevice, RenderQueue};
use bevy::render::view::{ExtractedView, RetainedViewEntity};
use throng::{View, ViewId};

use super::{CrowdRenderer, report};
use crate::ToThrong;

/// What a renderer takes in a frame.
const MAX_VIEWS: usize = 255;

/// Goes on a camera, to change how it and its shadow cascades draw units.
#[derive(Component, ExtractComponent, Clone, Copy, Debug, PartialEq)]
#[extract_app(RenderApp)]
#[must_use]
pub struct CrowdView {
    max_error_px: f32,
    draw_distance: f32,
}

impl Default for CrowdView {
    fn default() -> Self {
        Self { max_error_px: 1.0, draw_distance: f32::MAX }
    }
}

impl CrowdView {
    /// Draws each unit at the coarsest level of detail whose error is within this. The default is 1.
    pub fn max_error(self, pixels: f32) -> Self {
        Self { max_error_px: pixels, ..self }
    }

    /// Leaves out units that are farther than this from the camera. By default none is.
    pub fn draw_distance(self, world_units: f32) -> Self {
        Self { draw_distance: world_units, ..self }
    }
}

/// Of this frame's views. A view keeps its id, and with that its levels of detail and its last camera.
#[derive(Resource, Default)]
pub(super) struct ViewIds {
    ids: HashMap<RetainedViewEntity, ViewId>,
    next: u32,
}

impl ViewIds {
    pub fn of(&self, view: &ExtractedView) -> Option<ViewId> {
        self.ids.get(&view.retained_view_entity).copied()
    }
}

#[derive(QueryData)]
pub(super) struct CameraView {
    camera: &'static ExtractedCamera,
    pub view: &'static ExtractedView,
    pub msaa: &'static Msaa,
    resolution: Option<&'static MainPassResolutionOverride>,
    jitter: Option<&'static TemporalJitter>,
    layers: Option<&'static RenderLayers>,
    settings: Option<&'static CrowdView>,
    lights: Option<&'static ViewLightEntities>,
    has_motion: Has<MotionVectorPrepass>,
}

impl CameraViewItem<'_, '_> {
    pub fn viewport(&self) -> Viewport {
        let whole = || Viewport { physical_size: self.view.viewport.zw(), ..default() };
        Viewport::from_viewport_and_override(self.camera.viewport.as_ref(), self.resolution)
            .unwrap_or_else(whole)
    }

    fn to_view(&self, id: ViewId) -> View {
        let (viewport, settings) = (self.viewport(), self.settings.copied().unwrap_or_default());
        let (mut clip_from_view, mut shift_px) = (self.view.clip_from_view, Vec2::ZERO);
        if let Some(jitter) = self.jitter {
            jitter.jitter_projection(&mut clip_from_view, viewport.physical_size.as_vec2());
            // Bevy shears an orthographic camera, which no one shift stands for.
            shift_px = -jitter.offset * f32::from(clip_from_view.w_axis.w != 1.0);
        }
        view_of(id, self.view, clip_from_view, viewport.physical_size, self.layers)
            .surfaces_only(true)
            .sample_count(self.msaa.samples())
            .depth_range(viewport.depth.start, viewport.depth.end)
            .jitter(shift_px.into())
            .max_error(settings.max_error_px)
            .draw_distance(settings.draw_distance)
    }
}

fn view_of(
    id: ViewId,
    view: &ExtractedView,
    clip_from_view: Mat4,
    size_px: UVec2,
    layers: Option<&RenderLayers>,
) -> View {
    let view_from_world = Mat4::from(view.world_from_view.affine().inverse());
    View::new(id, view_from_world.to_throng(), clip_from_view.to_throng(), size_px.into())
        .layers(layers.unwrap_or_default().to_throng())
}

/// Animates, culls and rasterises for every view at once, ahead of all of Bevy's passes.
pub(super) fn prepare(
    (mut renderer, mut ids): (ResMut<CrowdRenderer>, ResMut<ViewIds>),
    cameras: Query<CameraView, With<Camera3d>>,
    lights: Query<(&ExtractedView, &LightEntity, Option<&RenderLayers>), With<ShadowView>>,
    shared_lights: Query<Entity, With<RootNonCameraView>>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    mut pending: ResMut<PendingCommandBuffers>,
) {
    let (ViewIds { ids, next }, mut views) = (&mut *ids, Vec::<View>::new());
    let old_ids = std::mem::take(ids);
    let mut add = |view: &ExtractedView, make: &dyn Fn(ViewId) -> View| {
        if views.len() == MAX_VIEWS {
            return warn_once!("past {MAX_VIEWS} cameras and shadow maps, the rest get no units");
        }
        let id = old_ids.get(&view.retained_view_entity).copied().unwrap_or_else(|| {
            *next = next.wrapping_add(1);
            ViewId(*next)
        });
        if ids.insert(view.retained_view_entity, id).is_none() {
            views.push(make(id));
        }
    };
    cameras.iter().for_each(|camera| add(camera.view, &|id| camera.to_view(id)));
    let cascades = cameras.iter().flat_map(|camera| {
        let lights = camera.lights.into_iter().flat_map(|it| &it.lights);
        lights.map(move |&light| (light, camera.settings.copied().unwrap_or_default()))
    });
    for (light, settings) in cascades.chain(shared_lights.iter().map(|light| (light, default()))) {
        let Ok((view, light, layers)) = lights.get(light) else { continue };
        add(view, &|id| {
            view_of(id, view, view.clip_from_view, view.viewport.zw(), layers)
                .depth_only(true)
                .clamp_depth(matches!(light, LightEntity::Directional { .. }))
                .max_error(settings.max_error_px)
        });
    }

    let (device, mut encoder) = (device.wgpu_device(), device.create_command_encoder(&default()));
    let options = renderer.options().motion_vectors(cameras.iter().any(|camera| camera.has_motion));
    let outcome =
        if options == renderer.options() { Ok(()) } else { renderer.set_options(options) };
    let outcome =
        outcome.and_then(|()| renderer.prepare_views(device, &queue, &mut encoder, &views));
    renderer.has_units = report(outcome);
    pending.push_encoder(encoder, "throng");
}
