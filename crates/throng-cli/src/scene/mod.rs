//! From flags to a scene, and from a scene to a report.

mod args;
mod environment;
mod report;

use std::path::Path;

use anyhow::{Context, Result};
use throng::{Model, Raster};
use throng_app::scene::{Cast, Scene};
use throng_app::{check_level, find_clip};

use crate::guard::{Kind, check_output};
use crate::source::Source;
pub use args::{SceneArgs, size as parse_size};
pub use environment::load_environment;
pub use report::{report, with_health_bars};

/// `auto` is what `--raster auto` stands for.
pub fn open(args: &SceneArgs, auto: Raster) -> Result<Scene> {
    let (environment, cast) = (load_environment(args)?, load_cast(args)?);
    let mut scene = Scene::new(crate::gpu::open(args.baseline)?, &args.settings(auto), &cast)?;
    scene.renderer.set_environment(environment.as_ref());
    Ok(scene)
}

/// Fails if a picture there would replace one of the scene's own files, or a file of another kind.
pub fn check_picture_path(args: &SceneArgs, path: Option<&Path>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let mut inputs = args.source.input_files();
    inputs.extend(args.attach.iter().flat_map(|(_, path)| Source::new(path).input_files()));
    inputs.extend(args.environment.clone());
    check_output(path, Kind::Png, &inputs)
}

fn load_cast(args: &SceneArgs) -> Result<Cast> {
    let path = &args.source.path;
    let sockets: Vec<&str> = args.attach.iter().map(|(socket, _)| socket.as_str()).collect();
    let model = args.source.load_with_sockets(&sockets)?;
    for socket in sockets {
        model
            .socket_index(socket)
            .with_context(|| format!("{} needs a bake with --socket", path.display()))?;
    }
    check_level(&model, path, args.lod.0.unwrap_or(0))?;
    let clips = match &args.clip {
        Some(key) => vec![find_clip(&model, path, key)?.index()],
        None => (0..model.clips().len()).collect(),
    };
    Ok(Cast { model, clips, carried: load_attachments(args)? })
}

/// Each with its socket's name.
pub fn load_attachments(args: &SceneArgs) -> Result<Vec<(String, Model)>> {
    args.attach
        .iter()
        .map(|(socket, path)| Ok((socket.clone(), Source::new(path).load()?)))
        .collect()
}
