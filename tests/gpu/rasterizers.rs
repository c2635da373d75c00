//! The compute rasteriser against the hardware's.

use throng::glam::Vec3;
use throng::{DepthMode, Model, Raster, Transform, wgpu};
use throng_asset::data::Facing;

use crate::cameras::{Camera, pixel_of, project};
use crate::models::{add_texture, alone, army, card_data, post, strewn};
use crate::support::{COLOR_FORMAT, Gpu, Host};

const SIZE: [u32; 2] = [256, 192];
/// A difference of more than this many steps of 255 is visible.
const VISIBLE: u8 = 8;

#[test]
fn an_army_looks_the_same_from_near_to_far_under_both_depth_conventions() {
    let crowd = army(1500, 90.0);
    for depth_mode in [DepthMode::Standard, DepthMode::Reversed] {
        let mut host = Host::with(Gpu::full(), SIZE, COLOR_FORMAT, depth_mode, 1);
        let camera = Camera { depth_mode, ..Camera::new([0.0, 2.0, 30.0], Vec3::ZERO, SIZE) };
        let high = Camera { eye: Vec3::new(20.0, 50.0, 50.0), ..camera };
        for view in
            [camera.perspective(), high.perspective().fixed_level(0), high.orthographic(30.0)]
        {
            let [(hardware, near), (compute, depth)] = host.on_both_paths(|host| {
                (host.render(&crowd, &[view]), host.gpu.picture::<f32>(&host.depth))
            });
            assert!(hardware.drawn() > 3000);
            let differing = hardware.differing(&compute, VISIBLE);
            assert!(differing < 0.03, "{depth_mode:?}: {differing}");
            let pairs = std::iter::zip(near.pixels, depth.pixels);
            assert!(pairs.filter(|(a, b)| (a - b).abs() > 1e-4).count() < hardware.drawn() / 100);
        }
    }
}

#[test]
fn units_smaller_than_a_pixel_cover_the_same_pixels() {
    let (crowd, mut host) = (army(12_000, 1500.0), Host::new(Gpu::full(), SIZE));
    let camera = Camera::new([0.0, 700.0, 1100.0], Vec3::ZERO, SIZE);
    let above = Camera { eye: 50.0 * Vec3::Y, ..camera };
    for view in [camera.perspective(), above.orthographic(800.0)] {
        let [hardware, compute] = host.on_both_paths(|host| host.render(&crowd, &[view]));
        assert!((60..2000).contains(&hardware.drawn()), "{}", hardware.drawn());
        assert!(hardware.drawn().abs_diff(compute.drawn()) <= hardware.drawn() / 100);
    }
}

#[test]
fn masks_back_faces_and_mip_levels_agree() {
    let cards = Facing::ALL.map(|facing| {
        let mut data = card_data(facing);
        // Each mip level has a colour of its own.
        data.meta.materials[0].base_color_texture = add_texture(&mut data, true, |mip, u, v| {
            [40 * mip as u8, (255.0 * u) as u8, 200, if (u < 0.5) == (v < 0.5) { 255 } else { 0 }]
        });
        Model::from_data(data).unwrap()
    });
    let (crowd, _) = strewn(&cards, 600, 40.0);
    let mut host = Host::new(Gpu::full(), SIZE);
    let view = Camera::new([0.0, 3.0, 22.0], Vec3::ZERO, SIZE).perspective();
    let [hardware, compute] = host.on_both_paths(|host| host.render(&crowd, &[view]));
    let differing = hardware.differing(&compute, VISIBLE);
    assert!(hardware.drawn() > 5000 && differing < 0.03, "{differing}");

    let view = Camera::new([0.0, 1.0, -5.0], Vec3::Y, SIZE).orthographic(6.0);
    for (card, shows) in cards.iter().zip([[false; 2], [true; 2], [true, false]]) {
        let (mut crowd, unit) = alone(card.data().clone());
        let model = crowd.model_of(unit).unwrap();
        crowd.spawn(model, Transform::from_xyz(2.0, 0.0, 0.0).with_yaw(3.0)).unwrap();
        for picture in host.on_both_paths(|host| host.render(&crowd, &[view])) {
            let is_drawn = |x| picture.at(pixel_of(&view, [x, 1.25, 0.0]))[3] > 0;
            assert_eq!([-0.25, 0.25].map(is_drawn), shows);
        }
    }
}

