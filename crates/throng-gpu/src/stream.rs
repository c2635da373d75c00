//! A GPU array that mirrors one on the CPU, uploading only what has changed.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use throng_shaders::Binding;

use crate::buffer::{GrowingBuffer, TooLarge};
use crate::compiler::Compiler;
use crate::kernel::Kernel;
use crate::recorder::Recorder;
use crate::resources::{Resource, Resources};

/// A run of this many records is worth a copy command of its own.
const LONG_RUN: usize = 1024;
/// Up to this many short runs are cheaper as copies than through a pass.
const FEW_RUNS: usize = 8;
/// One thread packs this much of a run, or this many patches.
const STAGED_AT_ONCE_BYTES: usize = 1 << 20;
const PATCHES_AT_ONCE: usize = 1 << 12;
const PATCHES_PER_PASS: usize = 1 << 15;
/// Fewer records are not worth waking other threads for.
#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
const PARALLEL_RECORDS: usize = 1 << 15;
/// Records are packed this many at a time, in the cache, and then go to mapped memory in one run.
const PACKED_AT_ONCE: usize = 256;

/// An array of records of whole words.
pub struct Stream<T> {
    records: GrowingBuffer,
    patches: GrowingBuffer,
    patcher: Kernel,
    /// The most that a pass has used of `patches` since the last trim.
    patch_bytes: u64,
    record: PhantomData<T>,
}

/// Mapped memory whose copy has been recorded, and the records that it waits for.
struct Staged<'a> {
    memory: wgpu::BufferViewMut,
    contents: Contents<'a>,
}

enum Contents<'a> {
    Run(Range<usize>),
    /// Each record follows its index.
    Patches(&'a [u32]),
}

impl<'a, T> From<&'a Stream<T>> for Resource<'a> {
    fn from(stream: &'a Stream<T>) -> Self {
        (&stream.records).into()
    }
}

impl<T: Pod> Stream<T> {
    /// An empty array.
    pub fn new(compiler: &Compiler, label: &'static str) -> Self {
        let device = compiler.device();
        Self {
            records: GrowingBuffer::new(device, label, wgpu::BufferUsages::empty()),
            patches: GrowingBuffer::new(device, "Stream::patches", wgpu::BufferUsages::empty()),
            patcher: Kernel::new(compiler, &throng_shaders::PATCH),
            patch_bytes: 0,
            record: PhantomData,
        }
    }

    /// See [`GrowingBuffer::holding`].
    #[must_use]
    pub fn holding(self, what: &'static str) -> Self {
        Self { records: self.records.holding(what), ..self }
    }

