//! The bake's settings. Each change is an edit of the recipe.

mod clip;
mod clip_files;
mod fields;
mod regions;
mod sockets;

use anyhow::Result;
use egui::Ui;
use throng::Model;
use throng::bake::RecipeEditor;
use throng_app::bytes_in_words;

use crate::document::Document;
use crate::dress;
use crate::inspector::{percent, section};
use crate::stage::Stage;
use fields::settled;

const FIRST_FPS: f32 = 30.0;
const FACINGS: [(&str, f32); 4] = [("+Z", 0.0), ("+X", 90.0), ("-Z", 180.0), ("-X", -90.0)];

#[derive(Default)]
pub struct Settings {
    pub regions: regions::Regions,
    sockets: sockets::Sockets,
    clip_files: clip_files::ClipFiles,
}

impl Settings {
    pub fn show_bake(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        stage: &mut Stage,
    ) -> Result<()> {
        let Some((recipe, model)) = begin(ui, document) else { return Ok(()) };
        section(ui, "Size and facing", |ui| placement(ui, document, &recipe));
        section(ui, "Frames", |ui| frames(ui, document, &recipe, &model));
        if let Some(clip) = stage.playhead().and_then(|(clip, _)| model.clip_at(clip.index())) {
            section(ui, "This clip", |ui| clip::show(ui, document, &recipe, clip));
        }
        let mut outcome = Ok(());
        section(ui, "Sockets", |ui| outcome = self.sockets.show(ui, document, &recipe, stage));
        section(ui, "Parts", |ui| {
            for part in recipe.parts() {
                let mut is_baked = !recipe.is_left_out(part);
                if ui.checkbox(&mut is_baked, part).changed() {
                    document.edit(|recipe| recipe.set_left_out(part, !is_baked));
                }
            }
        });
        outcome
    }

    pub fn show_variety(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        stage: &mut Stage,
    ) -> Result<()> {
        let mut outcome = Ok(());
        section(ui, "Wear", |ui| outcome = dress::show(ui, stage));
        if let Some((recipe, _)) = begin(ui, document) {
            section(ui, "Regions", |ui| self.regions.show(ui, document, &recipe));
        }
        outcome
    }

    pub fn show_clips(&mut self, ui: &mut Ui, document: &mut Document) {
        if let Some((recipe, model)) = begin(ui, document) {
            self.clip_files.show(ui, document, &recipe, &model);
        }
    }
}

/// The recipe and its model, or else a word on why there is nothing to set.
fn begin(ui: &mut Ui, document: &Document) -> Option<(RecipeEditor, Model)> {
    if document.recipe().is_none() {
        ui.label("To change how it is baked, open the model's .glb, .gltf, .fbx or recipe file.");
    }
    if !document.is_editable() {
        ui.disable();
    }
    Some((document.recipe()?.clone(), document.model().clone()))
}

fn placement(ui: &mut Ui, document: &mut Document, recipe: &RecipeEditor) {
    egui::Grid::new("placement").show(ui, |ui| {
        ui.label("Scale");
        let scale = settled(ui, "Model scale", recipe.scale(), |field| {
            field.range(1e-6..=1e6).speed(0.005 * recipe.scale()).max_decimals(4)
        });
        if let Some(scale) = scale {
            document.edit(|recipe| recipe.set_scale(scale));
        }
        ui.end_row();
        ui.label("It faces").on_hover_text("In its file. The bake turns it to face +Z");
        ui.horizontal(|ui| {
            for (axis, degrees) in FACINGS {
                if ui
                    .selectable_label(recipe.facing_degrees() == degrees, axis)
                    .accessible_name(format!("Faces {axis}"))
                    .clicked()
                {
                    document.edit(|recipe| recipe.set_facing_degrees(degrees));
                }
            }
        });
    });
}

fn frames(ui: &mut Ui, document: &mut Document, recipe: &RecipeEditor, model: &Model) {
    let fps = recipe.fps();
    egui::Grid::new("frames").show(ui, |ui| {
        let by_error = ui.radio(fps.is_none(), "By error");
        if by_error
            .on_hover_text("As few frames as keep within this share of the diagonal")
            .clicked()
        {
            document.edit(|recipe| recipe.set_fps(None));
        }
        let budget = settled(ui, "Error budget", 100.0 * recipe.max_error(), |field| {
            field.range(0.01..=100.0).speed(0.01).max_decimals(2).suffix("%")
        });
        if let Some(percent) = budget {
            document.edit(|recipe| recipe.set_max_error((100.0 * percent).round() / 1e4));
        }
        ui.end_row();

        let is_chosen = ui.radio(fps.is_some(), "At a fixed rate").clicked();
        let shown = fps.unwrap_or(FIRST_FPS);
        let rate =
            settled(ui, "Frame rate", shown, |field| field.range(1.0..=240.0).suffix(" fps"));
        if let Some(rate) = rate.or(is_chosen.then_some(shown)) {
            document.edit(|recipe| recipe.set_fps(Some(rate)));
        }
    });
    let (frames, bytes) = (model.frame_count(), bytes_in_words(model.sizes().bone_texture_bytes));
    ui.weak(format!("{frames} frames, {bytes}, error {}", percent(model.max_error())));
}
