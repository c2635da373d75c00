//! A HUD over a crowd: health bars, a name, selection rings and a panel, all in one draw.

mod common;

use throng::glam::{Vec2, Vec3Swizzles, vec2};
use throng::sprite::{
    Align, Atlas, Blend, Canvas, Fonts, Label, Layer, Marker, MarkerSpace, Markers, Rect, Rgba,
    Shape, SpriteOptions, SpriteRenderer, SpriteView, Text, TextStyle,
};
use throng::{Crowd, Play, Spawn, Transform};

const GREEN: Rgba = Rgba::hex(0x58e060);
const GOLD: Rgba = Rgba::hex(0xffd040);

fn draw_panel(canvas: &mut Canvas, corner: Vec2, title: &Text, note: &Text) {
    let panel = Shape::rect(Rect::new(corner, [300.0, 84.0 + note.size().y])).radius(10.0);
    canvas.draw(panel.color(Rgba::hex(0x101828).alpha(0.95)).border(1.5, GOLD));
    canvas.draw(Label::new(title).at(corner + vec2(16.0, 10.0)).thicken(0.4).color(GOLD));
    let morale = Rect::new(corner + vec2(16.0, 48.0), [268.0, 12.0]);
    canvas.draw(Shape::bar(morale, 0.7, Rgba::BLACK).color(GREEN).radius(6.0));
    canvas.draw(Label::new(note).at(corner + vec2(16.0, 70.0)));
}

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let spawn = |index: usize| {
        let place =
            Transform::from_xyz(1.8 * (index % 21) as f32 - 18.0, 0.0, -2.2 * (index / 21) as f32);
        Spawn::new(place).play(Play::new("walk").start(fastrand::f32()))
    };
    let units = crowd.spawn_many(soldier, (0..21 * 30).map(spawn))?;

    let host = common::Canvas::new()?;
    let mut renderer = host.renderer()?;
    let options = SpriteOptions::new(common::COLOR_FORMAT).depth_format(common::DEPTH_FORMAT);
    let mut sprites = SpriteRenderer::new(&host.device, options)?;
    let (mut atlas, mut fonts) = (Atlas::default(), Fonts::new());

    // Markers are made once. The GPU keeps them on their units.
    let (mut rings, mut tags) = (Markers::new(), Markers::new());
    let selection = Rect::new([-3.0, -5.0], [6.0, 6.0]);
    for &unit in &units {
        let marker = Marker::on(renderer.anchor(&crowd, unit)?);
        let bar = Shape::bar(Rect::centered([0.0, 0.0], [34.0, 6.0]), 1.0, Rgba::hex(0x601818));
        let health = tags
            .add(marker.lift(2.1).max_distance(30.0), bar.color(GREEN).border(1.0, Rgba::BLACK));
        tags.set_filled(health, fastrand::f32().sqrt())?;
        if selection.contains(crowd.transform(unit)?.position.xz()) {
            let ring = Shape::circle([0.0, 0.0], 0.6).color(GOLD.alpha(0.2)).border(0.07, GOLD);
            rings.add(marker.space(MarkerSpace::Ground).lift(0.02).hidden_by_depth(true), ring);
        }
    }
    let name = fonts.layout(&mut atlas, "Captain", TextStyle::new(20.0))?;
    let label = Label::new(&name).pivot([0.5, 1.0]).thicken(0.4).outline(2.0, Rgba::BLACK);
    tags.add(Marker::on(renderer.anchor(&crowd, units[10])?).lift(2.2), label);
    let hand = Marker::on(renderer.socket_anchor(&crowd, units[10], "AP_hand_r")?);
    let glow = Shape::circle([0.0, 0.0], 0.15).color(Rgba::hex(0xff8020)).blend(Blend::Additive);
    tags.add(hand.space(MarkerSpace::Facing), glow);

    let title = fonts.layout(&mut atlas, "First Company", TextStyle::new(24.0))?;
    let note = format!(
        "{} of {} soldiers are selected. They march on until told to halt.",
        rings.len(),
        crowd.len()
    );
    let note =
        fonts.layout(&mut atlas, &note, TextStyle::new(16.0).wrap(268.0).align(Align::Center))?;

    // A game does the rest in each frame.
    crowd.advance(0.4)?;
    let (camera, mut encoder) =
        (common::camera([4.0, 8.0, 13.0], [0.0, 0.5, -4.0]), host.encoder());
    renderer.prepare(&host.device, &host.queue, &mut encoder, &crowd, &[camera])?;

    let view = SpriteView::over(&camera).anchors(renderer.anchors());
    let mut canvas = Canvas::new();
    canvas.draw_markers(&rings, 0.0);
    canvas.draw_markers(&tags, 1.0);
    canvas.set_layer(Layer::screen(1));
    draw_panel(&mut canvas, vec2(24.0, view.size_points().y - 170.0), &title, &note);
    let list = canvas.record(&[&view]);
    sprites.prepare(&host.device, &host.queue, &mut encoder, &atlas, &[(&view, &list)])?;

    let mut pass = host.pass(&mut encoder);
    renderer.draw(&mut pass, camera.id())?;
    sprites.draw(&mut pass, view.id())?;
    drop(pass);
    println!("{} quads in {} draw", sprites.stats().quads, sprites.stats().draws);
    host.save(encoder)
}
