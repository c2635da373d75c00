//! How a renderer reads a crowd and follows its changes.
//!
//! This is a contract between Throng's own crates, and is not covered by the compatibility promise.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use throng_asset::Model;

use crate::changes::DirtyPages;
pub use crate::dress::{COLORED_SHIFT, Dress, outfit_choices};
use crate::flags::UnitBits;
pub use crate::morphs::MorphControls;
pub use crate::part_sets::PartSet;
pub use crate::playback::looping_formula;
pub use crate::playback::{BlendAction, BlendStep, PhaseFormula, REST_CLIP, WeightFormula};
pub use crate::pose::{GivenJoint, TurnGoal, moved_points};
pub use crate::slots::PAGE_SLOTS;
use crate::{Color, Crowd, ModelShadows, Transform, UnitId};

/// One reader's place in a crowd's changes. A new one has seen nothing.
#[derive(Default)]
pub struct Cursor {
    crowd: Option<Arc<AtomicU64>>,
    seen_epoch: u64,
    seen_tick: u64,
}

impl Cursor {
    /// Reads what has changed since this cursor last read, and moves it on.
    pub fn read<'a>(&mut self, crowd: &'a Crowd) -> Update<'a> {
        let known =
            self.crowd.as_ref().is_some_and(|known| Arc::ptr_eq(known, &crowd.changes.epoch.0));
        let update = Update {
            crowd,
            seen_epoch: known.then_some(self.seen_epoch),
            seen_tick: self.seen_tick,
        };
        *self = Self {
            crowd: Some(Arc::clone(&crowd.changes.epoch.0)),
            seen_epoch: crowd.changes.epoch.0.fetch_add(1, Relaxed),
            seen_tick: crowd.state.clock.tick,
        };
        update
    }
}

/// A crowd, and what a reader has not yet seen of it.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    crowd: &'a Crowd,
    seen_epoch: Option<u64>,
    seen_tick: u64,
}

/// What a slot plays.
pub struct SlotPlayback {
    /// The clip that it plays or fades to.
    pub formula: PhaseFormula,
    /// It is among those of [`Update::blend`].
    pub blended: bool,
    /// It has a [`SlotLink`].
    pub attached: bool,
    /// Changes, wrapping, when the unit has no motion since the last frame to show: at a spawn,
    /// a teleport, an attach or detach or a new model, its own or a carrier's.
    pub jumps: u8,
    /// Tells the unit from others that have had its slot. See [`unit_at`].
    pub generation: u32,
}

/// How a slot looks.
pub struct SlotLook {
    /// None if the slot is empty or hidden.
    pub layers: u32,
    /// Index into [`Update::part_sets`].
    pub hidden_parts: u32,
    /// Multiplies all of the unit.
    pub tint: Color,
    /// Multiplies its team area, in place of the model's own colour.
    pub team_color: Option<Color>,
    /// Its own times its carriers'; 255 is opaque.
    pub opacity: u8,
}

/// One attachment.
pub struct SlotLink {
    /// The attached unit.
    pub slot: usize,
    /// Its carrier.
    pub parent_slot: usize,
    /// Index into the sockets of the carrier's model.
    pub socket: usize,
    /// The carrier's own link, if it is attached too.
    pub parent_link: Option<usize>,
}

/// A unit that does more than play one clip.
pub struct BlendedUnit {
    /// The unit.
    pub slot: usize,
    /// Index of its model.
    pub model: usize,
    /// Distance from the model's origin that holds the posed mesh, in model units.
    pub reach: f32,
}

/// A unit whose pose no longer changes.
pub struct FrozenUnit<'a> {
    /// The unit.
    pub slot: usize,
    /// Its model.
    pub model: &'a Model,
    /// For each bone.
    pub model_from_bind: Vec<glam::Affine3A>,
    /// For each morph target.
    pub morph_weights: Vec<f32>,
    /// Distance from the middle of the rest pose that holds it, in model units.
    pub radius: f32,
}

impl<'a> Update<'a> {
    /// Whether the reader has never seen this crowd, so that all versions it holds are void.
    pub fn is_first(&self) -> bool {
        self.seen_epoch.is_none()
    }

    /// The clock.
    pub fn tick(&self) -> u64 {
        self.crowd.state.clock.tick
    }

