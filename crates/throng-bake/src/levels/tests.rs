//! Meshes and settings that no sensible character has.

use glam::{Affine3A, Vec3};
use throng_asset::Model;
use throng_asset::data::{
    AlphaMode, BoneMatrix, DrawRange, Facing, FrameSample, LevelData, MaterialData, ModelData,
    Span, Vertex,
};
use throng_asset::test_models::post_data;

use super::LevelSettings;
use super::survey::shuffle;
use crate::motion::{SAMPLED_POSES, SampledPoses};

fn build(data: &mut ModelData, settings: &LevelSettings) {
    let rest = data.model_from_bind(&[(FrameSample::REST, 1.0)]);
    let poses = SampledPoses {
        moving: vec![(0, rest.clone()); SAMPLED_POSES],
        morph_weights: vec![Vec::new(); SAMPLED_POSES],
        rest,
    };
    super::build(data, &poses, settings, None, &Default::default());
}

/// A flat-shaded grey model of these triangles, with no clips, in the cube from -1 to 1.
fn prop(triangles: &[[Vec3; 3]], facing: Facing) -> ModelData {
    let mut data = post_data();
    data.meta.clips.clear();
    data.meta.rest_bounds = [[-1.0, 0.0, -1.0], [1.0, 2.0, 1.0]];
    let vertices = triangles.iter().flat_map(|&[a, b, c]| {
        [a, b, c].map(|position| {
            let mut vertex = Vertex { color: [150, 150, 150, 255], ..Vertex::default() };
            vertex.set_bind_position(position);
            vertex.set_normal((b - a).cross(c - a));
            vertex.set_influences(&[(0, 1.0)], 1);
            vertex
        })
    });
    data.vertices = vertices.collect();
    data.indices = (0..data.vertices.len() as u32).collect();
    let all = Span::new(0..data.vertices.len());
    let draws = vec![DrawRange { facing, indices: all }];
    data.meta.levels = vec![LevelData { vertices: all, draws, weights: 1, ..LevelData::default() }];
    data
}

/// A surface over the unit square, in `2 * cells * cells` triangles.
fn sheet(cells: usize, point: impl Fn(f32, f32) -> Vec3) -> Vec<[Vec3; 3]> {
    let at = |u: usize, v: usize| point(u as f32 / cells as f32, v as f32 / cells as f32);
    let quad = |(u, v)| {
        let [a, b, c, d] = [at(u, v), at(u, v + 1), at(u + 1, v + 1), at(u + 1, v)];
        [[a, b, c], [a, c, d]]
    };
    (0..cells).flat_map(|u| (0..cells).map(move |v| (u, v))).flat_map(quad).collect()
}

fn ball(cells: usize, radius: f32) -> Vec<[Vec3; 3]> {
    sheet(cells, |u, v| {
        let (ring, y) = (v * std::f32::consts::PI).sin_cos();
        let (x, z) = (u * std::f32::consts::TAU).sin_cos();
        Vec3::new(x * ring, y, z * ring) * radius
    })
}

/// Builds the levels, and returns them if the model is still valid.
fn levels(mut data: ModelData, settings: &LevelSettings) -> Vec<LevelData> {
    build(&mut data, settings);
    Model::from_data(data).unwrap().data().meta.levels.clone()
}

fn counts(levels: &[LevelData]) -> Vec<usize> {
    levels.iter().map(LevelData::triangle_count).collect()
}

fn assert_reaches_the_end(data: ModelData) {
    let levels = levels(data, &LevelSettings::default());
    assert!(levels.last().unwrap().triangle_count() <= 16, "{:?}", counts(&levels));
    assert!(levels.iter().all(|level| (level.area - 1.0).abs() < 0.05), "{levels:?}");
}

#[test]
fn one_triangle_is_its_own_chain() {
    let triangle = prop(&[[Vec3::X, Vec3::Y, Vec3::Z]], Facing::Front);
    assert_eq!(counts(&levels(triangle, &LevelSettings::default())), [1]);
}

