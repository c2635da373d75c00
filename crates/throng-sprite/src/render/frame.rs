//! One view's culling and draws.

use throng_gpu::ViewId;
use throng_gpu::internal::{
    Binding, GrowingBuffer, Recorder, Resource, Resources, TooLarge, dispatch_groups,
    max_binding_bytes,
};
use wgpu::BufferUsages;

use super::Shared;
use super::pool::Placement;
use super::programs::{Look, Passes};
use crate::records::{NO_ORDER, Run, ViewRecord};
use crate::{DrawList, SpriteView};

const GROUP_SIZE: usize = 256;
/// An indexed draw's arguments.
type Draw = [u32; 5];

pub(super) struct Frame {
    pub id: ViewId,
    /// One for each batch.
    pub looks: Vec<Look>,
    pub candidate_count: usize,
    passes: Passes,
    /// What `runs` holds.
    uploaded_runs: Vec<Run>,
    view: GrowingBuffer,
    runs: GrowingBuffer,
    ranks: GrowingBuffer,
    visible_slots: GrowingBuffer,
    draws: GrowingBuffer,
}

impl Frame {
    pub fn new(device: &wgpu::Device, id: ViewId, passes: &Passes) -> Self {
        let storage = |label| {
            GrowingBuffer::new(device, label, BufferUsages::empty())
                .holding("the number of sprites")
        };
        Self {
            id,
            looks: Vec::new(),
            candidate_count: 0,
            passes: passes.clone(),
            uploaded_runs: Vec::new(),
            view: GrowingBuffer::new(device, "Sprites::view", BufferUsages::UNIFORM),
            runs: storage("Sprites::runs"),
            ranks: storage("Sprites::ranks"),
            visible_slots: storage("Sprites::visible_slots"),
            draws: GrowingBuffer::new(device, "Sprites::draws", BufferUsages::INDIRECT),
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        let buffers = [&self.view, &self.runs, &self.ranks, &self.visible_slots, &self.draws];
        buffers.iter().map(|buffer| buffer.buffer().size()).sum()
    }

    /// Tells the GPU which quads the view may show, and in what order.
    pub fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        mut record: ViewRecord,
        list: &DrawList,
        placements: &[Placement],
    ) -> Result<(), TooLarge> {
        let (mut runs, mut batch_ends) = (Vec::with_capacity(list.stretches.len()), Vec::new());
        let mut count = 0u64;
        for batch in list.batches() {
            for stretch in &list.stretches[runs.len()..batch.end] {
                let placed = placements[stretch.source as usize];
                let (order_address, len) = match placed.order_address {
                    NO_ORDER => (NO_ORDER, placed.marker_parts),
                    address => (address + stretch.start, stretch.end - stretch.start),
                };
                runs.push(Run {
                    first_candidate: count as u32,
                    order_address,
                    base_slot: placed.base_slot,
                });
                count += u64::from(len);
            }
            batch_ends.push(count as u32);
        }
        (record.run_count, record.batch_count) = (runs.len() as u32, batch_ends.len() as u32);
        let bounds = std::iter::once(0).chain(batch_ends);
        runs.extend(bounds.map(|first_candidate| Run {
            first_candidate,
            order_address: NO_ORDER,
            base_slot: 0,
        }));

        self.ranks.fit(recorder, 4 * (count + 1))?;
        self.visible_slots.fit(recorder, 4 * count)?;
        self.draws.fit(recorder, u64::from(record.batch_count) * size_of::<Draw>() as u64)?;
        self.runs.fit(recorder, size_of_val(&*runs) as u64)?;
        self.candidate_count = count as usize;
        record.candidate_count = count as u32;
        recorder.upload(self.view.buffer(), 0, bytemuck::bytes_of(&record));
        if runs != self.uploaded_runs {
            recorder.upload(self.runs.buffer(), 0, bytemuck::cast_slice(&runs));
            self.uploaded_runs = runs;
        }
        Ok(())
    }

    pub fn cull(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::ComputePass<'_>,
        shared: &Shared,
        view: &SpriteView,
    ) {
        let Passes { mark, sum, compact, draw } = &mut self.passes;
        let anchors = view.anchors.as_ref().map_or((&shared.no_anchors).into(), |buffer| {
            Resource::Range(
                buffer,
                0,
                (buffer.size() & !3).min(max_binding_bytes(&device.limits())),
            )
        });
        let quads = shared.pool.buffer();
        let resources = Resources::default()
            .with(Binding::View, &self.view)
            .with(Binding::Quads, quads)
            .with(Binding::Extensions, quads)
            .with(Binding::Orders, quads)
            .with(Binding::Images, &shared.pages.images)
            .with(Binding::Anchors, anchors)
            .with(
                Binding::GroundHeights,
                view.ground.as_ref().map_or(&shared.no_ground, |it| &it.texture),
            )
            .with(Binding::Runs, &self.runs)
            .with(Binding::Ranks, &self.ranks)
            .with(Binding::Counters, &shared.counters)
            .with(Binding::VisibleSlots, &self.visible_slots)
            .with(Binding::Draws, &self.draws)
            .with(Binding::Pages, &shared.pages.view)
            .with(Binding::SpriteSampler, &shared.programs.sampler);

        mark.set(device, pass, &resources);
        dispatch_groups(pass, self.candidate_count.div_ceil(GROUP_SIZE));
        sum.run(device, pass, self.ranks.buffer(), self.candidate_count + 1);
        compact.set(device, pass, &resources);
        dispatch_groups(pass, self.candidate_count.max(self.looks.len()).div_ceil(GROUP_SIZE));
        draw.bind(device, &resources);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, indices: &wgpu::Buffer) {
        if self.looks.is_empty() {
            return;
        }
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.set_bind_group(0, self.passes.draw.bound(), &[]);
        for (index, look) in self.looks.iter().enumerate() {
            pass.set_pipeline(&look.pipeline);
            pass.set_bind_group(1, &look.texture, &[]);
            if let Some(own) = &look.own {
                pass.set_bind_group(2, own, &[]);
            }
            pass.draw_indexed_indirect(self.draws.buffer(), (index * size_of::<Draw>()) as u64);
        }
    }
}
