//! What stays on the GPU from frame to frame: one crowd's models, instances and poses.

mod anchors;
mod blends;
mod external;
mod extras;
mod frozen;
mod instance_writer;
mod instances;
mod lights;
mod models;
mod poses;
mod tables;
mod ticks;
mod visits;
mod waiting;

use std::collections::HashSet;
use std::sync::Arc;

use throng_crowd::Crowd;
use throng_crowd::sync::{Cursor, used_slots};
use throng_gpu::internal::{Binding, Recorder, Resources, TooLarge};

use crate::abi::{self, MATRIX_PAIRS, VertexFeatures, split};
use crate::api::{GpuMemory, Result};
use crate::context::Context;
use crate::material::{Assignment, Material};
use anchors::Anchors;
use blends::Blends;
use external::ExternalPools;
pub use external::{ExternalPool, ExternalSlots};
use frozen::Frozen;
pub use instance_writer::{ExternalStyle, InstanceWriter};
use instances::Instances;
pub use instances::max_slots;
pub(crate) use lights::{Lights, max_lights, range_key};
use models::Models;
use poses::{Poses, Room, max_posed_slots};
use tables::Tables;
use visits::Visits;
use waiting::Waiting;

const DEFAULT_POSE_BUDGET_BYTES: u64 = 32 << 20;
const MATRIX_BYTES: u64 = 8 * MATRIX_PAIRS as u64;

/// What a crowd needs of the shaders. They are faster without each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Needs {
    /// Some model has an alpha mask.
    pub cutouts: bool,
    /// Some unit is not opaque.
    pub translucent: bool,
    pub vertex_features: VertexFeatures,
}

impl Needs {
    /// Every combination, with no more vertex features than these.
    pub fn all(most: VertexFeatures) -> HashSet<Self> {
        let from_bits = |bits: u8| Self {
            cutouts: bits & 1 != 0,
            translucent: bits & 2 != 0,
            vertex_features: VertexFeatures {
                wide_weights: most.wide_weights && bits & 4 != 0,
                morphs: most.morphs && bits & 8 != 0,
                variety: most.variety && bits & 16 != 0,
            },
        };
        (0..32).map(from_bits).collect()
    }
}

/// Most slots that a device can draw with all that the options ask for.
pub(crate) fn max_units(context: &Context) -> u64 {
    let limits = context.device().limits();
    max_slots(&limits).min(max_posed_slots(&limits, context.options.motion_vectors))
}

pub(crate) fn check_size(limits: &wgpu::Limits, crowd: &Crowd) -> Result<()> {
    let what = "the crowd's capacity, in units,";
    Ok(TooLarge::check(what, used_slots(crowd) as u64, max_slots(limits))?)
}

pub(crate) struct Resident {
    pub models: Models,
    pub tables: Tables,
    pub instances: Instances,
    pub blends: Blends,
    pub anchors: Anchors,
    pub external: ExternalPools,
    pub assignment: Assignment,
    pub pose_budget_bytes: u64,
    /// How far through its last step an interpolated crowd is drawn.
    pub tick_share: f32,
    /// Changes when the slots come to hold another crowd's units.
    pub crowd_epoch: u64,
    /// Of the last frame.
    pub room: Room,
    frozen: Frozen,
    poses: Poses,
    visits: Visits,
    waiting: Waiting,
    cursor: Cursor,
    tick: u64,
    unit_count: usize,
}

impl Resident {
    pub fn new(context: &Context, builtin: &Material) -> Self {
        let (device, compiler) = (context.device(), &context.compiler);
        Self {
            models: Models::new(device),
            tables: Tables::new(builtin),
            instances: Instances::new(compiler),
            blends: Blends::new(compiler),
            anchors: Anchors::new(compiler),
            external: ExternalPools::default(),
            assignment: Assignment::default(),
            pose_budget_bytes: DEFAULT_POSE_BUDGET_BYTES,
            tick_share: 1.0,
            crowd_epoch: 0,
            room: Room::default(),
            frozen: Frozen::new(compiler),
            poses: Poses::new(device),
            visits: Visits::new(compiler),
            waiting: Waiting::default(),
            cursor: Cursor::default(),
            tick: 0,
            unit_count: 0,
        }
    }

    /// Has the next upload send everything.
    pub fn forget(&mut self) {
        self.cursor = Cursor::default();
        self.models.forget();
        self.blends.forget();
    }