#[test]
fn what_has_no_area_gets_no_levels() {
    let line = sheet(6, |u, v| Vec3::X * (u - v));
    let point = prop(&sheet(6, |_, _| Vec3::ZERO), Facing::Both);
    let mut sizeless = point.clone();
    sizeless.meta.rest_bounds = [[0.0; 3]; 2];
    let mut shrunk = prop(&ball(6, 0.5), Facing::Front);
    shrunk.matrices.fill(BoneMatrix::from_affine(&Affine3A::ZERO));
    for data in [prop(&line, Facing::Both), point, sizeless, shrunk] {
        assert_eq!(counts(&levels(data, &LevelSettings::default())), [72]);
    }
}

#[test]
fn flat_sheets_reach_the_end() {
    let floor = sheet(8, |u, v| Vec3::new(u - 0.5, 0.0, v - 0.5));
    assert_reaches_the_end(prop(&floor, Facing::Front));
    let wall = sheet(8, |u, v| Vec3::new(u - 0.5, v - 0.5, 0.0));
    assert_reaches_the_end(prop(&wall, Facing::Both));
}

#[test]
fn loose_triangles_reach_the_end() {
    let leaves = ball(24, 0.6).into_iter().map(|[a, b, c]| [a, a.lerp(b, 0.7), a.lerp(c, 0.7)]);
    assert_reaches_the_end(prop(&leaves.collect::<Vec<_>>(), Facing::Both));
}

#[test]
fn what_alpha_cuts_out_is_left_out() {
    let mut data = prop(&sheet(8, |u, v| Vec3::new(u - 0.5, v - 0.5, 0.0)), Facing::Cutout);
    data.meta.materials[0].alpha_mode = AlphaMode::Mask(0.5);
    data.meta.materials[0].double_sided = true;
    for vertex in &mut data.vertices {
        vertex.color[3] = ((vertex.bind_position().x + 0.5) * 255.0) as u8;
    }
    build(&mut data, &LevelSettings::default());
    let last = data.meta.levels.last().unwrap();
    assert!(last.triangle_count() <= 8 && (last.area - 1.0).abs() < 0.05, "{last:?}");
    let is_cut_out = last.draws[0].facing == Facing::Cutout;
    assert!(is_cut_out || data.level_vertices(last).iter().all(|v| v.bind_position().x > -0.15));
}

#[test]
fn a_mask_keeps_its_cover() {
    let mut data = prop(&ball(32, 0.8), Facing::Cutout);
    data.meta.materials[0].alpha_mode = AlphaMode::Mask(0.5);
    for vertex in &mut data.vertices {
        vertex.color[3] = (127.5 + 127.0 * (9.0 * vertex.bind_position().y).sin()) as u8;
    }
    let levels = levels(data, &LevelSettings::default());
    assert!(levels.iter().all(|level| (level.area - 1.0).abs() < 0.07), "{levels:?}");
    assert!(levels[1].draws[0].facing == Facing::Cutout, "{:?}", levels[1]);
}

#[test]
fn an_outline_keeps_its_share_of_the_picture() {
    let inside_out = ball(16, 0.66).into_iter().map(|[a, b, c]| [a, c, b]);
    let mut data = prop(&[ball(16, 0.6), inside_out.collect()].concat(), Facing::Front);
    data.meta.materials.push(MaterialData { unlit: true, ..data.meta.materials[0].clone() });
    for vertex in &mut data.vertices[3 * 512..] {
        vertex.color = [0, 0, 0, 255];
        vertex.set_material(1);
    }
    let levels = levels(data, &LevelSettings::default());
    assert!(levels.len() > 5 && levels[0].color[0] < 0.27, "{levels:?}");
    for level in &levels {
        let brightness = level.color[0] / levels[0].color[0];
        assert!((level.area - 1.0).abs() < 0.05 && (brightness - 1.0).abs() < 0.1, "{level:?}");
    }
}

#[test]
fn a_level_of_the_same_shape_and_another_colour_has_an_error() {
    let mut data = prop(&ball(12, 0.8), Facing::Front);
    let count = data.vertices.len();
    data.vertices.extend_from_within(..);
    let second = LevelData { vertices: Span::new(count..2 * count), ..data.meta.levels[0].clone() };
    data.meta.levels.push(second);
    let settings = LevelSettings { automatic: false, ..LevelSettings::default() };
    assert!(levels(data.clone(), &settings)[1].error < 1e-4);
    data.vertices[count..].iter_mut().for_each(|vertex| vertex.color[0] = 200);
    assert!(levels(data, &settings)[1].error > 0.03);
}

