//! A refused call says why, and changes nothing.

use glam::{Quat, Vec3};
use throng_crowd::sync::Cursor;
use throng_crowd::{Color, Crowd, CrowdError, LayerPlay, Play, RootMotion, Spawn, Transform, Turn};

use crate::support::*;

type Call<'a> = &'a dyn Fn(&mut Crowd) -> Option<CrowdError>;

/// All that a game can see of a crowd now, and for some seconds to come.
fn future(crowd: &Crowd) -> String {
    let mut crowd = crowd.clone();
    let step = |_| {
        let events = fired(&mut crowd, 0.7);
        let units = crowd.units().map(|unit| {
            let playback = (crowd.playback(unit), crowd.layer_playback(unit, 0));
            (unit, playback, crowd.parent(unit), crowd.opacity(unit), tip(&crowd, unit))
        });
        format!("{events} {:?}", Vec::from_iter(units))
    };
    (0..4).map(step).collect()
}

#[test]
fn bad_calls_are_refused_with_a_reason_and_change_nothing() {
    let (mut crowd, unit) = playing("wave");
    let (model, other) = (crowd.model_of(unit).unwrap(), crowd.add_model(POST.clone()));
    let (foreign, removed) = (crowd.clip(other, "bow").unwrap(), crowd.add_model(POST.clone()));
    crowd.remove_model(removed).unwrap();
    let stale = crowd.spawn(model, Transform::IDENTITY).unwrap();
    crowd.despawn(stale).unwrap();
    let held = crowd.spawn_attached(model, unit, "tip").unwrap();
    assert_eq!(held.index(), stale.index());
    let gaits = [blend_clip(&crowd, "wave"), blend_clip(&crowd, "bow")];
    crowd.play(held, Play::blend(&gaits)).unwrap();
    crowd.crossfade(unit, "bow", 2.0).unwrap();
    crowd.queue(unit, "march").unwrap();
    crowd.play_layer(unit, 0, LayerPlay::new("wave").weight(0.5)).unwrap();

    let (nan, here) = (f32::NAN, Transform::from_xyz(1.0, 2.0, 3.0));
    let nowhere = Transform::from_xyz(0.0, nan, 0.0);
    let mut cursor = Cursor::default();
    cursor.read(&crowd);
    let expected = future(&crowd);
    let mut refuses = |words: &str, calls: &[Call<'_>]| {
        for (index, call) in calls.iter().enumerate() {
            let error = call(&mut crowd).unwrap_or_else(|| panic!("{words}: call {index} passed"));
            assert!(error.to_string().contains(words), "{words}: call {index}: {error}");
            assert_eq!(future(&crowd), expected, "{words}: call {index}");
        }
    };

    refuses(
        "has been despawned",
        &[
            &|c| c.despawn(stale).err(),
            &|c| c.play(stale, "bow").err(),
            &|c| c.queue(stale, "bow").err(),
            &|c| c.stop(stale).err(),
            &|c| c.pause(stale).err(),
            &|c| c.seek(stale, 1.0).err(),
            &|c| c.playback(stale).err(),
            &|c| c.teleport(stale, here).err(),
            &|c| c.set_transforms(&[unit, stale], &[here; 2]).err(),
            &|c| c.set_tint(stale, Color::WHITE).err(),
            &|c| c.set_root_motion(stale, RootMotion::Ignore).err(),
            &|c| c.attach(held, stale, "tip").err(),
            &|c| c.spawn_attached(model, stale, "tip").err(),
            &|c| c.detach(stale).err(),
            &|c| c.play_layer(stale, 0, "bow").err(),
            &|c| c.release_joint(stale, "arm", 0.0).err(),
        ],
    );
    refuses(
        "has been removed",
        &[
            &|c| c.spawn(removed, here).err(),
            &|c| c.remove_model(removed).err(),
            &|c| c.replace_model(removed, POST.clone()).err(),
            &|c| c.unsubscribe(removed, "step").err(),
        ],
    );
    refuses(
        "another model",
        &[
            &|c| c.play(unit, foreign).err(),
            &|c| c.queue(unit, foreign).err(),
            &|c| c.play_layer(unit, 0, foreign).err(),
            &|c| c.spawn(model, Spawn::new(here).play(foreign)).err(),
        ],
    );
    refuses(
        "a transform needs",
        &[
            &|c| c.spawn(model, nowhere).err(),
            &|c| c.set_transform(unit, here.with_scale(-1.0)).err(),
            &|c| c.set_transform(unit, here.with_scale(f32::INFINITY)).err(),
            &|c| c.set_transform(unit, here.with_rotation(Quat::from_array([0.0; 4]))).err(),
            &|c| c.set_transform(unit, here.with_rotation(Quat::NAN)).err(),
            &|c| c.set_transforms(&[unit, held], &[here, nowhere]).err(),
        ],
    );
    refuses(
        "must be",
        &[
            &|c| c.advance(nan).err(),
            &|c| c.advance(-1.0).err(),
            &|c| c.advance(1e18).err(),
            &|c| c.set_time_scale(-1.0).err(),
            &|c| c.play(unit, Play::new("wave").start(1.5)).err(),
            &|c| c.crossfade(unit, "wave", nan).err(),
            &|c| c.set_speed(unit, f32::INFINITY).err(),
            &|c| c.seek(unit, nan).err(),
            &|c| c.set_opacity(unit, 2.0).err(),
            &|c| c.set_layer_weight(unit, 0, 2.0, 0.0).err(),
            &|c| c.stop_layer(unit, 0, -1.0).err(),
            &|c| c.set_blend_weights(held, &[0.0, 0.0]).err(),
            &|c| c.set_blend_weights(held, &[1.0, nan]).err(),
            &|c| c.set_ground_speed(held, -1.0).err(),
            &|c| c.turn_joint(unit, "arm", Turn::look_at(Vec3::X).max_angle(4.0)).err(),
        ],
    );
    // An unknown name comes with those that exist.
    refuses("wave", &[&|c| c.play(unit, "wav").err()]);
    refuses("tip", &[&|c| c.attach(held, unit, "top").err()]);
    refuses("step", &[&|c| c.unsubscribe(model, "stop").err()]);
    refuses("upper", &[&|c| c.play_layer(unit, 0, LayerPlay::new("bow").mask("lower")).err()]);
    refuses(
        "arm",
        &[
            &|c| c.set_part_hidden(unit, "leg", true).err(),
            &|c| c.play_layer(unit, 0, LayerPlay::new("bow").below("leg")).err(),
            &|c| c.turn_joint(unit, "leg", Turn::look_at(Vec3::X)).err(),
        ],
    );
    refuses(
        "itself",
        &[&|c| c.attach(unit, unit, "tip").err(), &|c| c.attach(unit, held, "tip").err()],
    );
    refuses("2 units were given with 1", &[&|c| c.set_transforms(&[unit, held], &[here]).err()]);
    refuses("no level 3", &[&|c| c.posed_vertices(unit, 3).err()]);
    refuses(
        "blend space",
        &[
            &|c| c.play(unit, Play::blend(&[])).err(),
            &|c| c.play(unit, Play::blend(&[gaits[0]; 5])).err(),
            &|c| c.set_blend_weights(unit, &[1.0]).err(),
            &|c| c.set_blend_weights(held, &[1.0]).err(),
            &|c| c.play_layer(unit, 0, LayerPlay::new(Play::blend(&gaits))).err(),
        ],
    );
    refuses(
        "layer",
        &[&|c| c.play_layer(unit, 4, "bow").err(), &|c| c.seek_layer(unit, 1, 0.0).err()],
    );
    refuses("a turn needs", &[&|c| c.turn_joint(unit, "arm", Turn::look_at(Vec3::NAN)).err()]);

    let update = cursor.read(&crowd);
    let changes = [update.changed_transforms(), update.changed_playback(), update.changed_looks()];
    assert!(changes.iter().all(Vec::is_empty) && update.changed_links().is_empty());
    assert!(crowd.spawn_many(model, [here, here, nowhere]).is_err());
    assert_eq!(future(&crowd), expected);
}

#[test]
fn extreme_numbers_that_are_allowed_give_finite_poses() {
    for speed in [1e6, -1e6, 1e-30, f32::MIN_POSITIVE, -0.0] {
        for seconds in [f32::MAX, 1e-9, 1.0] {
            let (mut crowd, unit) = playing("circle");
            let gaits = [blend_clip(&crowd, "still").weight(f32::MAX), blend_clip(&crowd, "march")];
            crowd.crossfade(unit, Play::blend(&gaits).speed(speed), seconds).unwrap();
            crowd.advance(1e-3).unwrap();
            crowd.set_ground_speed(unit, seconds).unwrap();
            crowd.advance(1e-3).unwrap();
            crowd.crossfade(unit, Play::new("late").speed(speed), seconds).unwrap();
            crowd
                .play_layer(unit, 0, LayerPlay::new(Play::new("bow").speed(speed)).fade(seconds))
                .unwrap();
            crowd.turn_joint(unit, "arm", Turn::look_at(Vec3::splat(seconds))).unwrap();
            crowd.advance(1e-3).unwrap();
            assert!(tip(&crowd, unit).is_finite(), "speed {speed}, {seconds} s");
        }
    }
}
