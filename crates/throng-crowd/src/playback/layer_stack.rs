//! Clips that play over a unit's base.

use serde::{Deserialize, Serialize};

use super::blend::BlendInput;
use super::control::{Playback, check_clip_time};
use super::fade::{check_fade, check_weight};
use super::play::check_speed;
use super::playhead::{PlayheadFlags, Stop};
use super::ramp::Ramp;
use super::timeline::Timeline;
use super::{LayerPlay, Playhead, REST_CLIP, Timelines};
use crate::cache::ModelCache;
use crate::error::{CrowdError, Result};
use crate::models::ModelEntry;
use crate::pose::{Excess, LayerSample, MaskKey};
use crate::{Crowd, UnitId};

/// Layers that a unit has, and the most clips on all of them at once.
pub const MAX_LAYERS: usize = 4;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct LayerClip {
    pub layer: u8,
    pub playhead: Playhead,
    pub weight: Ramp,
    /// It is fading away, and fires no events.
    pub is_leaving: bool,
    fade_out_seconds: Option<f32>,
    pub mask: u32,
    pub reference_clip: Option<u16>,
    /// The mask's weight on the node that carries the whole body, and so on root motion.
    #[serde(skip)]
    pub body_weight: f32,
    /// What it adds to the model's bounds.
    #[serde(skip)]
    pub excess: Excess,
}

impl LayerClip {
    pub fn next_stop(&self, timelines: &Timelines, now: u64) -> Option<Stop> {
        let playhead = Some(&self.playhead).filter(|_| !self.is_leaving)?;
        playhead.next_stop(playhead.timeline(timelines), false, now)
    }

    #[inline]
    pub fn sample(&self, timelines: &Timelines, tick: u64) -> LayerSample {
        let sample =
            BlendInput::new(&self.playhead, self.weight.value(tick)).sample(timelines, tick);
        LayerSample {
            sample,
            mask: self.mask,
            reference_clip: self.reference_clip,
            layer: self.layer,
        }
    }

    /// How much of the root motion below it stays, and how much of its own joins that. These are
    /// the weights that the pose has at the body's node, given the clips that apply `later`.
    pub fn body_shares(&self, later: &[Self], tick: u64) -> [f32; 2] {
        let weight_of = |clip: &Self| clip.weight.value(tick) * clip.body_weight;
        let weight = weight_of(self);
        if self.reference_clip.is_some() || weight <= 0.0 {
            return [1.0, weight];
        }
        let covers = |other: &&Self| other.layer == self.layer && other.reference_clip.is_none();
        let covered: f32 = later.iter().filter(covers).map(weight_of).sum();
        let share = weight / (1.0 - covered).max(weight);
        [1.0 - share, share]
    }

    pub fn is_sound(&self, entry: &ModelEntry, tick: u64) -> bool {
        usize::from(self.layer) < MAX_LAYERS
            && self.playhead.clip != REST_CLIP
            && self.playhead.is_sound(entry)
            && (self.is_leaving || self.playhead.is_caught_up(&entry.cache.timelines, false, tick))
            && self.weight.is_sound(tick)
            && check_fade(self.fade_out_seconds.unwrap_or(0.0)).is_ok()
            && self
                .reference_clip
                .is_none_or(|clip| clip == REST_CLIP || clip == self.playhead.clip)
    }

    fn plays_on(&self, layer: usize) -> bool {
        usize::from(self.layer) == layer && !self.is_leaving
    }

    fn leave(&mut self, ticks: u64, tick: u64) {
        self.is_leaving = true;
        self.weight = self.weight.towards(0.0, ticks, tick);
    }
}

fn check_layer(layer: usize) -> Result<()> {
    if layer < MAX_LAYERS { Ok(()) } else { Err(CrowdError::NoSuchLayer { layer }) }
}

