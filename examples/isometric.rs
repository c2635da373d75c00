//! An isometric scene in an overlap layer: a character jumps from behind a wall, over it and down.
//!
//! The picture shows several moments of the jump. Pass `--debug` for the sorter's own view.

mod common;

use throng::glam::{UVec2, Vec2, vec2};
use throng::sprite::{
    Atlas, Bitmap, Body, Camera2d, Canvas, FlipBook, Image, Layer, Rect, Rgba, Sampling, Shape,
    Sprite, SpriteOptions, SpriteRenderer, SpriteView, StaticBatch, ViewId,
};

const BLOCK_HEIGHT: f32 = 16.0;
const HERO_HEIGHT: f32 = 18.0;
/// Each cell's height in blocks.
const MAP: [&str; 9] = [
    "000000000",
    "020001000",
    "000001000",
    "000001030",
    "000001000",
    "000001000",
    "001001000",
    "000002000",
    "000000000",
];

/// Where a place on the map is drawn at height 0.
fn ground(column: f32, row: f32) -> Vec2 {
    vec2(16.0 * (column - row), 8.0 * (column + row))
}

fn pixel_art(image: Image) -> Sprite {
    Sprite::new(image).sampling(Sampling::PixelExact)
}

/// A diamond with sides that reach `height` pixels down.
fn block(height: u32) -> Bitmap {
    Bitmap::from_fn([32, 16 + height], |x, y| {
        let from_middle = UVec2::new(x, y).as_vec2() - vec2(15.5, 7.5);
        let reach = 8.0 - from_middle.x.abs() / 2.0;
        let side = if x < 16 { 190 } else { 140 };
        let light = if from_middle.y < reach { 255 } else { side } - (x * 7 + y * y) as u8 % 13;
        let is_inside = (-reach..reach + height as f32).contains(&from_middle.y);
        Rgba::from([light; 3]).alpha(is_inside.into())
    })
}

fn hero(stride: u32) -> Bitmap {
    Bitmap::from_fn([10, HERO_HEIGHT as u32], |x, y| match (x, y) {
        (2..=7, 0..=1) => Rgba::hex(0x50301c),
        (4 | 6, 3) => Rgba::BLACK,
        (2..=7, 2..=5) | (0 | 9, 10..=11) => Rgba::hex(0xf2c49b),
        (_, 6..=9) | (2..=7, 10..=12) => Rgba::hex(0xd03a30),
        (_, 13..) if (x.min(9 - x) + stride) / 2 == 1 => Rgba::hex(0x283050),
        _ => Rgba::TRANSPARENT,
    })
}

/// The floor needs no sorting, so it goes on a plain layer under the blocks.
fn build_map(floor: Image, block: Image) -> StaticBatch {
    let mut canvas = Canvas::new();
    for (row, cells) in MAP.iter().enumerate() {
        for (column, cell) in cells.bytes().enumerate() {
            let middle = ground(column as f32, row as f32);
            canvas.set_layer(Layer::world(0));
            let grass = Rgba::hex([0x70b050, 0x64a448][(row + column) % 2]);
            canvas.draw(pixel_art(floor).at(middle).color(grass));

            canvas.set_layer(Layer::overlap(0));
            let corners = [[-16.0, 0.0], [0.0, -8.0], [16.0, 0.0], [0.0, 8.0]];
            let corners = corners.map(|corner| middle + Vec2::from(corner));
            for bottom in (0..cell - b'0').map(|level| f32::from(level) * BLOCK_HEIGHT) {
                let sprite = pixel_art(block).at(middle - Vec2::Y * (bottom + BLOCK_HEIGHT / 2.0));
                let body = Body::solid(&corners, bottom..bottom + BLOCK_HEIGHT);
                canvas.draw_body(body, sprite.color(Rgba::hex(0xd8c8a8)));
            }
        }
    }
    canvas.build_static()
}

fn draw_jumper(canvas: &mut Canvas, run: &FlipBook, seconds: f32) {
    let (column, row) = (3.9 + 3.3 * seconds, 1.0 + 5.0 * seconds);
    let (place, height) = (ground(column, row), 130.0 * seconds * (1.0 - seconds));
    let cell = MAP[row.round() as usize].as_bytes()[column.round() as usize];
    let floor = f32::from(cell - b'0') * BLOCK_HEIGHT;

    let shadow = Rect::centered(place - Vec2::Y * floor, [12.0, 5.0]);
    let body = Body::flat(Rect::centered(place, shadow.size()), floor);
    canvas.draw_body(body, Shape::rect(shadow).radius(2.5).color(Rgba::BLACK.alpha(0.45)));

    // The hero and his spear are sorted as one.
    let feet = place - Vec2::Y * height;
    canvas.group(Body::upright(place, height..height + HERO_HEIGHT), |canvas| {
        canvas.draw(pixel_art(run.frame(seconds.into())).pivot([0.5, 1.0]).at(feet));
        canvas.draw(Shape::line(feet + vec2(4.0, -2.0), feet + vec2(6.0, -23.0), 1.0));
    });
}

fn main() -> common::Result {
    let mut atlas = Atlas::default();
    let map = build_map(atlas.add("floor", &block(0))?, atlas.add("block", &block(16))?);
    let run = FlipBook::new([atlas.add("run_0", &hero(0))?, atlas.add("run_1", &hero(2))?], 6.0)?;

    let mut canvas = Canvas::new();
    canvas.set_overlap_debug(std::env::args().any(|argument| argument == "--debug"));
    canvas.draw_static(&map);
    canvas.set_layer(Layer::overlap(0));
    for moment in 0..4 {
        draw_jumper(&mut canvas, &run, moment as f32 / 3.0);
    }
    let camera = Camera2d::new(ground(3.6, 3.6)).zoom(4.0);
    let view = SpriteView::new(ViewId(0), common::SIZE).camera(camera);
    let list = canvas.record(&[&view]);
    println!("{:?}", list.overlap_stats());

    let host = common::Canvas::new()?;
    let options = SpriteOptions::new(common::COLOR_FORMAT).depth_format(common::DEPTH_FORMAT);
    let (mut renderer, mut encoder) = (SpriteRenderer::new(&host.device, options)?, host.encoder());
    renderer.prepare(&host.device, &host.queue, &mut encoder, &atlas, &[(&view, &list)])?;
    renderer.draw(&mut host.pass(&mut encoder), view.id())?;
    host.save(encoder)
}
