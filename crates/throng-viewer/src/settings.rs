//! The bake's settings. Each change is an edit of the recipe.

use egui::{Button, Checkbox, DragValue, ScrollArea, TextEdit, Ui};
use throng::bake::RecipeEditor;
use throng::{Clip, Model};
use throng_app::bytes_in_words;

use crate::clips::clip_name;
use crate::document::Document;
use crate::inspector::{percent, section};

const FIRST_FPS: f32 = 30.0;

#[derive(Default)]
pub struct Settings {
    node_filter: String,
}

impl Settings {
    /// `clip` is the one on the timeline.
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, clip: Option<usize>) {
        let (Some(recipe), model) = (document.recipe().cloned(), document.model().clone()) else {
            ui.label("To change how it is baked, open the model's .glb, .gltf or recipe file.");
            return;
        };
        if !document.is_editable() {
            ui.disable();
        }
        section(ui, "Frames", |ui| frames(ui, document, &recipe, &model));
        if let Some(clip) = clip.and_then(|index| model.clip_at(index)) {
            section(ui, "This clip", |ui| clip_settings(ui, document, &recipe, clip));
        }
        section(ui, "Sockets", |ui| self.sockets(ui, document, &recipe, &model));
        section(ui, "Parts", |ui| {
            for part in recipe.parts() {
                let mut is_baked = !recipe.is_left_out(part);
                if ui.checkbox(&mut is_baked, part).changed() {
                    document.edit(|recipe| recipe.set_left_out(part, !is_baked));
                }
            }
        });
    }

    fn sockets(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        recipe: &RecipeEditor,
        model: &Model,
    ) {
        for socket in recipe.sockets() {
            ui.horizontal(|ui| {
                let remove = ui.small_button("Remove").accessible_name(format!("Remove {socket}"));
                if remove.clicked() {
                    document.edit(|recipe| recipe.remove_socket(socket));
                }
                ui.add(egui::Label::new(socket).truncate());
            });
        }
        let search = TextEdit::singleline(&mut self.node_filter).hint_text("Find a node to add");
        ui.add(search.desired_width(f32::INFINITY)).accessible_name("Find a node");
        let wanted = self.node_filter.trim().to_lowercase();
        if wanted.is_empty() {
            return;
        }
        let is_offered = |node: &&str| {
            node.to_lowercase().contains(&wanted) && recipe.sockets().all(|socket| socket != *node)
        };
        let nodes = std::collections::BTreeSet::from_iter(model.joints().filter(is_offered));
        if nodes.is_empty() {
            ui.weak("No other node has that in its name");
        }
        ScrollArea::vertical().max_height(140.0).show(ui, |ui| {
            for node in nodes {
                if ui.add(Button::new(format!("Add {node}")).truncate()).clicked() {
                    document.edit(|recipe| recipe.add_socket(node));
                }
            }
        });
    }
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

fn clip_settings(ui: &mut Ui, document: &mut Document, recipe: &RecipeEditor, clip: Clip<'_>) {
    let index = clip.index();
    ui.add(egui::Label::new(clip_name(clip)).truncate());
    ui.horizontal(|ui| {
        let mut loops = recipe.looping(index).unwrap_or(clip.is_looping());
        if ui
            .checkbox(&mut loops, "Loop")
            .on_hover_text("In a game. Here every clip repeats")
            .changed()
        {
            document.edit(|recipe| recipe.set_looping(index, loops));
        }
        let mut is_rooted = recipe.has_root_motion(index);
        let rooted = ui.add(Checkbox::new(&mut is_rooted, "Root motion"));
        if rooted.on_hover_text("Its travel moves the unit instead of the pose").changed() {
            document.edit(|recipe| recipe.set_root_motion(index, is_rooted));
        }
    });
    ui.weak(format!("{} frames, error {}", clip.frame_count(), percent(clip.error())));
    if clip.has_root_motion() {
        ui.weak(format!("Travels {:.3} units a second", clip.ground_speed()));
    }
}

/// A number that is returned once the drag or the typing is over, since each change costs a bake.
fn settled(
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
