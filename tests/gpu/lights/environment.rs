//! What an environment gives a host's own shader.

use throng::glam::{Quat, Vec3};
use throng::wgpu::{self, util::DeviceExt};
use throng::{Environment, Light, Lighting};

use super::{Probe, assert_within, dark};
use crate::support::{Gpu, noise};

/// A point's position is its direction, and its normal's X is the roughness.
const REFLECTED: &str = "throng_environment(point[0], point[1].x)";
const AXES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

fn directions() -> impl Iterator<Item = Vec3> {
    let any = |index| Vec3::from([0, 1, 2].map(|axis| noise(index, axis) - 0.5)).normalize();
    (0..200).map(any).chain(AXES)
}

fn panorama([width, height]: [u32; 2], light: impl Fn(Vec3) -> Vec3) -> Environment {
    let pixel = |index: u32| {
        let turn = ((index % width) as f32 + 0.5) / width as f32 - 0.5;
        let fall = ((index / width) as f32 + 0.5) / height as f32;
        let [(x, ahead), (out, y)] =
            [2.0 * turn, fall].map(|it| (it * std::f32::consts::PI).sin_cos());
        light(Vec3::new(x * out, y, -ahead * out)).to_array()
    };
    let rgb = Vec::from_iter((0..width * height).flat_map(pixel));
    Environment::from_equirectangular([width, height], &rgb).unwrap()
}

fn layers(gpu: &Gpu, format: wgpu::TextureFormat, texels: &[[f32; 4]]) -> wgpu::Texture {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 1, height: 1, depth_or_array_layers: texels.len() as u32 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let bytes = bytemuck::cast_slice(texels);
    gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), bytes)
}

#[test]
fn a_panorama_is_mirrored_blurred_turned_and_scaled_by_each_view() {
    let mut probe = Probe::new(REFLECTED);
    probe.host.renderer.set_environment(Some(&panorama([128, 64], |way| 4.0 + 3.0 * way)));
    probe.drop_a_frame();
    let check = |probe: &mut Probe, roughness: f32, expected: &dyn Fn(Vec3) -> Vec3| {
        let points =
            Vec::from_iter(directions().map(|way| [way * 3.0, Vec3::new(roughness, 1.0, 0.0)]));
        for (found, way) in std::iter::zip(probe.at(&points), directions()) {
            assert_within(found, expected(way), 0.01);
        }
    };
    check(&mut probe, 0.0, &|way| 4.0 + 3.0 * way);
    // A cosine keeps two thirds of a slope.
    check(&mut probe, 1.0, &|way| 4.0 + 2.0 * way);
    // GGX keeps the mean cosine of its lobe.
    for roughness in [0.25_f32, 0.5, 0.75] {
        let weight =
            |cosine: f32| cosine / (1.0 + (0.5 + 0.5 * cosine) * (roughness.powi(4) - 1.0)).powi(2);
        let cosines = (0..20_000).map(|step| (step as f32 + 0.5) / 20_000.0);
        let kept = cosines.clone().map(|it| it * weight(it)).sum::<f32>()
            / cosines.map(weight).sum::<f32>();
        check(&mut probe, roughness, &|way| 4.0 + 3.0 * kept * way);
    }

    // These take a larger texture.
    (0..2000).for_each(|_| _ = probe.host.renderer.add_light(Light::point(Vec3::ZERO, 1.0)));
    let turn = Quat::from_rotation_y(1.0) * Quat::from_rotation_x(0.5);
    let own = dark().environment_rotation(turn).environment_scale(0.01);
    probe.host.renderer.set_view_lighting(probe.view.id(), own).unwrap();
    check(&mut probe, 0.0, &|way| 0.04 + 0.03 * (turn.inverse() * way));
    let sky = Lighting::default().use_environment(false);
    probe.host.renderer.set_view_lighting(probe.view.id(), sky).unwrap();
    check(&mut probe, 0.0, &|_| Vec3::splat(0.25));
    probe.host.renderer.set_view_lighting(probe.view.id(), None).unwrap();
    probe.host.renderer.set_environment(None);
    check(&mut probe, 1.0, &|_| Vec3::splat(0.25));
}

#[test]
fn a_small_bright_sun_and_a_cube_map_give_their_ambient_light() {
    let mut probe = Probe::new("throng_ambient(point[1])");
    let (to_sun, radius) = (Vec3::new(0.5, 0.6, -0.3).normalize(), 0.03_f32);
    let sunny =
        panorama([1024, 512], |way| Vec3::splat(f32::from(way.distance(to_sun) < radius) * 1e5));
    probe.host.renderer.set_environment(Some(&sunny));
    let facing_sun = 1e5 * radius * radius;
    let points = Vec::from_iter(directions().map(|way| [Vec3::ZERO, way]));
    for (found, way) in std::iter::zip(probe.at(&points), directions()) {
        assert!((found.x / facing_sun - way.dot(to_sun).max(0.0)).abs() < 0.04, "{found} at {way}");
    }

    let mut faces = [[0.0; 4]; 6];
    (faces[0][0], faces[3][1], faces[5][2]) = (10.0, 10.0, 10.0);
    faces[2] = [f32::NAN, -1.0, f32::NEG_INFINITY, 0.0];
    let cube = layers(&probe.host.gpu, wgpu::TextureFormat::Rgba32Float, &faces);
    probe.host.renderer.set_environment(Some(&Environment::from_cube_map(&cube).unwrap()));
    // The form factors of a cube's faces, from its middle.
    let (ahead, beside) = (5.541, 1.115);
    assert_within(probe.one(Vec3::ZERO, Vec3::X), Vec3::new(ahead, beside, beside), 0.01);
    assert_within(probe.one(Vec3::ZERO, Vec3::NEG_Y), Vec3::new(beside, ahead, beside), 0.01);
    assert_within(probe.one(Vec3::ZERO, Vec3::Z), Vec3::new(beside, beside, 0.0), 0.03);
}

#[test]
fn bad_environments_are_refused_in_words() {
    let gpu = Gpu::baseline();
    let cube = |format, faces: usize| {
        Environment::from_cube_map(&layers(&gpu, format, &vec![[0.0; 4]; faces]))
    };
    for (refusal, words) in [
        (cube(wgpu::TextureFormat::Rgba32Float, 5), "six square layers"),
        (cube(wgpu::TextureFormat::Rgba32Uint, 6), "does not hold colours"),
        (Environment::from_equirectangular([0, 4], &[]), "no pixels"),
        (Environment::from_equirectangular([2, 1], &[0.0; 8]), "6 numbers, not 8"),
        (Environment::from_equirectangular([1, 2], &[0.0, 0.0, 0.0, 0.0, f32::NAN, 0.0]), "0, 1"),
        (Environment::from_equirectangular_srgba([u32::MAX; 2], &[0; 4]), "not 4"),
    ] {
        assert!(refusal.unwrap_err().to_string().contains(words), "{words}");
    }
}
