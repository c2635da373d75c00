//! A frame's cameras and shadow cascades, with the buffers, targets and bindings of each.

mod cameras;
mod cascades;
mod costs;
mod drawing;
mod jitter;
mod light_bindings;
mod light_data;
mod lists;
mod occluders;
mod raster_targets;
mod resolved;
mod shadow_maps;

use throng_gpu::internal::{Recorder, pixel_count};
use throng_gpu::{DepthMode, ViewId};

use crate::abi::{self, NONE};
use crate::api::{GpuMemory, RenderError, Result, Sampling, Show, Target};
use crate::context::Context;
use crate::resident::Resident;
pub(crate) use cameras::{Camera, Lightings, check_views};
pub(crate) use costs::{Costs, Work};
pub(crate) use drawing::Drawing;
use light_bindings::LightBindings;
pub(crate) use light_data::{ENTRIES_PER_LIGHT, LightData, LightLayout};
pub(crate) use lists::{ViewLists, counter_words};
pub(crate) use occluders::HostDepth;
use raster_targets::holds_depth;
pub(crate) use raster_targets::{RasterTargets, bands};
pub use shadow_maps::ShadowCascade;
use shadow_maps::ShadowMaps;

/// A pixel's 32-bit id holds a job and a triangle.
const JOB_LIMIT: u32 = 1 << (32 - abi::JOB_TRIANGLE_BITS);

pub(crate) struct FrameSettings<'a> {
    pub show: Show,
    /// Of a kind of view, or with none of a supersampled one.
    pub costs: &'a dyn Fn(Option<Work>) -> Costs,
    /// What compute would have saved the view with this index a few frames ago.
    pub last_saving_ns: &'a dyn Fn(usize) -> f32,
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
    pub light_data: LightData,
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
            light_data: LightData::new(device),
            job_limit: JOB_LIMIT,
            lights: LightBindings::new(device),
            remembered: Default::default(),
        }
    }

    pub fn gpu_memory(&self) -> GpuMemory {
        GpuMemory {
            unit_bytes: self.lists.gpu_bytes() + self.light_data.gpu_bytes(),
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
        settings: &FrameSettings<'_>,
    ) -> Result<()> {
        self.records = self.view_records(context, resident, &cameras, settings)?;
        self.shadow_maps.begin(recorder.device, &cameras, &self.records[cameras.len()..]);
        let frame = resident.begin_frame(recorder, context.options.motion_vectors)?;
        let frame = abi::Frame { job_limit: self.job_limit, ..frame };
        self.lists.begin(recorder, frame, &self.records)?;
        self.lists.bind_views(context, resident);
        self.begin_occluders(recorder, context, resident, &cameras)?;
        self.lights.update(
            recorder,
            context,
            settings.show,
            &cameras,
            (&self.shadow_maps, &self.light_data),
        );
        self.targets.begin(recorder, &self.records, &cameras)?;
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

    /// Tells each camera's lighting which maps hold its shadows, once those are drawn.
    pub fn publish_shadows(&self, encoder: &mut wgpu::CommandEncoder) {
        let cameras = self.cameras.iter().enumerate();
        let places =
            cameras.flat_map(|(index, it)| (0..it.cascades.len()).map(move |own| (index, own)));
        for (index, place) in (self.cameras.len()..).zip(places) {
            let view = self.lists.view(index);
            let source = (view.arguments, view.offset(abi::SHADOW_SOURCE));
            self.lights.copy_shadow_source(encoder, place, source);
        }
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
        let (view, record) = (self.lists.view(index), &self.records[index]);
        let sampling = self.cameras.get(index).map_or(Sampling::SINGLE, |camera| camera.sampling);
        Drawing { context, resident, view, lighting, target, record, sampling, only: None }
    }

    fn view_records(
        &self,
        context: &Context,
        resident: &Resident,
        cameras: &[Camera],
        settings: &FrameSettings<'_>,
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
            let costs =
                (settings.costs)(if is_cascade { Some(Work::Shadow) } else { camera.work() });
            let can_compute = if is_cascade {
                holds_depth(context.device(), record.size_px, 1)
            } else {
                parent.settings().culling_camera.is_none()
                    && !bands(context.device(), record).is_empty()
            };
            let could_pay = can_compute
                && !camera.is_empty
                && costs.could_pay(resident.triangle_bound(), pixels);
            record.compute_overhead =
                (costs.view_overhead_ns(pixels) / abi::SAVING_UNIT_NS as f32) as u32;
            let computes =
                could_pay && costs.readies_compute(pixels, || (settings.last_saving_ns)(index));
            let remembered = *remembered_epoch == resident.crowd_epoch
                && remembered_ids.get(index) == Some(&parent.id())
                && self.lists.keeps_states(&limits, &resident.tables.frame, index);
            record.saving_ns = costs.packed_savings();
            record.flags |= abi::flags([
                (abi::VIEW_HAS_HISTORY, remembered),
                (abi::VIEW_WEIGHS_COMPUTE, could_pay),
                (abi::VIEW_COMPUTES, computes),
                (abi::VIEW_HAS_HOST_CASTERS, is_cascade && self.shadow_maps.is_open()),
            ]);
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
