//! The passes of a host's frame, the debug views, and changes of target and device.

use throng::glam::{Mat4, Vec2, Vec3, Vec3Swizzles};
use throng::{
    Crowd, Pass, Play, RenderError, RendererOptions, Show, Spawn, Transform, UnitId, View, wgpu,
};
use throng_asset::data::Facing;

use crate::cameras::{Camera, pixel_of, project};
use crate::models::{alone, army, card_data, post, strewn};
use crate::picture::Picture;
use crate::support::{DEPTH_FORMAT, Gpu, Host};

const SIZE: [u32; 2] = [160, 120];
const MOTION: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Float;

fn tracking_host() -> Host {
    let mut host = Host::new(Gpu::full(), SIZE);
    host.renderer.set_options(host.renderer.options().motion_vectors(true)).unwrap();
    host
}

/// In pixels.
fn motion(host: &mut Host, crowd: &Crowd, view: View) -> Picture<Vec2> {
    host.prepare(crowd, &[view]);
    let mut picture: Picture<Vec2> = host.draw_pass(&view, MOTION, Pass::motion(MOTION));
    picture.pixels.iter_mut().for_each(|pixel| *pixel *= Vec2::new(160.0, 120.0));
    picture
}

#[test]
fn every_pass_writes_the_same_depth_and_colour_follows_a_pre_pass() {
    let mut crowd = army(300, 30.0);
    let ghost = crowd.units().nth(5).unwrap();
    crowd.set_opacity(ghost, 0.5).unwrap();
    let view = Camera::new([0.0, 4.0, 20.0], Vec3::ZERO, SIZE).perspective();
    tracking_host().on_both_paths(|host| {
        let color = host.render(&crowd, &[view]);
        let depth = host.gpu.picture::<f32>(&host.depth);
        let normals = wgpu::TextureFormat::Rgb10a2Unorm;
        for (format, kind) in
            [(normals, Pass::normals(normals)), (Pass::UNIT_ID_FORMAT, Pass::unit_ids())]
        {
            let picture: Picture<u32> = host.draw_pass(&view, format, kind);
            assert!(
                std::iter::zip(picture.pixels, &color.pixels).all(|(a, b)| (a > 0) == (b[3] > 0))
            );
            assert!(host.gpu.picture::<f32>(&host.depth) == depth);
        }
        host.draw_pass::<Vec2>(&view, MOTION, Pass::motion(MOTION));
        assert!(host.gpu.picture::<f32>(&host.depth) == depth);
        host.pass(&[], Some(0.0), |pass| {
            host.renderer.draw_pass(pass, view.id(), Pass::depth()).unwrap()
        });
        assert!(host.gpu.picture::<f32>(&host.depth) == depth);
        host.pass(&[&host.color], None, |pass| host.renderer.draw(pass, view.id()).unwrap());
        assert!(color.drawn() > 3000 && host.gpu.picture(&host.color) == color);
    });
}

