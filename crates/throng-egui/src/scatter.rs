//! The scatter panel: the states of each field's chunks, and a heat map of them.

use egui::{Color32, ComboBox, Rect, Rgba, Role, Sense, Ui, Vec2, WidgetInfo, pos2};
use throng_scatter::{ChunkStats, FieldStats, Heat, Scatter, ScatterStats};

use crate::widgets::{BLUE, bar, count, row, section, share, warning};

const MAP_SIDE: f32 = 150.0;

pub fn show(ui: &mut Ui, scatter: &mut Scatter, stats: &ScatterStats) {
    if stats.fields.is_empty() {
        ui.weak("There are no fields");
    }
    for (index, field) in stats.fields.iter().enumerate() {
        let items = format!("{} items", count(field.accepted));
        section(ui, &format!("Field {index}"), &items, index == 0, |ui| {
            show_chunks(ui, field);
            show_heat(ui, scatter, field);
        });
        // Outside the section, so that folding it hides no trouble.
        for (amount, trouble) in [
            (field.overflow, "items found no room in their chunks"),
            (field.held_back as u64, "chunks found no room in the pool"),
            (field.errors as u64, "chunks have an error in their rules"),
        ] {
            if amount > 0 {
                warning(ui, format!("{} {trouble}", count(amount)));
            }
        }
    }
}

fn show_chunks(ui: &mut Ui, field: &FieldStats) {
    row(ui, "Pool of chunks", &count(field.pool));
    for (state, chunks) in [
        ("Ready", field.ready),
        ("Queued", field.queued),
        ("Resident", field.resident),
        ("Dirty", field.dirty),
        ("Leaving", field.leaving),
    ] {
        bar(ui, state, &count(chunks), share(chunks as f64, field.pool as f64), BLUE);
    }
    row(ui, "Generated this frame", &count(field.generated));
    for grass in &field.views {
        row(ui, &format!("Blades in view {}", grass.view.0), &count(grass.blades));
    }
}

/// The choice colours the field in the world, and a plan of it here.
fn show_heat(ui: &mut Ui, scatter: &mut Scatter, field: &FieldStats) {
    let before = scatter.heat_map().filter(|&(id, _)| id == field.id).map(|(_, heat)| heat);
    let name = |heat: Option<Heat>| heat.map_or("Off".into(), |heat| format!("{heat:?}"));
    let mut chosen = before;
    ComboBox::new(field.id, "Heat map").selected_text(name(before)).show_ui(ui, |ui| {
        for heat in [None].into_iter().chain(Heat::ALL.iter().copied().map(Some)) {
            ui.selectable_value(&mut chosen, heat, name(heat));
        }
    });
    if chosen != before
        && let Err(error) = scatter.set_heat_map(chosen.map(|heat| (field.id, heat)))
    {
        warning(ui, error.to_string());
    }
    if let Some(heat) = chosen {
        show_plan(ui, &scatter.chunks(field.id).unwrap_or_default(), heat);
    }
}

/// From above, with +X to the right and +Z down.
fn show_plan(ui: &mut Ui, chunks: &[ChunkStats], heat: Heat) {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(MAP_SIDE), Sense::hover());
    let label = format!("Plan of {} chunks", count(chunks.len()));
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, &label));
    ui.painter().rect_filled(rect, 0.0, ui.visuals().extreme_bg_color);

    let in_world = |chunk: &ChunkStats| {
        Rect::from_min_size(pos2(chunk.origin.x, chunk.origin.y), Vec2::splat(chunk.side))
    };
    let whole = chunks.iter().map(in_world).fold(Rect::NOTHING, Rect::union);
    let square = Rect::from_center_size(whole.center(), Vec2::splat(whole.size().max_elem()));
    let panel_from_world = egui::emath::RectTransform::from_to(square, rect);
    let (mut mesh, mut pointed) = (egui::Mesh::default(), None);
    // Finest last, so that they lie on top.
    for (chunk, color) in std::iter::zip(chunks, heat.colors(chunks)).rev() {
        let tile = panel_from_world.transform_rect(in_world(chunk));
        let color = Color32::from(Rgba::from_rgb(color.x, color.y, color.z));
        mesh.add_colored_rect(tile.shrink((0.1 * tile.width()).min(0.5)), color);
        if response.hover_pos().is_some_and(|point| tile.contains(point)) {
            pointed = Some(chunk);
        }
    }
    ui.painter().add(mesh);
    if let Some(chunk) = pointed {
        response.on_hover_text_at_pointer(describe(chunk));
    }
}

fn describe(chunk: &ChunkStats) -> String {
    let accepted = chunk.accepted.map_or("?".into(), count);
    let error = chunk.error.map(|error| format!("\n{error}")).unwrap_or_default();
    format!(
        "{:?} at {}, {}; level {}\n{accepted} items from {} candidates, with room for {}{error}",
        chunk.state,
        chunk.origin.x,
        chunk.origin.y,
        chunk.id.level(),
        count(chunk.candidates),
        count(chunk.capacity),
    )
}
