//! The offscreen scene that calibration draws.

use glam::camera::rh::proj::directx::orthographic;
use glam::{Mat4, Quat, Vec3};
use throng_crowd::{Crowd, ModelId, Transform};
use throng_gpu::internal::{Recorder, TargetShape, create_target};
use throng_gpu::{DepthMode, View, ViewId};

use super::probe_model::{EDGE, probe_model};
use crate::api::{Lighting, Result, Shadows, Show};
use crate::context::Context;
use crate::frame::Scene;
use crate::material::Material;
use crate::views::{Costs, FrameSettings, Lightings, Work, check_views};

pub(super) const TARGET_PX: u32 = 1024;
/// The side of a cascade round a cube, as a multiple of the cube's.
const CASCADE_SIDE: f32 = 1.915;

/// Units strewn through a cube, with one world unit to a pixel.
#[derive(Clone, Copy)]
pub(super) struct Workload {
    pub units: u32,
    pub edge_px: f32,
    pub view_px: u32,
}

pub(super) struct Stage {
    pub work: Work,
    scene: Scene,
    crowd: Crowd,
    model: ModelId,
    /// Colour and depth. Shadows need neither.
    targets: Option<[wgpu::TextureView; 2]>,
}

impl Stage {
    pub fn new(context: &Context, builtin: &Material, work: Work, side_px: u32) -> Self {
        let shape = TargetShape { sample_count: sample_count(work), ..[side_px; 2].into() };
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        let target =
            |format| create_target(context.device(), "Stage::target", shape, format, usage);
        let formats = [context.options.color_format, context.options.depth_format];
        let mut crowd = Crowd::new();
        Self {
            work,
            scene: Scene::new(context, builtin),
            model: crowd.add_model(probe_model()),
            crowd,
            targets: (work != Work::Shadow).then(|| formats.map(target)),
        }
    }

    /// The side of what a workload is drawn into.
    pub fn side_px(&self, workload: &Workload) -> u32 {
        let factor = if self.work == Work::Shadow { CASCADE_SIDE } else { 1.0 };
        (workload.view_px as f32 * factor) as u32
    }

    /// Adds a workload's units from the `first` on, on a view layer of its own.
    pub fn spawn(&mut self, layer: usize, workload: &Workload, first: u32) {
        for index in first..workload.units {
            let [x, y, z] = [0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9]
                .map(|step: f64| (f64::from(index) * step + 0.5).fract() as f32 - 0.5);
            let transform =
                Transform::from_position(Vec3::new(x, y, z) * 0.8 * workload.view_px as f32)
                    .with_rotation(Quat::from_rotation_z(index as f32))
                    .with_scale(workload.edge_px / EDGE);
            let unit = self.crowd.spawn(self.model, transform);
            unit.and_then(|unit| self.crowd.set_view_layers(unit, 1 << layer))
                .expect("the units are valid");
        }
    }

    /// Draws one layer by the rasteriser that `costs` choose.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context,
        (layer, workload): (usize, &Workload),
        costs: Costs,
    ) -> Result<()> {
        let (half, depth_mode) = (workload.view_px as f32 / 2.0, context.options.depth_mode);
        // A cascade fits its camera's frustum, so that must be the cube.
        let deep = if self.targets.is_some() { 4.0 * TARGET_PX as f32 } else { half };
        let near = if depth_mode == DepthMode::Standard { -deep } else { deep };
        let projection = orthographic(-half, half, -half, half, near, -near);
        let size_px = if self.targets.is_some() { workload.view_px } else { 1 };
        let view = View::new(ViewId(0), Mat4::IDENTITY, projection, [size_px; 2])
            .layers(1 << layer)
            .sample_count(sample_count(self.work));
        let shadows =
            Shadows::default().cascades(1).distance(half).resolution(self.side_px(workload));
        let shadows = self.targets.is_none().then_some(shadows);
        let usual = Lighting::default().sun_direction(Vec3::Z).shadows(shadows);
        let cameras =
            check_views(context, &Lightings { usual, ..Default::default() }, &[], &[view])?;
        let own = Some(self.work);
        let costs = &|work: Option<Work>| if work == own { costs } else { Costs::NEVER };
        self.scene.upload(recorder, &self.crowd)?;
        self.scene.prepare(
            recorder,
            context,
            cameras,
            &FrameSettings { show: Show::Lit, costs, last_saving_ns: &|_| 0.0 },
        )?;

        let Some([color, depth]) = &self.targets else { return Ok(()) };
        let clear = wgpu::LoadOp::Clear(depth_mode.clear_value());
        let mut pass = recorder.render_pass("calibration", Some(color), depth, clear);
        pass.set_viewport(0.0, 0.0, size_px as f32, size_px as f32, 0.0, 1.0);
        self.scene.draw(&mut pass, context, view.id(), None, None)
    }
}

fn sample_count(work: Work) -> u32 {
    if work == Work::Multisampled { 4 } else { 1 }
}
