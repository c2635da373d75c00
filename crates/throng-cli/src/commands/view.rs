//! `throng view`.

use anyhow::{Result, anyhow, ensure};
use throng::Raster;
use throng_viewer::Viewer;

use crate::desktop::open_document;
use crate::output::Report;
use crate::scene::{SceneArgs, check_picture_path, load_attachments, load_environment};
use crate::source::positive;
use crate::window::{Display, Options, WindowArgs};

const EXAMPLES: &str = "\
Examples:
  throng view Knight.glb
  throng view builtin:soldier --count 10000 --teams 2 --shadows
  throng view Knight.toml --clip Idle --frames 30 --screenshot idle.png";

#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    mut_arg("size", |size| size.default_value("1440x900").help("The window's size")),
    mut_arg("msaa", |msaa| msaa.default_value("4")),
    mut_arg("health_bars", |bars| bars.hide(true)),
    mut_arg("spacing", |spacing| spacing.default_value("auto").value_parser(spacing_or_auto)),
)]
pub struct Args {
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    pub window: WindowArgs,
}

/// The viewer takes 0 to mean a spacing that fits the model.
fn spacing_or_auto(text: &str) -> Result<f32, &'static str> {
    if text == "auto" { Ok(0.0) } else { positive(text) }
}

pub fn run(Args { scene, window }: &Args) -> Result<Report> {
    ensure!(!scene.health_bars, "--health-bars is for `render` and `bench crowd`");
    check_picture_path(scene, window.screenshot.as_deref())?;
    let display = Display::connect().map_err(|cause| {
        let path = scene.source.path.display();
        anyhow!("{cause}. To write a picture instead, run: throng render {path} -o picture.png")
    })?;
    let sockets = scene.attach.iter().map(|(socket, _)| socket.clone());
    let document = open_document(&scene.source, sockets.collect())?;
    let carried = load_attachments(scene)?;
    let environment = load_environment(scene)?;
    let options = Options {
        title: "Throng".into(),
        size: scene.size,
        msaa: scene.msaa,
        baseline: scene.baseline,
        args: window.clone(),
    };
    display.run(&options, |gpu| {
        let mut viewer = Viewer::new(gpu, &scene.settings(Raster::Auto), document, carried)?;
        viewer.picture.renderer.set_environment(environment.as_ref());
        Ok(viewer)
    })
}
