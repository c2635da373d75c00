//! What units cost, by counting each thread's allocations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use throng_crowd::{Color, LayerPlay, Spawn, Transform};

use crate::support::*;

thread_local!(static HELD_BYTES: Cell<isize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: the system's allocator does all the work, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD_BYTES.set(HELD_BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        HELD_BYTES.set(HELD_BYTES.get() - layout.size() as isize);
        // SAFETY: it came from `System` with this layout.
        unsafe { System.dealloc(memory, layout) }
    }
}

pub fn held_bytes() -> isize {
    HELD_BYTES.get()
}

#[test]
fn a_playing_unit_takes_at_most_128_bytes_however_the_crowd_grew() {
    let (mut crowd, model) = posts();
    let (before, mut most) = (held_bytes(), 0);
    for count in 1..=100_000 {
        let unit = crowd.spawn(model, Spawn::new(Transform::IDENTITY).play("wave")).unwrap();
        crowd.set_team_color(unit, Color::WHITE).unwrap();
        crowd.set_part_hidden(unit, "arm", true).unwrap();
        crowd.set_user_data(unit, [1.0; 4]).unwrap();
        if count >= 20_000 {
            most = most.max((held_bytes() - before) / count);
        }
    }
    println!("at most {most} bytes a unit");
    assert!((64..=128).contains(&most), "{most}");
}

#[test]
fn only_the_units_that_blend_pay_for_it() {
    let [few, many] = [1000, 100_000].map(|count| {
        let (mut crowd, model) = posts();
        let units = crowd.spawn_many(model, vec![Transform::IDENTITY; count]).unwrap();
        let before = held_bytes();
        for &unit in &units[..100] {
            crowd.crossfade(unit, "wave", 1.0).unwrap();
            crowd.play_layer(unit, 0, LayerPlay::new("bow").below("arm")).unwrap();
        }
        held_bytes() - before
    });
    println!("{} bytes for each unit in a fade and under a layer", few / 100);
    assert!(few > 0 && few == many);
}
