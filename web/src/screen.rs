//! The parts of the page that are not on a canvas.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "./screen.js")]
extern "C" {
    /// Says why nothing more can be drawn.
    #[wasm_bindgen(js_name = showFailure)]
    pub fn show_failure(cause: &str);

    /// `fraction` is from 0 to 1, where it is known.
    #[wasm_bindgen(js_name = showProgress)]
    pub fn show_progress(text: &str, fraction: Option<f32>);

    pub fn download(name: &str, bytes: &[u8]);

    #[wasm_bindgen(js_name = chooseFiles)]
    pub fn choose_files();

    /// While there are some, the browser asks before it leaves the page.
    #[wasm_bindgen(js_name = noteUnsavedEdits)]
    pub fn note_unsaved_edits(has_edits: bool);
}

/// Otherwise a panic leaves a frozen picture, and no word.
pub fn show_panics() {
    std::panic::set_hook(Box::new(|panic| show_failure(&panic.to_string())));
}
