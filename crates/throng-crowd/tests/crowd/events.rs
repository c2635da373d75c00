//! Each event fires once for each crossing.

use proptest::prelude::*;
use throng_crowd::{Crowd, LayerPlay, Play, PlayMode, Spawn, Transform, UnitId};

use crate::support::*;

#[test]
fn events_fire_at_the_start_at_the_end_and_across_several_laps() {
    let (mut crowd, _) = playing("wave");
    assert_eq!(fired(&mut crowd, 0.0), "begin@0");
    assert_eq!(fired(&mut crowd, 0.25), "step@0.25");
    assert_eq!(fired(&mut crowd, 0.0), "");
    assert_eq!(
        fired(&mut crowd, 2.0),
        "step@0.75 end@1 begin@1 step@1.25 step@1.75 end@2 begin@2 step@2.25"
    );
}

#[test]
fn a_clip_played_once_finishes_once_in_either_direction() {
    for (speed, expected) in
        [(1.0, "begin@0 hit@0.5 end@2 finished@2"), (-2.0, "end@0 hit@0.75 begin@1 finished@1")]
    {
        let (mut crowd, _) = playing(Play::new("bow").speed(speed));
        assert_eq!(fired(&mut crowd, 9.0), expected);
        assert_eq!(fired(&mut crowd, 9.0), "");
    }
    let (mut crowd, _) = playing(Play::new("still").mode(PlayMode::Loop));
    assert_eq!(fired(&mut crowd, 9.0), "begin@0 finished@0");
}

#[test]
fn a_ping_pong_crosses_each_turning_point_once() {
    let (mut crowd, _) = playing(Play::new("bow").mode(PlayMode::PingPong));
    assert_eq!(fired(&mut crowd, 4.6), "begin@0 hit@0.5 end@2 hit@3.5 begin@4 hit@4.5");
}

#[test]
fn an_event_carries_its_unit_clip_payload_and_times() {
    let (mut crowd, unit) = playing(Play::new("bow").start(0.1).speed(3.0));
    crowd.advance(0.2).unwrap();
    let [event] = &Vec::from_iter(crowd.events())[..] else { panic!("not one event") };
    let payload = event.payload();
    assert_eq!((event.unit(), Some(event.clip())), (unit, crowd.playback(unit).unwrap().clip));
    assert_eq!((event.name(), payload.int, payload.float, payload.string), ("hit", 1, 0.5, "HIT"));
    assert_eq!((event.time(), event.clip_time(), event.layer()), (0.1, 0.5, None));
}

#[test]
fn stopping_or_turning_on_an_event_does_not_repeat_it() {
    let (mut crowd, unit) = playing(Play::new("bow").start(0.1));
    assert_eq!(fired(&mut crowd, 0.3), "hit@0.3");
    crowd.pause(unit).unwrap();
    crowd.resume(unit).unwrap();
    crowd.set_speed(unit, -1.0).unwrap();
    assert_eq!(fired(&mut crowd, 0.1), "");
    crowd.set_speed(unit, 0.5).unwrap();
    assert_eq!(fired(&mut crowd, 0.3), "hit@0.6");
}

#[test]
fn a_seek_fires_what_it_lands_on_and_nothing_that_it_skips() {
    let (mut crowd, unit) = playing("wave");
    crowd.seek(unit, 0.75).unwrap();
    assert_eq!(fired(&mut crowd, 0.1), "step@0");
}

#[test]
fn in_a_fade_only_the_new_clip_fires_and_hidden_units_fire_too() {
    let (mut crowd, unit) = playing(Play::new("wave").start(0.1));
    crowd.set_hidden(unit, true).unwrap();
    crowd.crossfade(unit, "bow", 1.5).unwrap();
    assert_eq!(fired(&mut crowd, 1.0), "begin@0 hit@0.5");
}

#[test]
fn subscribing_again_does_not_fire_what_was_missed() {
    let (mut crowd, unit) = playing("wave");
    let model = crowd.model_of(unit).unwrap();
    crowd.unsubscribe(model, "step").unwrap();
    assert_eq!(fired(&mut crowd, 1.5), "begin@0 end@1 begin@1");
    crowd.subscribe(model, "step").unwrap();
    assert_eq!(fired(&mut crowd, 0.3), "step@1.75");
}

#[test]
fn events_come_in_order_of_time_and_outlive_their_units() {
    let (mut crowd, model) = posts();
    let spawn = |start| Spawn::new(Transform::IDENTITY).play(Play::new("bow").start(start));
    let units = crowd.spawn_many(model, [0.1, 0.2, 0.1].map(spawn)).unwrap();
    crowd.advance(1.0).unwrap();
    let events = crowd.events();
    crowd.clear();
    assert_eq!(crowd.events().len(), 0);
    let events = events.filter(|event| event.name() == "hit").map(|event| event.unit());
    assert_eq!(Vec::from_iter(events), [units[1], units[0], units[2]]);
}

