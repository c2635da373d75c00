//! The mouse and the keys: the camera, box selection and orders.

use egui::{Key, PointerButton, Rect, Sense};
use throng::glam::Vec3Swizzles;
use throng_app::{Camera, Viewport};

use crate::MAIN_VIEW;
use crate::battle::Battle;
use crate::land::{hit_ground, on_ground};

pub const HELP: &str = "Drag to select. Right-click to send, F to fight on.\nRight-drag to orbit, wheel to zoom, WASD to fly. Space pauses.";

/// The least height of the eye over the ground.
const CLEARANCE: f32 = 1.2;

#[derive(Default)]
pub struct Controls {
    pub is_paused: bool,
    /// Indices of soldiers.
    pub selection: Vec<usize>,
    /// The box being dragged, in points.
    pub dragged: Option<Rect>,
}

impl Controls {
    /// Says whether the selection has changed.
    pub fn follow(&mut self, ui: &mut egui::Ui, camera: &mut Camera, battle: &mut Battle) -> bool {
        let response =
            ui.interact(ui.max_rect(), egui::Id::unique("field"), Sense::click_and_drag());
        camera.follow_mouse(&response);
        camera.follow_keys(ui.ctx());
        let eye = camera.eye();
        camera.target.y += (on_ground(eye.xz()).y + CLEARANCE - eye.y).max(0.0);

        let [pauses, fights] =
            [Key::Space, Key::F].map(|key| ui.input(|input| input.key_pressed(key)));
        self.is_paused ^= pauses;
        if fights {
            battle.command(self.selection.iter().copied(), None);
        }
        let viewport = Viewport::new(ui.ctx(), response.rect, camera, MAIN_VIEW);
        let Some((viewport, pointer)) = viewport.zip(response.interact_pointer_pos()) else {
            return false;
        };
        let screen = viewport.screen();
        if response.secondary_clicked()
            && let Some(goal) = hit_ground(screen.ray(viewport.local(pointer)))
        {
            battle.command(self.selection.iter().copied(), Some(goal));
        }
        if response.dragged_by(PointerButton::Primary) {
            let origin = ui.input(|input| input.pointer.press_origin());
            self.dragged = origin.map(|origin| Rect::from_two_pos(origin, pointer));
            return false;
        }

        // A click is a small box, which a running soldier is less likely to slip out of than a ray.
        let clicked = response.clicked().then(|| Rect::from_center_size(pointer, [4.0; 2].into()));
        let Some(area) = self.dragged.take().or(clicked) else { return false };
        let units = battle.crowd.pick_rect(
            &screen,
            [area.min, area.max].map(|corner| viewport.local(corner)),
            u32::MAX,
        );
        self.selection = units.into_iter().filter_map(|unit| battle.soldier_of(unit)).collect();
        true
    }
}
