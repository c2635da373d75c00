//! A camera that orbits, pans, zooms and flies, at any scale.

use std::f32::consts::FRAC_PI_2;

use egui::{Key, PointerButton, Pos2, Rect, Response};
use throng::glam::camera::rh::proj::directx::perspective_infinite_reverse;
use throng::glam::{Mat4, Quat, Vec2, Vec3};
use throng::{Screen, View, ViewId, wgpu};

const RADIANS_PER_POINT: f32 = 0.006;
const ZOOM_PER_POINT: f32 = 0.004;
/// Flying covers this many times the distance to the target in a second.
const FLY_RATE: f32 = 0.8;
const FAST_FLY_FACTOR: f32 = 4.0;
/// Reversed float depth has precision to spare.
const NEAR_SHARE: f32 = 0.005;

/// Y is up. Every speed follows the distance to the target, so a model's units do not matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: Vec3,
    pub distance: f32,
    /// Radians about Y. At 0 the eye is on the target's +Z side.
    pub yaw: f32,
    /// Radians of the eye above the target.
    pub pitch: f32,
    /// Vertical, in radians.
    pub fov: f32,
    /// Dragging with this orbits. The right button, unless it is this one, looks round.
    pub orbit_button: PointerButton,
}

impl Camera {
    pub fn looking_at(eye: Vec3, target: Vec3) -> Self {
        let offset = eye - target;
        Self {
            target,
            distance: offset.length().max(f32::EPSILON),
            yaw: offset.x.atan2(offset.z),
            pitch: offset.y.atan2(offset.x.hypot(offset.z)),
            fov: 45f32.to_radians(),
            orbit_button: PointerButton::Primary,
        }
    }

    fn world_from_view(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.world_from_view() * Vec3::Z * self.distance
    }

    /// Moves so that a sphere just fits a viewport whose width is `aspect` times its height.
    pub fn frame(&mut self, center: Vec3, radius: f32, aspect: f32) {
        let half_angle = ((self.fov / 2.0).tan() * aspect.min(1.0)).atan();
        (self.target, self.distance) = (center, radius / half_angle.sin());
    }

    /// With reversed depth and no far plane.
    pub fn view(&self, id: ViewId, size_px: [u32; 2]) -> View {
        let view_from_world =
            Mat4::from_quat(self.world_from_view().inverse()) * Mat4::from_translation(-self.eye());
        let aspect = size_px[0] as f32 / size_px[1] as f32;
        let projection = perspective_infinite_reverse(self.fov, aspect, NEAR_SHARE * self.distance);
        View::new(id, view_from_world, projection, size_px)
    }

    /// Follows the mouse on a widget that senses drags. The middle button or Shift pans.
    ///
    /// On a touch screen one finger orbits, and two pan and zoom.
    pub fn follow_mouse(&mut self, response: &Response) {
        let (shift, is_touched, fingers) = response
            .ctx
            .input(|input| (input.modifiers.shift, input.any_touches(), input.multi_touch()));
        let drag = fingers.map_or(response.drag_delta(), |fingers| fingers.translation_delta);
        let drag = Vec2::from(<[f32; 2]>::from(drag));
        let orbits = response.dragged_by(self.orbit_button) || (is_touched && response.dragged());
        if response.dragged_by(PointerButton::Middle) || (orbits && (shift || fingers.is_some())) {
            let units_per_point =
                2.0 * self.distance * (self.fov / 2.0).tan() / response.rect.height().max(1.0);
            self.target +=
                self.world_from_view() * Vec3::new(-drag.x, drag.y, 0.0) * units_per_point;
        } else if orbits {
            self.turn(drag);
        } else if response.dragged_by(PointerButton::Secondary) {
            let eye = self.eye();
            self.turn(0.5 * drag);
            self.target += eye - self.eye();
        }
        if response.hovered() {
            let factor = response.ctx.input(|input| {
                (-ZOOM_PER_POINT * input.smooth_scroll_delta().y).exp() / input.zoom_delta()
            });
            // Any nearer, and the eye would round to the target.
            let nearest = (1e-5 * self.target.length()).max(1e-9);
            self.distance = (self.distance * factor).min(1e12).max(nearest);
        }
    }

    /// Flies with W, A, S and D, sinks with Q and rises with E, unless text is being typed.
    pub fn follow_keys(&mut self, context: &egui::Context) {
        if context.text_edit_focused() {
            return;
        }
        self.target += context.input(|input| {
            let held = |key| f32::from(input.key_down(key) && !input.modifiers.command);
            let in_view = Vec3::new(held(Key::D) - held(Key::A), 0.0, held(Key::S) - held(Key::W));
            let way = self.world_from_view() * in_view + Vec3::Y * (held(Key::E) - held(Key::Q));
            let rate = FLY_RATE * if input.modifiers.shift { FAST_FLY_FACTOR } else { 1.0 };
            way.normalize_or_zero() * rate * self.distance * input.stable_dt.min(0.1)
        });
    }

    fn turn(&mut self, points: Vec2) {
        self.yaw -= RADIANS_PER_POINT * points.x;
        self.pitch = (self.pitch + RADIANS_PER_POINT * points.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }
}

/// A camera's view in a rectangle of the window, which ties egui's points to the world.
#[derive(Clone, Copy)]
pub struct Viewport {
    pub view: View,
    /// In egui's points.
    pub rect: Rect,
    pub origin_px: [u32; 2],
}

impl Viewport {
    /// None if no whole pixel of `rect` is in the window.
    pub fn new(context: &egui::Context, rect: Rect, camera: &Camera, id: ViewId) -> Option<Self> {
        let rect = rect.intersect(context.viewport_rect());
        let [min, max] = [rect.min, rect.max].map(|corner| {
            [corner.x, corner.y].map(|at| (at * context.pixels_per_point()).round() as u32)
        });
        let size_px = [0, 1].map(|axis| max[axis].saturating_sub(min[axis]));
        (!size_px.contains(&0)).then(|| Self {
            view: camera.view(id, size_px),
            rect,
            origin_px: min,
        })
    }

    /// Has a pass draw in it.
    pub fn enter(&self, pass: &mut wgpu::RenderPass<'_>) {
        let [[x, y], [width, height]] =
            [self.origin_px, self.view.size()].map(|pair| pair.map(|px| px as f32));
        pass.set_viewport(x, y, width, height, 0.0, 1.0);
    }

    /// The same camera for `Crowd::pick` and `pick_rect`, measured in [`Self::local`] points.
    pub fn screen(&self) -> Screen {
        let size = Vec2::new(self.rect.width(), self.rect.height());
        Screen::new(self.view.view_from_world(), self.view.clip_from_view(), size)
    }

    /// A point of the window, from this viewport's top left corner.
    pub fn local(&self, point: Pos2) -> Vec2 {
        Vec2::new(point.x - self.rect.left(), point.y - self.rect.top())
    }

    /// Where a point of the world is in the window, unless it is behind the near plane.
    pub fn project(&self, world: Vec3) -> Option<Pos2> {
        let clip = self.view.clip_from_view() * (self.view.view_from_world() * world.extend(1.0));
        let share = egui::vec2(0.5 + 0.5 * clip.x / clip.w, 0.5 - 0.5 * clip.y / clip.w);
        (clip.w >= clip.z).then(|| self.rect.lerp_inside(share))
    }
}
