//! Loading, baking and reloading.

use std::path::Path;

use bevy::asset::{AssetMode, LoadState};
use bevy::prelude::*;
use bevy_throng::BakeProcessor;
use bevy_throng::prelude::*;
use tempfile::TempDir;
use throng_asset::test_models::post;

use crate::support::*;

const SWORD: &[u8] = include_bytes!("../../../../assets/sword.glb");
const SOLDIER: &[u8] = include_bytes!("../../../../assets/soldier.glb");
const ONE_LEVEL: &str = "\n[levels]\nmax_levels = 1\n";

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    std::fs::write(folder.join(name), bytes).unwrap();
}

fn assets_in(folder: &TempDir) -> AssetPlugin {
    let [file_path, processed_file_path] =
        ["assets", "baked"].map(|name| folder.path().join(name).display().to_string());
    AssetPlugin {
        file_path,
        processed_file_path,
        watch_for_changes_override: Some(true),
        ..default()
    }
}

/// The model, or why it did not load.
fn load(app: &mut App, path: &'static str) -> Result<Handle<UnitModel>, String> {
    let handle: Handle<UnitModel> = app.world().load_asset(path);
    let state = |app: &App| app.world().resource::<AssetServer>().load_state(&handle);
    run_until(app, |app| state(app).is_failed() || crowd(app).model_id(&handle).is_some());
    if let LoadState::Failed(error) = state(app) { Err(error.to_string()) } else { Ok(handle) }
}

fn model<'a>(app: &'a App, handle: &Handle<UnitModel>) -> &'a bevy_throng::throng::Model {
    crowd(app).model(crowd(app).model_id(handle).unwrap()).unwrap()
}

#[test]
fn files_load_bake_and_reload_and_bad_ones_are_errors() {
    let folder = TempDir::new().unwrap();
    let root = &folder.path().join("assets");
    let recipe = |scale: u32| format!("source = \"sword.glb\"\nscale = {scale}{ONE_LEVEL}");
    write(root, "post.throng", post().to_bytes());
    write(root, "cut.throng", &post().to_bytes()[..100]);
    write(root, "text.glb", "no model");
    write(root, "lost.toml", "source = \"nowhere.glb\"");
    write(root, "arms/sword.glb", SWORD);
    write(root, "arms/sword.toml", recipe(2));
    write(root, "people/soldier.glb", SOLDIER);
    write(root, "moves/Extra.GLB", SOLDIER);
    let lending = "source = \"../people/soldier.glb\"\nclips_from = \"../moves/*.glb\"\nname_clips_after_files = true\n\
                   only_listed_clips = true\nclip = [{ name = \"Extra|hit\" }]";
    write(root, "recipes/lending.toml", [lending, ONE_LEVEL].concat());
    let mut app = start(without_gpu().set(assets_in(&folder)), default());

    for (path, cause) in
        [("cut.throng", "cut short"), ("text.glb", "glTF"), ("lost.toml", "nowhere.glb")]
    {
        let error = load(&mut app, path).unwrap_err();
        assert!(error.contains(path) && error.contains(cause), "{error}");
    }
    let [baked, lent, sword] = ["post.throng", "recipes/lending.toml", "arms/sword.glb"]
        .map(|path| load(&mut app, path).unwrap());
    assert!(model(&app, &baked).clip("wave").is_ok());
    assert!(model(&app, &lent).clips().map(|clip| clip.name()).eq(["Extra|hit"]));

    let (entity, size) = (
        app.world_mut().spawn(Unit::new(sword.clone())).id(),
        model(&app, &sword).bounds().diagonal(),
    );
    run(&mut app, 1);
    let unit = with_units(&mut app, |units| units.id(entity));
    write(root, "arms/sword.toml", recipe(6));
    run_until(&mut app, |app| (model(app, &sword).bounds().diagonal() / size - 3.0).abs() < 0.01);
    assert!(unit.is_ok() && unit == with_units(&mut app, |units| units.id(entity)));
}

#[test]
fn the_asset_processor_bakes_ahead_of_time() {
    let folder = TempDir::new().unwrap();
    write(folder.path(), "assets/sword.glb", SWORD);
    write(folder.path(), "assets/blade.toml", format!("source = \"sword.glb\"{ONE_LEVEL}"));
    let mut app = App::new();
    let assets = AssetPlugin { mode: AssetMode::Processed, ..assets_in(&folder) };
    app.add_plugins((MinimalPlugins, assets, ThrongPlugin::default()))
        .set_default_asset_processor::<BakeProcessor>("toml");
    let log =
        bevy::asset::processor::FileTransactionLogFactory { file_path: folder.path().join("log") };
    let processor = app.world().resource::<bevy::asset::processor::AssetProcessor>();
    processor.data().set_log_factory(Box::new(log)).unwrap();
    let mut app = finish(app);
    let handle = load(&mut app, "blade.toml").unwrap();
    assert_eq!(
        std::fs::read(folder.path().join("baked/blade.toml")).unwrap(),
        model(&app, &handle).to_bytes()
    );
}
