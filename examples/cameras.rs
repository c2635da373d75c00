//! A player's view beside a map, each with its own culling, levels and layers.

mod common;

use throng::glam::camera::rh::{proj::directx as projection, view::look_at_mat4};
use throng::glam::{Vec3, vec3};
use throng::{Color, Crowd, Play, Spawn, Transform, View, ViewId};

const ON_FIELD: u32 = 1;
const ON_MAP: u32 = 2;

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    for index in 0..900 {
        let place = vec3((index % 30) as f32 - 14.5, 0.0, (index / 30) as f32 - 14.5) * 1.5;
        let walk = Play::new("walk").start(index as f32 * 0.618 % 1.0);
        let unit = crowd.spawn(soldier, Spawn::new(Transform::from_position(place)).play(walk))?;
        if place.x < 0.0 {
            crowd.set_view_layers(unit, ON_FIELD | ON_MAP)?;
            crowd.set_team_color(unit, Color::from_srgb(235, 60, 50))?;
        }
    }

    let size = [common::SIZE[0] / 2, common::SIZE[1]];
    let aspect = size[0] as f32 / size[1] as f32;
    let behind = look_at_mat4(vec3(0.0, 4.0, 28.0), vec3(0.0, 0.0, 14.0), Vec3::Y);
    let player =
        View::new(ViewId(0), behind, projection::perspective_infinite(0.8, aspect, 0.1), size);
    let above = look_at_mat4(Vec3::Y * 10.0, Vec3::ZERO, Vec3::NEG_Z);
    let flat = projection::orthographic(-27.0 * aspect, 27.0 * aspect, -27.0, 27.0, 0.0, 20.0);
    let map = View::new(ViewId(1), above, flat, size);
    let views = [player.draw_distance(40.0), map.layers(ON_MAP).level_bias(1.0)];

    let canvas = common::Canvas::new()?;
    let (mut renderer, mut encoder) = (canvas.renderer()?, canvas.encoder());
    renderer.watch(crowd.units().next());
    renderer.prepare(&canvas.device, &canvas.queue, &mut encoder, &crowd, &views)?;
    let mut pass = canvas.pass(&mut encoder);
    let [width, height] = size.map(|side| side as f32);
    for (column, view) in views.iter().enumerate() {
        pass.set_viewport(column as f32 * width, 0.0, width, height, 0.0, 1.0);
        renderer.draw(&mut pass, view.id())?;
    }
    drop(pass);
    canvas.save(encoder)?;

    // Saving has waited for the GPU. In a game, these figures come a few frames late.
    let stats = renderer.stats();
    println!("overall: {:?}", stats.units);
    for view in stats.views {
        println!("{:?}: {:?}; the first unit: {:?}", view.id, view.units, view.sighting);
    }
    Ok(())
}
