//! The transport, and the ruler with its playhead and event marks.

use anyhow::Result;
use egui::{
    Align2, Button, Color32, DragValue, FontId, Key, Modifiers, Rect, Role, Sense, Shape, Stroke,
    Ui, WidgetInfo, pos2, vec2,
};
use throng::Clip;

use crate::clips::{choice_name, clip_name};
use crate::document::Document;
use crate::events::{EventForm, events_of};
use crate::stage::Stage;

const RULER_HEIGHT: f32 = 58.0;
/// The row of times at the top, which the marks leave free for scrubbing.
const SCALE_HEIGHT: f32 = 20.0;
const MARK_COLOR: Color32 = Color32::from_rgb(240, 175, 60);
const PLAYHEAD_COLOR: Color32 = Color32::from_rgb(110, 185, 255);
/// How long a mark stays lit after the playhead has crossed it.
const FLASH_SECONDS: f32 = 0.1;
const STEPS_PER_SECOND: f32 = 60.0;

#[derive(Default)]
pub struct Timeline {
    form: EventForm,
}

/// Ties clip time to the window.
struct Ruler {
    rect: Rect,
    duration: f32,
}

impl Timeline {
    /// The same with and without a clip, so that the picture stays still.
    pub const HEIGHT: f32 = RULER_HEIGHT + 58.0;

    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, document: &mut Document) -> Result<()> {
        ui.add_space(4.0);
        row(ui, "transport", |ui| transport(ui, stage))?;
        let size = vec2(ui.available_width(), RULER_HEIGHT);
        let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Timeline"));
        ui.painter().rect_filled(rect, 3.0, ui.visuals().extreme_bg_color);

        let model = stage.model().clone();
        let playhead = stage.playhead().map(|(clip, seconds)| (clip.index(), seconds));
        let playhead = playhead.and_then(|(index, seconds)| Some((model.clip_at(index)?, seconds)));
        let Some((clip, seconds)) = playhead else {
            ui.weak("Choose a clip to see its events");
            return Ok(());
        };
        let ruler = Ruler { rect: rect.shrink2(vec2(10.0, 0.0)), duration: clip.duration() };
        let mut wanted = response.interact_pointer_pos().map(|point| ruler.seconds_at(point.x));
        ruler.paint_scale(ui, clip);
        wanted = self.marks(ui, &ruler, (clip, seconds), document).or(wanted);
        if let Some(seconds) = wanted.or_else(|| stepped(ui, clip, seconds)) {
            stage.is_paused = true;
            stage.seek(seconds)?;
        }
        let seconds = stage.playhead().map_or(seconds, |(_, seconds)| seconds);
        ui.painter().vline(ruler.x_of(seconds), rect.y_range(), (2.0, PLAYHEAD_COLOR));
        row(ui, "event", |ui| self.form.show(ui, document, clip, seconds));
        Ok(())
    }

    /// Returns the time of a mark that is being clicked or dragged.
    fn marks(
        &mut self,
        ui: &Ui,
        ruler: &Ruler,
        (clip, playhead_seconds): (Clip<'_>, f32),
        document: &mut Document,
    ) -> Option<f32> {
        let mut wanted = None;
        for (index, event) in events_of(document, clip).iter().enumerate() {
            // Two rows, so that the names of neighbours do not collide.
            let y = ruler.rect.top() + SCALE_HEIGHT + 8.0 + 15.0 * (index % 2) as f32;
            let grip = Rect::from_center_size(pos2(ruler.x_of(event.time()), y), vec2(14.0, 15.0));
            let sense =
                if document.is_editable() { Sense::click_and_drag() } else { Sense::click() };
            let response = ui.interact(grip, ui.scope_id().with(("mark", index)), sense);
            let label = format!("{} at {:.3} s", event.name(), event.time());
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &label));

            let is_moving = response.dragged() || response.drag_stopped();
            let pointer = response.interact_pointer_pos().filter(|_| is_moving);
            let seconds = pointer.map_or(event.time(), |point| ruler.seconds_at(point.x));
            if response.clicked() || is_moving {
                self.form.select(clip.index(), event);
                wanted = Some(seconds);
            }
            if response.drag_stopped() {
                self.form.move_selected(document, clip, seconds);
            }
            let is_lit = self.form.is_selected(clip.index(), event)
                || (0.0..FLASH_SECONDS).contains(&(playhead_seconds - seconds));
            ruler.paint_mark(
                ui,
                seconds,
                y,
                event.name(),
                if is_lit { Color32::WHITE } else { MARK_COLOR },
            );
            response.on_hover_text(label);
        }
        wanted
    }
}

/// It scrolls where the window is too narrow for it.
fn row<T>(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let area = egui::ScrollArea::horizontal().id_salt(name);
    area.show(ui, |ui| ui.horizontal(contents).inner).inner
}

