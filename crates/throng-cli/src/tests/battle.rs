//! The demo's simulation.

use throng::glam::Vec2;
use throng_demo::{Battle, on_ground};

use crate::commands::demo::load_cast;

#[test]
fn armies_meet_wound_each_other_and_obey_orders() {
    let mut battle = Battle::new(&load_cast().unwrap(), 701).unwrap();
    assert_eq!(battle.crowd.len(), 3 * 701);
    battle.advance(5.0).unwrap();
    assert!(battle.wounded.is_empty() && battle.fighting_count() == 0);
    battle.advance(55.0).unwrap();
    assert!(battle.fighting_count() > 50 && battle.losses.iter().all(|&fallen| fallen > 10));

    let (ordered, goal) = (battle.regiments[0].soldiers.clone(), Vec2::new(-40.0, 60.0));
    battle.command(ordered.clone(), Some(goal));
    battle.advance(70.0).unwrap();
    let arrived = battle.soldiers[ordered.clone()].iter().filter(|soldier| {
        battle.crowd.transform(soldier.unit).unwrap().position.distance(on_ground(goal)) < 15.0
    });
    assert!(arrived.count() > ordered.len() * 8 / 10);
}
