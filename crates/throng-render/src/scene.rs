//! One crowd on the GPU, and the passes of a frame in their order.

use throng_crowd::Crowd;
use throng_crowd::sync::Cursor;
use throng_gpu::internal::{Recorder, Resource, TooLarge, max_binding_bytes};
use throng_gpu::{DepthMode, View, ViewId};

use crate::anchors::Anchors;
use crate::bounds::BoundsLines;
use crate::cameras::{Camera, check_views};
use crate::culling::{Culling, GpuCrowd};
use crate::directory::Directory;
use crate::environment::Environments;
use crate::error::{RenderError, Result};
use crate::guests::Guests;
use crate::material::Assignment;
use crate::occlusion::{HostDepth, OccludedFrame, Occluders, Occlusion, create_pyramids};
use crate::pass::{Output, Target};
use crate::programs::Programs;
use crate::raster::{ComputeRaster, Costs, Drawing, pixel_count};
use crate::records::{self, PAGE_SLOTS};
use crate::shadows::ShadowMaps;
use crate::store::Store;
use crate::units::{Units, split};
use crate::{GpuMemory, Lighting, Material, Show};

/// A pixel's 32-bit id holds a job and a triangle.
const JOB_LIMIT: u32 = 1 << (32 - records::JOB_TRIANGLE_BITS);

pub(crate) struct FrameSettings<'a> {
    pub lighting: Lighting,
    pub show: Show,
    /// For cameras, and for shadow cascades.
    pub costs: [Costs; 2],
    pub host_depths: &'a [HostDepth],
}

pub(crate) struct Scene {
    pub crowd: GpuCrowd,
    pub culling: Culling,
    /// The views that can be drawn.
    pub cameras: Vec<Camera>,
    pub environments: Environments,
    pub shadow_maps: ShadowMaps,
    pub assignment: Assignment,
    pub guests: Guests,
    pub anchors: Anchors,
    pub unit_count: usize,
    pub job_limit: u32,
    cursor: Cursor,
    tick: u64,
    /// The views of the last frame, cascades too, which `culling` has the states of.
    remembered_ids: Vec<ViewId>,
    bounds: Option<BoundsLines>,
    compute: Option<ComputeRaster>,
    occlusion: Option<Occlusion>,
    no_pyramids: wgpu::TextureView,
}

/// Most slots whose transforms, the widest of their streams, a device can bind.
pub fn max_slots(limits: &wgpu::Limits) -> u64 {
    let slots = max_binding_bytes(limits) / size_of::<records::ThrongTransform>() as u64;
    slots - slots % u64::from(PAGE_SLOTS)
}

impl Scene {
    pub fn new(device: &wgpu::Device, programs: &Programs) -> Self {
        Self {
            crowd: GpuCrowd {
                store: Store::new(device, programs.compute.is_some()),
                directory: Directory::new(device, &programs.builtin),
                units: Units::new(device, programs),
            },
            culling: Culling::new(device, programs),
            cameras: Vec::new(),
            environments: Environments::new(device),
            shadow_maps: ShadowMaps::new(device),
            assignment: Assignment::default(),
            guests: Guests::default(),
            anchors: Anchors::new(device, &programs.patcher),
            bounds: None,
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
            unit_bytes: self.crowd.units.gpu_bytes()
                + self.anchors.gpu_bytes()
                + self.culling.gpu_bytes(),
            model_bytes: self.crowd.store.pools.capacity.bytes()
                + self.crowd.directory.tables.buffer().size()
                + self.crowd.units.posing.model_bytes(),
            target_bytes: self.compute.as_ref().map_or(0, ComputeRaster::gpu_bytes)
                + self.occlusion.as_ref().map_or(0, Occlusion::gpu_bytes)
                + self.shadow_maps.gpu_bytes(),
        }
    }

    /// Has the next upload send everything.
    pub fn forget(&mut self) {
        self.cursor = Cursor::default();
        self.shadow_maps.forget();
        self.cameras.clear();
    }

    /// Uploads the crowd's changes. No view can be drawn until the next [`Self::prepare`].
    pub fn upload(&mut self, recorder: &mut Recorder<'_>, crowd: &Crowd) -> Result<()> {
        self.cameras.clear();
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
        (self.guests.update(recorder, (crowd, &update), directory, units))
            .and_then(|()| {
                directory.update(recorder, store, (crowd, &update), &mut self.assignment)
            })
            .and_then(|()| units.update(recorder, &update))
            .and_then(|()| self.anchors.update(recorder, crowd, &update))
            .inspect_err(|_| self.forget())
    }