fn transport(ui: &mut Ui, stage: &mut Stage) -> Result<()> {
    let pressed = |ui: &Ui, key| {
        !ui.ctx().egui_wants_keyboard_input()
            && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
    };
    let play =
        Button::new(if stage.is_paused { "Play" } else { "Pause" }).min_size(vec2(52.0, 0.0));
    if ui.add(play).on_hover_text("Space").clicked() || pressed(ui, Key::Space) {
        stage.is_paused ^= true;
    }
    let label = ui.label("Speed");
    let speed = DragValue::new(&mut stage.speed).range(0.01..=4.0).speed(0.01).fixed_decimals(2);
    ui.add(speed).labelled_by(label.id);
    let label = ui.label("Fade");
    let fade = DragValue::new(&mut stage.fade_seconds).range(0.0..=10.0).speed(0.01).suffix(" s");
    ui.add(fade).labelled_by(label.id).on_hover_text("How long a change of clip takes");

    let back = ui.add_enabled(stage.previous().is_some(), Button::new("Fade back"));
    if let Some(previous) = stage.previous() {
        let hint = format!("To {} (B)", choice_name(stage.model(), previous));
        if back.on_hover_text(hint).clicked() || pressed(ui, Key::B) {
            stage.is_paused = false;
            stage.choose(previous)?;
        }
    }
    ui.separator();
    if let (Some((clip, seconds)), Some(playback)) = (stage.playhead(), stage.playback()) {
        ui.monospace(format!("{seconds:.3} / {:.3} s", clip.duration()));
        if playback.weight < 1.0 {
            ui.label(format!("fading in: {:.0}%", 100.0 * playback.weight));
        }
        ui.add(egui::Label::new(egui::RichText::new(clip_name(clip)).strong()).truncate());
    }
    Ok(())
}

/// Where the left and right keys lead: a step on, or with Shift a baked frame on.
fn stepped(ui: &Ui, clip: Clip<'_>, seconds: f32) -> Option<f32> {
    if ui.ctx().egui_wants_keyboard_input() {
        return None;
    }
    let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
    let (forward, back) = (presses(Key::ArrowRight), presses(Key::ArrowLeft));
    if forward == back {
        return None;
    }
    let stops: Vec<f32> = if ui.input(|input| input.modifiers.shift) {
        clip.frame_times().collect()
    } else {
        // The grid near the playhead, and the clip's ends to wrap round to.
        let (now, reach) = ((seconds * STEPS_PER_SECOND).round(), (forward + back) as i32);
        let near = (-reach..=reach).map(|steps| (now + steps as f32) / STEPS_PER_SECOND);
        let inside = near.filter(|&time| time > 0.0 && time < clip.duration());
        [0.0].into_iter().chain(inside).chain([clip.duration()]).collect()
    };
    (0..forward.abs_diff(back)).try_fold(seconds, |from, _| match forward > back {
        true => stops.iter().find(|&&time| time > from + 1e-3).or(stops.first()).copied(),
        false => stops.iter().rfind(|&&time| time < from - 1e-3).or(stops.last()).copied(),
    })
}

impl Ruler {
    fn x_of(&self, seconds: f32) -> f32 {
        self.rect.left() + self.rect.width() * (seconds / self.duration.max(1e-6))
    }

    fn seconds_at(&self, x: f32) -> f32 {
        ((x - self.rect.left()) / self.rect.width().max(1.0)).clamp(0.0, 1.0) * self.duration
    }

    /// Round times along the top, and the baked frames along the bottom.
    fn paint_scale(&self, ui: &Ui, clip: Clip<'_>) {
        let (painter, weak, rect) = (ui.painter(), ui.visuals().weak_text_color(), self.rect);
        let least_step = (70.0 * self.duration / rect.width().max(70.0)).max(0.001);
        let decade = 10f32.powf(least_step.log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * decade);
        let step = steps.find(|&step| step >= least_step).unwrap_or(10.0 * decade);
        let decimals = (-step.log10() - 0.01).ceil().max(0.0) as usize;
        for seconds in (0..=(self.duration / step) as u32).map(|index| index as f32 * step) {
            let (x, text) = (self.x_of(seconds), format!("{seconds:.decimals$}"));
            painter.vline(x, rect.y_range(), (1.0, weak.gamma_multiply(0.3)));
            if x + 24.0 < rect.right() {
                let at = pos2(x + 3.0, rect.top() + 3.0);
                painter.text(at, Align2::LEFT_TOP, text, FontId::proportional(11.0), weak);
            }
        }
        let skipped = clip.frame_count().div_ceil(rect.width().max(1.0) as usize).max(1);
        for seconds in clip.frame_times().step_by(skipped) {
            painter.vline(self.x_of(seconds), rect.bottom() - 5.0..=rect.bottom(), (1.0, weak));
        }
    }

    fn paint_mark(&self, ui: &Ui, seconds: f32, y: f32, name: &str, color: Color32) {
        let (painter, at) = (ui.painter(), pos2(self.x_of(seconds), y));
        let corners = [vec2(0.0, -6.0), vec2(6.0, 0.0), vec2(0.0, 6.0), vec2(-6.0, 0.0)];
        painter.add(Shape::convex_polygon(corners.map(|to| at + to).into(), color, Stroke::NONE));
        let (offset, align) = match at.x + 80.0 < self.rect.right() {
            true => (9.0, Align2::LEFT_CENTER),
            false => (-9.0, Align2::RIGHT_CENTER),
        };
        painter.text(at + vec2(offset, 0.0), align, name, FontId::proportional(12.0), color);
    }
}
