//! Time, events and root motion.

use bevy::prelude::*;
use throng::RootMotion;

use crate::{OnSocket, ThrongCrowd, ToBevy, Unit};

/// A unit crossed one of its clip's events, or finished the clip. It is both written as a message and
/// triggered for observers.
///
/// Units that have no entity have theirs in `Crowd::events`.
#[derive(Message, EntityEvent, Clone, Debug, Deref)]
#[non_exhaustive]
pub struct UnitEvent {
    /// The unit.
    pub entity: Entity,
    /// Its name, payload, clip and time.
    #[deref]
    pub event: throng::Event,
}

pub(crate) fn advance(
    mut commands: Commands,
    mut crowd: ResMut<ThrongCrowd>,
    mut messages: MessageWriter<UnitEvent>,
    time: Res<Time>,
) {
    if let Err(error) = crowd.advance(time.delta_secs_f64()) {
        warn!("{error}, so its events are skipped");
        _ = crowd.skip_time(time.delta_secs_f64());
    }
    let of_entity =
        |event: throng::Event| Some(UnitEvent { entity: crowd.entity(event.unit())?, event });
    let events = Vec::from_iter(crowd.events().filter_map(of_entity));
    if !events.is_empty() {
        messages.write_batch(events.iter().cloned());
        commands
            .queue(|world: &mut World| events.into_iter().for_each(|event| world.trigger(event)));
    }
}

pub(crate) fn apply_root_motion(
    mut crowd: ResMut<ThrongCrowd>,
    mut units: Query<(&Unit, &mut Transform, Has<OnSocket>)>,
) {
    for id in Vec::from_iter(crowd.units_with_root_motion()) {
        let found = crowd.entity(id).and_then(|entity| units.get_mut(entity).ok());
        let Some((_, mut transform, is_attached)) =
            found.filter(|it| it.0.root_motion == RootMotion::Apply)
        else {
            continue;
        };
        let (Ok(place), Ok(motion)) = (crowd.transform(id), crowd.take_root_motion(id)) else {
            continue;
        };
        // The entity may have turned since the crowd saw it, and may have a parent.
        let in_model = (place.rotation.conjugate() * motion.translation / place.scale).to_bevy();
        if !is_attached && in_model.is_finite() && motion != Default::default() {
            transform.translation = transform.transform_point(in_model);
            transform.rotate_local_y(motion.yaw);
        }
    }
}
