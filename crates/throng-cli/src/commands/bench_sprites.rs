//! `throng bench sprites`. `tools/peer-bevy` draws the same scene.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::value_parser;
use pollster::FutureExt;
use serde_json::{Value, json};
use throng::glam::{UVec2, Vec2, vec2};
use throng::sprite::{
    Atlas, AtlasOptions, Bitmap, Blend, Canvas, Image, Sprite, SpriteOptions, SpriteRenderer,
    SpriteView, StaticBatch,
};
use throng::{PassTimer, ViewId, wgpu};
use throng_app::{COLOR_FORMAT, Gpu, Targets, bytes_in_words};

use super::timing::{Pacer, STEP_SECONDS, Samples, random_share};
use crate::output::Report;
use crate::scene::parse_size;

const WARM_UP_FRAMES: u32 = 20;
const DEPTHS: f32 = 8.0;
/// Ten rows of ten padded images fill a page.
const PAGE_SIZE: u32 = 256;
const IMAGES_PER_PAGE: u32 = 100;

#[derive(clap::Args)]
pub struct Args {
    /// Sprites
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = value_parser!(u32).range(..=50_000_000))]
    count: u32,
    /// Atlas pages that their images fill
    #[arg(long, value_name = "P", default_value_t = 1, value_parser = value_parser!(u32).range(1..=256))]
    pages: u32,
    /// Build them once as a static batch, instead of moving and drawing each one every frame
    #[arg(long = "static")]
    is_static: bool,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    size: [u32; 2],
    /// Frames to measure, after the warm-up
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// Use WebGPU's default limits and no optional feature
    #[arg(long)]
    baseline: bool,
    /// Write the last frame to this file
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
}

struct Mover {
    home: Vec2,
    swing: Vec2,
    depth: f32,
    image: Image,
    blend: Blend,
}

struct Scene {
    atlas: Atlas,
    movers: Vec<Mover>,
    batch: Option<StaticBatch>,
    canvas: Canvas,
    view: SpriteView,
}

/// Even images are opaque squares, and odd ones soft discs.
fn picture(index: u32) -> Bitmap {
    let [red, green, blue] = [0, 1, 2].map(|salt| (random_share(index, salt) * 256.0) as u8);
    Bitmap::from_fn([16, 16], |x, y| {
        let from_middle = (UVec2::new(x, y).as_vec2() - 7.5).length();
        let alpha = if index.is_multiple_of(2) { 255 } else { (64.0 * (8.0 - from_middle)) as u8 };
        [red, green, blue, alpha]
    })
}

impl Scene {
    fn new(args: &Args) -> Result<Self> {
        let mut atlas = Atlas::new(AtlasOptions::new().page_size(PAGE_SIZE))?;
        let add = |index: u32| atlas.add(&index.to_string(), &picture(index));
        let images = (0..args.pages * IMAGES_PER_PAGE).map(add).collect::<Result<Vec<_>, _>>()?;
        ensure!(
            atlas.page_count() == args.pages as usize,
            "the images fill other pages than meant"
        );
        let mover = |index: u32| {
            let [x, y, swing_x, swing_y, depth, image] =
                [3, 4, 5, 6, 7, 8].map(|salt| random_share(index, salt));
            let image = (image * images.len() as f32) as usize;
            Mover {
                home: vec2(x, y) * UVec2::from(args.size).as_vec2(),
                swing: vec2(swing_x, swing_y) * 16.0 - 8.0,
                depth: (depth * DEPTHS).floor(),
                image: images[image],
                blend: if image.is_multiple_of(2) { Blend::Opaque } else { Blend::Alpha },
            }
        };
        let (movers, view) =
            ((0..args.count).map(mover).collect(), SpriteView::new(ViewId(0), args.size));
        let mut scene = Self { atlas, movers, batch: None, canvas: Canvas::new(), view };
        if args.is_static {
            scene.draw(0.0);
            scene.batch = Some(scene.canvas.build_static());
        }
        Ok(scene)
    }

