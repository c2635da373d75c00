//! Rays, rectangles and bounds, against posed shapes.

use std::f32::consts::FRAC_PI_2;

use glam::camera::rh::{proj::directx as projection, view::look_at_mat4};
use glam::{Quat, Vec2, Vec3, vec2, vec3};
use throng_crowd::{Crowd, LayerPlay, Play, Ray, Screen, Transform, Turn, UnitId};

use crate::support::*;

const ALL: u32 = u32::MAX;

fn unit_at(crowd: &Crowd, x: f32, y: f32) -> Option<UnitId> {
    crowd.pick(Ray::new(vec3(x, y, 10.0), Vec3::NEG_Z), ALL).map(|hit| hit.unit)
}

#[test]
fn a_ray_meets_the_pose_however_it_comes_about_and_not_the_bind_pose() {
    let bowed = Play::new("bow").start(1.0);
    let ways: [&dyn Fn(&mut Crowd, UnitId) -> _; 5] = [
        &|crowd, unit| crowd.play(unit, bowed),
        &|crowd, unit| crowd.crossfade(unit, bowed, 1.05),
        &|crowd, unit| crowd.play_layer(unit, 0, LayerPlay::new(bowed)),
        &|crowd, unit| crowd.play_layer(unit, 0, LayerPlay::new(bowed).additive()),
        &|crowd, unit| {
            crowd.turn_joint(unit, "arm", Turn::rotate(Quat::from_rotation_z(FRAC_PI_2)))
        },
    ];
    for bend in ways {
        let (mut crowd, unit) = playing(Play::new("wave").speed(0.0));
        assert_eq!([unit_at(&crowd, 0.0, 1.8), unit_at(&crowd, -0.9, 1.1)], [Some(unit), None]);
        bend(&mut crowd, unit).unwrap();
        crowd.advance(1.0).unwrap();
        assert_eq!([unit_at(&crowd, 0.0, 1.8), unit_at(&crowd, -0.9, 1.1)], [None, Some(unit)]);
        let bounds = crowd.posed_bounds(unit).unwrap();
        assert!(bounds.min.x < -0.99 && bounds.max.y < 1.4, "{bounds:?}");
    }
}

#[test]
fn the_nearest_shown_surface_wins_even_ten_kilometres_out() {
    let (mut crowd, model) = posts();
    let far = vec3(10_000.0, 0.0, 0.0);
    let places = [0.0, 3.0, -3.0].map(|z| Transform::from_position(far + Vec3::Z * z));
    let [middle, front, back] = crowd.spawn_many(model, places).unwrap()[..] else { panic!() };
    let ray = Ray::new(far + vec3(0.1, 1.5, 10.0), Vec3::NEG_Z * 7.0);
    let hit = crowd.pick(ray, ALL).unwrap();
    assert_eq!((hit.unit, hit.part), (front, 1));
    assert_near(hit.distance, 6.8);
    assert_at(hit.position, far + vec3(0.1, 1.5, 3.2));

    crowd.set_part_hidden(front, "arm", true).unwrap();
    assert_eq!(crowd.pick(ray, ALL).unwrap().unit, middle);
    crowd.set_view_layers(middle, 2).unwrap();
    assert_eq!(crowd.pick(ray, 1).unwrap().unit, back);
    crowd.set_hidden(back, true).unwrap();
    assert_eq!(crowd.pick(ray, 1), None);
    assert_eq!(crowd.pick(Ray::new(far, Vec3::ZERO), ALL), None);
}

#[test]
fn an_attachment_is_picked_where_it_is_held_unless_its_carrier_is_hidden() {
    let (mut crowd, carrier) = playing(Play::new("bow").start(1.0));
    let sword = crowd.spawn_attached(crowd.model_of(carrier).unwrap(), carrier, "tip").unwrap();
    assert_eq!(unit_at(&crowd, -2.9, 1.2), Some(sword));
    crowd.set_hidden(carrier, true).unwrap();
    assert_eq!(unit_at(&crowd, -2.9, 1.2), None);
}

