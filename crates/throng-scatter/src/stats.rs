//! What a scatter did, read back a few frames late.

use std::sync::{Arc, Mutex};

use glam::Vec2;
use throng_gpu::internal::{Kernel, PrefixSum, Readback, Recorder, Resources};
use throng_gpu::{ViewId, lock};

use crate::records::{self, GROUP_SIZE};
use crate::{ChunkId, ChunkState, FieldId};

/// A scatter's figures. What only the GPU knows is from the newest frame that it has finished.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ScatterStats {
    /// The newest call of `prepare` that the GPU has finished, counting from 1.
    pub frame: u64,
    /// In the order that they were added.
    pub fields: Vec<FieldStats>,
    /// Each kind of pass, from the last frame that ran it and whose times have come back.
    pub passes: Vec<PassStats>,
    /// Draw calls of grass, ground and heat map, over all views. The renderer draws the models.
    pub draws: usize,
    /// GPU memory that it holds. The renderer counts its own for the models' units.
    pub gpu_bytes: u64,
    /// Pipelines that it has compiled so far. A frame that adds one has a hitch.
    pub compiled_pipelines: usize,
    /// Bytes that the last `prepare` sent to the GPU.
    pub upload_bytes: u64,
}

/// One field's figures.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldStats {
    /// Which.
    pub id: FieldId,
    /// Chunks that are [`ChunkState::Ready`].
    pub ready: usize,
    /// Chunks that are [`ChunkState::Queued`].
    pub queued: usize,
    /// Chunks that are [`ChunkState::Resident`].
    pub resident: usize,
    /// Chunks that are [`ChunkState::Dirty`].
    pub dirty: usize,
    /// Chunks that are [`ChunkState::Leaving`].
    pub leaving: usize,
    /// Chunks that make up the field now, before any view culls them.
    pub shown: usize,
    /// Chunks that the last `prepare` generated.
    pub generated: usize,
    /// Chunks that the pool has room for.
    pub pool: usize,
    /// Chunks that the cameras go without, because the pool is too small.
    pub held_back: usize,
    /// Candidates of the shown chunks.
    pub candidates: u64,
    /// Their items that passed the rules.
    pub accepted: u64,
    /// Those of the accepted that their chunks had no room for.
    pub overflow: u64,
    /// Shown chunks with an error.
    pub errors: usize,
    /// For grass, what each view drew.
    pub views: Vec<GrassStats>,
}

/// What one view drew of one field of grass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GrassStats {
    /// Which view.
    pub view: ViewId,
    /// Chunks that passed its culling.
    pub chunks: usize,
    /// Their blades that passed it too, and are not thinned out.
    pub blades: u64,
    /// Five for each near blade, and one for each far one.
    pub triangles: u64,
}

/// All passes with one label in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassStats {
    /// Their debug label.
    pub name: &'static str,
    /// The call of `prepare` that recorded them.
    pub frame: u64,
    /// Their GPU time, on a device with timestamps.
    pub ms: Option<f64>,
    /// Workgroups dispatched, of 256 threads each. For a prefix sum, those of its first stage.
    pub workgroups: u64,
    /// Threads dispatched, or for a prefix sum its values.
    pub elements: u64,
}

/// One chunk's figures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChunkStats {
    /// Which, and at what level.
    pub id: ChunkId,
    /// Its least X and Z in the world.
    pub origin: Vec2,
    /// Its width in the world.
    pub side: f32,
    /// Where it is in its life.
    pub state: ChunkState,
    /// It is part of the field now, and not replaced by coarser or finer chunks.
    pub shown: bool,
    /// The cells that it tries.
    pub candidates: u32,
    /// The items that it has room for.
    pub capacity: u32,
    /// Items that passed the rules, once the GPU has reported.
    pub accepted: Option<u32>,
    /// Those of them that it had no room for.
    pub overflow: u32,
    /// The worst thing that a rule did in it.
    pub error: Option<ChunkError>,
}

/// What a WGSL rule did wrong in a chunk. The chunk's other candidates are unharmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum ChunkError {
    /// Code 1. The candidate got 16 items.
    #[error("a candidate's density is above 16")]
    TooManyItems,
    /// Code 2. The item is left out.
    #[error("an item was moved more than half a chunk out of its own")]
    ItemStrayed,
    /// Code 3. The item is left out.
    #[error("an item has a number that is not finite")]
    ItemNotFinite,
    /// Code 4. The candidate got no items.
    #[error("a candidate's density is not finite")]
    DensityNotFinite,
}

impl ChunkError {
    /// Its number. A chunk reports the highest that it met.
    pub fn code(self) -> u32 {
        match self {
            Self::TooManyItems => records::ERROR_TOO_MANY,
            Self::ItemStrayed => records::ERROR_STRAYED,
            Self::ItemNotFinite => records::ERROR_ITEM,
            Self::DensityNotFinite => records::ERROR_DENSITY,
        }
    }

