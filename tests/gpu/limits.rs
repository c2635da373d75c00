//! A crowd near a device's limits, and what a crowd that has shrunk still costs.

use throng::glam::Vec3;
use throng::{Crowd, Lighting, Pass, RenderError, Shadows, Transform, UnitId, View, wgpu};

use crate::cameras::Camera;
use crate::models::{SOLDIER, SWORD, post, strewn};
use crate::support::{Gpu, Host};

const SIZE: [u32; 2] = [64, 64];

fn view() -> View {
    Camera::new([0.0, 3.0, 9.0], Vec3::ZERO, SIZE).perspective().draw_distance(40.0)
}

fn fade(crowd: &mut Crowd, unit: UnitId, seconds: f32) {
    crowd.play(unit, "wave").unwrap();
    crowd.crossfade(unit, "bow", seconds).unwrap();
}

#[test]
fn one_and_a_half_million_units_fade_at_once_on_default_limits() {
    let (mut crowd, units) = strewn(&[post()], 1_500_000, 1500.0);
    // Some from every part of the crowd stand in view.
    for (index, &unit) in units.iter().step_by(15_000).enumerate() {
        let place = Transform::from_xyz((index % 10) as f32 - 4.5, 0.0, -((index / 10) as f32));
        crowd.set_transform(unit, place).unwrap();
    }
    let mut host = Host::new(Gpu::baseline(), SIZE);
    host.prepare(&crowd, &[view()]);
    let visible = host.renderer.stats().units.visible;
    for unit in units {
        fade(&mut crowd, unit, 1.0);
    }
    assert!(host.render(&crowd, &[view()]).drawn() > 100);
    let stats = host.renderer.stats();
    assert!(stats.units.visible.abs_diff(visible) <= 2 && stats.fading_units == 1_500_000);
    assert!((1..750_000).contains(&stats.blend_overflow), "{stats:?}");
}

#[test]
fn blends_that_find_no_room_are_counted_and_get_it_once_there_is_some() {
    let (mut crowd, units) = strewn(&[post()], 30_000, 400.0);
    let (mut host, mut roomy) = (Host::new(Gpu::cramped(), SIZE), Host::new(Gpu::baseline(), SIZE));
    for (index, &unit) in units.iter().enumerate() {
        let seconds = if index < 28_000 { 0.1 } else { 2.0 };
        fade(&mut crowd, unit, seconds);
    }
    host.prepare(&crowd, &[view()]);
    assert!(host.renderer.stats().blend_overflow > 15_000);
    crowd.advance(0.5).unwrap();
    for host in [&mut host, &mut roomy] {
        host.prepare(&crowd, &[view()]);
        assert_eq!(host.renderer.stats().blend_overflow, 0);
    }
    let last = units[units.len() - 1];
    assert_eq!(host.capture(&crowd, last, 0), roomy.capture(&crowd, last, 0));
}

#[test]
fn max_units_holds_with_motion_vectors_and_past_it_only_motion_is_lost() {
    let mut host = Host::new(Gpu::cramped(), SIZE);
    let without = host.renderer.max_units();
    host.renderer.set_options(host.renderer.options().motion_vectors(true)).unwrap();
    let most = host.renderer.max_units();
    let (view, format) = (view(), wgpu::TextureFormat::Rg32Float);
    for (count, overflow) in [(most, 0), (without, without)] {
        let (mut crowd, _) = strewn(&[post()], count, 300.0);
        for _ in 0..4 {
            crowd.advance(0.1).unwrap();
            host.prepare(&crowd, &[view]);
        }
        let motion = host.draw_pass::<[f32; 2]>(&view, format, Pass::motion(format));
        assert_eq!(host.renderer.stats().motion_overflow, overflow);
        assert_eq!(motion.pixels.iter().any(|it| it[0].abs() > 1e-3), overflow == 0);
    }
}

#[test]
fn max_units_holds_in_any_number_of_views_with_shadows() {
    let mut hosts = [Gpu::cramped(), Gpu::baseline()].map(|gpu| Host::new(gpu, [8 * 32, 32]));
    let (crowd, units) = strewn(&[post()], hosts[0].renderer.max_units(), 600.0);
    let views = Vec::from_iter((0..8).map(|id| {
        let eye = Vec3::new(5.0 * id as f32, 3.0, 9.0);
        Camera { id, ..Camera::new(eye, Vec3::ZERO, [32; 2]) }.perspective().draw_distance(50.0)
    }));
    let [batched, whole] = hosts.each_mut().map(|host| {
        let shadows = Shadows::default().resolution(64).distance(20.0);
        host.renderer.set_lighting(Lighting::default().shadows(shadows)).unwrap();
        host.renderer.watch(units[77]);
        host.prepare(&crowd, &views);
        (host.render(&crowd, &views), host.renderer.stats())
    });
    assert!(batched.0.drawn() > 200 && batched.0 == whole.0);
    assert_eq!((batched.1.units, batched.1.views), (whole.1.units, whole.1.views));
}

