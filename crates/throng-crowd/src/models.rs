//! The models in a crowd: adding, replacing, removing, and finding their clips.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use indexmap::IndexSet;
use throng_asset::{Clip, Model, UnknownName};

use crate::cache::ModelCache;
use crate::error::{CrowdError, Result};
use crate::pose::Masks;
use crate::{ClipId, Crowd, ModelId, ModelShadows};

static ORIGINS: AtomicU64 = AtomicU64::new(0);

/// In order of [`ClipId::key`], each ever given out: the clip's name and which of that name it is.
pub(crate) type ClipKeys = IndexSet<(String, usize)>;

#[derive(Clone)]
pub(crate) struct ModelEntry {
    pub id: ModelId,
    pub model: Model,
    /// Tells this model from every other that the crowd has held.
    pub revision: u64,
    /// Counts the calls of `add_model` in the whole process, so no result may depend on it.
    pub origin: u64,
    pub muted_events: BTreeSet<String>,
    pub shadows: ModelShadows,
    pub masks: Masks,
    pub cache: ModelCache,
    pub keys: ClipKeys,
    clip_of_key: Vec<Option<u16>>,
    key_of_clip: Vec<u32>,
}

impl ModelEntry {
    /// Takes over the clip handles, subscriptions and settings of the entry that it replaces.
    fn replacing(old: &Self, model: Model, revision: u64) -> Self {
        let cache = ModelCache::new(model.data(), &old.muted_events);
        let known = (old.keys.clone(), old.muted_events.clone());
        Self {
            shadows: old.shadows,
            ..Self::new((old.id, revision, old.origin), (model, cache), known)
        }
    }

    /// Given the clip keys that have been given out, and the muted events.
    pub fn new(
        (id, revision, origin): (ModelId, u64, u64),
        (model, cache): (Model, ModelCache),
        (mut keys, muted_events): (ClipKeys, BTreeSet<String>),
    ) -> Self {
        let mut namesakes: HashMap<&str, usize> = HashMap::new();
        let key_of_clip: Vec<u32> = (model.clips())
            .map(|clip| {
                let nth = namesakes.entry(clip.name()).and_modify(|nth| *nth += 1).or_default();
                keys.insert_full((clip.name().into(), *nth)).0 as u32
            })
            .collect();
        let mut clip_of_key = vec![None; keys.len()];
        for (clip, &key) in key_of_clip.iter().enumerate() {
            clip_of_key[key as usize] = Some(clip as u16);
        }

        Self {
            id,
            cache,
            model,
            revision,
            origin,
            muted_events,
            shadows: ModelShadows::default(),
            masks: Masks::default(),
            keys,
            clip_of_key,
            key_of_clip,
        }
    }

    /// The handle of a clip index; none for the rest pose.
    #[inline]
    pub fn clip_id(&self, clip: u16) -> Option<ClipId> {
        Some(ClipId { model: self.id, key: *self.key_of_clip.get(usize::from(clip))? })
    }

    #[inline]
    pub fn clip_index(&self, clip: ClipId) -> Result<u16> {
        if clip.model != self.id {
            return Err(CrowdError::ForeignClip { model: self.model.name().into() });
        }
        self.clip_of_key
            .get(clip.key as usize)
            .copied()
            .flatten()
            .ok_or(CrowdError::StaleClip(clip))
    }

    pub fn clip_named(&self, name: &str) -> Result<ClipId> {
        let index = self.model.clip(name).map_err(|cause| self.unknown(cause))?.index();
        Ok(ClipId { model: self.id, key: self.key_of_clip[index] })
    }

    pub fn joint(&self, name: &str) -> Result<usize> {
        self.model.joint_index(name).map_err(|cause| self.unknown(cause))
    }

    pub fn movable_joint(&self, name: &str) -> Result<usize> {
        let node = self.joint(name)?;
        let refusal =
            || CrowdError::FixedJoint { model: self.model.name().into(), joint: name.into() };
        self.cache.rig.joints[node].is_movable.then_some(node).ok_or_else(refusal)
    }

