//! A frame's cameras and shadow cascades, with the buffers, targets and bindings of each.

mod cameras;
mod cascades;
mod costs;
mod drawing;
mod jitter;
mod light_bindings;
mod lists;
mod occluders;
mod raster_targets;
mod shadow_maps;

use throng_gpu::internal::{Recorder, pixel_count};
use throng_gpu::{DepthMode, ViewId};

use crate::abi::{self, NONE};
use crate::api::{GpuMemory, Raster, RenderError, Result, Show, Target};
use crate::context::Context;
use crate::resident::Resident;
pub(crate) use cameras::{Camera, Lightings, check_views};
pub(crate) use costs::Costs;
pub(crate) use drawing::Drawing;
use light_bindings::LightBindings;
pub(crate) use lists::{ViewLists, counter_words};
pub(crate) use occluders::HostDepth;
pub(crate) use raster_targets::RasterTargets;
pub use shadow_maps::ShadowCascade;
use shadow_maps::ShadowMaps;

/// A pixel's 32-bit id holds a job and a triangle.
const JOB_LIMIT: u32 = 1 << (32 - abi::JOB_TRIANGLE_BITS);

pub(crate) struct FrameSettings {
    pub show: Show,
    pub raster: Raster,
    pub costs: Costs,
}

pub(crate) struct Views {
    /// Those that can be drawn.
    pub cameras: Vec<Camera>,
    /// The cameras', and then their cascades'.
    pub records: Vec<abi::View>,
    pub lists: ViewLists,
    /// Of the units that occlude, by camera.
    pub occluder_lists: Option<ViewLists>,
    pub targets: RasterTargets,
    pub shadow_maps: ShadowMaps,
    /// How the passes into the shadow maps start.
    pub shadow_load: wgpu::LoadOp<f32>,
    pub job_limit: u32,
    lights: LightBindings,
    /// The crowd's epoch and the views of the last frame, which `lists` has the states of.
    remembered: (u64, Vec<ViewId>),
}

