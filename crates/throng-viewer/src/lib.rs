//! The viewer, where an artist checks a bake and changes its recipe.
//!
//! Files and background work are left to a [`Host`], so it runs in a window or on a web page. It
//! serves Throng's own front ends, and is outside the compatibility promise.
#![doc(hidden)]

mod bone_texture;
mod clips;
mod document;
mod dress;
mod events;
mod files;
mod host;
mod inspector;
mod overlays;
mod picture;
mod settings;
mod spot;
mod stage;
mod timeline;
mod views;

use std::path::PathBuf;

use anyhow::Result;
use egui::{Key, Modifiers, Panel, ScrollArea, Slider, Ui};
use throng::panels::{Panels, Sources};
use throng::{Model, wgpu};
use throng_app::scene::SceneSettings;
use throng_app::{App, Gpu, Step, Targets, is_narrow};

use bone_texture::BoneTexture;
use clips::ClipList;
use document::Change;
pub use document::{Document, file_name};
use files::Files;
pub use host::{Host, Loaded, Progress, Work};
use overlays::Overlays;
use picture::Picture;
use settings::Settings;
use stage::Stage;
use timeline::Timeline;
use views::Views;

const MAX_COUNT: usize = 1_000_000;
/// A larger grid is built only when the slider is let go.
const MAX_LIVE_COUNT: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    /// The list of clips, where it has no panel of its own.
    Play,
    Model,
    Bake,
    Clips,
    Variety,
}

pub struct Viewer {
    pub document: Document,
    pub stage: Stage,
    pub views: Views,
    pub picture: Picture,
    panels: Panels,
    files: Files,
    clips: ClipList,
    timeline: Timeline,
    settings: Settings,
    overlays: Overlays,
    bone_texture: BoneTexture,
    tab: Tab,
    /// Where the slider stands.
    count: usize,
}

impl Viewer {
    /// Every unit gets the `carried` models, each on the socket named with it.
    pub fn new(
        gpu: &Gpu,
        settings: &SceneSettings,
        document: Document,
        carried: Vec<(String, Model)>,
    ) -> Result<Self> {
        let picture = Picture::new(gpu, settings)?;
        let stage = Stage::new(settings, &document, carried, picture.renderer.max_units())?;
        let mut panels = Panels::new().adapter(&gpu.adapter.get_info());
        panels.set_visible(false);
        Ok(Self {
            views: Views::new(&stage),
            document,
            stage,
            picture,
            panels,
            files: Files::default(),
            clips: ClipList::default(),
            timeline: Timeline::default(),
            settings: Settings::default(),
            overlays: Overlays::default(),
            bone_texture: BoneTexture::default(),
            tab: Tab::Play,
            count: settings.count,
        })
    }

    /// Opens another model, once any unsaved edits have been dealt with.
    pub fn open(&mut self, path: PathBuf) {
        self.files.open(path);
    }

    fn tool_bar(&mut self, ui: &mut Ui) -> Result<()> {
        let is_narrow = is_narrow(ui.ctx());
        let first_row = |ui: &mut Ui| {
            ui.menu_button("File", |ui| self.files.menu(ui, &mut self.document));
            if !is_narrow {
                files::save_buttons(ui, &mut self.document);
            }
            ui.separator();
            let outcome = self.count_slider(ui);
            if !is_narrow {
                ui.separator();
                self.view_buttons(ui);
            }
            outcome
        };
        let outcome = egui::MenuBar::new().ui(ui, first_row).inner;
        if is_narrow {
            egui::MenuBar::new().ui(ui, |ui| self.view_buttons(ui));
        }
        outcome
    }

    fn count_slider(&mut self, ui: &mut Ui) -> Result<()> {
        let label = ui.label("Units");
        ui.spacing_mut().slider_width = 180.0;
        let slider = Slider::new(&mut self.count, 1..=MAX_COUNT.min(self.stage.max_count()))
            .logarithmic(true)
            .clamping(egui::SliderClamping::Edits)
            .update_while_editing(false);
        let is_held = ui.add(slider).labelled_by(label.id).dragged();
        if self.count != self.stage.settings.count && !(is_held && self.count > MAX_LIVE_COUNT) {
            self.stage.set_count(self.count)?;
        }
        Ok(())
    }

    fn view_buttons(&mut self, ui: &mut Ui) {
        ui.label("Views");
        for count in 1..=4 {
            let button = ui.selectable_label(self.views.count() == count, count.to_string());
            if button.accessible_name(format!("Split in {count}")).clicked() {
                self.views.split(count);
            }
        }
        ui.separator();

        let pressed = |ui: &Ui, key| {
            !ui.ctx().egui_wants_keyboard_input()
                && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
        };
        if ui.button("Frame unit").on_hover_text("F").clicked() || pressed(ui, Key::F) {
            self.views.frame_focus();
        }
        if ui.button("Frame all").on_hover_text("Home").clicked() || pressed(ui, Key::Home) {
            self.views.frame_everything();
        }
        ui.menu_button("Panels (F1)", |ui| self.panels.menu(ui));
    }

