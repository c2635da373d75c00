//! What point and spot lights give a host's own shader, against sums on the CPU.

use throng::glam::Vec3;
use throng::{Light, Play, RenderError, Transform};
use throng_asset::test_models::post_data;

use super::{Probe, SIZE, assert_within, dark};
use crate::cameras::Camera;
use crate::models::alone;
use crate::support::{Gpu, Host, noise};

const LOCAL_LIGHT: &str = "throng_local_light(surface)";

#[derive(Clone, Copy)]
struct Lamp {
    position: Vec3,
    color: Vec3,
    range: f32,
    radius: f32,
    /// Its angles are 0.3 and 0.9.
    direction: Option<Vec3>,
}

impl Lamp {
    fn new(position: Vec3, range: f32) -> Self {
        Self { position, color: Vec3::new(3.0, 1.5, 0.75), range, radius: 0.01, direction: None }
    }

    fn light(&self) -> Light {
        let light = Light::point(self.color, self.range).at(self.position).radius(self.radius);
        self.direction.map_or(light, |direction| light.spot(direction, 0.3, 0.9))
    }

    fn on(&self, [point, normal]: [Vec3; 2]) -> Vec3 {
        let (to_light, distance) = (self.position - point).normalize_and_length();
        let window = (1.0 - (distance / self.range).powi(4)).max(0.0);
        let [inner, outer] = [0.3, 0.9].map(f32::cos);
        let cone = |axis: Vec3| (-axis.normalize().dot(to_light) - outer) / (inner - outer);
        let share = window * self.direction.map_or(1.0, cone).clamp(0.0, 1.0);
        let falloff = share * share / (distance * distance + self.radius * self.radius);
        self.color * falloff * normal.dot(to_light).max(0.0)
    }
}

fn in_cube(index: usize, stream: u64) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| noise(index, 3 * stream + axis) - 0.5))
}

fn sum(lamps: &[Lamp], point: [Vec3; 2]) -> Vec3 {
    lamps.iter().map(|lamp| lamp.on(point)).sum()
}

#[test]
fn thousands_of_lights_of_any_range_add_up_to_their_sum_anywhere_in_any_view() {
    let mut probe = Probe::new(LOCAL_LIGHT);
    let middle = Vec3::new(-3.0, 2.0, 5000.0);
    let lamp = |index: usize| Lamp {
        color: (in_cube(index, 1) + 0.5) * 20.0,
        radius: noise(index, 20),
        direction: index.is_multiple_of(3).then(|| in_cube(index, 2)),
        ..Lamp::new(
            middle + in_cube(index, 0) * 60.0,
            [0.75, 2.0, 3.0, 4.0, 5.5, 9.0][index % 7 % 6],
        )
    };
    let mut lamps = Vec::from_iter((0..3000).map(lamp).chain([Lamp::new(middle, 1e6)]));
    let add = |lamp: &Lamp| probe.host.renderer.add_light(lamp.light()).unwrap();
    let ids = Vec::from_iter(lamps.iter().map(add));
    let point = |index: usize| [middle + in_cube(index, 3) * 66.0, in_cube(index, 4).normalize()];
    let points = Vec::from_iter((0..1500).map(point));
    let check = |probe: &mut Probe, lamps: &[Lamp]| {
        let found = probe.at(&points);
        for (&found, &point) in std::iter::zip(&found, &points) {
            let expected = sum(lamps, point);
            assert!(
                found.abs_diff_eq(expected, 0.004 * expected.max_element() + 1e-3),
                "{found} {expected}"
            );
        }
        let stats = probe.host.renderer.stats();
        assert_eq!(
            (stats.lights, stats.shining_lights, stats.thinned_lights),
            (lamps.len(), lamps.len(), 0)
        );
        found
    };
    let first = check(&mut probe, &lamps);
    assert!(first.iter().filter(|light| light.x > 0.1).count() > 700);
    probe.host.renderer.resync();
    assert!(probe.at(&points) == first);

    probe.view = Camera::new(middle + 9.0, middle, SIZE).orthographic(3.0);
    for index in (0..3000).step_by(7) {
        lamps[index] = Lamp::new(middle + in_cube(index, 5) * 60.0, 6.0);
        probe.host.renderer.set_light(ids[index], lamps[index].light()).unwrap();
    }
    for index in (0..3001).rev().step_by(2) {
        probe.host.renderer.remove_light(ids[index]).unwrap();
        lamps.remove(index);
    }
    probe.drop_a_frame();
    check(&mut probe, &lamps);
}

