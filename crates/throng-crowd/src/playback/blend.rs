//! What a unit holds only while it does more than play one clip.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::fade::Crossfade;
use super::layer_stack::LayerClip;
use super::ramp::Ramp;
use super::space::BlendSpace;
use super::steered::Steered;
use super::timeline::{RATE_BITS, Timeline};
use super::timers::NEVER;
use super::turn::JointTurn;
use super::{PhaseFormula, Playhead, Timelines};
use crate::flags::UnitBits;
use crate::models::ModelEntry;
use crate::pose::{ClipSample, Excess, SlotBlend, TurnSample};
use crate::{Crowd, Transform};

/// Most clips that a blend space plays at once, and most in a fade between single clips.
pub const MAX_BLENDED_CLIPS: usize = 4;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Blend {
    pub(super) fade: Option<Crossfade>,
    /// The unit's playhead is on this space's leading clip.
    pub(super) space: Option<Box<BlendSpace>>,
    /// By layer, and within one the oldest first.
    pub(super) layers: Vec<LayerClip>,
    pub(super) turns: Vec<JointTurn>,
    pub(super) steered: Option<Box<Steered>>,
}

static NO_BLEND: Blend =
    Blend { fade: None, space: None, layers: Vec::new(), turns: Vec::new(), steered: None };

/// One clip in a pose. It has a playhead of its own, or keeps step with one.
#[derive(Clone, Copy)]
pub(super) struct BlendInput<'a> {
    pub playhead: &'a Playhead,
    pub clip: u16,
    /// How far ahead of the playhead it is.
    pub shift: i64,
    pub weight: f32,
}

impl<'a> BlendInput<'a> {
    #[inline]
    pub fn new(playhead: &'a Playhead, weight: f32) -> Self {
        Self { playhead, clip: playhead.clip, shift: 0, weight }
    }

    #[inline]
    pub fn timeline<'t>(&self, timelines: &'t Timelines) -> &'t Timeline {
        timelines.get(self.clip, self.playhead.mode)
    }

    #[inline]
    pub fn position(&self, timelines: &Timelines, tick: u64) -> i64 {
        self.playhead.position(self.playhead.timeline(timelines), tick).wrapping_add(self.shift)
    }

    #[inline]
    pub fn sample(&self, timelines: &Timelines, tick: u64) -> ClipSample {
        let seconds = self.timeline(timelines).seconds_at(self.position(timelines, tick)) as f32;
        ClipSample { clip: self.clip, seconds, weight: self.weight }
    }

    #[inline]
    pub fn formula(&self, timelines: &Timelines, ticks: [u64; 2]) -> PhaseFormula {
        let lead = self.playhead.formula(timelines, ticks);
        let phase = lead.phase.wrapping_add((self.shift >> (32 - RATE_BITS)) as u32);
        PhaseFormula { clip: self.clip, phase, ..lead }
    }

    /// A playhead that goes on from `tick` as this input would.
    pub fn to_playhead(self, timelines: &Timelines, tick: u64) -> Playhead {
        if self.clip == self.playhead.clip && self.shift == 0 {
            return *self.playhead;
        }
        let (from, to) = (self.playhead.timeline(timelines), self.timeline(timelines));
        let mut playhead = self.playhead.on_clip(from, self.clip, to, self.shift, tick);
        playhead.speed = (f64::from(playhead.speed) * from.unit_rate / to.unit_rate) as f32;
        playhead
    }
}

/// Room for a fade from one blend space to another.
pub(super) type BlendInputs<'a> = ArrayVec<BlendInput<'a>, { 2 * MAX_BLENDED_CLIPS }>;

/// Leaves out inputs of no weight and the lightest past `most`, and shares out their weight.
#[inline]
pub(super) fn keep_heaviest(inputs: &mut BlendInputs<'_>, most: usize) {
    inputs.retain(|input| input.weight > 0.0);
    if inputs.len() <= most {
        return;
    }
    while inputs.len() > most {
        let places = 0..inputs.len();
        let lightest = places.min_by(|&a, &b| inputs[a].weight.total_cmp(&inputs[b].weight));
        inputs.remove(lightest.expect("there are too many"));
    }
    let total: f32 = inputs.iter().map(|input| input.weight).sum();
    inputs.iter_mut().for_each(|input| input.weight /= total);
}

