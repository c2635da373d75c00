//! Three soldiers charge: one freely, one through the game's controller, one on the spot.

use throng::bake::{BakeOptions, bake};
use throng::{Crowd, RootMotion, Spawn, Transform};

const RECIPE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/root_motion.toml");
const WALL_Z: f32 = 6.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(bake(RECIPE, &BakeOptions::new())?);
    let charge = crowd.clip(soldier, "charge")?;
    println!("a charge covers {:.2} m a second", crowd.clip_info(charge)?.ground_speed());

    let start = Spawn::new(Transform::IDENTITY).play(charge);
    let units = crowd.spawn_many(soldier, [start; 3])?;
    let steered = units[1];
    crowd.set_root_motion(steered, RootMotion::Manual)?;
    crowd.set_root_motion(units[2], RootMotion::Ignore)?;

    for _ in 0..120 {
        crowd.advance(1.0 / 60.0)?;
        let (step, mut place) = (crowd.take_root_motion(steered)?, crowd.transform(steered)?);
        place.position += step.translation;
        place.position.z = place.position.z.min(WALL_Z);
        crowd.set_transform(steered, place * Transform::IDENTITY.with_yaw(step.yaw))?;
    }
    for unit in units {
        println!("{:?}: at {:.2}", crowd.root_motion(unit)?, crowd.transform(unit)?.position);
    }
    Ok(())
}
