//! The buffers that culling fills for a set of views, and each view's bind group 0.

use std::mem::offset_of;
use std::ops::Range;

use throng_gpu::internal::{
    Binding, Bindings, GrowingBuffer, Recorder, Resource, Resources, max_binding_bytes,
};

use super::resolved;
use crate::abi::{
    self, COUNTERS, DRAW_ARGUMENTS, DRAW_WORDS, LIST_WORDS, MAX_LODS, MAX_VIEWS, PAGE_SLOTS,
};
use crate::api::Result;
use crate::context::Context;
use crate::resident::Resident;

const VIEW_BYTES: u64 = size_of::<abi::View>() as u64;
const _: () = assert!(VIEW_BYTES == 256, "a binding starts at a multiple of this");

pub(crate) struct ViewLists {
    /// At least one. There are more where all views' lists would not fit one buffer.
    pub batches: Vec<Batch>,
    views_per_batch: usize,
    summaries: GrowingBuffer,
    view_uniforms: wgpu::Buffer,
    view_bindings: Vec<Bindings>,
}

/// Views that are culled together.
pub(crate) struct Batch {
    /// As last uploaded.
    pub frame: abi::Frame,
    pub states: GrowingBuffer,
    /// The counts of each view, their total, and then the counters.
    pub counts: GrowingBuffer,
    pub lists: GrowingBuffer,
    arguments: GrowingBuffer,
    frame_uniform: wgpu::Buffer,
}

/// One view's part of the results.
#[derive(Clone, Copy)]
pub(crate) struct CulledView<'a> {
    pub bind_group: &'a wgpu::BindGroup,
    pub arguments: &'a wgpu::Buffer,
    first_word: u32,
}

impl CulledView<'_> {
    /// The byte offset in `arguments` of one of this view's words.
    pub fn offset(&self, word: u32) -> u64 {
        4 * u64::from(self.first_word + word)
    }
}

impl Batch {
    fn new(device: &wgpu::Device) -> Self {
        let buffer = |label: &'static str, usage: wgpu::BufferUsages| {
            GrowingBuffer::new(device, label, usage).holding("the number of models")
        };
        let none = wgpu::BufferUsages::empty();
        Self {
            frame: abi::Frame::default(),
            states: buffer("Batch::states", none),
            counts: buffer("Batch::counts", none),
            lists: buffer("Batch::lists", none),
            arguments: buffer("Batch::arguments", wgpu::BufferUsages::INDIRECT),
            frame_uniform: create_uniform(device, "Batch::frame", VIEW_BYTES),
        }
    }

    fn begin(&mut self, recorder: &mut Recorder<'_>, mut frame: abi::Frame) -> Result<()> {
        let view_count = frame.views().len();
        let words = |per_view: u32| u64::from(per_view) * view_count as u64;
        let (list_words, count_words) =
            (words(list_words(&frame)), words(frame.counts_per_view) + 1);
        if let Some(old) = self.states.fit(recorder, 4 * words(frame.slot_capacity))? {
            recorder.encoder.copy_buffer_to_buffer(&old, 0, self.states.buffer(), 0, old.size());
        }
        self.counts.fit(recorder, 4 * (count_words + counter_words(view_count)))?;
        let unit_words = frame.visit_count * PAGE_SLOTS
            + frame.resolved_capacity * resolved::record_words(&frame);
        self.lists.fit(recorder, 4 * (list_words + words(unit_words)))?;
        self.arguments.fit(recorder, 4 * words(argument_words(&frame)))?;
        (frame.first_counter, frame.first_visible) = (count_words as u32, list_words as u32);
        self.frame = frame;
        recorder.upload(&self.frame_uniform, 0, bytemuck::bytes_of(&frame));
        let counter_bytes = Some(4 * counter_words(view_count));
        recorder.encoder.clear_buffer(self.counts.buffer(), 4 * count_words, counter_bytes);
        Ok(())
    }
}

