//! Travel and turn.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;
use throng_crowd::{Crowd, Play, PlayMode, RootMotion, Transform, UnitId};

use crate::support::*;

fn position(crowd: &Crowd, unit: UnitId) -> Vec3 {
    crowd.transform(unit).unwrap().position
}

#[test]
fn travel_follows_the_units_facing_scale_speed_and_mode() {
    use PlayMode::{Loop, Once, PingPong};
    for (mode, speed, laps) in
        [(Loop, 1.0, 2.5), (Loop, -1.0, -2.5), (Once, 1.0, 1.0), (PingPong, 0.5, 0.75)]
    {
        let (mut crowd, unit) = playing(Play::new("march").mode(mode).speed(speed));
        crowd.set_transform(unit, Transform::IDENTITY.with_yaw(FRAC_PI_2).with_scale(3.0)).unwrap();
        crowd.advance(2.5).unwrap();
        assert_at(position(&crowd, unit), Vec3::X * 6.0 * laps);
    }
}

#[test]
fn nothing_drifts_over_a_thousand_laps_in_any_steps() {
    for steps in [1, 777, 60_000] {
        for (clip, end) in [("march", Vec3::Z * 2000.0), ("circle", Vec3::ZERO)] {
            let (mut crowd, unit) = playing(clip);
            (0..steps).for_each(|_| crowd.advance(1000.0 / f64::from(steps)).unwrap());
            let place = crowd.transform(unit).unwrap();
            assert_at(place.position, end);
            assert_at(place.rotation * Vec3::Z, Vec3::Z);
        }
    }
}

#[test]
fn slow_travel_is_not_rounded_away_ten_kilometres_out() {
    let (mut crowd, unit) = playing(Play::new("march").speed(0.01));
    crowd.set_transform(unit, Transform::from_xyz(0.0, 0.0, 10_000.0)).unwrap();
    (0..6000).for_each(|_| crowd.advance(1.0 / 60.0).unwrap());
    assert_at(position(&crowd, unit), [0.0, 0.0, 10_002.0]);
}

#[test]
fn a_fade_weights_the_motion_whatever_the_steps() {
    for steps in [1, 7, 120] {
        let (mut crowd, unit) = playing("march");
        crowd.crossfade(unit, "wave", 1.5).unwrap();
        (0..steps).for_each(|_| crowd.advance(2.0 / f64::from(steps)).unwrap());
        assert_at(position(&crowd, unit), [0.0, 0.0, 1.5]);
    }
}

#[test]
fn a_queued_clip_travels_from_the_middle_of_a_step() {
    let (mut crowd, unit) = playing("bow");
    crowd.queue(unit, Play::new("circle").mode(PlayMode::Once)).unwrap();
    crowd.queue(unit, "march").unwrap();
    crowd.advance(3.5).unwrap();
    assert_at(position(&crowd, unit), [2.0, 0.0, 1.0]);
}

#[test]
fn a_controller_takes_the_motion_once_and_ignoring_drops_it() {
    let (mut crowd, unit) = playing("circle");
    crowd.set_root_motion(unit, RootMotion::Manual).unwrap();
    (0..4).for_each(|_| crowd.advance(0.5).unwrap());
    let taken = crowd.take_root_motion(unit).unwrap();
    assert_at(taken.translation, [2.0, 0.0, 0.0]);
    assert_near(taken.yaw, 2.0 * FRAC_PI_2);
    crowd.set_root_motion(unit, RootMotion::Ignore).unwrap();
    crowd.advance(0.5).unwrap();
    assert_eq!(crowd.take_root_motion(unit), Ok(Default::default()));
    assert_eq!(crowd.transform(unit), Ok(Transform::IDENTITY));
}

#[test]
fn an_attached_unit_stays_on_its_socket() {
    let (mut crowd, rider) = playing("march");
    let horse = crowd.spawn(crowd.model_of(rider).unwrap(), Transform::IDENTITY).unwrap();
    crowd.attach(rider, horse, "tip").unwrap();
    crowd.advance(3.0).unwrap();
    crowd.detach(rider).unwrap();
    crowd.advance(0.5).unwrap();
    assert_at(position(&crowd, rider), [0.0, 2.0, 1.0]);
}

#[test]
fn a_clip_knows_its_ground_speed() {
    assert_near(POST.clip("march").unwrap().ground_speed(), 2.0);
    assert_near(POST.clip("circle").unwrap().ground_speed(), FRAC_PI_2);
}
