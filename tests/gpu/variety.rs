//! Regions, skins and outfits, and what a material learns of them.

use throng::glam::{Vec3, Vec4};
use throng::{Color, Crowd, MaterialDescriptor, Model, Transform, UnitId, View};
use throng_asset::data::{ModelData, linear_from_srgb8, srgb8_from_linear};
use throng_asset::test_models::varied_post_data;

use crate::cameras::{Camera, pixel_of};
use crate::models::alone;
use crate::picture::Picture;
use crate::support::{Gpu, Host};

const SIZE: [u32; 2] = [48, 48];
const POST: [f32; 3] = [0.0, 0.5, 0.2];
const ARM: [f32; 3] = [0.0, 1.5, 0.2];

fn view() -> View {
    Camera::new([0.0, 1.0, 6.0], Vec3::Y, SIZE).orthographic(2.4)
}

/// The varied post, showing its base colour.
pub fn unlit_data() -> ModelData {
    let mut data = varied_post_data();
    let skins = data.meta.skins.iter_mut().flat_map(|skin| &mut skin.materials);
    data.meta.materials.iter_mut().chain(skins).for_each(|material| material.unlit = true);
    data
}

#[track_caller]
fn assert_shows(picture: &Picture, point: [f32; 3], expected: [u8; 4]) {
    let found = picture.at(pixel_of(&view(), point));
    assert!((0..4).all(|i| found[i].abs_diff(expected[i]) <= 2), "{found:?} is not {expected:?}");
}

#[track_caller]
fn check(host: &mut Host, crowd: &Crowd, post: [u8; 4], arm: [u8; 4]) {
    // The first has its regions in its materials, and the second in its vertices.
    for level in [0, 1] {
        for picture in host.on_both_paths(|host| host.render(crowd, &[view().fixed_level(level)])) {
            assert_shows(&picture, POST, post);
            assert_shows(&picture, ARM, arm);
        }
    }
}

fn paint(crowd: &mut Crowd, unit: UnitId, region: &str, [red, green, blue, _]: [u8; 4]) {
    crowd.set_region_color(unit, region, Color::from_srgb(red, green, blue)).unwrap();
}

#[test]
fn a_unit_shows_its_skin_outfit_and_colours_on_both_rasterizers() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let (mut crowd, unit) = alone(unlit_data());
    let (teal, gold) = ([20, 160, 150, 255], [230, 180, 40, 255]);
    check(&mut host, &crowd, [255; 4], [255, 0, 0, 255]);
    paint(&mut crowd, unit, "team", teal);
    check(&mut host, &crowd, [255; 4], teal);
    crowd.set_skin(unit, "night").unwrap();
    check(&mut host, &crowd, [128, 128, 128, 255], teal);
    paint(&mut crowd, unit, "trim", gold);
    crowd.set_team_color(unit, None).unwrap();
    check(&mut host, &crowd, gold, [0, 0, 255, 255]);

    // The dresses are sent again as the crowd grows and gains user data.
    let model = crowd.model_of(unit).unwrap();
    crowd.spawn_many(model, [Transform::from_xyz(50.0, 0.0, 0.0); 600]).unwrap();
    crowd.set_user_data(unit, [1.0; 4]).unwrap();
    crowd.set_tint(unit, Color::from_srgb(255, 0, 255)).unwrap();
    crowd.set_outfit(unit, "top", "none").unwrap();
    check(&mut host, &crowd, [230, 0, 40, 255], [0; 4]);
    assert_eq!(host.renderer.stats().units.visible, 1);

    // Each region has its own place in the dress.
    let mut data = unlit_data();
    let trim = data.meta.regions[1].clone();
    for name in ["third", "fourth"] {
        data.meta
            .regions
            .push(throng_asset::data::RegionData { name: name.into(), ..trim.clone() });
    }
    data.meta.materials[0].region_texture = None;
    data.meta.materials[0].region_weights = [0, 0, 0, 255];
    data.meta.materials[1].region_weights = [0, 0, 255, 0];
    let (mut crowd, unit) = alone(data);
    paint(&mut crowd, unit, "third", teal);
    paint(&mut crowd, unit, "fourth", gold);
    let picture = host.render(&crowd, &[view().fixed_level(0)]);
    assert_shows(&picture, POST, gold);
    assert_shows(&picture, ARM, teal);
}

