//! A dialogue that finds a model's file.

use std::path::{Path, PathBuf};

use egui::{Button, Id, Key, Modal, ScrollArea, TextEdit, Ui};
use throng::bake::is_source_file;
use throng_viewer::file_name;

/// Besides those of sources.
const EXTENSIONS: [&str; 2] = ["toml", "throng"];

pub struct Browser {
    folder: PathBuf,
    /// Folders first; or why they cannot be read.
    entries: Result<Vec<(bool, PathBuf)>, String>,
    typed: String,
    is_new: bool,
}

impl Browser {
    pub fn beside(file: &Path) -> Self {
        let file = std::path::absolute(file).unwrap_or_default();
        Self::of(file.parent().unwrap_or(&file))
    }

    fn of(folder: &Path) -> Self {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
        let entries = list(&folder).map_err(|error| error.to_string());
        Self { folder, entries, typed: String::new(), is_new: true }
    }

    /// Shows an open one. It closes when it returns a file, or is cancelled.
    pub fn show(browser: &mut Option<Self>, context: &egui::Context) -> Option<PathBuf> {
        let open = browser.as_mut()?;
        let modal = Modal::new(Id::unique("open a model")).show(context, |ui| open.contents(ui));
        let is_cancelled = modal.should_close();
        match modal.inner {
            Some(path) if path.is_dir() => *open = Self::of(&path),
            Some(file) => return browser.take().map(|_| file),
            None if is_cancelled => *browser = None,
            None => {}
        }
        None
    }

    fn contents(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        ui.set_width(440.0);
        ui.strong(self.folder.display().to_string());
        let field = TextEdit::singleline(&mut self.typed).hint_text("Type a path, or choose below");
        let field = ui.add(field.desired_width(f32::INFINITY)).accessible_name("Path");
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if std::mem::take(&mut self.is_new) {
            field.request_focus();
        }
        let typed = self.typed.trim();
        let base = if typed.starts_with("builtin:") { Path::new("") } else { &self.folder };
        let mut chosen = entered.then(|| base.join(typed));

        ScrollArea::vertical()
            .max_height(300.0)
            .min_scrolled_height(300.0)
            .auto_shrink(false)
            .show(ui, |ui| {
                let up = self.folder.parent().map(|parent| ("../".to_owned(), parent));
                let entries = self.entries.iter().flatten().map(|(is_file, path)| {
                    (file_name(path) + if *is_file { "" } else { "/" }, path.as_path())
                });
                for (name, path) in up.into_iter().chain(entries) {
                    let row = Button::selectable(false, &name).right_text("").truncate();
                    if ui
                        .add_sized([ui.available_width(), 18.0], row)
                        .accessible_name(name)
                        .clicked()
                    {
                        chosen = Some(path.into());
                    }
                }
                if let Err(error) = &self.entries {
                    ui.colored_label(ui.visuals().error_fg_color, error);
                }
            });
        if ui.button("Cancel").clicked() {
            ui.close();
        }
        chosen
    }
}

/// Each with whether it is a file.
fn list(folder: &Path) -> std::io::Result<Vec<(bool, PathBuf)>> {
    let is_model = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        is_source_file(path) || EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    let mut entries: Vec<(bool, PathBuf)> = (folder.read_dir()?.flatten())
        .map(|entry| (!entry.path().is_dir(), entry.path()))
        .filter(|(is_file, path)| !file_name(path).starts_with('.') && (!is_file || is_model(path)))
        .collect();
    entries.sort_by_cached_key(|(is_file, path)| (*is_file, file_name(path).to_lowercase()));
    Ok(entries)
}
