//! Fields that give their value only once the user has settled on it.

use egui::{DragValue, TextEdit, Ui};

/// A number that is returned once the drag or the typing is over, since each change costs a bake.
pub fn settled(
    ui: &mut Ui,
    name: &str,
    value: f32,
    style: impl FnOnce(DragValue<'_>) -> DragValue<'_>,
) -> Option<f32> {
    let id = ui.scope_id().with(name);
    let mut draft = ui.data_mut(|data| data.remove_temp(id)).unwrap_or(value);
    let field = style(DragValue::new(&mut draft)).clamp_existing_to_range(false);
    let response = ui.add(field).accessible_name(name);
    if response.dragged() || response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return None;
    }
    (draft != value).then_some(draft)
}

/// The same for a line of text.
pub fn settled_text(ui: &mut Ui, name: &str, value: &str) -> Option<String> {
    let id = ui.scope_id().with(name);
    let mut draft: String =
        ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| value.into());
    let field = TextEdit::singleline(&mut draft).desired_width(f32::INFINITY);
    if ui.add(field).accessible_name(name).has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return None;
    }
    (draft != value).then_some(draft)
}
