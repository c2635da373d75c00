//! The buffers that culling fills for a set of views, and each view's bind group 0.

use throng_gpu::internal::{
    Binding, Bindings, GrowingBuffer, Recorder, Resource, Resources, TooLarge,
};

use crate::abi::{self, COUNTERS, DRAW_ARGUMENTS, DRAW_WORDS, MAX_LODS, MAX_VIEWS};
use crate::api::Result;
use crate::context::Context;
use crate::resident::Resident;

/// The frame takes the first of these in the uniforms, and each view one more.
const UNIFORM_BYTES: u64 = 256;
const _: () = assert!(size_of::<abi::View>() as u64 == UNIFORM_BYTES);

pub(crate) struct ViewLists {
    /// As last uploaded.
    pub frame: abi::Frame,
    pub states: GrowingBuffer,
    /// The counts of each view, their total, and then the counters.
    pub counts: GrowingBuffer,
    pub lists: GrowingBuffer,
    pub arguments: GrowingBuffer,
    uniforms: wgpu::Buffer,
    view_bindings: Vec<Bindings>,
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

impl ViewLists {
    pub fn new(device: &wgpu::Device) -> Self {
        let storage =
            |label: &'static str| GrowingBuffer::new(device, label, wgpu::BufferUsages::empty());
        Self {
            frame: abi::Frame::default(),
            states: storage("ViewLists::states"),
            counts: storage("ViewLists::counts"),
            lists: storage("ViewLists::lists"),
            arguments: GrowingBuffer::new(
                device,
                "ViewLists::arguments",
                wgpu::BufferUsages::INDIRECT,
            ),
            uniforms: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("ViewLists::uniforms"),
                size: UNIFORM_BYTES * u64::from(1 + MAX_VIEWS),
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            view_bindings: Vec::new(),
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        [&self.states, &self.counts, &self.lists, &self.arguments]
            .iter()
            .map(|buffer| buffer.buffer().size())
            .sum::<u64>()
            + self.uniforms.size()
    }

    /// Makes room for a frame, and uploads its uniforms.
    pub fn begin(
        &mut self,
        recorder: &mut Recorder<'_>,
        mut frame: abi::Frame,
        views: &[abi::View],
    ) -> Result<()> {
        let device = recorder.device;
        let words = |per_view: u32| u64::from(per_view) * views.len() as u64;
        let list_words = words(4 * (frame.lod_id_count + 1));
        let count_words = words(frame.counts_per_view) + 1;
        TooLarge::check(
            "the crowd, in units times views,",
            words(frame.slot_capacity) + list_words,
            u64::from(u32::MAX / 4),
        )?;
        if let Some(old) = self.states.reserve(device, 4 * words(frame.slot_capacity))? {
            recorder.encoder.copy_buffer_to_buffer(&old, 0, self.states.buffer(), 0, old.size());
        }
        self.counts.reserve(device, 4 * (count_words + counter_words(views.len())))?;
        self.lists.reserve(device, 4 * (list_words + words(frame.slot_capacity)))?;
        self.arguments.reserve(device, 4 * words(argument_words(&frame)))?;
        frame.view_count = views.len() as u32;
        frame.first_counter = count_words as u32;
        frame.first_visible = list_words as u32;
        self.frame = frame;

        let mut uniforms = bytemuck::bytes_of(&frame).to_vec();
        uniforms.resize(UNIFORM_BYTES as usize, 0);
        uniforms.extend_from_slice(bytemuck::cast_slice(views));
        recorder.upload(&self.uniforms, 0, &uniforms);
        recorder.encoder.clear_buffer(
            self.counts.buffer(),
            4 * count_words,
            Some(4 * counter_words(views.len())),
        );
        Ok(())
    }

    pub fn resources(&self) -> Resources<'_> {
        Resources::default()
            .with(Binding::Frame, Resource::Range(&self.uniforms, 0, UNIFORM_BYTES))
            .with(Binding::Views, view_range(&self.uniforms, 0, MAX_VIEWS))
            .with(Binding::States, &self.states)
            .with(Binding::Counts, &self.counts)
            .with(Binding::Lists, &self.lists)
            .with(Binding::Arguments, &self.arguments)
    }

    /// Over all views.
    pub fn draw_count(&self) -> usize {
        self.frame.draw_count as usize * self.frame.view_count as usize
    }

    pub fn view_uniform(&self, view: usize) -> Resource<'_> {
        view_range(&self.uniforms, view, 1)
    }

    /// Takes the states of the same views in `other`, and so their history of LODs.
    pub fn copy_states(&self, encoder: &mut wgpu::CommandEncoder, other: &Self) {
        let bytes = 4 * u64::from(self.frame.slot_capacity) * u64::from(self.frame.view_count);
        encoder.copy_buffer_to_buffer(other.states.buffer(), 0, self.states.buffer(), 0, bytes);
    }

    /// Readies the bind groups of [`Self::view`].
    pub fn bind_views(&mut self, context: &Context, resident: &Resident) {
        let mut groups = std::mem::take(&mut self.view_bindings);
        groups.resize_with(self.frame.view_count as usize, || context.view_bindings.clone());
        let mut resources = resident.resources().and(&self.resources());
        for (index, group) in groups.iter_mut().enumerate() {
            resources = resources.with(Binding::View, self.view_uniform(index));
            group.bind(context.device(), &resources);
        }
        self.view_bindings = groups;
    }

    pub fn view(&self, index: usize) -> CulledView<'_> {
        CulledView {
            bind_group: self.view_bindings[index]
                .bound()
                .expect("views are bound when a frame begins"),
            arguments: self.arguments.buffer(),
            first_word: index as u32 * argument_words(&self.frame),
        }
    }
}

fn view_range(uniforms: &wgpu::Buffer, first: usize, count: u32) -> Resource<'_> {
    Resource::Range(uniforms, UNIFORM_BYTES * (1 + first as u64), UNIFORM_BYTES * u64::from(count))
}

fn argument_words(frame: &abi::Frame) -> u32 {
    DRAW_ARGUMENTS + DRAW_WORDS * frame.draw_count
}

pub(crate) fn counter_words(view_count: usize) -> u64 {
    u64::from(COUNTERS) * (view_count as u64 + 1) + u64::from(MAX_LODS)
}
