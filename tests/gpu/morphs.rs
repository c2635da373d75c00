//! Morph targets against the CPU, and against a model that has the same shape without them.

use throng::glam::Vec3;
use throng::{Crowd, LayerPlay, Lighting, Model, Play, Shadows, Transform, UnitId};
use throng_asset::data::{ModelData, MorphDelta};
use throng_asset::test_models::morphing_post_data;

use crate::cameras::Camera;
use crate::models::{alone, post_data};
use crate::shadows::add_floor;
use crate::support::{Gpu, Host, furthest};

const SIZE: [u32; 2] = [128, 128];

#[test]
fn clips_fades_layers_and_a_units_own_weights_match_the_cpu() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let (mut crowd, plain) = alone(post_data());
    let model = crowd.add_model(Model::from_data(morphing_post_data()).unwrap());
    let [other, unit] = [(); 2].map(|_| crowd.spawn(model, Transform::IDENTITY).unwrap());
    let steps: [&dyn Fn(&mut Crowd) -> _; 7] = [
        &|crowd| crowd.play(unit, Play::new("bow").start(0.5)),
        &|crowd| crowd.crossfade(unit, "wave", 0.5),
        &|crowd| crowd.set_morph_weight(unit, "wide", 0.5),
        &|crowd| {
            crowd.play_layer(
                unit,
                0,
                LayerPlay::new(Play::new("bow").start(0.5)).mask("upper").weight(0.6),
            )
        },
        &|crowd| crowd.play_layer(unit, 1, LayerPlay::new("bow").additive()),
        &|crowd| crowd.set_morph_weight(unit, "slide", 0.0),
        &|crowd| crowd.set_morph_weight(unit, "slide", None),
    ];
    let view = Camera::new([0.0, 1.0, 6.0], Vec3::Y, SIZE).perspective().max_error(0.0);
    for (index, step) in steps.iter().enumerate() {
        step(&mut crowd).unwrap();
        crowd.advance(0.2).unwrap();
        host.prepare(&crowd, &[view]);
        for (unit, level) in [(plain, 0), (other, 0), (unit, 0), (unit, 2)] {
            let error = furthest(
                &host.capture(&crowd, unit, level),
                &crowd.posed_vertices(unit, level).unwrap(),
            );
            assert!(error < 2e-3, "step {index}, {unit:?}, level {level}: {error}");
        }
    }
}

#[test]
fn a_fade_that_is_too_small_to_be_posed_still_morphs() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let (mut crowd, unit) = alone(morphing_post_data());
    crowd.play(unit, Play::new("bow").start(0.8).speed(0.0)).unwrap();
    crowd.crossfade(unit, "wave", 1.0).unwrap();
    crowd.advance(0.5).unwrap();
    host.renderer.set_pose_budget(0);
    host.prepare(&crowd, &[Camera::new([0.0, 1.0, 6.0], Vec3::Y, SIZE).perspective()]);
    let front = host.capture(&crowd, unit, 0).iter().map(|it| it.z).fold(0.0, f32::max);
    assert!((front - 0.6).abs() < 2e-3 && host.renderer.stats().posed_units == 0, "{front}");
}

#[test]
fn both_rasterizers_draw_light_and_shadow_the_morphed_shape() {
    let (morphing, mut shaped) = (morphing_post_data(), post_data());
    for (index, deltas) in morphing.morphing_vertices() {
        let (vertex, weights) = (&mut shaped.vertices[index], [0.5, 0.5]);
        vertex.set_bind_position(vertex.bind_position() + MorphDelta::sum(deltas, &weights));
        vertex.set_normal(vertex.normal() + 0.5 * deltas[0].offsets()[1]);
    }
    shaped.meta.rest_radius = morphing.meta.rest_radius;
    shaped.meta.clips.clone_from(&morphing.meta.clips);
    let scene = |data: ModelData| -> (Crowd, UnitId) {
        let (mut crowd, unit) = alone(data);
        add_floor(&mut crowd);
        crowd.play(unit, Play::new("bow").start(0.5)).unwrap();
        (crowd, unit)
    };
    let ((mut morphed, unit), (expected, _), (plain, _)) =
        (scene(morphing), scene(shaped), scene(post_data()));
    morphed.set_morph_weight(unit, "wide", 0.5).unwrap();

    let view = Camera::new([2.0, 4.0, 5.0], [0.0, 0.5, 0.0], SIZE).perspective().fixed_level(0);
    let shadows = Shadows::default().distance(20.0).resolution(512);
    for gpu in [Gpu::full(), Gpu::baseline()] {
        let mut host = Host::new(gpu, SIZE);
        host.renderer
            .set_lighting(
                Lighting::default().sun_direction(Vec3::new(-1.0, 1.0, 0.3)).shadows(shadows),
            )
            .unwrap();
        for [found, expected, plain] in host.on_both_paths(|host| {
            [&morphed, &expected, &plain].map(|crowd| host.render(crowd, &[view]))
        }) {
            assert!(found.differing(&expected, 3) < 0.002 && found.differing(&plain, 3) > 0.02);
        }
    }
}
