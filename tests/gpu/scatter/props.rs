//! Scattered models, drawn by the crowd's own passes.

use throng::glam::{Vec2, Vec3};
use throng::scatter::{FieldId, Layout, Map, Props, Rules};
use throng::{Color, Crowd, ModelId, Pass, Play, PlayMode, Raster, Spawn, Transform, View, wgpu};

use super::{SIZE, Stage};
use crate::cameras::{Camera, pixel_of};
use crate::models::{SOLDIER, post};
use crate::picture::Picture;
use crate::support::Gpu;

/// Four chunks, of which a corner of each is used: 100 cells in all.
fn square() -> Layout {
    Layout::new(2.0, 60.0).chunk_cells(16).area([-10.0; 2], [10.0; 2])
}

fn overlook() -> View {
    Camera::new([0.0, 9.0, 17.0], [0.0, 0.0, 3.0], SIZE).perspective()
}

fn stage_with_posts() -> (Stage, ModelId, FieldId) {
    let mut stage = Stage::new(Gpu::baseline());
    let model = stage.crowd.add_model(post());
    let rules = Rules::new().jitter(0.0).scale(1.5..=1.5);
    let field = stage.scatter.add_props(&stage.crowd, square(), rules, Props::new(model)).unwrap();
    (stage, model, field)
}

#[test]
fn scattered_units_look_like_spawned_ones_on_both_rasterizers() {
    let clips = ["walk", "cheer", "attack"];
    for (raster, is_team) in [(Raster::Hardware, true), (Raster::Compute, false)] {
        let mut stage = Stage::new(Gpu::full());
        stage.host.renderer.set_raster(raster);
        let model = stage.crowd.add_model(SOLDIER.clone());
        let mut spawned = stage.crowd.clone();
        let slope = stage.scatter.add_map(Map::from_fn([2, 2], 20.0, |at| 0.1 * at.x).unwrap());
        let colors = [Color::from_srgb(255, 60, 60), Color::from_srgb(90, 130, 255)];
        let rules = Rules::new().height_map(slope.unwrap()).scale(0.8..=1.5).colors(colors);
        let props =
            Props::new(model).clips(clips.map(|name| stage.crowd.clip(model, name).unwrap()));
        let field = stage
            .scatter
            .add_props(&stage.crowd, square(), rules, props.speed(1.5).team_colors(is_team))
            .unwrap();
        stage.crowd.advance(12.3).unwrap();
        let view = overlook().draw_distance(24.0);
        let (picture, stats) = (stage.settled_picture(view), stage.host.renderer.stats());

        let items = stage.shown_items(field);
        assert!((0..3).all(|clip| items.iter().filter(|item| item.clip == clip).count() > 15));
        for item in items {
            let Vec3 { x, y, z } = item.position;
            let transform = Transform::from_xyz(x, y, z).with_yaw(item.yaw).with_scale(item.scale);
            let play =
                Play::new(clips[item.clip]).mode(PlayMode::Loop).start(item.phase).speed(1.5);
            let unit = spawned.spawn(model, Spawn::new(transform).play(play)).unwrap();
            let color = Color::from_linear(item.color.x, item.color.y, item.color.z);
            if is_team {
                spawned.set_team_color(unit, color)
            } else {
                spawned.set_tint(unit, color)
            }
            .unwrap();
        }
        spawned.advance(12.3).unwrap();
        stage.scatter.remove_field(field).unwrap();
        let expected = stage.host.render(&spawned, &[view]);
        assert!(expected.drawn() > 1500 && picture.differing(&expected, 4) < 0.02);
        assert_eq!(stats.units, stage.host.renderer.stats().units);
        assert!(stats.units.total == 100 && stats.units.culled > 0 && stats.units.too_far > 0);
        assert_eq!(stats.views[0].compute_units > 0, raster == Raster::Compute);
    }
}

#[test]
fn props_outlast_the_crowds_growth_a_resync_and_a_new_model() {
    let (mut stage, model, field) = stage_with_posts();
    let expected = stage.settled_picture(overlook());
    let check = |stage: &mut Stage, total: usize| {
        assert!(expected.drawn() > 1500 && stage.settled_picture(overlook()) == expected);
        assert_eq!(stage.host.renderer.stats().units.total, total);
    };
    // The crowd grows over the props' slots, and leaves most of its last page empty.
    let far_away = std::iter::repeat_n(Transform::from_xyz(0.0, 0.0, 500.0), 16 * 256 + 1);
    stage.crowd.spawn_many(model, far_away).unwrap();
    check(&mut stage, 4197);
    stage.crowd.clear_units();
    stage.crowd.replace_model(model, post()).unwrap();
    check(&mut stage, 100);

    stage.crowd.reserve(9000).unwrap();
    stage.record(
        &mut stage.host.gpu.device.create_command_encoder(&Default::default()),
        &[overlook()],
    );
    stage.scatter.resync();
    stage.host.renderer.resync();
    check(&mut stage, 100);

    stage.settle(&[super::along_x(900.0)]);
    assert_eq!(stage.host.render(&stage.crowd, &[overlook()]).drawn(), 0);
    assert_eq!((stage.host.renderer.stats().units.total, stage.stats(field).leaving), (0, 4));
    check(&mut stage, 100);
    stage.crowd.remove_model(model).unwrap();
    assert_eq!(stage.render(&[overlook()]).drawn(), 0);
    assert_eq!(stage.host.renderer.stats().units.total, 0);
}