#[test]
fn a_region_keeps_its_shading_whatever_its_paint_and_a_part_share_keeps_the_mean() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let grey = |linear: f32| [srgb8_from_linear(linear); 3];
    let mut show = |[post, arm]: [[u8; 3]; 2], weight: u8, painted: [f32; 4]| {
        let mut data = unlit_data();
        for vertex in &mut data.vertices {
            vertex.color[..3].copy_from_slice(&[post, arm][usize::from(vertex.part)]);
            vertex.set_region_weights([weight, 0, 0, 0]);
        }
        data.meta.regions[0].painted[0] = painted;
        let (mut crowd, unit) = alone(data);
        crowd.set_team_color(unit, Color::from_linear(0.0, 0.0, 0.5)).unwrap();
        let picture = host.render(&crowd, &[view().fixed_level(1)]);
        [POST, ARM].map(|at| {
            Vec4::from(picture.at(pixel_of(&view(), at)).map(linear_from_srgb8)).truncate()
        })
    };
    let reds = [0.3, 0.6].map(|red| [srgb8_from_linear(red), 0, 0]);
    for (paint, painted) in [
        (reds, [0.45, 0.0, 0.0, 0.45]),
        ([grey(0.0), grey(0.02)], [0.01; 4]),
        ([grey(0.5), grey(1.0)], [0.75; 4]),
    ] {
        let [fold, ridge] = show(paint, 255, painted);
        assert!(fold.lerp(ridge, 0.5).abs_diff_eq(Vec3::Z * 0.5, 0.01), "{fold}, {ridge}");
        assert!(ridge.z > 1.8 * fold.z && ridge.z < 2.1 * fold.z, "{fold}, {ridge}");
    }
    // Two fifths red paint and three fifths green become as much blue and green.
    let mixed = [0.4, 0.6, 0.0].map(srgb8_from_linear);
    let [found, _] = show([mixed; 2], 102, [1.0, 0.0, 0.0, 1.0]);
    assert!(found.abs_diff_eq(Vec3::new(0.0, 0.6, 0.2), 0.01), "{found}");
}

#[test]
fn a_material_learns_the_part_material_regions_skin_and_place_in_the_model() {
    let wgsl = "fn throng_shade(s: ThrongSurface) -> vec4f {
        let code = s.part + 2u * s.material + 4u * s.skin + u32(s.user_data.x);
        return vec4(s.model_position.y / 2.0, s.region_weights.y, f32(code) / 16.0, 1.0);
    }";
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let (mut crowd, unit) = alone(varied_post_data());
    let model = crowd.model_of(unit).unwrap();
    assert_eq!(crowd.model(model).map(|it: &Model| it.material_index("sleeve")), Ok(Ok(1)));
    let material = host.renderer.create_material(MaterialDescriptor::new("probe", wgsl));
    host.renderer.set_material(model, Some(&material.unwrap())).unwrap();
    crowd.set_skin(unit, "night").unwrap();
    crowd.set_user_data(unit, [8.0, 0.0, 0.0, 0.0]).unwrap();
    // Upside down, so that a place in the model is not the one in the world.
    let turned = throng::glam::Quat::from_rotation_z(std::f32::consts::PI);
    crowd.set_transform(unit, Transform::from_xyz(0.0, 2.0, 0.0).with_rotation(turned)).unwrap();
    // The pixels that are read have their middles a fortieth below each point.
    let expected =
        |linear: [f32; 3]| Vec4::from((Vec3::from(linear), 1.0)).to_array().map(srgb8_from_linear);
    check(
        &mut host,
        &crowd,
        expected([0.7625, 0.0, 15.0 / 16.0]),
        expected([0.2625, 1.0, 12.0 / 16.0]),
    );
}
