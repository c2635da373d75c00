//! Blend spaces.

use throng_crowd::{Crowd, Play, Transform, UnitId};

use crate::support::*;

fn weights(crowd: &Crowd, unit: UnitId) -> Vec<f32> {
    crowd.blend_weights(unit).unwrap().collect()
}

#[test]
fn clips_keep_step_over_a_lap_of_their_mean_length() {
    let (mut crowd, unit) = playing("still");
    let clips = [blend_clip(&crowd, "wave").weight(3.0), blend_clip(&crowd, "bow")];
    crowd.play(unit, Play::blend(&clips)).unwrap();
    assert_eq!(weights(&crowd, unit), [0.75, 0.25]);
    assert_eq!(fired(&mut crowd, 1.25 * 0.375), "begin@0 step@0.3125");
    assert_near(angle(&crowd, unit), 0.75 * wave(0.375) + 0.25 * 1.5 * 0.375);

    // The phase holds as the weights change, and the heaviest clip takes over the events.
    crowd.set_blend_weights(unit, &[0.0, 2.0]).unwrap();
    assert_near(angle(&crowd, unit), 1.5 * 0.375);
    assert_eq!(clip_name(&crowd, unit), "bow");
    crowd.set_speed(unit, 2.0).unwrap();
    assert_eq!(fired(&mut crowd, 0.7), "end@1.0938 begin@1.0938");
}

#[test]
fn an_offset_lines_clips_up_and_a_single_pose_does_not_set_the_pace() {
    let (mut crowd, unit) = playing("still");
    let clips = [blend_clip(&crowd, "still").weight(3.0), blend_clip(&crowd, "wave").offset(0.5)];
    crowd.play(unit, Play::blend(&clips)).unwrap();
    crowd.advance(0.25).unwrap();
    assert_near(angle(&crowd, unit), 0.75 + 0.25 * wave(0.75));
}

#[test]
fn the_feet_keep_up_with_any_ground_speed() {
    let (mut crowd, unit) = playing("still");
    crowd.set_transform(unit, Transform::IDENTITY.with_scale(2.0)).unwrap();
    // A lap of the first takes 2 s and covers 1 unit; one of the second takes 1 s and covers 3.
    let clips = [("bow", 0.5), ("wave", 3.0)]
        .map(|(name, speed)| blend_clip(&crowd, name).ground_speed(speed));
    for speed in [0.4, 1.0, 2.0, 3.5, 6.0, 9.0] {
        crowd.play(unit, Play::blend(&clips)).unwrap();
        crowd.set_ground_speed(unit, speed).unwrap();
        crowd.advance(0.5).unwrap();
        let [slow, fast] = weights(&crowd, unit)[..] else { panic!() };
        let laps = crowd.playback(unit).unwrap().share;
        assert_near(laps * (slow + 3.0 * fast) * 2.0, speed * 0.5);
    }
}

#[test]
fn root_motion_is_weighted_and_matches_the_speed_asked_for() {
    let (mut crowd, unit) = playing("still");
    let clips = [blend_clip(&crowd, "bow"), blend_clip(&crowd, "march")];
    crowd.play(unit, Play::blend(&clips)).unwrap();
    crowd.set_ground_speed(unit, 0.7).unwrap();
    crowd.advance(10.0).unwrap();
    assert_at(crowd.transform(unit).unwrap().position, [0.0, 0.0, 7.0]);
}

#[test]
fn a_space_of_four_fades_in_and_out_whole() {
    let (mut crowd, unit) = playing("still");
    let clips = ["wave", "bow", "march", "still"].map(|name| blend_clip(&crowd, name));
    crowd.crossfade(unit, Play::blend(&clips).start(0.25).speed(0.0), 1.0).unwrap();
    let own = (1.0 + 0.375 + 0.0 + 1.0) / 4.0;
    crowd.advance(0.5).unwrap();
    assert_near(angle(&crowd, unit), 0.5 + 0.5 * own);
    crowd.advance(0.5).unwrap();
    crowd.crossfade(unit, "march", 1.0).unwrap();
    assert_near(angle(&crowd, unit), own);
}

#[test]
fn fading_out_of_a_space_keeps_its_clips_in_step() {
    let (mut crowd, unit) = playing("still");
    let clips = [blend_clip(&crowd, "wave"), blend_clip(&crowd, "bow")];
    crowd.play(unit, Play::blend(&clips)).unwrap();
    crowd.advance(1.5 * 0.125).unwrap();
    crowd.crossfade(unit, "still", 1.5).unwrap();
    crowd.advance(0.75).unwrap();
    assert_near(angle(&crowd, unit), 0.25 * wave(0.625) + 0.25 * 1.5 * 0.625 + 0.5);
    assert_eq!(weights(&crowd, unit), []);
}

#[test]
fn a_plane_of_nine_clips_plays_four_at_most_and_its_weights_never_jump() {
    let (mut crowd, unit) = playing("wave");
    let way = |eighths: f32| glam::Vec2::from_angle(eighths * std::f32::consts::FRAC_PI_4);
    let points = Vec::from_iter((0..8).map(|it| way(it as f32)).chain([glam::Vec2::ZERO]));
    let clips = Vec::from_iter(points.iter().map(|&point| blend_clip(&crowd, "wave").at(point)));
    crowd.play(unit, Play::blend_2d(&clips)).unwrap();
    let mut weights_at = |point| {
        crowd.set_blend_point(unit, point).unwrap();
        Vec::from_iter(crowd.blend_weights(unit).unwrap())
    };
    for (index, &point) in points.iter().enumerate() {
        assert_near(weights_at(point)[index], 1.0);
    }
    let between = weights_at(way(2.5));
    assert!((between[2] - between[3]).abs() < 1e-4 && between[2] > 0.45, "{between:?}");
    let mut last = weights_at(glam::Vec2::ZERO);
    for step in 1..3000 {
        let now = weights_at(way(step as f32 / 100.0) * step as f32 / 2000.0);
        assert!(now.iter().filter(|&&weight| weight > 0.0).count() <= 4);
        assert_near(now.iter().sum(), 1.0);
        assert!(
            std::iter::zip(&now, &last).all(|(a, b)| (a - b).abs() < 0.04),
            "{last:?} to {now:?}"
        );
        last = now;
    }

    use throng_crowd::CrowdError;
    assert!(crowd.set_blend_point(unit, [f32::NAN, 0.0]).is_err());
    for bad in [&[][..], &[clips[0]; 2], &[blend_clip(&crowd, "wave")]] {
        assert_eq!(crowd.play(unit, Play::blend_2d(bad)), Err(CrowdError::InvalidBlendPoints));
    }
    crowd.play(unit, Play::blend(&clips[..2])).unwrap();
    assert_eq!(crowd.set_blend_point(unit, [0.0; 2]), Err(CrowdError::NoBlendPoints));
}
