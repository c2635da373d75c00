//! The baker fits levels under its own copy of the default light. This holds it to the shaders.

#[path = "../../crates/throng-bake/src/levels/shading.rs"]
mod shading;

use std::f32::consts::FRAC_PI_2;

use half::f16;
use throng::glam::{Vec3, Vec3A};
use throng::{DepthMode, Lighting, wgpu};
use throng_asset::data::{Facing, MaterialMean, ModelData, linear_from_srgb8};

use self::shading::{SUNS, Suns};
use crate::cameras::Camera;
use crate::models::{alone, card_data};
use crate::support::{Gpu, Host};

const SIZE: [u32; 2] = [32, 32];
const COLOR: [u8; 3] = [200, 150, 60];

/// A card whose normals fan out like a ball's. It is unlit if it has no finish.
fn ball(finish: Option<MaterialMean>) -> ModelData {
    let mut data = card_data(Facing::Front);
    for vertex in &mut data.vertices {
        vertex.color[..3].copy_from_slice(&COLOR);
        vertex.set_normal(vertex.bind_position().with_z(0.2));
    }
    data.meta.levels[0].textured = false;
    let material = &mut data.meta.materials[0];
    (material.unlit, material.mean) = (finish.is_none(), finish.unwrap_or_default());
    data
}

#[test]
fn the_baker_s_light_is_the_renderer_s() {
    let format = wgpu::TextureFormat::Rgba16Float;
    let mut host = Host::with(Gpu::full(), SIZE, format, DepthMode::Reversed, 1);
    // The baker's first sun is behind the camera, and there it must be the default one.
    let to_sun = Vec3::new(0.4, 1.0, 0.6);
    let behind = to_sun.with_y(0.0).normalize();
    let toward_eye = (behind + 0.4 * Vec3::Y).normalize();
    let view = Camera::new(Vec3::Y + 10.0 * toward_eye, Vec3::Y, SIZE).orthographic(1.0);
    let suns = Suns::new(behind.rotate_y(FRAC_PI_2).into(), toward_eye.into());
    let albedo = Vec3A::from(COLOR.map(linear_from_srgb8));

    let matt = MaterialMean::default();
    // Each with the largest difference in any pixel. The baker takes short cuts with metal, and
    // widens highlights below a roughness of 0.45.
    let finishes = [
        (None, 0.002),
        (Some(matt), 0.005),
        (Some(MaterialMean { roughness: 0.5, ..matt }), 0.01),
        (Some(MaterialMean { occlusion: 0.4, emissive: [0.0, 0.1, 0.3], ..matt }), 0.005),
        (Some(MaterialMean { metallic: 1.0, roughness: 0.6, ..matt }), 0.03),
        (Some(MaterialMean { metallic: 0.5, roughness: 0.8, ..matt }), 0.03),
    ];
    for (finish, tolerance) in finishes {
        let (crowd, _) = alone(ball(finish));
        let normals = host.normals(&crowd, view).pixels;
        for sun in 0..SUNS {
            let turned = Lighting::default().sun_direction(to_sun.rotate_y(sun as f32 * FRAC_PI_2));
            host.renderer
                .set_lighting(if sun == 0 { Lighting::default() } else { turned })
                .unwrap();
            host.prepare(&crowd, &[view]);
            host.draw(&[view], 0.0);
            let drawn = host.gpu.picture::<[f16; 4]>(&host.color).pixels;
            let covered =
                std::iter::zip(&drawn, &normals).filter(|(light, _)| light[3] > f16::ZERO);
            assert!(covered.clone().count() > 500);
            for (light, &normal) in covered {
                let light = Vec3A::from_vec4(light.map(f16::to_f32).into()).min(Vec3A::ONE);
                let normal = Vec3A::from_vec4(normal.into());
                let copied = suns.response(normal, finish.as_ref()).lit(albedo)[sun];
                // The copy adds the sky's grazing reflection to metal that reflects as much already.
                let grazing = (1.0 - normal.dot(toward_eye.into()).abs()).powi(5);
                let doubled = finish.map_or(0.0, |own| 0.25 * own.metallic * grazing);
                assert!(
                    copied.abs_diff_eq(light, tolerance + doubled),
                    "{finish:?}, sun {sun}, normal {normal}: {copied}, not {light}"
                );
            }
        }
    }
}
