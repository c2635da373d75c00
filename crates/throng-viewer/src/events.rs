//! Adding, changing and removing a clip's events.

use egui::{Button, DragValue, Key, TextEdit, Ui};
use throng::bake::RecipeEvent;
use throng::{Clip, Payload};

use crate::document::Document;

/// The fields under the timeline: those of the selected event, or of the next new one.
#[derive(Default)]
pub struct EventForm {
    name: String,
    int: i64,
    float: f32,
    string: String,
    /// A clip's index and one of its events, by value, so that an undo cannot make it another.
    selected: Option<(usize, RecipeEvent)>,
}

/// From the recipe if there is one, so that an edit shows before it is baked.
pub fn events_of(document: &Document, clip: Clip<'_>) -> Vec<RecipeEvent> {
    match document.recipe() {
        Some(recipe) => recipe.events(clip.index()),
        None => clip.events().map(|own| event(own.name(), own.time(), own.payload())).collect(),
    }
}

fn event(name: &str, seconds: f32, payload: Payload<'_>) -> RecipeEvent {
    RecipeEvent::new(name, seconds).int(payload.int).float(payload.float).string(payload.string)
}

/// To the millisecond, which reads well in a recipe, and never past the clip's end.
fn tidy(seconds: f32, clip: Clip<'_>) -> f32 {
    ((1e3 * seconds).round() / 1e3).min(clip.duration())
}

impl EventForm {
    pub fn is_selected(&self, clip: usize, event: &RecipeEvent) -> bool {
        self.selected.as_ref().is_some_and(|selected| (selected.0, &selected.1) == (clip, event))
    }

    pub fn select(&mut self, clip: usize, event: &RecipeEvent) {
        let Payload { int, float, string, .. } = event.payload();
        let selected = Some((clip, event.clone()));
        *self = Self { name: event.name().into(), int, float, string: string.into(), selected };
    }

    pub fn move_selected(&mut self, document: &mut Document, clip: Clip<'_>, seconds: f32) {
        let replaced = self.selected_index(document, clip);
        self.write(document, clip, replaced, tidy(seconds, clip));
    }

    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, clip: Clip<'_>, seconds: f32) {
        let selected = self.selected_index(document, clip);
        if document.recipe().is_none() && selected.is_none() {
            ui.weak("To add events, open the model's .glb, .gltf, .fbx or recipe file");
            return;
        }
        if !document.is_editable() {
            ui.disable();
        }
        let entered = self.fields(ui);
        let has_name = !self.name.trim().is_empty();
        let old = self.selected.as_ref().map(|(_, event)| event).filter(|_| selected.is_some());
        let changed_at = old.filter(|&old| *old != self.event(old.time())).map(RecipeEvent::time);
        // Enter changes the selected event only while the playhead is still on it.
        let is_on_it = old.is_some_and(|old| (old.time() - seconds).abs() < 2e-3);

        let add = ui.add_enabled(has_name, Button::new("Add event"));
        let add =
            add.on_hover_text("At the playhead").on_disabled_hover_text("Give it a name first");
        if add.clicked() || (entered && has_name && !is_on_it) {
            return self.write(document, clip, None, tidy(seconds, clip));
        }
        let Some(index) = selected else { return };
        let change = ui.add_enabled(has_name && changed_at.is_some(), Button::new("Change"));
        if let Some(seconds) = changed_at.filter(|_| change.clicked() || (entered && has_name)) {
            return self.write(document, clip, selected, seconds);
        }
        let deleted = !ui.ctx().egui_wants_keyboard_input()
            && ui.input(|input| input.key_pressed(Key::Delete));
        if ui.button("Remove").accessible_name("Remove event").on_hover_text("Delete").clicked()
            || deleted
        {
            document.edit(|recipe| recipe.remove_event(clip.index(), index));
        }
    }

    /// Says whether Enter was pressed in a text field.
    fn fields(&mut self, ui: &mut Ui) -> bool {
        let text = |ui: &mut Ui, text: &mut String, hint: &str, width: f32| {
            let field = ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(width));
            field.accessible_name(hint).lost_focus()
                && ui.input(|input| input.key_pressed(Key::Enter))
        };
        let in_name = text(ui, &mut self.name, "Event name", 110.0);
        ui.add(DragValue::new(&mut self.int).prefix("int ")).accessible_name("Event integer");
        let float = DragValue::new(&mut self.float).speed(0.01).prefix("float ");
        ui.add(float).accessible_name("Event float");
        text(ui, &mut self.string, "string", 70.0) || in_name
    }

    fn event(&self, seconds: f32) -> RecipeEvent {
        RecipeEvent::new(self.name.trim(), seconds)
            .int(self.int)
            .float(self.float)
            .string(&self.string)
    }

    fn selected_index(&self, document: &Document, clip: Clip<'_>) -> Option<usize> {
        events_of(document, clip).iter().position(|event| self.is_selected(clip.index(), event))
    }

    fn write(
        &mut self,
        document: &mut Document,
        clip: Clip<'_>,
        replaced: Option<usize>,
        seconds: f32,
    ) {
        let (clip, event) = (clip.index(), self.event(seconds));
        let is_written = document.edit(|recipe| {
            replaced.map_or(Ok(()), |index| recipe.remove_event(clip, index))?;
            recipe.add_event(clip, &event)
        });
        if is_written {
            self.selected = Some((clip, event));
        }
    }
}
