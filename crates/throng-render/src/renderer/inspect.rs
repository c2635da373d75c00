//! What a host can ask of a renderer: statistics, picks and meshes.

use throng_crowd::{Crowd, UnitId};
use throng_gpu::{PassTimer, ViewId};

use super::Renderer;
use crate::api::{RenderStats, Result};
use crate::readback::{Capturer, MeshCapture, Pick, Picker};

impl Renderer {
    /// The figures of the newest frame that the GPU has finished.
    pub fn stats(&self) -> RenderStats {
        RenderStats { passes: self.recording.timer.latest(), ..self.state.stats.latest() }
    }

    /// The workgroups that each pass over all units took in the last frame, for tests.
    #[doc(hidden)]
    pub fn visit_count(&self) -> usize {
        self.state.scene.views.lists.frame().visit_count as usize
    }

    /// Has the statistics say what becomes of this unit in each view.
    pub fn watch(&mut self, unit: impl Into<Option<UnitId>>) {
        self.state.watched = unit.into();
    }

    /// Timestamps that put one of the host's passes into [`RenderStats::passes`], if the device has any.
    ///
    /// The pass must be recorded with them, after this frame's [`prepare`](Self::prepare).
    pub fn time_pass(&mut self, name: &'static str) -> Option<PassTimer> {
        self.recording.timer.time(name)
    }

    /// Finds the unit that the last [`prepare`](Self::prepare) shows at a pixel of a view, counted
    /// from the viewport's top left corner. Only other units can hide it.
    ///
    /// It costs one more run of the view's vertex shaders.
    pub fn pick(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: ViewId,
        pixel: [u32; 2],
    ) -> Result<Pick> {
        self.record((device, queue, encoder), |state, recorder| {
            let picker = state.picker.get_or_insert_with(|| Picker::new(&state.context.compiler));
            picker.draw_and_read(recorder, &state.context, &state.scene, view, pixel)
        })
    }

    /// Finds the unit at a pixel of a texture that [`Pass::unit_ids`](crate::Pass::unit_ids) has
    /// drawn in this frame, so behind the host's own depth.
    pub fn pick_from(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        unit_ids: &wgpu::TextureView,
        pixel: [u32; 2],
    ) -> Result<Pick> {
        self.record((device, queue, encoder), |state, recorder| {
            let picker = state.picker.get_or_insert_with(|| Picker::new(&state.context.compiler));
            picker.read(recorder, &state.scene, unit_ids, pixel)
        })
    }

    /// Reads one level of a shown unit back from the skinning shader, as the last
    /// [`prepare`](Self::prepare) posed it.
    pub fn capture_mesh(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        crowd: &Crowd,
        unit: UnitId,
        level: usize,
    ) -> Result<MeshCapture> {
        self.record((device, queue, encoder), |state, recorder| {
            let capturer = state.capturer.get_or_insert_with(|| Capturer::new(&state.context));
            capturer.capture(recorder, &state.scene, crowd, unit, level)
        })
    }
}
