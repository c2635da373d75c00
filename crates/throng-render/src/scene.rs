//! One crowd on the GPU, and the passes of a frame in their order.

use throng_crowd::Crowd;
use throng_crowd::sync::Cursor;
use throng_gpu::internal::{Recorder, Resource, TooLarge, max_binding_bytes};
use throng_gpu::{DepthMode, View, ViewId};

use crate::culling::{Culling, GpuCrowd};
use crate::directory::Directory;
use crate::error::{RenderError, Result};
use crate::occlusion::{HostDepth, OccludedFrame, Occluders, Occlusion, create_pyramids};
use crate::programs::Programs;
use crate::raster::{ComputeRaster, Costs, pixel_count};
use crate::records::{self, MAX_VIEWS, NONE, PAGE_SLOTS};
use crate::store::Store;
use crate::units::{Units, split};
use crate::{GpuMemory, Lighting};

/// A pixel's 32-bit id holds a job and a triangle.
const JOB_LIMIT: u32 = 1 << (32 - records::JOB_TRIANGLE_BITS);

pub(crate) struct FrameSettings<'a> {
    pub lighting: Lighting,
    pub costs: Costs,
    pub host_depths: &'a [HostDepth],
}

pub(crate) struct Scene {
    pub crowd: GpuCrowd,
    pub culling: Culling,
    /// The views that can be drawn.
    pub view_ids: Vec<ViewId>,
    pub unit_count: usize,
    pub job_limit: u32,
    cursor: Cursor,
    tick: u64,
    /// The views of the last frame, which `culling` has the states of.
    remembered_ids: Vec<ViewId>,
    compute: Option<ComputeRaster>,
    occlusion: Option<Occlusion>,
    no_pyramids: wgpu::TextureView,
}

/// Most slots whose transforms, the widest of their streams, a device can bind.
pub(crate) fn max_slots(limits: &wgpu::Limits) -> u64 {
    let slots = max_binding_bytes(limits) / size_of::<records::ThrongTransform>() as u64;
    slots - slots % u64::from(PAGE_SLOTS)
}

impl Scene {
    pub fn new(device: &wgpu::Device, programs: &Programs) -> Self {
        Self {
            crowd: GpuCrowd {
                store: Store::new(device, programs.compute.is_some()),
                directory: Directory::new(device),
                units: Units::new(device, programs),
            },
            culling: Culling::new(device, programs),
            view_ids: Vec::new(),
            unit_count: 0,
            job_limit: JOB_LIMIT,
            cursor: Cursor::default(),
            tick: 0,
            remembered_ids: Vec::new(),
            compute: programs.compute.as_ref().map(|programs| ComputeRaster::new(device, programs)),
            occlusion: None,
            no_pyramids: create_pyramids(device, 0),
        }
    }

    pub fn gpu_memory(&self) -> GpuMemory {
        GpuMemory {
            unit_bytes: self.crowd.units.gpu_bytes() + self.culling.gpu_bytes(),
            model_bytes: self.crowd.store.pools.capacity.bytes()
                + self.crowd.directory.tables.buffer().size(),
            target_bytes: self.compute.as_ref().map_or(0, ComputeRaster::gpu_bytes)
                + self.occlusion.as_ref().map_or(0, Occlusion::gpu_bytes),
        }
    }

    /// Has the next upload send everything.
    pub fn forget(&mut self) {
        self.cursor = Cursor::default();
        self.view_ids.clear();
    }

    /// Uploads the crowd's changes. No view can be drawn until the next [`Self::prepare`].
    pub fn upload(&mut self, recorder: &mut Recorder<'_>, crowd: &Crowd) -> Result<()> {
        self.view_ids.clear();
        TooLarge::check(
            "the crowd's capacity, in units,",
            crowd.capacity() as u64,
            max_slots(&recorder.device.limits()),
        )?;
        let update = self.cursor.read(crowd);
        if update.is_first() {
            self.remembered_ids.clear();
        }
        (self.tick, self.unit_count) = (update.tick(), crowd.len());
        let GpuCrowd { store, directory, units } = &mut self.crowd;
        directory
            .update(recorder, store, &update)
            .and_then(|()| units.update(recorder, &update))
            .inspect_err(|_| self.forget())
    }

    /// Most triangles that a view could have to draw.
    pub fn triangle_bound(&self) -> u64 {
        self.unit_count as u64 * self.crowd.store.most_triangles as u64
    }

