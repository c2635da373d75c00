//! The built-in look, by its values.

use half::f16;
use throng::glam::{Affine3A, Vec3, Vec4};
use throng::{DepthMode, Fog, Lighting, RenderError, Shadows, ToneMapping, Transform, View, wgpu};
use throng_asset::data::{AlphaMode, BoneMatrix, Facing, ModelData, srgb8_from_linear};

use crate::cameras::Camera;
use crate::models::{add_texture, alone, card_data};
use crate::picture::Picture;
use crate::support::{COLOR_FORMAT, Gpu, Host};

const SIZE: [u32; 2] = [64, 64];
const HDR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
const MIDDLE: [usize; 2] = [32, 32];

fn head_on() -> View {
    Camera::new([0.0, 1.0, 10.0], Vec3::Y, SIZE).orthographic(2.0)
}

fn only_ambient(light: f32) -> Lighting {
    Lighting::default().sun_color(Vec3::ZERO).ambient_color(Vec3::splat(light))
}

/// The linear light in the middle of a card, which must be the same on both paths.
fn light_of(host: &mut Host, card: ModelData, lighting: Lighting) -> Vec3 {
    let (crowd, _) = alone(card);
    host.renderer.set_lighting(lighting).unwrap();
    let [hardware, compute] = host.on_both_paths(|host| {
        host.prepare(&crowd, &[head_on()]);
        host.draw(&[head_on()], 0.0);
        Vec4::from(host.gpu.picture::<[f16; 4]>(&host.color).at(MIDDLE).map(f16::to_f32)).truncate()
    });
    assert!(hardware.abs_diff_eq(compute, 0.01 * hardware.max_element()), "{hardware} {compute}");
    hardware
}

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, tolerance), "{found}, not {expected}");
}

fn card(change: impl FnOnce(&mut ModelData)) -> ModelData {
    let mut data = card_data(Facing::Front);
    data.vertices.iter_mut().for_each(|vertex| vertex.color = [255, 188, 0, 255]);
    change(&mut data);
    data
}

/// The card's own colour.
const ORANGE: Vec3 = Vec3::new(1.0, 0.503, 0.0);

#[test]
fn sun_sky_fog_and_exposure_give_their_values_on_every_kind_of_target() {
    let mut host = Host::with(Gpu::full(), SIZE, HDR, DepthMode::Reversed, 1);
    let mut light = |lighting| light_of(&mut host, card(|_| ()), lighting);
    // A surface that is not metal reflects 4% uncoloured.
    let albedo = ORANGE * 0.96 + 0.04;
    assert_near(light(only_ambient(0.5)), albedo * 0.5, 0.003);
    assert_near(light(only_ambient(0.5).exposure(6.0)), albedo * 3.0, 0.01);
    let sky = only_ambient(0.0).sky_and_ground(Vec3::ONE, Vec3::ZERO);
    assert_near(light(sky), albedo * 0.5, 0.003);
    assert_near(light(sky.up(Vec3::Z)), albedo, 0.003);

    let sun = |to_sun: [f32; 3]| {
        only_ambient(0.0).sun_color(Vec3::splat(2.0)).sun_direction(to_sun.into())
    };
    assert_near(light(sun([0.0, 0.0, 1.0])), (ORANGE * 0.96 + 0.04 / 4.0) * 2.0, 0.005);
    assert_near(light(sun([3.0_f32.sqrt(), 0.0, 1.0])), ORANGE * 0.96 + 0.04 / 3.0, 0.005);
    assert_near(light(sun([0.0, 1.0, -0.1])), Vec3::ZERO, 0.0);

    let fog = Fog::new(Vec3::Z, 4.0).start(2.0);
    assert_near(light(only_ambient(1.0).fog(fog)), albedo * 0.25 + Vec3::Z * 0.75, 0.003);
    let soft = |ambient| only_ambient(ambient).tone_mapping(ToneMapping::Soft);
    assert_near(light(soft(0.5)), albedo * 0.5, 0.003);
    let [bright, brighter] = [2.0, 8.0].map(|ambient| light(soft(ambient)));
    assert!(0.9 < bright.x && bright.x < brighter.x && brighter.x < 1.0 && bright.y < bright.x);

    let (crowd, _) = alone(card(|_| ()));
    for format in [COLOR_FORMAT, wgpu::TextureFormat::Rgba8Unorm] {
        let mut host = Host::with(host.gpu.clone(), SIZE, format, DepthMode::Reversed, 1);
        host.renderer.set_lighting(only_ambient(0.5)).unwrap();
        for picture in host.on_both_paths(|host| host.render(&crowd, &[head_on()])) {
            let expected = (albedo * 0.5).to_array().map(srgb8_from_linear);
            assert!(std::iter::zip(picture.at(MIDDLE), expected).all(|(a, b)| a.abs_diff(b) <= 1));
        }
    }
}