#[test]
fn motion_is_the_difference_of_two_poses_on_the_cpu() {
    tracking_host().on_both_paths(|host| {
        let mut crowd = Crowd::new();
        let card = crowd.add_model(throng::Model::from_data(card_data(Facing::Front)).unwrap());
        let spawn = |x| Spawn::new(Transform::from_xyz(x, 0.0, 0.0)).play(Play::new("wave"));
        let [plain, fading, carrier] =
            [-2.5, 0.0, 2.5].map(|x| crowd.spawn(card, spawn(x)).unwrap());
        let carried = crowd.spawn_attached(card, carrier, "tip").unwrap();
        crowd.crossfade(fading, "bow", 0.25).unwrap();
        let nod = throng::Turn::rotate(throng::glam::Quat::from_rotation_z(-0.3)).fade(0.5);
        crowd.turn_joint(carrier, "post", nod).unwrap();
        let units = [plain, fading, carrier, carried];
        let mut before: Option<(View, [Vec<Vec3>; 4])> = None;
        for frame in 0..5 {
            let step = frame as f32;
            let camera = Camera::new([0.2 * step, 2.0, 8.0], [0.0, 1.5 + 0.15 * step, 0.0], SIZE)
                .perspective();
            let jitter = Vec2::from_angle(2.0 * step) * 0.45;
            let shift = Mat4::from_translation((jitter / Vec2::new(80.0, -60.0)).extend(0.0));
            let view = View::new(
                camera.id(),
                camera.view_from_world(),
                shift * camera.clip_from_view(),
                SIZE,
            );
            crowd
                .set_transform(
                    plain,
                    Transform::from_xyz(-2.5, 0.1 * step, 0.0).with_yaw(0.1 * step),
                )
                .unwrap();
            // The buffers grow and move under the history.
            for _ in 0..300 * frame {
                crowd.spawn(card, Transform::from_xyz(0.0, -99.0, 0.0)).unwrap();
            }
            crowd.advance(0.07).unwrap();
            let picture = motion(host, &crowd, view.jitter(jitter.into()));
            let now = units.map(|unit| crowd.posed_vertices(unit, 0).unwrap());
            for (now, then) in before.iter().flat_map(|(_, then)| std::iter::zip(&now, then)) {
                // A point well inside, away from the card's middle.
                let [now, then] = [now, then].map(|corners| corners[0].lerp(corners[2], 0.25));
                let expected =
                    (project(&camera, now) - project(&before.as_ref().unwrap().0, then)).xy();
                let found = picture.at(pixel_of(&view, now));
                assert!(
                    expected.length() > 0.3 && found.distance(expected) < 0.35,
                    "frame {frame}: {found}, not {expected}"
                );
            }
            before = Some((camera, now));
        }
    });
}

#[test]
fn units_past_the_room_for_resolved_records_are_drawn_and_move_as_the_rest_do() {
    let camera = Camera::new([0.0, 14.0, 30.0], Vec3::ZERO, SIZE);
    // The records of eight views do not fit a cramped device's buffer.
    let views = Vec::from_iter((0..8).map(|id| Camera { id, ..camera }.perspective()));
    let [whole, part] = [Gpu::baseline(), Gpu::cramped()].map(|gpu| {
        let (mut host, (mut crowd, _)) =
            (Host::new(gpu, SIZE), strewn(&[post(), post()], 2400, 24.0));
        host.renderer.set_options(host.renderer.options().motion_vectors(true)).unwrap();
        host.prepare(&crowd, &views);
        crowd.advance(0.1).unwrap();
        host.prepare(&crowd, &views);
        assert!(host.renderer.stats().views[7].units.visible > 2000);
        let moved: Picture<Vec2> = host.draw_pass(&views[7], MOTION, Pass::motion(MOTION));
        host.draw(&views[7..], 0.0);
        (host.gpu.picture::<[u8; 4]>(&host.color), moved)
    });
    assert!(whole.0.drawn() > 5000 && whole.0.differing(&part.0, 2) < 0.002);
    let pairs = || std::iter::zip(&whole.1.pixels, &part.1.pixels);
    assert!(pairs().filter(|(a, _)| a.length() > 1e-3).count() > 500);
    assert!(pairs().filter(|(a, b)| a.distance(**b) > 1e-4).count() < 20);
}

#[test]
fn a_spawn_a_teleport_and_a_reused_slot_have_no_motion() {
    let view = Camera::new([0.0, 1.0, 9.0], Vec3::Y, SIZE).orthographic(6.0);
    tracking_host().on_both_paths(|host| {
        let (mut crowd, unit) = alone(card_data(Facing::Front));
        let model = crowd.model_of(unit).unwrap();
        let at = |x| Transform::from_xyz(x, 0.0, 0.0);
        let mut moved = |crowd: &Crowd, x: f32| {
            let found = motion(host, crowd, view).at(pixel_of(&view, [x, 1.0, 0.0]));
            assert!(host.gpu.picture::<f32>(&host.depth).at(pixel_of(&view, [x, 1.0, 0.0])) > 0.0);
            (found.x * 100.0).round() / 100.0
        };
        assert_eq!(moved(&crowd, 0.0), 0.0);
        crowd.set_transform(unit, at(1.0)).unwrap();
        assert_eq!([moved(&crowd, 1.0), moved(&crowd, 1.0)], [20.0, 0.0]);
        crowd.teleport(unit, at(-1.0)).unwrap();
        assert_eq!(moved(&crowd, -1.0), 0.0);
        crowd.despawn(unit).unwrap();
        let heir = crowd.spawn(model, at(2.0)).unwrap();
        assert_eq!((heir.index(), moved(&crowd, 2.0)), (unit.index(), 0.0));
        crowd.spawn(model, at(-2.0)).unwrap();
        crowd.set_hidden(heir, true).unwrap();
        assert_eq!(moved(&crowd, -2.0), 0.0);
        crowd.set_hidden(heir, false).unwrap();
        crowd.set_transform(heir, at(0.0)).unwrap();
        assert_eq!(moved(&crowd, 0.0), 0.0);
    });
}

