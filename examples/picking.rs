//! A click tints one soldier red and those near him yellow, and a dragged rectangle tints others green.

mod common;

use throng::glam::{UVec2, vec2};
use throng::{Color, Crowd, Screen, Spawn, Transform};

const ALL_LAYERS: u32 = u32::MAX;

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let place = |i: i32| Transform::from_xyz(1.5 * (i % 9 - 4) as f32, 0.0, -2.0 * (i / 9) as f32);
    crowd.spawn_many(soldier, (0..45).map(|i| Spawn::new(place(i)).play("cheer")))?;
    println!("a collider would measure {:.2}", crowd.model(soldier)?.bounds().size());

    let view = common::camera([0.0, 8.0, 11.0], [0.0, 1.0, -4.0]);
    let size_px = UVec2::from(view.size()).as_vec2();
    let screen = Screen::new(view.view_from_world(), view.clip_from_view(), size_px);
    for unit in crowd.pick_rect(&screen, [vec2(150.0, 300.0), vec2(450.0, 500.0)], ALL_LAYERS) {
        crowd.set_tint(unit, Color::from_srgb(90, 255, 90))?;
    }
    if let Some(hit) = crowd.pick(screen.ray(size_px / 2.0), ALL_LAYERS) {
        println!("clicked unit {} at {:.2}", hit.unit.index(), hit.position);
        for unit in crowd.units_within(hit.position, 2.6, ALL_LAYERS) {
            crowd.set_tint(unit, Color::from_srgb(255, 220, 70))?;
        }
        crowd.set_tint(hit.unit, Color::from_srgb(255, 70, 70))?;
    }
    common::photograph(&crowd, view)
}