    /// Most triangles that a view could have to draw.
    pub fn triangle_bound(&self) -> u64 {
        (self.unit_count + self.guests.slot_count()) as u64 * self.crowd.store.most_triangles as u64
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
        let cameras =
            check_views(&device.limits(), programs.options.depth_mode, &settings.lighting, views)?;
        let shadow_load = self.shadow_maps.begin(device, &cameras)?;
        let occluders = cameras.iter().map(|camera| occluders(&camera.view, programs, settings));
        let occluders = occluders.collect::<Result<Vec<Occluders<'_>>>>()?;
        let records = self.view_records(device, &cameras, &occluders, &settings.costs)?;
        let mut frame = self.frame_record();
        let GpuCrowd { store, directory, units } = &mut self.crowd;
        let matrix_room = units.posing.matrix_room(device);
        units.poses.begin(
            recorder,
            &mut frame,
            matrix_room,
            programs.options.motion_vectors,
            store.epoch,
        )?;
        self.culling.begin(recorder, frame, &records)?;
        let look = (&settings.lighting, settings.show);
        self.environments.update(recorder, programs, look, &cameras, &self.shadow_maps.array);
        if let Some(compute) = &mut self.compute {
            compute.begin(programs, &records, cameras.len())?;
        }

        let (tables, bones) = ((&directory.tables).into(), Resource::Texture(&store.pools.bones));
        units.blend(
            recorder,
            [self.culling.frame_uniform(), self.culling.views_uniform(), tables, bones],
        );
        if occluders.iter().any(Occluders::any) {
            let frame = OccludedFrame {
                programs,
                crowd: &self.crowd,
                culling: &self.culling,
                environments: &self.environments,
                cameras: &cameras,
                views: &records[..cameras.len()],
                occluders: &occluders,
            };
            let occlusion = self.occlusion.get_or_insert_with(|| Occlusion::new(device));
            occlusion.build(recorder, &frame, self.compute.as_mut())?;
        }
        let pyramids =
            self.occlusion.as_ref().map_or(&self.no_pyramids, |occlusion| &occlusion.pyramids);
        // A pass costs more of the CPU than a dispatch does, so the anchors have none of their own.
        let mut pass = recorder.compute_pass("cull");
        self.anchors.place(device, &mut pass, &self.crowd, self.culling.frame_uniform());
        self.culling.run(device, &mut pass, &self.crowd, pyramids);
        drop(pass);
        self.culling.bind_views(device, programs, &self.crowd);

        self.cameras = cameras;
        let mut compute = self.compute.take();
        self.draw_shadows(
            recorder,
            programs,
            compute.as_mut(),
            &records[self.cameras.len()..],
            shadow_load,
        );
        if let Some(compute) = &mut compute {
            for index in 0..self.cameras.len() {
                compute.render(
                    recorder,
                    index,
                    &self.drawing(programs, index, programs.options.target()),
                );
            }
        }
        self.compute = compute;
        self.bounds.take_if(|_| settings.show != Show::Bounds);
        if settings.show == Show::Bounds {
            self.bounds.get_or_insert_with(|| BoundsLines::new(device)).bind(device, &self.crowd);
        }
        self.remembered_ids = records.iter().map(|view| views[view.parent as usize].id()).collect();
        Ok(())
    }

    fn draw_shadows(
        &self,
        recorder: &mut Recorder<'_>,
        programs: &Programs,
        mut compute: Option<&mut ComputeRaster>,
        cascades: &[records::View],
        load: wgpu::LoadOp<f32>,
    ) {
        for (cascade, map) in cascades.iter().zip(&self.shadow_maps.layers) {
            let drawing = Drawing {
                programs,
                crowd: &self.crowd,
                view: self.culling.view(cascade.index as usize),
                lighting: self.environments.bind_group_without_maps(cascade.parent as usize),
                target: Target::own_depth(DepthMode::Standard),
                only: None,
            };
            let mut compute = compute.as_deref_mut().filter(|_| cascade.computes());
            if let Some(compute) = &mut compute {
                compute.rasterize(recorder, "shadow raster", &drawing);
            }
            let mut pass = recorder.render_pass("shadows", None, map, load);
            drawing.draw_triangles(&mut pass);
            if let Some(compute) = compute {
                compute.join_shadow(&mut pass, &drawing);
                drop(pass);
                compute.clear(recorder, cascade.size_px);
            }
        }
    }