#[test]
fn rays_and_rectangles_work_through_every_kind_of_camera() {
    let (mut crowd, model) = posts();
    let places = [(-3.0, 0.0), (0.0, 0.0), (3.0, 0.0), (0.0, 20.0)];
    let units =
        crowd.spawn_many(model, places.map(|(x, z)| Transform::from_xyz(x, 0.0, z))).unwrap();
    crowd.play(units[2], Play::new("bow").start(1.0)).unwrap();
    let view_from_world = look_at_mat4(vec3(0.0, 1.0, 10.0), Vec3::Y, Vec3::Y);
    for clip_from_view in [
        projection::perspective(0.8, 2.0, 0.1, 50.0),
        projection::perspective_infinite(0.8, 2.0, 0.1),
        projection::perspective_infinite_reverse(0.8, 2.0, 0.1),
        projection::orthographic(-8.0, 8.0, -4.0, 4.0, 0.0, 50.0),
        projection::orthographic(-8.0, 8.0, -4.0, 4.0, 50.0, 0.0),
    ] {
        let screen = Screen::new(view_from_world, clip_from_view, vec2(800.0, 400.0));
        let pixel = |x: f32, y: f32| {
            let ndc = (clip_from_view * view_from_world).project_point3(vec3(x, y, 0.0));
            (vec2(ndc.x, -ndc.y) + 1.0) * vec2(400.0, 200.0)
        };
        let inside = |a: Vec2, b: Vec2| crowd.pick_rect(&screen, [a, b], ALL);
        assert_eq!(crowd.pick(screen.ray(pixel(-3.0, 1.8)), ALL).unwrap().unit, units[0]);
        assert_eq!(inside(Vec2::ZERO, vec2(800.0, 400.0)), units[..3]);
        // Only the bowed arm reaches in; then a rectangle within one face; then where it was.
        assert_eq!(inside(pixel(2.2, 3.0), pixel(-1.0, 0.0)), units[1..3]);
        assert_eq!(inside(pixel(0.02, 0.4), pixel(0.05, 0.45)), [units[1]]);
        assert_eq!(inside(pixel(2.5, 1.5), pixel(3.5, 2.0)), []);
    }
}

#[test]
fn queries_follow_every_change_as_a_crowd_that_is_asked_for_the_first_time_does() {
    let mut random = fastrand::Rng::with_seed(3);
    let (mut twins, mut hits) = (crate::reference::Twins::new(throng_crowd::Crowd::new(), 5), 0);
    for _ in 0..1500 {
        twins.call();
        let (crowd, fresh) = (&twins.crowd, twins.crowd.clone());
        let Some(unit) = random.choice(Vec::from_iter(crowd.units())) else { continue };
        let point = *random.choice(&crowd.posed_vertices(unit, 0).unwrap()).unwrap();
        let ray = Ray::new(point + Vec3::new(0.01, 0.02, 30.0), Vec3::NEG_Z);
        assert_eq!(crowd.pick(ray, !0), fresh.pick(ray, !0));
        hits += usize::from(crowd.pick(ray, !0).is_some());
        let is_near = |&it: &_| {
            crowd.parent(it) == Ok(None)
                && crowd.is_hidden(it) == Ok(false)
                && crowd.transform(it).unwrap().position.distance(point) <= 4.0
        };
        assert_eq!(
            crowd.units_within(point, 4.0, !0),
            Vec::from_iter(crowd.units().filter(is_near))
        );
    }
    assert!(hits > 400, "{hits}");
}

#[test]
fn a_large_crowd_is_searched_whole_however_it_is_shuffled() {
    let (mut crowd, model) = posts();
    let place = |at: usize| Transform::from_xyz((at % 70) as f32, 0.0, (at / 70) as f32);
    let mut units = crowd.spawn_many(model, (0..4900).map(place)).unwrap();
    for _ in 0..3 {
        for at in (0..4900).step_by(13) {
            let ray = Ray::new(place(at).position + Vec3::Y * 9.0, Vec3::NEG_Y);
            assert_eq!(crowd.pick(ray, 1).map(|hit| hit.unit), Some(units[at]));
        }
        assert_eq!(crowd.units_within(Vec3::new(30.0, 0.0, 30.0), 2.0, 1).len(), 13);
        fastrand::Rng::with_seed(1).shuffle(&mut units);
        crowd.set_transforms(&units, &Vec::from_iter((0..4900).map(place))).unwrap();
    }
}
