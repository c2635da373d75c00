//! Baking sources as they load, or in Bevy's asset processor.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bevy::asset::io::{ErasedAssetReader, Writer};
use bevy::asset::processor::LoadTransformAndSave;
use bevy::asset::saver::{AssetSaver, SavedAsset};
use bevy::asset::transformer::IdentityAssetTransformer;
use bevy::asset::{AssetPath, AsyncWriteExt, LoadContext};
use bevy::prelude::*;
use bevy::tasks::AsyncComputeTaskPool;
use bevy::tasks::futures_lite::StreamExt;
use throng::Model;
use throng::bake::{BakeOptions, MemoryFiles, input_files};

use crate::{UnitModel, UnitModelLoader, UnitModelSettings};

/// Bakes a source or a recipe ahead of time. Name it in a `.meta` file, or give it an extension with
/// `set_default_asset_processor`.
pub type BakeProcessor =
    LoadTransformAndSave<UnitModelLoader, IdentityAssetTransformer<UnitModel>, UnitModelSaver>;

/// Writes a model as a `.throng` file.
#[derive(TypePath)]
pub struct UnitModelSaver;

impl AssetSaver for UnitModelSaver {
    type Asset = UnitModel;
    type Settings = ();
    type OutputLoader = UnitModelLoader;
    type Error = std::io::Error;

    async fn save(
        &self,
        writer: &mut Writer,
        model: SavedAsset<'_, '_, UnitModel>,
        _: &(),
        _: AssetPath<'_>,
    ) -> std::io::Result<UnitModelSettings> {
        writer.write_all(&model.to_bytes()).await?;
        Ok(UnitModelSettings::default())
    }
}

/// Reads each file that the source needs through Bevy, which then reloads it when any changes.
pub(crate) async fn bake(
    bytes: Vec<u8>,
    settings: &UnitModelSettings,
    context: &mut LoadContext<'_>,
    server: &AssetServer,
) -> Result<Model> {
    let (path, source) = (context.path().path().to_owned(), context.path().source().clone_owned());
    let (reader, files) = (server.get_source(source.clone())?.reader(), MemoryFiles::new());
    files.insert(&path, bytes);
    let options =
        BakeOptions::new().files(&files).allow_outside_files(settings.allow_outside_files);
    let options = settings.sockets.iter().fold(options, BakeOptions::socket);

    let mut tried = HashSet::from([path.clone()]);
    loop {
        let mut wanted = input_files(&path, &options);
        wanted.retain(|file| tried.insert(file.clone()));
        if wanted.is_empty() {
            break;
        }
        for file in wanted {
            // What is not there yet may be a folder, a pattern, or a name in another letter case.
            if files.get(&file).is_none() {
                list_near(&file, reader, &files).await;
            }
            if files.get(&file).is_some() {
                let written = AssetPath::from_path_buf(file.clone());
                let asset = AssetPath::default().resolve(&written).with_source(source.clone());
                files.insert(&file, context.read_asset_bytes(asset).await?);
            }
        }
    }
    let label = context.path().to_string();
    let model = AsyncComputeTaskPool::get()
        .spawn(async move { throng::bake::bake(path, &options) })
        .await?;
    model.warnings().for_each(|warning| warn!("{label}: {warning}"));
    Ok(model)
}

/// Adds an empty file for each that a path may mean, so that the baker can say which it wants.
async fn list_near(path: &Path, reader: &dyn ErasedAssetReader, files: &MemoryFiles) {
    let mut folders =
        vec![(PathBuf::new(), Vec::from_iter(path.iter().filter(|&part| part != ".")))];
    while let Some((folder, parts)) = folders.pop() {
        if parts.get(1).is_some_and(|&next| next == "..") {
            folders.push((folder, parts[2..].to_vec()));
            continue;
        }
        if parts.first().is_some_and(|&first| first == "..") {
            folders.extend(folder.parent().map(|above| (above.into(), parts[1..].to_vec())));
            continue;
        }
        let Ok(mut entries) = reader.read_directory(&folder).await else { continue };
        let wanted = parts.first().map(|part| part.to_string_lossy().to_lowercase());
        while let Some(entry) = entries.next().await {
            let name = entry.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let may_match = wanted.as_ref().is_none_or(|it| *it == name || it.contains(['*', '?']));
            if !may_match || files.get(&entry).is_some() {
                continue;
            }
            if !reader.is_directory(&entry).await.unwrap_or(false) {
                files.insert(entry, []);
            } else if !parts.is_empty() {
                folders.push((entry, parts[1..].to_vec()));
            }
        }
    }
}
