//! Baked levels, checked by a rasteriser and views that share nothing with the baker's own.

use std::sync::LazyLock;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use throng_asset::Model;
use throng_asset::data::{
    Facing, FrameSample, LevelData, MaterialMean, ModelData, Vertex, linear_from_srgb8,
};
use throng_bake::{BakeOptions, bake_bytes};

use crate::corpus::{CHARACTERS, corpus};
use crate::support::{Gltf, baked};

/// Units of a test crowd, each with its own clip, phase and yaw.
const UNITS: usize = 160;
/// Pixels across the rest pose's diagonal, and across a picture.
const DIAGONAL_PIXELS: f32 = 36.0;
const SIDE: usize = 56;
const ELEVATION_DEGREES: [f32; 3] = [4.0, 30.0, 89.0];

static SOLDIER: LazyLock<Model> =
    LazyLock::new(|| bake_bytes("soldier", throng_assets::SOLDIER, &BakeOptions::new()).unwrap());

fn moment(data: &ModelData, unit: usize) -> FrameSample {
    let clips = &data.meta.clips;
    clips.get(unit % clips.len().max(1)).map_or(FrameSample::REST, |clip| {
        let phase = (unit as f32 * 0.414_213_6).fract();
        data.sample_frames(clip, clip.start + phase * (clip.duration - clip.start))
    })
}

fn linear([r, g, b, _]: [u8; 4]) -> Vec3 {
    Vec3::from([r, g, b].map(linear_from_srgb8))
}

fn texel(data: &ModelData, vertex: &Vertex, stored_uv: Vec2) -> Vec3 {
    let material = &data.meta.materials[vertex.material()];
    let Some(used) = material.base_color_texture else { return Vec3::ONE };
    let texture = &data.meta.textures[used.texture as usize];
    let uv = Vec2::from(material.uv_min) + Vec2::from(material.uv_extent) * stored_uv / 65535.0;
    let size = glam::UVec2::from(texture.size).as_ivec2();
    let at = uv * size.as_vec2() - 0.5;
    let shares = if used.nearest { (at - at.floor()).round() } else { at - at.floor() };
    let read = |x: i32, y: i32| {
        let place = (at.floor().as_ivec2() + glam::IVec2::new(x, y)).rem_euclid(size);
        let texel = data.texel(texture, 0, place.as_uvec2().into());
        linear(texel).extend(f32::from(texel[3]) / 255.0)
    };
    let row = |y| read(0, y).lerp(read(1, y), shares.x);
    let texel = row(0).lerp(row(1), shares.y);
    let team_weight = if material.is_atlas { 1.0 - texel.w } else { 0.0 };
    texel.truncate() * Vec3::ONE.lerp(data.meta.team_color.into(), team_weight)
}

/// The renderer's default light on one point, seen from +Z, with none of the baker's short cuts.
fn lit(albedo: Vec3, finish: &MaterialMean, normal: Vec3, sun: Vec3) -> Vec3 {
    let head_on = Vec3::splat(0.04).lerp(albedo, finish.metallic);
    let fresnel = |grazing: Vec3, cosine: f32| head_on.lerp(grazing, (1.0 - cosine).powi(5));
    let over =
        |gloss: f32, share: Vec3| albedo * (1.0 - finish.metallic) * (1.0 - share) + gloss * share;
    let (to_eye, to_sun) = (normal.z.abs().max(1e-3), normal.dot(sun).max(0.0));
    let (halfway, spread) = ((sun + Vec3::Z).normalize(), finish.roughness.powi(2).max(0.02));
    let peak = spread / (1.0 + normal.dot(halfway).max(0.0).powi(2) * (spread * spread - 1.0));
    let masking = 2.0 * to_sun * to_eye * (1.0 - spread) + (to_sun + to_eye) * spread;
    let ambient = over(1.0, fresnel(head_on.max(Vec3::splat(1.0 - finish.roughness)), to_eye));
    let sunlit = over(0.5 * peak * peak / masking, fresnel(Vec3::ONE, halfway.z)) * to_sun;
    (Vec3::from(finish.emissive) + 0.25 * finish.occlusion * ambient + 0.8 * sunlit).min(Vec3::ONE)
}

