//! Reading a save. It trusts nothing, and builds a new crowd that takes the old one's place at the end.

use bytemuck::Pod;
use throng_asset::Model;
use twox_hash::XxHash3_64;

use super::outline::SavedModel;
use super::{Body, MAGIC, RestoreError, SAVE_VERSION, Sparse, config, unit};
use crate::allocator::SlotAllocator;
use crate::attach::{Link, MAX_ATTACHMENT_DEPTH};
use crate::flags::UnitBits;
use crate::models::ModelEntry;
use crate::playback::EventLog;
use crate::pose::FrozenPose;
use crate::slots::PAGE_SLOTS;
use crate::{Crowd, ModelId};

type Result<T> = std::result::Result<T, RestoreError>;

fn invalid(what: &'static str) -> RestoreError {
    RestoreError::Invalid { what }
}

/// The body, and the arrays after it.
fn open(bytes: &[u8]) -> Result<(Body<'_>, &[u8])> {
    let rest = bytes.strip_prefix(&MAGIC).ok_or(RestoreError::NotASave)?;
    let (version, rest) = rest.split_first_chunk().ok_or(RestoreError::Damaged)?;
    let version = u32::from_le_bytes(*version);
    if version > SAVE_VERSION {
        return Err(RestoreError::Newer { version });
    }
    let (rest, checksum) = rest.split_last_chunk().ok_or(RestoreError::Damaged)?;
    if XxHash3_64::oneshot(&bytes[..bytes.len() - checksum.len()]) != u64::from_le_bytes(*checksum)
    {
        return Err(RestoreError::Damaged);
    }
    let decoded = bincode::serde::borrow_decode_from_slice(rest, config());
    decoded.map(|(body, used)| (body, &rest[used..])).map_err(|_| invalid("it does not decode"))
}

fn take<'a, T: Pod>(
    bytes: &mut &'a [u8],
    count: usize,
) -> Result<impl Iterator<Item = T> + use<'a, T>> {
    let taken = count.checked_mul(size_of::<T>()).and_then(|len| bytes.split_off(..len));
    Ok(taken
        .ok_or(invalid("it ends too soon"))?
        .chunks_exact(size_of::<T>())
        .map(bytemuck::pod_read_unaligned))
}