#[test]
fn tiles_leave_no_crack_at_any_size() {
    let (mut crowd, unit) = alone(card_data(Facing::Front));
    let model = crowd.model_of(unit).unwrap();
    for index in 0..40 * 40 {
        let place = Transform::from_xyz((index % 40 - 20) as f32, (index / 40 - 20) as f32, 0.0);
        crowd.spawn(model, place).unwrap();
    }
    let mut host = Host::new(Gpu::full(), SIZE);
    // Some of these put every edge exactly on the pixels' middles.
    for (eye, height) in [(0.0, 24.0), (1.0 / 16.0, 24.0), (0.3, 19.7), (0.0, 3.0), (0.4, 1.1)] {
        let camera = Camera::new([eye, eye, 9.0], [eye, eye, 0.0], SIZE);
        let pictures =
            host.on_both_paths(|host| host.render(&crowd, &[camera.orthographic(height)]));
        assert!(pictures.iter().all(|picture| picture.drawn() == picture.pixels.len()));
    }
}

#[test]
fn each_view_lands_in_its_own_viewport() {
    let crowd = army(200, 30.0);
    let mut host = Host::new(Gpu::full(), SIZE);
    let views = [
        Camera::new([0.0, 9.0, 25.0], Vec3::ZERO, [101, 192]).perspective(),
        Camera { id: 1, ..Camera::new([25.0, 5.0, 0.0], Vec3::ZERO, [155, 150]) }.perspective(),
    ];
    let together = host.on_both_paths(|host| host.render(&crowd, &views));
    let second = host.on_both_paths(|host| host.render(&crowd, &views[1..]));
    assert!(together[0].differing(&together[1], VISIBLE) < 0.03);
    for (together, second) in together.iter().zip(second) {
        assert!(together.columns(101..256).differing(&second.columns(0..155), 1) < 0.005);
    }
}

#[test]
fn the_hosts_depth_hides_what_is_behind_it() {
    let (crowd, _) = strewn(&[post()], 400, 30.0);
    for depth_mode in [DepthMode::Standard, DepthMode::Reversed] {
        let mut host = Host::with(Gpu::full(), SIZE, COLOR_FORMAT, depth_mode, 1);
        let camera = Camera { depth_mode, ..Camera::new([0.0, 12.0, 25.0], Vec3::ZERO, SIZE) };
        let view = camera.perspective();
        let wall = project(&view, Vec3::ZERO).z;
        host.on_both_paths(|host| {
            let open = host.render(&crowd, &[view]);
            let depth = host.gpu.picture::<f32>(&host.depth);
            host.draw(&[view], wall);
            let walled: crate::picture::Picture = host.gpu.picture(&host.color);
            assert!(walled.drawn() > 1000 && open.drawn() > walled.drawn() + 1000);
            for (index, depth) in depth.pixels.into_iter().enumerate() {
                let in_front =
                    depth == wall || (depth < wall) == (depth_mode == DepthMode::Standard);
                assert_eq!(
                    walled.pixels[index],
                    if in_front { open.pixels[index] } else { [0; 4] }
                );
            }
        });
    }
}