/// The lit linear colour of each pixel of one unit, with only the parts that `shows` accepts.
fn picture(
    data: &ModelData,
    level: &LevelData,
    (unit, elevation_degrees): (usize, f32),
    shows: impl Fn(&str) -> bool,
) -> Vec<Option<Vec3>> {
    let sample = moment(data, unit);
    let (bones, center) = (data.model_from_bind(&[(sample, 1.0)]), data.pose_center(sample));
    let view_from_world = Quat::from_rotation_x(elevation_degrees.to_radians());
    let view_from_model = view_from_world * Quat::from_rotation_y(unit as f32 * 2.399_963);
    let sun = view_from_world * Vec3::new(0.4, 1.0, 0.6).normalize();
    let scale = DIAGONAL_PIXELS / data.meta.diagonal();
    let shaded = data.level_vertices(level).iter().map(|vertex| {
        let turned = |(bone, weight): (usize, f32)| bones[bone].matrix3 * vertex.normal() * weight;
        let normal = view_from_model * vertex.influences().map(turned).sum::<Vec3>().normalize();
        let point = view_from_model * (vertex.skin(&bones) - center) * scale + SIDE as f32 / 2.0;
        let team_weight = f32::from(vertex.team_weight) / 255.0;
        let tint = Vec3::ONE.lerp(data.meta.team_color.into(), team_weight);
        (vertex, point, normal, linear(vertex.color) * tint)
    });
    let shaded: Vec<_> = shaded.collect();

    let mut pixels = vec![(f32::MIN, None); SIDE * SIDE];
    for draw in &level.draws {
        for triangle in data.draw_triangles(draw) {
            let corners = triangle.map(|index| &shaded[index as usize]);
            let ([a, b, c], first) = (corners.map(|corner| corner.1), corners[0].0);
            let area = (b - a).xy().perp_dot((c - a).xy());
            let is_culled = area <= 0.0 && draw.facing == Facing::Front;
            if is_culled || !shows(&data.meta.parts[usize::from(first.part)]) {
                continue;
            }
            let (low, high) = (a.min(b).min(c).ceil(), a.max(b).max(c) + 1.0);
            let span = |axis: usize| low[axis] as usize..(high[axis] as usize).min(SIDE);
            for (x, y) in span(0).flat_map(|x| span(1).map(move |y| (x, y))) {
                let [p, q, r] = [a, b, c].map(|point| point.xy() - Vec2::new(x as f32, y as f32));
                let shares = Vec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q)) / area;
                let mix = |values: [Vec3; 3]| (0..3).map(|i| values[i] * shares[i]).sum::<Vec3>();
                let depth = mix([a, b, c]).z;
                if shares.cmpge(Vec3::ZERO).all() && depth > pixels[y * SIDE + x].0 {
                    let mut albedo = mix(corners.map(|corner| corner.3));
                    if level.textured {
                        let uvs =
                            corners.map(|(v, ..)| Vec3::new(v.uv[0].into(), v.uv[1].into(), 0.0));
                        albedo *= texel(data, first, mix(uvs).xy());
                    }
                    let normal = mix(corners.map(|corner| corner.2)).normalize_or_zero();
                    let material = &data.meta.materials[first.material()];
                    let normal = if material.flat_shaded {
                        (b - a).cross(c - a).normalize()
                    } else {
                        normal
                    };
                    let color = lit(albedo, &material.mean, normal * area.signum(), sun);
                    pixels[y * SIDE + x] = (depth, Some(color));
                }
            }
        }
    }
    pixels.into_iter().map(|(_, color)| color).collect()
}

/// The pixels that a crowd covers, and their mean colour.
fn crowd(
    data: &ModelData,
    level: &LevelData,
    elevation_degrees: f32,
    shows: impl Fn(&str) -> bool + Copy,
) -> (f32, Vec3) {
    let units = (0..UNITS).map(|unit| picture(data, level, (unit, elevation_degrees), shows));
    let (count, sum) =
        units.flatten().flatten().fold((0.0, Vec3::ZERO), |(n, s), c| (n + 1.0, s + c));
    (count, sum / count)
}

/// Holds every level to 15% of full detail's area and colour at each elevation.
fn assert_keeps_the_crowd(data: &ModelData) {
    let levels = &data.meta.levels;
    let last = levels.last().unwrap();
    assert!(last.triangle_count() <= 16, "{}: ends at {}", data.meta.name, last.triangle_count());
    assert!(last.weights <= 2 && !last.textured);
    assert!(
        levels.is_sorted_by(|a, b| a.triangle_count() > b.triangle_count() && a.error < b.error)
    );

    let counts = Vec::from_iter(levels.iter().map(LevelData::triangle_count));
    assert!(counts.windows(2).all(|pair| 3 * pair[0] <= 10 * pair[1]), "a gap in {counts:?}");

    ELEVATION_DEGREES.par_iter().for_each(|&elevation| {
        let (full_area, full_color) = crowd(data, &levels[0], elevation, |_| true);
        for level in &levels[1..] {
            let (area, color) = crowd(data, level, elevation, |_| true);
            let area_change = area / full_area - 1.0;
            // A channel that is nearly black beside the others hardly shows.
            let scale = full_color.max(Vec3::splat(0.2 * full_color.max_element()));
            let color_change = ((color - full_color).abs() / scale).max_element();
            let (name, triangles) = (&data.meta.name, level.triangle_count());
            let report = format!(
                "{name}, {triangles} triangles, {elevation} degrees: area {:+.1}%, colour {:.1}%",
                area_change * 100.0,
                color_change * 100.0
            );
            println!("{report}");
            assert!(area_change.abs() <= 0.15 && color_change <= 0.15, "{report}");
            assert!((level.area - 1.0).abs() <= 0.05, "{report}; recorded area {}", level.area);
        }
    });
}

