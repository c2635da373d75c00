//! Finding the unit that a pixel shows, by reading its id back.

use std::sync::{Arc, OnceLock};

use throng_crowd::{Crowd, UnitId};
use throng_gpu::ViewId;
use throng_gpu::internal::{
    Binding, Compiler, GrowingBuffer, Kernel, Readback, Recorder, create_target, size_of_target,
};

use crate::abi::GENERATION_SHIFT;
use crate::api::{Pass, RenderError, Result};
use crate::context::Context;
use crate::frame::Scene;

throng_gpu::shader_records! {
    PickRequest { pixel: [u32; 2], id: u32, generation: u32 }
}

/// One pixel's unit, on its way back from the GPU.
#[derive(Clone, Debug)]
pub struct Pick {
    result: Arc<OnceLock<PickRequest>>,
}

impl Pick {
    /// Whether the GPU has run the encoder, and the device has been polled since.
    pub fn is_ready(&self) -> bool {
        self.result.get().is_some()
    }

    /// The unit that the pixel showed. None if it showed none, if that unit has been despawned
    /// since, or if the answer is not [ready](Self::is_ready).
    pub fn unit(&self, crowd: &Crowd) -> Option<UnitId> {
        let result = self.result.get()?;
        let (unit, generation) =
            throng_crowd::sync::unit_at(crowd, result.id.checked_sub(1)? as usize)?;
        (generation & (u32::MAX >> GENERATION_SHIFT) == result.generation).then_some(unit)
    }
}

pub(crate) struct Picker {
    kernel: Kernel,
    request: GrowingBuffer,
    readback: Readback,
    /// One pixel each.
    ids: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Picker {
    pub fn new(compiler: &Compiler) -> Self {
        let device = compiler.device();
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        Self {
            kernel: Kernel::new(compiler, &throng_shaders::PICK),
            request: GrowingBuffer::new(device, "Picker::request", wgpu::BufferUsages::empty()),
            readback: Readback::default(),
            ids: create_target(device, "Picker::ids", [1; 2], Pass::UNIT_ID_FORMAT, usage),
            depth: create_target(
                device,
                "Picker::depth",
                [1; 2],
                wgpu::TextureFormat::Depth32Float,
                usage,
            ),
        }
    }

    /// The kind of pass that it draws.
    pub fn pass() -> Pass {
        Pass::unit_ids().depth_format(wgpu::TextureFormat::Depth32Float)
    }

    /// Draws a view's ids with its viewport moved so that `pixel` is the target's only one.
    pub fn draw_and_read(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context,
        scene: &Scene,
        view: ViewId,
        [x, y]: [u32; 2],
    ) -> Result<Pick> {
        let camera = &scene.views.cameras[scene.views.camera_index(view)?];
        let [width, height] = camera.view.size();
        if camera.is_empty || x >= width || y >= height {
            return Err(RenderError::InvalidPick("the pixel is outside the view"));
        }
        let clear = wgpu::LoadOp::Clear(camera.target.depth_mode.clear_value());
        let mut pass = recorder.render_pass("pick", Some(&self.ids), &self.depth, clear);
        let [min_depth, max_depth] = camera.view.settings().depth_range;
        let [x, y, width, height] = [x, y, width, height].map(|pixels| pixels as f32);
        pass.set_viewport(-x, -y, width, height, min_depth, max_depth);
        scene.draw(&mut pass, context, view, Some(Self::pass()), None)?;
        drop(pass);
        self.read(recorder, scene, &self.ids.clone(), [0; 2])
    }

    pub fn read(
        &mut self,
        recorder: &mut Recorder<'_>,
        scene: &Scene,
        ids: &wgpu::TextureView,
        pixel: [u32; 2],
    ) -> Result<Pick> {
        let texture = ids.texture();
        if texture.format() != Pass::UNIT_ID_FORMAT
            || !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING)
        {
            return Err(RenderError::InvalidPick(
                "the ids must be an R32Uint texture with TEXTURE_BINDING usage",
            ));
        }
        if std::iter::zip(pixel, size_of_target(ids)).any(|(place, side)| place >= side) {
            return Err(RenderError::InvalidPick("the pixel is outside the texture"));
        }
        let (device, request) = (recorder.device, PickRequest { pixel, ..Default::default() });
        recorder.upload(self.request.buffer(), 0, bytemuck::bytes_of(&request));
        let resources = (scene.resident.resources())
            .with(Binding::Pick, &self.request)
            .with(Binding::UnitIds, ids);
        let mut pass = recorder.compute_pass("pick");
        self.kernel.set(device, &mut pass, &resources);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        self.kernel.release();

        let pick = Pick { result: Arc::default() };
        let result = Arc::clone(&pick.result);
        let source = (self.request.buffer(), 0..size_of_val(&request) as u64);
        self.readback.read(device, recorder.encoder, &[source], move |bytes| {
            result.get_or_init(|| bytemuck::pod_read_unaligned(bytes));
        });
        Ok(pick)
    }
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&throng_shaders::PICK], LAYOUTS, &[]);
}
