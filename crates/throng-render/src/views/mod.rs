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
use throng_gpu::{DepthMode, View, ViewId};

use crate::abi::{self, NONE};
use crate::api::{GpuMemory, Lighting, RenderError, Result, Show, Target};
use crate::context::Context;
use crate::resident::Resident;
use cameras::{Camera, check_views};
pub(crate) use costs::Costs;
pub(crate) use drawing::Drawing;
use light_bindings::LightBindings;
pub(crate) use lists::{ViewLists, counter_words};
pub(crate) use occluders::{HostDepth, Occluders};
pub(crate) use raster_targets::RasterTargets;
pub use shadow_maps::ShadowCascade;
use shadow_maps::ShadowMaps;

/// A pixel's 32-bit id holds a job and a triangle.
const JOB_LIMIT: u32 = 1 << (32 - abi::JOB_TRIANGLE_BITS);

pub(crate) struct FrameSettings<'a> {
    pub lighting: Lighting,
    pub show: Show,
    /// For cameras, and for shadow cascades.
    pub costs: [Costs; 2],
    pub host_depths: &'a [HostDepth],
}

pub(crate) struct Views {
    /// Those that can be drawn.
    pub cameras: Vec<Camera>,
    /// By camera.
    pub occluders: Vec<Occluders>,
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
            occluders: Vec::new(),
            records: Vec::new(),
            lists: ViewLists::new(device),
            occluder_lists: None,
            targets: RasterTargets::new(device),
            shadow_maps: ShadowMaps::new(device),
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

    pub fn open_shadows(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context,
        lighting: &Lighting,
        views: &[View],
    ) -> Result<Vec<ShadowCascade>> {
        let limits = recorder.device.limits();
        let cameras = check_views(&limits, context.options.depth_mode, lighting, views)?;
        Ok(self.shadow_maps.open(recorder, &cameras))
    }

    /// Checks the views, makes room for them, and uploads their uniforms.
    pub fn begin(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context,
        resident: &mut Resident,
        views: &[View],
        settings: &FrameSettings<'_>,
    ) -> Result<()> {
        let (device, options) = (recorder.device, &context.options);
        let cameras = check_views(&device.limits(), options.depth_mode, &settings.lighting, views)?;
        self.shadow_load = self.shadow_maps.begin(device, &cameras)?;
        let occluders =
            |view: &View| Occluders::of(view, options.sample_count, settings.host_depths);
        self.occluders = views.iter().map(occluders).collect::<Result<_>>()?;
        self.records = self.view_records(context, resident, &cameras, &settings.costs)?;

        let frame = resident.begin_frame(recorder, options.motion_vectors)?;
        let frame = abi::Frame { job_limit: self.job_limit, ..frame };
        self.lists.begin(recorder, frame, &self.records)?;
        self.lists.bind_views(context, resident);
        self.begin_occluders(recorder, context, resident)?;
        let look = (&settings.lighting, settings.show);
        self.lights.update(recorder, context, look, &cameras, &self.shadow_maps.array);
        self.targets.begin(device, &self.records, cameras.len())?;
        let ids = self.records.iter().map(|record| views[record.parent as usize].id());
        (self.remembered, self.cameras) = ((resident.crowd_epoch, ids.collect()), cameras);
        Ok(())
    }

    pub fn has_unit_occluders(&self) -> bool {
        self.occluders.iter().any(|occluders| occluders.unit_size_px.is_some())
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
        let parent = self.records[index].parent as usize;
        let (lighting, depth_mode) = match self.cameras.get(index) {
            Some(camera) => (self.lights.bind_group(parent), camera.depth_mode),
            None => (self.lights.bind_group_without_maps(parent), DepthMode::Standard),
        };
        let (view, target) = (self.lists.view(index), Target::own_depth(depth_mode));
        Drawing { context, resident, view, lighting, target, only: None }
    }

    fn view_records(
        &self,
        context: &Context,
        resident: &Resident,
        cameras: &[Camera],
        costs: &[Costs; 2],
    ) -> Result<Vec<abi::View>> {
        let mut records: Vec<abi::View> =
            cameras.iter().enumerate().map(|(index, camera)| camera.record(index)).collect();
        let occluded = records.iter_mut().zip(&self.occluders).filter(|(_, it)| it.any());
        for (layer, (record, _)) in occluded.enumerate() {
            record.pyramid_layer = layer as u32;
        }
        for (index, camera) in cameras.iter().enumerate() {
            records.extend(camera.cascade_records(index)?);
        }

        // Each view's states follow the last one's, so all but the first move when the crowd grows.
        let states_stayed = self.lists.frame.slot_capacity == resident.tables.frame.slot_capacity;
        let (remembered_epoch, remembered_ids) = &self.remembered;
        for (index, record) in records.iter_mut().enumerate() {
            let (parent, is_cascade) =
                (&cameras[record.parent as usize].view, index >= cameras.len());
            let (costs, pixels) = (&costs[usize::from(is_cascade)], pixel_count(record.size_px));
            let computes = context.has_software_raster()
                && costs.could_pay(resident.triangle_bound(), pixels)
                && pixels <= RasterTargets::max_pixels(context.device())
                && (is_cascade || parent.settings().culling_camera.is_none());
            let remembered = *remembered_epoch == resident.crowd_epoch
                && remembered_ids.get(index) == Some(&parent.id())
                && (index == 0 || states_stayed);
            (record.index, record.saving_ns) = (index as u32, costs.packed_savings());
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
    ) -> Result<()> {
        if !self.has_unit_occluders() {
            return Ok(());
        }
        let lists = self.occluder_lists.get_or_insert_with(|| ViewLists::new(recorder.device));
        let record = |(view, occluders): (&abi::View, &Occluders)| abi::View {
            layers: occluders.unit_size_px.map_or(0, |_| view.layers),
            min_size_px: occluders.unit_size_px.unwrap_or(0.0),
            pyramid_layer: NONE,
            // Nothing is shaded or composited.
            compute_overhead: 0,
            ..*view
        };
        let records = Vec::from_iter(std::iter::zip(&self.records, &self.occluders).map(record));
        lists.begin(recorder, self.lists.frame, &records)?;
        // With the same history, an occluder gets the LOD that it is about to be drawn at.
        lists.copy_states(recorder.encoder, &self.lists);
        lists.bind_views(context, resident);
        Ok(())
    }
}