#[test]
fn a_given_level_is_kept_and_its_distance_measured() {
    let mut data = prop(&[ball(24, 0.8), ball(20, 0.6)].concat(), Facing::Front);
    let (whole, outer) = (data.meta.levels[0].clone(), 3 * 2 * 24 * 24);
    let part = |range: std::ops::Range<usize>| LevelData {
        vertices: Span::new(range.clone()),
        draws: vec![DrawRange { facing: Facing::Front, indices: Span::new(range) }],
        screen_share: Some(0.25),
        ..whole.clone()
    };
    data.meta.levels = vec![part(0..outer), part(outer..data.vertices.len())];
    data.indices[outer..].iter_mut().for_each(|index| *index -= outer as u32);
    let diagonal = data.meta.diagonal();

    let levels = levels(data, &LevelSettings { automatic: false, ..LevelSettings::default() });
    assert_eq!(counts(&levels), [1152, 800]);
    assert_eq!((levels[0].error, levels[0].area, levels[1].screen_share), (0.0, 1.0, Some(0.25)));
    assert!((0.19..0.6).contains(&(levels[1].error * diagonal)), "{}", levels[1].error);
    assert!((levels[1].area - 0.75 * 0.75).abs() < 0.02, "{}", levels[1].area);
    assert!((levels[1].color[0] - 0.305).abs() < 0.002, "{:?}", levels[1].color);
}

#[test]
fn a_far_level_keeps_the_glow_of_a_material_that_it_has_no_triangle_for() {
    let mut data = prop(&ball(16, 0.6), Facing::Front);
    let plain = data.meta.materials[0].clone();
    data.meta.materials.push(plain);
    data.meta.materials[1].mean.emissive = [1.0, 0.0, 0.0];
    // One stripe in eight, from pole to pole.
    let stripes = data.vertices.chunks_mut(16 * 6).step_by(8);
    stripes.flatten().for_each(|vertex| vertex.set_material(1));
    build(&mut data, &LevelSettings::default());
    let last = data.meta.levels.last().unwrap();
    assert!(last.triangle_count() <= 16, "{last:?}");
    let vertices = data.level_vertices(last);
    let glow =
        vertices.iter().map(|vertex| data.meta.materials[vertex.material()].mean.emissive[0]);
    let glow = glow.sum::<f32>() / vertices.len() as f32;
    assert!((glow - 0.125).abs() < 0.04, "{glow}");
}

#[test]
fn the_settings_limit_the_chain() {
    let chain = |settings| counts(&levels(prop(&ball(16, 0.6), Facing::Front), &settings));
    let few = chain(LevelSettings { max_levels: 2, ratio: 0.25, ..LevelSettings::default() });
    assert!(matches!(few[..], [512, 120..=128]), "{few:?}");
    let fine = chain(LevelSettings { min_triangles: 100, ..LevelSettings::default() });
    assert!(matches!(fine[..], [512, .., 96..=100]), "{fine:?}");
}

#[test]
fn a_flat_shaded_mesh_is_ordered_into_coherent_runs() {
    let mut triangles = sheet(32, |u, v| Vec3::new(u, 0.0, v));
    shuffle(&mut triangles);
    let mut data = prop(&triangles, Facing::Front);
    let sorted = |data: &ModelData| {
        let corners = |t: [u32; 3]| t.map(|index| data.vertices[index as usize].position);
        let mut all: Vec<_> = data.level_triangles(&data.meta.levels[0]).map(corners).collect();
        all.sort_unstable();
        all
    };
    let before = sorted(&data);
    build(&mut data, &LevelSettings { automatic: false, ..LevelSettings::default() });
    assert!(sorted(&data) == before);
    assert!(data.indices.is_sorted(), "vertices are stored in order of first use");

    // Unordered, nearly all 192 corners of a run would differ.
    for run in data.vertices.chunks(3 * 64) {
        let places: std::collections::HashSet<_> = run.iter().map(|v| v.position).collect();
        assert!(places.len() < 80, "{}", places.len());
    }
}
