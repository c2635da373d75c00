//! Culling and the choice of levels, against a reference on the CPU.

use throng::glam::{Mat4, Vec3};
use throng::{Crowd, DepthMode, RenderError, Sighting, Transform, UnitId, View, ViewId};

use crate::cameras::Camera;
use crate::models::{SOLDIER, alone, army, post, post_data, strewn};
use crate::support::{COLOR_FORMAT, Gpu, Host};

const SIZE: [u32; 2] = [160, 120];

/// What becomes of a post in a view, with its bounding sphere grown by a share.
fn reference(crowd: &Crowd, unit: UnitId, view: &View, slack: f32) -> Sighting {
    let settings = view.settings();
    if crowd.is_hidden(unit).unwrap() || crowd.view_layers(unit).unwrap() & settings.layers == 0 {
        return Sighting::Culled;
    }
    let transform = crowd.world_transform(unit).unwrap();
    let center = view.view_from_world().transform_point3(transform.transform_point(Vec3::Y));
    let radius = 1.05 * transform.scale * (1.0 + slack);
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| view.clip_from_view().row(row));
    let is_outside = |plane: throng::glam::Vec4| {
        plane.dot(center.extend(1.0)) < -radius * plane.truncate().length()
    };
    if [w + x, w - x, w + y, w - y, z, w - z].into_iter().any(is_outside) {
        return Sighting::Culled;
    }
    if center.length() > settings.draw_distance {
        return Sighting::TooFar;
    }
    let nearest_w = (w.dot(center.extend(1.0)) - radius * w.truncate().length()).max(1e-9);
    let diagonal_px =
        post().bounds().diagonal() * transform.scale * y.y * SIZE[1] as f32 / 2.0 / nearest_w;
    let allowed_px = settings.max_error_px * settings.level_bias.exp2();
    Sighting::Visible([0.0, 0.02, 0.1].iter().rposition(|e| e * diagonal_px <= allowed_px).unwrap())
}

/// The least and most units that `counts` could hold for, whatever the margin of the spheres.
fn count_range(
    crowd: &Crowd,
    views: &[View],
    counts: impl Fn(&[Sighting]) -> bool,
) -> std::ops::RangeInclusive<usize> {
    let outcomes = Vec::from_iter(crowd.units().map(|unit| {
        [0.0, 0.008].map(|slack| {
            counts(&Vec::from_iter(views.iter().map(|view| reference(crowd, unit, view, slack))))
        })
    }));
    outcomes.iter().filter(|[a, b]| a & b).count()..=outcomes.iter().filter(|[a, b]| a | b).count()
}

fn finest_level(sightings: &[Sighting]) -> Option<usize> {
    sightings
        .iter()
        .filter_map(|&s| if let Sighting::Visible(l) = s { Some(l) } else { None })
        .min()
}

#[test]
fn counts_match_the_reference_in_each_view_and_overall() {
    let (mut crowd, units) = strewn(&[post(), post(), post()], 3000, 120.0);
    for (index, &unit) in units.iter().enumerate() {
        crowd.set_view_layers(unit, 1 << (index % 2)).unwrap();
        crowd.set_hidden(unit, index % 7 == 0).unwrap();
        if index % 11 == 0 {
            crowd.despawn(unit).unwrap();
        }
    }
    for depth_mode in [DepthMode::Standard, DepthMode::Reversed] {
        let camera = Camera { depth_mode, ..Camera::new([3.0, 4.0, 20.0], Vec3::ZERO, SIZE) };
        let views = [
            camera.perspective(),
            Camera { id: 7, ..camera }.perspective().draw_distance(40.0).layers(2).level_bias(1.0),
            Camera { id: 3, eye: Vec3::new(-40.0, 30.0, 0.0), ..camera }.orthographic(25.0),
        ];
        let mut host = Host::with(Gpu::baseline(), SIZE, COLOR_FORMAT, depth_mode, 1);
        host.prepare(&crowd, &views);
        let stats = host.renderer.stats();
        let each = stats.views.iter().map(|view| &view.units).zip(views.chunks(1));
        for (counts, views) in each.chain([(&stats.units, &views[..])]) {
            assert_eq!(counts.visible + counts.culled + counts.too_far, crowd.len());
            assert!(counts.visible > 50 && counts.culled > 50);
            let is_too_far = |s: &[_]| finest_level(s).is_none() && s.contains(&Sighting::TooFar);
            assert!(count_range(&crowd, views, is_too_far).contains(&counts.too_far));
            for (level, count) in counts.levels.iter().enumerate() {
                let range = count_range(&crowd, views, |s| finest_level(s) == Some(level));
                assert!(range.contains(count), "level {level}: {count} is not in {range:?}");
            }
        }
        assert!(stats.views[1].units.too_far > 0);
        for unit in crowd.units().step_by(97) {
            host.renderer.watch(unit);
            host.prepare(&crowd, &views);
            for (view, stats) in views.iter().zip(host.renderer.stats().views) {
                let allowed = [0.0, 0.008].map(|slack| reference(&crowd, unit, view, slack));
                assert!(allowed.contains(&stats.sighting.unwrap()));
            }
        }
    }
}

