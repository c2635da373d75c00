//! The files that lend clips, which of all the clips are baked, and how joints are paired.

use egui::{ComboBox, Grid, Label, Ui};
use throng::Model;
use throng::bake::{ClipFile, RecipeEditor, Retarget};

use crate::document::{Document, Purpose, file_name};
use crate::inspector::section;

const UNPAIRED: &str = "(none)";

#[derive(Default)]
pub struct ClipFiles {
    /// The one whose pairs are shown.
    chosen: usize,
}

impl ClipFiles {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        recipe: &RecipeEditor,
        model: &Model,
    ) {
        section(ui, "Clip files", |ui| self.files(ui, document, recipe));
        section(ui, "Clips to bake", |ui| {
            for (index, name) in recipe.source_clips().enumerate() {
                let mut is_baked = !recipe.is_skipped(index);
                let name = if name.is_empty() { format!("Clip {index}") } else { name.into() };
                if ui
                    .checkbox(&mut is_baked, &name)
                    .accessible_name(format!("Bake {name}"))
                    .changed()
                {
                    document.edit(|recipe| recipe.set_skipped(index, !is_baked));
                }
            }
        });
        if let Some(file) = recipe.clip_files().get(self.chosen) {
            section(ui, "Joint pairs", |ui| pairs(ui, document, (self.chosen, file), model));
        }
    }

    fn files(&mut self, ui: &mut Ui, document: &mut Document, recipe: &RecipeEditor) {
        for (index, file) in recipe.clip_files().iter().enumerate() {
            let how = if file.is_retargeted() { "retargeted" } else { "same rig" };
            ui.radio_value(&mut self.chosen, index, format!("{}: {how}", file_name(file.path())));
        }
        if ui.button("Add a clip file").on_hover_text("Or drop some on the window").clicked() {
            document.choose_file(Purpose::Clips);
        }
        if recipe.clip_files().is_empty() {
            return;
        }
        let mut renames = recipe.name_clips_after_files();
        if ui.checkbox(&mut renames, "Name clips after their files").changed() {
            document.edit(|recipe| recipe.set_name_clips_after_files(renames));
        }
        ui.horizontal(|ui| {
            ui.label("Retarget");
            for when in [Retarget::Auto, Retarget::Always, Retarget::Never] {
                if ui.selectable_label(recipe.retarget() == when, when.to_string()).clicked() {
                    document.edit(|recipe| recipe.set_retarget(when));
                }
            }
        });
    }
}

/// The joints that move vertices or are paired, each with the file's that it follows.
fn pairs(ui: &mut Ui, document: &mut Document, (index, file): (usize, &ClipFile), model: &Model) {
    let moves = |joint: usize| model.skinning_joints().any(|own| own == joint);
    let listed = model.joints().enumerate().filter(|&(joint, name)| {
        !name.is_empty() && (moves(joint) || file.pair_of(name).is_some())
    });
    let width = 0.5 * ui.available_width() - 6.0;
    Grid::new("pairs").striped(true).max_col_width(width).show(ui, |ui| {
        for (joint, name) in listed {
            ui.add(Label::new(name).truncate());
            let (before, mut other) = (file.pair_of(name), file.pair_of(name));
            let list = ComboBox::from_id_salt(joint)
                .width(width)
                .truncate()
                .selected_text(before.unwrap_or(UNPAIRED));
            let list = list.show_ui(ui, |ui| {
                for choice in [None].into_iter().chain(file.joints().map(Some)) {
                    ui.selectable_value(&mut other, choice, choice.unwrap_or(UNPAIRED));
                }
            });
            list.response.accessible_name(format!("Pair of {name}"));
            if other != before {
                document.edit(|recipe| recipe.set_joint_pair(index, name, other));
            }
            ui.end_row();
        }
    });
}
