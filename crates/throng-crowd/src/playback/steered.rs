//! The part of a blend that few units have: joints that the game gives, and limbs that reach.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::limb::{MAX_LIMBS, ReachingLimb};
use super::ramp::Ramp;
use crate::Crowd;
use crate::models::ModelEntry;
use crate::pose::{Excess, GivenJoints};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Given {
    pub joints: Arc<GivenJoints>,
    pub weight: Ramp,
    /// It is fading away.
    pub is_released: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Steered {
    pub given: Option<Given>,
    pub limbs: Vec<ReachingLimb>,
}

impl Steered {
    pub fn reaches(&self) -> bool {
        !self.limbs.is_empty()
    }

    pub fn weights(&self) -> impl Iterator<Item = &Ramp> {
        self.given.iter().map(|it| &it.weight).chain(self.limbs.iter().map(|it| &it.weight))
    }

    pub fn weights_mut(&mut self) -> impl Iterator<Item = &mut Ramp> {
        let given = self.given.iter_mut().map(|it| &mut it.weight);
        given.chain(self.limbs.iter_mut().map(|it| &mut it.weight))
    }

    /// Drops what has faded away by `tick`, and says whether nothing is left.
    pub fn settle(&mut self, tick: u64) -> bool {
        self.given.take_if(|given| given.weight.settle(tick) && given.is_released);
        self.limbs.retain_mut(|limb| !(limb.weight.settle(tick) && limb.is_released));
        self.given.is_none() && self.limbs.is_empty()
    }

    pub fn excess(&self) -> Excess {
        let lowered = self.limbs.iter().map(|limb| limb.most_drop).fold(0.0, f32::max);
        let given = self.given.as_ref().map(|given| given.joints.excess).unwrap_or_default();
        given.plus(Excess { distance: lowered, scale: 0.0 })
    }

    /// Fills in what a save leaves out. None if it is not sound.
    pub fn restore(&mut self, entry: &ModelEntry, tick: u64) -> Option<()> {
        if let Some(given) = &mut self.given {
            given.joints = given.joints.restored(entry).filter(|_| given.weight.is_sound(tick))?;
        }
        self.limbs =
            self.limbs.iter().map(|limb| limb.restored(entry, tick)).collect::<Option<_>>()?;
        (self.limbs.len() <= MAX_LIMBS).then_some(())
    }

    /// As much of it as a model that replaces `old` has joints for.
    pub fn migrated(mut self: Box<Self>, old: &ModelEntry, new: &ModelEntry) -> Option<Box<Self>> {
        if let Some(given) = &mut self.given {
            given.joints = given.joints.migrated(old, new).into();
        }
        self.limbs = self.limbs.iter().filter_map(|limb| limb.migrated(old, new)).collect();
        (self.given.is_some() || self.reaches()).then_some(self)
    }
}

impl Crowd {
    /// Lets `start` begin to fade things out, given the fade's ticks and the present one.
    pub(super) fn release(
        &mut self,
        slot: usize,
        fade_seconds: f32,
        start: impl FnOnce(&mut Steered, u64, u64),
    ) {
        let (ticks, tick) = (self.fade_ticks(fade_seconds), self.state.clock.tick);
        let since = self.state.clock.earliest_drawn();
        self.edit_blend(slot, |blend, _| {
            if let Some(steered) = &mut blend.steered {
                start(steered, ticks, tick);
            }
            blend.settle(since);
        });
        self.reschedule(slot, tick);
    }
}
