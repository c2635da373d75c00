//! What can be worked out again from a crowd's [state](crate::state::State), and is kept for speed.

use std::collections::BTreeSet;

use throng_asset::data::ModelData;

use crate::allocator::SlotAllocator;
use crate::bvh::SharedBvh;
use crate::part_sets::PartSetIndex;
use crate::playback::{JointScratch, Timelines, Timers};
use crate::pose::{BoundingRadii, Rig};

#[derive(Clone, Default)]
pub(crate) struct Cache {
    pub allocator: SlotAllocator,
    pub timers: Timers,
    pub part_set_index: PartSetIndex,
    /// Blends that hold a crossfade.
    pub fading_count: usize,
    /// Blends that hold a turned joint or a reaching limb.
    pub aiming_count: usize,
    /// Slots in which something has ended that the next step must clear away.
    pub lingering: Vec<u32>,
    /// No clip has ever been played faster.
    pub top_speed: f32,
    /// Time is being skipped, so no unit moves.
    pub is_skipping: bool,
    pub bvh: SharedBvh,
    pub joint_scratch: Option<Box<JointScratch>>,
    /// Units whose own opacity is below full.
    pub translucent_count: usize,
}

/// One model's part. It lies in the model's entry, so that one lookup finds both.
#[derive(Clone)]
pub(crate) struct ModelCache {
    pub timelines: Timelines,
    pub radii: BoundingRadii,
    pub rig: Rig,
    pub has_root_motion: bool,
    pub has_root_turns: bool,
}

impl ModelCache {
    pub fn new(data: &ModelData, muted_events: &BTreeSet<String>) -> Self {
        Self {
            timelines: Timelines::new(&data.meta.clips, muted_events),
            radii: BoundingRadii::new(data),
            rig: Rig::new(&data.meta),
            has_root_motion: !data.root_keys.is_empty(),
            has_root_turns: data.root_keys.iter().any(|key| key.yaw != 0.0),
        }
    }
}
