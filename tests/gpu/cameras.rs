//! Views for tests.

use throng::glam::camera::rh::proj::directx as projection;
use throng::glam::camera::rh::view::look_at_mat4;
use throng::glam::{Vec2, Vec3, Vec3Swizzles};
use throng::{DepthMode, View, ViewId};

#[derive(Clone, Copy)]
pub struct Camera {
    pub id: u32,
    pub eye: Vec3,
    pub target: Vec3,
    pub size: [u32; 2],
    pub depth_mode: DepthMode,
}

impl Camera {
    /// With reversed depth.
    pub fn new(eye: impl Into<Vec3>, target: impl Into<Vec3>, size: [u32; 2]) -> Self {
        let depth_mode = DepthMode::Reversed;
        Self { id: 0, eye: eye.into(), target: target.into(), size, depth_mode }
    }

    /// 45 degrees high. With reversed depth it has no far plane.
    pub fn perspective(&self) -> View {
        let (angle, aspect) = (std::f32::consts::FRAC_PI_4, self.aspect());
        self.view(match self.depth_mode {
            DepthMode::Standard => projection::perspective(angle, aspect, 0.5, 500.0),
            DepthMode::Reversed => projection::perspective_infinite_reverse(angle, aspect, 0.5),
        })
    }

    /// This many world units high, and 100 deep.
    pub fn orthographic(&self, height: f32) -> View {
        let (x, y) = (height * self.aspect() / 2.0, height / 2.0);
        let near = 100.0 * (1.0 - self.depth_mode.clear_value());
        self.view(projection::orthographic(-x, x, -y, y, near, 100.0 - near))
    }

    fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }

    fn view(&self, clip_from_view: throng::glam::Mat4) -> View {
        let looks_down = (self.target - self.eye).xz() == Vec2::ZERO;
        let up = if looks_down { Vec3::NEG_Z } else { Vec3::Y };
        View::new(
            ViewId(self.id),
            look_at_mat4(self.eye, self.target, up),
            clip_from_view,
            self.size,
        )
    }
}

/// A point's place in pixels from the top left, and its depth.
pub fn project(view: &View, point: impl Into<Vec3>) -> Vec3 {
    let ndc = (view.clip_from_view() * view.view_from_world()).project_point3(point.into());
    let size = Vec2::from(view.size().map(|side| side as f32));
    ((Vec2::new(ndc.x, -ndc.y) * 0.5 + 0.5) * size).extend(ndc.z)
}

pub fn pixel_of(view: &View, point: impl Into<Vec3>) -> [usize; 2] {
    project(view, point).xy().to_array().map(|place| place as usize)
}
