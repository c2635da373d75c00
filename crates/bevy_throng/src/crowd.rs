//! The crowd as a resource, and what ties it to assets and entities.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use throng::{Crowd, ModelId, UnitId};

use crate::UnitModel;

/// The one [`Crowd`], which the plug-in advances and draws.
///
/// A game with millions of units can spawn them here, with no entities. Leave the transforms and
/// lifetimes of those that have an entity to that entity.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct ThrongCrowd {
    #[deref]
    crowd: Crowd,
    models: HashMap<AssetId<UnitModel>, ModelId>,
    /// By [`UnitId::index`].
    entities: Vec<Option<(UnitId, Entity)>>,
    /// The entities that have yet to get a unit, by the model that they need.
    pub(crate) waiting: HashMap<AssetId<UnitModel>, Vec<Entity>>,
    /// Those that have got one in this frame.
    pub(crate) fresh: Vec<Entity>,
}

impl ThrongCrowd {
    /// A model's handle in the crowd, once it has loaded. It stays the same when the asset is reloaded.
    /// The model and its units go when the asset does, so keep its `Handle`.
    pub fn model_id(&self, asset: impl Into<AssetId<UnitModel>>) -> Option<ModelId> {
        self.models.get(&asset.into()).copied()
    }

    /// The entity that a unit belongs to, if any.
    pub fn entity(&self, unit: UnitId) -> Option<Entity> {
        let (held, entity) = (*self.entities.get(unit.index())?)?;
        (held == unit).then_some(entity)
    }

    pub(crate) fn add_asset(
        &mut self,
        id: AssetId<UnitModel>,
        assets: &Assets<UnitModel>,
    ) -> Option<ModelId> {
        let model = assets.get(id)?;
        Some(*self.models.entry(id).or_insert_with(|| self.crowd.add_model(model.0.clone())))
    }

    pub(crate) fn tie(&mut self, unit: UnitId, entity: Entity) {
        if self.entities.len() <= unit.index() {
            self.entities.resize(self.crowd.capacity(), None);
        }
        self.entities[unit.index()] = Some((unit, entity));
        self.fresh.push(entity);
    }

    /// Despawns an entity's unit. Those of other entities that it carries live on, unseen, until they
    /// are despawned in turn or get another carrier.
    pub(crate) fn release(&mut self, unit: UnitId) {
        let carried = Vec::from_iter(self.crowd.attachments(unit).into_iter().flatten());
        for carried in carried {
            if self.entity(carried).is_some() {
                self.put_aside(carried);
            }
        }
        // The game may have cleared the crowd.
        _ = self.crowd.despawn(unit);
    }

    /// Takes a unit off any socket, and gives it no size.
    pub(crate) fn put_aside(&mut self, unit: UnitId) {
        let unseen = throng::Transform::IDENTITY.with_scale(0.0);
        _ = self.crowd.detach(unit).and(self.crowd.teleport(unit, unseen));
    }

    /// Its entities wait for the asset to come back.
    fn remove_asset(&mut self, id: AssetId<UnitModel>) {
        let Some(model) = self.models.remove(&id) else { return };
        let of_model = self.crowd.units().filter(|&unit| self.crowd.model_of(unit) == Ok(model));
        for unit in Vec::from_iter(of_model) {
            if let Some(entity) = self.entity(unit) {
                self.release(unit);
                self.waiting.entry(id).or_default().push(entity);
            }
        }
        _ = self.crowd.remove_model(model);
    }
}

pub(crate) fn follow_assets(
    mut crowd: ResMut<ThrongCrowd>,
    mut events: MessageReader<AssetEvent<UnitModel>>,
    assets: Res<Assets<UnitModel>>,
) {
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } => _ = crowd.add_asset(id, &assets),
            AssetEvent::Modified { id } => {
                if let Some((model, new)) = crowd.model_id(id).zip(assets.get(id)) {
                    _ = crowd.replace_model(model, new.0.clone());
                }
            }
            AssetEvent::Removed { id } => crowd.remove_asset(id),
            AssetEvent::Unused { id } => _ = crowd.waiting.remove(&id),
            AssetEvent::LoadedWithDependencies { .. } => {}
        }
    }
}

/// Logs the first of a system's errors, since a crowd may have a million of them.
#[derive(Default)]
pub(crate) struct Refusals(Option<(Entity, throng::CrowdError)>);

impl Refusals {
    pub fn note<T>(&mut self, entity: Entity, outcome: Result<T, throng::CrowdError>) -> Option<T> {
        outcome.map_err(|error| _ = self.0.get_or_insert((entity, error))).ok()
    }
}

impl Drop for Refusals {
    fn drop(&mut self) {
        if let Some((entity, error)) = &self.0 {
            error!("unit {entity}: {error}");
        }
    }
}
