//! 100,000 bouncing sprites and a line of text, in one draw.

mod common;

use throng::glam::{UVec2, Vec2, vec2};
use throng::sprite::{
    Atlas, Bitmap, Canvas, Fonts, Label, Layer, Rgba, Sprite, SpriteOptions, SpriteRenderer,
    SpriteView, TextStyle, ViewId,
};

const COUNT: usize = 100_000;
const STEP_SECONDS: f32 = 1.0 / 60.0;
const GRAVITY: Vec2 = vec2(0.0, 500.0);

struct Ball {
    position: Vec2,
    velocity: Vec2,
    color: Rgba,
}

impl Ball {
    fn new() -> Self {
        let (turn, speed) = (fastrand::f32(), fastrand::f32());
        let color = [255.0 - 200.0 * turn, 60.0 + 180.0 * speed, 40.0 + 215.0 * turn];
        let velocity = Vec2::from_angle(-0.6 - 1.9 * turn) * (150.0 + 600.0 * speed);
        Self { position: vec2(640.0, 700.0), velocity, color: color.map(|it| it as u8).into() }
    }

    fn fly(&mut self, room: Vec2) {
        self.velocity += GRAVITY * STEP_SECONDS;
        self.position += self.velocity * STEP_SECONDS;
        let inside = self.position.clamp(Vec2::ZERO, room);
        self.velocity = Vec2::select(inside.cmpeq(self.position), self.velocity, -self.velocity);
        self.position = inside;
    }
}

fn main() -> common::Result {
    let host = common::Canvas::new()?;
    let options = SpriteOptions::new(common::COLOR_FORMAT).depth_format(common::DEPTH_FORMAT);
    let mut renderer = SpriteRenderer::new(&host.device, options)?;

    // A game would use `Bitmap::load`, or `Atlas::load` for what `throng atlas` has packed.
    let mut atlas = Atlas::default();
    let shaded_ball = Bitmap::from_fn([32, 32], |x, y| {
        let texel = UVec2::new(x, y).as_vec2();
        let light = (270.0 - 7.0 * texel.distance(vec2(11.0, 10.0))) as u8;
        [light, light, light, (255.0 * (15.5 - texel.distance(Vec2::splat(15.5)))) as u8]
    });
    let image = atlas.add("ball", &shaded_ball)?;
    let title = Fonts::new().layout(&mut atlas, "100,000 sprites", TextStyle::new(56.0))?;

    let view = SpriteView::new(ViewId(0), common::SIZE);
    let mut balls: Vec<Ball> = std::iter::repeat_with(Ball::new).take(COUNT).collect();
    for _ in 0..100 {
        balls.iter_mut().for_each(|ball| ball.fly(view.size_points()));
    }

    // A game does the rest in each frame, with the same canvas.
    let mut canvas = Canvas::new();
    for ball in &balls {
        canvas.draw(Sprite::new(image).at(ball.position).scale(0.25).color(ball.color));
    }
    canvas.set_layer(Layer::screen(1));
    canvas.draw(Label::new(&title).at([32.0, 16.0]).thicken(1.0).outline(3.0, Rgba::BLACK));
    let list = canvas.record(&[&view]);

    let mut encoder = host.encoder();
    renderer.prepare(&host.device, &host.queue, &mut encoder, &atlas, &[(&view, &list)])?;
    renderer.draw(&mut host.pass(&mut encoder), view.id())?;
    println!("{} quads in {} draw", renderer.stats().quads, renderer.stats().draws);
    host.save(encoder)
}
