//! A game that simulates ten times a second, draws 144 times, and sleeps for an hour in between.

mod common;

use throng::glam::Vec3;
use throng::{Crowd, Spawn, Transform};

const TICK_SECONDS: f64 = 0.1;
const FRAME_SECONDS: f64 = 1.0 / 144.0;

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let place = |index: usize| Transform::from_xyz(-2.0, 0.0, -1.5 * index as f32).with_yaw(1.57);
    let units = crowd.spawn_many(soldier, (0..5).map(|i| Spawn::new(place(i)).play("run")))?;
    crowd.set_interpolated(true);

    let canvas = common::Canvas::new()?;
    let (mut renderer, view) = (canvas.renderer()?, common::camera([0.0, 2.5, 8.0], Vec3::Y));
    let (mut since_tick, mut encoder) = (0.0, canvas.encoder());
    for frame in 0..60 {
        since_tick += if frame == 30 { 3600.0 } else { FRAME_SECONDS };
        // Nobody wants an hour of footsteps at once.
        if since_tick > 1.0 {
            crowd.skip_time(std::mem::take(&mut since_tick))?;
        }
        while since_tick >= TICK_SECONDS {
            since_tick -= TICK_SECONDS;
            for &unit in &units {
                let mut transform = crowd.transform(unit)?;
                transform.position.x += 3.0 * TICK_SECONDS as f32;
                crowd.set_transform(unit, transform)?;
            }
            crowd.advance(TICK_SECONDS)?;
        }
        canvas.queue.submit([std::mem::replace(&mut encoder, canvas.encoder()).finish()]);
        renderer.set_tick_share((since_tick / TICK_SECONDS) as f32);
        renderer.prepare(&canvas.device, &canvas.queue, &mut encoder, &crowd, &[view])?;
        renderer.draw(&mut canvas.pass(&mut encoder), view.id())?;
    }
    canvas.save(encoder)
}