#[derive(Clone, Debug)]
enum Call {
    Play(Play<'static>),
    Queue(Play<'static>),
    LayerPlay(Play<'static>),
    Seek(f32),
    Speed(f32),
    Pause,
    Resume,
}

impl Call {
    fn make(&self, crowd: &mut Crowd, unit: UnitId) {
        match *self {
            Self::Play(play) => crowd.play(unit, play),
            Self::Queue(play) => crowd.queue(unit, play),
            Self::LayerPlay(play) => crowd.play_layer(unit, 0, LayerPlay::new(play).fade_out(0.25)),
            Self::Seek(seconds) => crowd.seek(unit, seconds),
            Self::Speed(speed) => crowd.set_speed(unit, speed),
            Self::Pause => crowd.pause(unit),
            Self::Resume => crowd.resume(unit),
        }
        .unwrap();
    }
}

/// Quarters put calls and cuts exactly on events, which random numbers never would.
fn number(low: i8, high: i8) -> impl Strategy<Value = f32> {
    let quarters = (4 * low..=4 * high).prop_map(|quarters| f32::from(quarters) / 4.0);
    prop_oneof![quarters, f32::from(low)..f32::from(high)]
}

fn ticks(most_seconds: i8) -> impl Strategy<Value = u32> {
    number(0, most_seconds).prop_map(|seconds| (f64::from(seconds) * 1e6) as u32)
}

fn mode() -> impl Strategy<Value = PlayMode> {
    prop::sample::select(&[PlayMode::Once, PlayMode::Loop, PlayMode::PingPong])
}

fn call() -> impl Strategy<Value = Call> {
    let clip = prop::sample::select(&["wave", "bow", "late", "still"]);
    let play = (clip, mode(), number(0, 1), number(-4, 4), number(0, 1))
        .prop_map(|(clip, mode, start, speed, fade)| {
            Play::new(clip).mode(mode).start(start).speed(speed).fade(fade)
        })
        .boxed();
    prop_oneof![
        3 => play.clone().prop_map(Call::Play),
        2 => play.clone().prop_map(Call::Queue),
        1 => play.prop_map(Call::LayerPlay),
        1 => number(0, 2).prop_map(Call::Seek),
        2 => number(-4, 4).prop_map(Call::Speed),
        1 => prop_oneof![Just(Call::Pause), Just(Call::Resume)],
    ]
}

/// Lets `total` ticks pass in steps that end at the `cuts`, and lists all that fires.
fn events_in_steps(crowd: &mut Crowd, total: u32, cuts: &[u32]) -> Vec<(f64, String, f32)> {
    let mut ends = Vec::from_iter(cuts.iter().copied().filter(|&cut| cut < total).chain([total]));
    ends.sort_unstable();
    let (mut events, mut now) = (Vec::new(), 0);
    for end in ends {
        crowd.advance(f64::from(end - std::mem::replace(&mut now, end)) / 1e6).unwrap();
        events.extend(crowd.events().map(|e| (e.time(), e.name().to_owned(), e.clip_time())));
    }
    events
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn however_time_is_cut_the_events_and_poses_are_the_same(
        script in prop::collection::vec((call(), ticks(3), prop::collection::vec(ticks(3), 0..12)), 1..10),
    ) {
        let (mut whole, unit) = playing("wave");
        let mut cut = whole.clone();
        for (call, total, cuts) in script {
            call.make(&mut whole, unit);
            call.make(&mut cut, unit);
            let expected = events_in_steps(&mut whole, total, &[]);
            prop_assert_eq!(events_in_steps(&mut cut, total, &cuts), expected);
            prop_assert_eq!(cut.playback(unit), whole.playback(unit));
            prop_assert_eq!(tip(&cut, unit), tip(&whole, unit));
        }
    }

    #[test]
    fn each_crossing_fires_once_at_its_own_time(
        (start, speed, mode) in (number(0, 1), number(-8, 8), mode()),
        cuts in prop::collection::vec(ticks(5), 0..20),
    ) {
        prop_assume!(speed.abs() > 0.01);
        let (mut crowd, _) = playing(Play::new("wave").start(start).speed(speed).mode(mode));
        let mut events = events_in_steps(&mut crowd, 5_000_003, &cuts);
        events.retain(|event| event.1 == "step");

        // In every mode, the steps lie at each odd quarter of the unrolled clip.
        let quarters = if mode == PlayMode::Once { 0..2 } else { -100..100 };
        let crossings = quarters.map(|n| (0.25 + 0.5 * f64::from(n) - f64::from(start)) / f64::from(speed));
        let mut expected = Vec::from_iter(crossings.filter(|time| (0.0..5.000_003).contains(time)));
        expected.sort_by(f64::total_cmp);
        prop_assert_eq!(events.len(), expected.len());
        for (event, time) in std::iter::zip(events, expected) {
            prop_assert!((event.0 - time).abs() < 1e-6, "{event:?} is due at {time}");
        }
    }
}