impl ViewLists {
    pub fn new(device: &wgpu::Device) -> Self {
        let view_bytes = VIEW_BYTES * u64::from(MAX_VIEWS);
        Self {
            batches: vec![Batch::new(device)],
            views_per_batch: 1,
            summaries: GrowingBuffer::new(
                device,
                "ViewLists::summaries",
                wgpu::BufferUsages::empty(),
            ),
            view_uniforms: create_uniform(device, "ViewLists::views", view_bytes),
            view_bindings: Vec::new(),
        }
    }

    /// The first batch's, which has all that they share.
    pub fn frame(&self) -> &abi::Frame {
        &self.batches[0].frame
    }

    pub fn gpu_bytes(&self) -> u64 {
        let buffers =
            self.batches.iter().flat_map(|it| [&it.states, &it.counts, &it.lists, &it.arguments]);
        let bytes: u64 = buffers.chain([&self.summaries]).map(|it| it.buffer().size()).sum();
        bytes + self.view_uniforms.size()
    }

    /// Whether a view's states will lie in the next frame where they did in the last.
    pub fn keeps_states(&self, limits: &wgpu::Limits, next: &abi::Frame, view: usize) -> bool {
        let is_first_batch = view < self.views_per_batch.min(views_per_batch(limits, next));
        view == 0
            || (self.frame().slot_capacity == next.slot_capacity
                && (is_first_batch || self.views_per_batch == views_per_batch(limits, next)))
    }

    /// Makes room for a frame, and uploads its uniforms.
    pub fn begin(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: abi::Frame,
        views: &[abi::View],
    ) -> Result<()> {
        let limits = recorder.device.limits();
        let per_batch = views_per_batch(&limits, &frame);
        self.views_per_batch = per_batch;
        self.batches
            .resize_with(views.len().div_ceil(per_batch).max(1), || Batch::new(recorder.device));
        for (index, batch) in self.batches.iter_mut().enumerate() {
            let [first_view, end_view] =
                [index, index + 1].map(|it| (it * per_batch).min(views.len()) as u32);
            let view_count = views.len() as u32;
            let frame = abi::Frame { view_count, first_view, end_view, ..frame };
            let own = &views[frame.views()];
            let words_per_view = max_binding_bytes(&limits) / 4 / own.len().max(1) as u64;
            let used_words = list_words(&frame) + frame.visit_count * PAGE_SLOTS;
            let resolved_capacity =
                resolved::capacity(&frame, own, words_per_view.saturating_sub(used_words.into()));
            batch.begin(recorder, abi::Frame { resolved_capacity, ..frame })?;
        }
        let summaries = if self.batches.len() > 1 { frame.slot_capacity } else { 0 };
        self.summaries.fit(recorder, 4 * u64::from(summaries))?;
        let placed = views.iter().enumerate();
        let placed = Vec::from_iter(
            placed.map(|(at, &view)| abi::View { index: (at % per_batch) as u32, ..view }),
        );
        recorder.upload(&self.view_uniforms, 0, bytemuck::cast_slice(&placed));
        Ok(())
    }