    /// Uploads the crowd's changes.
    pub fn upload(&mut self, recorder: &mut Recorder<'_>, crowd: &Crowd) -> Result<()> {
        let limits = recorder.device.limits();
        check_size(&limits, crowd)?;
        let update = self.cursor.read(crowd);
        self.crowd_epoch += u64::from(update.is_first());
        (self.tick, self.unit_count) = (update.tick(), crowd.len());
        let mut upload = || {
            let changes = (crowd, &update);
            self.instances.resize(crowd, &update, &limits);
            self.external.update(recorder, changes, &mut self.tables, &mut self.instances)?;
            self.visits.update(recorder, &update, (crowd.len(), used_slots(crowd)))?;
            self.tables.set_listed_visits(&self.visits.models);
            self.tables.update(recorder, &mut self.models, changes, &mut self.assignment)?;
            let shown_or_hidden = self.waiting.follow(self.models.loading(), &update);
            self.instances.update(recorder, &update, (&self.waiting, shown_or_hidden))?;
            self.instances.trim(recorder, self.instances.crowd_slots.max(self.external.end_slot()));
            self.blends.update(recorder, &update)?;
            self.frozen.update(recorder, &update, &mut self.poses)?;
            self.anchors.update(recorder, crowd, &update)
        };
        upload().inspect_err(|_| {
            self.cursor = Cursor::default();
            self.blends.forget();
        })
    }

    /// Finds room for a frame's poses, and gives all of its record that does not depend on views.
    pub fn begin_frame(
        &mut self,
        recorder: &mut Recorder<'_>,
        tracks_motion: bool,
    ) -> Result<abi::Frame> {
        let (blends, links) = (self.blends.count() as u64, self.instances.link_count as u64);
        let matrices = self.blends.wanted_matrices().min(self.pose_budget_bytes / MATRIX_BYTES);
        let slots = self.tables.frame.slot_capacity.into();
        let controls = self.instances.morph_controls();
        self.room = Room { tracks_motion, has_controls: controls.is_some(), blends, matrices }
            .fitted(
                &recorder.device.limits(),
                [self.poses.kept_pairs, slots, links + self.frozen.count() as u64],
            )?;
        let extras = self.instances.extras.sections;
        let ticks = self.instances.ticks.as_ref();
        let (tick, latest_share) = ticks.map_or((self.tick, 1.0), |it| it.moment(self.tick_share));
        let mut frame = abi::Frame {
            dress_slots: extras.dresses as u32,
            user_data_slots: extras.user_data as u32,
            tick: split(tick),
            latest_share,
            interpolated_slots: ticks.map_or(0, |_| self.instances.crowd_slots as u32),
            frozen_count: self.frozen.count() as u32,
            blend_count: self.room.blends as u32,
            link_count: links as u32,
            ..self.tables.frame
        };
        self.poses.begin(recorder, &mut frame, self.room, self.models.epoch)?;
        if let Some(controls) = controls {
            self.poses.fill_controls(recorder, &frame, controls);
        }
        Ok(frame)
    }

    /// The blended units that the last frame had no room for.
    pub fn blend_overflow(&self) -> usize {
        let with_records = self.room.blends as usize;
        self.blends.count() - with_records + self.blends.waiting_count(with_records)
    }

    pub fn resources(&self) -> Resources<'_> {
        (self.models.resources())
            .and(&self.instances.resources())
            .and(&self.blends.resources())
            .and(&self.frozen.resources())
            .and(&self.visits.resources())
            .and(&self.anchors.resources())
            .with(Binding::Poses, &self.poses.buffer)
    }

    pub fn builtin_material(&self) -> &Material {
        &self.tables.materials[0]
    }

    pub fn needs(&self) -> Needs {
        Needs {
            cutouts: self.models.has_cutouts,
            translucent: self.instances.any_translucent,
            vertex_features: self.models.vertex_features,
        }
    }

    /// Whether any pose is more than a moment of one clip.
    pub fn mixes_poses(&self) -> bool {
        self.blends.count() + self.instances.link_count + self.frozen.count() > 0
    }

    pub fn transform_buffer(&self) -> &wgpu::Buffer {
        let ticks = self.instances.ticks.as_ref();
        ticks.map_or(&self.instances.transforms, |ticks| &ticks.latest).records().buffer()
    }

    pub fn anchor_buffer(&self) -> &wgpu::Buffer {
        self.anchors.placed.buffer()
    }

    /// Of a pool that the last upload laid out.
    pub fn external_slots(&self, pool: &Arc<ExternalPool>) -> Option<ExternalSlots> {
        self.external.slots_of(pool, &self.instances)
    }

    /// Most triangles that a view could have to draw.
    pub fn triangle_bound(&self) -> u64 {
        (self.unit_count + self.external.slot_count()) as u64 * self.models.most_triangles as u64
    }

    pub fn gpu_memory(&self) -> GpuMemory {
        GpuMemory {
            unit_bytes: self.instances.gpu_bytes()
                + self.blends.unit_bytes()
                + self.frozen.gpu_bytes()
                + self.visits.gpu_bytes()
                + self.anchors.gpu_bytes()
                + self.poses.buffer.buffer().size(),
            model_bytes: self.models.gpu_bytes() + self.blends.model_bytes(),
            target_bytes: 0,
        }
    }
}
