//! The frozen units' matrices. They are sent once, and stay at the start of the buffer of poses.

use std::ops::Range;

use glam::{Mat4, Vec3};
use throng_crowd::sync::{FrozenUnit, Update};
use throng_gpu::internal::{
    Binding, Compiler, Recorder, Resources, Stream, TooLarge, max_binding_bytes, runs_of,
};

use super::models::Ranges;
use super::poses::{PAIR_BYTES, Poses};
use crate::abi;

/// Less unused room than this many pairs is not worth closing up.
const MANY_HOLES: u64 = 1 << 16;

pub(crate) struct Frozen {
    records: Stream<abi::Frozen>,
    /// Each unit's record, and its pairs of words in the buffer of poses.
    held: Vec<(abi::Frozen, Range<u64>)>,
    ranges: Ranges,
}

fn new_ranges(device: &wgpu::Device) -> Ranges {
    // The other half is left to the poses of each frame.
    Ranges::new(
        "the frozen units' poses, in 8 bytes,",
        max_binding_bytes(&device.limits()) / PAIR_BYTES / 2,
    )
}

impl Frozen {
    pub fn new(compiler: &Compiler) -> Self {
        let records = Stream::new(compiler, "Frozen::records");
        Self { records, held: Vec::new(), ranges: new_ranges(compiler.device()) }
    }

    pub fn count(&self) -> usize {
        self.held.len()
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.records.gpu_bytes()
    }

    pub fn resources(&self) -> Resources<'_> {
        Resources::default().with(Binding::Frozen, &self.records)
    }

    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        update: &Update<'_>,
        poses: &mut Poses,
    ) -> Result<(), TooLarge> {
        let (count, mut changed) = (update.frozen_count(), update.changed_frozen());
        self.held
            .drain(count.min(self.held.len())..)
            .for_each(|(_, range)| self.ranges.free(range));
        if update.is_first() || self.ranges.capacity() > 4 * self.ranges.used() + MANY_HOLES {
            (self.held, self.ranges) = (Vec::new(), new_ranges(recorder.device));
            changed = runs_of(0..count);
        }
        let mut written = Vec::new();
        for index in changed.iter().cloned().flatten() {
            let unit = update.frozen(index);
            let floats = floats_of(&unit);
            let range = self.ranges.allocate(floats.len() as u64 / 2)?;
            let record = abi::Frozen {
                slot: unit.slot as u32,
                matrices_address: range.start as u32,
                radius: unit.radius,
            };
            written.push((range.start, floats));
            match self.held.get_mut(index) {
                Some(held) => self.ranges.free(std::mem::replace(held, (record, range)).1),
                None => self.held.push((record, range)),
            }
        }
        poses.keep(recorder, if count > 0 { self.ranges.capacity() } else { 0 })?;
        for run in written.chunk_by(|a, b| a.0 + a.1.len() as u64 / 2 == b.0) {
            let floats = Vec::from_iter(run.iter().flat_map(|(_, floats)| floats).copied());
            recorder.upload(
                poses.buffer.buffer(),
                PAIR_BYTES * run[0].0,
                bytemuck::cast_slice(&floats),
            );
        }
        self.records.trim(recorder, count);
        self.records.update(recorder, count, &changed, |index| self.held[index].0)
    }
}

/// As the pose pass would write them.
fn floats_of(unit: &FrozenUnit<'_>) -> Vec<f32> {
    let data = unit.model.data();
    let pose_from_model = Mat4::from_scale(Vec3::splat(data.meta.pose_scale.recip()))
        * Mat4::from_translation(-Vec3::from(data.frames[0].center));
    let rows = unit
        .model_from_bind
        .iter()
        .flat_map(|&it| (pose_from_model * it).transpose().to_cols_array().into_iter().take(12));
    rows.chain(unit.morph_weights.iter().flat_map(|&weight| [weight, 0.0])).collect()
}
