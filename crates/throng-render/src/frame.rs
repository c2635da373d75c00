//! The passes of a frame, in their order.

use throng_crowd::Crowd;
use throng_gpu::ViewId;
use throng_gpu::internal::Recorder;

use crate::api::{GpuMemory, Output, Pass, RenderError, Result, Show};
use crate::context::Context;
use crate::material::Material;
use crate::passes::animate::Animate;
use crate::passes::bounds::BoundsLines;
use crate::passes::composite::Composite;
use crate::passes::cull::{Budgets, Cull};
use crate::passes::environment::EnvironmentFilter;
use crate::passes::hardware;
use crate::passes::lights::LightClusters;
use crate::passes::occlusion::Occlusion;
use crate::passes::shadow::Shadow;
use crate::passes::software::Software;
use crate::resident::{Lights, Resident};
use crate::views::{Camera, Drawing, FrameSettings, LightLayout, Views};

/// One crowd on the GPU, its views, and the passes that draw it.
pub(crate) struct Scene {
    pub resident: Resident,
    pub views: Views,
    pub animate: Animate,
    pub lights: Lights,
    /// Made when there first is a light.
    pub light_clusters: Option<LightClusters>,
    pub environment: Option<EnvironmentFilter>,
    /// Made when a view first has a triangle budget.
    pub budgets: Option<Budgets>,
    cull_occluders: Cull,
    pub occlusion: Occlusion,
    cull: Cull,
    pub shadow: Shadow,
    pub software: Software,
    pub composite: Composite,
    bounds: Option<BoundsLines>,
}

impl Scene {
    pub fn new(context: &Context, builtin: &Material) -> Self {
        Self {
            resident: Resident::new(context, builtin),
            views: Views::new(context.device()),
            animate: Animate::new(&context.compiler),
            lights: Lights::default(),
            light_clusters: None,
            environment: None,
            budgets: None,
            cull_occluders: Cull::new(&context.compiler),
            occlusion: Occlusion::new(&context.compiler),
            cull: Cull::new(&context.compiler),
            shadow: Shadow::new(context),
            software: Software::new(context),
            composite: Composite::new(context),
            bounds: None,
        }
    }

    /// Whether the next frame's shaders need the code for lights and an environment.
    pub fn has_lights(&self) -> bool {
        self.lights.count() > 0 || self.environment.is_some()
    }

    /// Has the next frame send and work out everything.
    pub fn forget(&mut self) {
        self.resident.forget();
        self.views.shadow_maps.forget();
        self.views.close();
        self.lights.forget();
        self.environment.iter_mut().for_each(EnvironmentFilter::forget);
    }

    /// Uploads the crowd's changes. No view can be drawn until the next [`Self::prepare`].
    pub fn upload(&mut self, recorder: &mut Recorder<'_>, crowd: &Crowd) -> Result<()> {
        self.views.close();
        self.resident.upload(recorder, crowd)
    }

