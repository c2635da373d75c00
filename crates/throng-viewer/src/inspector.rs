//! What is in the model, and what one unit is doing.

use anyhow::Result;
use egui::{CollapsingHeader, Grid, Ui};
use throng::{Renderer, Sighting};
use throng_app::bytes_in_words;

use crate::clips::clip_name;
use crate::overlays::Overlays;
use crate::stage::Stage;

pub fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let header = CollapsingHeader::new(egui::RichText::new(title).strong());
    header.default_open(true).show_unindented(ui, |ui| ui.push_id(title, contents));
    ui.add_space(6.0);
}

pub fn percent(share: f32) -> String {
    format!("{:.2}%", 100.0 * share)
}

fn facts<'a>(ui: &mut Ui, rows: impl IntoIterator<Item = (&'a str, String)>) {
    Grid::new("facts").num_columns(2).show(ui, |ui| {
        for (name, value) in rows {
            ui.weak(name);
            ui.add(egui::Label::new(value).truncate());
            ui.end_row();
        }
    });
}

pub fn show(
    ui: &mut Ui,
    stage: &mut Stage,
    renderer: &Renderer,
    (overlays, shows_bone_texture): (&mut Overlays, &mut bool),
) -> Result<()> {
    let mut travels = !stage.grid.is_in_place();
    section(ui, "Show", |ui| {
        Grid::new("show").show(ui, |ui| {
            ui.checkbox(&mut overlays.skeleton, "Skeleton")
                .on_hover_text("Point at a joint for its name");
            ui.checkbox(&mut overlays.sockets, "Sockets");
            ui.end_row();
            ui.checkbox(&mut overlays.bounds, "Bounds").on_hover_text("Of every pose in the clip");
            ui.checkbox(shows_bone_texture, "Bone texture");
            ui.end_row();
            let spacing =
                format!("Its lines are {} apart", stage.line_spacing() / stage.settings.scale);
            ui.checkbox(&mut stage.settings.floor, "Floor").on_hover_text(spacing);
            ui.checkbox(&mut travels, "Travel").on_hover_text("Lets root motion move the units");
        });
    });
    stage.grid.set_in_place(!travels)?;

    let sightings = Vec::from_iter(renderer.stats().views.iter().map(|view| view.sighting));
    if let Some(index) = stage.selected {
        section(ui, "Selected unit", |ui| unit(ui, stage, index, &sightings));
    }
    section(ui, "Levels of detail", |ui| levels(ui, stage, sightings.first().copied().flatten()));
    section(ui, "Contents", |ui| contents(ui, stage));
    Ok(())
}

fn unit(ui: &mut Ui, stage: &Stage, index: usize, sightings: &[Option<Sighting>]) {
    let Some(transform) = stage.focus().and_then(|unit| stage.crowd().transform(unit).ok()) else {
        return;
    };
    let playing =
        stage.playhead().map(|(clip, seconds)| format!("{}, {seconds:.2} s", clip_name(clip)));
    let seen = sightings.iter().map(|sighting| match sighting {
        Some(Sighting::Visible(level)) => format!("at level {level}"),
        Some(Sighting::Occluded) => "occluded".into(),
        Some(Sighting::TooFar) => "too far".into(),
        Some(_) => "culled".into(),
        None => "not yet".into(),
    });
    let [x, y, z] = transform.position.to_array();
    facts(
        ui,
        [
            ("Unit", format!("{} of {}", index + 1, stage.settings.count)),
            ("Position", format!("{x:.2}, {y:.2}, {z:.2}")),
            ("Playing", playing.unwrap_or("the rest pose".into())),
            ("Seen", Vec::from_iter(seen).join("; ")),
        ],
    );
}

fn levels(ui: &mut Ui, stage: &mut Stage, sighting: Option<Sighting>) {
    let (model, fixed) = (stage.model().clone(), &mut stage.settings.lod);
    ui.radio_value(fixed, None, "By size on screen");
    Grid::new("levels").striped(true).spacing([14.0, 1.0]).show(ui, |ui| {
        ui.label("");
        ui.weak("Triangles");
        ui.weak("Error").on_hover_text("Its distance from full detail, as a share of the diagonal");
        ui.end_row();
        for (index, level) in model.levels().enumerate() {
            ui.radio_value(fixed, Some(index), format!("Level {index}"));
            for text in [level.triangle_count().to_string(), percent(level.error())] {
                let is_drawn = sighting == Some(Sighting::Visible(index));
                _ = if is_drawn { ui.strong(text) } else { ui.label(text) };
            }
            ui.end_row();
        }
    });
}

fn contents(ui: &mut Ui, stage: &Stage) {
    let (model, sizes) = (stage.model(), stage.model().sizes());
    let [x, y, z] = model.bounds().size().to_array();
    facts(
        ui,
        [
            ("Size", format!("{x:.3} x {y:.3} x {z:.3}")),
            ("Joints", model.joint_count().to_string()),
            ("Frames", model.frame_count().to_string()),
            ("Worst error", percent(model.max_error())),
            ("Meshes", bytes_in_words(sizes.mesh_bytes)),
            ("Bone matrices", bytes_in_words(sizes.bone_texture_bytes)),
            ("Tracks", bytes_in_words(sizes.track_bytes)),
            ("Textures", bytes_in_words(sizes.texture_bytes)),
        ],
    );
}
