//! A stadium of about 32,000 spectators that nobody spawns, round a mown pitch.

mod common;

use throng::glam::{Vec2, Vec3};
use throng::scatter::{Grass, Ground, Layout, Map, Props, Rules, Scatter};
use throng::{Color, Crowd, Lighting, Shadows, Spawn, ToneMapping, Transform};

/// The density map says where people are. This turns them to the pitch and sends a wave round.
const SPECTATORS: &str = "
fn throng_place(candidate: ThrongCandidate, item: ThrongItem) -> ThrongItem {
    var fan = item;
    let at = item.position.xz;
    fan.yaw = atan2(-at.x, -at.y) + 0.5 * (throng_random(item.seed, 0u) - 0.5);
    if throng_random(item.seed, 1u) < 0.7 {
        fan.color = select(vec3(0.8, 0.04, 0.03), vec3(0.04, 0.2, 0.85), at.x + 30.0 * throng_random(item.seed, 2u) > 15.0);
    }
    fan.phase = atan2(at.x, at.y) + 0.2 * item.phase;
    return fan;
}";

const PITCH: &str = "
fn throng_place(candidate: ThrongCandidate, item: ThrongItem) -> ThrongItem {
    var blade = item;
    let at = abs(item.position.xz);
    let to_border = abs(max(at.x - 45.0, at.y - 28.0));
    let to_box = select(9.0, abs(max(31.0 - at.x, at.y - 16.0)), at.x < 45.0);
    let to_middle = min(select(9.0, at.x, at.y < 28.0), abs(length(at) - 9.0));
    blade.color *= select(0.72, 1.0, fract(item.position.x / 10.0) < 0.5);
    blade.color = select(blade.color, vec3(0.9), min(to_border, min(to_box, to_middle)) < 0.15);
    return blade;
}";

/// How far a point is behind the front row.
fn depth(at: Vec2) -> f32 {
    (at.abs() - Vec2::new(38.0, 21.0)).max(Vec2::ZERO).length() - 14.0
}

fn main() -> common::Result {
    let canvas = common::Canvas::new()?;
    let mut scatter = Scatter::new(&canvas.device);
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::varied_soldier()?);

    let bowl = Map::from_fn([401, 321], 0.5, |at| {
        let depth = depth(at).max(0.0);
        let (rake, outer_wall) = (depth * (0.45 + 0.004 * depth), 6.0 * (47.0 - depth));
        rake.min(outer_wall).max(0.0)
    })?;
    let seats = Map::from_fn([401, 321], 0.5, |at| {
        let in_aisle =
            (at.to_angle() * 28.0 / std::f32::consts::TAU).rem_euclid(1.0) * at.length() < 5.0;
        let in_tier = (1.0..19.0).contains(&depth(at)) || (22.0..41.0).contains(&depth(at));
        f32::from(in_tier && !in_aisle)
    })?;
    let (bowl, seats) = (scatter.add_map(bowl)?, scatter.add_map(seats)?);
    let concrete = [Color::from_srgb(74, 88, 72), Color::from_srgb(80, 92, 78)];
    scatter.set_ground(Ground::new(300.0).height_map(bowl).colors(concrete, 6.0))?;

    let shirts = [[240, 240, 235], [250, 200, 50], [40, 40, 45]];
    let rules = (Rules::new().height_map(bowl).density_map(seats).jitter(0.3).scale(0.88..=1.05))
        .colors(shirts.map(|[red, green, blue]| Color::from_srgb(red, green, blue)))
        .wgsl(SPECTATORS);
    let [cheer, idle] = [crowd.clip(soldier, "cheer")?, crowd.clip(soldier, "idle")?];
    let fans = Props::new(soldier).clips([cheer, cheer, idle]).team_colors(true).dressed(true);
    let stands = Layout::new(0.7, 250.0).chunk_cells(32).area([-95.0, -78.0], [95.0, 78.0]);
    let spectators = scatter.add_props(&crowd, stands, rules, fans)?;

    let pitch = Layout::new(0.06, 250.0).thin_from(22.0).area([-48.0, -31.0], [48.0, 31.0]);
    let turf = Rules::meadow().colors([Color::from_srgb(88, 160, 58)]).scale(0.8..=1.2).wgsl(PITCH);
    scatter.add_grass(pitch, turf, Grass::new().size(0.16, 0.07).lean(1.4).wind([0.0; 2]))?;
    for index in 0..22 {
        let [x, z] =
            [(37, 61), (23, 41)].map(|(step, span)| (index * step % span - span / 2) as f32);
        let player = Spawn::new(Transform::from_xyz(x, 0.0, z).with_yaw(index as f32)).play("run");
        let player = crowd.spawn(soldier, player)?;
        crowd.set_team_color(
            player,
            Color::from_srgb(230 - 170 * (index % 2) as u8, 70, 50 + 190 * (index % 2) as u8),
        )?;
    }

    let mut renderer = canvas.renderer()?;
    renderer.set_lighting(
        Lighting::default()
            .sun_direction(Vec3::new(-0.3, 0.8, 0.6))
            .sun_color(Vec3::new(1.3, 1.2, 1.0))
            .sky_and_ground(Vec3::new(0.45, 0.52, 0.65), Vec3::splat(0.2))
            .shadows(Shadows::default().distance(90.0).cascades(2))
            .tone_mapping(ToneMapping::Soft),
    )?;
    let view = common::camera([-52.0, 18.5, 52.0], [0.0, 5.0, -5.0]);
    common::photograph_scatter(&canvas, (&mut scatter, &mut renderer), &crowd, view)?;
    let field = scatter.stats().fields.into_iter().find(|field| field.id == spectators);
    println!("{} spectators", field.map_or(0, |field| field.accepted));
    Ok(())
}
