//! The instances' records on the GPU, by slot, and the links of those that are attached.

use std::ops::Range;

use glam::Vec4;
use throng_crowd::sync::{
    MorphControls, PhaseFormula, SlotLook, SlotPlayback, Update, reserved_slots, used_slots,
};
use throng_crowd::{Color, Crowd, PlayMode, Transform};
use throng_gpu::internal::{
    Binding, Compiler, Idle, Recorder, Resources, Stream, max_binding_bytes,
};

use super::extras::Extras;
use super::ticks::Ticks;
use super::waiting::Waiting;
use crate::abi::{self, PAGE_SLOTS, split};
use crate::api::Result;

/// Most slots whose transforms, the widest of their records, a device can bind.
pub fn max_slots(limits: &wgpu::Limits) -> u64 {
    let slots = max_binding_bytes(limits) / size_of::<abi::ThrongTransform>() as u64;
    slots - slots % u64::from(PAGE_SLOTS)
}

pub(crate) struct Instances {
    /// Those that are drawn.
    pub transforms: Stream<abi::ThrongTransform>,
    /// While the crowd is interpolated, its own go here instead.
    pub ticks: Option<Ticks>,
    compiler: Compiler,
    pub playbacks: Stream<abi::Playback>,
    pub looks: Stream<abi::Look>,
    pub extras: Extras,
    morph_controls: Stream<MorphControls>,
    any_morph_controls: bool,
    links: Stream<abi::Link>,
    /// The crowd's slots that the GPU holds. Those past them are empty.
    pub crowd_slots: usize,
    idle: Idle,
    pub link_count: usize,
    pub any_translucent: bool,
}

impl Instances {
    pub fn new(compiler: &Compiler) -> Self {
        Self {
            transforms: Stream::new(compiler, "Instances::transforms"),
            ticks: None,
            compiler: compiler.clone(),
            playbacks: Stream::new(compiler, "Instances::playbacks"),
            looks: Stream::new(compiler, "Instances::looks"),
            extras: Extras::new(compiler),
            morph_controls: Stream::new(compiler, "Instances::morph_controls"),
            any_morph_controls: false,
            links: Stream::new(compiler, "Instances::links"),
            crowd_slots: 0,
            idle: Idle::default(),
            link_count: 0,
            any_translucent: false,
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.transforms.gpu_bytes()
            + self.ticks.as_ref().map_or(0, Ticks::gpu_bytes)
            + self.playbacks.gpu_bytes()
            + self.looks.gpu_bytes()
            + self.extras.words.gpu_bytes()
            + self.morph_controls.gpu_bytes()
            + self.links.gpu_bytes()
    }

    pub fn resources(&self) -> Resources<'_> {
        self.ticks
            .as_ref()
            .map(Ticks::resources)
            .unwrap_or_default()
            .with(Binding::Transforms, &self.transforms)
            .with(Binding::DrawnTransforms, &self.transforms)
            .with(Binding::Playbacks, &self.playbacks)
            .with(Binding::Looks, &self.looks)
            .with(Binding::Extras, &self.extras.words)
            .with(Binding::Links, &self.links)
    }

    /// Their buffer and its number of slots, once the game has set any.
    pub fn morph_controls(&self) -> Option<(&wgpu::Buffer, usize)> {
        self.any_morph_controls.then(|| (self.morph_controls.records().buffer(), self.crowd_slots))
    }

    /// The slots that it will hold of a crowd, unless they shrink.
    pub fn slots_for(&self, crowd: &Crowd, limits: &wgpu::Limits) -> usize {
        let most = crowd.capacity().min(max_slots(limits) as usize);
        let (used, page) = (used_slots(crowd), PAGE_SLOTS as usize);
        let grown =
            if used > self.crowd_slots { (used + used / 8).next_multiple_of(page) } else { 0 };
        grown.max(self.crowd_slots).max(reserved_slots(crowd)).min(most)
    }

    /// Follows the crowd's size. It comes before the pools are laid out after it.
    pub fn resize(&mut self, crowd: &Crowd, update: &Update<'_>, limits: &wgpu::Limits) {
        let needed = used_slots(crowd).max(reserved_slots(crowd));
        let shrunk = self.idle.shrunk(needed as u64, self.crowd_slots as u64);
        if let Some(slots) = update.is_first().then_some(0).or(shrunk) {
            self.crowd_slots = slots as usize;
        }
        self.crowd_slots = self.slots_for(crowd, limits);
    }

    /// Gives back the room past `end_slot` once it has lain idle.
    pub fn trim(&mut self, recorder: &mut Recorder<'_>, end_slot: usize) {
        self.transforms.trim(recorder, end_slot);
        self.playbacks.trim(recorder, end_slot);
        self.looks.trim(recorder, end_slot);
        self.morph_controls.trim(recorder, self.morph_controls().map_or(0, |(_, slots)| slots));
        self.links.trim(recorder, self.link_count);
    }

