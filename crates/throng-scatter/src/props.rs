//! Fields of a baked model, whose items become units that the renderer draws with the crowd's.

use std::sync::Arc;

use throng_crowd::{ClipId, Crowd, ModelId};
use throng_gpu::internal::Kind::{Read, Write};
use throng_gpu::internal::{Kernel, Resource, shader_module};
use throng_render::internal::{Guest, GuestSlots, looping_playback};

use crate::chunks::{Chunk, ChunkId, Grid};
use crate::error::{Result, require, require_share};
use crate::generate::Pool;
use crate::programs::array_buffer;
use crate::records::{GROUP_SIZE, MAX_CLIPS, Placing, Shown};
use crate::stats::Frame;

/// The model that a field shows: rocks, trees, spectators or a herd.
///
/// The renderer culls and draws them as it does units, with the model's material and shadows, and
/// counts them in its statistics. The crowd knows nothing of them: they have no handles or events.
#[derive(Clone, Debug, PartialEq)]
pub struct Props {
    model: ModelId,
    clips: Vec<ClipId>,
    speed: f32,
    colors_team_area: bool,
    slope_share: f32,
}

impl Props {
    /// Upright, in the rest pose, and tinted with each item's colour.
    pub fn new(model: ModelId) -> Self {
        Self { model, clips: Vec::new(), speed: 1.0, colors_team_area: false, slope_share: 0.0 }
    }

    /// Each loops one of these, of up to 16, from a phase of its own. Repeat one to favour it.
    #[must_use]
    pub fn clips(self, clips: impl IntoIterator<Item = ClipId>) -> Self {
        Self { clips: clips.into_iter().collect(), ..self }
    }

    /// Multiplies the clips' speed.
    #[must_use]
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Gives each item's colour to the model's team area, and tints nothing.
    #[must_use]
    pub fn team_colors(self, enabled: bool) -> Self {
        Self { colors_team_area: enabled, ..self }
    }

    /// At 0, the default, they stand upright; at 1, square to the ground.
    #[must_use]
    pub fn follow_slope(self, share: f32) -> Self {
        Self { slope_share: share, ..self }
    }

    pub(crate) fn check(&self, crowd: &Crowd) -> Result<()> {
        crowd.model(self.model)?;
        require(
            self.clips.len() <= MAX_CLIPS as usize,
            "the number of a field's clips",
            "at most 16",
        )?;
        for &clip in &self.clips {
            require(clip.model() == self.model, "a field's clips", "its own model's")?;
            crowd.clip_info(clip)?;
        }
        require(self.speed.abs() <= 1e3, "a field's speed", "within 1,000 of 0")?;
        require_share(self.slope_share, "the share of the slope that a model follows")
    }
}

pub(crate) struct Units {
    pub guest: Arc<Guest>,
    props: Props,
    kernel: Kernel,
    placing: wgpu::Buffer,
    changes: wgpu::Buffer,
    /// For each slot: the frame that made the chunk whose units it holds, or 0.
    placed: Vec<u64>,
    /// The renderer's slots, and the record, that they were placed with.
    placed_with: Option<(Arc<()>, Placing)>,
}

impl Units {
    pub fn new(device: &wgpu::Device, props: Props, grid: &Grid) -> Self {
        let module = shader_module(device, "scatter place", throng_shaders::SCATTER_PLACE);
        let entries =
            Vec::from_iter((0..).zip([Read, Read, Read, Read, Write, Write, Write, Write]));
        let unit_counts = array_buffer::<u32>(device, "Units::unit_counts", grid.pool_chunks);
        Self {
            guest: Arc::new(Guest {
                model: props.model,
                slot_count: grid.pool_items() as usize,
                unit_counts,
            }),
            props,
            kernel: Kernel::new(device, &module, "place_units", &entries),
            placing: array_buffer::<Placing>(device, "Units::placing", 1_u32),
            changes: array_buffer::<Shown>(device, "Units::changes", grid.pool_chunks),
            placed: vec![0; grid.pool_chunks as usize],
            placed_with: None,
        }
    }

    /// The rest pose counts as one.
    pub fn clip_count(&self) -> u32 {
        self.props.clips.len().max(1) as u32
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.guest.unit_counts.size() + self.placing.size() + self.changes.size()
    }

    /// Has every slot placed again.
    pub fn forget(&mut self) {
        self.placed_with = None;
    }

    /// Fills the slots of the chunks that have come into view, and empties those of the others.
    pub fn place(
        &mut self,
        frame: &mut Frame<'_>,
        (crowd, slots): (&Crowd, &GuestSlots),
        (grid, pool, layers): (&Grid, &Pool, u32),
        shown: &[(ChunkId, Chunk)],
    ) {
        let clip = |index: usize| self.props.clips.get(index).copied();
        let record = Placing {
            clips: std::array::from_fn(|index| {
                looping_playback(crowd, clip(index), self.props.speed)
            }),
            first_slot: slots.first_slot,
            capacity: grid.capacity,
            layers,
            colors_team_area: self.props.colors_team_area.into(),
            slope_share: self.props.slope_share,
            unused: [0; 3],
        };
        let is_current = self.placed_with.as_ref().is_some_and(|(layout, old)| {
            Arc::ptr_eq(layout, &slots.layout)
                && bytemuck::bytes_of(old) == bytemuck::bytes_of(&record)
        });
        self.placed_with = Some((Arc::clone(&slots.layout), record));

        let mut wanted: Vec<Option<(ChunkId, u64)>> = vec![None; self.placed.len()];
        for (id, chunk) in shown {
            wanted[chunk.slot.expect("a shown chunk has a slot") as usize] =
                Some((*id, chunk.made_frame));
        }
        // A slot's last placing had another stamp, unless it was a multiple of 2,047 frames ago.
        let stamp = (frame.number % 2047) as u32 + 1;
        let mut changes = Vec::new();
        for ((slot, wanted), placed) in (0..).zip(wanted).zip(&mut self.placed) {
            let made_frame = wanted.map_or(0, |(_, made_frame)| made_frame);
            if std::mem::replace(placed, made_frame) != made_frame || !is_current {
                let empty = Shown { slot, ..Shown::default() };
                changes
                    .push(wanted.map_or(empty, |(id, _)| Shown { stamp, ..grid.shown(id, slot) }));
            }
        }
        if changes.is_empty() {
            return self.kernel.release();
        }
        frame.recorder.upload(&self.placing, 0, bytemuck::bytes_of(&record));
        frame.recorder.upload(&self.changes, 0, bytemuck::cast_slice(&changes));
        let [transforms, playbacks, looks] = &slots.buffers;
        let resources = [
            &self.placing,
            &self.changes,
            &pool.headers,
            &pool.items,
            transforms,
            playbacks,
            looks,
            &self.guest.unit_counts,
        ]
        .map(Resource::Buffer);
        let groups = [grid.capacity.div_ceil(GROUP_SIZE), changes.len() as u32];
        frame.dispatch("scatter place", &mut self.kernel, &resources, groups);
    }
}