impl Crowd {
    /// Becomes the crowd that was [saved](Self::save), exactly, with the same handles.
    ///
    /// Add its models first. Each takes this crowd's model of its name: the one with its handle, or
    /// else namesakes in their order. Any other is removed. After a new bake of a model, its units
    /// change as under [`replace_model`](Self::replace_model). The capacity limit stays this crowd's.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        let (body, mut arrays) = open(bytes)?;
        let mut crowd = Self::new();
        let limit = self.state.capacity_limit;
        (crowd.state.capacity_limit, crowd.state.fades_enabled) = (limit, body.fades_enabled);
        crowd.state.clock =
            Some(body.clock.clone()).filter(|it| it.is_sound()).ok_or(invalid("the clock"))?;
        let rebaked = crowd.restore_models(&body, self)?;
        crowd.restore_slots(&body, &mut arrays)?;
        crowd.state.reserved_slots = self.state.reserved_slots.min(crowd.capacity());
        crowd.restore_extras(body.extra_pages, &mut arrays)?;
        arrays.is_empty().then_some(()).ok_or(invalid("it has bytes left over"))?;
        crowd.restore_sparse(body)?;
        for (id, model) in rebaked {
            crowd.replace_model(id, model).expect("it was just added");
            crowd.state.events.clear();
        }
        if crowd.is_interpolated() {
            let lingering = crowd.state.slots.iter(None).filter(|&slot| crowd.may_linger(slot));
            crowd.cache.lingering = lingering.map(|slot| slot as u32).collect();
        }
        *self = crowd;
        Ok(())
    }

    /// Gives the models that stand-ins must be replaced by.
    fn restore_models(&mut self, body: &Body<'_>, held: &Self) -> Result<Vec<(ModelId, Model)>> {
        let (mut rebaked, entries) = (Vec::new(), held.state.models.entries.iter().flatten());
        for (saved, index) in body.models.iter().zip(0..) {
            let Some(saved) = saved else {
                self.state.models.entries.push(None);
                continue;
            };
            let id = ModelId { index, generation: saved.generation };
            let is_namesake = |it: &&ModelEntry| it.model.name() == saved.name;
            let namesakes = entries.clone().filter(is_namesake);
            let is_earlier = |it: &&SavedModel<'_>| it.name == saved.name;
            let nth = || body.models[..index as usize].iter().flatten().filter(is_earlier).count();
            let found = held.state.models.get(id).ok().filter(is_namesake);
            let found = found.or_else(|| namesakes.take(1 + nth()).last());
            let found =
                found.ok_or_else(|| RestoreError::MissingModel { name: saved.name.into() })?;
            self.state
                .models
                .entries
                .push(Some(saved.restored(index, found).ok_or(invalid("a model"))?));
            rebaked.extend((!saved.is_like(&found.model)).then(|| (id, found.model.clone())));
        }
        let newest = self.state.models.entries.iter().flatten().map(|it| it.revision).max();
        let is_sound = (newest.unwrap_or(0)..1 << 62).contains(&body.model_revisions);
        self.state.models.revisions =
            is_sound.then_some(body.model_revisions).ok_or(invalid("a model"))?;
        Ok(rebaked)
    }

    fn restore_slots(&mut self, body: &Body<'_>, arrays: &mut &[u8]) -> Result<()> {
        let generations = take::<u32>(arrays, body.page_models.len().saturating_mul(PAGE_SLOTS))?;
        let limit = self.state.capacity_limit;
        self.add_pages(body.page_models.len()).map_err(|_| RestoreError::Full { limit })?;
        let slots = &mut self.state.slots;
        slots.generations.iter_mut().zip(generations).for_each(|(held, saved)| *held = saved);
        for ((page, generations), &model) in
            slots.pages.iter_mut().zip(slots.generations.chunks(PAGE_SLOTS)).zip(&body.page_models)
        {
            (0..PAGE_SLOTS)
                .filter(|&it| generations[it] % 2 == 1)
                .for_each(|it| page.living.insert(it));
            let entries = &self.state.models.entries;
            let has_model =
                model.is_some_and(|it| entries.get(it as usize).is_some_and(Option::is_some));
            if has_model != (page.living != Default::default()) || has_model != model.is_some() {
                return Err(invalid("a unit has no model"));
            }
            page.model = model;
        }
        self.cache.allocator = SlotAllocator::of(slots);
        let mut records = take::<unit::Record>(arrays, self.len())?;
        for slot in 0..self.capacity() {
            if self.state.slots.is_living(slot) {
                records
                    .next()
                    .and_then(|record| self.restore_unit(slot, record))
                    .ok_or(invalid("a unit"))?;
            }
        }
        Ok(())
    }

    fn restore_extras(&mut self, pages: [u32; 3], arrays: &mut &[u8]) -> Result<()> {
        let lens = pages.map(|pages| (pages as usize).saturating_mul(PAGE_SLOTS));
        lens.iter()
            .all(|&len| len <= self.capacity())
            .then_some(())
            .ok_or(invalid("it has data for no unit"))?;
        self.state.user_data = take(arrays, lens[0])?.collect();
        self.state.morph_controls = take(arrays, lens[1])?.collect();
        self.state.dresses = take(arrays, lens[2])?.collect();
        let fits =
            |(slot, dress): (usize, &crate::dress::Dress)| match self.state.slots.is_living(slot) {
                true => dress.fits(&self.entry(slot).model),
                false => *dress == Default::default(),
            };
        self.state
            .dresses
            .iter()
            .enumerate()
            .all(fits)
            .then_some(())
            .ok_or(invalid("a unit's dress"))
    }

    fn restore_sparse(&mut self, body: Body<'_>) -> Result<()> {
        self.restore_each(body.hidden_parts, "a unit's parts", |crowd, slot, set| {
            crowd.write_hidden_parts(slot, set);
            Some(())
        })?;
        self.restore_each(body.queues, "a queue", Self::restore_queue)?;
        self.state.blends.reserve_exact(body.blends.len());
        self.restore_each(body.blends, "a blend", Self::restore_blend)?;
        self.restore_each(body.frozen, "a frozen pose", |crowd, slot, pose| {
            let is_sound = crowd.state.flags[slot].blend_index().is_none()
                && pose.morph_weights.iter().all(|it| it.is_finite());
            let joints = pose.joints.restored(crowd.entry(slot))?;
            is_sound.then(|| crowd.put_frozen(slot, FrozenPose { joints, ..pose }.into()))
        })?;
        self.restore_each(body.root_motions, "root motion", |crowd, slot, motion| {
            motion
                .is_sound(crowd.state.clock.tick)
                .then(|| _ = crowd.state.root_motions.insert(slot, motion))
        })?;
        self.restore_links(&body.links).ok_or(invalid("an attachment"))?;
        self.state.events =
            EventLog::restored(body.events, &self.state.models).ok_or(invalid("an event"))?;
        Ok(())
    }

    fn restore_each<T: Clone>(
        &mut self,
        items: Sparse<'_, T>,
        what: &'static str,
        restore: impl Fn(&mut Self, usize, T) -> Option<()>,
    ) -> Result<()> {
        for (slot, item) in items {
            self.living(slot)
                .and_then(|slot| restore(self, slot, item.into_owned()))
                .ok_or(invalid(what))?;
        }
        Ok(())
    }

    fn restore_links(&mut self, links: &[[u32; 3]]) -> Option<()> {
        for &[parent, slot, socket] in links {
            let (link, slot) = (
                Link { parent: self.living(parent)?, socket: socket as usize },
                self.living(slot)?,
            );
            let has_socket = link.socket < self.entry(link.parent).model.sockets().len();
            (has_socket && !self.state.flags[slot].is(UnitBits::ATTACHED))
                .then(|| self.insert_link(slot, link))?;
        }
        // That finds cycles too.
        let is_shallow =
            |&slot: &usize| self.self_and_ancestors(slot).nth(MAX_ATTACHMENT_DEPTH + 1).is_none();
        self.state.attachments.links.keys().all(is_shallow).then_some(())
    }

    fn living(&self, slot: u32) -> Option<usize> {
        Some(slot as usize)
            .filter(|&slot| slot < self.capacity() && self.state.slots.is_living(slot))
    }
}
