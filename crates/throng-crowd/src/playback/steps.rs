//! A blended pose as formulas in the clock, so that a renderer reads it only when it changes.

use std::ops::Range;

use super::PhaseFormula;
use super::blend::BlendInput;
use super::fade::Crossfade;
use super::ramp::WeightFormula;
use crate::Crowd;
use crate::flags::UnitBits;
use crate::pose::{GivenJoint, TurnGoal};

/// One step towards a pose. The base comes first, then the layers, the given joints and the turns.
#[derive(Clone, Copy, Debug)]
pub struct BlendStep<'a> {
    /// What it does.
    pub action: BlendAction<'a>,
    /// How strongly. The base's weights sum to 1.
    pub weight: WeightFormula,
}

/// What a [`BlendStep`] does.
#[derive(Clone, Copy, Debug)]
pub enum BlendAction<'a> {
    /// Joins a clip to the weighted mean of those before it.
    Base(PhaseFormula),
    /// Plays a clip over that.
    Layer {
        /// The clip and its time.
        formula: PhaseFormula,
        /// Index into the model's masks.
        mask: u32,
        /// If it is additive: the clip, or the rest pose, from whose time 0 its change is measured.
        reference_clip: Option<u16>,
        /// The game's number for the layer. Steps that share one are in a crossfade.
        layer: u8,
    },
    /// Puts these in the place of their nodes' poses.
    Given(&'a [GivenJoint]),
    /// Turns a joint.
    Turn {
        /// Index into the model's nodes.
        node: u32,
        /// An aim's target is in the world, or in model space while the unit is attached.
        goal: TurnGoal,
    },
}

impl Crowd {
    pub(crate) fn for_each_blend_step<'a>(
        &'a self,
        index: usize,
        mut each: impl FnMut(BlendStep<'a>),
    ) {
        let (&(slot, ref blend), tick) = (&self.state.blends[index], self.state.clock.tick);
        let ticks = [self.state.clock.earliest_drawn(), tick];
        let formula =
            |input: BlendInput<'_>| input.formula(&self.entry(slot).cache.timelines, ticks);
        let progress =
            blend.fade.as_ref().map_or(WeightFormula::ONE, |fade| fade.progress.formula());
        for (old, share) in blend.fade.iter().flat_map(Crossfade::leaving) {
            let action = BlendAction::Base(formula(BlendInput::new(old, 1.0)));
            each(BlendStep { action, weight: progress.map(|new| share * (1.0 - new)) });
        }
        for input in blend.own_inputs(&self.state.playheads[slot], 1.0) {
            let weight = progress.map(|new| input.weight * new);
            each(BlendStep { action: BlendAction::Base(formula(input)), weight });
        }
        for clip in &blend.layers {
            let action = BlendAction::Layer {
                formula: formula(BlendInput::new(&clip.playhead, 1.0)),
                mask: clip.mask,
                reference_clip: clip.reference_clip,
                layer: clip.layer,
            };
            each(BlendStep { action, weight: clip.weight.formula() });
        }
        if let Some(given) = blend.steered.as_ref().and_then(|steered| steered.given.as_ref()) {
            each(BlendStep {
                action: BlendAction::Given(&given.joints.joints),
                weight: given.weight.formula(),
            });
        }
        for turn in &blend.turns {
            // The GPU poses before it places attachments, so it cannot tell where one stands.
            let goal = match self.state.flags[slot].is(UnitBits::ATTACHED) {
                true => turn.goal_in_model(|| self.world_from_model(slot)),
                false => Some(turn.local),
            };
            if let Some(goal) = goal {
                let action = BlendAction::Turn { node: turn.node, goal };
                each(BlendStep { action, weight: turn.weight.formula() });
            }
        }
        if let Some(steered) = blend.steered.as_ref().filter(|steered| steered.reaches()) {
            let place = self.world_from_model(slot);
            let pose = self.pose_before_limbs(slot, || place);
            for (node, goal, weight) in steered.solve(self.entry(slot), &pose, place) {
                each(BlendStep {
                    action: BlendAction::Turn { node, goal },
                    weight: weight.formula(),
                });
            }
        }
    }

    /// The blends whose steps change as time passes or units move: those with limbs that reach, and
    /// those of attached units that aim.
    pub(crate) fn tracking_blends(&self) -> impl Iterator<Item = Range<usize>> {
        let blends =
            self.state.blends.iter().enumerate().take_while(|_| self.cache.aiming_count > 0);
        blends.filter_map(|(index, &(slot, ref blend))| {
            let aims = blend.turns.iter().any(|turn| matches!(turn.local, TurnGoal::Aim { .. }));
            let reaches = blend.steered.as_ref().is_some_and(|steered| steered.reaches());
            (reaches || (aims && self.state.flags[slot].is(UnitBits::ATTACHED)))
                .then_some(index..index + 1)
        })
    }

    /// Notes that a unit's steps, if it has any, may have changed.
    #[inline]
    pub(crate) fn mark_blend(&mut self, slot: usize) {
        if let Some(index) = self.state.flags[slot].blend_index() {
            self.changes.mark_blend(index);
        }
    }
}
