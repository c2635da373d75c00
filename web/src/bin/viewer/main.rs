//! The viewer and the baker. The page runs it twice: once to show, and once in a worker to bake.

mod baker;
mod host;

use std::path::PathBuf;

use anyhow::Result;
use js_sys::Map;
use throng::wgpu;
use throng_app::scene::SceneSettings;
use throng_app::{App, Gpu, Step, Targets};
use throng_viewer::{Document, Progress, Viewer, Work};
use throng_web::{files_of, run_on_canvas, screen, to_js};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use web_sys::HtmlCanvasElement;

use host::{Inbox, Page};

fn main() {}

/// Takes the user's files, and shows them in the viewer.
#[wasm_bindgen]
#[derive(Default)]
pub struct Desk {
    inbox: Inbox,
}

#[wasm_bindgen]
impl Desk {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        screen::show_panics();
        Self::default()
    }

    /// Adds a `Map<string, Uint8Array>` to the files that a bake may read.
    #[wasm_bindgen(js_name = addFiles)]
    pub fn add_files(&self, files: &Map) {
        files_of(files).into_iter().for_each(|(path, bytes)| self.inbox.files.insert(path, bytes));
    }

    /// Bakes the first model, with these clip files, and starts the viewer on it.
    pub async fn start(
        &self,
        canvas: HtmlCanvasElement,
        path: String,
        clips: Vec<String>,
    ) -> Result<(), JsError> {
        let (path, inbox) = (PathBuf::from(path), self.inbox.clone());
        inbox.news.borrow_mut().clips = paths(clips);
        let page = Page::new(inbox.clone(), path.clone());
        let show = |progress: Progress| {
            screen::show_progress(&format!("Baking: {}", progress.stage), Some(progress.fraction));
        };
        let loaded = page.load(Work::Open(path.clone()), show).await.map_err(to_js)?;
        let document = Document::new(Box::new(page), path, loaded);
        let settings = SceneSettings { spacing: 0.0, msaa: 4, ..Default::default() };
        let start = |gpu: &Gpu| {
            Ok(Shown { viewer: Viewer::new(gpu, &settings, document, Vec::new())?, inbox })
        };
        run_on_canvas(canvas, settings.msaa, start).await.map_err(to_js)
    }

    /// Has the running viewer open another model.
    pub fn open(&self, path: String, clips: Vec<String>) {
        let mut news = self.inbox.news.borrow_mut();
        (news.opened, news.clips) = (Some(path.into()), paths(clips));
    }

    /// The models and recipes among the files that were dropped on the viewer, if any.
    #[wasm_bindgen(js_name = noteDrop)]
    pub fn note_drop(&self, dropped: Vec<String>) {
        self.inbox.news.borrow_mut().dropped = Some(paths(dropped));
    }

    /// The answer to the viewer's own call for a file.
    #[wasm_bindgen(js_name = noteChoice)]
    pub fn note_choice(&self, path: String) {
        self.inbox.news.borrow_mut().chosen = Some(path.into());
    }
}

fn paths(names: Vec<String>) -> Vec<PathBuf> {
    names.into_iter().map(Into::into).collect()
}

struct Shown {
    viewer: Viewer,
    inbox: Inbox,
}

impl App for Shown {
    fn advance(&mut self, step: Step) -> Result<()> {
        if let Some(path) = self.inbox.news.borrow_mut().opened.take() {
            self.viewer.open(path);
        }
        screen::note_unsaved_edits(self.viewer.document.has_unsaved_edits());
        self.viewer.advance(step)
    }

    fn ui(&mut self, ui: &mut egui::Ui) -> Result<()> {
        self.viewer.ui(ui)
    }

    fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
    ) -> Result<()> {
        self.viewer.draw(gpu, encoder, targets)
    }
}