#[test]
fn each_map_and_factor_does_its_part() {
    let mut host = Host::with(Gpu::full(), SIZE, HDR, DepthMode::Reversed, 1);
    let albedo = ORANGE * 0.96 + 0.04;
    let unlit = card(|data| data.meta.materials[0].unlit = true);
    assert_near(light_of(&mut host, unlit, only_ambient(0.0)), ORANGE, 0.003);

    let glowing = card(|data| {
        data.meta.materials[0].emissive_texture =
            add_texture(data, true, |_, _, _| [0, 188, 255, 255]);
        data.meta.materials[0].emissive = [3.0; 3];
    });
    assert_near(light_of(&mut host, glowing, only_ambient(0.0)), [0.0, 1.509, 3.0], 0.01);

    let occluded = card(|data| {
        data.meta.materials[0].occlusion_texture =
            add_texture(data, false, |_, _, _| [51, 0, 0, 255]);
        data.meta.materials[0].occlusion_strength = 0.5;
    });
    assert_near(light_of(&mut host, occluded, only_ambient(1.0)), albedo * 0.6, 0.005);

    // Head on, a metal reflects its colour over four times the fourth power of its roughness.
    let metal = card(|data| {
        data.meta.materials[0].metallic_roughness_texture =
            add_texture(data, false, |_, _, _| [0, 128, 255, 255]);
        data.meta.materials[0].metallic = 1.0;
    });
    let sun = only_ambient(0.0).sun_color(Vec3::ONE).sun_direction(Vec3::Z);
    assert_near(light_of(&mut host, metal.clone(), sun), ORANGE / (4.0 * 0.502_f32.powi(4)), 0.06);

    let mut far = metal;
    far.meta.levels[0].textured = false;
    far.meta.materials[0].mean.emissive = [0.0, 0.0, 0.5];
    far.meta.materials[0].mean.occlusion = 0.4;
    assert_near(light_of(&mut host, far, only_ambient(1.0)), albedo * 0.4 + Vec3::Z * 0.5, 0.005);
}

#[test]
fn normals_follow_maps_uneven_scale_mirroring_and_back_faces() {
    let mut host = Host::new(Gpu::full(), SIZE);
    let mut check = |card: ModelData, view: View, expected: Vec3| {
        let (crowd, _) = alone(card);
        for picture in host.on_both_paths(|host| host.normals(&crowd, view)) {
            assert_near(Vec4::from(picture.at(MIDDLE)).truncate(), expected.normalize(), 0.015);
        }
    };
    let posed = |mut data: ModelData, matrix: Affine3A| {
        data.matrices[1] = BoneMatrix::from_affine(&matrix);
        // The baker turns a mirrored part's triangles round.
        if matrix.matrix3.determinant() < 0.0 {
            data.indices.reverse();
        }
        data
    };
    let turn = Affine3A::from_rotation_y(std::f32::consts::FRAC_PI_4);
    let scale = |x, z| Affine3A::from_scale(Vec3::new(x, 1.0, z));
    check(posed(card(|_| ()), scale(0.9, 0.3) * turn), head_on(), Vec3::new(0.3, 0.0, 0.9));
    check(posed(card(|_| ()), scale(-1.0, 1.0) * turn), head_on(), Vec3::new(-1.0, 0.0, 1.0));

    let mut bumpy = card_data(Facing::Both);
    bumpy.meta.materials[0].normal_texture =
        add_texture(&mut bumpy, false, |_, _, _| [189, 173, 230, 255]);
    let bent = Vec3::new(0.482, 0.357, 0.804);
    check(bumpy.clone(), head_on(), bent);
    check(posed(bumpy.clone(), scale(-1.0, 1.0)), head_on(), bent * Vec3::new(-1.0, 1.0, 1.0));
    check(bumpy.clone(), Camera::new([1.0, 2.0, -3.0], Vec3::Y, SIZE).perspective(), -bent);
    bumpy.meta.materials[0].normal_scale = 0.5;
    check(bumpy, head_on(), bent * Vec3::new(0.5, 0.5, 1.0));
}