#[test]
fn dropping_the_scatter_takes_its_props_away() {
    let (mut stage, ..) = stage_with_posts();
    assert!(stage.settled_picture(overlook()).drawn() > 1500);
    let Stage { mut host, crowd, scatter } = stage;
    drop(scatter);
    assert_eq!(host.render(&crowd, &[overlook()]).drawn(), 0);
    assert_eq!(host.render(&Crowd::new(), &[overlook()]).drawn(), 0);
}

#[test]
fn props_lean_with_the_slope() {
    let mut stage = Stage::new(Gpu::baseline());
    let model = stage.crowd.add_model(post());
    let ramp = stage.scatter.add_map(Map::from_fn([2, 2], 20.0, |at| at.x - 1.0).unwrap()).unwrap();
    let (layout, rules) =
        (square().area([0.0; 2], [2.0; 2]), Rules::new().jitter(0.0).height_map(ramp));
    stage
        .scatter
        .add_props(&stage.crowd, layout, rules, Props::new(model).follow_slope(1.0))
        .unwrap();
    let view = Camera::new([1.0, 1.0, 8.0], [1.0, 1.0, 1.0], SIZE).perspective();
    let picture = stage.settled_picture(view);
    let shows = |point: [f32; 3]| picture.at(pixel_of(&view, point))[3] > 0;
    assert!(shows([0.0, 1.0, 1.0]) && !shows([1.0, 1.4, 1.0]) && !shows([2.0, 1.0, 1.0]));
}

#[test]
fn props_are_never_picked_as_units_and_new_ones_leave_no_motion() {
    let (mut stage, model, field) = stage_with_posts();
    let (gpu, view) = (stage.host.gpu.clone(), overlook());
    stage.host.renderer.set_options(stage.host.renderer.options().motion_vectors(true)).unwrap();
    let unit = stage.crowd.spawn(model, Transform::from_xyz(0.0, 3.0, 9.0)).unwrap();
    let picture = stage.settled_picture(view);
    for (point, expected) in [([0.0, 4.0, 9.0], Some(unit)), ([3.0, 1.0, 9.0], None)] {
        let pixel = pixel_of(&view, point);
        assert!(picture.at(pixel)[3] > 0);
        let pick = gpu.run(|encoder| {
            stage.host.renderer.pick(
                &gpu.device,
                &gpu.queue,
                encoder,
                view.id(),
                pixel.map(|i| i as u32),
            )
        });
        assert!(pick.as_ref().unwrap().is_ready() && pick.unwrap().unit(&stage.crowd) == expected);
    }

    stage.scatter.set_rules(field, Rules::new().seed(5)).unwrap();
    while !stage.scatter.is_settled() {
        assert!(stage.render(&[view]) != picture);
        let format = wgpu::TextureFormat::Rg32Float;
        let motion: Picture<Vec2> = stage.host.draw_pass(&view, format, Pass::motion(format));
        assert!(motion.pixels.iter().all(|pixel| pixel.length() < 1e-4));
    }
}

#[test]
fn dressed_props_differ_and_stay_so_when_user_data_comes() {
    let mut stage = Stage::new(Gpu::baseline());
    let model =
        stage.crowd.add_model(throng::Model::from_data(crate::variety::unlit_data()).unwrap());
    let (rules, props) = (Rules::new().jitter(0.0), Props::new(model).dressed(true));
    stage.scatter.add_props(&stage.crowd, square(), rules, props).unwrap();
    let picture = stage.settled_picture(overlook());
    for [red, green, blue] in [[255, 0, 0], [0, 0, 255], [0, 255, 0], [255, 255, 0]] {
        let near = |it: &&[u8; 4]| {
            std::iter::zip(**it, [red, green, blue]).all(|(a, b)| a.abs_diff(b) < 3)
        };
        assert!(picture.pixels.iter().filter(near).count() > 40);
    }
    let unit = stage.crowd.spawn(model, Transform::from_xyz(0.0, 0.0, 500.0)).unwrap();
    stage.crowd.set_user_data(unit, [1.0; 4]).unwrap();
    assert!(stage.settled_picture(overlook()) == picture);
}