impl Blend {
    /// The clips below the layers at `tick`, oldest first.
    #[inline]
    pub(super) fn inputs<'a>(&'a self, current: &'a Playhead, tick: u64) -> BlendInputs<'a> {
        let (mut inputs, progress) = (BlendInputs::new(), self.fade_progress(tick));
        if let Some(fade) = &self.fade {
            let leaving = fade.leaving();
            inputs
                .extend(leaving.map(|(old, share)| BlendInput::new(old, share * (1.0 - progress))));
        }
        self.own_inputs(current, progress).for_each(|input| inputs.push(input));
        inputs
    }

    /// The clips that the unit plays or fades to, sharing `total` between them.
    #[inline]
    pub(super) fn own_inputs<'a>(
        &'a self,
        current: &'a Playhead,
        total: f32,
    ) -> impl Iterator<Item = BlendInput<'a>> {
        let alone = self.space.is_none().then(|| BlendInput::new(current, total));
        self.space.iter().flat_map(move |space| space.inputs(current, total)).chain(alone)
    }

    /// The weight of what the unit plays or fades to.
    #[inline]
    pub(super) fn fade_progress(&self, tick: u64) -> f32 {
        self.fade.as_ref().map_or(1.0, |fade| fade.progress.value(tick))
    }

    /// Drops what has faded away by `tick`.
    #[inline]
    pub(super) fn settle(&mut self, tick: u64) {
        self.fade.take_if(|fade| fade.progress.settle(tick));
        self.layers.retain_mut(|clip| !(clip.weight.settle(tick) && clip.is_leaving));
        self.turns.retain_mut(|turn| !(turn.weight.settle(tick) && turn.is_released));
        self.steered.take_if(|steered| steered.settle(tick));
    }

    /// Whether any clip's weight is on its way after `tick`.
    #[inline]
    pub(super) fn is_fading(&self, tick: u64) -> bool {
        let fade = self.fade.as_ref().and_then(|fade| fade.progress.end_tick());
        self.layers
            .iter()
            .filter_map(|clip| clip.weight.end_tick())
            .chain(fade)
            .any(|end| end > tick)
    }

    /// When it next needs attention.
    #[inline]
    pub(super) fn next_tick(&self, timelines: &Timelines, now: u64) -> u64 {
        let mut next = NEVER;
        let mut note = |tick: Option<u64>| next = next.min(tick.unwrap_or(NEVER));
        // One that has arrived and is still here waits for the next step.
        let arrival = |ramp: &Ramp| ramp.end_tick().filter(|&end| end > now);
        // Clips that fade away fire nothing, but a renderer must learn when they stop.
        let halt = |playhead: &Playhead| playhead.formula_end(timelines, now);
        if let Some(fade) = &self.fade {
            note(arrival(&fade.progress));
            fade.leaving().for_each(|(old, _)| note(halt(old)));
        }
        for clip in &self.layers {
            note(clip.next_stop(timelines, now).map(|stop| stop.tick));
            note(arrival(&clip.weight));
            note(halt(&clip.playhead));
        }
        self.turns.iter().for_each(|turn| note(arrival(&turn.weight)));
        self.steered.iter().flat_map(|it| it.weights()).for_each(|weight| note(arrival(weight)));
        next
    }

    pub(super) fn set_paused(&mut self, timelines: &Timelines, paused: bool, tick: u64) {
        let pause = |playhead: &mut Playhead| {
            playhead.set_paused(playhead.timeline(timelines), paused, tick);
        };
        if let Some(fade) = &mut self.fade {
            fade.progress.set_paused(paused, tick);
            fade.playheads_mut().for_each(pause);
        }
        for clip in &mut self.layers {
            clip.weight.set_paused(paused, tick);
            pause(&mut clip.playhead);
        }
    }

    /// Whether any joint may follow something in the world.
    #[inline]
    pub(super) fn aims(&self) -> bool {
        !self.turns.is_empty() || self.steered.as_ref().is_some_and(|it| it.reaches())
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.fade.is_none()
            && self.space.is_none()
            && self.layers.is_empty()
            && self.turns.is_empty()
            && self.steered.is_none()
    }
}

impl Crowd {
    /// Number of units that fade, play a blend space, or have a layer or joints that the game moves.
    pub fn blended_count(&self) -> usize {
        self.state.blends.len()
    }

    #[inline]
    pub(super) fn blend_of(&self, slot: usize) -> &Blend {
        self.state.flags[slot].blend_index().map_or(&NO_BLEND, |index| &self.state.blends[index].1)
    }