    pub fn camera_index(&self, view: ViewId) -> Result<usize> {
        let index = self.cameras.iter().position(|camera| camera.view.id() == view);
        index.ok_or(RenderError::InvalidView { view, cause: "the last `prepare` did not ready it" })
    }

    fn drawing<'a>(&'a self, programs: &'a Programs, camera: usize, target: Target) -> Drawing<'a> {
        Drawing {
            programs,
            crowd: &self.crowd,
            view: self.culling.view(camera),
            lighting: self.environments.bind_group(camera),
            target: Target { depth_mode: self.cameras[camera].depth_mode, ..target },
            only: None,
        }
    }

    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        programs: &Programs,
        view: ViewId,
        target: Target,
        only: Option<&Material>,
    ) -> Result<()> {
        let index = self.camera_index(view)?;
        if target.output == Output::Color && self.cameras[index].view.settings().depth_only {
            let cause = "it is depth-only, so draw it with `Pass::depth`";
            return Err(RenderError::InvalidView { view, cause });
        }
        let drawing = Drawing { only, ..self.drawing(programs, index, target) };
        pass.push_debug_group("throng");
        drawing.draw_triangles(pass);
        if let Some(compute) = &self.compute {
            compute.join(pass, index, &drawing);
        }
        if let Some(bounds) =
            self.bounds.as_ref().filter(|_| target.output == Output::Color && only.is_none())
        {
            bounds.draw(pass, &drawing);
        }
        pass.pop_debug_group();
        Ok(())
    }

    fn frame_record(&self) -> records::Frame {
        records::Frame {
            tick: split(self.tick),
            fade_count: self.crowd.units.posing.blend_count() as u32,
            link_count: self.crowd.units.link_count as u32,
            job_limit: self.job_limit,
            ..self.crowd.directory.frame
        }
    }

    /// The cameras' records, and then their cascades'.
    fn view_records(
        &self,
        device: &wgpu::Device,
        cameras: &[Camera],
        occluders: &[Occluders<'_>],
        costs: &[Costs; 2],
    ) -> Result<Vec<records::View>> {
        let mut records: Vec<records::View> =
            cameras.iter().enumerate().map(|(index, camera)| camera.record(index)).collect();
        let occluded = records.iter_mut().zip(occluders).filter(|(_, occluders)| occluders.any());
        for (layer, (record, _)) in occluded.enumerate() {
            record.pyramid_layer = layer as u32;
        }
        for (index, camera) in cameras.iter().enumerate() {
            records.extend(camera.cascade_records(index)?);
        }

        // Each view's states follow the last one's, so all but the first move when the crowd grows.
        let states_stayed =
            self.culling.frame.slot_capacity == self.crowd.directory.frame.slot_capacity;
        let most_pixels =
            max_binding_bytes(&device.limits()) / ComputeRaster::VISIBILITY_BYTES_PER_PX;
        for (index, record) in records.iter_mut().enumerate() {
            let (parent, is_cascade) =
                (&cameras[record.parent as usize].view, index >= cameras.len());
            let (costs, pixels) = (&costs[usize::from(is_cascade)], pixel_count(record.size_px));
            let computes = self.compute.is_some()
                && costs.could_pay(self.triangle_bound(), pixels)
                && pixels <= most_pixels
                && (is_cascade || parent.settings().culling_camera.is_none());
            let remembered = self.remembered_ids.get(index) == Some(&parent.id())
                && (index == 0 || states_stayed);
            (record.index, record.saving_ns) = (index as u32, costs.packed_savings());
            record.flags |= records::flags([
                (records::VIEW_HAS_HISTORY, remembered),
                (records::VIEW_COMPUTES, computes),
            ]);
            record.compute_overhead =
                (costs.view_overhead_ns(pixels) / records::SAVING_UNIT_NS as f32) as u32;
        }
        Ok(records)
    }
}

fn occluders<'a>(
    view: &View,
    programs: &Programs,
    settings: &FrameSettings<'a>,
) -> Result<Occluders<'a>> {
    let own = view.settings();
    // Depth at a pixel's middle says nothing of its other samples.
    if !own.culling || own.culling_camera.is_some() || programs.options.sample_count > 1 {
        return Ok(Occluders::default());
    }
    let host = settings.host_depths.iter().rfind(|depth| depth.view == view.id());
    if host.is_some_and(|host| !host.covers(view.size())) {
        let cause = "its occluding depth does not cover it";
        return Err(RenderError::InvalidView { view: view.id(), cause });
    }
    Ok(Occluders { host, unit_size_px: own.occluder_size_px })
}
