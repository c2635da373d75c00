//! Fields of a baked model, whose items become units that the renderer draws with the crowd's.

use std::sync::Arc;

use throng_crowd::{ClipId, Crowd, ModelId};
use throng_gpu::internal::{Binding, Compiler, Kernel, Recorder};
use throng_render::internal::{ExternalPool, ExternalSlots, ExternalStyle, InstanceWriter};

use crate::chunks::{Chunk, ChunkId, Grid};
use crate::error::{Result, require, require_share};
use crate::generate::Pool;
use crate::programs::{array_buffer, uniform_buffer};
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
    is_dressed: bool,
    slope_share: f32,
}

impl Props {
    /// Upright, in the rest pose, and tinted with each item's colour.
    pub fn new(model: ModelId) -> Self {
        Self {
            model,
            clips: Vec::new(),
            speed: 1.0,
            colors_team_area: false,
            is_dressed: false,
            slope_share: 0.0,
        }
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

    /// Dresses each at random, as [`Crowd::dress`] does a unit, in one of 256 ways.
    #[must_use]
    pub fn dressed(self, enabled: bool) -> Self {
        Self { is_dressed: enabled, ..self }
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
    pub external: Arc<ExternalPool>,
    props: Props,
    kernel: Kernel,
    placing: wgpu::Buffer,
    changes: wgpu::Buffer,
    /// For each slot: the frame that made the chunk whose units it holds, or 0.
    placed: Vec<u64>,
    writer: InstanceWriter,
    /// Where the last upload found its slots, and whether all of them must be written again.
    slots: Option<(ExternalSlots, bool)>,
}

impl Units {
    pub fn new(compiler: &Compiler, props: Props, grid: &Grid) -> Self {
        let device = compiler.device();
        let unit_counts = array_buffer::<u32>(device, "Units::unit_counts", grid.pool_chunks);
        Self {
            external: Arc::new(ExternalPool {
                model: props.model,
                is_dressed: props.is_dressed,
                slot_count: grid.pool_items() as usize,
                unit_counts,
            }),
            props,
            kernel: Kernel::new(compiler, &throng_shaders::SCATTER_PLACE),
            placing: uniform_buffer::<Placing>(device, "Units::placing"),
            changes: array_buffer::<Shown>(device, "Units::changes", grid.pool_chunks),
            placed: vec![0; grid.pool_chunks as usize],
            writer: InstanceWriter::new(device),
            slots: None,
        }
    }

    /// The rest pose counts as one.
    pub fn clip_count(&self) -> u32 {
        self.props.clips.len().max(1) as u32
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.external.unit_counts.size()
            + self.writer.gpu_bytes()
            + self.placing.size()
            + self.changes.size()
    }

    /// Has every slot placed again.
    pub fn forget(&mut self) {
        self.writer.forget();
        self.slots = None;
    }

    /// Takes what it needs of the crowd.
    pub fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        crowd: &Crowd,
        slots: ExternalSlots,
        layers: u32,
    ) {
        let Props { model, ref clips, speed, colors_team_area, is_dressed, .. } = self.props;
        let style = ExternalStyle {
            clips,
            speed,
            layers,
            colors_team_area,
            dressed: is_dressed.then_some(model),
        };
        let was_stale = self.slots.as_ref().is_some_and(|&(_, is_stale)| is_stale);
        let is_stale = self.writer.begin(recorder, crowd, &slots, &style) || was_stale;
        self.slots = Some((slots, is_stale));
    }

    /// Fills the slots of the chunks that have come into view, and empties those of the others.
    pub fn place(
        &mut self,
        frame: &mut Frame<'_>,
        (grid, pool): (&Grid, &Pool),
        shown: &[(ChunkId, Chunk)],
    ) {
        let Some((slots, is_stale)) = &mut self.slots else { return };
        let (is_stale, slope_share) = (std::mem::take(is_stale), self.props.slope_share);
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
            if std::mem::replace(placed, made_frame) != made_frame || is_stale {
                let empty = Shown { slot, ..Shown::default() };
                changes
                    .push(wanted.map_or(empty, |(id, _)| Shown { stamp, ..grid.shown(id, slot) }));
            }
        }
        if changes.is_empty() {
            return self.kernel.release();
        }
        let record = Placing { capacity: grid.capacity, slope_share, unused: [0; 2] };
        frame.recorder.upload(&self.placing, 0, bytemuck::bytes_of(&record));
        frame.recorder.upload(&self.changes, 0, bytemuck::cast_slice(&changes));
        let resources = (self.writer.resources(slots))
            .with(Binding::Placing, &self.placing)
            .with(Binding::Chunks, &self.changes)
            .with(Binding::Headers, &pool.headers)
            .with(Binding::Pool, &pool.items)
            .with(Binding::UnitCounts, &self.external.unit_counts);
        let groups = [grid.capacity.div_ceil(GROUP_SIZE), changes.len() as u32];
        frame.dispatch("scatter place", &mut self.kernel, &resources, groups);
    }
}