impl Crowd {
    /// Plays a clip on one of a unit's animation layers, numbered from 0. Higher layers apply
    /// over lower ones, and all over the clip that [`play`](Self::play) gives it.
    ///
    /// Clips that are fading out count towards [`MAX_LAYERS`], and past it the lightest is dropped.
    pub fn play_layer<'a>(
        &mut self,
        unit: UnitId,
        layer: usize,
        play: impl Into<LayerPlay<'a>>,
    ) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        check_layer(layer)?;
        let (entry, tick) = (self.entry(slot), self.state.clock.tick);
        let start = play.into().resolve(entry)?;
        let ticks = self.fade_ticks(start.play.settings.fade_seconds);
        let mut new = LayerClip {
            layer: layer as u8,
            playhead: start.play.playhead(entry, tick),
            weight: Ramp::ZERO.towards(start.weight, ticks, tick),
            is_leaving: false,
            fade_out_seconds: start.fade_out_seconds,
            mask: 0,
            reference_clip: start.reference_clip,
            body_weight: 0.0,
            excess: Excess::default(),
        };
        self.fit_layer_clip(slot, &mut new, start.mask);
        self.cache.top_speed = self.cache.top_speed.max(new.playhead.speed.abs());
        let since = self.state.clock.earliest_drawn();
        let paused = self.state.playheads[slot].flags.contains(PlayheadFlags::PAUSED);
        self.edit_blend(slot, |blend, entry| {
            let on_layer = blend.layers.iter_mut().filter(|clip| clip.layer == new.layer);
            on_layer.for_each(|clip| clip.leave(ticks, tick));
            blend.settle(since);
            let clips = &mut blend.layers;
            if clips.len() == MAX_LAYERS {
                let weight = |index: usize| clips[index].weight.value(tick);
                let leaving = (0..clips.len()).filter(|&index| clips[index].is_leaving);
                let lightest = leaving.min_by(|&a, &b| weight(a).total_cmp(&weight(b)));
                clips.remove(lightest.expect("only the other layers have a clip that stays"));
            }
            clips.reserve_exact(1);
            clips.insert(clips.partition_point(|clip| clip.layer <= new.layer), new);
            blend.set_paused(&entry.cache.timelines, paused, tick);
        });
        self.reschedule(slot, tick);
        Ok(())
    }

    /// Fades out what a layer plays, if anything, over `fade_seconds`. It fires no more events.
    pub fn stop_layer(&mut self, unit: UnitId, layer: usize, fade_seconds: f32) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        check_layer(layer)?;
        check_fade(fade_seconds)?;
        let (ticks, tick) = (self.fade_ticks(fade_seconds), self.state.clock.tick);
        let since = self.state.clock.earliest_drawn();
        self.edit_blend(slot, |blend, _| {
            for clip in blend.layers.iter_mut().filter(|clip| usize::from(clip.layer) == layer) {
                clip.is_leaving = true;
                clip.weight.aim_at(0.0, ticks, tick);
            }
            blend.settle(since);
        });
        self.reschedule(slot, tick);
        Ok(())
    }

    /// Moves a layer's weight to `weight`, from 0 to 1, over `fade_seconds`. A layer plays on and
    /// fires its events at any weight.
    pub fn set_layer_weight(
        &mut self,
        unit: UnitId,
        layer: usize,
        weight: f32,
        fade_seconds: f32,
    ) -> Result<()> {
        check_weight(weight)?;
        check_fade(fade_seconds)?;
        let ticks = self.fade_ticks(fade_seconds);
        self.edit_layer(unit, layer, |clip, _, tick| clip.weight.aim_at(weight, ticks, tick))
    }

    /// As [`set_speed`](Self::set_speed), for a layer.
    pub fn set_layer_speed(&mut self, unit: UnitId, layer: usize, speed: f32) -> Result<()> {
        check_speed(speed)?;
        self.edit_layer(unit, layer, |clip, timeline, tick| {
            clip.playhead.set_speed(timeline, speed, tick)
        })
    }

    /// As [`seek`](Self::seek), for a layer.
    pub fn seek_layer(&mut self, unit: UnitId, layer: usize, seconds: f32) -> Result<()> {
        let seconds = check_clip_time(seconds)?;
        self.edit_layer(unit, layer, |clip, timeline, tick| {
            clip.playhead.seek(timeline, seconds, tick)
        })
    }

    /// What a layer plays; none if it is empty or only fading out.
    pub fn layer_playback(&self, unit: UnitId, layer: usize) -> Result<Option<Playback>> {
        let slot = self.state.slots.slot(unit)?;
        check_layer(layer)?;
        let (clips, tick) = (&self.blend_of(slot).layers, self.state.clock.tick);
        Ok(clips.iter().find(|clip| clip.plays_on(layer)).map(|clip| {
            Playback::new(self.entry(slot), &clip.playhead, clip.weight.value(tick), tick)
        }))
    }

    fn edit_layer(
        &mut self,
        unit: UnitId,
        layer: usize,
        change: impl FnOnce(&mut LayerClip, &Timeline, u64),
    ) -> Result<()> {
        let (slot, tick) = (self.state.slots.slot(unit)?, self.state.clock.tick);
        check_layer(layer)?;
        let clips = self.state.flags[slot]
            .blend_index()
            .map_or(&mut [][..], |index| &mut self.state.blends[index].1.layers)
            .iter_mut();
        let clip =
            { clips }.find(|clip| clip.plays_on(layer)).ok_or(CrowdError::EmptyLayer { layer })?;
        let timeline = clip
            .playhead
            .timeline(&self.state.models.at(self.state.slots.model_of(slot)).cache.timelines);
        change(clip, timeline, tick);
        self.cache.top_speed = self.cache.top_speed.max(clip.playhead.speed.abs());
        self.reschedule(slot, tick);
        Ok(())
    }

    /// Fills in what a layer's clip takes from the unit's model.
    pub(super) fn fit_layer_clip(
        &mut self,
        slot: usize,
        clip: &mut LayerClip,
        mask: MaskKey<usize>,
    ) {
        let ModelEntry { model, masks, cache: ModelCache { radii, rig, .. }, .. } =
            self.state.models.at_mut(self.state.slots.model_of(slot));
        let data = model.data();
        let is_new;
        (clip.mask, is_new) = masks.index_of(mask, &data.meta);
        clip.body_weight =
            masks.weights[clip.mask as usize * data.meta.nodes.len() + rig.body_node];
        clip.excess = (clip.reference_clip).map_or_else(Excess::default, |reference| {
            radii.addition(data, clip.playhead.clip, reference)
        });
        self.changes.models_version += u64::from(is_new);
    }

    /// Fires what is due on a unit's layers at `tick`.
    #[inline]
    pub(super) fn run_layers(&mut self, blend_index: usize, tick: u64) {
        let slot = self.state.blends[blend_index].0;
        for index in 0..self.state.blends[blend_index].1.layers.len() {
            let mut clip = self.state.blends[blend_index].1.layers[index];
            let (entry, unit) =
                (self.state.models.at(self.state.slots.model_of(slot)), self.state.slots.id(slot));
            while let Some(stop) =
                clip.next_stop(&entry.cache.timelines, tick).filter(|stop| stop.tick <= tick)
            {
                clip.playhead.pass(&stop);
                self.state.events.push_stop(entry, unit, Some(clip.layer), &clip.playhead, &stop);
                if let Some(seconds) = clip.fade_out_seconds.filter(|_| stop.is_end) {
                    clip.leave(self.fade_ticks(seconds), tick);
                }
            }
            self.state.blends[blend_index].1.layers[index] = clip;
        }
    }

    /// A layer's clip on the model that has replaced `old`, if that has its clip and mask.
    pub(super) fn migrate_layer(
        &mut self,
        slot: usize,
        mut clip: LayerClip,
        old: &ModelEntry,
    ) -> Option<LayerClip> {
        let new = self.entry(slot);
        let mask =
            old.masks.key(clip.mask, &old.model.data().meta).find(&new.model.data().meta).ok()?;
        clip.playhead = clip.playhead.migrated(old, new, self.state.clock.tick)?;
        if let Some(reference) = clip.reference_clip.as_mut().filter(|clip| **clip != REST_CLIP) {
            *reference = clip.playhead.clip;
        }
        self.fit_layer_clip(slot, &mut clip, mask);
        Some(clip)
    }
}
