//! Both ends of a bake in a worker.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use js_sys::{Array, Map, Uint8Array};
use throng::Model;
use throng::bake::{self, BakeCache, BakeOptions, MemoryFiles, RecipeEditor};
use throng_viewer::Progress;
use throng_web::{files_of, to_js};
use wasm_bindgen::prelude::{Closure, JsError, JsValue, wasm_bindgen};

#[wasm_bindgen(raw_module = "./baker.js")]
extern "C" {
    /// It ends any bake that is running, and rejects with a string.
    #[wasm_bindgen(catch, js_name = askWorker)]
    async fn ask_worker(files: Map, path: &str, report: JsValue) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn tell_page(message: &JsValue);
}

/// Bakes a recipe as it stands, saved or not.
pub async fn bake_in_worker(
    files: &MemoryFiles,
    recipe: &RecipeEditor,
    report: impl Fn(Progress) + 'static,
) -> Result<Model> {
    let (sent, recipe_path) = (Map::new(), recipe.path().to_string_lossy());
    for path in files.paths() {
        let bytes = files.get(&path).unwrap_or_default();
        sent.set(&path.to_string_lossy().as_ref().into(), &Uint8Array::from(&*bytes));
    }
    sent.set(&recipe_path.as_ref().into(), &Uint8Array::from(recipe.text().as_bytes()));
    let report = Closure::<dyn Fn(String, f32)>::new(move |stage, fraction| {
        report(Progress { stage, fraction })
    });
    let baked = ask_worker(sent, &recipe_path, report.into_js_value()).await;
    let baked = baked.map_err(|cause| anyhow!(cause.as_string().unwrap_or_default()))?;
    Ok(Model::from_bytes(&Uint8Array::from(baked).to_vec())?)
}

/// In the worker: gives the baked file, and posts `[stage, fraction]` on the way.
#[wasm_bindgen(js_name = bakeFiles)]
pub fn bake_files(given: &Map, path: &str) -> Result<Vec<u8>, JsError> {
    static CACHE: LazyLock<BakeCache> = LazyLock::new(BakeCache::new);
    let files = MemoryFiles::new();
    files_of(given).into_iter().for_each(|(path, bytes)| files.insert(path, bytes));
    let options = BakeOptions::new().files(&files).cache(&CACHE).on_progress(|progress| {
        tell_page(&Array::of2(&progress.stage().to_string().into(), &progress.fraction().into()));
    });
    Ok(bake::bake(path, &options).map_err(to_js)?.to_bytes())
}