    /// Changes a unit's blend, which is stored only while it holds anything.
    #[inline]
    pub(super) fn edit_blend<T>(
        &mut self,
        slot: usize,
        edit: impl FnOnce(&mut Blend, &ModelEntry) -> T,
    ) -> T {
        let index = self.state.flags[slot].blend_index().unwrap_or_else(|| {
            self.state.flags[slot].set_blend_index(Some(self.state.blends.len()));
            self.changes.mark_playback(slot);
            self.state.blends.push((slot, Blend::default()));
            self.state.blends.len() - 1
        });
        let blend = &mut self.state.blends[index].1;
        self.cache.fading_count -= usize::from(blend.fade.is_some());
        self.cache.aiming_count -= usize::from(blend.aims());
        let result = edit(blend, self.state.models.at(self.state.slots.model_of(slot)));
        self.cache.fading_count += usize::from(blend.fade.is_some());
        self.cache.aiming_count += usize::from(blend.aims());
        self.changes.mark_blend(index);
        if blend.is_empty() {
            self.state.blends.swap_remove(index);
            if let Some(&(moved, _)) = self.state.blends.get(index) {
                self.state.flags[moved].set_blend_index(Some(index));
            }
            self.state.flags[slot].set_blend_index(None);
            self.changes.mark_playback(slot);
        } else if self.state.flags[slot].is(UnitBits::FROZEN) {
            self.thaw(slot);
        }
        result
    }

    /// Leaves a unit with its one playhead, and returns the rest.
    pub(crate) fn take_blend(&mut self, slot: usize) -> Blend {
        if self.state.flags[slot].blend_index().is_none() {
            return Blend::default();
        }
        self.edit_blend(slot, |blend, _| std::mem::take(blend))
    }

    /// How far a unit's joints may lie beyond its model's [`BoundingRadii`](crate::pose::BoundingRadii).
    #[inline]
    pub(crate) fn excess(&self, slot: usize) -> Excess {
        let blend = self.blend_of(slot);
        let steered = blend.steered.as_ref().map(|steered| steered.excess());
        let own = steered.or_else(|| Some(self.frozen_pose(slot)?.joints.excess));
        blend.layers.iter().map(|clip| clip.excess).chain(own).fold(Excess::default(), Excess::plus)
    }

    /// Distance from the model's origin that holds a unit however it is blended, in model units.
    pub(crate) fn blended_radius(&self, slot: usize) -> f32 {
        self.entry(slot).cache.radii.blended + self.excess(slot).distance
    }

    /// All that is in a unit's pose now. Only an aim or a limb needs its place in the world.
    pub(crate) fn slot_blend(
        &self,
        slot: usize,
        world_from_model: impl Fn() -> Transform,
    ) -> SlotBlend {
        let mut pose = self.pose_before_limbs(slot, &world_from_model);
        if let Some(steered) = self.blend_of(slot).steered.as_ref().filter(|it| it.reaches()) {
            for (node, goal, weight) in steered.solve(self.entry(slot), &pose, world_from_model()) {
                pose.turns.push(TurnSample {
                    node,
                    goal,
                    weight: weight.value(self.state.clock.tick),
                });
            }
        }
        pose
    }

    pub(super) fn pose_before_limbs(
        &self,
        slot: usize,
        world_from_model: impl Fn() -> Transform,
    ) -> SlotBlend {
        let (mut pose, tick) = (self.played_pose(slot), self.state.clock.tick);
        pose.radius = self.blended_radius(slot);
        pose.given = self.given_sample(slot).map(|(joints, weight)| (joints.clone(), weight));
        pose.frozen = self.frozen_pose(slot).cloned();
        let turns = self.blend_of(slot).turns.iter();
        pose.turns.extend(turns.filter_map(|turn| turn.sample(&world_from_model, tick)));
        pose
    }

    /// A unit's clips and layers alone, with no radius.
    #[inline]
    pub(super) fn played_pose(&self, slot: usize) -> SlotBlend {
        let (blend, entry, tick) = (self.blend_of(slot), self.entry(slot), self.state.clock.tick);
        let inputs = blend.inputs(&self.state.playheads[slot], tick);
        let base = inputs.iter().map(|input| input.sample(&entry.cache.timelines, tick));
        let layers = blend.layers.iter().map(|clip| clip.sample(&entry.cache.timelines, tick));
        SlotBlend {
            radius: 0.0,
            given: None,
            frozen: None,
            base: base.filter(|clip| clip.weight > 0.0).collect(),
            layers: layers.filter(|layer| layer.sample.weight > 0.0).collect(),
            turns: Default::default(),
        }
    }
}
