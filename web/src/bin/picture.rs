//! For the browser's tests, and not on the page: draws what `throng render` draws.

use anyhow::{Context, Result};
use throng::wgpu::{self, util::TextureBlitter};
use throng::{Model, Raster};
use throng_app::scene::{CameraPreset, Cast, Scene, SceneSettings};
use throng_app::{Gpu, InFlight, Targets};
use throng_web::to_js;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use web_sys::HtmlCanvasElement;

fn main() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}

/// `flags` are those of the program that have no value, or one after `=`. Gives the number of
/// units that the compute rasteriser drew.
#[wasm_bindgen]
pub async fn draw(
    canvas: HtmlCanvasElement,
    model: Vec<u8>,
    count: usize,
    flags: Vec<String>,
) -> Result<usize, JsError> {
    let has = |flag: &str| flags.iter().any(|own| own == flag);
    let settings = SceneSettings {
        count,
        size: [canvas.width(), canvas.height()],
        camera: if has("--camera=ground") { CameraPreset::Ground } else { CameraPreset::Overview },
        raster: if has("--raster=compute") { Raster::Compute } else { Raster::Hardware },
        msaa: if has("--msaa=4") { 4 } else { 1 },
        supersamples: if has("--supersample=4") { 4 } else { 1 },
        blend_weight: has("--blend-weight=0.5").then_some(0.5),
        occluders: has("--occluders=16").then_some(16.0),
        lights: if has("--lights=16") { 16 } else { 0 },
        shadows: has("--shadows"),
        floor: has("--floor"),
        variety: has("--variety"),
        ..Default::default()
    };
    draw_scene(canvas, &model, &settings).await.map_err(to_js)
}

async fn draw_scene(
    canvas: HtmlCanvasElement,
    model: &[u8],
    settings: &SceneSettings,
) -> Result<usize> {
    let (model, instance) = (Model::from_bytes(model)?, Gpu::instance());
    let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
    let gpu = Gpu::open(&instance, Some(&surface), true).await?;
    let clips = (0..model.clips().len()).collect();
    let cast = Cast { model, clips, carried: Vec::new() };
    let mut scene = Scene::new(gpu, settings, &cast)?;
    scene.targets = Targets::for_window(&scene.gpu.device, settings.size, settings.msaa)?
        .with_background(throng::glam::Vec3::ZERO);
    // A browser's statistics and complaints come a frame or two late.
    for _ in 0..3 {
        InFlight::new(scene.submit_frame()?, &scene.gpu).finish(&scene.gpu).await?;
    }

    let (gpu, [width, height]) = (&scene.gpu, settings.size);
    let configuration = surface.get_default_config(&gpu.adapter, width, height);
    let configuration = configuration.context("the canvas has no format")?;
    surface.configure(&gpu.device, &configuration);
    let wgpu::CurrentSurfaceTexture::Success(frame) = surface.get_current_texture() else {
        anyhow::bail!("the canvas has no texture");
    };
    let (mut encoder, view) = (gpu.encoder(), frame.texture.create_view(&Default::default()));
    let blitter = TextureBlitter::new(&gpu.device, configuration.format);
    blitter.copy(&gpu.device, &mut encoder, &scene.targets.plain_color(), &view);
    InFlight::new(gpu.submit(encoder)?, gpu).finish(gpu).await?;
    Ok(scene.renderer.stats().views.iter().map(|view| view.compute_units).sum())
}
