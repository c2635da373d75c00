//! Adding sockets, and moving each with a prop on it.

use anyhow::Result;
use egui::{Button, CollapsingHeader, Grid, ScrollArea, TextEdit, Ui};
use throng::Model;
use throng::bake::RecipeEditor;
use throng::glam::Vec3;

use super::fields::settled;
use crate::document::{Document, Purpose};
use crate::stage::Stage;

#[derive(Default)]
pub struct Sockets {
    node_filter: String,
}

impl Sockets {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        recipe: &RecipeEditor,
        stage: &mut Stage,
    ) -> Result<()> {
        let (model, mut outcome) = (stage.model().clone(), Ok(()));
        for socket in recipe.sockets() {
            ui.horizontal_top(|ui| {
                if ui.small_button("Remove").accessible_name(format!("Remove {socket}")).clicked() {
                    document.edit(|recipe| recipe.remove_socket(socket));
                }
                ui.vertical(|ui| {
                    CollapsingHeader::new(socket).show_unindented(ui, |ui| {
                        offset(ui, document, recipe, socket, 1e-3 * model.bounds().diagonal());
                        if prop(ui, document, stage, socket) {
                            outcome = stage.carry(socket, None);
                        }
                    })
                });
            });
        }
        self.add(ui, document, recipe, &model);
        outcome
    }

    fn add(&mut self, ui: &mut Ui, document: &mut Document, recipe: &RecipeEditor, model: &Model) {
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

/// `step` is how far a point of dragging moves it.
fn offset(ui: &mut Ui, document: &mut Document, recipe: &RecipeEditor, socket: &str, step: f32) {
    let Some(before) = recipe.socket_offset(socket) else { return };
    let mut offset = before;
    let vector = |ui: &mut Ui, label: &str, vector: &mut Vec3, speed: f32| {
        ui.weak(label);
        for (axis, name) in ["X", "Y", "Z"].into_iter().enumerate() {
            let value =
                settled(ui, &format!("{label} {name} of {socket}"), vector[axis], |field| {
                    field.speed(speed).max_decimals(3)
                });
            vector[axis] = value.unwrap_or(vector[axis]);
        }
        ui.end_row();
    };
    Grid::new("offset").min_col_width(28.0).spacing([3.0, 3.0]).show(ui, |ui| {
        vector(ui, "Move", &mut offset.translation, step);
        vector(ui, "Turn", &mut offset.rotation_degrees, 1.0);
        ui.weak("Size");
        let scale = settled(ui, &format!("Size of {socket}"), offset.scale, |field| {
            field.range(1e-3..=1e3).speed(0.005).max_decimals(3)
        });
        offset.scale = scale.unwrap_or(offset.scale);
    });
    ui.checkbox(&mut offset.uses_model_axes, "The model's axes")
        .on_hover_text("Upright and facing forward at rest, however its joint is turned");
    if offset != before {
        document.edit(|recipe| recipe.set_socket_offset(socket, offset));
    }
}

/// Says whether to take the prop off.
fn prop(ui: &mut Ui, document: &mut Document, stage: &Stage, socket: &str) -> bool {
    let shown = stage.prop_on(socket).map(Model::name);
    let menu = ui.menu_button(format!("Prop: {}", shown.unwrap_or("none")), |ui| {
        for name in ["sword", "shield"] {
            if ui.button(format!("The built-in {name}")).clicked() {
                document.start_loading_prop(socket.into(), format!("builtin:{name}").into());
            }
        }
        if ui.button("From a file").clicked() {
            document.choose_file(Purpose::Prop(socket.into()));
        }
        ui.button("None").clicked()
    });
    menu.inner == Some(true)
}