    /// Where the last step began, if the crowd is to be drawn between there and [`Self::tick`].
    pub fn interpolated_from(&self) -> Option<u64> {
        self.crowd.is_interpolated().then_some(self.crowd.state.clock.previous_tick)
    }

    /// Changes whenever [`Self::models`], [`Self::model_shadows`], [`Self::masks`] or
    /// [`Self::page_models`] does.
    pub fn layout_version(&self) -> u64 {
        self.crowd.changes.models_version + self.crowd.changes.pages_version
    }

    /// By index: each model, and a number that no other model in this crowd has had.
    pub fn models(&self) -> impl ExactSizeIterator<Item = Option<(&'a Model, u64)>> + use<'a> {
        self.crowd
            .state
            .models
            .entries
            .iter()
            .map(|entry| entry.as_ref().map(|entry| (&entry.model, entry.revision)))
    }

    /// How the model with this index takes part in shadows; the default if there is none.
    pub fn model_shadows(&self, index: usize) -> ModelShadows {
        let entry = self.crowd.state.models.entries.get(index).and_then(Option::as_ref);
        entry.map(|entry| entry.shadows).unwrap_or_default()
    }

    /// The masks of the model with this index: element `mask * nodes.len() + node`, from 0 to 1.
    ///
    /// A mask is added at the end when a layer first uses it, so for one model the length is the
    /// version.
    pub fn masks(&self, index: usize) -> &'a [f32] {
        let entry = self.crowd.state.models.entries.get(index).and_then(Option::as_ref);
        entry.map_or(&[], |entry| &entry.masks.weights)
    }

