//! The scene's cameras.

use anyhow::{Result, ensure};
use throng::glam::Vec3;
use throng::glam::camera::rh::{proj::directx::perspective_infinite_reverse, view::look_at_mat4};
use throng::{View, ViewId, wgpu};

use super::{CameraPreset, SceneSettings};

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

fn eye_and_target(settings: &SceneSettings) -> (Vec3, Vec3) {
    let extent = settings.extent();
    let (eye, target) = match settings.camera {
        CameraPreset::Overview => (Vec3::new(0.0, 0.75, 1.25) * extent, Vec3::Z * 0.08 * extent),
        CameraPreset::Ground => {
            (Vec3::new(0.0, 6.0, extent / 2.0 + 6.0), Vec3::Z * (extent / 2.0 - 24.0))
        }
    };
    (settings.eye.unwrap_or(eye), settings.target.unwrap_or(target))
}

/// The eye and the target, if the settings move either.
pub fn chosen_camera(settings: &SceneSettings) -> Option<(Vec3, Vec3)> {
    (settings.eye.or(settings.target).is_some() || settings.camera != CameraPreset::Overview)
        .then(|| eye_and_target(settings))
}

/// Gives a view the settings' levels and culling.
pub fn configure(view: View, settings: &SceneSettings) -> View {
    view.max_error(settings.lod_error)
        .fixed_level(settings.lod)
        .supersample(settings.supersamples)
        .triangle_budget(settings.triangle_budget)
        .culling(!settings.no_cull)
        .draw_distance(settings.draw_distance.unwrap_or(f32::INFINITY))
        .occluder_size(settings.occluders)
}

pub fn columns(settings: &SceneSettings) -> Result<Vec<Column>> {
    let (eye, target) = eye_and_target(settings);
    let [width, height] = settings.size;
    ensure!(eye != target, "--eye and --target are the same point");
    ensure!(
        settings.views <= width,
        "{} views do not fit a width of {width} pixels",
        settings.views
    );
    let looks_along_y = (target - eye).normalize().cross(Vec3::Y).length() < 1e-6;
    let up = if looks_along_y { Vec3::NEG_Z } else { Vec3::Y };
    // A model a few millimetres tall is seen from less than the usual near distance.
    let near = NEAR.min(0.1 * eye.distance(target));

    let left_of =
        |index: u32| (u64::from(width) * u64::from(index) / u64::from(settings.views)) as u32;
    let column = |index: u32| {
        let [eye, target, up] = [eye, target, up]
            .map(|v| v.rotate_y(std::f32::consts::TAU * index as f32 / settings.views as f32));
        let width = left_of(index + 1) - left_of(index);
        let projection = perspective_infinite_reverse(
            settings.fov.to_radians(),
            width as f32 / height as f32,
            near,
        );
        let view =
            View::new(ViewId(index), look_at_mat4(eye, target, up), projection, [width, height]);
        Column { view: configure(view, settings), left_px: left_of(index) }
    };
    Ok((0..settings.views).map(column).collect())
}
