//! Reading a unit's skinned vertices back from the shader that draws it.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use throng_crowd::{Crowd, UnitId};
use throng_gpu::internal::{
    Binding, Bindings, GrowingBuffer, Program, Readback, Recorder, Resources, dispatch_groups,
};

use crate::abi::Word;
use crate::api::{RenderError, Result};
use crate::context::Context;
use crate::frame::Scene;

const GROUP_SIZE: usize = 64;

/// A unit's skinned vertices on their way back from the GPU.
#[derive(Clone, Debug, Default)]
pub struct MeshCapture {
    positions: Arc<OnceLock<Vec<Vec3>>>,
}

impl MeshCapture {
    /// The vertices in the world, in the order that the level's triangles index them, once the
    /// GPU has run the encoder and the device has been polled.
    pub fn positions(&self) -> Option<&[Vec3]> {
        self.positions.get().map(Vec::as_slice)
    }
}

pub(crate) struct Capturer {
    pipeline: wgpu::ComputePipeline,
    bindings: Bindings,
    request: GrowingBuffer,
    readback: Readback,
}

impl Capturer {
    pub fn new(context: &Context) -> Self {
        let (device, shader) = (context.device(), &throng_shaders::CAPTURE);
        let bindings = Bindings::new(device, shader, 1, wgpu::ShaderStages::COMPUTE);
        let layouts = [Some(context.view_bindings.layout()), Some(bindings.layout())];
        Self {
            pipeline: context.compiler.shared_compute_pipeline(Program::new(shader, &layouts)),
            bindings,
            request: GrowingBuffer::new(device, "Capturer::request", wgpu::BufferUsages::empty()),
            readback: Readback::default(),
        }
    }

    pub fn capture(
        &mut self,
        recorder: &mut Recorder<'_>,
        scene: &Scene,
        crowd: &Crowd,
        unit: UnitId,
        level: usize,
    ) -> Result<MeshCapture> {
        let refuse = RenderError::InvalidCapture;
        let model = throng_crowd::sync::shown_model_index(crowd, unit)
            .ok_or(refuse("it is despawned or hidden"))?;
        let (models, views) = (&scene.resident.models, &scene.views);
        let is_prepared =
            !views.cameras.is_empty() && unit.index() < views.lists.frame().slot_capacity as usize;
        let resident = models.whole(model).filter(|_| is_prepared);
        let resident =
            resident.ok_or(refuse("the last `prepare` did not have it, or had no view"))?;
        let vertices = resident
            .model
            .data()
            .meta
            .levels
            .get(level)
            .ok_or(refuse("its model has no such level"))?
            .vertices;

        let device = recorder.device;
        let header: Word = [
            unit.index() as u32,
            resident.first_vertex() + resident.mesh.levels[level].first_vertex,
            vertices.count,
            0,
        ];
        let position_bytes =
            size_of::<Word>() as u64..size_of::<Word>() as u64 * (1 + u64::from(vertices.count));
        self.request.reserve(device, position_bytes.end)?;
        recorder.upload(self.request.buffer(), 0, bytemuck::bytes_of(&header));
        let mut pass = recorder.compute_pass("capture");
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, views.lists.view(0).bind_group, &[]);
        let resources = Resources::default()
            .with(Binding::Request, &self.request)
            .with(Binding::Vertices, &models.pools().vertices);
        pass.set_bind_group(1, self.bindings.bind(device, &resources), &[]);
        dispatch_groups(&mut pass, (vertices.count as usize).div_ceil(GROUP_SIZE));
        drop(pass);
        self.bindings.release();

        let capture = MeshCapture::default();
        let positions = Arc::clone(&capture.positions);
        self.readback.read(
            device,
            recorder.encoder,
            &[(self.request.buffer(), position_bytes)],
            move |bytes| {
                positions.get_or_init(|| {
                    bytes
                        .chunks_exact(size_of::<Word>())
                        .map(|word| bytemuck::pod_read_unaligned(&word[..size_of::<Vec3>()]))
                        .collect()
                });
            },
        );
        Ok(capture)
    }
}
