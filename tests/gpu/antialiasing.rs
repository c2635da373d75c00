//! MSAA and supersampling on the compute rasteriser.

use throng::glam::Vec3;
use throng::{Crowd, DepthMode, Pass, Raster, RenderError, Transform, View, wgpu};
use throng_asset::data::Facing;

use crate::cameras::Camera;
use crate::models::{alone, army, card_data};
use crate::picture::Picture;
use crate::support::{COLOR_FORMAT, Gpu, Host};

const SIZE: [u32; 2] = [160, 120];

fn multisampled(depth_mode: DepthMode) -> Host {
    Host::with(Gpu::baseline(), SIZE, COLOR_FORMAT, depth_mode, 4)
}

fn partial_pixels(picture: &Picture) -> usize {
    picture.pixels.iter().filter(|pixel| (1..255).contains(&pixel[3])).count()
}

/// A wall of cards, 40 by 40, and a camera that looks straight at it.
fn wall() -> (Crowd, Camera) {
    let (mut crowd, unit) = alone(card_data(Facing::Front));
    let model = crowd.model_of(unit).unwrap();
    for index in 0..40 * 40 {
        let place = Transform::from_xyz((index % 40 - 20) as f32, (index / 40 - 20) as f32, 0.0);
        crowd.spawn(model, place).unwrap();
    }
    (crowd, Camera::new([0.3, 0.1, 9.0], [0.3, 0.1, 0.0], SIZE))
}

#[test]
fn under_msaa_both_rasterisers_cover_the_same_samples() {
    let crowd = army(800, 50.0);
    // Mesa's software driver shades slivers of an atlas a little differently, so those get more steps.
    for (depth_mode, level, steps) in [(DepthMode::Standard, 0, 8), (DepthMode::Reversed, 3, 16)] {
        let camera = Camera { depth_mode, ..Camera::new([0.0, 6.0, 32.0], Vec3::ZERO, SIZE) };
        let [hardware, compute] = multisampled(depth_mode)
            .on_both_paths(|host| host.render(&crowd, &[camera.perspective().fixed_level(level)]));
        assert!(partial_pixels(&compute) > 500);
        let pairs = std::iter::zip(&hardware.pixels, &compute.pixels);
        assert!(pairs.filter(|(a, b)| a[3] != b[3]).count() < hardware.drawn() / 200);
        let differing = hardware.differing(&compute, steps);
        assert!(differing < 0.03, "{differing}");
    }
}

#[test]
fn under_msaa_the_two_rasterisers_meet_without_a_seam() {
    let (mut crowd, camera) = wall();
    let second = crowd.add_model(throng::Model::from_data(card_data(Facing::Front)).unwrap());
    let hole: Vec<_> = crowd.units().step_by(3).collect();
    for unit in hole {
        crowd.spawn(second, crowd.transform(unit).unwrap()).unwrap();
        crowd.despawn(unit).unwrap();
    }
    let (mut host, view) = (multisampled(DepthMode::Reversed), camera.orthographic(19.7));
    host.renderer.set_raster(Raster::Compute);
    let mut was_shared = false;
    for jobs in [8, 16, 32] {
        host.renderer.limit_compute_jobs(jobs);
        assert!(host.render(&crowd, &[view]).pixels.iter().all(|pixel| pixel[3] == 255));
        let stats = host.renderer.stats().views.remove(0);
        was_shared |= stats.compute_units > 100 && stats.compute_overflow > 100;
    }
    assert!(was_shared);
}

/// The mean distance of a picture's coverage from that of one drawn eight times as large.
fn coverage_error(picture: &Picture, large: &Picture) -> f32 {
    let error = |(index, pixel): (usize, &[u8; 4])| {
        let [x, y] = [index % picture.width, index / picture.width];
        let covered = (0..64).filter(|i| large.at([8 * x + i % 8, 8 * y + i / 8])[3] > 0).count();
        (covered as f32 / 64.0 - f32::from(pixel[3]) / 255.0).abs()
    };
    picture.pixels.iter().enumerate().map(error).sum::<f32>() / picture.drawn() as f32
}

