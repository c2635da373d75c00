//! Seeded sequences of every call, against the reference model.

use throng_crowd::Crowd;

use crate::memory::held_bytes;
use crate::reference::Twins;

#[test]
fn the_crowd_agrees_with_the_reference_after_every_call() {
    for seed in 0..10 {
        let mut twins = Twins::new(Crowd::new(), seed);
        for index in 0..2000 {
            let step = std::panic::AssertUnwindSafe(|| {
                twins.call();
                twins.check();
            });
            assert!(std::panic::catch_unwind(step).is_ok(), "seed {seed}, call {index}");
        }
        assert!(twins.event_count > 500, "{}", twins.event_count);
    }
}

#[test]
fn repeating_a_sequence_holds_no_more_memory() {
    let mut crowd = Crowd::new();
    let held = [(); 8].map(|()| {
        let mut twins = Twins::new(std::mem::take(&mut crowd), 99);
        (0..3000).for_each(|_| twins.call());
        crowd = { twins }.crowd;
        crowd.clear();
        held_bytes()
    });
    assert_eq!(held[3], held[7], "{held:?}");
}
