//! Crossfades.

use throng_crowd::sync::Cursor;
use throng_crowd::{Crowd, Play, UnitId};

use crate::support::*;

/// `bow`, held with the arm at this angle.
fn held(radians: f32) -> Play<'static> {
    Play::new("bow").start(radians / 1.5).speed(0.0)
}

/// Advances by milliseconds, and returns the most that any vertex moved in one.
fn largest_step(crowd: &mut Crowd, unit: UnitId, steps: usize, last: &mut Vec<glam::Vec3>) -> f32 {
    let step = |_| {
        crowd.advance(1e-3).unwrap();
        let before = std::mem::replace(last, crowd.posed_vertices(unit, 0).unwrap());
        furthest(&before, last)
    };
    (0..steps).map(step).fold(0.0, f32::max)
}

#[test]
fn a_fade_turns_a_limb_evenly_while_both_clips_play_and_never_shrinks_it() {
    let (mut crowd, unit) = playing("wave");
    crowd.crossfade(unit, "bow", 1.0).unwrap();
    for step in 1..8 {
        crowd.advance(0.125).unwrap();
        let time = 0.125 * step as f32;
        assert_eq!((crowd.playback(unit).unwrap().weight, crowd.fading_count()), (time, 1));
        assert_near(angle(&crowd, unit), (1.0 - time) * wave(time) + time * 0.75 * time);
        assert_near(tip(&crowd, unit).distance(glam::Vec3::Y), 1.0);
    }
    crowd.advance(0.125).unwrap();
    assert_eq!((crowd.fading_count(), crowd.blended_count()), (0, 0));
}

#[test]
fn a_fade_interrupted_twice_is_continuous_for_every_vertex() {
    let (mut crowd, unit) = playing(held(0.0));
    let mut last = crowd.posed_vertices(unit, 0).unwrap();
    for (goal, steps) in [(1.5, 300), (0.2, 200), (0.0, 600)] {
        crowd.crossfade(unit, held(goal), 0.5).unwrap();
        // The arm's corners are 1.02 from its joint, and turn by at most 1.5 in half a second.
        assert!((1e-4..4e-3).contains(&largest_step(&mut crowd, unit, steps, &mut last)));
    }
    assert_eq!((angle(&crowd, unit), crowd.fading_count()), (0.0, 0));
}

#[test]
fn a_fifth_clip_drops_the_lightest() {
    let (mut crowd, unit) = playing(held(0.0));
    for (goal, share) in [(1.5, 0.1), (0.6, 0.5), (0.9, 0.5)] {
        crowd.crossfade(unit, held(goal), 1.0).unwrap();
        crowd.advance(share).unwrap();
    }
    assert_near(angle(&crowd, unit), 0.025 * 1.5 + 0.25 * 0.6 + 0.5 * 0.9);
    crowd.crossfade(unit, held(0.3), 1.0).unwrap();
    assert_near(angle(&crowd, unit), (0.25 * 0.6 + 0.5 * 0.9) / 0.975);
    crowd.advance(0.5).unwrap();
    assert_near(angle(&crowd, unit), 0.5 * (0.25 * 0.6 + 0.5 * 0.9) / 0.975 + 0.5 * 0.3);
}

#[test]
fn a_fade_is_uploaded_again_only_when_one_of_its_clips_stops() {
    let (mut crowd, unit) = playing(Play::new("bow").start(0.5));
    crowd.crossfade(unit, "march", 5.0).unwrap();
    let mut cursor = Cursor::default();
    let changes = [(); 5].map(|()| {
        crowd.advance(0.3).unwrap();
        cursor.read(&crowd).changed_blends().len()
    });
    assert_eq!(changes, [1, 0, 0, 1, 0]);
}

#[test]
fn a_pause_holds_a_fade() {
    let (mut crowd, unit) = playing("wave");
    crowd.crossfade(unit, "still", 1.0).unwrap();
    crowd.advance(0.25).unwrap();
    let before = angle(&crowd, unit);
    crowd.pause(unit).unwrap();
    crowd.advance(5.1).unwrap();
    assert_near(angle(&crowd, unit), before);
    crowd.resume(unit).unwrap();
    crowd.advance(0.25).unwrap();
    assert_near(angle(&crowd, unit), 0.5);
}

#[test]
fn the_switch_cuts_present_queued_and_later_fades() {
    let (mut crowd, unit) = playing(held(0.0));
    crowd.crossfade(unit, Play::new("bow").start(0.5), 9.0).unwrap();
    crowd.queue(unit, held(0.3).fade(9.0)).unwrap();
    crowd.set_fades_enabled(false);
    assert_near(angle(&crowd, unit), 0.75);
    crowd.advance(1.1).unwrap();
    assert_near(angle(&crowd, unit), 0.3);
    crowd.crossfade(unit, "still", 9.0).unwrap();
    assert_eq!(crowd.fading_count(), 0);
    crowd.set_fades_enabled(true);
    crowd.crossfade(unit, "wave", 9.0).unwrap();
    assert_eq!(crowd.fading_count(), 1);
}
