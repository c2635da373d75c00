//! Numbers, rows and bars that the panels share.

use egui::{Color32, Role, Sense, Ui, WidgetInfo, vec2};

pub const BLUE: Color32 = Color32::from_rgb(70, 130, 205);
pub const ORANGE: Color32 = Color32::from_rgb(205, 125, 45);

/// With commas between the thousands.
pub fn count(number: impl TryInto<u64>) -> String {
    let digits = number.try_into().unwrap_or(u64::MAX).to_string();
    let mut text = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

pub fn bytes(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..1_048_576 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1_048_576.0),
    }
}

/// A name on the left and its value on the right.
pub fn row(ui: &mut Ui, name: &str, value: &str) {
    bar(ui, name, value, 0.0, Color32::TRANSPARENT);
}

/// A row over a bar that fills `share` of its width. A screen reader hears "name: value".
pub fn bar(ui: &mut Ui, name: &str, value: &str, share: f32, color: Color32) {
    let font = egui::TextStyle::Body.resolve(ui.style());
    let size = vec2(ui.available_width(), ui.text_style_height(&egui::TextStyle::Body));
    let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{name}: {value}")));

    let (painter, visuals) = (ui.painter(), ui.visuals());
    if share > 0.0 {
        let filled = rect.with_max_x(rect.left() + (share.min(1.0) * rect.width()).max(2.0));
        painter.rect_filled(filled, 2.0, color.gamma_multiply(0.45));
    }
    let (inner, strong) = (rect.shrink2(vec2(3.0, 0.0)), visuals.strong_text_color());
    let right = egui::Align2::RIGHT_CENTER;
    let taken = painter.text(inner.right_center(), right, value, font.clone(), strong);
    painter.with_clip_rect(rect.with_max_x(taken.left() - 4.0)).text(
        inner.left_center(),
        egui::Align2::LEFT_CENTER,
        name,
        font,
        visuals.widgets.inactive.text_color(),
    );
}

/// `part` of `whole`, and none of nothing.
pub fn share(part: f64, whole: f64) -> f32 {
    if whole > 0.0 { (part / whole) as f32 } else { 0.0 }
}

pub fn warning(ui: &mut Ui, text: String) {
    ui.colored_label(ui.visuals().warn_fg_color, text);
}

/// Rows that fold away under a title, whose `figure` may change without unfolding them.
pub fn section(ui: &mut Ui, title: &str, figure: &str, open: bool, rows: impl FnOnce(&mut Ui)) {
    let text = if figure.is_empty() { title.to_owned() } else { format!("{title}: {figure}") };
    let header = egui::CollapsingHeader::new(text).id_salt(title).default_open(open);
    header.show_unindented(ui, |ui| ui.push_id(title, rows));
}
