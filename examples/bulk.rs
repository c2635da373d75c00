//! Spawning, moving and clearing 100,000 units at a time. It needs no GPU.

mod common;

use throng::{Crowd, Spawn, Transform};

const COUNT: usize = 100_000;

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    crowd.reserve(COUNT)?;
    let place = |i: usize| Transform::from_xyz((i % 400) as f32, 0.0, (i / 400) as f32);
    let units = crowd.spawn_many(soldier, (0..COUNT).map(|i| Spawn::new(place(i)).play("walk")))?;

    // From the game's own arrays.
    let turned: Vec<Transform> = (0..COUNT).map(|i| place(i).with_yaw(1.0)).collect();
    crowd.set_transforms(&units, &turned)?;

    // Or in place, from several threads.
    let mut chunks = crowd.transform_chunks();
    let share = chunks.len().div_ceil(4);
    std::thread::scope(|scope| {
        for chunks in chunks.chunks_mut(share) {
            scope.spawn(|| {
                for chunk in chunks {
                    chunk.update(|_, place| place.position.y += 2.0).expect("the place is finite");
                }
            });
        }
    });
    println!("the last unit is at {}", crowd.transform(units[COUNT - 1])?.position);

    // After a new bake, the units play on.
    crowd.replace_model(soldier, common::soldier()?)?;
    crowd.clear_units();
    println!("{} units are left, with room for {}", crowd.len(), crowd.capacity());
    if let Err(error) = crowd.play(units[0], "run") {
        println!("an old handle is refused: {error}");
    }
    Ok(())
}