    pub fn resources(&self, batch: usize) -> Resources<'_> {
        let batch = &self.batches[batch];
        Resources::default()
            .with(Binding::Frame, &batch.frame_uniform)
            .with(Binding::Views, &self.view_uniforms)
            .with(Binding::Summaries, &self.summaries)
            .with(Binding::States, &batch.states)
            .with(Binding::Counts, &batch.counts)
            .with(Binding::Lists, &batch.lists)
            .with(Binding::Arguments, &batch.arguments)
    }

    /// Over all views.
    pub fn draw_count(&self) -> usize {
        self.frame().draw_count as usize * self.frame().view_count as usize
    }

    pub fn view_uniform(&self, view: usize) -> Resource<'_> {
        Resource::Range(&self.view_uniforms, VIEW_BYTES * view as u64, VIEW_BYTES)
    }

    /// Replaces a view's `max_error_px` and `biased_height_px` with two floats of the GPU's.
    pub fn copy_lod_limits(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        view: usize,
        (source, offset): (&wgpu::Buffer, u64),
    ) {
        let place = VIEW_BYTES * view as u64 + offset_of!(abi::View, max_error_px) as u64;
        encoder.copy_buffer_to_buffer(source, offset, &self.view_uniforms, place, 8);
    }

    /// Takes the states of the same views in `other`, and so their history of LODs.
    pub fn copy_states(&self, encoder: &mut wgpu::CommandEncoder, other: &Self) {
        for (own, other) in std::iter::zip(&self.batches, &other.batches) {
            let bytes = 4 * u64::from(own.frame.slot_capacity) * own.frame.views().len() as u64;
            encoder.copy_buffer_to_buffer(other.states.buffer(), 0, own.states.buffer(), 0, bytes);
        }
    }

    /// Readies the bind groups of [`Self::view`].
    pub fn bind_views(&mut self, context: &Context, resident: &Resident) {
        let mut groups = std::mem::take(&mut self.view_bindings);
        groups.resize_with(self.frame().view_count as usize, || context.view_bindings.clone());
        for (index, batch) in self.batches.iter().enumerate() {
            let mut resources = resident.resources().and(&self.resources(index));
            for view in batch.frame.views() {
                resources = resources.with(Binding::View, self.view_uniform(view));
                groups[view].bind(context.device(), &resources);
            }
        }
        self.view_bindings = groups;
    }

    pub fn view(&self, index: usize) -> CulledView<'_> {
        CulledView {
            bind_group: self.view_bindings[index]
                .bound()
                .expect("views are bound when a frame begins"),
            arguments: self.batches[index / self.views_per_batch].arguments.buffer(),
            first_word: (index % self.views_per_batch) as u32 * argument_words(self.frame()),
        }
    }

    /// Where the frame's figures lie, in this order: each view's LOD lists, each view's counters,
    /// those of all views together, and each view's state of the watched slot.
    pub fn figures(&self, watched: Option<usize>) -> Vec<(&wgpu::Buffer, Range<u64>)> {
        fn words(buffer: &GrowingBuffer, first: u64, count: u64) -> (&wgpu::Buffer, Range<u64>) {
            (buffer.buffer(), 4 * first..4 * (first + count))
        }
        let batches = self.batches.iter();
        let lists = batches.clone().map(|it| words(&it.lists, 0, it.frame.first_visible.into()));
        let counters = batches.clone().map(|Batch { frame, counts, .. }| {
            let (views, is_last) = (frame.views().len(), frame.end_view == frame.view_count);
            let count =
                if is_last { counter_words(views) } else { u64::from(COUNTERS) * views as u64 };
            words(counts, frame.first_counter.into(), count)
        });
        let states = watched.into_iter().flat_map(|slot| {
            batches.clone().flat_map(move |Batch { frame, states, .. }| {
                let places = (0..frame.views().len())
                    .map(move |it| it * frame.slot_capacity as usize + slot);
                places.map(|place| words(states, place as u64, 1))
            })
        });
        lists.chain(counters).chain(states).collect()
    }
}

fn create_uniform(device: &wgpu::Device, label: &str, size: u64) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
    let label = Some(label);
    device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
}

fn views_per_batch(limits: &wgpu::Limits, frame: &abi::Frame) -> usize {
    let words = (frame.slot_capacity + list_words(frame)).max(argument_words(frame));
    (max_binding_bytes(limits) / 4 / u64::from(words)).clamp(1, MAX_VIEWS.into()) as usize
}

/// Of one view, before its visible slots.
fn list_words(frame: &abi::Frame) -> u32 {
    LIST_WORDS * (frame.lod_id_count + 1)
}

fn argument_words(frame: &abi::Frame) -> u32 {
    DRAW_ARGUMENTS + DRAW_WORDS * frame.draw_count
}

pub(crate) fn counter_words(view_count: usize) -> u64 {
    u64::from(COUNTERS) * (view_count as u64 + 1) + u64::from(MAX_LODS)
}