#[test]
fn more_samples_bring_coverage_nearer_to_the_truth() {
    let (crowd, size) = (army(300, 60.0), [80, 60]);
    let view = |size| Camera::new([0.0, 30.0, 60.0], Vec3::ZERO, size).perspective().fixed_level(0);
    let large_size = size.map(|side| 8 * side);
    let large = Host::new(Gpu::full(), large_size).render(&crowd, &[view(large_size)]);
    let mut host = Host::new(Gpu::full(), size);
    host.renderer.set_raster(Raster::Auto);
    let [one, four, sixteen] = [1, 4, 16].map(|samples| {
        coverage_error(&host.render(&crowd, &[view(size).supersample(samples)]), &large)
    });
    assert!(four < 0.4 * one && sixteen < 0.5 * four, "{one}, {four}, {sixteen}");
}

#[test]
fn supersampling_leaves_no_crack_and_keeps_a_surfaces_colour() {
    let (crowd, camera) = wall();
    let view = camera.orthographic(19.7);
    let plain = Host::new(Gpu::full(), SIZE).render(&crowd, &[view]);
    for mut host in [Host::new(Gpu::baseline(), SIZE), multisampled(DepthMode::Reversed)] {
        host.renderer.set_raster(Raster::Compute);
        for samples in [4, 16] {
            assert_eq!(host.render(&crowd, &[view.supersample(samples)]).differing(&plain, 2), 0.0);
        }
    }
}

#[test]
fn a_supersampled_unit_smaller_than_a_pixel_has_depth_and_an_id() {
    let (mut crowd, unit) = alone(card_data(Facing::Front));
    // It covers a quarter of one pixel, and misses its middle.
    crowd.set_transform(unit, Transform::from_xyz(0.2, 0.02, 0.0).with_scale(0.22)).unwrap();
    let view: View = Camera::new([0.0, 0.0, 9.0], Vec3::ZERO, SIZE).orthographic(SIZE[1] as f32);
    let mut host = Host::new(Gpu::full(), SIZE);
    host.renderer.set_raster(Raster::Compute);
    assert_eq!(host.render(&crowd, &[view]).drawn(), 0);

    let view = view.supersample(16);
    let picture = host.render(&crowd, &[view]);
    let depth = host.gpu.picture::<f32>(&host.depth);
    let ids: Picture<u32> = host.draw_pass(&view, wgpu::TextureFormat::R32Uint, Pass::unit_ids());
    assert!(partial_pixels(&picture) > 0 && partial_pixels(&picture) == picture.drawn());
    for (index, pixel) in picture.pixels.iter().enumerate() {
        assert_eq!([depth.pixels[index] > 0.0, ids.pixels[index] > 0], [pixel[3] > 0; 2]);
    }
}

#[test]
fn another_number_of_samples_is_refused() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let views = [Camera::new([0.0, 0.0, 9.0], Vec3::ZERO, SIZE).perspective().supersample(8)];
    let Gpu { device, queue } = &host.gpu;
    let refusal = host
        .gpu
        .run(|encoder| host.renderer.prepare(device, queue, encoder, &Crowd::new(), &views));
    assert!(matches!(refusal, Err(RenderError::InvalidView { .. })), "{refusal:?}");
}

#[test]
fn supersampled_rows_of_units_smaller_than_a_pixel_show_no_bands() {
    // A row comes every 1.125 pixels, so they beat against the pixels every 9.
    let (mut crowd, unit) = alone(card_data(Facing::Front));
    let model = crowd.model_of(unit).unwrap();
    crowd.despawn(unit).unwrap();
    let place = |at: usize| Vec3::new((at % 160) as f32 - 80.0, (at / 160) as f32 - 60.0, 0.0);
    let spawn =
        |at| Transform::from_position(place(at) * Vec3::new(1.125, 1.03, 0.0)).with_scale(0.4);
    crowd.spawn_many(model, (0..160 * 120).map(spawn)).unwrap();
    let view = Camera::new([0.0, 0.0, 9.0], Vec3::ZERO, SIZE).orthographic(SIZE[1] as f32);
    let mut host = Host::new(Gpu::full(), SIZE);
    host.renderer.set_raster(Raster::Compute);
    let picture = host.render(&crowd, &[view.supersample(16)]);
    let band = |x: usize| {
        let pixels =
            picture.pixels.iter().enumerate().filter(|(at, _)| at % SIZE[0] as usize % 9 == x);
        let shares = Vec::from_iter(pixels.map(|(_, pixel)| f32::from(pixel[3]) / 255.0));
        shares.iter().sum::<f32>() / shares.len() as f32
    };
    let (bands, expected) = (Vec::from_iter((0..9).map(band)), 0.16 / 1.125 / 1.03);
    assert!(bands.iter().all(|share| (share / expected - 1.0).abs() < 0.08), "{bands:?}");
}
