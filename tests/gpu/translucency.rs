//! Translucent surfaces that lie over each other.

use throng::DepthMode;
use throng::glam::Vec3;
use throng_asset::data::{AlphaMode, Facing, ModelData, Span};

use crate::cameras::Camera;
use crate::models::{alone, card_data};
use crate::picture::Picture;
use crate::support::{COLOR_FORMAT, Gpu, Host};

const SIZE: [u32; 2] = [96, 96];

/// Three cards of this alpha, one behind another: a green one in front of two red ones.
fn stack(alpha: u8) -> ModelData {
    let mut data = card_data(Facing::Cutout);
    data.meta.materials[0].alpha_mode = AlphaMode::Blend;
    data.meta.materials[0].unlit = true;
    let (card, corners) = (std::mem::take(&mut data.vertices), std::mem::take(&mut data.indices));
    for (layer, color) in (0..).zip([[0, 255, 0, alpha], [255, 0, 0, alpha], [255, 0, 0, alpha]]) {
        data.indices.extend(corners.iter().map(|corner| corner + 4 * layer));
        for mut vertex in card.iter().copied() {
            vertex.set_bind_position(vertex.bind_position() - Vec3::Z * 0.1 * layer as f32);
            vertex.color = color;
            data.vertices.push(vertex);
        }
    }
    let level = &mut data.meta.levels[0];
    (level.vertices, level.draws[0].indices) = (Span::new(0..12), Span::new(0..18));
    data
}

fn covered_share(picture: &Picture) -> f32 {
    picture.pixels.iter().map(|it| f32::from(it[3]) / 255.0).sum::<f32>()
        / picture.pixels.len() as f32
}

#[test]
fn a_units_layers_add_up_and_a_faded_unit_shows_no_insides() {
    let view = Camera::new([0.0, 1.0, 5.0], Vec3::Y, SIZE).orthographic(0.9);
    for samples in [1, 4] {
        let mut host =
            Host::with(Gpu::baseline(), SIZE, COLOR_FORMAT, DepthMode::Reversed, samples);
        for (alpha, opacity, expected) in
            [(128, 1.0, 0.875), (51, 1.0, 0.488), (128, 0.5, 0.4375), (255, 0.5, 0.5)]
        {
            let (mut crowd, unit) = alone(stack(alpha));
            crowd.set_opacity(unit, opacity).unwrap();
            let [hardware, compute] = host.on_both_paths(|host| host.render(&crowd, &[view]));
            let share = covered_share(&hardware);
            assert!((share - expected).abs() < 0.015, "{samples}, {alpha}, {opacity}: {share}");
            assert!(hardware.differing(&compute, 2) < 0.01);
            assert_eq!(hardware.pixels.iter().any(|pixel| pixel[0] > 0), alpha < 255);
        }
    }
}