    /// Records everything that comes before the host's pass.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context,
        cameras: Vec<Camera>,
        settings: &FrameSettings<'_>,
    ) -> Result<()> {
        self.fit_lights(recorder)?;
        self.views.begin(recorder, context, &mut self.resident, cameras, settings)?;
        self.animate.run(recorder, &self.resident, &self.views.lists)?;
        self.fill_light_data(recorder, context)?;
        self.keep_to_budgets(recorder, context)?;
        self.build_pyramids(recorder, context)?;
        let pyramids = &self.occlusion.pyramids;
        self.cull.run(recorder, "cull", &self.resident, &self.views.lists, pyramids);
        self.draw_shadows(recorder, context)?;
        self.rasterize_cameras(recorder, context);
        let bounds = self.bounds.take().unwrap_or_default();
        self.bounds = (settings.show == Show::Bounds).then_some(bounds);
        Ok(())
    }

    /// Records a view into one of the host's passes: of this kind, or else of colour.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        context: &Context,
        view: ViewId,
        kind: Option<Pass>,
        only: Option<&Material>,
    ) -> Result<()> {
        let index = self.views.camera_index(view)?;
        let camera = &self.views.cameras[index];
        let target = match kind {
            Some(kind) => kind.target(context.device(), &context.options, camera.target)?,
            None if camera.view.settings().depth_only => {
                let cause = "it is depth-only, so draw it with `Pass::depth`";
                return Err(RenderError::InvalidView { view, cause });
            }
            None if camera.sampling.stores_surfaces => {
                let cause = "it has surfaces only, so draw it with `Pass::surfaces`";
                return Err(RenderError::InvalidView { view, cause });
            }
            None => camera.target,
        };
        if camera.is_empty {
            return Ok(());
        }
        let drawing =
            Drawing { target, only, ..self.views.drawing(context, &self.resident, index) };
        pass.push_debug_group("throng");
        let drawn = hardware::draw(pass, &drawing)
            .and_then(|()| self.composite.draw(pass, index, &drawing, &self.views.targets));
        if let (Some(bounds), Output::Color, None) = (&self.bounds, target.output, only) {
            bounds.draw(pass, &drawing);
        }
        pass.pop_debug_group();
        drawn
    }

    pub fn gpu_memory(&self) -> GpuMemory {
        let (resident, views) = (self.resident.gpu_memory(), self.views.gpu_memory());
        GpuMemory {
            unit_bytes: resident.unit_bytes
                + views.unit_bytes
                + self.animate.gpu_bytes()
                + self.light_clusters.as_ref().map_or(0, LightClusters::gpu_bytes)
                + self.environment.as_ref().map_or(0, EnvironmentFilter::gpu_bytes),
            model_bytes: resident.model_bytes,
            target_bytes: views.target_bytes + self.occlusion.gpu_bytes(),
        }
    }

    fn fit_lights(&mut self, recorder: &mut Recorder<'_>) -> Result<()> {
        let layout = LightLayout {
            has_environment: self.environment.is_some(),
            light_count: self.lights.place_count() as u32,
            levels: self.lights.levels(),
        };
        self.views.light_data.fit(recorder.device, layout);
        self.resident.anchors.keep_states(recorder, self.lights.any_follows())
    }

    fn fill_light_data(&mut self, recorder: &mut Recorder<'_>, context: &Context) -> Result<()> {
        let (data, compiler) = (&self.views.light_data, &context.compiler);
        self.environment.iter_mut().for_each(|it| it.run(recorder, compiler, data));
        // They go with the room that they filled, so a brief flash allocates nothing.
        self.light_clusters.take_if(|_| data.is_empty());
        if self.lights.count() == 0 && self.light_clusters.is_none() {
            return Ok(());
        }
        let clusters = self.light_clusters.get_or_insert_with(|| LightClusters::new(compiler));
        clusters.run(recorder, &mut self.lights, &self.resident, data)
    }

    fn keep_to_budgets(&mut self, recorder: &mut Recorder<'_>, context: &Context) -> Result<()> {
        if self.views.budgets().next().is_none() {
            self.budgets = None;
            return Ok(());
        }
        let budgets = self.budgets.get_or_insert_with(|| Budgets::new(&context.compiler));
        budgets.run(recorder, &self.resident, &self.views)
    }

    fn build_pyramids(&mut self, recorder: &mut Recorder<'_>, context: &Context) -> Result<()> {
        let Self { resident, views, occlusion, .. } = self;
        occlusion.begin(views);
        let lists = views.occluder_lists.as_ref();
        match lists {
            Some(lists) => {
                self.cull_occluders.run(recorder, "occluders", resident, lists, &occlusion.pyramids)
            }
            None => self.cull_occluders.release(),
        }
        let all_occluders = views.cameras.iter().map(|camera| &camera.occluders).enumerate();
        for (index, occluders) in all_occluders.filter(|(_, it)| it.any()) {
            let (record, lists) = (&views.records[index], occluders.unit_size_px.and(lists));
            if let Some(lists) = lists {
                let view = lists.view(index);
                let drawing = Drawing { view, ..views.drawing(context, resident, index) };
                let clear = wgpu::LoadOp::Clear(drawing.target.depth_mode.clear_value());
                let depth = occlusion.unit_depth(record, drawing.target.sample_count);
                hardware::draw(
                    &mut recorder.render_pass("occluders", None, depth, clear),
                    &drawing,
                )?;
                if record.computes() {
                    self.software.draw_depth(recorder, "occluders", &drawing, &views.targets);
                }
            }
            occlusion.build(recorder, views, index);
            if lists.is_some() && record.computes() {
                views.targets.clear_depth(recorder.encoder, record);
            }
        }
        Ok(())
    }

    fn draw_shadows(&mut self, recorder: &mut Recorder<'_>, context: &Context) -> Result<()> {
        let Self { resident, views, shadow, .. } = self;
        shadow.begin(views.shadow_maps.layers().map(|(_, raster_map)| raster_map.is_some()));
        for (cascade, (depth_map, raster_map)) in views.shadow_maps.layers().enumerate() {
            let drawing = views.drawing(context, resident, views.cameras.len() + cascade);
            hardware::draw(&mut shadow.begin_pass(recorder, &drawing, depth_map), &drawing)?;
            if let Some(raster_map) = raster_map {
                self.software.draw_depth(recorder, "shadow raster", &drawing, &views.targets);
                shadow.resolve(
                    recorder,
                    cascade,
                    (&drawing, &views.targets),
                    [depth_map, raster_map],
                );
            }
        }
        views.publish_shadows(recorder.encoder);
        Ok(())
    }

    fn rasterize_cameras(&mut self, recorder: &mut Recorder<'_>, context: &Context) {
        let Self { resident, views, software, .. } = self;
        let has_raster_maps = views.shadow_maps.layers().any(|(_, map)| map.is_some());
        software.begin(&views.targets, has_raster_maps || views.occluder_lists.is_some());
        for index in 0..views.cameras.len() {
            software.draw(
                recorder,
                index,
                &views.drawing(context, resident, index),
                &views.targets,
            );
        }
        self.composite.begin(recorder.device, &views.targets);
    }
}