/// With only these parts shown, no level may lose much of what they cover at full detail.
fn assert_survives_hiding(data: &ModelData, shows: impl Fn(&str) -> bool + Copy) {
    let (full_area, _) = crowd(data, &data.meta.levels[0], 30.0, shows);
    for level in &data.meta.levels[1..] {
        let kept = crowd(data, level, 30.0, shows).0 / full_area;
        assert!(kept > 0.7, "{} triangles keep {kept} of the area", level.triangle_count());
    }
}

#[test]
fn every_level_of_the_soldier_keeps_the_crowd() {
    assert_keeps_the_crowd(SOLDIER.data());
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn every_level_of_every_corpus_character_keeps_the_crowd() {
    let corpus = corpus();
    for character in CHARACTERS {
        assert_keeps_the_crowd(baked(&corpus.join(character)).data());
    }
}

#[test]
fn every_level_takes_another_team_color() {
    let mut data = SOLDIER.data().clone();
    data.meta.team_color = [0.8, 0.05, 0.05];
    let (_, full) = crowd(&data, &data.meta.levels[0], 30.0, |_| true);
    for level in &data.meta.levels[1..] {
        let (_, color) = crowd(&data, level, 30.0, |_| true);
        assert!(color.abs_diff_eq(full, 0.15 * full.max_element()), "{color} against {full}");
    }
}

#[test]
fn the_error_bounds_how_far_the_outline_moves() {
    let data = SOLDIER.data();
    for level in &data.meta.levels[1..] {
        let reach = (level.error * DIAGONAL_PIXELS).ceil() as usize;
        let (mut strays, mut covered) = (0, 0);
        for unit in 0..UNITS {
            let [full, own] =
                [&data.meta.levels[0], level].map(|l| picture(data, l, (unit, 30.0), |_| true));
            for (from, to) in [(&full, &own), (&own, &full)] {
                for pixel in (0..SIDE * SIDE).filter(|&pixel| from[pixel].is_some()) {
                    let near = |at: usize| at.saturating_sub(reach)..(at + reach + 1).min(SIDE);
                    let is_near = near(pixel / SIDE)
                        .any(|y| near(pixel % SIDE).any(|x| to[y * SIDE + x].is_some()));
                    (strays, covered) = (strays + usize::from(!is_near), covered + 1);
                }
            }
        }
        assert!(strays * 50 <= covered, "{strays} of {covered} at an error of {}", level.error);
    }
}

#[test]
fn a_mesh_without_normals_shares_its_vertices_and_is_shaded_flat() {
    let mut gltf = Gltf::figure();
    let zigzag = [(0.0, 0.0), (1.0, 0.5), (2.0, 0.0)].map(|(y, z)| [[-0.25, y, z], [0.25, y, z]]);
    gltf.primitive()["attributes"]["POSITION"] = gltf.floats(zigzag.as_flattened()).into();
    let model = gltf.bake();
    assert_eq!(model.data().meta.levels[0].vertices.count, 6);
    assert!(model.data().meta.materials[0].flat_shaded);
}

#[test]
fn hiding_equipment_leaves_the_body() {
    assert!(SOLDIER.parts().any(|part| part == "helmet"));
    assert_survives_hiding(SOLDIER.data(), |part| part != "helmet");
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn hiding_a_corpus_knight_s_equipment_leaves_the_body() {
    let corpus = corpus();
    let knight = baked(&corpus.join("kaykit-knight/Knight.glb"));
    let is_equipment =
        |part: &str| ["Shield", "Sword", "Helmet", "Cape"].iter().any(|w| part.contains(w));
    assert_eq!(knight.parts().filter(|part| is_equipment(part)).count(), 9);
    assert_survives_hiding(knight.data(), |part| !is_equipment(part));
}

#[test]
fn the_radii_hold_every_level() {
    let data = SOLDIER.data();
    let clips = data.meta.clips.iter().map(|clip| (clip.frames.range(), clip.radius));
    for (frames, radius) in clips.chain([(0..1, data.meta.rest_radius)]) {
        let farthest = frames.map(|frame| {
            let sample = FrameSample { frame, fraction: 0.0 };
            let (bones, center) =
                (data.model_from_bind(&[(sample, 1.0)]), data.pose_center(sample));
            data.vertices.iter().map(|v| v.skin(&bones).distance(center)).fold(0.0, f32::max)
        });
        let farthest = farthest.fold(0.0, f32::max);
        assert!(farthest <= radius * 1.000_01 && radius < farthest * 1.05, "{farthest}, {radius}");
    }
}
