//! Uploads lists, culls their quads on the GPU, and draws them.

mod frame;
mod options;
mod pages;
mod pool;
mod programs;

use std::sync::{Arc, Mutex};

use frame::Frame;
pub use options::SpriteOptions;
use pages::Pages;
use pool::{Placement, Pool};
use programs::Programs;
use throng_gpu::internal::{Compiler, GrowingBuffer, Recorder, Timer, TooLarge, Uploader};
use throng_gpu::{PassTime, PassTimer, ViewId, lock};

use crate::error::{Result, SpriteError, too_large};
use crate::records::Counters;
use crate::{Atlas, DrawList, SpriteView};

/// A frame's figures, over all its views.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SpriteStats {
    /// One for each batch.
    pub draws: usize,
    /// The quads before culling.
    pub quads: usize,
    /// Those that passed culling, in the newest frame that the GPU has finished.
    pub visible_quads: usize,
    /// Those of that frame whose image or glyph was no longer in the atlas.
    pub stale_quads: usize,
    /// What `prepare` uploaded.
    pub upload_bytes: u64,
    /// What the renderer's buffers and pages take.
    pub gpu_bytes: u64,
    /// The GPU's time for each pass of a recent frame, on a device with timestamps.
    pub passes: Vec<PassTime>,
}

/// Draws [`DrawList`]s in the host's render pass.
pub struct SpriteRenderer {
    uploader: Uploader,
    timer: Timer,
    counted: Arc<Mutex<Counters>>,
    upload_bytes: u64,
    shared: Shared,
    frames: Vec<Frame>,
}

/// What all views read.
struct Shared {
    programs: Programs,
    pages: Pages,
    pool: Pool,
    /// Two triangles for each quad. One long draw is faster than many instances of so few.
    indices: GrowingBuffer,
    indexed_quads: usize,
    no_anchors: GrowingBuffer,
    counters: GrowingBuffer,
}

impl SpriteRenderer {
    /// Compiles the pipelines for a kind of render pass.
    pub fn new(device: &wgpu::Device, options: SpriteOptions) -> Result<Self> {
        let compiler = Compiler::new(device, None);
        let programs = Programs::new(&compiler, options)?;
        let storage = |label| GrowingBuffer::new(device, label, wgpu::BufferUsages::empty());
        let shared = Shared {
            programs,
            pages: Pages::new(&compiler),
            pool: Pool::new(&compiler),
            indices: GrowingBuffer::new(device, "Sprites::indices", wgpu::BufferUsages::INDEX),
            indexed_quads: 0,
            no_anchors: storage("Sprites::no_anchors"),
            counters: storage("Sprites::counters"),
        };
        let (uploader, counted, frames) = Default::default();
        let timer = Timer::new(device);
        Ok(Self { uploader, timer, counted, upload_bytes: 0, shared, frames })
    }

    /// Uploads what is new in the atlas and the lists, and records each view's culling.
    ///
    /// Views may share a list. Submit `encoder` before the next call, or else call
    /// [`resync`](Self::resync). After an error it can still be submitted, but no view can be drawn.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        atlas: &Atlas,
        views: &[(&SpriteView, &DrawList)],
    ) -> Result<()> {
        let Self { uploader, timer, shared, frames, .. } = self;
        let recorder = &mut Recorder { device, queue, encoder, uploader, timer };
        let texel_bytes = shared.pages.update(recorder, atlas);
        let prepared = texel_bytes
            .clone()
            .map_err(too_large)
            .and_then(|_| shared.prepare(recorder, views, frames));
        self.uploader.finish(encoder);
        self.upload_bytes = self.uploader.end_frame() + texel_bytes.unwrap_or(0);
        prepared.inspect_err(|_| {
            self.frames.clear();
            self.timer.discard();
        })?;

        let counted = Arc::clone(&self.counted);
        let counters = (self.shared.counters.buffer(), 0..size_of::<Counters>() as u64);
        self.timer.collect_beside(device, queue, encoder, counters, move |bytes| {
            *lock(&counted) = bytemuck::pod_read_unaligned(bytes);
        });
        Ok(())
    }

    /// Draws a view of the last [`prepare`](Self::prepare) into the pass's viewport.
    ///
    /// It leaves the pass with its own pipeline, bind groups and index buffer.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, view: ViewId) -> Result<()> {
        let frame = self.frames.iter().find(|frame| frame.id == view);
        let frame = frame.ok_or(SpriteError::InvalidView { view, cause: "it was not prepared" })?;
        frame.draw(pass, self.shared.indices.buffer());
        Ok(())
    }

    /// Uploads everything again at the next [`prepare`](Self::prepare). Call it if an encoder
    /// given to that was never submitted.
    pub fn resync(&mut self) {
        self.shared.pages.forget();
        self.shared.pool.forget();
        self.shared.indexed_quads = 0;
        self.frames.clear();
        self.timer.discard();
    }

    /// The figures of the last [`prepare`](Self::prepare). The GPU's own come a few frames late.
    pub fn stats(&self) -> SpriteStats {
        let (counted, shared) = (*lock(&self.counted), &self.shared);
        let view_bytes: u64 = self.frames.iter().map(Frame::gpu_bytes).sum();
        let shared_bytes = shared.pages.gpu_bytes() + shared.pool.gpu_bytes();
        SpriteStats {
            draws: self.frames.iter().map(|frame| frame.looks.len()).sum(),
            quads: self.frames.iter().map(|frame| frame.candidate_count).sum(),
            visible_quads: counted.visible as usize,
            stale_quads: counted.stale as usize,
            upload_bytes: self.upload_bytes,
            gpu_bytes: view_bytes + shared_bytes + shared.indices.buffer().size(),
            passes: self.timer.latest(),
        }
    }

    /// Timestamps that put one of the host's passes into [`SpriteStats::passes`], if the device
    /// has any. The pass must be recorded with them, after this frame's [`prepare`](Self::prepare).
    pub fn time_pass(&mut self, name: &'static str) -> Option<PassTimer> {
        self.timer.time(name)
    }
}