#[test]
fn a_baked_mirrored_part_is_lit_on_its_outside() {
    let bytes = include_bytes!("../../crates/throng-bake/tests/cases/mirrored-prop.glb");
    let model = throng::bake::bake_bytes("mirrored-prop.glb", bytes, &Default::default()).unwrap();
    let (crowd, unit) = alone(model.data().clone());
    let points = crowd.posed_vertices(unit, 0).unwrap();
    let middle = points.iter().sum::<Vec3>() / points.len() as f32;
    let height = 2.2 * points.iter().map(|point| point.distance(middle)).fold(0.0, f32::max);
    let mut host = Host::new(Gpu::full(), [128; 2]);
    for to_camera in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        let view = Camera::new(middle + to_camera * 20.0, middle, [128; 2])
            .orthographic(height)
            .fixed_level(0);
        for picture in host.on_both_paths(|host| host.normals(&crowd, view)) {
            let drawn = picture.pixels.iter().filter(|pixel| pixel[3] > 0.0);
            let facing = Vec::from_iter(drawn.map(|pixel| Vec3::from_slice(pixel).dot(to_camera)));
            // The tubes have six sides, so a smooth normal can lean 30 degrees past the outline.
            assert!(facing.len() > 100 && facing.iter().all(|&cosine| cosine > -0.55));
        }
    }
}

fn covered_share(picture: &Picture) -> f32 {
    // The card fills a quarter of the view.
    picture.pixels.iter().map(|pixel| f32::from(pixel[3])).sum::<f32>() / 255.0 / (32.0 * 32.0)
}

#[test]
fn opacity_is_the_share_of_pixels_or_samples_that_a_surface_covers() {
    let mut glass = card_data(Facing::Cutout);
    glass.meta.materials[0].alpha_mode = AlphaMode::Blend;
    glass.vertices.iter_mut().for_each(|vertex| vertex.color[3] = 153);
    let mut host = Host::new(Gpu::full(), SIZE);
    let mut smooth = Host::with(Gpu::baseline(), SIZE, COLOR_FORMAT, DepthMode::Reversed, 4);
    for (card, alpha) in [(card_data(Facing::Front), 1.0), (glass, 0.6)] {
        let (mut crowd, unit) = alone(card);
        for opacity in [1.0, 0.5, 0.15, 0.0] {
            crowd.set_opacity(unit, opacity).unwrap();
            let [hardware, compute] = host.on_both_paths(|host| host.render(&crowd, &[head_on()]));
            assert!(std::iter::zip(&hardware.pixels, &compute.pixels).all(|(a, b)| a[3] == b[3]));
            let smoothed = smooth.render(&crowd, &[head_on()]);
            for picture in [&hardware, &smoothed] {
                assert!(
                    (covered_share(picture) - alpha * opacity).abs() < 0.015,
                    "{alpha} {opacity}"
                );
            }
            assert!((f32::from(smoothed.at(MIDDLE)[3]) / 255.0 - alpha * opacity).abs() <= 0.25);
        }
    }

    let (mut crowd, unit) = alone(card_data(Facing::Front));
    let behind =
        crowd.spawn(crowd.model_of(unit).unwrap(), Transform::from_xyz(0.0, 0.0, -1.0)).unwrap();
    [unit, behind].into_iter().for_each(|unit| crowd.set_opacity(unit, 0.5).unwrap());
    assert!(covered_share(&host.render(&crowd, &[head_on()])) > 0.7);
}

#[test]
fn bad_lighting_is_refused_and_changes_nothing() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let good = Lighting::default();
    for bad in [
        good.sun_direction(Vec3::ZERO),
        good.ambient_color(Vec3::NEG_X),
        good.exposure(f32::NAN),
        good.fog(Fog::new(Vec3::ONE, 0.0)),
        good.light_scale(-1.0),
        good.environment_scale(f32::INFINITY),
        good.environment_rotation(throng::glam::Quat::from_array([0.0; 4])),
        good.shadows(Shadows::default().cascades(0)),
        good.shadows(Shadows::default().resolution(1 << 20)),
        good.shadows(Shadows::default().distance(f32::INFINITY)),
    ] {
        assert!(matches!(host.renderer.set_lighting(bad), Err(RenderError::InvalidLighting(_))));
        assert_eq!(host.renderer.lighting(), good);
    }
}
