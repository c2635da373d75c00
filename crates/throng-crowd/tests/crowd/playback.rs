//! Playing one clip.

use throng_crowd::sync::Cursor;
use throng_crowd::{Play, PlayMode};

use crate::support::*;

#[test]
fn each_mode_keeps_time_in_both_directions() {
    use PlayMode::{Loop, Once, PingPong};
    for (mode, speed, after_one_and_three_seconds) in [
        (Once, 1.0, [1.5, 2.0]),
        (Once, -0.25, [0.25, 0.0]),
        (Loop, 1.0, [1.5, 1.5]),
        (Loop, -0.75, [1.75, 0.25]),
        (PingPong, 2.0, [1.5, 1.5]),
        (PingPong, -1.0, [0.5, 1.5]),
        (Loop, 0.0, [0.5, 0.5]),
    ] {
        let (mut crowd, unit) = playing(Play::new("bow").start(0.25).mode(mode).speed(speed));
        for (step, expected) in std::iter::zip([1.0, 2.0], after_one_and_three_seconds) {
            crowd.advance(step).unwrap();
            assert_near(clip_time(&crowd, unit), expected);
            assert_near(crowd.playback(unit).unwrap().share, expected / 2.0);
            assert_near(angle(&crowd, unit), 0.75 * expected);
        }
        assert_eq!(crowd.playback(unit).unwrap().finished, mode == Once);
    }
}

#[test]
fn the_baked_flag_chooses_the_mode_and_reverse_starts_at_the_end() {
    let (mut crowd, unit) = playing("wave");
    assert_eq!(crowd.playback(unit).unwrap().mode, PlayMode::Loop);
    let bow = crowd.clip(crowd.model_of(unit).unwrap(), "bow").unwrap();
    crowd.play(unit, Play::new(bow).speed(-1.0)).unwrap();
    let now = crowd.playback(unit).unwrap();
    assert_eq!((now.clip, now.mode, now.clip_time), (Some(bow), PlayMode::Once, 2.0));
    crowd.stop(unit).unwrap();
    assert_eq!((clip_name(&crowd, unit), angle(&crowd, unit)), ("rest", 0.0));
}

#[test]
fn pausing_seeking_and_changing_speed_go_on_from_the_present_place() {
    let (mut crowd, unit) = playing("bow");
    crowd.advance(0.3).unwrap();
    crowd.pause(unit).unwrap();
    assert_eq!(fired(&mut crowd, 9.0), "");
    assert_near(clip_time(&crowd, unit), 0.3);
    crowd.seek(unit, 1.0).unwrap();
    crowd.set_speed(unit, -2.0).unwrap();
    crowd.advance(1.0).unwrap();
    assert!(crowd.playback(unit).unwrap().paused);
    crowd.resume(unit).unwrap();
    crowd.advance(0.1).unwrap();
    assert_near(clip_time(&crowd, unit), 0.8);
    for (asked, clamped) in [(-5.0, 0.0), (50.0, 2.0)] {
        crowd.seek(unit, asked).unwrap();
        assert_eq!(clip_time(&crowd, unit), clamped);
    }
}

#[test]
fn reversing_a_finished_clip_plays_it_back() {
    let (mut crowd, unit) = playing("bow");
    crowd.advance(5.0).unwrap();
    crowd.set_speed(unit, -1.0).unwrap();
    assert!(!crowd.playback(unit).unwrap().finished);
    assert_eq!(fired(&mut crowd, 5.0), "hit@6.5 begin@7 finished@7");
}

#[test]
fn queued_clips_start_at_the_exact_end_of_a_clip_lap_or_round_trip() {
    let (mut crowd, unit) = playing(Play::new("wave").start(0.5));
    crowd.queue(unit, "bow").unwrap();
    crowd.queue(unit, Play::new("wave").mode(PlayMode::PingPong)).unwrap();
    crowd.queue(unit, "march").unwrap();
    for (step, clip, time, queued) in
        [(0.4, "wave", 0.9, 3), (0.2, "bow", 0.1, 2), (3.2, "wave", 0.7, 1), (0.9, "march", 0.2, 0)]
    {
        crowd.advance(step).unwrap();
        assert_eq!((clip_name(&crowd, unit), crowd.playback(unit).unwrap().queued), (clip, queued));
        assert_near(clip_time(&crowd, unit), time);
    }
}

#[test]
fn a_queue_starts_at_once_on_an_idle_unit_and_playing_empties_it() {
    let (mut crowd, unit) = playing("bow");
    crowd.queue(unit, "wave").unwrap();
    crowd.play(unit, "still").unwrap();
    crowd.advance(3.0).unwrap();
    assert_eq!(clip_name(&crowd, unit), "still");
    crowd.queue(unit, "march").unwrap();
    assert_eq!(clip_name(&crowd, unit), "march");
}

#[test]
fn a_loop_holds_its_late_first_key_once_and_then_wraps_to_it() {
    let (mut crowd, unit) = playing("late");
    for (step, time) in [(0.25, 0.25), (0.5, 0.75), (1.0, 0.75)] {
        crowd.advance(step).unwrap();
        assert_near(clip_time(&crowd, unit), time);
        assert_near(angle(&crowd, unit), wave((time - 0.5).max(0.0)));
    }
}

#[test]
fn the_time_scale_slows_and_stops_everything() {
    let (mut crowd, unit) = playing("bow");
    for scale in [0.25, 0.0] {
        crowd.set_time_scale(scale).unwrap();
        crowd.advance(1.0).unwrap();
        assert_eq!(crowd.time(), 0.25);
        assert_near(clip_time(&crowd, unit), 0.25);
    }
}

#[test]
fn steps_below_a_tick_lose_no_time() {
    let (mut crowd, _) = playing("wave");
    (0..100_000).for_each(|_| crowd.advance(3e-7).unwrap());
    assert_eq!(crowd.time(), 0.03);
}

#[test]
fn a_unit_that_only_plays_is_never_uploaded_again() {
    let (mut crowd, _) = playing("wave");
    let mut cursor = Cursor::default();
    cursor.read(&crowd);
    crowd.advance(7.3).unwrap();
    let update = cursor.read(&crowd);
    assert!(update.changed_playback().is_empty() && update.changed_transforms().is_empty());
}

#[test]
fn a_loop_is_as_smooth_and_as_punctual_after_thirty_days() {
    const MONTH_SECONDS: f64 = 30.0 * 86_400.0;
    let (mut crowd, unit) = playing(Play::new("bow").mode(PlayMode::Loop).speed(1.25));
    let model = crowd.model_of(unit).unwrap();
    ["begin", "hit", "end"].iter().for_each(|name| crowd.unsubscribe(model, name).unwrap());
    crowd.advance(MONTH_SECONDS).unwrap();
    for step in 1..=100 {
        crowd.advance(1e-4).unwrap();
        assert!((clip_time(&crowd, unit) - 1.25e-4 * step as f32).abs() < 2e-6);
    }
    crowd.subscribe(model, "hit").unwrap();
    assert_eq!(fired(&mut crowd, 1.0), "hit@2592000.4");
    crowd.crossfade(unit, "still", 0.004).unwrap();
    crowd.advance(0.001).unwrap();
    assert_eq!(crowd.playback(unit).unwrap().weight, 0.25);
}
