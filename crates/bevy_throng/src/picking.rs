//! A backend for Bevy's picking.

use bevy::camera::visibility::RenderLayers;
use bevy::picking::PickingSystems;
use bevy::picking::backend::ray::RayMap;
use bevy::picking::backend::{HitData, PointerHits};
use bevy::prelude::*;

use crate::{ThrongCrowd, ToBevy, ToThrong};

pub(crate) fn plugin(app: &mut App) {
    let pick = pick.in_set(PickingSystems::Backend).run_if(resource_exists::<RayMap>);
    app.add_systems(PreUpdate, pick);
}

fn pick(
    crowd: Res<ThrongCrowd>,
    rays: Res<RayMap>,
    cameras: Query<(&Camera, Option<&RenderLayers>), With<Camera3d>>,
    mut hits: MessageWriter<PointerHits>,
) {
    for (id, ray) in rays.iter() {
        let Ok((camera, layers)) = cameras.get(id.camera) else { continue };
        let Some(hit) = crowd.pick(ray.to_throng(), layers.unwrap_or_default().to_throng()) else {
            continue;
        };
        if let Some(entity) = crowd.entity(hit.unit).or(crowd.entity(hit.carrier)) {
            let position = Some(hit.position.to_bevy());
            let data = HitData::new_with_extra(id.camera, hit.distance, position, None, hit);
            hits.write(PointerHits::new(id.pointer, vec![(entity, data)], camera.order as f32));
        }
    }
}
