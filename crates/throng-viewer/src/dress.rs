//! What every unit on the stage wears, and the panel that chooses it.

use std::collections::BTreeMap;

use anyhow::Result;
use egui::Ui;
use throng::{Color, Model};
use throng_app::scene::Grid;

use crate::stage::Stage;

/// Unlike most paints, and unlike each other.
const REGION_COLORS: [[u8; 3]; 4] = [[230, 40, 210], [30, 200, 230], [250, 220, 30], [60, 220, 60]];

/// By name, so that it outlasts a bake. What the model lacks is passed over.
#[derive(Clone, PartialEq)]
pub struct Dress {
    skin: Option<String>,
    /// For each outfit group.
    options: BTreeMap<String, String>,
    pub shows_regions: bool,
    /// sRGB, by the region's index.
    pub region_colors: [[u8; 3]; 4],
}

impl Default for Dress {
    fn default() -> Self {
        Self {
            skin: None,
            options: BTreeMap::new(),
            shows_regions: false,
            region_colors: REGION_COLORS,
        }
    }
}

impl Dress {
    pub fn put_on(&self, Grid { crowd, units, .. }: &mut Grid, model: &Model) -> Result<()> {
        if let Some(skin) = self.skin.as_ref().filter(|skin| model.skin_index(skin).is_ok()) {
            units.iter().try_for_each(|&unit| crowd.set_skin(unit, skin))?;
        }
        for (group, option) in &self.options {
            if model
                .outfit_index(group)
                .and_then(|it| model.outfit_option_index(it, option))
                .is_ok()
            {
                units.iter().try_for_each(|&unit| crowd.set_outfit(unit, group, option))?;
            }
        }
        for (region, [red, green, blue]) in
            model.regions().zip(self.region_colors).filter(|_| self.shows_regions)
        {
            let color = Color::from_srgb(red, green, blue);
            units.iter().try_for_each(|&unit| crowd.set_region_color(unit, region, color))?;
        }
        Ok(())
    }
}

pub fn show(ui: &mut Ui, stage: &mut Stage) -> Result<()> {
    let (model, mut dress, mut is_random) =
        (stage.model().clone(), stage.dress().clone(), stage.settings.variety);
    if ui.checkbox(&mut is_random, "Dress at random").changed() {
        (dress.skin, dress.options) = Default::default();
    }
    if model.skins().len() > 1 {
        let worn = dress.skin.as_deref().or(model.skins().next().filter(|_| !is_random));
        dress.skin = choice(ui, "Skin", model.skins(), worn).or(dress.skin);
    }
    for (index, group) in model.outfits().enumerate() {
        let first = model.outfit_options(index).next().filter(|_| !is_random);
        let worn = dress.options.get(group).map(String::as_str).or(first);
        let chosen = choice(ui, group, model.outfit_options(index), worn);
        dress.options.extend(chosen.map(|option| (group.into(), option)));
    }
    if model.regions().len() > 0 {
        ui.checkbox(&mut dress.shows_regions, "Colour the regions");
    }
    for (region, color) in
        model.regions().zip(&mut dress.region_colors).filter(|_| dress.shows_regions)
    {
        ui.horizontal(|ui| {
            ui.color_edit_button_srgb(color).accessible_name(format!("Colour of {region}"));
            ui.label(region);
        });
    }
    stage.set_dress(dress, is_random)
}

/// The name that has just been clicked.
fn choice<'a>(
    ui: &mut Ui,
    title: &str,
    names: impl Iterator<Item = &'a str>,
    worn: Option<&str>,
) -> Option<String> {
    let mut chosen = None;
    ui.horizontal_wrapped(|ui| {
        ui.weak(title);
        for name in names {
            let button = ui.selectable_label(worn == Some(name), name);
            if button.accessible_name(format!("{title}: {name}")).clicked() {
                chosen = Some(name.into());
            }
        }
    });
    chosen
}
