//! Opening, saving and leaving, without losing an edit; and the line that says how they went.

use std::path::{Path, PathBuf};

use egui::{
    Align, Button, Id, Key, KeyboardShortcut, Layout, Modal, Modifiers, ProgressBar, Ui,
    ViewportCommand,
};
use throng::bake::is_source_file;
use throng_app::is_narrow;

use crate::document::{Document, Purpose, file_name};

const HINT: &str = "Drag to orbit, Shift-drag to pan, scroll to zoom, right-drag to look, WASDQE \
                    to fly, click to inspect. Drop a model or clip files here.";

const TOUCH_HINT: &str = "Drag to orbit, pinch to zoom, tap to inspect.";

/// What would drop the unsaved edits.
#[derive(Clone)]
enum Leaving {
    Open(PathBuf),
    Quit,
}

#[derive(Clone, Copy)]
enum Action {
    Open,
    Reload,
    SaveRecipe,
    SaveBaked,
    Redo,
    Undo,
    Quit,
}

/// Redo is before undo, whose keys it has too.
const ACTIONS: [(Action, &str, Modifiers, Key); 7] = [
    (Action::Open, "Open", Modifiers::COMMAND, Key::O),
    (Action::Reload, "Reload", Modifiers::COMMAND, Key::R),
    (Action::SaveRecipe, "Save recipe", Modifiers::COMMAND, Key::S),
    (Action::SaveBaked, "Save baked file", Modifiers::COMMAND, Key::B),
    (Action::Redo, "Redo", Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z),
    (Action::Undo, "Undo", Modifiers::COMMAND, Key::Z),
    (Action::Quit, "Quit", Modifiers::COMMAND, Key::Q),
];

#[derive(Default)]
pub struct Files {
    leaving: Option<Leaving>,
    /// A file that may be meant as a model or for its clips.
    dropped: Option<PathBuf>,
    /// Unsaved edits have been dealt with, and only a baked file may be left to write.
    is_quitting: bool,
    title: String,
}

impl Action {
    fn is_possible(self, document: &Document) -> bool {
        match self {
            Self::SaveRecipe => document.recipe().is_some(),
            Self::SaveBaked => document.baked_path().is_some(),
            Self::Undo => document.can_undo(),
            Self::Redo => document.can_redo(),
            Self::Quit => !document.host.is_page(),
            Self::Open | Self::Reload => true,
        }
    }
}

impl Files {
    pub fn quit(&mut self) {
        self.leaving = Some(Leaving::Quit);
    }

    pub fn open(&mut self, path: PathBuf) {
        self.leaving = Some(Leaving::Open(path));
    }

    /// Shortcuts, dropped files, dialogues and the window's title.
    pub fn update(&mut self, ui: &Ui, document: &mut Document) {
        let is_typing = ui.ctx().text_edit_focused();
        for (action, _, modifiers, key) in ACTIONS {
            // A text field has an undo of its own.
            let is_ours = !(is_typing && key == Key::Z) && action.is_possible(document);
            if is_ours && ui.input_mut(|input| input.consume_key(modifiers, key)) {
                self.act(action, document);
            }
        }
        self.receive(ui, document);
        self.leave(ui, document);

        let edited = if document.has_unsaved_edits() { "*" } else { "" };
        let title = format!("{}{edited} - Throng", file_name(document.path()));
        if title != self.title {
            ui.ctx().send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn receive(&mut self, ui: &Ui, document: &mut Document) {
        let mut dropped = document.host.dropped_files(ui.ctx());
        // Some systems send the files of one drop in several frames.
        dropped.splice(..0, self.dropped.take());
        let may_lend =
            document.recipe().is_some() && dropped.iter().all(|path| is_source_file(path));
        let mut chosen =
            document.host.chosen_file(ui.ctx()).map(|path| (path, document.purpose.clone()));
        match &dropped[..] {
            [] => {}
            [path] if may_lend => match ask_purpose(ui, path) {
                Some(purpose) => chosen = purpose.map(|purpose| (path.clone(), purpose)),
                None => self.dropped = Some(path.clone()),
            },
            paths if may_lend => document.add_clip_files(paths),
            [path, ..] => chosen = Some((path.clone(), Purpose::Open)),
        }
        match chosen {
            Some((path, Purpose::Open)) => self.open(path),
            Some((path, Purpose::Clips)) => document.add_clip_files(&[path]),
            Some((path, Purpose::Prop(socket))) => document.start_loading_prop(socket, path),
            None => {}
        }
    }

    pub fn menu(&mut self, ui: &mut Ui, document: &mut Document) {
        for (action, name, modifiers, key) in ACTIONS {
            let keys = ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key));
            let button = Button::new(worded(name, document)).shortcut_text(keys);
            if ui.add_enabled(action.is_possible(document), button).clicked() {
                self.act(action, document);
            }
        }
    }

    fn act(&mut self, action: Action, document: &mut Document) {
        match action {
            Action::Open => document.choose_file(Purpose::Open),
            Action::Reload => self.open(document.path().into()),
            Action::SaveRecipe => _ = document.save_recipe(),
            Action::SaveBaked => document.save_baked_file(),
            Action::Undo => document.undo(),
            Action::Redo => document.redo(),
            Action::Quit => self.quit(),
        }
    }