#[test]
fn a_refusal_says_what_to_reduce() {
    let mut crowd = Crowd::new();
    let [soldier, sword] = [&SOLDIER, &SWORD].map(|model| crowd.add_model((*model).clone()));
    let carrier = crowd.spawn(soldier, Transform::IDENTITY).unwrap();
    for _ in 0..20_000 {
        crowd.spawn_attached(sword, carrier, "AP_hand_r").unwrap();
    }
    let gpu = Gpu::cramped();
    let mut host = Host::new(gpu.clone(), SIZE);
    let result =
        gpu.run(|it| host.renderer.prepare(&gpu.device, &gpu.queue, it, &crowd, &[view()]));
    let Err(RenderError::TooLarge { what, needed, .. }) = result else { panic!("{result:?}") };
    assert_eq!((what.as_str(), needed), ("the crowd, in attached and frozen units,", 20_000));

    let (crowd, views) = (Crowd::new(), [view(); 256]);
    let result = gpu.run(|it| host.renderer.prepare(&gpu.device, &gpu.queue, it, &crowd, &views));
    let said = result.unwrap_err().to_string();
    assert!(said.contains("needs 256, but a renderer takes 255 on any device"), "{said}");
}

#[test]
fn scattered_survivors_are_drawn_as_before_from_few_workgroups() {
    let (mut crowd, units) = strewn(&[post(), post()], 100_000, 60.0);
    let mut hidden = crowd.clone();
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let view = view().fixed_level(1);
    host.prepare(&crowd, &[view]);
    for (round, per_thousand) in [20, 10].into_iter().enumerate() {
        for (index, &unit) in units.iter().enumerate() {
            if index * 389 % 1009 >= per_thousand && crowd.despawn(unit).is_ok() {
                hidden.set_view_layers(unit, 0).unwrap();
            }
        }
        let picture = host.render(&crowd, &[view]);
        let expected = Host::new(host.gpu.clone(), SIZE).render(&hidden, &[view]);
        assert!(picture.drawn() > 300 && picture == expected, "{round}");
        assert!(host.renderer.visit_count() <= crowd.len() / 256 + 2);
    }
}

#[test]
fn memory_that_was_not_reserved_goes_back_within_300_frames() {
    let (large, _) = strewn(&[post()], 200_000, 3000.0);
    let (few, _) = strewn(&[post()], 10, 6.0);
    let (mut emptied, mut reserved) = (large.clone(), few.clone());
    let doomed = Vec::from_iter(emptied.units().skip(10));
    reserved.reserve(200_000).unwrap();
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let mut settled_bytes = |before: &Crowd, change: &mut dyn FnMut() -> Crowd| {
        host.prepare(before, &[view()]);
        let after = change();
        (0..300).for_each(|_| host.prepare(&after, &[view()]));
        let expected = Host::new(host.gpu.clone(), SIZE).render(&after, &[view()]);
        assert!(host.render(&after, &[view()]) == expected);
        host.renderer.stats().memory.unit_bytes
    };
    assert!(settled_bytes(&large, &mut || few.clone()) < 200_000);
    assert!(settled_bytes(&large, &mut || reserved.clone()) > 52 * 200_000);

    for &unit in &doomed[..50_000] {
        fade(&mut emptied, unit, 1.0);
    }
    host.prepare(&emptied, &[view()]);
    doomed.into_iter().for_each(|unit| emptied.despawn(unit).unwrap());
    (0..300).for_each(|_| host.prepare(&emptied, &[view()]));
    assert!(host.renderer.stats().memory.unit_bytes < 200_000);
    let model = emptied.models().next().unwrap();
    for index in 0..2000 {
        emptied.spawn(model, Transform::from_xyz(index as f32 - 1998.0, 0.0, 0.0)).unwrap();
    }
    let expected = Host::new(host.gpu.clone(), SIZE).render(&emptied, &[view()]);
    assert!(expected.drawn() > 100 && host.render(&emptied, &[view()]) == expected);
}