#[test]
fn picks_give_the_unit_that_each_pixel_shows() {
    let (mut crowd, units) = strewn(&[post()], 200, 20.0);
    let view = Camera::new([0.0, 8.0, 16.0], Vec3::ZERO, SIZE).perspective().fixed_level(0);
    let mut host = Host::new(Gpu::full(), SIZE);
    let Gpu { device, queue } = &host.gpu.clone();
    let picks = host.on_both_paths(|host| {
        host.prepare(&crowd, &[view]);
        let target = host.gpu.target(SIZE, Pass::UNIT_ID_FORMAT, 1);
        host.pass(&[&target], Some(0.0), |pass| {
            host.renderer.draw_pass(pass, view.id(), Pass::unit_ids()).unwrap()
        });
        let ids: Picture<u32> = host.gpu.picture(&target);
        let mut picks = Vec::new();
        for pixel in (0..40).map(|step| [40 + 2 * step, 50 + step]) {
            let [own, from] = host.gpu.run(|encoder| {
                let own = host.renderer.pick(device, queue, encoder, view.id(), pixel).unwrap();
                assert!(!own.is_ready());
                [own, host.renderer.pick_from(device, queue, encoder, &target, pixel).unwrap()]
            });
            let id = |unit: UnitId| unit.index() as u32 + 1;
            assert!(own.is_ready() && own.unit(&crowd) == from.unit(&crowd));
            assert_eq!(own.unit(&crowd).map_or(0, id), ids.at(pixel.map(|place| place as usize)));
            if let Some(unit) = own.unit(&crowd) {
                let middle = project(&view, crowd.transform(unit).unwrap().position + Vec3::Y).xy();
                assert!(middle.distance(Vec2::from(pixel.map(|place| place as f32))) < 20.0);
                picks.push(own);
            }
        }
        assert!((10..40).contains(&picks.len()));
        picks
    });
    let outside =
        host.gpu.run(|encoder| host.renderer.pick(device, queue, encoder, view.id(), SIZE));
    assert!(matches!(outside, Err(RenderError::InvalidPick(_))));

    let model = crowd.model_of(units[0]).unwrap();
    for unit in units {
        crowd.despawn(unit).unwrap();
        crowd.spawn(model, Transform::IDENTITY).unwrap();
    }
    assert!(picks.iter().flatten().all(|pick| pick.unit(&crowd).is_none()));
}

