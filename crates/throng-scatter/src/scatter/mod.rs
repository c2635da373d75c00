//! The scatter that a host holds.

mod edit;
mod frame;
mod inspect;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use throng_crowd::Crowd;
use throng_gpu::internal::{Compiler, HostGpu, Recorder, Recording, ViewGeometry};
use throng_gpu::{View, ViewId};
use throng_render::internal::HostPass;
use throng_render::{RenderError, Renderer};

use crate::drape::Drape;
use crate::error::{Result, ScatterError};
use crate::field::{Field, Output};
use crate::map::Maps;
use crate::programs::{Programs, Shape};
use crate::stats::{Finished, Frame};
use crate::{FieldId, Ground, Heat};

/// Generates fields of grass and models round the cameras, and keeps them on the GPU.
///
/// It serves one [`Renderer`], whose light and targets it shares. Nothing here waits for the GPU.
pub struct Scatter {
    device: wgpu::Device,
    recording: Recording,
    frame: u64,
    upload_bytes: u64,
    state: State,
}

/// All of a scatter that a [`Recorder`] does not borrow.
struct State {
    programs: Programs,
    maps: Maps,
    fields: BTreeMap<FieldId, Field>,
    added_fields: u64,
    budget: u32,
    /// On the crowd's clock, at the last upload.
    seconds: f64,
    /// How much earlier than that an interpolated crowd may be drawn.
    tick_seconds: f64,
    ground: Option<Ground>,
    heat_map: Option<(FieldId, Heat)>,
    ground_drape: Drape,
    heat_drape: Drape,
    /// The views that can be drawn.
    cameras: Vec<Camera>,
    finished: Arc<Mutex<Finished>>,
}

/// A checked view.
pub(crate) struct Camera {
    /// For an empty view, one that sees nothing.
    pub view: View,
    pub is_empty: bool,
    pub geometry: ViewGeometry,
    pub pass: HostPass,
}

impl std::fmt::Debug for Scatter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scatter").field("fields", &self.state.fields.len()).finish_non_exhaustive()
    }
}

impl Scatter {
    /// A scatter with no maps and no fields.
    pub fn new(device: &wgpu::Device) -> Self {
        Self::with_compiler(&Compiler::new(device, None))
    }

    /// As [`new`](Self::new), and its pipelines go through the host's cache.
    pub fn with_pipeline_cache(device: &wgpu::Device, cache: &wgpu::PipelineCache) -> Self {
        Self::with_compiler(&Compiler::new(device, Some(cache)))
    }

    fn with_compiler(compiler: &Compiler) -> Self {
        let device = compiler.device();
        let state = State {
            programs: compiler.faults().defer(|| Programs::new(compiler.clone())),
            maps: Maps::new(device),
            fields: BTreeMap::new(),
            added_fields: 0,
            budget: 64,
            seconds: 0.0,
            tick_seconds: 0.0,
            ground: None,
            heat_map: None,
            ground_drape: Drape::new(device, Shape::Ground),
            heat_drape: Drape::new(device, Shape::Tile),
            cameras: Vec::new(),
            finished: Arc::default(),
        };
        let recording = Recording::new(compiler);
        Self { device: device.clone(), recording, frame: 0, upload_bytes: 0, state }
    }

    /// Compiles now what views like these would otherwise stop a frame for. A field's own kernels
    /// are compiled when it is added. It covers lights and an environment if the renderer has either.
    pub fn warm_up(&mut self, renderer: &Renderer, views: &[View]) -> Result<()> {
        let cameras = frame::check_views(&self.device, renderer, views)?;
        let shapes = [Shape::CurvedBlade, Shape::FlatBlade, Shape::Ground, Shape::Tile];
        [false, renderer.has_lights()]
            .into_iter()
            .try_for_each(|has_lights| self.state.ready(renderer, &shapes, &cameras, has_lights))
    }

