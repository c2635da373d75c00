//! Clips over the base.

use throng_crowd::{LayerPlay, Play};

use crate::support::*;

#[test]
fn a_layer_overrides_or_adds_only_through_its_mask() {
    let halfway = LayerPlay::new(Play::new("bow").start(0.5)).weight(0.4);
    for (layer, expected) in [
        (halfway, 0.9),
        (halfway.mask("upper"), 0.9),
        (halfway.below("post"), 0.9),
        (halfway.additive(), 1.3),
        (LayerPlay::new("still").additive(), 1.0),
        (LayerPlay::new("still").additive_from_rest().weight(0.5), 1.5),
    ] {
        let (mut crowd, unit) = playing("still");
        crowd.play_layer(unit, 1, layer).unwrap();
        assert_near(angle(&crowd, unit), expected);
    }
}

#[test]
fn higher_layers_apply_last_whatever_order_they_start_in() {
    let (mut crowd, unit) = playing("wave");
    crowd.play_layer(unit, 3, LayerPlay::new("bow").weight(0.25)).unwrap();
    crowd.play_layer(unit, 0, "still").unwrap();
    assert_near(angle(&crowd, unit), 0.75);
}

#[test]
fn a_layer_has_its_own_time_and_events_and_then_costs_nothing() {
    let (mut crowd, unit) = playing(Play::new("wave").speed(0.0));
    let strike = LayerPlay::new(Play::new("bow").speed(2.0)).fade(0.5).fade_out(1.0);
    crowd.play_layer(unit, 2, strike).unwrap();
    assert_eq!(fired(&mut crowd, 0.25), "begin@0 hit@0.25");
    assert!(crowd.events().all(|event| event.layer() == Some(2)));
    let now = crowd.layer_playback(unit, 2).unwrap().unwrap();
    assert_eq!((now.clip_time, now.weight), (0.5, 0.5));
    assert_eq!(fired(&mut crowd, 1.25), "end@1 finished@1");
    assert_near(angle(&crowd, unit), 0.75);
    assert_eq!(crowd.layer_playback(unit, 2), Ok(None));
    crowd.advance(0.5).unwrap();
    assert_eq!(crowd.blended_count(), 0);
}

#[test]
fn the_base_does_not_show_through_a_fade_within_a_layer() {
    let (mut crowd, unit) = playing(Play::new("wave").speed(0.0));
    crowd.play_layer(unit, 0, "still").unwrap();
    crowd.play_layer(unit, 0, LayerPlay::new("still").fade(1.0)).unwrap();
    for _ in 0..5 {
        crowd.advance(0.25).unwrap();
        assert_near(angle(&crowd, unit), 1.0);
    }
}

#[test]
fn a_weight_can_be_asked_for_every_frame_and_pauses_with_its_unit() {
    let (mut crowd, unit) = playing(Play::new("wave").speed(0.0));
    crowd.play_layer(unit, 0, "still").unwrap();
    for _ in 0..5 {
        crowd.set_layer_weight(unit, 0, 0.0, 1.0).unwrap();
        crowd.advance(0.1).unwrap();
    }
    crowd.pause(unit).unwrap();
    crowd.advance(3.0).unwrap();
    assert_near(angle(&crowd, unit), 0.5);
}

#[test]
fn only_a_layer_on_the_whole_body_takes_part_in_root_motion() {
    for (base, layer, travel) in [
        ("march", LayerPlay::new("wave").mask("upper"), 2.0),
        ("march", LayerPlay::new("wave").weight(0.25), 1.5),
        ("wave", LayerPlay::new("march").below("arm"), 0.0),
        ("wave", LayerPlay::new("march").fade(1.0), 1.0),
        ("march", LayerPlay::new("march").additive(), 4.0),
    ] {
        let (mut crowd, unit) = playing(base);
        crowd.play_layer(unit, 0, layer).unwrap();
        crowd.advance(1.0).unwrap();
        assert_at(crowd.transform(unit).unwrap().position, [0.0, 0.0, travel]);
    }
}