    pub fn unknown(&self, cause: UnknownName) -> CrowdError {
        CrowdError::UnknownName { model: self.model.name().into(), cause: Box::new(cause) }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Models {
    pub entries: Vec<Option<ModelEntry>>,
    /// Counts additions and replacements. Handles take their generations from it.
    pub revisions: u64,
}

impl Models {
    #[inline]
    pub fn at(&self, index: usize) -> &ModelEntry {
        self.entries[index].as_ref().expect("a model outlives its units")
    }

    pub fn by_index(&self) -> Vec<Option<Model>> {
        self.entries.iter().map(|entry| Some(entry.as_ref()?.model.clone())).collect()
    }

    pub fn at_mut(&mut self, index: usize) -> &mut ModelEntry {
        self.entries[index].as_mut().expect("a model outlives its units")
    }

    #[inline]
    pub fn get(&self, id: ModelId) -> Result<&ModelEntry> {
        let entry = self.entries.get(id.index as usize).and_then(Option::as_ref);
        entry.filter(|entry| entry.id == id).ok_or(CrowdError::StaleModel(id))
    }

    pub fn get_mut(&mut self, id: ModelId) -> Result<&mut ModelEntry> {
        let entry = self.entries.get_mut(id.index as usize).and_then(Option::as_mut);
        entry.filter(|entry| entry.id == id).ok_or(CrowdError::StaleModel(id))
    }
}

impl Crowd {
    /// Adds a model that units can then be spawned from.
    pub fn add_model(&mut self, model: Model) -> ModelId {
        let Models { entries, revisions } = &mut self.state.models;
        *revisions += 1;
        self.changes.models_version += 1;
        let index = entries.iter().position(Option::is_none).unwrap_or_else(|| {
            entries.push(None);
            entries.len() - 1
        });
        let id = ModelId { index: index as u32, generation: *revisions as u32 };
        let marks = (id, *revisions, ORIGINS.fetch_add(1, Relaxed));
        let cache = ModelCache::new(model.data(), &BTreeSet::new());
        entries[index] = Some(ModelEntry::new(marks, (model, cache), Default::default()));
        id
    }

    /// The model behind a handle.
    pub fn model(&self, model: ModelId) -> Result<&Model> {
        Ok(&self.state.models.get(model)?.model)
    }

    /// Every model.
    pub fn models(&self) -> impl Iterator<Item = ModelId> {
        self.state.models.entries.iter().flatten().map(|entry| entry.id)
    }

    /// Removes a model, and despawns its units and whatever they carry.
    pub fn remove_model(&mut self, model: ModelId) -> Result<()> {
        self.state.models.get(model)?;
        self.despawn_slots(Some(model.index));
        self.state.models.entries[model.index as usize] = None;
        self.changes.models_version += 1;
        Ok(())
    }

    /// Swaps a model under its living units, as after a new bake.
    ///
    /// Handles stay valid. Clips, sockets, parts, joints, masks, morphs, regions, skins, outfits and
    /// subscriptions are matched by name, and each unit keeps its place in its clip as a share. A
    /// unit whose clip is gone takes the rest pose, and an attachment whose socket is gone is
    /// detached where it stands. A blend space, layer or turn that lacks anything ends, as do
    /// crossfades.
    pub fn replace_model(&mut self, model: ModelId, replacement: Model) -> Result<()> {
        let revision = self.state.models.revisions + 1;
        let new = ModelEntry::replacing(self.state.models.get(model)?, replacement, revision);
        let slots: Vec<usize> = self.state.slots.iter(Some(model.index)).collect();
        self.move_attachments_to(&slots, &new.model);
        let old = std::mem::replace(self.state.models.get_mut(model)?, new);
        self.state.models.revisions = revision;
        self.changes.models_version += 1;
        for slot in slots {
            self.migrate_playback(slot, &old);
            self.migrate_parts(slot, &old.model);
            self.migrate_morphs(slot, &old.model);
            self.migrate_dress(slot, &old.model);
            self.mark_teleport(slot);
        }
        Ok(())
    }

    /// The first clip of a model with this name. The error lists those that exist.
    pub fn clip(&self, model: ModelId, name: &str) -> Result<ClipId> {
        self.state.models.get(model)?.clip_named(name)
    }

    /// A model's clips, in the order of [`Model::clips`].
    pub fn clips(&self, model: ModelId) -> Result<impl ExactSizeIterator<Item = ClipId>> {
        Ok(self.state.models.get(model)?.key_of_clip.iter().map(move |&key| ClipId { model, key }))
    }

    /// A clip's name, duration, events and ground speed.
    pub fn clip_info(&self, clip: ClipId) -> Result<Clip<'_>> {
        let entry = self.state.models.get(clip.model)?;
        entry.model.clip_at(entry.clip_index(clip)?.into()).ok_or(CrowdError::StaleClip(clip))
    }
}