    pub(crate) fn from_code(code: u32) -> Option<Self> {
        let all =
            [Self::TooManyItems, Self::ItemStrayed, Self::ItemNotFinite, Self::DensityNotFinite];
        all.into_iter().find(|error| error.code() == code)
    }
}

/// A frame that is being recorded, and the sizes of its passes so far.
pub(crate) struct Frame<'a> {
    pub recorder: Recorder<'a>,
    pub number: u64,
    pub passes: Vec<PassStats>,
}

impl Frame<'_> {
    /// Records a labelled and timed pass of one kernel.
    pub fn dispatch(
        &mut self,
        name: &'static str,
        kernel: &mut Kernel,
        resources: &Resources<'_>,
        [columns, rows]: [u32; 2],
    ) {
        let workgroups = u64::from(columns) * u64::from(rows);
        self.note(name, workgroups, workgroups * u64::from(GROUP_SIZE));
        let device = self.recorder.device;
        let mut pass = self.recorder.compute_pass(name);
        kernel.set(device, &mut pass, resources);
        pass.dispatch_workgroups(columns, rows, 1);
    }

    /// The same for a prefix sum.
    pub fn sum(
        &mut self,
        name: &'static str,
        sum: &mut PrefixSum,
        values: &wgpu::Buffer,
        len: usize,
    ) {
        self.note(name, len.div_ceil(PrefixSum::BLOCK) as u64, len as u64);
        sum.run(self.recorder.device, &mut self.recorder.compute_pass(name), values, len);
    }

    fn note(&mut self, name: &'static str, workgroups: u64, elements: u64) {
        match self.passes.iter_mut().find(|pass| pass.name == name) {
            Some(pass) => {
                pass.workgroups += workgroups;
                pass.elements += elements;
            }
            None => self.passes.push(PassStats {
                name,
                frame: self.number,
                ms: None,
                workgroups,
                elements,
            }),
        }
    }
}

/// What has come back from the GPU.
#[derive(Clone, Default)]
pub(crate) struct Finished {
    pub frame: u64,
    pub passes: Vec<PassStats>,
}

impl Finished {
    /// Frames that finish together may be handed over in any order, and their times separately.
    fn merge(&mut self, passes: impl IntoIterator<Item = PassStats>) {
        for new in passes {
            match self.passes.iter_mut().find(|old| old.name == new.name) {
                // A time comes later than its frame, so it stands until a newer one comes.
                Some(old) if old.ms.is_none() && new.ms.is_some() => *old = new,
                Some(old) if old.frame < new.frame && old.ms.is_some() <= new.ms.is_some() => {
                    *old = new
                }
                Some(_) => {}
                None => self.passes.push(new),
            }
        }
    }

    /// Closes a frame, and has `finished` learn of it once the GPU has run it.
    pub fn follow(finished: &Arc<Mutex<Self>>, frame: Frame<'_>) {
        let Frame { recorder: Recorder { device, queue, encoder, timer, .. }, number, passes } =
            frame;
        timer.resolve(device, queue, encoder);
        let (shared, sizes) = (Arc::clone(finished), passes.clone());
        timer.close_with(encoder, move |times| {
            let ms =
                |name: &str| times.passes.iter().find(|time| time.name == name).map(|time| time.ms);
            lock(&shared).merge(sizes.iter().map(|&pass| PassStats { ms: ms(pass.name), ..pass }));
        });
        let shared = Arc::clone(finished);
        encoder.on_submitted_work_done(move || {
            let mut finished = lock(&shared);
            finished.frame = finished.frame.max(number);
            finished.merge(passes);
        });
    }
}

/// A frame's number, and its words.
type Dated<const N: usize> = (u64, [u32; N]);

/// Keeps the newest of a few words that each frame reads back.
#[derive(Default)]
pub(crate) struct Tallies<const N: usize> {
    readback: Readback,
    latest: Arc<Mutex<Option<Dated<N>>>>,
}

impl<const N: usize> Tallies<N> {
    pub fn read(&self, frame: &mut Frame<'_>, buffer: &wgpu::Buffer, first_word: u32) {
        let (latest, number, start) =
            (Arc::clone(&self.latest), frame.number, 4 * u64::from(first_word));
        let source = (buffer, start..start + 4 * N as u64);
        self.readback.read(
            frame.recorder.device,
            frame.recorder.encoder,
            &[source],
            move |bytes| {
                let words =
                    std::array::from_fn(|i| bytemuck::pod_read_unaligned(&bytes[4 * i..][..4]));
                let mut latest = lock(&latest);
                *latest = latest.max(Some((number, words)));
            },
        );
    }

    pub fn latest(&self) -> Option<[u32; N]> {
        lock(&self.latest).map(|(_, words)| words)
    }
}
