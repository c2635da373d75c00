//! From all units to each view's lists of visible ones: cull, sum, plan and compact.

use throng_gpu::internal::{
    Bindings, GrowingBuffer, Kernel, PrefixSum, Recorder, Resource, TooLarge, dispatch_groups,
};

use crate::directory::Directory;
use crate::error::Result;
use crate::programs::Programs;
use crate::records::{self, COUNTERS, DRAW_ARGUMENTS, DRAW_WORDS, MAX_LEVELS, MAX_VIEWS};
use crate::store::Store;
use crate::units::Units;

/// The frame takes the first of these in the uniforms, and each view one more.
const UNIFORM_BYTES: u64 = 256;
const _: () = assert!(size_of::<records::View>() as u64 == UNIFORM_BYTES);

/// A crowd as the GPU holds it.
pub(crate) struct GpuCrowd {
    pub store: Store,
    pub directory: Directory,
    pub units: Units,
}

pub(crate) struct Culling {
    /// As last uploaded.
    pub frame: records::Frame,
    pub states: GrowingBuffer,
    /// The counts of each view, their total, and then the counters.
    pub counts: GrowingBuffer,
    pub lists: GrowingBuffer,
    pub arguments: GrowingBuffer,
    uniforms: wgpu::Buffer,
    cull: Kernel,
    prefix_sum: PrefixSum,
    compact: Kernel,
    plan: Kernel,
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

impl Culling {
    pub fn new(device: &wgpu::Device, programs: &Programs) -> Self {
        let storage =
            |label: &'static str| GrowingBuffer::new(device, label, wgpu::BufferUsages::empty());
        Self {
            frame: records::Frame::default(),
            states: storage("Culling::states"),
            counts: storage("Culling::counts"),
            lists: storage("Culling::lists"),
            arguments: GrowingBuffer::new(
                device,
                "Culling::arguments",
                wgpu::BufferUsages::INDIRECT,
            ),
            uniforms: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("Culling::uniforms"),
                size: UNIFORM_BYTES * u64::from(1 + MAX_VIEWS),
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            cull: programs.cull.clone(),
            prefix_sum: programs.prefix_sum.clone(),
            compact: programs.compact.clone(),
            plan: programs.plan.clone(),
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
        mut frame: records::Frame,
        views: &[records::View],
    ) -> Result<()> {
        let device = recorder.device;
        let words = |per_view: u32| u64::from(per_view) * views.len() as u64;
        let list_words = words(4 * (frame.level_id_count + 1));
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

    pub fn frame_uniform(&self) -> Resource<'_> {
        Resource::Range(&self.uniforms, 0, UNIFORM_BYTES)
    }

    pub fn views_uniform(&self) -> Resource<'_> {
        view_range(&self.uniforms, 0, MAX_VIEWS)
    }

    pub fn view_uniform(&self, view: usize) -> Resource<'_> {
        view_range(&self.uniforms, view, 1)
    }

    /// Fills each view's lists and arguments.
    pub fn run(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::ComputePass<'_>,
        crowd: &GpuCrowd,
        depth_pyramid: &wgpu::TextureView,
    ) {
        let units = &crowd.units;
        let (frame, views) = (
            Resource::Range(&self.uniforms, 0, UNIFORM_BYTES),
            view_range(&self.uniforms, 0, MAX_VIEWS),
        );
        let [tables, states, counts, lists] =
            [&crowd.directory.tables, &self.states, &self.counts, &self.lists].map(Resource::from);
        let [transforms, playbacks, looks, poses] = [
            units.transforms.records(),
            units.playbacks.records(),
            units.looks.records(),
            &units.poses.buffer,
        ]
        .map(Resource::from);
        let pyramid = Resource::Texture(depth_pyramid);

        self.cull.set(
            device,
            pass,
            &[frame, views, tables, transforms, playbacks, looks, poses, states, counts, pyramid],
        );
        dispatch_groups(pass, self.frame.page_count as usize);
        self.prefix_sum.run(device, pass, self.counts.buffer(), self.frame.first_counter as usize);
        self.plan.set(
            device,
            pass,
            &[frame, views, tables, lists, counts, (&self.arguments).into()],
        );
        pass.dispatch_workgroups(self.frame.view_count, 1, 1);
        self.compact.set(device, pass, &[frame, tables, lists, states, counts]);
        dispatch_groups(pass, self.frame.page_count as usize);
    }

    /// Readies the bind groups of [`Self::view`].
    pub fn bind_views(&mut self, device: &wgpu::Device, programs: &Programs, crowd: &GpuCrowd) {
        let (units, pools) = (&crowd.units, &crowd.store.pools);
        let [tables, transforms, looks, poses, lists, user_data] = [
            &crowd.directory.tables,
            units.transforms.records(),
            units.looks.records(),
            &units.poses.buffer,
            &self.lists,
            units.user_data.records(),
        ]
        .map(Resource::from);
        let (frame, bones, sampler) = (
            Resource::Range(&self.uniforms, 0, UNIFORM_BYTES),
            Resource::Texture(&pools.bones),
            Resource::Sampler(&programs.sampler),
        );
        let [a, b, c, d, e] = pools.textures.each_ref().map(Resource::Texture);
        self.view_bindings
            .resize_with(self.frame.view_count as usize, || programs.view_bindings.clone());
        for (index, bindings) in self.view_bindings.iter_mut().enumerate() {
            let view = view_range(&self.uniforms, index, 1);
            bindings.bind(
                device,
                &[
                    frame, view, tables, transforms, looks, poses, lists, user_data, bones,
                    sampler, a, b, c, d, e,
                ],
            );
        }
    }

    pub fn view(&self, index: usize) -> CulledView<'_> {
        CulledView {
            bind_group: self.view_bindings[index]
                .bound()
                .expect("views are bound when they are culled"),
            arguments: self.arguments.buffer(),
            first_word: index as u32 * argument_words(&self.frame),
        }
    }
}

fn view_range(uniforms: &wgpu::Buffer, first: usize, count: u32) -> Resource<'_> {
    Resource::Range(uniforms, UNIFORM_BYTES * (1 + first as u64), UNIFORM_BYTES * u64::from(count))
}

fn argument_words(frame: &records::Frame) -> u32 {
    DRAW_ARGUMENTS + DRAW_WORDS * frame.draw_count
}

pub(crate) fn counter_words(view_count: usize) -> u64 {
    u64::from(COUNTERS) * (view_count as u64 + 1) + u64::from(MAX_LEVELS)
}