impl Shared {
    fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        views: &[(&SpriteView, &DrawList)],
        frames: &mut Vec<Frame>,
    ) -> Result<()> {
        let (device, mut earlier) = (recorder.device, std::mem::take(frames));
        self.programs.forget_dropped_materials();
        self.pool.free_dropped();
        let placements = self.place(recorder, views).or_else(|_| {
            // Gaps, and what is kept but not drawn, may be all that is in the way.
            self.pool.forget();
            self.place(recorder, views).map_err(too_large)
        })?;

        for ((view, list), placements) in views.iter().zip(&placements) {
            let invalid = |cause| SpriteError::InvalidView { view: view.id(), cause };
            if frames.iter().any(|frame| frame.id == view.id()) {
                return Err(invalid("it is given twice"));
            }
            let record = view.record(self.programs.options().depth_mode).map_err(invalid)?;
            let frame = frames.push_mut(match earlier.iter().position(|it| it.id == view.id()) {
                Some(index) => earlier.swap_remove(index),
                None => Frame::new(device, view.id(), &self.programs.passes),
            });
            let looks = list.batches().iter().map(|it| self.programs.look(it.material()));
            frame.looks = looks.collect::<Result<_>>()?;
            frame.upload(recorder, record, list, placements).map_err(too_large)?;
            self.extend_indices(recorder, frame.candidate_count).map_err(too_large)?;
        }

        recorder.encoder.clear_buffer(self.counters.buffer(), 0, None);
        let mut pass = recorder.compute_pass("cull sprites");
        for (frame, (view, _)) in frames.iter_mut().zip(views) {
            frame.cull(device, &mut pass, self, view);
        }
        Ok(())
    }

    fn place(
        &mut self,
        recorder: &mut Recorder<'_>,
        views: &[(&SpriteView, &DrawList)],
    ) -> Result<Vec<Vec<Placement>>, TooLarge> {
        let place_list = |(_, list): &(_, &DrawList)| {
            list.sources.iter().map(|source| self.pool.place(recorder, source)).collect()
        };
        views.iter().map(place_list).collect()
    }

    fn extend_indices(
        &mut self,
        recorder: &mut Recorder<'_>,
        quads: usize,
    ) -> Result<(), TooLarge> {
        const QUAD_BYTES: u64 = size_of::<[u32; 6]>() as u64;
        if quads > self.indexed_quads {
            self.indices.reserve(recorder.device, quads as u64 * QUAD_BYTES)?;
            let capacity = (self.indices.buffer().size() / QUAD_BYTES) as u32;
            let corners = |quad: u32| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner);
            let indices: Vec<[u32; 6]> = (0..capacity).map(corners).collect();
            recorder.upload(self.indices.buffer(), 0, bytemuck::cast_slice(&indices));
            self.indexed_quads = indices.len();
        }
        Ok(())
    }
}

impl std::fmt::Debug for SpriteRenderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let options = self.shared.programs.options();
        f.debug_struct("SpriteRenderer").field("options", &options).finish_non_exhaustive()
    }
}
