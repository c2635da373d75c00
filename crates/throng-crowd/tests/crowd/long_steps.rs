//! Steps of minutes and hours.

use throng_crowd::{Crowd, CrowdError, Play, Spawn, Transform, UnitId};

use crate::memory::held_bytes;
use crate::support::*;

fn waving(count: usize) -> (Crowd, Vec<UnitId>) {
    let (mut crowd, model) = posts();
    let units =
        crowd.spawn_many(model, vec![Spawn::new(Transform::IDENTITY).play("wave"); count]).unwrap();
    (crowd, units)
}

#[test]
fn a_step_of_too_many_events_is_refused_and_changes_nothing() {
    let (mut crowd, units) = waving(10_000);
    let before = crowd.checksum();
    assert!(matches!(crowd.advance(3600.0), Err(CrowdError::StepTooLong { .. })));
    assert_eq!(crowd.checksum(), before);
    units.iter().for_each(|&unit| crowd.set_speed(unit, 1e6).unwrap());
    assert!(crowd.advance(0.016).is_err());

    // It counts what plays, and not what might.
    units[1..].iter().for_each(|&unit| crowd.play(unit, "bow").unwrap());
    crowd.set_speed(units[0], 1.0).unwrap();
    crowd.advance(3600.0).unwrap();
    assert_eq!(crowd.events().len(), 4 * 3600 + 1 + 4 * 9999);
}

#[test]
fn a_long_steps_memory_goes_back() {
    let (mut crowd, _) = waving(10_000);
    crowd.advance(0.3).unwrap();
    let before = held_bytes();
    crowd.advance(20.0).unwrap();
    assert!(held_bytes() - before > 30 << 20);
    crowd.advance(0.01).unwrap();
    assert!(held_bytes() - before < 6 << 20);
}

#[test]
fn skipped_time_moves_clips_queues_and_fades_on_with_no_event_or_travel() {
    let (mut crowd, units) = waving(3);
    crowd.crossfade(units[1], "bow", 5.0).unwrap();
    crowd.queue(units[1], Play::new("wave")).unwrap();
    crowd.play(units[2], "march").unwrap();
    let mut stepped = crowd.clone();
    crowd.skip_time(1000.1).unwrap();
    stepped.advance(1000.1).unwrap();
    assert_eq!((crowd.events().len(), crowd.blended_count()), (0, 0));
    assert_eq!(crowd.transform(units[2]), Ok(Transform::IDENTITY));
    assert!(units.iter().all(|&unit| crowd.playback(unit) == stepped.playback(unit)));
    assert_eq!(fired(&mut crowd, 0.7), fired(&mut stepped, 0.7));
    assert_eq!(crowd.events().len(), 4);
    assert_at(crowd.transform(units[2]).unwrap().position, [0.0, 0.0, 1.4]);
}
