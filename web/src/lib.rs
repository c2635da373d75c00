//! What the page's modules share. Each is a program in `bin`, which `page/page.js` starts.

mod canvas;
pub mod screen;

use std::path::PathBuf;

use js_sys::{Map, Uint8Array};
use wasm_bindgen::JsError;

pub use canvas::run_on_canvas;

/// With its causes, for the page to show.
pub fn to_js(error: impl Into<anyhow::Error>) -> JsError {
    JsError::new(&format!("{:#}", error.into()))
}

/// Those of a `Map<string, Uint8Array>`.
pub fn files_of(map: &Map) -> Vec<(PathBuf, Vec<u8>)> {
    let mut files = Vec::new();
    map.for_each(&mut |bytes, path| {
        let path = path.as_string().unwrap_or_default();
        files.push((path.into(), Uint8Array::from(bytes).to_vec()));
    });
    files
}
