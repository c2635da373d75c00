//! Units under lights and an environment, by either rasteriser.

use half::f16;
use throng::glam::{Mat4, Vec3, Vec4};
use throng::{DepthMode, Environment, Light, MaterialDescriptor, View, wgpu};
use throng_asset::data::Facing;

use super::{SIZE, assert_within, dark};
use crate::cameras::{Camera, pixel_of};
use crate::models::{alone, card_data};
use crate::support::{Gpu, Host};

fn hdr_host(samples: u32) -> Host {
    Host::with(
        Gpu::baseline(),
        SIZE,
        wgpu::TextureFormat::Rgba16Float,
        DepthMode::Reversed,
        samples,
    )
}

/// In the middle of a card, by hardware and by compute.
fn light_on(host: &mut Host, crowd: &throng::Crowd, view: View) -> [Vec3; 2] {
    host.on_both_paths(|host| middle_of(host, crowd, view))
}

fn middle_of(host: &mut Host, crowd: &throng::Crowd, view: View) -> Vec3 {
    host.prepare(crowd, &[view]);
    host.draw(&[view], 0.0);
    let pixel = host.gpu.picture::<[f16; 4]>(&host.color).at(pixel_of(&view, Vec3::Y));
    Vec4::from(pixel.map(f16::to_f32)).truncate()
}

#[test]
fn a_light_looks_like_a_sun_from_there_in_every_kind_of_view() {
    let mut card = card_data(Facing::Front);
    (card.meta.materials[0].roughness, card.meta.materials[0].metallic) = (0.6, 0.5);
    let (crowd, _) = alone(card);
    let camera = Camera::new([-1.0, 1.0, 4.0], Vec3::Y, SIZE);
    let plain = camera.perspective();
    let mirror = Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    let mirrored =
        View::new(plain.id(), mirror * plain.view_from_world(), plain.clip_from_view(), SIZE);
    let (offset, color) = (Vec3::new(12.0, 0.0, 16.0), Vec3::new(2.0, 1.0, 0.5));
    for (samples, views) in [(1, &[plain, camera.orthographic(2.0), mirrored][..]), (4, &[plain])] {
        let mut host = hdr_host(samples);
        let light = Light::point(color * offset.length_squared(), 1000.0).at(Vec3::Y + offset);
        host.renderer.add_light(light).unwrap();
        for &view in views {
            let [sunlit, lit] =
                [dark().sun_color(color).sun_direction(offset).light_scale(0.0), dark()].map(
                    |lighting| {
                        host.renderer.set_lighting(lighting).unwrap();
                        light_on(&mut host, &crowd, view)
                    },
                );
            assert!(sunlit[0].x > 0.5);
            lit.into_iter().for_each(|found| assert_within(found, sunlit[0], 0.01));
        }
        if samples == 1 {
            let [_, single] = light_on(&mut host, &crowd, plain);
            assert_within(middle_of(&mut host, &crowd, plain.supersample(4)), single, 0.01);
        }
    }
}

#[test]
fn metal_mirrors_the_environment_with_a_material_too_and_nothing_compiles_after_a_warm_up() {
    let mut card = card_data(Facing::Front);
    (card.meta.materials[0].roughness, card.meta.materials[0].metallic) = (0.0, 1.0);
    let ((crowd, _), mut host) = (alone(card), hdr_host(1));
    // Red towards -X, and blue towards +X.
    let halves = [[188, 0, 0, 255], [0, 0, 255, 0]].map(|pixel| [pixel; 8]);
    let sides =
        Environment::from_equirectangular_srgba([16, 1], halves.as_flattened().as_flattened());
    host.renderer.set_lighting(dark()).unwrap();
    host.renderer.set_environment(Some(&sides.unwrap()));
    let from = |x: f32| Camera::new([x, 1.0, 4.0], Vec3::Y, SIZE).perspective();
    let wgsl = "fn throng_shade(s: ThrongSurface) -> vec4f { return vec4(throng_light(s), 1.0); }";
    let material = host.renderer.create_material(MaterialDescriptor::new("own", wgsl)).unwrap();
    for material in [None, Some(&material)] {
        host.renderer.set_default_material(material).unwrap();
        for (x, expected) in [(3.0, Vec3::X * 0.503), (-3.0, Vec3::Z)] {
            light_on(&mut host, &crowd, from(x))
                .into_iter()
                .for_each(|it| assert_within(it, expected, 0.01));
        }
    }

    host.renderer.set_default_material(None).unwrap();
    drop(material);
    host.prepare(&crowd, &[from(0.0)]);
    host.renderer.warm_up(&crowd, &[from(0.0)], &[]).unwrap();
    host.prepare(&crowd, &[from(0.0)]);
    let compiled = host.renderer.stats().compiled_pipelines;
    host.renderer.set_environment(None);
    assert_eq!(light_on(&mut host, &crowd, from(0.0)), [Vec3::ZERO; 2]);
    host.renderer.add_light(Light::point(Vec3::ONE, 5.0).at(Vec3::Y + Vec3::Z)).unwrap();
    assert!(light_on(&mut host, &crowd, from(0.0)).iter().all(|light| light.x > 1.0));
    host.prepare(&crowd, &[from(0.0)]);
    assert_eq!(host.renderer.stats().compiled_pipelines, compiled);
}
