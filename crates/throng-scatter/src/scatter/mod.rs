//! The scatter that a host holds.

mod edit;
mod frame;
mod inspect;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use throng_crowd::Crowd;
use throng_gpu::internal::{Compiler, Recorder, Timer, Uploader, ViewGeometry};
use throng_gpu::{DepthMode, View, ViewId};
use throng_render::Renderer;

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
    uploader: Uploader,
    timer: Timer,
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
    pub view: View,
    pub geometry: ViewGeometry,
    pub depth_mode: DepthMode,
}

impl std::fmt::Debug for Scatter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scatter").field("fields", &self.state.fields.len()).finish_non_exhaustive()
    }
}

impl Scatter {
    /// A scatter with no maps and no fields.
    pub fn new(device: &wgpu::Device) -> Self {
        let state = State {
            programs: Programs::new(Compiler::new(device, None)),
            maps: Maps::new(device),
            fields: BTreeMap::new(),
            added_fields: 0,
            budget: 64,
            ground: None,
            heat_map: None,
            ground_drape: Drape::new(device, Shape::Ground),
            heat_drape: Drape::new(device, Shape::Tile),
            cameras: Vec::new(),
            finished: Arc::default(),
        };
        let (uploader, timer) = (Uploader::default(), Timer::new(device));
        Self { device: device.clone(), uploader, timer, frame: 0, upload_bytes: 0, state }
    }

    /// Streams the fields round `views`, and records all that must run before they are drawn.
    ///
    /// Call it before the renderer's own `prepare`, with the same crowd and views. Submit
    /// `encoder` before the next call, or else call [`resync`](Self::resync).
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        renderer: &mut Renderer,
        crowd: &Crowd,
        views: &[View],
    ) -> Result<()> {
        let cameras = frame::check_views(renderer, views)?;
        let slots =
            renderer.external_slots(device, queue, encoder, crowd, &self.state.external_pools())?;
        self.frame += 1;
        let recorder = Recorder {
            device,
            queue,
            encoder,
            uploader: &mut self.uploader,
            timer: &mut self.timer,
        };
        let mut frame = Frame { recorder, number: self.frame, passes: Vec::new() };
        self.state.cameras.clear();
        let result = self.state.record(&mut frame, (renderer, crowd, &slots), cameras);
        Finished::follow(&self.state.finished, frame);
        self.upload_bytes = self.uploader.end_frame();
        result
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
        pass.set_bind_group(1, renderer.lighting_bind_group(view)?, &[]);
        pass.push_debug_group("throng scatter");
        for field in self.state.fields.values() {
            if let Output::Blades(blades) = &field.output {
                blades.draw(pass, programs, &cameras[index]);
            }
        }
        // The ground's pixels cost most, so it comes once the grass has hidden many.
        for drape in [&self.state.heat_drape, &self.state.ground_drape] {
            drape.draw(pass, programs, index, &cameras[index]);
        }
        pass.pop_debug_group();
        Ok(())
    }

    /// Has everything generated again, because an encoder that this scatter recorded into was
    /// dropped instead of submitted. The renderer needs its own `resync`.
    pub fn resync(&mut self) {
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