#[test]
fn a_light_follows_its_socket_for_no_upload_and_goes_out_with_its_unit() {
    let mut probe = Probe::new(LOCAL_LIGHT);
    let unit;
    (probe.crowd, unit) = alone(post_data());
    probe.crowd.play(unit, Play::new("bow").start(0.3)).unwrap();
    let anchor = probe.host.renderer.socket_anchor(&probe.crowd, unit, "tip").unwrap();
    let upload_bytes = |probe: &mut Probe| {
        (0..2).for_each(|_| probe.host.prepare(&probe.crowd, &[probe.view]));
        probe.host.renderer.stats().upload_bytes
    };
    let without = upload_bytes(&mut probe);
    let own = Lamp { direction: Some(Vec3::X), ..Lamp::new(Vec3::new(0.2, 0.4, 0.0), 6.0) };
    probe.host.renderer.add_light(own.light().on(anchor).view_layers(3)).unwrap();
    let mut lit = [Vec3::ZERO; 2];
    for step in 0..4 {
        let moved =
            Transform::from_xyz(5.0 * step as f32, 2.0, 1.0).with_yaw(step as f32).with_scale(1.5);
        probe.crowd.set_transform(unit, moved).unwrap();
        probe.crowd.advance(0.17).unwrap();
        let socket = probe.crowd.socket_transform(unit, "tip").unwrap();
        let (position, axis) =
            (socket.transform_point3(own.position), socket.x_axis.truncate().normalize());
        let lamp = Lamp { position, direction: Some(axis), ..own };
        lit = [position + 2.0 * axis + axis.any_orthonormal_vector(), -axis];
        // By the two halves of `prepare`.
        let (Host { gpu, renderer, .. }, crowd) = (&mut probe.host, &probe.crowd);
        gpu.run(|it| renderer.upload(&gpu.device, &gpu.queue, it, crowd)).unwrap();
        gpu.run(|it| renderer.prepare_views(&gpu.device, &gpu.queue, it, &[probe.view])).unwrap();
        assert_within(probe.read(&[lit])[0], lamp.on(lit), 0.02);
    }
    let full = probe.at(&[lit])[0];
    assert!(full.x > 0.1);
    for _ in 0..99 {
        probe.host.renderer.add_light(Light::point(Vec3::ZERO, 1.0).on(anchor)).unwrap();
    }
    assert!(upload_bytes(&mut probe) <= without + 32);

    let everything = probe.view;
    probe.crowd.set_view_layers(unit, 6).unwrap();
    for (layers, share) in [(1, 0.0), (2, 1.0), (4, 0.0)] {
        probe.view = everything.layers(layers);
        assert_eq!(probe.at(&[lit])[0], full * share);
    }
    probe.view = everything;
    probe.host.renderer.set_view_lighting(everything.id(), dark().light_scale(3.0)).unwrap();
    probe.crowd.set_opacity(unit, 0.2).unwrap();
    assert_within(probe.at(&[lit])[0], full * 0.6, 0.001);
    let shining = |probe: &mut Probe| {
        (probe.at(&[lit])[0].x > 0.0, probe.host.renderer.stats().shining_lights)
    };
    for (is_hidden, expected) in [(true, (false, 0)), (false, (true, 1))] {
        probe.crowd.set_hidden(unit, is_hidden).unwrap();
        assert_eq!(shining(&mut probe), expected);
    }
    let (model, place) =
        (probe.crowd.model_of(unit).unwrap(), probe.crowd.transform(unit).unwrap());
    probe.crowd.despawn(unit).unwrap();
    probe.crowd.spawn(model, place).unwrap();
    assert_eq!(shining(&mut probe), (false, 0));
}

#[test]
fn a_pile_is_thinned_and_counted_but_keeps_its_light_with_no_edge_and_no_jump() {
    let mut probe = Probe::new(LOCAL_LIGHT);
    let lone = Lamp::new(Vec3::new(40.0, 1.0, 0.0), 4.0);
    let pile = |count: usize, shift: f32| {
        let lamp = |index| Lamp::new(in_cube(index, 0) * 0.5 + Vec3::new(shift, 2.0, 0.0), 4.0);
        Vec::from_iter((0..count).map(lamp))
    };
    let mut light_by = |pile: &[Lamp], shift: f32| {
        let renderer = &mut probe.host.renderer;
        Vec::from_iter(renderer.lights())
            .into_iter()
            .for_each(|id| renderer.remove_light(id).unwrap());
        pile.iter().chain([&lone]).for_each(|lamp| _ = renderer.add_light(lamp.light()).unwrap());
        let point = |step: i32| [Vec3::new(shift + 0.05 * step as f32, 0.0, 0.1), Vec3::Y];
        let points = Vec::from_iter((-50..=50).map(point));
        let under_lone = [lone.position.with_y(0.0), Vec3::Y];
        assert_within(probe.at(&[under_lone])[0], lone.on(under_lone), 0.002);
        let shares =
            std::iter::zip(probe.read(&points), points).map(|(it, at)| it.x / sum(pile, at).x);
        (Vec::from_iter(shares), probe.host.renderer.stats().thinned_lights)
    };
    let (shares, thinned) = light_by(&pile(128, 2.0), 2.0);
    assert!(thinned == 0 && shares.iter().all(|share| (share - 1.0).abs() < 0.002));

    // It crosses the side of a cluster.
    let mut last: Option<Vec<f32>> = None;
    for shift in [-0.3, -0.2, -0.1, 0.0, 0.1, 0.2, 0.3] {
        let (shares, thinned) = light_by(&pile(5000, shift), shift);
        assert_eq!(thinned, 5000);
        assert!(shares.iter().all(|share| (share - 1.0).abs() < 0.06), "{shares:?}");
        assert!(shares.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.005));
        let jumps = last.iter().flatten().zip(&shares).map(|(a, b)| (a - b).abs());
        assert!(jumps.fold(0.0, f32::max) < 0.005);
        last = Some(shares);
    }
}

