//! The GPU's poses against the CPU's.

use throng::glam::{Quat, Vec3};
use throng::{Crowd, Play, PlayMode, RootMotion, Transform, UnitId};

use crate::cameras::Camera;
use crate::models::{SOLDIER, alone, post, post_data};
use crate::support::{Gpu, Host, furthest, noise};

fn drawn(host: &mut Host, crowd: &Crowd, unit: UnitId, level: usize) -> Vec<Vec3> {
    host.prepare(crowd, &[Camera::new([0.0, 1.0, 5.0], Vec3::Y, [8, 8]).perspective()]);
    host.capture(crowd, unit, level)
}

/// The baked pose of a unit's one clip, in the world.
fn expected(crowd: &Crowd, unit: UnitId, level: usize) -> Vec<Vec3> {
    let playback = crowd.playback(unit).unwrap();
    let pose = match playback.clip {
        Some(clip) => crowd.clip_info(clip).unwrap().pose(playback.clip_time),
        None => crowd.model(crowd.model_of(unit).unwrap()).unwrap().rest_pose(),
    };
    let world_from_posed = crowd.world_transform(unit).unwrap().to_mat4() * pose.root().inverse();
    let positions = pose.positions(level).unwrap();
    positions.into_iter().map(|point| world_from_posed.transform_point3(point)).collect()
}

#[test]
fn every_clip_and_level_matches_in_every_mode_and_direction() {
    let mut host = Host::new(Gpu::baseline(), [8, 8]);
    let mut crowd = Crowd::new();
    for model in [post(), SOLDIER.clone()] {
        let levels = model.levels().len();
        let model = crowd.add_model(model);
        let transform = Transform::from_xyz(3.0, -1.0, 2.0)
            .with_rotation(Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 2.0))
            .with_scale(1.5);
        let unit = crowd.spawn(model, transform).unwrap();
        crowd.set_root_motion(unit, RootMotion::Ignore).unwrap();
        assert!(furthest(&drawn(&mut host, &crowd, unit, 0), &expected(&crowd, unit, 0)) < 1e-3);
        for (index, clip) in Vec::from_iter(crowd.clips(model).unwrap()).into_iter().enumerate() {
            for step in 0..12 {
                let random = |stream| noise(12 * index + step, stream);
                let mode = [PlayMode::Loop, PlayMode::Once, PlayMode::PingPong][step % 3];
                let play = Play::new(clip).mode(mode).start(random(0)).speed(4.0 * random(1) - 2.0);
                crowd.play(unit, play).unwrap();
                crowd.advance(2.0 * f64::from(random(2))).unwrap();
                let level = step % levels;
                let error = furthest(
                    &drawn(&mut host, &crowd, unit, level),
                    &expected(&crowd, unit, level),
                );
                assert!(error < 1e-3, "clip {index}, step {step}: {error}");
            }
        }
    }
}

#[test]
fn nested_attachments_sit_where_the_cpu_says() {
    let mut host = Host::new(Gpu::baseline(), [8, 8]);
    let (mut crowd, mut carrier) = alone(post_data());
    let model = crowd.model_of(carrier).unwrap();
    let bottom = carrier;
    crowd.set_transform(bottom, Transform::from_xyz(4.0, 0.0, 1.0).with_yaw(1.0)).unwrap();
    for start in [0.1, 0.5, 0.8] {
        crowd.play(carrier, Play::new("bow").start(start)).unwrap();
        carrier = crowd.spawn_attached(model, carrier, "tip").unwrap();
        crowd.set_transform(carrier, Transform::from_xyz(0.1, 0.0, 0.0).with_scale(0.7)).unwrap();
    }
    crowd.play(carrier, "wave").unwrap();
    for step in 0..8 {
        if step == 4 {
            crowd.crossfade(bottom, "still", 1.0).unwrap();
        }
        crowd.advance(0.17).unwrap();
        let error = furthest(&drawn(&mut host, &crowd, carrier, 0), &expected(&crowd, carrier, 0));
        assert!(error < 0.01, "step {step}: {error}");
    }
}

#[test]
fn poses_are_as_fine_after_thirty_days() {
    let mut host = Host::new(Gpu::baseline(), [8, 8]);
    let (mut crowd, unit) = alone(post_data());
    crowd.unsubscribe(crowd.model_of(unit).unwrap(), "step").unwrap();
    crowd.advance(30.0 * 86_400.0).unwrap();
    crowd.play(unit, Play::new("wave").speed(1.37)).unwrap();
    let mut last = drawn(&mut host, &crowd, unit, 0);
    for _ in 0..10 {
        crowd.advance(1e-3).unwrap();
        let now = drawn(&mut host, &crowd, unit, 0);
        // The arm's far corner is 1.02 from its joint, and turns at 2 pi * 1.37 a second.
        assert!((furthest(&now, &last) / 8.78e-3 - 1.0).abs() < 0.03);
        assert!(furthest(&now, &expected(&crowd, unit, 0)) < 1e-4);
        last = now;
    }
}

#[test]
fn the_picture_is_the_same_ten_kilometres_out() {
    let mut host = Host::new(Gpu::full(), [128, 128]);
    let [here, there] = [Vec3::ZERO, Vec3::new(10_000.0, 0.0, -10_000.0)].map(|place| {
        let (mut crowd, unit) = alone(SOLDIER.data().clone());
        let sword = crowd.add_model(crate::models::SWORD.clone());
        crowd.spawn_attached(sword, unit, "AP_hand_r").unwrap();
        crowd.set_transform(unit, Transform::from_position(place)).unwrap();
        crowd.play(unit, Play::new("attack").start(0.4)).unwrap();
        let camera = Camera::new(place + Vec3::new(0.0, 1.0, 8.0), place + Vec3::Y, [128, 128]);
        host.on_both_paths(|host| host.render(&crowd, &[camera.orthographic(3.0).fixed_level(0)]))
    });
    assert!(here[0].drawn() > 500 && here == there);
}

#[test]
fn eight_weights_skin_as_on_the_cpu_and_draw_alike_on_both_paths() {
    let mut data = crate::models::post_data();
    let extra = |index: usize| throng_asset::data::ExtraWeights {
        bones: [0, 1, 0, 1],
        weights: [60 * (data.vertices[index].position[1] > 0) as u8, 0, 0, 0],
    };
    data.extra_weights = data.meta.levels[0].vertices.range().map(extra).collect();
    data.meta.levels[0].weights = 5;
    let [(mut crowd, unit), (mut narrow, twin)] =
        [data, crate::models::post_data()].map(crate::models::alone);
    for (crowd, unit) in [(&mut crowd, unit), (&mut narrow, twin)] {
        crowd.play(unit, "bow").unwrap();
        crowd.advance(1.5).unwrap();
    }
    let view = Camera::new([0.0, 1.0, 4.0], [0.0, 1.0, 0.0], [96; 2]).perspective().fixed_level(0);
    let mut host = Host::new(Gpu::full(), [96; 2]);
    let [hardware, compute] = host.on_both_paths(|host| host.render(&crowd, &[view]));
    let bow = crowd.clip_info(crowd.playback(unit).unwrap().clip.unwrap()).unwrap();
    assert!(furthest(&host.capture(&crowd, unit, 0), &bow.pose(1.5).positions(0).unwrap()) < 3e-3);
    assert!(hardware.differing(&compute, 8) < 0.03);
    assert!(hardware.differing(&host.render(&narrow, &[view]), 8) > 0.1);
}
