//! Making regions by clicking on the model, and changing them.

use egui::{Label, TextEdit, Ui};
use throng::bake::{RecipeEditor, RegionSelection};

use super::fields::{settled, settled_text};
use crate::document::{Document, file_name};
use crate::spot::Spot;

/// What a click on the model adds to a region.
#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Part,
    Material,
    Color,
    ColorInPart,
}

const TOOLS: [(Tool, &str); 4] = [
    (Tool::Part, "Part"),
    (Tool::Material, "Material"),
    (Tool::Color, "Colour"),
    (Tool::ColorInPart, "Colour in its part"),
];

pub struct Regions {
    tool: Option<Tool>,
    /// The region that a click adds to.
    target: String,
}

impl Default for Regions {
    fn default() -> Self {
        Self { tool: None, target: "team".into() }
    }
}

impl Regions {
    pub fn wants_clicks(&self) -> bool {
        self.tool.is_some()
    }

    /// Says whether the region now holds it.
    pub fn add(&self, document: &mut Document, spot: Spot) -> bool {
        let mut selection = RegionSelection::new(self.target.trim());
        match self.tool {
            None => return false,
            Some(Tool::Part) => selection.parts.push(spot.part),
            Some(Tool::Material) => selection.materials.push(spot.material),
            Some(Tool::Color) => selection.near.push(spot.color),
            Some(Tool::ColorInPart) => {
                (selection.parts, selection.near) = (vec![spot.part], vec![spot.color])
            }
        }
        document.edit(|recipe| {
            // A double click is two clicks.
            let is_repeated = recipe.region_selections().last().as_ref() == Some(&selection);
            if is_repeated { Ok(()) } else { recipe.add_region_selection(&selection) }
        })
    }

    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, recipe: &RecipeEditor) {
        ui.label("A click on the model adds its");
        ui.horizontal_wrapped(|ui| {
            for (tool, name) in TOOLS {
                if ui.selectable_label(self.tool == Some(tool), name).clicked() {
                    self.tool = Some(tool).filter(|_| self.tool != Some(tool));
                }
            }
        });
        ui.horizontal(|ui| {
            ui.label("to the region");
            let field = TextEdit::singleline(&mut self.target).desired_width(f32::INFINITY);
            ui.add(field)
                .accessible_name("Region to add to")
                .on_hover_text("The region \"team\" takes a unit's team colour");
        });

        let selections = Vec::from_iter(recipe.region_selections());
        for (first, RegionSelection { region, .. }) in selections.iter().enumerate() {
            if selections[..first].iter().any(|earlier| earlier.region == *region) {
                continue;
            }
            ui.separator();
            ui.horizontal(|ui| self.heading(ui, document, region));
            for (index, selection) in
                selections.iter().enumerate().filter(|it| it.1.region == *region)
            {
                ui.push_id(index, |ui| ui.horizontal(|ui| entry(ui, document, index, selection)));
            }
        }
    }

    fn heading(&mut self, ui: &mut Ui, document: &mut Document, region: &str) {
        if ui.radio(self.target == region, "").accessible_name(format!("Add to {region}")).clicked()
        {
            self.target = region.into();
        }
        if ui.small_button("Remove").accessible_name(format!("Remove {region}")).clicked() {
            document.edit(|recipe| recipe.remove_region(region));
        }
        if let Some(name) = settled_text(ui, &format!("Name of {region}"), region)
            && document.edit(|recipe| recipe.rename_region(region, name.trim()))
            && self.target == region
        {
            self.target = name;
        }
    }
}

fn entry(ui: &mut Ui, document: &mut Document, index: usize, selection: &RegionSelection) {
    let RegionSelection { parts, materials, joints, mask, near, tolerance, .. } = selection;
    let names = [parts, materials, joints].into_iter().flatten().cloned();
    let colors = near.iter().map(|[red, green, blue]| format!("#{red:02x}{green:02x}{blue:02x}"));
    let words =
        Vec::from_iter(colors.chain(names).chain(mask.as_deref().map(file_name))).join(", ");
    if ui.small_button("Drop").accessible_name(format!("Drop {words}")).clicked() {
        document.edit(|recipe| recipe.remove_region_selection(index));
    }
    if !near.is_empty() {
        let changed = settled(ui, &format!("Tolerance of {words}"), *tolerance, |field| {
            field.range(0.001..=2.0).speed(0.001).max_decimals(3).prefix("±")
        });
        if let Some(tolerance) = changed {
            document.edit(|recipe| recipe.set_region_tolerance(index, tolerance));
        }
    }
    ui.add(Label::new(words).truncate());
}
