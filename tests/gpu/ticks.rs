//! Drawing between the ticks of a game that simulates less often than it draws.

use throng::glam::Vec3;
use throng::{Crowd, LayerPlay, Play, Transform, UnitId, View};

use crate::cameras::Camera;
use crate::models::{alone, post_data};
use crate::support::{Gpu, Host, furthest};

const SIZE: [u32; 2] = [32, 32];
const TICK: f64 = 0.1;
const FRAME: f64 = 1.0 / 144.0;

fn view() -> View {
    Camera::new([0.0, 1.0, 40.0], Vec3::Y, SIZE).perspective().culling(false).max_error(0.0)
}

/// A unit that slides and turns evenly, one that marches, and one that the first carries.
fn cast() -> (Crowd, [UnitId; 3]) {
    let (mut crowd, slider) = alone(post_data());
    let model = crowd.model_of(slider).unwrap();
    let units = [
        slider,
        crowd.spawn(model, Transform::IDENTITY).unwrap(),
        crowd.spawn_attached(model, slider, "tip").unwrap(),
    ];
    for (unit, clip) in units.into_iter().zip(["wave", "march", "wave"]) {
        crowd.play(unit, clip).unwrap();
    }
    (crowd, units)
}

fn slide(crowd: &mut Crowd, unit: UnitId, seconds: f64) {
    let place = Transform::from_xyz(3.0 * seconds as f32, 0.0, 0.0).with_yaw(2.0 * seconds as f32);
    crowd.set_transform(unit, place).unwrap();
}

/// The game's calls at the start of a tick. Their fades and clips end in the middle of one.
fn act(crowd: &mut Crowd, [slider, _, carried]: [UnitId; 3], tick: u32) {
    match tick {
        1 => crowd.crossfade(slider, Play::new("bow").speed(4.5), 0.25),
        2 => crowd.play_layer(
            carried,
            0,
            LayerPlay::new(Play::new("bow").speed(6.0)).fade(0.15).fade_out(0.12),
        ),
        _ => Ok(()),
    }
    .unwrap();
}

#[test]
fn frames_between_ticks_show_what_a_game_that_steps_every_frame_has_and_upload_nothing() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let ((mut ticked, units), (mut smooth, _)) = (cast(), cast());
    ticked.set_interpolated(true);
    host.prepare(&ticked, &[view()]);
    let (mut frame, mut idle_bytes, mut places) = (0, None, Vec::new());
    for tick in 0..8 {
        let (start, end) = (f64::from(tick) * TICK, f64::from(tick + 1) * TICK);
        smooth.advance(start - smooth.time()).unwrap();
        [&mut ticked, &mut smooth].into_iter().for_each(|crowd| act(crowd, units, tick));
        slide(&mut ticked, units[0], end);
        ticked.advance(TICK).unwrap();
        let first_frame = frame;
        while f64::from(frame) * FRAME < end - 1e-6 {
            let seconds = f64::from(frame) * FRAME;
            smooth.advance((seconds - smooth.time()).max(0.0)).unwrap();
            slide(&mut smooth, units[0], seconds);
            host.renderer.set_tick_share(((seconds - start) / TICK) as f32);
            host.prepare(&ticked, &[view()]);
            let bytes = host.renderer.stats().upload_bytes;
            // That is the views' records, and the pose pass's counters.
            assert!(frame == first_frame || bytes.abs_diff(*idle_bytes.get_or_insert(bytes)) <= 24);
            for unit in units {
                let drawn = host.capture(&ticked, unit, 0);
                let error = furthest(&drawn, &smooth.posed_vertices(unit, 0).unwrap());
                assert!(error < 0.02, "{unit:?} is {error} off at {seconds}");
                places.extend((unit == units[1]).then_some(drawn[0].z));
            }
            frame += 1;
        }
    }
    let steps = Vec::from_iter(places.windows(2).map(|pair| (pair[1] - pair[0]) / FRAME as f32));
    assert!(steps.len() > 110 && steps.iter().all(|speed| (speed - 2.0).abs() < 0.01), "{steps:?}");
}

#[test]
fn a_teleport_or_a_spawn_does_not_streak_and_missed_ticks_or_a_rollback_do_not_jerk() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let (mut crowd, unit) = alone(post_data());
    crowd.set_interpolated(true);
    host.renderer.set_tick_share(0.25);
    let mut drawn_x = |crowd: &Crowd, unit| {
        host.prepare(crowd, &[view()]);
        let xs = host.capture(crowd, unit, 0).into_iter().map(|point| point.x);
        (100.0 * (xs.fold(f32::MIN, f32::max) - 0.2)).round() / 100.0
    };
    let tick_to = |crowd: &mut Crowd, x: f32| {
        crowd.set_transform(unit, Transform::from_xyz(x, 0.0, 0.0)).unwrap();
        crowd.advance(TICK).unwrap();
    };
    assert_eq!(drawn_x(&crowd, unit), 0.0);
    tick_to(&mut crowd, 4.0);
    assert_eq!(drawn_x(&crowd, unit), 1.0);
    let saved = crowd.save();
    [8.0, 12.0].into_iter().for_each(|x| tick_to(&mut crowd, x));
    assert_eq!(drawn_x(&crowd, unit), 9.0);
    crowd.restore(&saved).unwrap();
    [8.0, 12.0, 16.0].into_iter().for_each(|x| tick_to(&mut crowd, x));
    assert_eq!(drawn_x(&crowd, unit), 13.0);

    crowd.teleport(unit, Transform::from_xyz(-9.0, 0.0, 0.0)).unwrap();
    let new =
        crowd.spawn(crowd.model_of(unit).unwrap(), Transform::from_xyz(7.0, 0.0, 0.0)).unwrap();
    crowd.advance(TICK).unwrap();
    assert_eq!([drawn_x(&crowd, unit), drawn_x(&crowd, new)], [-9.0, 7.0]);
    tick_to(&mut crowd, 3.0);
    crowd.set_interpolated(false);
    assert_eq!([drawn_x(&crowd, unit), drawn_x(&crowd, new)], [3.0, 7.0]);
}
