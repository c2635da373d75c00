//! The buffer that holds each frame's poses, and the last frame's while motion is tracked.
//! Before them lie the frozen units' matrices.
//!
//! It is one buffer because a stage may bind only eight, and two are left to the host.

use std::ops::Range;

use throng_gpu::internal::{GrowingBuffer, Recorder, TooLarge, max_binding_bytes};

use crate::abi::{self, BLEND_RECORD_PAIRS, HISTORY_PAIRS, MATRIX_PAIRS, NONE};
use crate::api::Result;

pub(super) const PAIR_BYTES: u64 = 8;

/// The most that one frame's part may take. Two of them and a gap share the buffer for motion.
fn part_pairs(limits: &wgpu::Limits, kept_pairs: u64, tracks_motion: bool) -> u64 {
    (max_binding_bytes(limits) / PAIR_BYTES - kept_pairs) / 32 * if tracks_motion { 15 } else { 32 }
}

fn pairs_per_slot(tracks_motion: bool) -> u64 {
    (1 + HISTORY_PAIRS * u32::from(tracks_motion)).into()
}

/// Most slots whose poses a device can hold.
pub(crate) fn max_posed_slots(limits: &wgpu::Limits, tracks_motion: bool) -> u64 {
    let slots = part_pairs(limits, 0, tracks_motion) / pairs_per_slot(tracks_motion);
    slots - slots % u64::from(abi::PAGE_SLOTS)
}

/// How much of a frame's optional work there is room for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Room {
    pub tracks_motion: bool,
    /// The game has set morph weights.
    pub has_controls: bool,
    pub blends: u64,
    pub matrices: u64,
}

impl Room {
    /// As much of itself as fits beside every slot's pose and the records of all attached and frozen units.
    pub fn fitted(
        self,
        limits: &wgpu::Limits,
        [kept_pairs, slots, links]: [u64; 3],
    ) -> Result<Self, TooLarge> {
        let record_pairs = u64::from(BLEND_RECORD_PAIRS);
        let left = |motion: bool| {
            part_pairs(limits, kept_pairs, motion)
                .checked_sub(slots * (pairs_per_slot(motion) + u64::from(self.has_controls)))
        };
        let holds_links = |left: u64| left >= links * record_pairs;
        let tracks_motion = self.tracks_motion && left(true).is_some_and(holds_links);
        let left = left(tracks_motion).unwrap_or(0);
        TooLarge::check("the crowd, in attached and frozen units,", links, left / record_pairs)?;
        let left = left - links * record_pairs;
        let matrices = self.matrices.min(left / 4 / u64::from(MATRIX_PAIRS));
        let blends = self.blends.min((left - matrices * u64::from(MATRIX_PAIRS)) / record_pairs);
        Ok(Self { tracks_motion, blends, matrices, ..self })
    }
}

/// One frame's part of the buffer, in pairs of words.
struct Part {
    pairs: Range<u64>,
    slot_capacity: u32,
    first_controls: u32,
    /// Poses hold addresses in the tables, which last only while this stays the same.
    tables_epoch: u64,
}

pub(crate) struct Poses {
    pub buffer: GrowingBuffer,
    /// Of the frozen units' matrices.
    pub kept_pairs: u64,
    previous: Option<Part>,
    frame_number: u32,
}

impl Poses {
    pub fn new(device: &wgpu::Device) -> Self {
        let buffer = GrowingBuffer::new(device, "Poses::buffer", wgpu::BufferUsages::empty());
        Self { buffer, kept_pairs: 0, previous: None, frame_number: 0 }
    }

    /// Leaves at least this many pairs at the start alone.
    pub(super) fn keep(&mut self, recorder: &mut Recorder<'_>, pairs: u64) -> Result<(), TooLarge> {
        if pairs > self.kept_pairs || pairs < self.kept_pairs / 2 {
            // Some to spare, since the last frame's poses must move out of the way.
            self.kept_pairs = pairs + pairs / 4;
        }
        let replaced = self.buffer.reserve(recorder.device, PAIR_BYTES * self.kept_pairs)?;
        self.copy_from(recorder, replaced);
        Ok(())
    }

    fn copy_from(&self, recorder: &mut Recorder<'_>, replaced: Option<wgpu::Buffer>) {
        if let Some(old) = replaced.filter(|_| self.kept_pairs > 0 || self.previous.is_some()) {
            recorder.encoder.copy_buffer_to_buffer(&old, 0, self.buffer.buffer(), 0, old.size());
        }
    }

    /// Finds room for a frame whose counts are set, and notes in it where everything lies.
    pub fn begin(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &mut abi::Frame,
        Room { tracks_motion, has_controls, matrices, .. }: Room,
        tables_epoch: u64,
    ) -> Result<()> {
        let first = self.kept_pairs;
        let is_usable = |part: &Part| {
            tracks_motion && part.tables_epoch == tables_epoch && part.pairs.start >= first
        };
        self.previous.take_if(|part| !is_usable(part));
        let slots = u64::from(frame.slot_capacity);
        let slot_pairs = slots * (pairs_per_slot(tracks_motion) + u64::from(has_controls));
        let pairs = slot_pairs
            + u64::from(BLEND_RECORD_PAIRS)
                * u64::from(frame.blend_count + frame.link_count + frame.frozen_count)
            + u64::from(MATRIX_PAIRS) * matrices;
        // The gap lets the next frame return to the start even if it has grown a little.
        let after = |part: &Part| {
            if first + pairs > part.pairs.start { part.pairs.end + pairs / 16 } else { first }
        };
        let most = max_binding_bytes(&recorder.device.limits()) / PAIR_BYTES;
        self.previous.take_if(|part| after(part) + pairs > most);
        let start = self.previous.as_ref().map_or(first, after);
        let end = self.previous.as_ref().map_or(0, |part| part.pairs.end).max(start + pairs);
        let replaced = self.buffer.fit(recorder, PAIR_BYTES * end)?;
        self.copy_from(recorder, replaced);

        self.frame_number = self.frame_number.wrapping_add(1);
        frame.number = self.frame_number;
        frame.first_pose = start as u32;
        frame.first_history = if tracks_motion { (start + slots) as u32 } else { NONE };
        frame.first_blend_record = (start + slot_pairs) as u32;
        frame.first_controls =
            if has_controls { (start + slot_pairs - slots) as u32 } else { NONE };
        if let Some(part) = &self.previous {
            frame.previous_first_controls = part.first_controls;
            frame.previous_first_pose = part.pairs.start as u32;
            frame.previous_first_history = part.pairs.start as u32 + part.slot_capacity;
            frame.previous_slot_capacity = part.slot_capacity;
        }
        self.previous = tracks_motion.then_some(Part {
            pairs: start..start + pairs,
            slot_capacity: frame.slot_capacity,
            first_controls: frame.first_controls,
            tables_epoch,
        });
        Ok(())
    }

    /// Copies in the morph controls of the crowd's slots. The slots after those have none.
    pub fn fill_controls(
        &self,
        recorder: &mut Recorder<'_>,
        frame: &abi::Frame,
        (controls, crowd_slots): (&wgpu::Buffer, usize),
    ) {
        let [start, bytes] =
            [frame.first_controls, frame.slot_capacity].map(|pairs| PAIR_BYTES * u64::from(pairs));
        let copied = bytes.min(PAIR_BYTES * crowd_slots as u64);
        recorder.encoder.copy_buffer_to_buffer(controls, 0, self.buffer.buffer(), start, copied);
        recorder.encoder.clear_buffer(self.buffer.buffer(), start + copied, Some(bytes - copied));
    }
}
