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
use programs::{Look, Programs};
use throng_gpu::internal::{Compiler, GrowingBuffer, Readback, Recorder, Recording, TooLarge};
use throng_gpu::{PassTime, PassTimer, ViewId, lock};

use crate::error::{Result, SpriteError, too_large};
use crate::ground::create_heights;
use crate::records::{Counters, ViewRecord};
use crate::{Atlas, DrawList, SpriteMaterial, SpriteView};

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
    /// Pipelines that the renderer has compiled so far. A frame that adds one has a hitch.
    pub compiled_pipelines: usize,
    /// What `prepare` uploaded.
    pub upload_bytes: u64,
    /// What the renderer's buffers and pages take.
    pub gpu_bytes: u64,
    /// The GPU's time for each pass of a recent frame, on a device with timestamps.
    pub passes: Vec<PassTime>,
}

/// Draws [`DrawList`]s in the host's render pass.
pub struct SpriteRenderer {
    recording: Recording,
    readback: Readback,
    counted: Arc<Mutex<Counters>>,
    upload_bytes: u64,
    shared: Shared,
    frames: Vec<Frame>,
    /// The last frame's views that have no pixels.
    empty_views: Vec<ViewId>,
}

/// A view that has been checked, with its list and the look of each batch in that.
struct Checked<'a> {
    view: &'a SpriteView,
    list: &'a DrawList,
    record: ViewRecord,
    looks: Vec<Look>,
}

const QUAD_INDEX_BYTES: u64 = size_of::<[u32; 6]>() as u64;

/// What all views read.
struct Shared {
    programs: Programs,
    pages: Pages,
    pool: Pool,
    /// Two triangles for each quad. One long draw is faster than many instances of so few.
    indices: GrowingBuffer,
    indexed_quads: usize,
    no_anchors: GrowingBuffer,
    no_ground: wgpu::TextureView,
    counters: GrowingBuffer,
}

impl SpriteRenderer {
    /// Compiles the pipelines for a kind of render pass.
    pub fn new(device: &wgpu::Device, options: SpriteOptions) -> Result<Self> {
        Self::with_compiler(Compiler::new(device, None), options)
    }

    /// As [`new`](Self::new), and its pipelines go through the host's cache.
    pub fn with_pipeline_cache(
        device: &wgpu::Device,
        options: SpriteOptions,
        cache: &wgpu::PipelineCache,
    ) -> Result<Self> {
        Self::with_compiler(Compiler::new(device, Some(cache)), options)
    }

    fn with_compiler(compiler: Compiler, options: SpriteOptions) -> Result<Self> {
        let (device, programs) = (compiler.device(), Programs::new(&compiler, options)?);
        let storage = |label| GrowingBuffer::new(device, label, wgpu::BufferUsages::empty());
        let create = || Shared {
            programs,
            pages: Pages::new(&compiler),
            pool: Pool::new(&compiler),
            indices: GrowingBuffer::new(device, "Sprites::indices", wgpu::BufferUsages::INDEX)
                .holding("the number of sprites"),
            indexed_quads: 0,
            no_anchors: storage("Sprites::no_anchors"),
            no_ground: create_heights(device, [1; 2]),
            counters: storage("Sprites::counters"),
        };
        let shared = compiler.checked(create).map_err(SpriteError::Unsupported)?;
        let (readback, counted, frames, empty_views) = Default::default();
        let recording = Recording::new(&compiler);
        Ok(Self { recording, readback, counted, upload_bytes: 0, shared, frames, empty_views })
    }

    /// Compiles now what these materials would otherwise stop a frame for, in a view like this.
    pub fn warm_up(&mut self, view: &SpriteView, materials: &[&SpriteMaterial]) -> Result<()> {
        let programs = &mut self.shared.programs;
        let options = view.options_or(programs.options());
        let mut materials = materials.iter().copied().map(Some).chain([None]);
        materials.try_for_each(|material| programs.look(options, material).map(drop))
    }

