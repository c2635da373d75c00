//! A GPU array that mirrors one on the CPU, uploading only what has changed.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use crate::bindings::Kind;
use crate::buffer::{GrowingBuffer, TooLarge};
use crate::kernel::{Kernel, shader_module};
use crate::recorder::Recorder;

/// A run of this many records is worth a copy command of its own.
const LONG_RUN: usize = 128;
/// Up to this many short runs are cheaper as copies than through a pass.
const FEW_RUNS: usize = 8;
/// One thread packs this much.
const STAGED_AT_ONCE_BYTES: usize = 1 << 20;
const PATCHES_PER_PASS: usize = 1 << 15;
/// Records are packed this many at a time, in the cache, and then go to mapped memory in one run.
const PACKED_AT_ONCE: usize = 256;

/// An array of records of whole words.
pub struct Stream<T> {
    records: GrowingBuffer,
    patches: GrowingBuffer,
    patcher: Kernel,
    record: PhantomData<T>,
}

impl Stream<()> {
    /// The kernel that streams share.
    pub fn patcher(device: &wgpu::Device) -> Kernel {
        let module = shader_module(device, "Stream::patcher", throng_shaders::PATCH);
        Kernel::new(device, &module, "apply_patches", &[(0, Kind::Read), (1, Kind::Write)])
    }
}

impl<T: Pod> Stream<T> {
    /// An empty array.
    pub fn new(device: &wgpu::Device, label: &'static str, patcher: &Kernel) -> Self {
        Self {
            records: GrowingBuffer::new(device, label, wgpu::BufferUsages::empty()),
            patches: GrowingBuffer::new(device, "Stream::patches", wgpu::BufferUsages::empty()),
            patcher: patcher.clone(),
            record: PhantomData,
        }
    }

    /// The records on the GPU.
    pub fn records(&self) -> &GrowingBuffer {
        &self.records
    }

    /// Bytes of GPU memory that it holds.
    pub fn gpu_bytes(&self) -> u64 {
        self.records.buffer().size() + self.patches.buffer().size()
    }

    /// Grows to `len` records, keeping the old ones, and uploads those in `changed`.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        len: usize,
        changed: &[Range<usize>],
        record: impl Fn(usize) -> T + Sync,
    ) -> Result<(), TooLarge> {
        if let Some(old) =
            self.records.reserve(recorder.device, len as u64 * size_of::<T>() as u64)?
        {
            recorder.encoder.copy_buffer_to_buffer(&old, 0, self.records.buffer(), 0, old.size());
            self.patcher.release();
        }
        let short_runs = changed.iter().filter(|run| run.len() < LONG_RUN).count();
        let is_copied = |run: &&Range<usize>| run.len() >= LONG_RUN || short_runs <= FEW_RUNS;
        for run in changed.iter().filter(is_copied) {
            self.copy(recorder, run.clone(), &record);
        }
        let scattered: Vec<usize> =
            changed.iter().filter(|run| !is_copied(run)).cloned().flatten().collect();
        scattered
            .chunks(PATCHES_PER_PASS)
            .try_for_each(|indices| self.patch(recorder, indices, &record))
    }

    fn copy(
        &self,
        recorder: &mut Recorder<'_>,
        run: Range<usize>,
        record: &(impl Fn(usize) -> T + Sync),
    ) {
        let stage = |piece: Range<usize>| {
            let (offset, bytes) =
                (piece.start as u64 * size_of::<T>() as u64, piece.len() * size_of::<T>());
            let staged = recorder.uploader.write(
                recorder.device,
                recorder.encoder,
                self.records.buffer(),
                offset,
                bytes,
            );
            Some((piece, staged?))
        };
        let staged = pieces(run.clone(), STAGED_AT_ONCE_BYTES / size_of::<T>()).filter_map(stage);
        let fill = |(piece, mut staged): (Range<usize>, wgpu::BufferViewMut)| {
            let mut packed = [T::zeroed(); PACKED_AT_ONCE];
            for block in pieces(piece.clone(), PACKED_AT_ONCE) {
                std::iter::zip(&mut packed, block.clone())
                    .for_each(|(place, index)| *place = record(index));
                let bytes: &[u8] = bytemuck::cast_slice(&packed[..block.len()]);
                let start = (block.start - piece.start) * size_of::<T>();
                staged.slice(start..start + bytes.len()).copy_from_slice(bytes);
            }
        };
        #[cfg(feature = "parallel")]
        if run.len() * size_of::<T>() > 2 * STAGED_AT_ONCE_BYTES {
            use rayon::prelude::*;
            return staged.collect::<Vec<_>>().into_par_iter().for_each(fill);
        }
        staged.for_each(fill);
    }

    fn patch(
        &mut self,
        recorder: &mut Recorder<'_>,
        indices: &[usize],
        record: &impl Fn(usize) -> T,
    ) -> Result<(), TooLarge> {
        let record_words = size_of::<T>() / 4;
        let mut words: Vec<u32> = Vec::with_capacity(2 + indices.len() * (1 + record_words));
        words.extend([indices.len() as u32, record_words as u32]);
        for &index in indices {
            words.push(index as u32);
            words.extend_from_slice(bytemuck::cast_slice(&[record(index)]));
        }
        let device = recorder.device;
        self.patches.reserve(device, 4 * words.len() as u64)?;
        recorder.upload(self.patches.buffer(), 0, bytemuck::cast_slice(&words));
        let mut pass = recorder.compute_pass("patch");
        self.patcher.set(device, &mut pass, &[(&self.patches).into(), (&self.records).into()]);
        pass.dispatch_workgroups(indices.len().div_ceil(64) as u32, 1, 1);
        Ok(())
    }
}

/// Joins rising indices into runs, for [`Stream::update`].
pub fn runs_of(indices: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for index in indices {
        match runs.last_mut() {
            Some(last) if last.end == index => last.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}

fn pieces(run: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> {
    run.clone().step_by(most).map(move |start| start..run.end.min(start + most))
}