    /// For each page of slots, the index of the model whose units it holds.
    pub fn page_models(
        &self,
    ) -> impl ExactSizeIterator<Item = Option<usize>> + DoubleEndedIterator + use<'a> {
        self.crowd.state.slots.pages.iter().map(|page| page.model.map(|model| model as usize))
    }

    /// The slots of a page that hold a unit, in order.
    pub fn living_slots(&self, page: usize) -> impl Iterator<Item = usize> + use<> {
        let living = self.crowd.state.slots.pages[page].living;
        living.iter().map(move |offset| page * PAGE_SLOTS + offset)
    }

    /// The sets of hidden parts, and a number that changes with them.
    pub fn part_sets(&self) -> (&'a [PartSet], u64) {
        (&self.crowd.state.part_sets, self.crowd.changes.part_sets_version)
    }

    /// Every slot's transform.
    pub fn transforms(&self) -> &'a [Transform] {
        &self.crowd.state.transforms
    }

    /// Slots whose transforms have changed.
    pub fn changed_transforms(&self) -> Vec<Range<usize>> {
        self.changed(&self.crowd.changes.transforms, self.crowd.capacity())
    }

    /// What a slot plays.
    #[inline]
    pub fn playback(&self, slot: usize) -> Option<SlotPlayback> {
        let flags = self.crowd.state.flags[slot];
        self.crowd.state.slots.is_living(slot).then(|| SlotPlayback {
            formula: self.crowd.state.playheads[slot].formula(
                &self.crowd.entry(slot).cache.timelines,
                [self.crowd.state.clock.earliest_drawn(), self.tick()],
            ),
            blended: flags.blend_index().is_some(),
            attached: flags.is(UnitBits::ATTACHED),
            jumps: flags.jumps,
            generation: self.crowd.state.slots.generations[slot],
        })
    }

    /// Slots whose playback has changed.
    pub fn changed_playback(&self) -> Vec<Range<usize>> {
        self.changed(&self.crowd.changes.playback, self.crowd.capacity())
    }

    /// How a slot looks.
    #[inline]
    pub fn look(&self, slot: usize) -> SlotLook {
        SlotLook {
            layers: self.crowd.shown_layers(slot),
            hidden_parts: self.crowd.state.looks[slot].hidden_parts,
            tint: self.crowd.shown_tint(slot),
            team_color: self.crowd.shown_team_color(slot),
            opacity: self.crowd.shown_opacity(slot),
        }
    }

    /// Indices of the models of a living slot and of those that carry it.
    pub fn own_and_carriers_models(&self, slot: usize) -> impl Iterator<Item = usize> + use<'a> {
        let crowd = self.crowd;
        crowd.self_and_ancestors(slot).map(|slot| crowd.state.slots.model_of(slot))
    }

    /// Slots whose looks have changed.
    pub fn changed_looks(&self) -> Vec<Range<usize>> {
        self.changed(&self.crowd.changes.looks, self.crowd.capacity())
    }

    /// Whether any unit is less than opaque.
    pub fn any_translucent(&self) -> bool {
        self.crowd.cache.translucent_count > 0
    }

    /// Whether the game has ever given a unit numbers other than zero. It never turns back.
    pub fn any_user_data(&self) -> bool {
        !self.crowd.state.user_data.is_empty()
    }

    /// The game's own numbers for a slot.
    #[inline]
    pub fn user_data(&self, slot: usize) -> [f32; 4] {
        self.crowd.user_data_of(slot)
    }

    /// Slots whose own numbers have changed. Those of a new slot are zero.
    pub fn changed_user_data(&self) -> Vec<Range<usize>> {
        self.changed(&self.crowd.changes.user_data, self.crowd.capacity())
    }

    /// Whether the game has ever dressed a unit. It never turns back.
    pub fn any_dress(&self) -> bool {
        !self.crowd.state.dresses.is_empty()
    }

    /// What a slot wears, with the colours that it inherits.
    #[inline]
    pub fn dress(&self, slot: usize) -> Dress {
        self.crowd.shown_dress(slot)
    }

    /// Slots whose dress has changed. That of a new slot is all zeros.
    pub fn changed_dresses(&self) -> Vec<Range<usize>> {
        self.changed(&self.crowd.changes.dresses, self.crowd.capacity())
    }

    /// Whether the game has ever set a morph weight. It never turns back.
    pub fn any_morph_controls(&self) -> bool {
        !self.crowd.state.morph_controls.is_empty()
    }

    /// The morph weights that the game has set for a slot.
    #[inline]
    pub fn morph_controls(&self, slot: usize) -> MorphControls {
        self.crowd.morph_controls(slot)
    }

    /// Slots whose set morph weights have changed. A new slot has none.
    pub fn changed_morph_controls(&self) -> Vec<Range<usize>> {
        self.changed(&self.crowd.changes.morph_controls, self.crowd.capacity())
    }

    /// Number of attachments.
    pub fn link_count(&self) -> usize {
        self.crowd.state.attachments.links.len()
    }

    /// One attachment.
    pub fn link(&self, index: usize) -> SlotLink {
        let links = &self.crowd.state.attachments.links;
        let link = links[index];
        let parent_link = self.crowd.state.flags[link.parent]
            .is(UnitBits::ATTACHED)
            .then(|| links.get_index_of(&link.parent))
            .flatten();
        SlotLink {
            slot: links.keys()[index],
            parent_slot: link.parent,
            socket: link.socket,
            parent_link,
        }
    }

    /// Attachments that have changed.
    pub fn changed_links(&self) -> Vec<Range<usize>> {
        self.changed(&self.crowd.changes.links, self.link_count())
    }

    /// Number of units that fade, play a blend space, or have a layer or a turned joint.
    pub fn blend_count(&self) -> usize {
        self.crowd.state.blends.len()
    }

    /// One such unit.
    #[inline]
    pub fn blend(&self, index: usize) -> BlendedUnit {
        let (crowd, slot) = (self.crowd, self.crowd.state.blends[index].0);
        let reach = crowd.blended_radius(slot);
        BlendedUnit { slot, model: crowd.state.slots.model_of(slot), reach }
    }

    /// The steps of its pose, in order. [`Crowd::posed_vertices`] gives what comes of them.
    pub fn for_each_blend_step(&self, index: usize, each: impl FnMut(BlendStep<'a>)) {
        self.crowd.for_each_blend_step(index, each);
    }

    /// Blended units that have changed, or whose steps have. The ranges may overlap.
    pub fn changed_blends(&self) -> Vec<Range<usize>> {
        let mut changed = self.changed(&self.crowd.changes.blends, self.blend_count());
        let changes = &self.crowd.changes;
        let has_moved = |seen: u64| {
            [&changes.transforms, &changes.playback, &changes.blends, &changes.given_joints]
                .iter()
                .any(|it| it.any_since(seen))
        };
        if self.seen_epoch.is_some_and(|seen| has_moved(seen) || self.seen_tick != self.tick()) {
            changed.extend(self.crowd.tracking_blends());
        }
        changed
    }

    /// More blended units that have changed, but only in their given joints and their reach.
    pub fn changed_given_joints(&self) -> Vec<Range<usize>> {
        self.changed(&self.crowd.changes.given_joints, self.blend_count())
    }

    /// Those of a blended unit's [`BlendAction::Given`], if it has one.
    #[inline]
    pub fn given_joints(&self, index: usize) -> Option<&'a [GivenJoint]> {
        Some(&self.crowd.given_sample(self.crowd.state.blends[index].0)?.0.joints)
    }

    /// Number of frozen units. None of them is blended.
    pub fn frozen_count(&self) -> usize {
        self.crowd.state.frozen.len()
    }

    /// One of them.
    pub fn frozen(&self, index: usize) -> FrozenUnit<'a> {
        let slot = self.crowd.state.frozen.keys()[index];
        let (entry, pose) =
            (self.crowd.entry(slot), self.crowd.slot_blend(slot, || Transform::IDENTITY));
        let data = entry.model.data();
        let (nodes, bones) = (pose.walk(data, &[]), data.meta.bones.iter());
        FrozenUnit {
            slot,
            model: &entry.model,
            model_from_bind: bones
                .map(|it| nodes[it.node as usize].1 * it.node_from_bind)
                .collect(),
            morph_weights: pose.morph_weights(data, &[]),
            radius: entry
                .cache
                .radii
                .about(data.frames[0].center.into(), data, |node| nodes[node].1),
        }
    }

    /// Frozen units that have changed.
    pub fn changed_frozen(&self) -> Vec<Range<usize>> {
        self.changed(&self.crowd.changes.frozen, self.frozen_count())
    }

    fn changed(&self, changes: &DirtyPages, len: usize) -> Vec<Range<usize>> {
        match self.seen_epoch {
            Some(seen_epoch) => changes.since(seen_epoch, len),
            None => (len > 0).then_some(0..len).into_iter().collect(),
        }
    }
}

