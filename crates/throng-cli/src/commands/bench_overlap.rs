//! `throng bench overlap`.

use std::time::Instant;

use anyhow::Result;
use clap::value_parser;
use serde_json::json;
use throng::ViewId;
use throng::glam::{Vec2, vec2};
use throng::sprite::{Atlas, Bitmap, Body, Canvas, Image, Layer, Rect, Rgba, Sprite, SpriteView};

use super::timing::{STEP_SECONDS, Samples, random_share};
use crate::output::Report;

const WARM_UP_FRAMES: u32 = 3;
const MEAN_SIDE: f32 = 32.0;

#[derive(clap::Args)]
pub struct Args {
    /// Sprites, in no order. The screen grows with them, so that each overlaps about four others
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u32).range(1..=10_000_000))]
    count: u32,
    /// Frames to measure, after the warm-up
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
}

/// One in four is flat, at some height. The others are upright, and jump.
fn thing(index: u32, image: Image, screen_side: f32, seconds: f32) -> (Body, Sprite) {
    let [x, y, width, height, phase] = [0, 1, 2, 3, 4].map(|salt| random_share(index, salt));
    let (ground, size) = (vec2(x, y) * screen_side, MEAN_SIDE * (vec2(width, height) + 0.5));
    let lift = MEAN_SIDE * (2.0 * (phase + seconds).fract() - 1.0).abs();
    let sprite = Sprite::new(image).at(ground - Vec2::Y * lift).size(size);
    if index.is_multiple_of(4) {
        (Body::flat(Rect::centered(ground, size), lift), sprite)
    } else {
        (Body::upright(ground, lift..lift + size.y), sprite.pivot([0.5, 1.0]))
    }
}

pub fn run(args: &Args) -> Result<Report> {
    let image = Atlas::default().add("thing", &Bitmap::from_fn([1, 1], |_, _| Rgba::WHITE))?;
    let screen_side = MEAN_SIDE * (args.count as f32).sqrt();
    let view = SpriteView::new(ViewId(0), [screen_side as u32; 2]);
    let (mut canvas, mut stats) = (Canvas::new(), Default::default());
    let (mut drawing, mut sorting) = (Samples::default(), Samples::default());
    for step in 0..WARM_UP_FRAMES.saturating_add(args.frames) {
        let (started, seconds) = (Instant::now(), (f64::from(step) * STEP_SECONDS) as f32);
        canvas.set_layer(Layer::overlap(0));
        for (body, sprite) in (0..args.count).map(|index| thing(index, image, screen_side, seconds))
        {
            canvas.draw_body(body, sprite);
        }
        let drawn = Instant::now();
        stats = canvas.record(&[&view]).overlap_stats();
        if step >= WARM_UP_FRAMES {
            sorting.push(drawn.elapsed());
            drawing.push(drawn - started);
        }
    }
    let text = format!(
        "{} sprites on screen; {} pairs tested, {} overlap; {} cycles\n\
         sorted in {:.3} ms, after {:.3} ms to move and draw them\n",
        stats.bodies,
        stats.pairs_tested,
        stats.pairs_overlapping,
        stats.cycles,
        sorting.median(),
        drawing.median(),
    );
    let json = json!({
        "count": args.count,
        "sorted": stats.bodies,
        "sort_ms_median": sorting.median(),
        "draw_ms_median": drawing.median(),
        "pairs_tested": stats.pairs_tested,
        "pairs_overlapping": stats.pairs_overlapping,
        "cycles": stats.cycles,
    });
    Ok(Report { text, json })
}
