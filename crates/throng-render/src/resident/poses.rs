//! The buffer that holds each frame's poses, and the last frame's while motion is tracked.
//!
//! It is one buffer because a stage may bind only eight, and two are left to the host.

use std::ops::Range;

use throng_gpu::internal::{GrowingBuffer, Recorder};

use crate::abi::{self, BLEND_RECORD_PAIRS, HISTORY_PAIRS, MATRIX_PAIRS, NONE};
use crate::api::Result;

const PAIR_BYTES: u64 = 8;

/// One frame's part of the buffer, in pairs of words.
struct Part {
    pairs: Range<u64>,
    slot_capacity: u32,
    /// Poses hold addresses in the tables, which last only while this stays the same.
    tables_epoch: u64,
}

pub(crate) struct Poses {
    pub buffer: GrowingBuffer,
    previous: Option<Part>,
    frame_number: u32,
}

impl Poses {
    pub fn new(device: &wgpu::Device) -> Self {
        let buffer = GrowingBuffer::new(device, "Poses::buffer", wgpu::BufferUsages::empty());
        Self { buffer, previous: None, frame_number: 0 }
    }

    /// Finds room for a frame whose counts are set, and notes in it where everything lies.
    pub fn begin(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &mut abi::Frame,
        matrix_room: u64,
        tracks_motion: bool,
        tables_epoch: u64,
    ) -> Result<()> {
        let previous =
            self.previous.take().filter(|part| tracks_motion && part.tables_epoch == tables_epoch);
        let slots = u64::from(frame.slot_capacity);
        let slot_pairs = slots * u64::from(1 + HISTORY_PAIRS * u32::from(tracks_motion));
        let pairs = slot_pairs
            + u64::from(BLEND_RECORD_PAIRS) * u64::from(frame.blend_count + frame.link_count)
            + u64::from(MATRIX_PAIRS) * matrix_room;
        // The gap lets the next frame return to the start even if it has grown a little.
        let start = previous
            .as_ref()
            .filter(|part| pairs > part.pairs.start)
            .map_or(0, |part| part.pairs.end + pairs / 16);
        let replaced = self.buffer.reserve(recorder.device, PAIR_BYTES * (start + pairs))?;
        if let Some(old) = replaced.filter(|_| previous.is_some()) {
            recorder.encoder.copy_buffer_to_buffer(&old, 0, self.buffer.buffer(), 0, old.size());
        }

        self.frame_number = self.frame_number.wrapping_add(1);
        frame.number = self.frame_number;
        frame.first_pose = start as u32;
        frame.first_history = if tracks_motion { (start + slots) as u32 } else { NONE };
        frame.first_blend_record = (start + slot_pairs) as u32;
        if let Some(part) = previous {
            frame.previous_first_pose = part.pairs.start as u32;
            frame.previous_first_history = part.pairs.start as u32 + part.slot_capacity;
            frame.previous_slot_capacity = part.slot_capacity;
        }
        self.previous = tracks_motion.then_some(Part {
            pairs: start..start + pairs,
            slot_capacity: frame.slot_capacity,
            tables_epoch,
        });
        Ok(())
    }
}
