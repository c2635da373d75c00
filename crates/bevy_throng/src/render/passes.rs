//! The passes that Throng draws in: surfaces, Bevy's prepasses, and its shadow maps.

use bevy::camera::Viewport;
use bevy::core_pipeline::prepass::{
    MOTION_VECTOR_PREPASS_FORMAT, NORMAL_PREPASS_FORMAT, ViewPrepassTextures,
};
use bevy::pbr::{ShadowView, ViewLightEntities};
use bevy::prelude::*;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthStencilTexture};
use throng::{Pass, ViewId, wgpu};

use super::lighting::Surfaces;
use super::views::{CameraView, ViewIds};
use super::{CrowdRenderer, report};

fn draw(
    (renderer, context): (&CrowdRenderer, &mut RenderContext),
    (view, viewport): (ViewId, Option<&Viewport>),
    kind: Pass,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: wgpu::RenderPassDepthStencilAttachment,
) {
    let mut pass = context.begin_tracked_render_pass(wgpu::RenderPassDescriptor {
        label: Some("throng"),
        color_attachments,
        depth_stencil_attachment: Some(depth),
        ..default()
    });
    viewport.into_iter().for_each(|viewport| pass.set_camera_viewport(viewport));
    report(renderer.draw_pass(pass.wgpu_pass(), view, kind));
}

/// It comes before any of Bevy's meshes, and writes the camera's own depth.
pub(super) fn draw_surfaces(
    view: ViewQuery<(
        CameraView,
        &Surfaces,
        &ViewDepthStencilTexture,
        Option<&ViewPrepassTextures>,
    )>,
    (renderer, ids): (Res<CrowdRenderer>, Res<ViewIds>),
    mut context: RenderContext,
) {
    let (camera, surfaces, depth, prepass) = view.into_inner();
    let Some(id) = ids.of(camera.view) else { return };
    let (viewport, store) = (camera.viewport(), wgpu::StoreOp::Store);
    let first_depth = depth.get_attachment(store);
    // Clearing them is slow, and needless where any depth is a unit's.
    let is_alone = prepass.is_none()
        && first_depth.depth_ops.is_some_and(|it| it.load == wgpu::LoadOp::Clear(0.0));
    let load =
        if is_alone { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) };
    let targets = surfaces.targets.each_ref().map(|target| {
        Some(wgpu::RenderPassColorAttachment {
            view: &target.default_view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store },
        })
    });
    let place = (id, Some(&viewport));
    draw((&renderer, &mut context), place, Pass::surfaces(), &targets, first_depth);

    let Some(ViewPrepassTextures { normal, motion_vectors, .. }) = prepass else { return };
    let kinds = [Pass::normals(NORMAL_PREPASS_FORMAT), Pass::motion(MOTION_VECTOR_PREPASS_FORMAT)];
    for (target, kind) in [normal, motion_vectors].into_iter().zip(kinds) {
        if let Some(target) = target {
            let targets = [Some(target.get_attachment())];
            draw((&renderer, &mut context), place, kind, &targets, depth.get_attachment(store));
        }
    }
}

fn cast(
    gpu: (&CrowdRenderer, &mut RenderContext),
    ids: &ViewIds,
    (map, view): (&ShadowView, &ExtractedView),
) {
    if let Some(id) = ids.of(view) {
        let depth = map.depth_attachment.get_attachment(wgpu::StoreOp::Store);
        draw(gpu, (id, None), Pass::depth(), &[], depth);
    }
}

/// A camera's own, of directional lights.
pub(super) fn cast_into_cascades(
    view: ViewQuery<&ViewLightEntities>,
    maps: Query<(&ShadowView, &ExtractedView)>,
    (renderer, ids): (Res<CrowdRenderer>, Res<ViewIds>),
    mut context: RenderContext,
) {
    for map in view.into_inner().lights.iter().filter_map(|&light| maps.get(light).ok()) {
        cast((&renderer, &mut context), &ids, map);
    }
}

/// A point or spot light's.
pub(super) fn cast_into_shared_map(
    view: ViewQuery<(&ShadowView, &ExtractedView)>,
    (renderer, ids): (Res<CrowdRenderer>, Res<ViewIds>),
    mut context: RenderContext,
) {
    cast((&renderer, &mut context), &ids, view.into_inner());
}