/// The end of the last page that holds a unit.
pub fn used_slots(crowd: &Crowd) -> usize {
    let last = crowd.state.slots.pages.iter().rposition(|page| page.model.is_some());
    last.map_or(0, |page| (page + 1) * PAGE_SLOTS)
}

/// The slots that the game has reserved.
pub fn reserved_slots(crowd: &Crowd) -> usize {
    crowd.state.reserved_slots
}

/// The unit in a slot and its generation, if the slot exists and holds one.
pub fn unit_at(crowd: &Crowd, slot: usize) -> Option<(UnitId, u32)> {
    let unit = (slot < crowd.capacity() && crowd.state.slots.is_living(slot))
        .then(|| crowd.state.slots.id(slot))?;
    Some((unit, unit.generation.get()))
}

/// The slot of a unit, if it is alive.
pub fn slot_of(crowd: &Crowd, unit: UnitId) -> Option<usize> {
    crowd.state.slots.slot(unit).ok()
}

/// The index of a socket among those of a unit's model.
pub fn socket_index(crowd: &Crowd, unit: UnitId, name: &str) -> Result<usize, crate::CrowdError> {
    Ok(crowd.find_socket(unit, name)?.socket)
}

/// The index of a unit's model, if the unit is alive and shown on some layer.
pub fn shown_model_index(crowd: &Crowd, unit: UnitId) -> Option<usize> {
    let slot = crowd.state.slots.slot(unit).ok().filter(|&slot| crowd.shown_layers(slot) != 0)?;
    Some(crowd.state.slots.model_of(slot))
}

/// The index of a model, if the crowd has it.
pub fn model_index(crowd: &Crowd, model: crate::ModelId) -> Option<usize> {
    crowd.state.models.get(model).ok().map(|_| model.index as usize)
}

/// Tells a model from those that unrelated crowds have under the same handle. It lasts through
/// `replace_model`, and into the crowd's clones.
pub fn model_origin(crowd: &Crowd, model: crate::ModelId) -> Option<u64> {
    crowd.state.models.get(model).ok().map(|entry| entry.origin)
}

/// The length of the last step if the crowd is interpolated, and otherwise 0.
pub fn interpolated_seconds(crowd: &Crowd) -> f64 {
    crowd.state.clock.seconds() - crowd.state.clock.earliest_drawn_seconds()
}
