//! From flags to a scene, and from a scene to a report.

mod args;
mod report;

use anyhow::{Context, Result};
use throng::{Model, Raster};
use throng_app::scene::{Cast, Scene};
use throng_app::{check_level, find_clip};

use crate::source::Source;
pub use args::{SceneArgs, size as parse_size};
pub use report::{report, with_health_bars};

/// `auto` is what `--raster auto` stands for.
pub fn open(args: &SceneArgs, auto: Raster) -> Result<Scene> {
    let cast = load_cast(args)?;
    Scene::new(crate::gpu::open(args.baseline)?, &args.settings(auto), &cast)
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
