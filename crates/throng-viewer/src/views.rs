//! The middle of the window: a camera for each column, and clicks on units.

use egui::{Rect, Role, Sense, Ui, WidgetInfo};
use throng::glam::Vec3;
use throng::{Hit, ViewId};
use throng_app::scene::chosen_camera;
use throng_app::{Camera, Viewport};

use crate::spot::Spot;
use crate::stage::Stage;

/// From the front, a little to the left and above.
const FIRST_DIRECTION: Vec3 = Vec3::new(0.5, 0.35, 1.0);

/// What a camera keeps in view until someone pans or zooms it.
#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Everything,
    /// Once, since the unit moves.
    Focus,
    Free,
}

pub struct Views {
    cameras: Vec<(Camera, Framing)>,
    /// The one that the keys fly.
    active: usize,
    /// Of the last layout.
    pub viewports: Vec<Viewport>,
}

impl Views {
    pub fn new(stage: &Stage) -> Self {
        let settings = &stage.settings;
        let (camera, framing) = match chosen_camera(settings) {
            Some((eye, target)) => (Camera::looking_at(eye, target), Framing::Free),
            None => (Camera::looking_at(FIRST_DIRECTION, Vec3::ZERO), Framing::Everything),
        };
        let cameras = vec![(Camera { fov: settings.fov.to_radians(), ..camera }, framing)];
        let mut views = Self { cameras, active: 0, viewports: Vec::new() };
        views.split(settings.views as usize);
        views
    }

    pub fn count(&self) -> usize {
        self.cameras.len()
    }

    pub fn camera(&self) -> &Camera {
        &self.cameras[self.active].0
    }

    /// Each new camera is the first, turned further about its target.
    pub fn split(&mut self, count: usize) {
        let (first, framing) = self.cameras[0];
        let turned = |index: usize| {
            let yaw = first.yaw + std::f32::consts::TAU * index as f32 / count as f32;
            (Camera { yaw, ..first }, framing)
        };
        (self.cameras, self.active) = ((0..count).map(turned).collect(), 0);
    }

    pub fn frame_everything(&mut self) {
        self.cameras.iter_mut().for_each(|camera| camera.1 = Framing::Everything);
    }

    pub fn frame_focus(&mut self) {
        self.cameras[self.active].1 = Framing::Focus;
    }

    /// Fills what room `ui` has left, and leaves that room to what goes over it.
    ///
    /// With `takes_spots`, a click gives the surface that it is on, and selects no unit.
    pub fn show(&mut self, ui: &Ui, stage: &mut Stage, takes_spots: bool) -> Option<Spot> {
        let mut spot = None;
        let room = ui.available_rect_before_wrap();
        let width = room.width() / self.count() as f32;
        self.viewports.clear();
        for (index, (camera, framing)) in self.cameras.iter_mut().enumerate() {
            let left = room.left() + index as f32 * width;
            let rect = Rect::from_x_y_ranges(left..=left + width, room.y_range());
            let response =
                ui.interact(rect, ui.scope_id().with(("view", index)), Sense::CLICK | Sense::DRAG);
            let label = || WidgetInfo::labeled(Role::Canvas, true, format!("Camera {index}"));
            response.widget_info(label);
            if response.hovered() {
                self.active = index;
            }

            let before = *camera;
            camera.follow_mouse(&response);
            if index == self.active {
                camera.follow_keys(ui.ctx());
            }
            if (camera.target, camera.distance) != (before.target, before.distance) {
                *framing = Framing::Free;
            }
            let sphere = match *framing {
                Framing::Everything => Some(stage.whole_sphere()),
                Framing::Focus => stage.focus_sphere(),
                Framing::Free => None,
            };
            if let Some((center, radius)) = sphere.filter(|_| rect.is_positive()) {
                camera.frame(center, radius, rect.aspect_ratio());
            }
            if *framing == Framing::Focus {
                *framing = Framing::Free;
            }

            let Some(viewport) = Viewport::new(ui.ctx(), rect, camera, ViewId(index as u32)) else {
                continue;
            };
            if let Some(point) = response.interact_pointer_pos().filter(|_| response.clicked()) {
                let hit =
                    stage.crowd().pick(viewport.screen().ray(viewport.local(point)), u32::MAX);
                if takes_spots {
                    let on_model = hit.filter(|hit| stage.grid.units.contains(&hit.unit));
                    spot = on_model.and_then(|hit| Spot::at(stage.crowd(), hit));
                } else {
                    stage.selected = hit.and_then(|hit| place_in_grid(stage, hit));
                    if response.double_clicked() && stage.selected.is_some() {
                        *framing = Framing::Focus;
                    }
                }
            }
            if index > 0 {
                ui.painter().vline(left, room.y_range(), (2.0, ui.visuals().panel_fill));
            }
            self.viewports.push(viewport);
        }
        spot
    }
}

/// A click on what a unit carries picks that unit.
fn place_in_grid(stage: &Stage, hit: Hit) -> Option<usize> {
    let crowd = stage.crowd();
    let unit = crowd.parent(hit.unit).ok()?.map_or(hit.unit, |(carrier, _)| carrier);
    stage.grid.units.iter().position(|&other| other == unit)
}