    fn draw(&mut self, seconds: f64) {
        if let Some(batch) = &self.batch {
            return self.canvas.draw_static(batch);
        }
        let swung = seconds.sin() as f32;
        for mover in &self.movers {
            let sprite = Sprite::new(mover.image).at(mover.home + mover.swing * swung);
            self.canvas.draw(sprite.depth(mover.depth).blend(mover.blend));
        }
    }

    fn encode(
        &mut self,
        gpu: &Gpu,
        renderer: &mut SpriteRenderer,
        targets: &Targets,
    ) -> Result<wgpu::CommandEncoder> {
        let (list, mut encoder) = (self.canvas.record(&[&self.view]), gpu.encoder());
        renderer.prepare(
            &gpu.device,
            &gpu.queue,
            &mut encoder,
            &self.atlas,
            &[(&self.view, &list)],
        )?;
        let timer = renderer.time_pass("draw");
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &targets.color,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            timestamp_writes: timer.as_ref().map(PassTimer::render_writes),
            ..Default::default()
        });
        renderer.draw(&mut pass, self.view.id())?;
        drop(pass);
        Ok(encoder)
    }
}

pub fn run(args: &Args) -> Result<Report> {
    let gpu = crate::gpu::open(args.baseline)?;
    let targets = Targets::new(&gpu.device, args.size, 1, false)?;
    let mut renderer = SpriteRenderer::new(&gpu.device, SpriteOptions::new(COLOR_FORMAT))?;
    let mut scene = Scene::new(args)?;

    let (mut encode, mut upload_bytes) = (Samples::default(), 0);
    let mut pacer = Pacer::new(gpu.submit(gpu.encoder())?, &gpu);
    for step in 0..WARM_UP_FRAMES.saturating_add(args.frames) {
        if step == WARM_UP_FRAMES {
            pacer.end_warm_up();
            (encode, upload_bytes) = (Samples::default(), 0);
        }
        let started = Instant::now();
        scene.draw(f64::from(step) * STEP_SECONDS);
        let encoder = scene.encode(&gpu, &mut renderer, &targets)?;
        // A software driver spends the frame before in the submit.
        encode.push(started.elapsed());
        pacer.follow(&gpu, started, gpu.submit(encoder)?).block_on()?;
        upload_bytes += renderer.stats().upload_bytes;
    }
    let (frame, cpu) = pacer.finish(&gpu).block_on()?;
    if let Some(path) = &args.screenshot {
        crate::screenshot::save(&gpu, &targets, path)?;
    }

    let (stats, upload_bytes) = (renderer.stats(), upload_bytes / u64::from(args.frames));
    let text = format!(
        "{}\nsprites: {}, of which {} visible; pages: {}; draws: {}\n\
         frame {:.3} ms (99th percentile {:.3}), CPU {:.3} ms ({:.3} before the submit)\n\
         {} uploaded a frame\n",
        gpu.adapter_name,
        args.count,
        stats.visible_quads,
        args.pages,
        stats.draws,
        frame.median(),
        frame.p99(),
        cpu.median(),
        encode.median(),
        bytes_in_words(upload_bytes),
    );
    let json = json!({
        "adapter": gpu.adapter_name,
        "count": args.count,
        "visible": stats.visible_quads,
        "pages": args.pages,
        "draws": stats.draws,
        "frames": args.frames,
        "cpu_ms_median": cpu.median(),
        "encode_ms_median": encode.median(),
        "frame_ms_median": frame.median(),
        "frame_ms_p99": frame.p99(),
        "upload_bytes_per_frame": upload_bytes,
        "gpu_bytes": stats.gpu_bytes,
        "passes": stats.passes.iter().map(|it| json!({"name": it.name, "ms": it.ms})).collect::<Value>(),
    });
    Ok(Report { text, json })
}
