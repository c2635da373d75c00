//! The demo's simulation.

use throng::glam::Vec2;
use throng_demo::{Battle, on_ground};

use crate::commands::demo::load_cast;

#[test]
fn armies_meet_wound_each_other_and_obey_orders() {
    let mut battle = Battle::new(&load_cast().unwrap(), 701, 20.0).unwrap();
    assert_eq!(battle.crowd.len(), 3 * 701);
    battle.advance(5.0).unwrap();
    assert!(battle.wounded.is_empty() && battle.armies().fighting_count() == 0);
    battle.skip(55.0).unwrap();
    assert!(
        battle.armies().fighting_count() > 50 && battle.losses.iter().all(|&fallen| fallen > 10)
    );

    let torches = battle.carry_torches(true).unwrap();
    assert!(
        torches.len() == 701_usize.div_ceil(37) && battle.crowd.len() == 3 * 701 + torches.len()
    );
    battle.advance(0.1).unwrap();
    assert!(battle.carry_torches(false).unwrap().is_empty() && battle.crowd.len() == 3 * 701);

    let (armies, goal) = (battle.armies(), Vec2::new(-40.0, 60.0));
    let regiment = &armies.soldiers[armies.regiments[0].soldiers.clone()];
    let ordered = Vec::from_iter(regiment.iter().map(|soldier| soldier.unit));
    battle.command(&ordered, Some(goal));
    battle.advance(70.0).unwrap();
    let arrived = ordered.iter().filter(|&&unit| {
        battle.crowd.transform(unit).unwrap().position.distance(on_ground(goal)) < 15.0
    });
    assert!(arrived.count() > ordered.len() * 8 / 10);
}

#[test]
fn the_battle_is_the_same_at_any_frame_rate() {
    let cast = load_cast().unwrap();
    let [slow, fast] = [4, 144].map(|frames_per_second| {
        let mut battle = Battle::new(&cast, 320, 20.0).unwrap();
        for _ in 0..30 * frames_per_second {
            battle.advance(1.0 / f64::from(frames_per_second)).unwrap();
            battle.think_ahead();
        }
        assert!(!battle.wounded.is_empty());
        battle.crowd.checksum()
    });
    assert_eq!(slow, fast);
}