    /// Records everything that comes before the host's pass.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        programs: &Programs,
        views: &[View],
        settings: &FrameSettings<'_>,
    ) -> Result<()> {
        let device = recorder.device;
        TooLarge::check("one frame, in views,", views.len() as u64, MAX_VIEWS.into())?;
        let occluders: Vec<Occluders<'_>> =
            views.iter().map(|view| occluders(view, programs, settings)).collect();
        let frame = self.frame_record(settings);
        let records = self.view_records(device, programs, views, &occluders, &settings.costs)?;
        self.culling.begin(recorder, frame, &records)?;
        if let Some((compute, programs)) = self.compute.as_mut().zip(programs.compute.as_ref()) {
            compute.begin(
                device,
                programs,
                records
                    .iter()
                    .map(|view| (view.flags & records::VIEW_COMPUTES != 0).then_some(view.size_px)),
            )?;
        }

        let GpuCrowd { store, directory, units } = &mut self.crowd;
        units.blend(
            recorder,
            [
                self.culling.frame_uniform(),
                (&directory.tables).into(),
                Resource::Texture(&store.pools.bones),
            ],
        );
        if occluders.iter().any(Occluders::any) {
            let frame = OccludedFrame {
                programs,
                crowd: &self.crowd,
                culling: &self.culling,
                views: &records,
                occluders: &occluders,
            };
            self.occlusion.get_or_insert_with(|| Occlusion::new(device)).build(
                recorder,
                &frame,
                self.compute.as_mut(),
            )?;
        }
        let pyramids =
            self.occlusion.as_ref().map_or(&self.no_pyramids, |occlusion| &occlusion.pyramids);
        self.culling.run(recorder, "cull", &self.crowd, pyramids);
        self.culling.bind_views(device, programs, &self.crowd);
        if let Some((compute, programs)) = self.compute.as_mut().zip(programs.compute.as_ref()) {
            for index in 0..views.len() {
                compute.render(recorder, programs, &self.crowd, index, self.culling.view(index));
            }
        }
        self.view_ids.extend(views.iter().map(View::id));
        self.remembered_ids.clone_from(&self.view_ids);
        Ok(())
    }

    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        programs: &Programs,
        view: ViewId,
    ) -> Result<()> {
        let index = self.view_ids.iter().position(|&id| id == view);
        let index = index.ok_or(RenderError::InvalidView {
            view,
            cause: "the last `prepare` did not ready it",
        })?;
        let culled = self.culling.view(index);
        pass.push_debug_group("throng");
        programs.hardware.draw(pass, &self.crowd, culled);
        if let Some((compute, programs)) = self.compute.as_ref().zip(programs.compute.as_ref()) {
            compute.join(pass, programs, index, culled);
        }
        pass.pop_debug_group();
        Ok(())
    }

    fn frame_record(&self, settings: &FrameSettings<'_>) -> records::Frame {
        records::Frame {
            to_sun: settings.lighting.to_sun.into(),
            sun_color: settings.lighting.sun_color.into(),
            ambient_color: settings.lighting.ambient_color.into(),
            saving_ns: settings.costs.saving_ns,
            tick: split(self.tick),
            fade_count: self.crowd.units.fade_count as u32,
            link_count: self.crowd.units.link_count as u32,
            job_limit: self.job_limit,
            ..self.crowd.directory.frame
        }
    }

    fn view_records(
        &self,
        device: &wgpu::Device,
        programs: &Programs,
        views: &[View],
        occluders: &[Occluders<'_>],
        costs: &Costs,
    ) -> Result<Vec<records::View>> {
        let (limits, depth_mode) = (device.limits(), programs.options.depth_mode);
        // Each view's states follow the last one's, so all but the first move when the crowd grows.
        let states_stayed =
            self.culling.frame.slot_capacity == self.crowd.directory.frame.slot_capacity;
        let mut pyramid_layers = 0..;
        let record = |(index, (view, occluders)): (usize, (&View, &Occluders<'_>))| {
            let refuse = |cause: &'static str| RenderError::InvalidView { view: view.id(), cause };
            let (geometry, settings) =
                (view.geometry(depth_mode).map_err(refuse)?, view.settings());
            if views[..index].iter().any(|earlier| earlier.id() == view.id()) {
                return Err(refuse("another view has the same id"));
            }
            if settings.size_px.max_element() > limits.max_texture_dimension_2d {
                return Err(refuse("it is larger than the device's largest texture"));
            }
            if occluders.host.is_some_and(|host| !host.covers(view.size())) {
                return Err(refuse("its occluding depth does not cover it"));
            }

            let (pixels, bias) = (pixel_count(view.size()), settings.level_bias.exp2());
            let computes = self.compute.is_some()
                && costs.could_pay(self.triangle_bound(), pixels)
                && pixels * ComputeRaster::VISIBILITY_BYTES_PER_PX <= max_binding_bytes(&limits);
            let remembered =
                self.remembered_ids.get(index) == Some(&view.id()) && (index == 0 || states_stayed);
            let flags = [
                (records::VIEW_CULLS, settings.culling),
                (records::VIEW_HAS_HISTORY, remembered),
                (records::VIEW_REVERSED_DEPTH, depth_mode == DepthMode::Reversed),
                (records::VIEW_COMPUTES, computes),
            ];
            Ok(records::View {
                clip_from_relative: geometry.clip_from_relative.to_cols_array_2d(),
                planes: geometry.planes.map(Into::into),
                eye: geometry.eye.into(),
                layers: settings.layers,
                size_px: view.size(),
                pixels_per_unit: geometry.pixels_per_unit,
                max_error_px: (settings.max_error_px * bias).min(1e12),
                biased_height_px: settings.size_px.y as f32 * bias,
                draw_distance: settings.draw_distance.min(f32::MAX),
                fixed_level: settings
                    .fixed_level
                    .map_or(NONE, |level| level.min(records::MAX_LEVELS as usize) as u32),
                flags: flags.iter().filter(|(_, set)| *set).map(|(flag, _)| flag).sum(),
                index: index as u32,
                compute_overhead: (costs.view_overhead_ns(pixels) / records::SAVING_UNIT_NS as f32)
                    as u32,
                pyramid_layer: occluders
                    .any()
                    .then(|| pyramid_layers.next())
                    .flatten()
                    .unwrap_or(NONE),
                ..Default::default()
            })
        };
        views.iter().zip(occluders).enumerate().map(record).collect()
    }
}

fn occluders<'a>(view: &View, programs: &Programs, settings: &FrameSettings<'a>) -> Occluders<'a> {
    // Depth at a pixel's middle says nothing of its other samples.
    if !view.settings().culling || programs.options.sample_count > 1 {
        return Occluders::default();
    }
    Occluders {
        host: settings.host_depths.iter().rfind(|depth| depth.view == view.id()),
        unit_size_px: view.settings().occluder_size_px,
    }
}