#[test]
fn debug_views_show_what_they_say() {
    let (mut crowd, unit) = alone(post().data().clone());
    crowd.spawn(crowd.model_of(unit).unwrap(), Transform::from_xyz(2.5, 0.0, 0.0)).unwrap();
    let view = Camera::new([0.0, 1.0, 9.0], Vec3::Y, SIZE).orthographic(6.0).fixed_level(0);
    let mut host = Host::new(Gpu::full(), SIZE);
    let mut shown = |show, view: View, x: f32| {
        host.renderer.set_show(show);
        host.on_both_paths(|host| host.render(&crowd, &[view]).at(pixel_of(&view, [x, 0.99, 0.0])))
    };
    assert_eq!(shown(Show::Level, view, 0.0), [[255, 0, 0, 255]; 2]);
    assert!(shown(Show::Level, view.fixed_level(2), 0.0).iter().all(|pixel| pixel[1] == 255));
    assert_eq!(
        shown(Show::Raster, view, 0.0).map(|pixel| [pixel[0], pixel[2]]),
        [[255, 0], [0, 255]]
    );
    assert_ne!(shown(Show::UnitId, view, 0.0), shown(Show::UnitId, view, 2.5));

    host.renderer.set_show(Show::Bounds);
    let picture = host.render(&crowd, &[view]);
    let green = Vec::from_iter(
        (0..160 * 120)
            .filter(|&index| picture.pixels[index] == [0, 255, 0, 255])
            .map(|index| index / 160),
    );
    // The rest pose's sphere has a radius of 21 pixels.
    assert!(green[0].abs_diff(39) <= 1 && green[green.len() - 1].abs_diff(81) <= 1);

    host.renderer.set_show(Show::Normals);
    let normal = host.render(&alone(card_data(Facing::Front)).0, &[view]).at([80, 60]);
    assert!(std::iter::zip(normal, [128, 128, 255, 255]).all(|(a, b)| a.abs_diff(b) <= 1));
}

#[test]
fn a_frozen_camera_culls_while_another_looks() {
    let (crowd, _) = strewn(&[post()], 500, 60.0);
    let narrow = Camera::new([0.0, 5.0, 0.0], [0.0, 0.0, -20.0], SIZE).perspective();
    let above = Camera::new([0.0, 90.0, 0.0], Vec3::ZERO, SIZE).perspective();
    let mut host = Host::new(Gpu::full(), SIZE);
    host.prepare(&crowd, &[narrow]);
    let seen = host.renderer.stats().units;
    let picture = host.render(&crowd, &[above.cull_as(&narrow)]);
    assert_eq!(host.renderer.stats().units, seen);
    let first_below_middle = picture.pixels[62 * 160..].iter().position(|pixel| pixel[3] > 0);
    assert!(picture.drawn() > 20 && first_below_middle.is_none());
}

#[test]
fn a_new_size_format_or_device_takes_up_the_same_crowd() {
    let mut crowd = army(100, 20.0);
    let view = |size| Camera::new([0.0, 8.0, 16.0], Vec3::ZERO, size).perspective();
    let mut host = Host::new(Gpu::full(), SIZE);
    host.renderer.set_raster(throng::Raster::Compute);
    host.render(&crowd, &[view(SIZE)]);
    crowd.advance(0.1).unwrap();

    let (size, format) = ([97, 201], wgpu::TextureFormat::Rgba8Unorm);
    let options = RendererOptions::new(format, DEPTH_FORMAT).depth_mode(host.depth_mode);
    assert!(host.renderer.set_options(options.sample_count(3)).is_err());
    host.renderer.set_options(options).unwrap();
    [host.color, host.depth] =
        [format, DEPTH_FORMAT].map(|format| host.gpu.target(size, format, 1));
    let resized = host.render(&crowd, &[view(size)]);

    host.gpu.device.destroy();
    let Gpu { device, queue } = &host.gpu;
    let mut encoder = device.create_command_encoder(&Default::default());
    crowd.advance(0.0).unwrap();
    host.renderer.prepare(device, queue, &mut encoder, &crowd, &[view(size)]).unwrap();
    assert!(
        Host::new(Gpu::baseline(), size).render(&crowd, &[view(size)]).differing(&resized, 8)
            < 0.03
    );
}

#[test]
fn passes_that_cannot_be_drawn_are_refused() {
    let (mut host, view) =
        (Host::new(Gpu::baseline(), SIZE), Camera::new(Vec3::Z, Vec3::ZERO, SIZE).perspective());
    host.prepare(&Crowd::new(), &[view]);
    host.pass(&[], Some(0.0), |pass| {
        for kind in [
            Pass::motion(MOTION),
            Pass::normals(Pass::UNIT_ID_FORMAT),
            Pass::unit_ids().sample_count(4),
            Pass::depth().depth_format(MOTION),
        ] {
            assert!(matches!(
                host.renderer.draw_pass(pass, view.id(), kind),
                Err(RenderError::UnsupportedTarget(_))
            ));
        }
    });
}