    /// Called once a frame, to give back the room past `len` records once it has lain idle.
    pub fn trim(&mut self, recorder: &mut Recorder<'_>, len: usize) {
        let patch_bytes = std::mem::take(&mut self.patch_bytes);
        if self.patches.trim(recorder, patch_bytes)
            | self.records.trim(recorder, len as u64 * size_of::<T>() as u64)
        {
            self.patcher.release();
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
        self.update_blocks(recorder, len, changed, |first, block| {
            block.iter_mut().zip(first..).for_each(|(place, index)| *place = record(index));
        })
    }

    /// The same for records that lie ready in slices, each after the index of its first. They are in
    /// order, and neither overlap nor are empty.
    pub fn update_from_slices(
        &mut self,
        recorder: &mut Recorder<'_>,
        len: usize,
        slices: &[(usize, &[T])],
    ) -> Result<(), TooLarge>
    where
        T: Sync,
    {
        let end_of = |&(start, records): &(usize, &[T])| start + records.len();
        let joined = slices.chunk_by(|slice, next| end_of(slice) == next.0);
        let changed = Vec::from_iter(joined.map(|run| run[0].0..end_of(&run[run.len() - 1])));
        self.update_blocks(recorder, len, &changed, |first, block| {
            let (end, passed) =
                (first + block.len(), slices.partition_point(|it| end_of(it) <= first));
            for slice @ &(start, records) in slices[passed..].iter().take_while(|it| it.0 < end) {
                let (from, to) = (start.max(first), end_of(slice).min(end));
                block[from - first..to - first].copy_from_slice(&records[from - start..to - start]);
            }
        })
    }

    /// `pack` fills a block with the records from an index on.
    fn update_blocks(
        &mut self,
        recorder: &mut Recorder<'_>,
        len: usize,
        changed: &[Range<usize>],
        pack: impl Fn(usize, &mut [T]) + Sync,
    ) -> Result<(), TooLarge> {
        if let Some(old) =
            self.records.reserve(recorder.device, len as u64 * size_of::<T>() as u64)?
        {
            recorder.encoder.copy_buffer_to_buffer(&old, 0, self.records.buffer(), 0, old.size());
            self.patcher.release();
        }
        let short_runs = changed.iter().filter(|run| run.len() < LONG_RUN).count();
        let is_copied = |run: &&Range<usize>| run.len() >= LONG_RUN || short_runs <= FEW_RUNS;
        let mut scattered: Vec<u32> = Vec::new();
        for run in changed.iter().filter(|run| !is_copied(run)) {
            scattered.extend(run.start as u32..run.end as u32);
        }
        let mut staged: Vec<Staged<'_>> = Vec::new();
        for run in changed.iter().filter(is_copied) {
            self.copy(recorder, run.clone(), &mut staged);
        }
        for indices in scattered.chunks(PATCHES_PER_PASS) {
            self.patch(recorder, indices, &mut staged)?;
        }
        #[cfg(all(feature = "parallel", not(target_family = "wasm")))]
        if changed.iter().map(Range::len).sum::<usize>() >= PARALLEL_RECORDS {
            use rayon::prelude::*;
            staged.into_par_iter().for_each(|staged| staged.fill(&pack));
            return Ok(());
        }
        staged.into_iter().for_each(|staged| staged.fill(&pack));
        Ok(())
    }

    fn copy(&self, recorder: &mut Recorder<'_>, run: Range<usize>, staged: &mut Vec<Staged<'_>>) {
        for piece in pieces(run, STAGED_AT_ONCE_BYTES / size_of::<T>()) {
            let offset = piece.start as u64 * size_of::<T>() as u64;
            let memory = stage(recorder, &self.records, offset, piece.len() * size_of::<T>());
            staged.extend(memory.map(|memory| Staged { memory, contents: Contents::Run(piece) }));
        }
    }

    fn patch<'a>(
        &mut self,
        recorder: &mut Recorder<'_>,
        indices: &'a [u32],
        staged: &mut Vec<Staged<'a>>,
    ) -> Result<(), TooLarge> {
        let (device, patch_bytes) = (recorder.device, 4 + size_of::<T>());
        let header = [indices.len() as u32, size_of::<T>() as u32 / 4];
        let mut offset = size_of_val(&header) as u64;
        self.patch_bytes = self.patch_bytes.max(offset + (indices.len() * patch_bytes) as u64);
        self.patches.reserve(device, self.patch_bytes)?;
        recorder.upload(self.patches.buffer(), 0, bytemuck::cast_slice(&header));
        for piece in indices.chunks(PATCHES_AT_ONCE) {
            let (bytes, contents) = (piece.len() * patch_bytes, Contents::Patches(piece));
            let memory = stage(recorder, &self.patches, offset, bytes);
            staged.extend(memory.map(|memory| Staged { memory, contents }));
            offset += bytes as u64;
        }
        let mut pass = recorder.compute_pass("patch");
        let resources = Resources::default()
            .with(Binding::Patches, &self.patches)
            .with(Binding::Patched, &self.records);
        self.patcher.set(device, &mut pass, &resources);
        pass.dispatch_workgroups(indices.len().div_ceil(64) as u32, 1, 1);
        Ok(())
    }
}

fn stage(
    recorder: &mut Recorder<'_>,
    target: &GrowingBuffer,
    offset: u64,
    bytes: usize,
) -> Option<wgpu::BufferViewMut> {
    recorder.uploader.write(recorder.device, recorder.encoder, target.buffer(), offset, bytes)
}

impl Staged<'_> {
    fn fill<T: Pod>(mut self, pack: &impl Fn(usize, &mut [T])) {
        let mut written = 0;
        let mut write = |bytes: &[u8]| {
            self.memory.slice(written..written + bytes.len()).copy_from_slice(bytes);
            written += bytes.len();
        };
        match self.contents {
            Contents::Run(run) => {
                let mut packed = [T::zeroed(); PACKED_AT_ONCE];
                for block in pieces(run, PACKED_AT_ONCE) {
                    pack(block.start, &mut packed[..block.len()]);
                    write(bytemuck::cast_slice(&packed[..block.len()]));
                }
            }
            Contents::Patches(indices) => {
                let mut packed: Vec<u8> = Vec::new();
                for block in indices.chunks(PACKED_AT_ONCE) {
                    packed.clear();
                    for &index in block {
                        let mut record = [T::zeroed()];
                        pack(index as usize, &mut record);
                        packed.extend_from_slice(bytemuck::bytes_of(&index));
                        packed.extend_from_slice(bytemuck::cast_slice(&record));
                    }
                    write(&packed);
                }
            }
        }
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
