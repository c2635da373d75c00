//! The component that makes an entity a unit, and how it gets its place in the crowd.

use std::borrow::Cow;

use bevy::camera::visibility::NoCpuCulling;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use throng::{Play, PlayMode, RootMotion, UnitId};

use crate::crowd::Refusals;
use crate::{ThrongCrowd, UnitModel};

/// An animated character or prop. It shows once its model has loaded.
///
/// It says how the unit starts; steer it afterwards with [`Units`](crate::Units). Inserting another
/// starts the unit afresh.
#[derive(Component, Clone, Debug)]
#[component(immutable, on_insert = wait_for_model, on_discard = release)]
// The GPU culls it.
#[require(Transform, Visibility, NoCpuCulling, Link)]
#[must_use]
pub struct Unit {
    model: Handle<UnitModel>,
    clip: Option<Cow<'static, str>>,
    start_share: Option<f32>,
    speed: f32,
    mode: Option<PlayMode>,
    pub(crate) root_motion: RootMotion,
}

impl Unit {
    /// In its rest pose.
    pub fn new(model: Handle<UnitModel>) -> Self {
        Self {
            model,
            clip: None,
            start_share: None,
            speed: 1.0,
            mode: None,
            root_motion: RootMotion::Apply,
        }
    }

    /// Starts it on the clip with this name.
    pub fn play(self, clip: impl Into<Cow<'static, str>>) -> Self {
        Self { clip: Some(clip.into()), ..self }
    }

    /// Starts that clip at this share of its length, from 0 to 1.
    pub fn start(self, share: f32) -> Self {
        Self { start_share: Some(share), ..self }
    }

    /// Plays that clip this many times as fast.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Says what that clip does at its end. By default it loops if it was baked as a loop.
    pub fn mode(self, mode: PlayMode) -> Self {
        Self { mode: Some(mode), ..self }
    }

    /// Says what becomes of its root motion. By default that moves its `Transform`.
    pub fn root_motion(self, root_motion: RootMotion) -> Self {
        Self { root_motion, ..self }
    }

    /// Its model.
    pub fn model(&self) -> &Handle<UnitModel> {
        &self.model
    }

    fn first_play(&self) -> Option<Play<'_>> {
        let play = Play::new(self.clip.as_deref()?).speed(self.speed);
        let play = self.start_share.into_iter().fold(play, Play::start);
        Some(self.mode.into_iter().fold(play, Play::mode))
    }
}

/// An entity's unit, once it has one.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Link(pub Option<UnitId>);

/// Triggered when a unit's model has loaded, so that [`Units`](crate::Units) can steer it.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct UnitReady {
    /// The unit.
    pub entity: Entity,
}

fn wait_for_model(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let model = world.get::<Unit>(entity).map(|unit| unit.model.id());
    if let Some((model, mut crowd)) = model.zip(world.get_resource_mut::<ThrongCrowd>()) {
        crowd.waiting.entry(model).or_default().push(entity);
    }
}

fn release(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let unit = world.get_mut::<Link>(entity).and_then(|mut link| link.0.take());
    if let Some((unit, mut crowd)) = unit.zip(world.get_resource_mut::<ThrongCrowd>()) {
        crowd.release(unit);
    }
}

pub(crate) fn spawn_waiting(
    mut crowd: ResMut<ThrongCrowd>,
    assets: Res<Assets<UnitModel>>,
    mut units: Query<(&Unit, &mut Link)>,
) {
    let mut refusals = Refusals::default();
    for asset in Vec::from_iter(crowd.waiting.keys().copied()) {
        let Some(model) = crowd.add_asset(asset, &assets) else { continue };
        for entity in crowd.waiting.remove(&asset).unwrap_or_default() {
            // It may have been despawned, or given another unit, while it waited.
            let Ok((unit, mut link)) = units.get_mut(entity) else { continue };
            if unit.model.id() != asset || link.0.is_some_and(|id| crowd.contains(id)) {
                continue;
            }
            link.0 = refusals.note(entity, crowd.spawn(model, throng::Transform::IDENTITY));
            let Some(id) = link.0 else { continue };
            crowd.tie(id, entity);
            let root_motion = match unit.root_motion {
                RootMotion::Apply => RootMotion::Manual,
                other => other,
            };
            refusals.note(entity, crowd.set_root_motion(id, root_motion));
            unit.first_play().and_then(|play| refusals.note(entity, crowd.play(id, play)));
        }
    }
}

pub(crate) fn announce(mut commands: Commands, mut crowd: ResMut<ThrongCrowd>) {
    let fresh = std::mem::take(&mut crowd.fresh);
    if !fresh.is_empty() {
        commands.queue(|world: &mut World| {
            fresh.into_iter().for_each(|entity| world.trigger(UnitReady { entity }));
        });
    }
}