#[test]
fn neither_culling_nor_the_baseline_changes_a_pixel() {
    let crowd = army(300, 40.0);
    let view = Camera::new([0.0, 1.5, 6.0], Vec3::Y, SIZE).perspective();
    let mut host = Host::new(Gpu::uncompressed(), SIZE);
    let culled = host.on_both_paths(|host| host.render(&crowd, &[view]));
    assert!(host.renderer.stats().units.culled > 200);
    let whole = host.on_both_paths(|host| host.render(&crowd, &[view.culling(false)]));
    assert_eq!(host.renderer.stats().units.visible, 600);
    assert!(culled[0].drawn() > 2000 && culled == whole);
    assert!(Host::new(Gpu::baseline(), SIZE).render(&crowd, &[view]) == culled[0]);
}

#[test]
fn a_level_does_not_flicker_at_its_threshold() {
    let (crowd, unit) = alone(post_data());
    let mut host = Host::new(Gpu::baseline(), SIZE);
    host.renderer.watch(unit);
    // Level 1 has an error of one pixel at a diagonal of 50.
    let mut level_at = |diagonal_px: f32| {
        let height = post().bounds().diagonal() * SIZE[1] as f32 / diagonal_px;
        host.prepare(&crowd, &[Camera::new([0.0, 1.0, 9.0], Vec3::Y, SIZE).orthographic(height)]);
        finest_level(&[host.renderer.stats().views[0].sighting.unwrap()]).unwrap()
    };
    let levels = [49.0, 51.0, 49.0, 51.0, 46.0, 44.0, 46.0, 49.0, 51.0].map(&mut level_at);
    assert_eq!(levels, [1, 0, 0, 0, 0, 1, 1, 1, 0]);
}

#[test]
fn draws_do_not_grow_with_the_units() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let view = Camera::new([0.0, 50.0, 90.0], Vec3::ZERO, SIZE).perspective();
    let [few, many] = [9, 20_000].map(|count| {
        host.prepare(&army(count, 40.0), &[view]);
        assert_eq!(host.renderer.stats().units.visible, 2 * count);
        host.renderer.stats().draws
    });
    assert!(few == many && few <= 3 * SOLDIER.levels().len());
}

#[test]
fn bad_views_are_errors_that_the_next_frame_survives() {
    let (mut crowd, unit) = alone(post_data());
    crowd.set_transform(unit, Transform::from_xyz(0.0, -1.0, 0.0)).unwrap();
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let camera = Camera::new([0.0, 0.0, 5.0], Vec3::ZERO, SIZE);
    let good = camera.perspective();
    let before = host.render(&crowd, &[good]);
    for views in [
        vec![good, good],
        vec![View::new(ViewId(0), Mat4::NAN, good.clip_from_view(), SIZE)],
        vec![View::new(ViewId(0), Mat4::IDENTITY, Mat4::ZERO, SIZE)],
        vec![good.depth_range(0.6, 0.4)],
        vec![good.clamp_depth(true)],
        vec![Camera { size: [9000, 9000], ..camera }.perspective()],
        vec![Camera { depth_mode: DepthMode::Standard, ..camera }.perspective()],
        vec![good.draw_distance(f32::NAN)],
    ] {
        let Gpu { device, queue } = &host.gpu;
        let result = host.gpu.run(|e| host.renderer.prepare(device, queue, e, &crowd, &views));
        assert!(matches!(result, Err(RenderError::InvalidView { .. })), "{views:?}");
        host.pass(&[&host.color], Some(0.0), |pass| {
            assert!(host.renderer.draw(pass, ViewId(0)).is_err());
        });
    }
    host.prepare(&crowd, &[]);
    assert_eq!(host.render(&Crowd::new(), &[good]).drawn(), 0);
    assert!(before.drawn() > 0 && host.render(&crowd, &[good]) == before);
}