#[test]
fn what_overflows_or_crosses_the_near_plane_goes_to_the_hardware() {
    let crowd = army(400, 30.0);
    let mut host = Host::new(Gpu::full(), SIZE);
    let view = Camera::new([0.0, 1.2, 0.0], [0.0, 1.0, -9.0], SIZE).perspective();
    let [hardware, _] = host.on_both_paths(|host| host.render(&crowd, &[view]));
    let whole = host.renderer.stats().views.remove(0);
    assert!(whole.compute_units < whole.units.visible && whole.compute_overflow == 0);
    host.renderer.limit_compute_jobs(20);
    assert!(hardware.differing(&host.render(&crowd, &[view]), VISIBLE) < 0.03);
    let cut = host.renderer.stats().views.remove(0);
    assert!(cut.compute_overflow > 0);
    assert_eq!(cut.compute_units + cut.compute_overflow, whole.compute_units);
}

#[test]
fn calibration_ends_and_never_shows() {
    let crowd = army(500, 60.0);
    let mut host = Host::new(Gpu::full(), SIZE);
    let view = Camera::new([0.0, 30.0, 60.0], Vec3::ZERO, SIZE).perspective();
    let hardware = host.render(&crowd, &[view]);
    host.renderer.set_raster(Raster::Auto);
    let frames = (0..100).take_while(|_| {
        assert!(hardware.differing(&host.render(&crowd, &[view]), VISIBLE) < 0.03);
        host.renderer.is_calibrating()
    });
    assert!((10..100).contains(&frames.count()));
}

#[test]
fn webgpus_defaults_give_the_picture_that_64_bit_atomics_give() {
    let crowd = army(1500, 60.0);
    assert!(Gpu::full().device.features().contains(wgpu::Features::SHADER_INT64_ATOMIC_MIN_MAX));
    for (depth_mode, samples) in [(DepthMode::Standard, 1), (DepthMode::Reversed, 4)] {
        let camera = Camera { depth_mode, ..Camera::new([0.0, 3.0, 34.0], Vec3::ZERO, SIZE) };
        let [one_pass, two_passes] = [Gpu::uncompressed(), Gpu::baseline()].map(|gpu| {
            let mut host = Host::with(gpu, SIZE, COLOR_FORMAT, depth_mode, samples);
            host.renderer.set_raster(Raster::Compute);
            let picture = host.render(&crowd, &[camera.perspective()]);
            assert!(host.renderer.stats().views[0].compute_units > 500);
            picture
        });
        assert!(one_pass.drawn() > 3000 && one_pass == two_passes);
    }
}

#[test]
fn a_view_too_large_for_the_device_is_drawn_in_bands_with_no_seam() {
    let crowd = army(500, 32.0);
    let view = Camera::new([0.0, 9.0, 24.0], Vec3::ZERO, SIZE).perspective().supersample(16);
    let [whole, banded] = [Gpu::baseline(), Gpu::cramped()].map(|gpu| {
        let mut host = Host::new(gpu, SIZE);
        host.renderer.set_raster(Raster::Compute);
        let picture = host.render(&crowd, &[view]);
        assert_eq!(host.renderer.stats().pose_overflow, 0);
        (picture, host.renderer.stats().memory.target_bytes)
    });
    assert_eq!(whole.0.differing(&banded.0, 0), 0.0);
    assert!(whole.0.drawn() > 10_000, "{}", whole.0.drawn());
    assert!(banded.1 < whole.1 / 2);
}

#[test]
fn without_timestamps_a_rule_takes_dense_crowds_and_leaves_sparse_ones() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let is_gpu = host.gpu.device.adapter_info().device_type != wgpu::DeviceType::Cpu;
    let view = Camera::new([0.0, 40.0, 60.0], Vec3::ZERO, SIZE).perspective().fixed_level(0);
    for (raster, count, computes) in [
        (Raster::Rule, 1, false),
        (Raster::Rule, 500, true),
        (Raster::Auto, 1, false),
        (Raster::Auto, 500, is_gpu),
    ] {
        host.renderer.set_raster(raster);
        host.render(&army(count, 40.0), &[view]);
        assert_eq!(host.renderer.stats().views[0].compute_units > 0, computes);
        assert!(!host.renderer.is_calibrating());
    }
}