    /// Uploads what is new in the atlas and the lists, and records each view's culling.
    ///
    /// Views may share a list. Submit `encoder` before the next call, or drop it. After an error
    /// either will do, but no view can be drawn.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        atlas: &Atlas,
        views: &[(&SpriteView, &DrawList)],
    ) -> Result<()> {
        if self.recording.take_dropped() {
            self.resync();
        }
        let earlier = std::mem::take(&mut self.frames);
        self.empty_views.clear();
        let checked = self.shared.check(views)?;
        let Self { recording, readback, shared, .. } = self;
        let counted = Arc::clone(&self.counted);
        let recorded = recording.record((device, queue, encoder), |recorder| {
            let texel_bytes = shared.pages.update(recorder, atlas)?;
            let frames = shared.prepare(recorder, checked, earlier)?;
            recorder.timer.resolve(device, queue, recorder.encoder);
            recorder.timer.close(recorder.encoder);
            let counters = (shared.counters.buffer(), 0..size_of::<Counters>() as u64);
            readback.read(device, recorder.encoder, &[counters], move |bytes| {
                *lock(&counted) = bytemuck::pod_read_unaligned(bytes);
            });
            Ok((frames, texel_bytes))
        });
        let buffer_bytes = self.recording.uploader.end_frame();
        let recorded = recorded
            .map_err(|cause| SpriteError::Unsupported(format!("the device failed: {cause}")));
        let (frames, texel_bytes) = recorded.inspect_err(|_| self.resync())?.map_err(too_large)?;
        (self.frames, self.upload_bytes) = (frames, buffer_bytes + texel_bytes);
        self.empty_views.extend(views.iter().filter(|it| it.0.is_empty()).map(|it| it.0.id()));
        Ok(())
    }

    /// Draws a view of the last [`prepare`](Self::prepare) into the pass's viewport.
    ///
    /// It leaves the pass with its own pipeline, bind groups and index buffer.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, view: ViewId) -> Result<()> {
        if self.empty_views.contains(&view) {
            return Ok(());
        }
        let frame = self.frames.iter().find(|frame| frame.id == view);
        let frame = frame.ok_or(SpriteError::InvalidView { view, cause: "it was not prepared" })?;
        frame.draw(pass, self.shared.indices.buffer());
        Ok(())
    }

    /// Uploads everything again at the next [`prepare`](Self::prepare). The renderer does this by
    /// itself once an encoder given to that has been dropped instead of submitted.
    pub fn resync(&mut self) {
        self.shared.pages.forget();
        self.shared.pool.forget();
        self.shared.indexed_quads = 0;
        self.frames.clear();
        self.recording.timer.discard();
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
            compiled_pipelines: shared.programs.compiled_count(),
            upload_bytes: self.upload_bytes,
            gpu_bytes: view_bytes + shared_bytes + shared.indices.buffer().size(),
            passes: self.recording.timer.latest(),
        }
    }

    /// Timestamps that put one of the host's passes into [`SpriteStats::passes`], if the device
    /// has any. The pass must be recorded with them, after this frame's [`prepare`](Self::prepare).
    pub fn time_pass(&mut self, name: &'static str) -> Option<PassTimer> {
        self.recording.timer.time(name)
    }
}

impl Shared {
    /// Leaves out the views that have no pixels.
    fn check<'a>(&mut self, views: &[(&'a SpriteView, &'a DrawList)]) -> Result<Vec<Checked<'a>>> {
        self.programs.forget_dropped_materials();
        let mut checked: Vec<Checked<'a>> = Vec::new();
        for &(view, list) in views.iter().filter(|(view, _)| !view.is_empty()) {
            let invalid = |cause| SpriteError::InvalidView { view: view.id(), cause };
            if checked.iter().any(|earlier| earlier.view.id() == view.id()) {
                return Err(invalid("it is given twice"));
            }
            let options = view.options_or(self.programs.options());
            let record = view.record(options.depth_mode).map_err(invalid)?;
            let looks = list.batches().iter().map(|it| self.programs.look(options, it.material()));
            checked.push(Checked { view, list, record, looks: looks.collect::<Result<_>>()? });
        }
        Ok(checked)
    }

    fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        mut views: Vec<Checked<'_>>,
        mut earlier: Vec<Frame>,
    ) -> Result<Vec<Frame>, TooLarge> {
        let (device, mut frames) = (recorder.device, Vec::<Frame>::new());
        self.pool.free_dropped(recorder);
        let placements = self.place(recorder, &views).or_else(|_| {
            // Gaps, and what is kept but not drawn, may be all that is in the way.
            self.pool.forget();
            self.place(recorder, &views)
        })?;

        for (Checked { view, list, record, looks }, placements) in views.iter_mut().zip(&placements)
        {
            let frame = frames.push_mut(match earlier.iter().position(|it| it.id == view.id()) {
                Some(index) => earlier.swap_remove(index),
                None => Frame::new(device, view.id(), &self.programs.passes),
            });
            frame.looks = std::mem::take(looks);
            frame.upload(recorder, *record, list, placements)?;
        }
        self.fit_indices(recorder, frames.iter().map(|it| it.candidate_count).max().unwrap_or(0))?;

        recorder.encoder.clear_buffer(self.counters.buffer(), 0, None);
        let mut pass = recorder.compute_pass("cull sprites");
        for (frame, Checked { view, .. }) in frames.iter_mut().zip(&views) {
            frame.cull(device, &mut pass, self, view);
        }
        Ok(frames)
    }

    fn place(
        &mut self,
        recorder: &mut Recorder<'_>,
        views: &[Checked<'_>],
    ) -> Result<Vec<Vec<Placement>>, TooLarge> {
        let place_list = |Checked { list, .. }: &Checked<'_>| {
            list.sources.iter().map(|source| self.pool.place(recorder, source)).collect()
        };
        views.iter().map(place_list).collect()
    }

    fn fit_indices(&mut self, recorder: &mut Recorder<'_>, quads: usize) -> Result<(), TooLarge> {
        let is_new = self.indices.fit(recorder, quads as u64 * QUAD_INDEX_BYTES)?.is_some();
        let capacity = (self.indices.buffer().size() / QUAD_INDEX_BYTES) as u32;
        if quads > self.indexed_quads || is_new {
            let corners = |quad: u32| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner);
            let indices: Vec<[u32; 6]> = (0..capacity).map(corners).collect();
            recorder.upload(self.indices.buffer(), 0, bytemuck::cast_slice(&indices));
            self.indexed_quads = indices.len();
        }
        self.indexed_quads = self.indexed_quads.min(capacity as usize);
        Ok(())
    }
}

impl std::fmt::Debug for SpriteRenderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let options = self.shared.programs.options();
        f.debug_struct("SpriteRenderer").field("options", &options).finish_non_exhaustive()
    }
}
