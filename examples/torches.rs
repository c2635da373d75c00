//! A column at night. Lights follow the torches on the GPU, and the captain has a spot light.

mod common;

use throng::glam::Vec3;
use throng::scatter::{Grass, Ground, Layout, Rules, Scatter};
use throng::{Crowd, Environment, Light, Lighting, Play, Spawn, ToneMapping, Transform, builtin};

fn main() -> common::Result {
    let canvas = common::Canvas::new()?;
    let mut renderer = canvas.renderer()?;
    renderer
        .set_lighting(Lighting::default().sun_color(Vec3::ZERO).tone_mapping(ToneMapping::Soft))?;
    // A game would decode a panorama. This one is a dark blue sky over black earth.
    let sky = [[0.01, 0.02, 0.06], [0.03, 0.04, 0.08], [0.0; 3], [0.0; 3]];
    renderer.set_environment(Some(&Environment::from_equirectangular([1, 4], sky.as_flattened())?));

    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let torch = crowd.add_model(common::bake("torch", builtin::TORCH)?);
    let flame = Light::point(Vec3::new(5.0, 2.4, 0.7), 6.0).radius(0.8).at(Vec3::Y * 0.9);
    for index in 0..400 {
        let place = Transform::from_xyz(1.5 * (index % 4) as f32, 0.0, -2.0 * (index / 4) as f32);
        let unit = crowd
            .spawn(soldier, Spawn::new(place).play(Play::new("walk").start(fastrand::f32())))?;
        if index % 11 == 3 {
            crowd.spawn_attached(torch, unit, "AP_hand_l")?;
            let hand = renderer.socket_anchor(&crowd, unit, "AP_hand_l")?;
            renderer.add_light(flame.on(hand))?;
        } else if index == 1 {
            let beam = Light::point(Vec3::new(20.0, 24.0, 30.0), 12.0).spot(
                Vec3::new(0.0, -0.5, 1.0),
                0.2,
                0.3,
            );
            let captain = renderer.anchor(&crowd, unit)?;
            renderer.add_light(beam.on(captain).at(Vec3::new(0.0, 1.6, 0.3)))?;
        }
    }

    let mut scatter = Scatter::new(&canvas.device);
    scatter.set_ground(Ground::new(400.0))?;
    scatter.add_grass(
        Layout::new(0.08, 60.0).thin_from(10.0),
        Rules::meadow(),
        Grass::new().size(0.3, 0.025),
    )?;
    let view = common::camera([12.0, 6.5, 9.0], [1.0, 0.0, -2.0]);
    common::photograph_scatter(&canvas, (&mut scatter, &mut renderer), &crowd, view)
}