#[test]
fn a_pile_spares_a_brighter_light_within_it_and_a_like_one_out_of_its_reach() {
    let mut probe = Probe::new(LOCAL_LIGHT);
    let spark = |position| Lamp { color: Vec3::X * 0.01, ..Lamp::new(position, 4.0) };
    let torch = Lamp { color: Vec3::Y, ..spark(Vec3::ONE) };
    let beside = Lamp { color: Vec3::Z * 0.01, ..spark(Vec3::new(6.5, 1.0, 1.0)) };
    let sparks = (0..4000).map(|index| spark(Vec3::ONE + in_cube(index, 0)));
    let lamps = Vec::from_iter(sparks.chain([torch, beside]));
    lamps.iter().for_each(|lamp| _ = probe.host.renderer.add_light(lamp.light()).unwrap());
    let between = [Vec3::new(3.7, 0.0, 1.0), Vec3::Y];
    let shares = probe.at(&[between])[0] / sum(&lamps, between);
    assert!((shares - 1.0).abs().cmplt(Vec3::new(0.1, 0.002, 0.002)).all(), "{shares}");
    assert_eq!(probe.host.renderer.stats().thinned_lights, 4000);
}

#[test]
fn thinning_bounds_the_lights_that_a_point_goes_through() {
    let count = "vec3(0.0); var lights = throng_lights(surface); while throng_next_light(&lights) { points[id.x][0].x += 1.0; }";
    let mut probe = Probe::new(count);
    for _ in 0..4000 {
        probe.host.renderer.add_light(Light::point(Vec3::ONE, 4.0).at(Vec3::splat(2.0))).unwrap();
    }
    for budget in [128, 10] {
        probe.host.renderer.set_light_budget(budget).unwrap();
        let visited = probe.one([1.0; 3], Vec3::Y).x / budget as f32;
        assert!((1.8..=2.2).contains(&visited), "{visited}");
    }
}

#[test]
fn bad_lights_are_refused_in_words_and_their_room_goes_back() {
    let mut host = Host::new(Gpu::cramped(), SIZE);
    let (crowd, view) =
        (throng::Crowd::new(), Camera::new(Vec3::Z, Vec3::ZERO, SIZE).perspective());
    host.prepare(&crowd, &[view]);
    let (renderer, good) = (&mut host.renderer, Light::point(Vec3::ONE, 2.0));
    let (bytes, id) = (renderer.stats().memory.total_bytes(), renderer.add_light(good).unwrap());
    for (bad, word) in [
        (good.color(Vec3::NEG_Y), "colour"),
        (good.color(Vec3::NAN), "colour"),
        (good.range(0.0), "range"),
        (good.range(f32::INFINITY), "range"),
        (good.radius(-1.0), "radius"),
        (good.at(Vec3::INFINITY), "position"),
        (good.spot(Vec3::ZERO, 0.1, 0.2), "direction"),
        (good.spot(Vec3::X, 0.3, 0.2), "angle"),
        (good.spot(Vec3::X, 20.0, 30.0), "radians"),
    ] {
        assert!(renderer.add_light(bad).unwrap_err().to_string().contains(word));
        assert!(matches!(renderer.set_light(id, bad), Err(RenderError::InvalidLight(_))));
    }
    assert!(renderer.set_light_budget(0).is_err());
    assert_eq!((renderer.light(id), renderer.lights().count()), (Ok(good), 1));
    renderer.remove_light(id).unwrap();

    let most = renderer.max_lights();
    let extremes =
        [good.range(0.001), good.range(1e6), good.at(Vec3::splat(3e38)), good.radius(1e15)];
    (0..most).for_each(|index| _ = renderer.add_light(extremes[index % 4]).unwrap());
    assert!(matches!(renderer.add_light(good), Err(RenderError::TooLarge { .. })));
    assert_eq!(renderer.remove_light(id), Err(RenderError::StaleLight(id)));
    host.prepare(&crowd, &[view]);
    assert_eq!(host.renderer.stats().lights, most);
    Vec::from_iter(host.renderer.lights())
        .into_iter()
        .for_each(|id| host.renderer.remove_light(id).unwrap());
    (0..130).for_each(|_| host.prepare(&crowd, &[view]));
    assert_eq!(host.renderer.stats().memory.total_bytes(), bytes);
}
