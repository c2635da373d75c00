//! Six soldiers, each playing a clip in a different way.

mod common;

use throng::{Crowd, Play, PlayMode, Transform};

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let places = (0..6).map(|i| Transform::from_xyz(1.3 * i as f32 - 3.25, 0.0, 0.0).with_yaw(0.6));
    let units = crowd.spawn_many(soldier, places)?;

    // A handle spares the search by name.
    let run = crowd.clip(soldier, "run")?;
    crowd.play(units[0], "walk")?;
    crowd.play(units[1], Play::new(run).start(0.25).speed(-1.0))?;
    crowd.play(units[2], Play::new("attack").mode(PlayMode::PingPong))?;

    crowd.play(units[3], "attack")?;
    crowd.seek(units[3], 0.4)?;
    crowd.pause(units[3])?;

    crowd.play(units[4], "hit")?;
    crowd.queue(units[4], "cheer")?;
    crowd.play(units[5], "die")?;

    crowd.set_time_scale(2.0)?;
    crowd.advance(0.9)?;
    for unit in units {
        let now = crowd.playback(unit)?;
        let clip = crowd.clip_info(now.clip.ok_or("in the rest pose")?)?;
        println!("{} at {:.2} s, finished: {}", clip.name(), now.clip_time, now.finished);
    }
    common::photograph(&crowd, common::camera([0.0, 2.0, 8.5], [0.0, 0.9, 0.0]))
}
