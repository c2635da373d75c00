//! A crowd as bytes, and back.
//!
//! A save is little-endian: 8 bytes of magic, the version, the [`Body`] in bincode, the arrays that
//! have an element for each slot or unit, and the XXH3 of all before. The body holds the crowd's own
//! types, so a change to their fields needs a new version and a reader for the old one.

mod outline;
mod read;
mod unit;

use std::borrow::Cow;
use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use crate::Crowd;
use crate::part_sets::PartSet;
use crate::playback::{Blend, Clock, EventRecord, ResolvedPlay, RootMotionState};
use crate::pose::FrozenPose;
use outline::SavedModel;

/// The newest version of the bytes that [`Crowd::save`] writes. Later releases open them too.
pub const SAVE_VERSION: u32 = 1;

const MAGIC: [u8; 8] = *b"THRONGS\n";

/// Why [`Crowd::restore`] refused some bytes. The crowd is then as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// They are some other kind of data.
    #[error("the bytes are not a saved crowd")]
    NotASave,
    /// A later release wrote them.
    #[error("the save is of version {version}, and this release reads up to {SAVE_VERSION}")]
    #[non_exhaustive]
    Newer {
        /// The save's.
        version: u32,
    },
    /// They were cut short or changed.
    #[error("the save is damaged: its checksum is wrong")]
    Damaged,
    /// Their checksum is right, but no crowd could have been as they say.
    #[error("the save is invalid: {what}")]
    #[non_exhaustive]
    Invalid {
        /// The part that is wrong.
        what: &'static str,
    },
    /// The crowd lacks a model that the save refers to.
    #[error("the save needs a model named {name:?}; add it to the crowd first")]
    #[non_exhaustive]
    MissingModel {
        /// The model's name.
        name: String,
    },
    /// The saved crowd is larger than this one's [capacity limit](Crowd::set_capacity_limit).
    #[error("the saved crowd is past this one's limit of {limit} units")]
    #[non_exhaustive]
    Full {
        /// The limit.
        limit: usize,
    },
}

/// What only some units have, in order of slot.
type Sparse<'a, T> = Vec<(u32, Cow<'a, T>)>;

#[derive(Serialize, Deserialize)]
struct Body<'a> {
    clock: Clock,
    fades_enabled: bool,
    model_revisions: u64,
    #[serde(borrow)]
    models: Vec<Option<SavedModel<'a>>>,
    page_models: Vec<Option<u32>>,
    /// The pages that have user data, morph weights and dresses.
    extra_pages: [u32; 3],
    hidden_parts: Sparse<'a, PartSet>,
    queues: Sparse<'a, VecDeque<ResolvedPlay>>,
    blends: Sparse<'a, Blend>,
    frozen: Sparse<'a, FrozenPose>,
    root_motions: Sparse<'a, RootMotionState>,
    /// The carrier, the unit and the socket; for each carrier, oldest first.
    links: Vec<[u32; 3]>,
    events: Vec<EventRecord>,
}

fn config() -> impl bincode::config::Config {
    bincode::config::standard()
}

fn sparse<'a, T: Clone>(items: impl Iterator<Item = (usize, &'a T)>) -> Sparse<'a, T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable_by_key(|&(slot, _)| slot);
    items.into_iter().map(|(slot, item)| (slot as u32, Cow::Borrowed(item))).collect()
}

impl Crowd {
    /// All that decides what the crowd does next, as bytes for [`restore`](Self::restore).
    ///
    /// Models are referred to by name, not copied. Handles stay valid, and can be saved through serde.
    pub fn save(&self) -> Vec<u8> {
        let state = &self.state;
        let extras: [&[u8]; 3] = [
            bytemuck::cast_slice(&state.user_data),
            bytemuck::cast_slice(&state.morph_controls),
            bytemuck::cast_slice(&state.dresses),
        ];
        let mut bytes = [&MAGIC[..], &SAVE_VERSION.to_le_bytes()].concat();
        bincode::serde::encode_into_std_write(self.body(), &mut bytes, config())
            .expect("plain structs always encode");
        let arrays = 4 * self.capacity() + size_of::<unit::Record>() * self.len();
        bytes.reserve_exact(arrays + extras.iter().map(|it| it.len()).sum::<usize>() + 8);
        bytes.extend_from_slice(bytemuck::cast_slice(&state.slots.generations));
        state
            .slots
            .iter(None)
            .for_each(|slot| bytes.extend_from_slice(bytemuck::bytes_of(&self.unit_record(slot))));
        extras.iter().for_each(|extra| bytes.extend_from_slice(extra));
        bytes.extend(XxHash3_64::oneshot(&bytes).to_le_bytes());
        bytes
    }

    /// A hash of all that a [save](Self::save) holds, for lockstep games to compare. It takes as long.
    ///
    /// The same calls, with the same models and release, give the same one on every platform, unless
    /// they take a pose into the state: `detach`, `freeze`, setting joints, a turn by a rotation, and
    /// `set_ground_speed` on an attachment.
    pub fn checksum(&self) -> u64 {
        u64::from_le_bytes(*self.save().last_chunk().expect("a save ends in its checksum"))
    }

    fn body(&self) -> Body<'_> {
        let state = &self.state;
        let hiding = state.slots.iter(None).filter(|&slot| state.looks[slot].hidden_parts != 0);
        let mut carriers = Vec::from_iter(state.attachments.links.values().map(|link| link.parent));
        carriers.sort_unstable();
        carriers.dedup();
        let link = |&slot: &usize| {
            let link = state.attachments.links[&slot];
            [link.parent, slot, link.socket].map(|index| index as u32)
        };
        let extras = [state.user_data.len(), state.morph_controls.len(), state.dresses.len()];
        Body {
            clock: state.clock.clone(),
            fades_enabled: state.fades_enabled,
            model_revisions: state.models.revisions,
            models: state.models.entries.iter().map(|it| it.as_ref().map(SavedModel::of)).collect(),
            page_models: state.slots.pages.iter().map(|page| page.model).collect(),
            extra_pages: extras.map(|len| (len / crate::slots::PAGE_SLOTS) as u32),
            hidden_parts: sparse(hiding.map(|slot| (slot, self.hidden_parts(slot)))),
            queues: sparse(state.queues.iter().map(|(&slot, queue)| (slot, queue))),
            blends: sparse(state.blends.iter().map(|(slot, blend)| (*slot, blend))),
            frozen: sparse(state.frozen.iter().map(|(&slot, pose)| (slot, &**pose))),
            root_motions: sparse(state.root_motions.iter().map(|(&slot, it)| (slot, it))),
            links: carriers
                .iter()
                .flat_map(|&it| state.attachments.children_of(it))
                .map(link)
                .collect(),
            events: state.events.saved(&state.models),
        }
    }
}
