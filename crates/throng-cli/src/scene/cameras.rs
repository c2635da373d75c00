//! The scene's cameras.

use anyhow::{Result, ensure};
use throng::glam::Vec3;
use throng::glam::camera::rh::{proj::directx::perspective_infinite_reverse, view::look_at_mat4};
use throng::{View, ViewId, wgpu};

use super::args::{Camera, SceneArgs};

const NEAR: f32 = 0.1;

/// One column of the split screen.
pub struct Column {
    pub view: View,
    pub left_px: u32,
}

impl Column {
    pub fn set_viewport(&self, pass: &mut wgpu::RenderPass<'_>) {
        let [width, height] = self.view.size();
        pass.set_viewport(self.left_px as f32, 0.0, width as f32, height as f32, 0.0, 1.0);
    }
}

fn eye_and_target(args: &SceneArgs) -> (Vec3, Vec3) {
    let extent = args.extent();
    let (eye, target) = match args.camera {
        Camera::Overview => (Vec3::new(0.0, 0.75, 1.25) * extent, Vec3::Z * 0.08 * extent),
        Camera::Ground => {
            (Vec3::new(0.0, 6.0, extent / 2.0 + 6.0), Vec3::Z * (extent / 2.0 - 24.0))
        }
    };
    (args.eye.unwrap_or(eye), args.target.unwrap_or(target))
}

/// The eye and the target, if a flag has moved either.
pub fn chosen_camera(args: &SceneArgs) -> Option<(Vec3, Vec3)> {
    (args.eye.or(args.target).is_some() || args.camera != Camera::Overview)
        .then(|| eye_and_target(args))
}

/// Gives a view the flags' levels and culling.
pub fn configure(view: View, args: &SceneArgs) -> View {
    view.max_error(args.lod_error)
        .fixed_level(args.lod.0)
        .culling(!args.no_cull)
        .draw_distance(args.draw_distance.unwrap_or(f32::INFINITY))
        .occluder_size(args.occluders)
}

pub fn columns(args: &SceneArgs) -> Result<Vec<Column>> {
    let (eye, target) = eye_and_target(args);
    let [width, height] = args.size;
    ensure!(eye != target, "--eye and --target are the same point");
    ensure!(args.views <= width, "{} views do not fit a width of {width} pixels", args.views);
    let looks_along_y = (target - eye).normalize().cross(Vec3::Y).length() < 1e-6;
    let up = if looks_along_y { Vec3::NEG_Z } else { Vec3::Y };
    // A model a few millimetres tall is seen from less than the usual near distance.
    let near = NEAR.min(0.1 * eye.distance(target));

    let left_of = |index: u32| (u64::from(width) * u64::from(index) / u64::from(args.views)) as u32;
    let column = |index: u32| {
        let [eye, target, up] = [eye, target, up]
            .map(|v| v.rotate_y(std::f32::consts::TAU * index as f32 / args.views as f32));
        let width = left_of(index + 1) - left_of(index);
        let projection =
            perspective_infinite_reverse(args.fov.to_radians(), width as f32 / height as f32, near);
        let view =
            View::new(ViewId(index), look_at_mat4(eye, target, up), projection, [width, height]);
        Column { view: configure(view, args), left_px: left_of(index) }
    };
    Ok((0..args.views).map(column).collect())
}
