//! Where units stand, and what sits on their sockets.

use std::borrow::Cow;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use bevy::utils::Parallel;
use throng::{Inherit, UnitId};

use crate::crowd::Refusals;
use crate::unit::Link;
use crate::{ThrongCrowd, ToBevy, ToThrong, Unit};

/// Puts a unit's child on a socket of that unit. Its `Transform` is then an offset from the socket.
///
/// A child that is a unit is placed by the GPU, and takes its carrier's tint, colours and render layers.
/// Any other, such as a light, has its `GlobalTransform` set in each frame.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
#[component(on_remove = propagate_again)]
#[require(Transform)]
pub struct OnSocket {
    name: Cow<'static, str>,
    inherit: Inherit,
}

impl OnSocket {
    /// On the socket with this name.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), inherit: Inherit::ALL }
    }

    /// Says what a unit takes from its carrier's look.
    #[must_use]
    pub fn inherit(self, inherit: Inherit) -> Self {
        Self { inherit, ..self }
    }

    /// The socket's name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Its `GlobalTransform` is still the socket's.
fn propagate_again(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.get_mut::<Transform>(entity).iter_mut().for_each(DetectChangesMut::set_changed);
}

/// Puts units on sockets, and takes them off.
pub(crate) fn attach(
    mut crowd: ResMut<ThrongCrowd>,
    changed: Query<Entity, (With<Link>, With<OnSocket>, Or<(Changed<OnSocket>, Changed<ChildOf>)>)>,
    (mut taken_off, mut orphaned): (RemovedComponents<OnSocket>, RemovedComponents<ChildOf>),
    units: Query<(&Link, &Transform, &GlobalTransform, Option<&OnSocket>, Option<&ChildOf>)>,
    children: Query<&Children>,
) {
    let mut entities =
        Vec::from_iter(changed.iter().chain(taken_off.read()).chain(orphaned.read()));
    for &entity in &crowd.fresh {
        let carried = children.get(entity).into_iter().flatten().copied();
        entities.extend(std::iter::once(entity).chain(carried));
    }
    let mut refusals = Refusals::default();
    for entity in entities {
        let Ok((&Link(Some(unit)), local, global, socket, parent)) = units.get(entity) else {
            continue;
        };
        let Some(socket) = socket else {
            let outcome = crowd.detach(unit).and(crowd.set_transform(unit, global.to_throng()));
            refusals.note(entity, outcome);
            continue;
        };
        let carrier = parent.and_then(|parent| units.get(parent.parent()).ok()?.0.0);
        let attached =
            carrier.and_then(|it| refusals.note(entity, crowd.attach(unit, it, &socket.name)));
        if attached.is_some() {
            let outcome = crowd.set_inherit(unit, socket.inherit);
            refusals.note(entity, outcome.and(crowd.set_transform(unit, local.to_throng())));
        } else {
            crowd.put_aside(unit);
        }
    }
}

pub(crate) fn copy_transforms(
    mut crowd: ResMut<ThrongCrowd>,
    moved: Query<(Entity, &Link, &GlobalTransform), (Changed<GlobalTransform>, Without<OnSocket>)>,
    shifted: Query<(Entity, &Link, &Transform), (Changed<Transform>, With<OnSocket>)>,
    mut found: Local<Parallel<Vec<(Entity, UnitId, throng::Transform)>>>,
) {
    moved.par_iter().for_each_init(
        || found.borrow_local_mut(),
        |found, (entity, link, global)| {
            found.extend(link.0.map(|unit| (entity, unit, global.to_throng())))
        },
    );
    let mut refusals = Refusals::default();
    for found in found.iter_mut() {
        for (entity, unit, transform) in found.drain(..) {
            refusals.note(entity, crowd.set_transform(unit, transform));
        }
    }
    for (entity, link, offset) in &shifted {
        if let Some(unit) = link.0.filter(|&unit| matches!(crowd.parent(unit), Ok(Some(_)))) {
            refusals.note(entity, crowd.set_transform(unit, offset.to_throng()));
        }
    }
}

/// A socket at the crowd's last two ticks.
#[derive(Clone, Copy)]
pub(crate) struct Trail {
    seconds: f64,
    places: [Transform; 2],
}

type Placed<'a> = (&'a Transform, &'a mut GlobalTransform, Option<&'a Children>, Option<&'a Link>);

/// Places the entities on sockets that Bevy draws, and all below them.
pub(crate) fn follow_sockets(
    mut crowd: ResMut<ThrongCrowd>,
    riders: Query<(Entity, &OnSocket, &ChildOf, Has<Unit>), Or<(Without<Unit>, With<Children>)>>,
    (links, sockets): (Query<&Link>, Query<(), With<OnSocket>>),
    mut placed: Query<Placed>,
    (time, mut trails): (Res<Time<Fixed>>, Local<EntityHashMap<Trail>>),
) {
    let (old_trails, mut refusals) = (std::mem::take(&mut *trails), Refusals::default());
    for (entity, socket, parent, is_unit) in &riders {
        let Ok(&Link(Some(carrier))) = links.get(parent.parent()) else { continue };
        let children = placed.get(entity).ok().and_then(|it| it.2);
        if is_unit && children.into_iter().flatten().all(|&child| sockets.contains(child)) {
            continue;
        }
        let world_from_socket = crowd.socket_transform(carrier, &socket.name);
        let Some(world_from_socket) = refusals.note(entity, world_from_socket) else { continue };
        let mut place = Transform::from_matrix(world_from_socket.to_bevy());
        if crowd.is_interpolated() {
            let seconds = crowd.time();
            let earlier = old_trails
                .get(&entity)
                .map_or(place, |old| old.places[usize::from(old.seconds != seconds)]);
            trails.insert(entity, Trail { seconds, places: [earlier, place] });
            place.translation =
                earlier.translation.lerp(place.translation, time.overstep_fraction());
            place.rotation = earlier.rotation.slerp(place.rotation, time.overstep_fraction());
        }

        let mut below = vec![(entity, GlobalTransform::from(place))];
        while let Some((next, above)) = below.pop() {
            let Ok((local, mut global, children, link)) = placed.get_mut(next) else { continue };
            global.set_if_neq(above * *local);
            if let Some(unit) = link.and_then(|link| link.0).filter(|_| next != entity) {
                refusals.note(next, crowd.set_transform(unit, global.to_throng()));
            }
            let children =
                children.into_iter().flatten().filter(|&&child| !sockets.contains(child));
            below.extend(children.map(|&child| (child, *global)));
        }
    }
}
