//! Everything that decides what a crowd does next: what a save has to hold.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::Transform;
use crate::attach::Attachments;
use crate::dress::Dress;
use crate::flags::UnitFlags;
use crate::look::Look;
use crate::models::Models;
use crate::morphs::MorphControls;
use crate::part_sets::PartSet;
use crate::playback::{Blend, Clock, EventLog, Playhead, ResolvedPlay, RootMotionState};
use crate::pose::FrozenPose;
use crate::slots::Slots;

/// State that few units have, by slot. Its order follows from the calls made, so it is
/// deterministic.
pub(crate) type SparseMap<T> = indexmap::IndexMap<usize, T, rustc_hash::FxBuildHasher>;

/// Slots, and their places in a visible list, have to fit a GPU's 32-bit words with bits to spare.
pub(crate) const MAX_CAPACITY: usize = 1 << 28;

#[derive(Clone)]
pub(crate) struct State {
    pub models: Models,
    pub slots: Slots,

    // One element for each slot.
    pub transforms: Vec<Transform>,
    pub playheads: Vec<Playhead>,
    pub looks: Vec<Look>,
    pub flags: Vec<UnitFlags>,
    /// Ends at the last page in which the game has stored any.
    pub user_data: Vec<[f32; 4]>,
    /// Likewise.
    pub morph_controls: Vec<MorphControls>,

    /// Likewise.
    pub dresses: Vec<Dress>,
    /// Each with its unit's slot.
    pub blends: Vec<(usize, Blend)>,
    pub queues: SparseMap<VecDeque<ResolvedPlay>>,
    pub root_motions: SparseMap<RootMotionState>,
    pub frozen: SparseMap<Arc<FrozenPose>>,
    pub attachments: Attachments,
    /// What looks refer to. The first is always the empty set.
    pub part_sets: Vec<PartSet>,

    pub clock: Clock,
    pub events: EventLog,
    pub fades_enabled: bool,
    pub capacity_limit: usize,
    /// What the game has asked for by name, which a renderer so never gives back.
    pub reserved_slots: usize,
}

impl Default for State {
    fn default() -> Self {
        Self {
            models: Models::default(),
            slots: Slots::default(),
            transforms: Vec::new(),
            playheads: Vec::new(),
            looks: Vec::new(),
            flags: Vec::new(),
            user_data: Vec::new(),
            morph_controls: Vec::new(),
            dresses: Vec::new(),
            blends: Vec::new(),
            queues: SparseMap::default(),
            root_motions: SparseMap::default(),
            frozen: SparseMap::default(),
            attachments: Attachments::default(),
            part_sets: vec![PartSet::default()],
            clock: Clock::default(),
            events: EventLog::default(),
            fades_enabled: true,
            capacity_limit: MAX_CAPACITY,
            reserved_slots: 0,
        }
    }
}
