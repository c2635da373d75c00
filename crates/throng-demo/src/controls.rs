//! The mouse, the keys and fingers: the camera, box selection and orders.

use egui::{Key, PointerButton, Rect, Sense};
use throng::UnitId;
use throng::glam::Vec3Swizzles;
use throng_app::{Camera, Viewport, is_narrow};

use crate::MAIN_VIEW;
use crate::battle::Battle;
use crate::land::{hit_ground, on_ground};

const TOUCH_HELP: &str = "Drag to orbit, pinch to zoom.\nTap to select, hold to send.";
const MOUSE_HELP: &str = "Drag to select. Right-click to send, F to fight on.\nRight-drag to orbit, wheel to zoom, WASD to fly. Space pauses.";

/// The least height of the eye over the ground.
const CLEARANCE: f32 = 1.2;

#[derive(Default)]
pub struct Controls {
    pub is_paused: bool,
    pub is_night: bool,
    pub help: &'static str,
    pub selection: Vec<UnitId>,
    /// The box being dragged, in points.
    pub dragged: Option<Rect>,
}

impl Controls {
    /// Says whether the selection has changed.
    pub fn follow(&mut self, ui: &mut egui::Ui, camera: &mut Camera, battle: &mut Battle) -> bool {
        let response =
            ui.interact(ui.max_rect(), egui::Id::unique("field"), Sense::click_and_drag());
        let (has_touch_screen, is_touched) =
            ui.input(|input| (input.has_touch_screen(), input.any_touches()));
        self.help = if has_touch_screen || is_narrow(ui.ctx()) { TOUCH_HELP } else { MOUSE_HELP };
        camera.follow_mouse(&response);
        camera.follow_keys(ui.ctx());
        let eye = camera.eye();
        camera.target.y += (on_ground(eye.xz()).y + CLEARANCE - eye.y).max(0.0);

        let [pauses, fights, darkens] =
            [Key::Space, Key::F, Key::N].map(|key| ui.input(|input| input.key_pressed(key)));
        self.is_paused ^= pauses;
        self.is_night ^= darkens;
        if fights {
            battle.command(&self.selection, None);
        }
        let viewport = Viewport::new(ui.ctx(), response.rect, camera, MAIN_VIEW);
        let Some((viewport, pointer)) = viewport.zip(response.interact_pointer_pos()) else {
            return false;
        };
        let screen = viewport.screen();
        if response.secondary_clicked()
            && let Some(goal) = hit_ground(screen.ray(viewport.local(pointer)))
        {
            battle.command(&self.selection, Some(goal));
        }
        if response.dragged_by(PointerButton::Primary) && !is_touched {
            let origin = ui.input(|input| input.pointer.press_origin());
            self.dragged = origin.map(|origin| Rect::from_two_pos(origin, pointer));
            return false;
        }

        // A click is a small box, which a running soldier is less likely to slip out of than a ray.
        let side = if has_touch_screen { 32.0 } else { 4.0 };
        let clicked = response.clicked().then(|| Rect::from_center_size(pointer, [side; 2].into()));
        let Some(area) = self.dragged.take().or(clicked) else { return false };
        let units = battle.crowd.pick_rect_carriers(
            &screen,
            [area.min, area.max].map(|corner| viewport.local(corner)),
            u32::MAX,
        );
        self.selection = units.into_iter().filter(|&unit| battle.is_living_soldier(unit)).collect();
        true
    }
}
