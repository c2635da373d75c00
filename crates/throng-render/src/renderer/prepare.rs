//! A frame's work before the host's passes: the crowd's half, and the views'.

use throng_crowd::Crowd;
use throng_gpu::View;
use throng_gpu::internal::Recorder;

use super::{Renderer, State};
use crate::api::{Raster, RenderStats, Result};
use crate::resident::check_size;
use crate::views::{Camera, FrameSettings, Work, check_views};

impl Renderer {
    /// Uploads the crowd's changes, and records all that must run before `views` are drawn.
    ///
    /// Submit `encoder` before the next call, or drop it. After an error either will do, and none
    /// of the crowd's changes is lost, but no view can be drawn. On a lost device it does nothing.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        crowd: &Crowd,
        views: &[View],
    ) -> Result<()> {
        let cameras = self.check(views)?;
        check_size(&device.limits(), crowd)?;
        self.record((device, queue, encoder), |state, recorder| {
            state.upload(recorder, crowd)?;
            state.prepare(recorder, cameras)
        })
    }

    /// The first half of [`prepare`](Self::prepare), and the only one that needs the crowd.
    pub fn upload(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        crowd: &Crowd,
    ) -> Result<()> {
        check_size(&device.limits(), crowd)?;
        self.record((device, queue, encoder), |state, recorder| state.upload(recorder, crowd))
    }

    /// The second half of [`prepare`](Self::prepare), for the crowd as the last
    /// [`upload`](Self::upload) found it. Its encoder is that one's, or is submitted after it.
    pub fn prepare_views(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        views: &[View],
    ) -> Result<()> {
        let cameras = self.check(views)?;
        self.record((device, queue, encoder), |state, recorder| state.prepare(recorder, cameras))
    }

    /// Ends the last frame, and takes what the host has handed over for this one.
    fn check(&mut self, views: &[View]) -> Result<Vec<Camera>> {
        if self.recording.take_dropped() {
            self.resync();
        }
        let State { context, scene, lightings, host_depths, .. } = &mut self.state;
        scene.views.close();
        let maps = &mut scene.views.shadow_maps;
        check_views(context, lightings, &std::mem::take(host_depths), views)
            .and_then(|cameras| maps.check(&cameras).map(|()| cameras))
            .inspect_err(|_| maps.forget())
    }
}

impl State {
    pub(super) fn upload(&mut self, recorder: &mut Recorder<'_>, crowd: &Crowd) -> Result<()> {
        self.scene.upload(recorder, crowd)?;
        self.known.units.total = crowd.len();
        self.known.fading_units = crowd.fading_count();
        self.known.watched = self.watched.filter(|&unit| crowd.contains(unit));
        Ok(())
    }

    fn prepare(&mut self, recorder: &mut Recorder<'_>, cameras: Vec<Camera>) -> Result<()> {
        let Self { context, scene, known, .. } = self;
        known.frame += 1;
        context.has_lights = scene.has_lights();
        recorder.timer.resolve(recorder.device, recorder.queue, recorder.encoder);
        recorder.timer.close(recorder.encoder);
        if self.raster == Raster::Auto {
            self.tuning.measure(recorder, context, &scene.resident, &cameras)?;
        }
        let costs = &|work: Option<Work>| self.tuning.costs(self.raster, work);
        let last_saving_ns = &|view: usize| self.stats.last_saving_ns(view);
        let settings = FrameSettings { show: self.show, costs, last_saving_ns };
        scene
            .prepare(recorder, context, cameras, &settings)
            .inspect_err(|_| scene.views.close())?;

        let lacks_motion = context.options.motion_vectors && !scene.resident.room.tracks_motion;
        let known = RenderStats {
            blend_overflow: scene.resident.blend_overflow(),
            motion_overflow: if lacks_motion { known.units.total } else { 0 },
            lights: scene.lights.count(),
            compiled_pipelines: context.compiler.compiled_count(),
            draws: scene.views.lists.draw_count(),
            upload_bytes: recorder.uploader.end_frame(),
            model_upload_bytes: scene.resident.models.end_frame(),
            loading_models: scene.resident.models.loading().len(),
            memory: scene.gpu_memory(),
            ..known.clone()
        };
        self.stats.read(recorder, scene, known);
        Ok(())
    }
}
