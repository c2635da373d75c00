//! Soldiers stand across a hillside with both feet on it, and one holds out his hand.

mod common;

use throng::glam::{Vec3, vec3};
use throng::scatter::{Ground, Map, Scatter};
use throng::{Crowd, Lighting, Reach, Shadows, Spawn, Transform};

const SLOPE: f32 = 0.5;

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let on_hill = |x: f32| vec3(x, SLOPE * x, 0.0);
    let spawn = |x: f32| Spawn::new(Transform::from_position(on_hill(x))).play("idle");
    let units = crowd.spawn_many(soldier, [-1.3, 0.0, 1.3].map(spawn))?;

    // The first is left as his clip has him. A game calls this again as a unit walks.
    for &unit in &units[1..] {
        let ground = Reach::ground(crowd.transform(unit)?.position, vec3(-SLOPE, 1.0, 0.0));
        crowd.reach(unit, "foot_l", ground)?;
        crowd.reach(unit, "foot_r", ground)?;
    }
    crowd.reach(units[2], "hand_l", Reach::point(vec3(1.9, 2.3, 0.2)).fade(0.3))?;
    crowd.advance(0.5)?;

    let canvas = common::Canvas::new()?;
    let (mut scatter, mut renderer) = (Scatter::new(&canvas.device), canvas.renderer()?);
    let hill = scatter.add_map(Map::from_fn([41; 2], 0.5, |at| on_hill(at.x).y)?)?;
    scatter.set_ground(Ground::new(10.0).height_map(hill))?;
    renderer.set_lighting(Lighting::default().shadows(Shadows::default().distance(12.0)))?;
    let view = common::camera([0.0, 1.6, 6.0], 0.9 * Vec3::Y);
    common::photograph_scatter(&canvas, (&mut scatter, &mut renderer), &crowd, view)
}
