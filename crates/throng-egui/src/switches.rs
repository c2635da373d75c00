//! The switches panel: settings to try while the game runs.

use egui::{ComboBox, Slider, Ui};
use throng_crowd::Crowd;
use throng_gpu::View;
use throng_render::{Raster, Renderer, Shadows, Show};

use crate::widgets::warning;

const RASTERS: [(Raster, &str); 4] = [
    (Raster::Auto, "Measured"),
    (Raster::Rule, "By rule"),
    (Raster::Hardware, "Hardware"),
    (Raster::Compute, "Compute"),
];

const SHOWS: [(Show, &str); 6] = [
    (Show::Lit, "Off"),
    (Show::Level, "Level"),
    (Show::Raster, "Rasteriser"),
    (Show::Normals, "Normals"),
    (Show::UnitId, "Unit id"),
    (Show::Bounds, "Bounds"),
];

#[derive(Default)]
pub struct Switches {
    level_bias: f32,
    is_frozen: bool,
    /// Each view as it was when first seen since the freeze.
    frozen_views: Vec<View>,
    /// The game's own settings, kept while its shadows are switched off.
    shadows: Shadows,
    refusal: Option<String>,
}

impl Switches {
    pub fn adjust(&mut self, view: View) -> View {
        let view = view.level_bias(view.settings().level_bias + self.level_bias);
        if !self.is_frozen {
            self.frozen_views.clear();
            return view;
        }
        match self.frozen_views.iter().find(|frozen| frozen.id() == view.id()) {
            Some(frozen) => view.cull_as(frozen),
            None => {
                self.frozen_views.push(view);
                view.cull_as(&view)
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, crowd: &mut Crowd, renderer: &mut Renderer) {
        ui.add(Slider::new(&mut self.level_bias, -4.0..=4.0).step_by(0.25).text("Level bias"))
            .on_hover_text("Each step chooses levels as if units were half as large");
        renderer.set_raster(choose(ui, "Raster path", renderer.raster(), &RASTERS));
        renderer.set_show(choose(ui, "Debug view", renderer.show(), &SHOWS));

        ui.horizontal(|ui| {
            let mut fades = crowd.fades_enabled();
            if ui.checkbox(&mut fades, "Fades").changed() {
                crowd.set_fades_enabled(fades);
            }
            self.shadow_switch(ui, renderer);
        });
        ui.checkbox(&mut self.is_frozen, "Freeze culling")
            .on_hover_text("Keeps what the camera sees now, so that you can fly round it");
        if let Some(refusal) = &self.refusal {
            warning(ui, refusal.clone());
        }
    }

    fn shadow_switch(&mut self, ui: &mut Ui, renderer: &mut Renderer) {
        let lighting = renderer.lighting();
        self.shadows = lighting.shadow_settings().unwrap_or(self.shadows);
        let mut has_shadows = lighting.shadow_settings().is_some();
        if ui.checkbox(&mut has_shadows, "Shadows").changed() {
            let lighting = lighting.shadows(has_shadows.then_some(self.shadows));
            self.refusal = renderer.set_lighting(lighting).err().map(|error| error.to_string());
        }
    }
}

fn choose<T: Copy + PartialEq>(ui: &mut Ui, label: &str, mut value: T, names: &[(T, &str)]) -> T {
    let name = names.iter().find(|named| named.0 == value).map_or("Other", |named| named.1);
    ComboBox::from_label(label).selected_text(name).show_ui(ui, |ui| {
        for &(choice, name) in names {
            ui.selectable_value(&mut value, choice, name);
        }
    });
    value
}
