//! An endless meadow on hills, with flowers, a path and a patrol whose shadows fall on the grass.

mod common;

use std::f32::consts::TAU;

use throng::glam::{Vec2, Vec3};
use throng::scatter::{Area, Grass, Ground, Layout, Map, Rules, Scatter};
use throng::{Color, Crowd, Fog, Lighting, Shadows, Spawn, ToneMapping, Transform};

/// Flowers grow in drifts.
const DRIFTS: &str = "
fn throng_density(candidate: ThrongCandidate) -> f32 {
    return candidate.density * smoothstep(0.45, 0.8, throng_noise(candidate.position.xz / 5.0, 3u));
}";

fn main() -> common::Result {
    let canvas = common::Canvas::new()?;
    let mut scatter = Scatter::new(&canvas.device);

    // Whole numbers of waves across the map let it repeat without a seam.
    let waves = [(2.0, 1.0, 7.0), (-1.0, 3.0, 5.0), (5.0, -4.0, 1.8), (9.0, 7.0, 0.6)];
    let height = |at: Vec2| {
        let wave = |(x, z, height): (f32, f32, f32)| {
            height * (at.dot(Vec2::new(x, z)) * TAU / 512.0).sin()
        };
        waves.map(wave).iter().sum()
    };
    let hills = scatter.add_map(Map::from_fn([512, 512], 1.0, height)?.repeat(true))?;
    scatter.set_ground(Ground::new(900.0).height_map(hills))?;

    let path = Area::path([-30.0, -20.0], [30.0, -8.0], 1.0);
    let grass = Rules::meadow().height_map(hills).density(2.0).exclude(path);
    scatter.add_grass(Layout::new(0.08, 380.0).thin_from(12.0), grass, Grass::new())?;

    let petals = [[250, 248, 235], [250, 205, 50], [215, 50, 40]];
    let flowers = (Rules::new().seed(1).height_map(hills).exclude(path).scale(0.7..=1.2))
        .colors(petals.map(|[red, green, blue]| Color::from_srgb(red, green, blue)))
        .patches(6.0, 0.7)
        .wgsl(DRIFTS);
    let stems = Grass::flowers(Color::from_srgb(80, 120, 45));
    scatter.add_grass(Layout::new(0.2, 90.0).thin_from(25.0), flowers, stems)?;

    let hills = scatter.map(hills)?;
    let above = |x: f32, z: f32, height: f32| Vec3::new(x, hills.sample([x, z]) + height, z);
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    for x in [-3.0, -1.2, 0.6, 2.4, 4.2] {
        let Vec3 { x, y, z } = above(x, 0.2 * x - 14.0, 0.0);
        crowd
            .spawn(soldier, Spawn::new(Transform::from_xyz(x, y, z).with_yaw(1.37)).play("walk"))?;
    }
    let view = common::camera(above(0.0, 1.5, 2.3), above(0.0, -14.0, 2.3));

    let mut renderer = canvas.renderer()?;
    renderer.set_lighting(
        Lighting::default()
            .sun_direction(Vec3::new(-0.3, 0.42, -0.85))
            .sun_color(Vec3::new(1.9, 1.55, 1.05))
            .sky_and_ground(Vec3::new(0.42, 0.52, 0.68), Vec3::new(0.16, 0.18, 0.1))
            .fog(Fog::new(Vec3::new(0.45, 0.55, 0.7), 330.0).start(15.0))
            .shadows(Shadows::default().distance(60.0))
            .tone_mapping(ToneMapping::Soft),
    )?;
    common::photograph_scatter(&canvas, (&mut scatter, &mut renderer), &crowd, view)
}