    fn side_bar(&mut self, ui: &mut Ui) -> Result<()> {
        ui.add_space(4.0);
        ui.horizontal_wrapped(|ui| {
            if is_narrow(ui.ctx()) {
                ui.selectable_value(&mut self.tab, Tab::Play, "Play");
            } else if self.tab == Tab::Play {
                self.tab = Tab::Model;
            }
            ui.selectable_value(&mut self.tab, Tab::Model, "Model");
            ui.selectable_value(&mut self.tab, Tab::Bake, "Bake settings");
            ui.selectable_value(&mut self.tab, Tab::Clips, "Clips");
            ui.selectable_value(&mut self.tab, Tab::Variety, "Variety");
        });
        ui.separator();
        let area = ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false);
        let contents = |ui: &mut Ui| match self.tab {
            Tab::Play => self.clips.show(ui, &mut self.stage),
            Tab::Model => {
                let shown = (&mut self.overlays, &mut self.bone_texture.is_open);
                inspector::show(ui, &mut self.stage, &self.picture.renderer, shown)
            }
            Tab::Bake => self.settings.show_bake(ui, &mut self.document, &mut self.stage),
            Tab::Variety => self.settings.show_variety(ui, &mut self.document, &mut self.stage),
            Tab::Clips => {
                self.settings.show_clips(ui, &mut self.document);
                Ok(())
            }
        };
        area.show(ui, contents).inner
    }

    /// Beside the picture, or in a narrow window under it.
    fn side_panels(&mut self, ui: &mut Ui) -> Result<()> {
        if is_narrow(ui.ctx()) {
            let sheet = Panel::bottom("sheet").default_size(0.35 * ui.available_height());
            return sheet.resizable(true).show(ui, |ui| self.side_bar(ui)).inner;
        }
        let clips = Panel::left("clips").default_size(220.0).size_range(120.0..=420.0);
        let side = Panel::right("side").default_size(270.0).size_range(250.0..=420.0);
        let outcome = clips.show(ui, |ui| self.clips.show(ui, &mut self.stage)).inner;
        outcome.and(side.show(ui, |ui| self.side_bar(ui)).inner)
    }

    fn lay_out(&mut self, ui: &mut Ui) -> Result<()> {
        let tools = Panel::top("tools").show(ui, |ui| self.tool_bar(ui)).inner;
        Panel::bottom("status").show(ui, |ui| files::status(ui, &mut self.document));
        // Before the side panels, so that a small window gives it all of its width.
        let timeline = Panel::bottom("timeline").exact_size(Timeline::HEIGHT).resizable(false);
        let timeline =
            timeline.show(ui, |ui| self.timeline.show(ui, &mut self.stage, &mut self.document));
        let outcomes = [tools, timeline.inner, self.side_panels(ui)];
        if let Some(recipe) = self.document.recipe() {
            self.stage.hide_parts(|part| recipe.is_left_out(part))?;
        }
        let makes_regions = self.tab == Tab::Variety && self.settings.regions.wants_clicks();
        if let Some(spot) = self.views.show(ui, &mut self.stage, makes_regions)
            && self.settings.regions.add(&mut self.document, spot)
        {
            self.stage.show_regions()?;
        }
        self.bone_texture.show(ui, &self.stage);
        let sources = Sources::new().crowd(&mut self.stage.grid.crowd, &mut self.picture.renderer);
        self.panels.show(ui, sources);
        for viewport in &self.views.viewports {
            self.overlays.paint(ui, viewport, &self.stage)?;
        }
        outcomes.into_iter().collect()
    }

    /// An error must not close the window on unsaved edits.
    fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.document.notice = Some(Err(format!("{error:#}")));
        }
    }
}

impl App for Viewer {
    fn advance(&mut self, step: Step) -> Result<()> {
        self.panels.set_cpu_time(step.cpu_time);
        if let Some(change) = self.document.update(step.seconds) {
            self.bone_texture.forget_model();
            let outcome = match change {
                Change::Baked => self.stage.rebake(self.document.model()),
                Change::Prop(socket, prop) => self.stage.carry(&socket, Some(prop)),
                Change::Opened => {
                    (self.clips, self.timeline, self.settings) = Default::default();
                    self.views.frame_everything();
                    self.stage.open(self.document.model())
                }
            };
            self.report(outcome);
        }
        let outcome = self.stage.advance(step.seconds);
        self.report(outcome);
        Ok(())
    }

    fn ui(&mut self, ui: &mut Ui) -> Result<()> {
        self.files.update(ui, &mut self.document);
        let outcome = self.lay_out(ui);
        self.report(outcome);
        Ok(())
    }

    fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
    ) -> Result<()> {
        let shown = (&self.stage, &self.views, &mut self.panels);
        let outcome = self.picture.draw(gpu, encoder, targets, shown);
        if outcome.is_err() {
            targets.begin_pass(encoder, None, false);
        }
        self.report(outcome);
        Ok(())
    }

    fn may_close(&mut self) -> bool {
        self.files.quit();
        !self.document.has_unsaved_edits() && !self.document.is_saving_baked_file()
    }
}