    fn update_transforms(
        &mut self,
        recorder: &mut Recorder<'_>,
        update: &Update<'_>,
    ) -> Result<()> {
        let (slots, transforms, start) =
            (self.crowd_slots, update.transforms(), update.interpolated_from());
        let mut changed = update.changed_transforms();
        if start.is_some() != self.ticks.is_some() {
            self.ticks = start.map(|_| Ticks::new(&self.compiler));
            changed = Vec::from_iter(Some(0..slots));
        }
        let mut stream = &mut self.transforms;
        if let Some((ticks, start)) = self.ticks.as_mut().zip(start) {
            stream.update(recorder, slots, &[], |_| Default::default())?;
            ticks.begin(recorder, (start, update), (self.playbacks.records().buffer(), slots))?;
            stream = &mut ticks.latest;
        }
        Ok(stream.update(recorder, slots, &clipped(changed, slots), |slot| {
            transform_record(&transforms[slot])
        })?)
    }

    /// Uploads what has changed.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        update: &Update<'_>,
        (waiting, shown_or_hidden): (&Waiting, Vec<Range<usize>>),
    ) -> Result<()> {
        // Slots that a crowd gains later count as empty, so none may keep an earlier crowd's unit.
        if update.is_first() {
            for records in [self.looks.records(), self.morph_controls.records()] {
                recorder.encoder.clear_buffer(records.buffer(), 0, None);
            }
        }
        let slots = self.crowd_slots;
        let held = |runs: Vec<Range<usize>>| clipped(runs, slots);
        self.update_transforms(recorder, update)?;
        self.playbacks.update(recorder, slots, &held(update.changed_playback()), |slot| {
            update.playback(slot).map(playback_record).unwrap_or_default()
        })?;
        let roots: &[u32; 256] = &COLOR_ROOTS;
        for changed in [update.changed_looks(), shown_or_hidden] {
            self.looks.update(recorder, slots, &held(changed), |slot| {
                look_record(waiting.look(update, slot), roots)
            })?;
        }
        self.any_translucent = update.any_translucent();
        self.extras.update(recorder, update, slots)?;
        self.any_morph_controls = update.any_morph_controls();
        if self.any_morph_controls {
            let changed = held(update.changed_morph_controls());
            self.morph_controls
                .update(recorder, slots, &changed, |slot| update.morph_controls(slot))?;
        }
        self.link_count = update.link_count();
        self.links.update(recorder, self.link_count, &update.changed_links(), |index| {
            let link = update.link(index);
            let parent_link = link.parent_link.map_or(abi::NONE, |parent| parent as u32);
            abi::Link {
                slot: link.slot as u32,
                parent_slot: link.parent_slot as u32,
                socket: link.socket as u32,
                parent_link,
            }
        })?;
        Ok(())
    }
}

pub(super) fn clipped(mut runs: Vec<Range<usize>>, len: usize) -> Vec<Range<usize>> {
    runs.retain(|run| run.start < len);
    runs.iter_mut().for_each(|run| run.end = run.end.min(len));
    runs
}

#[inline]
fn transform_record(transform: &Transform) -> abi::ThrongTransform {
    // Adding 1.5 * 2^23 leaves the rounded integer in a float's low bits, four lanes at once.
    let rounded = Vec4::from(transform.rotation) * 32767.0 + 12_582_912.0;
    abi::ThrongTransform {
        position_xy: [transform.position.x, transform.position.y],
        position_z_and_scale: [transform.position.z, transform.scale],
        rotation: rounded.to_array().map(|lane| lane.to_bits() as i16),
    }
}

/// The tables hold the rest pose first, which is where its index wraps to.
pub(crate) fn clip_record(clip: u16) -> u16 {
    clip.wrapping_add(1)
}

#[inline]
pub(crate) fn formula_record(formula: PhaseFormula) -> abi::Playback {
    let mode = match formula.mode {
        PlayMode::Loop => 0,
        PlayMode::PingPong => abi::PLAYS_BACK,
        // Past either end it holds, and does not wrap to the other.
        _ => abi::PLAYS_BACK | abi::PLAYS_FROM_ZERO,
    };
    abi::Playback {
        phase: formula.phase,
        clip_and_flags: u32::from(clip_record(formula.clip)) | mode,
        rate: split(formula.rate),
    }
}

#[inline]
fn playback_record(playback: SlotPlayback) -> abi::Playback {
    let mut record = formula_record(playback.formula);
    record.clip_and_flags |= (abi::IS_ATTACHED * u32::from(playback.attached))
        | u32::from(playback.jumps % 16) << abi::JUMPS_SHIFT
        | playback.generation << abi::GENERATION_SHIFT;
    record
}

/// The ten-bit square root of each sRGB value's linear light.
static COLOR_ROOTS: std::sync::LazyLock<[u32; 256]> = std::sync::LazyLock::new(|| {
    std::array::from_fn(|srgb| {
        (throng_asset::data::linear_from_srgb8(srgb as u8).sqrt() * 1023.0).round() as u32
    })
});

#[inline]
fn look_record(look: SlotLook, roots: &[u32; 256]) -> abi::Look {
    let pack = |color: Color| {
        let [red, green, blue] = color.to_srgb().map(|channel| roots[usize::from(channel)]);
        red | green << 10 | blue << 20
    };
    abi::Look {
        layers: look.layers,
        parts_and_transparency: look.hidden_parts
            | u32::from(!look.opacity) << abi::TRANSPARENCY_SHIFT,
        tint: pack(look.tint),
        team_color: look.team_color.map_or(0, |color| pack(color) | abi::HAS_TEAM_COLOR),
    }
}