impl Views {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            cameras: Vec::new(),
            records: Vec::new(),
            lists: ViewLists::new(device),
            occluder_lists: None,
            targets: RasterTargets::new(device),
            shadow_maps: ShadowMaps::default(),
            shadow_load: wgpu::LoadOp::Load,
            job_limit: JOB_LIMIT,
            lights: LightBindings::new(device),
            remembered: Default::default(),
        }
    }

    pub fn gpu_memory(&self) -> GpuMemory {
        GpuMemory {
            unit_bytes: self.lists.gpu_bytes(),
            model_bytes: 0,
            target_bytes: self.targets.gpu_bytes()
                + self.shadow_maps.gpu_bytes()
                + self.occluder_lists.as_ref().map_or(0, ViewLists::gpu_bytes),
        }
    }

    /// No view can be drawn until the next [`Self::begin`].
    pub fn close(&mut self) {
        self.cameras.clear();
    }

    /// Makes room for the cameras, and uploads their uniforms.
    pub fn begin(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context,
        resident: &mut Resident,
        cameras: Vec<Camera>,
        settings: &FrameSettings,
    ) -> Result<()> {
        self.shadow_load = self.shadow_maps.begin(recorder.device, &cameras);
        self.records = self.view_records(context, resident, &cameras, settings)?;
        let frame = resident.begin_frame(recorder, context.options.motion_vectors)?;
        let frame = abi::Frame { job_limit: self.job_limit, ..frame };
        self.lists.begin(recorder, frame, &self.records)?;
        self.lists.bind_views(context, resident);
        self.begin_occluders(recorder, context, resident, &cameras)?;
        self.lights.update(recorder, context, settings.show, &cameras, &self.shadow_maps);
        self.targets.begin(recorder, &self.records, cameras.len())?;
        let ids = self.records.iter().map(|record| cameras[record.parent()].view.id());
        (self.remembered, self.cameras) = ((resident.crowd_epoch, ids.collect()), cameras);
        Ok(())
    }

    /// Each view that has a triangle budget, with that.
    pub fn budgets(&self) -> impl Iterator<Item = (usize, u32)> {
        let budgets = self.records.iter().map(|it| self.cameras[it.parent()].triangle_budget());
        budgets.enumerate().filter_map(|(index, budget)| Some((index, budget?)))
    }

    /// See [`ViewLists::copy_lod_limits`].
    pub fn copy_lod_limits(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        view: usize,
        source: (&wgpu::Buffer, u64),
    ) {
        let occluders = self.occluder_lists.iter().filter(|_| view < self.cameras.len());
        occluders.chain([&self.lists]).for_each(|it| it.copy_lod_limits(encoder, view, source));
    }

    pub fn cascades(&self) -> &[abi::View] {
        &self.records[self.cameras.len()..]
    }

    pub fn camera_index(&self, view: ViewId) -> Result<usize> {
        let index = self.cameras.iter().position(|camera| camera.view.id() == view);
        index.ok_or(RenderError::InvalidView { view, cause: "the last `prepare` did not ready it" })
    }

    pub fn lighting_bind_group(&self, view: ViewId) -> Result<&wgpu::BindGroup> {
        Ok(self.lights.bind_group(self.camera_index(view)?))
    }

    /// The view with this record, in a pass of depth alone.
    pub fn drawing<'a>(
        &'a self,
        context: &'a Context,
        resident: &'a Resident,
        index: usize,
    ) -> Drawing<'a> {
        let parent = self.records[index].parent();
        let (lighting, target) = match self.cameras.get(index) {
            Some(camera) => (self.lights.bind_group(parent), camera.target.own_depth_of_view()),
            None => (
                self.lights.bind_group_without_maps(parent),
                Target::own_depth(DepthMode::Standard),
            ),
        };
        let view = self.lists.view(index);
        Drawing { context, resident, view, lighting, target, only: None }
    }

    fn view_records(
        &self,
        context: &Context,
        resident: &Resident,
        cameras: &[Camera],
        settings: &FrameSettings,
    ) -> Result<Vec<abi::View>> {
        let mut records: Vec<abi::View> =
            cameras.iter().enumerate().map(|(index, camera)| camera.record(index)).collect();
        let occluded = records.iter_mut().zip(cameras).filter(|(_, it)| it.occluders.any());
        for (layer, (record, _)) in occluded.enumerate() {
            record.pyramid_layer = layer as u32;
        }
        for (index, camera) in cameras.iter().enumerate() {
            records.extend(camera.cascade_records(index)?);
        }

        let (remembered_epoch, remembered_ids) = &self.remembered;
        let limits = context.device().limits();
        for (index, record) in records.iter_mut().enumerate() {
            let (camera, is_cascade) = (&cameras[record.parent()], index >= cameras.len());
            let (parent, pixels) = (&camera.view, pixel_count(record.size_px));
            // The software rasteriser gives all samples of a pixel one colour.
            let is_multisampled = !is_cascade && camera.target.sample_count > 1;
            let is_ruled_out = is_multisampled && settings.raster != Raster::Compute;
            let costs = if is_ruled_out { Costs::NEVER } else { settings.costs };
            let computes = context.has_software_raster()
                && costs.could_pay(resident.triangle_bound(), pixels)
                && pixels <= RasterTargets::max_pixels(context.device())
                && (is_cascade || parent.settings().culling_camera.is_none());
            let remembered = *remembered_epoch == resident.crowd_epoch
                && remembered_ids.get(index) == Some(&parent.id())
                && self.lists.keeps_states(&limits, &resident.tables.frame, index);
            record.saving_ns = costs.packed_savings();
            record.flags |=
                abi::flags([(abi::VIEW_HAS_HISTORY, remembered), (abi::VIEW_COMPUTES, computes)]);
            record.compute_overhead =
                (costs.view_overhead_ns(pixels) / abi::SAVING_UNIT_NS as f32) as u32;
        }
        Ok(records)
    }

    /// Readies the lists of the units that are large enough to occlude.
    fn begin_occluders(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context,
        resident: &Resident,
        cameras: &[Camera],
    ) -> Result<()> {
        if cameras.iter().all(|camera| camera.occluders.unit_size_px.is_none()) {
            self.occluder_lists = None;
            return Ok(());
        }
        let lists = self.occluder_lists.get_or_insert_with(|| ViewLists::new(recorder.device));
        let record = |(view, Camera { occluders, .. }): (&abi::View, &Camera)| abi::View {
            layers: occluders.unit_size_px.map_or(0, |_| view.layers),
            min_size_px: occluders.unit_size_px.unwrap_or(0.0),
            pyramid_layer: NONE,
            // Nothing is shaded or composited.
            compute_overhead: 0,
            // They are drawn into a viewport of the renderer's own.
            depth_range: [0.0, 1.0],
            ..*view
        };
        let records = Vec::from_iter(std::iter::zip(&self.records, cameras).map(record));
        lists.begin(recorder, *self.lists.frame(), &records)?;
        // With the same history, an occluder gets the LOD that it is about to be drawn at.
        lists.copy_states(recorder.encoder, &self.lists);
        lists.bind_views(context, resident);
        Ok(())
    }
}