    fn leave(&mut self, ui: &Ui, document: &mut Document) {
        if let Some(leaving) = self.leaving.clone() {
            let answer = if document.has_unsaved_edits() { ask(ui, document) } else { Some(true) };
            match (answer, leaving) {
                (Some(true), Leaving::Open(path)) => document.start_opening(path),
                (Some(true), Leaving::Quit) => self.is_quitting = true,
                _ => {}
            }
            self.leaving.take_if(|_| answer.is_some());
        }
        if self.is_quitting && !document.is_saving_baked_file() {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
    }
}

/// What a dropped file is for, if anything, once the user has said.
fn ask_purpose(ui: &Ui, path: &Path) -> Option<Option<Purpose>> {
    let modal = Modal::new(Id::unique("dropped file")).show(ui.ctx(), |ui| {
        ui.strong(file_name(path));
        ui.add_space(8.0);
        let answers = [
            ("Add its clips", Some(Purpose::Clips)),
            ("Open it", Some(Purpose::Open)),
            ("Cancel", None),
        ];
        let buttons =
            |ui: &mut Ui| answers.map(|(text, answer)| ui.button(text).clicked().then_some(answer));
        ui.horizontal(buttons).inner.into_iter().flatten().next()
    });
    let is_closed = modal.should_close();
    modal.inner.or(is_closed.then_some(None))
}

/// Whether to go on, once the user has said.
fn ask(ui: &Ui, document: &mut Document) -> Option<bool> {
    let name = file_name(document.recipe()?.path());
    let modal = Modal::new(Id::unique("unsaved edits")).show(ui.ctx(), |ui| {
        ui.strong(format!("{name} has edits that are not saved."));
        ui.add_space(8.0);
        let buttons = |ui: &mut Ui| {
            let [save, discard, cancel] =
                ["Save", "Discard", "Cancel"].map(|text| ui.button(text).clicked());
            (save || discard || cancel).then(|| discard || (save && document.save_recipe()))
        };
        ui.horizontal(buttons).inner
    });
    modal.inner.or(modal.should_close().then_some(false))
}

fn worded(label: &str, document: &Document) -> String {
    if document.host.is_page() { label.replace("Save", "Download") } else { label.into() }
}

pub fn save_buttons(ui: &mut Ui, document: &mut Document) {
    let hint =
        |path: Option<&Path>| path.map(|path| path.display().to_string()).unwrap_or_default();
    let recipe = document.recipe();
    let mut button = Button::new(worded("Save recipe", document));
    if document.has_unsaved_edits() {
        button = button.selected(true);
    }
    let can_save = recipe.is_some_and(|recipe| recipe.is_modified() || document.host.is_page());
    let path = hint(recipe.map(|recipe| recipe.path()));
    if ui.add_enabled(can_save, button).on_hover_text(path).clicked() {
        document.save_recipe();
    }
    let path = document.baked_path();
    let button = ui.add_enabled(path.is_some(), Button::new(worded("Save baked file", document)));
    if button.on_hover_text(hint(path.as_deref())).clicked() {
        document.save_baked_file();
    }
}

/// Errors, warnings and the bake's progress.
pub fn status(ui: &mut Ui, document: &mut Document) {
    let (red, amber) = (ui.visuals().error_fg_color, ui.visuals().warn_fg_color);
    if let Some(error) = &document.bake_error {
        ui.colored_label(red, format!("The last good bake is shown. {error}"));
    }
    if document.has_conflict {
        ui.horizontal(|ui| {
            ui.colored_label(amber, "The recipe's file has changed, and you have edits too.");
            if ui.button("Save mine under a new name").clicked() {
                document.save_recipe_apart();
            }
            if ui.button("Drop mine").clicked() {
                document.start_opening(document.path().into());
            }
        });
    }
    if let Some(Err(error)) = document.notice.clone() {
        ui.horizontal_wrapped(|ui| {
            if ui.button("Dismiss").clicked() {
                document.notice = None;
            }
            ui.colored_label(red, error);
        });
    }
    let size = egui::vec2(ui.available_width(), ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        let model = document.model();
        list_button(ui, "Warnings", amber, model.warnings());
        list_button(ui, "Notes", ui.visuals().text_color(), model.notes());
        if let Some(progress) = document.baking() {
            let bar = ProgressBar::new(progress.as_ref().map_or(0.0, |progress| progress.fraction));
            let stage = progress.map_or("reading".into(), |progress| progress.stage);
            ui.add(bar.desired_width(220.0).text(format!("Baking: {stage}")));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let text = match &document.notice {
                _ if document.is_saving_baked_file() => {
                    "The file is saved when this bake is done".into()
                }
                Some(Ok(notice)) => egui::RichText::new(notice).strong(),
                _ if is_narrow(ui.ctx()) => egui::RichText::new(TOUCH_HINT).weak(),
                _ => egui::RichText::new(HINT).weak(),
            };
            ui.add(egui::Label::new(text).truncate());
        });
    });
}

fn list_button<'a>(
    ui: &mut Ui,
    title: &str,
    color: egui::Color32,
    items: impl ExactSizeIterator<Item = &'a str>,
) {
    if items.len() > 0 {
        ui.menu_button(
            egui::RichText::new(format!("{title}: {}", items.len())).color(color),
            |ui| {
                ui.set_max_width(520.0);
                egui::ScrollArea::vertical().show(ui, |ui| {
                    items.for_each(|item| _ = ui.add(egui::Label::new(item).wrap()))
                });
            },
        );
    }
}