    /// Streams the fields round `views`, and records all that must run before they are drawn.
    ///
    /// Call it before the renderer's own `prepare`, with the same crowd and views. Submit
    /// `encoder` before the next call, or drop it.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        renderer: &mut Renderer,
        crowd: &Crowd,
        views: &[View],
    ) -> Result<()> {
        let cameras = frame::check_views(device, renderer, views)?;
        self.upload(device, queue, encoder, renderer, crowd)?;
        self.prepare_cameras((device, queue, encoder), renderer, cameras)
    }

    /// The first half of [`prepare`](Self::prepare), and the only one that needs the crowd. Call
    /// it beside the renderer's own `upload`.
    pub fn upload(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        renderer: &mut Renderer,
        crowd: &Crowd,
    ) -> Result<()> {
        let slots =
            renderer.external_slots(device, queue, encoder, crowd, &self.state.external_pools())?;
        self.record((device, queue, encoder), |state, recorder| {
            state.upload(recorder, crowd, slots);
            Ok(())
        })
    }

    /// The second half of [`prepare`](Self::prepare). Call it before the renderer's own
    /// `prepare_views`.
    pub fn prepare_views(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        renderer: &Renderer,
        views: &[View],
    ) -> Result<()> {
        let cameras = frame::check_views(device, renderer, views)?;
        self.prepare_cameras((device, queue, encoder), renderer, cameras)
    }

    fn prepare_cameras(
        &mut self,
        gpu: HostGpu<'_>,
        renderer: &Renderer,
        cameras: Vec<Camera>,
    ) -> Result<()> {
        self.frame += 1;
        self.state.cameras.clear();
        let number = self.frame;
        let result = self.record(gpu, |state, recorder| {
            let mut frame = Frame { recorder: recorder.reborrow(), number, passes: Vec::new() };
            let result = state.record(&mut frame, renderer, cameras);
            Finished::follow(&state.finished, frame);
            result
        });
        self.upload_bytes = self.recording.uploader.end_frame();
        result
    }

    fn record(
        &mut self,
        gpu: HostGpu<'_>,
        work: impl FnOnce(&mut State, &mut Recorder<'_>) -> Result<()>,
    ) -> Result<()> {
        if self.recording.take_dropped() {
            self.resync();
        }
        let result = self.recording.record(gpu, |recorder| work(&mut self.state, recorder));
        result.map_err(RenderError::Device).inspect_err(|_| self.resync())?
    }

    /// Draws a view's grass, ground and heat map into a pass of the renderer's kind, once both
    /// have been prepared. The renderer draws the models.
    ///
    /// It leaves the pass with its own pipeline, bind groups and index buffer.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        renderer: &Renderer,
        view: ViewId,
    ) -> Result<()> {
        let State { programs, cameras, .. } = &self.state;
        let refuse = |cause: &'static str| ScatterError::InvalidView { view, cause };
        let index = cameras.iter().position(|camera| camera.view.id() == view);
        let index =
            index.ok_or(refuse("the scatter's last `prepare` did not ready it for colour"))?;
        if programs.options != Some(renderer.options()) {
            return Err(refuse(
                "the renderer's options have changed since the scatter's `prepare`",
            ));
        }
        if cameras[index].is_empty {
            return Ok(());
        }
        pass.set_bind_group(1, renderer.lighting_bind_group(view)?, &[]);
        pass.push_debug_group("throng scatter");
        let target = (renderer, &cameras[index]);
        let drawn = self.state.grass().try_for_each(|blades| blades.draw(pass, programs, target));
        // The ground's pixels cost most, so it comes once the grass has hidden many.
        let drapes = [&self.state.heat_drape, &self.state.ground_drape];
        let drawn = drawn
            .and_then(|()| drapes.iter().try_for_each(|it| it.draw(pass, programs, index, target)));
        pass.pop_debug_group();
        drawn
    }

    /// Has everything generated again. The scatter does this by itself once an encoder that it
    /// recorded into has been dropped instead of submitted.
    pub fn resync(&mut self) {
        self.recording.timer.discard();
        self.state.maps.forget();
        self.state.cameras.clear();
        for field in self.state.fields.values_mut() {
            field.residency.clear();
            if let Output::Units(units) = &mut field.output {
                units.forget();
            }
        }
    }
}
