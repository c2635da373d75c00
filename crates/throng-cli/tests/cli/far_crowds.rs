//! A crowd at `--lod auto` against the same crowd at full detail, as the renderer draws them.

use std::ffi::OsStr;

use throng::glam::Vec3;
use throng::{Color, Model};

use crate::corpus::{CHARACTERS, corpus};
use crate::support::*;

/// A unit's height in pixels, and the units that it takes to average the pixel grid away.
const SIZES: [(f32, usize); 3] = [(1.0, 2500), (4.0, 529), (30.0, 169)];
const ELEVATION_DEGREES: [f32; 2] = [15.0, 50.0];
/// So narrow that all units have one size.
const FOV_DEGREES: f32 = 2.0;
const MOST_CHANGE: f32 = 0.15;

/// The pixels that a crowd covers from each elevation together, and their mean linear colour.
fn look(folder: &Folder, size: Vec3, (height_px, count): (f32, usize), level: &str) -> (f32, Vec3) {
    // Far enough apart to hide little of each other, and out of step with the pixels.
    let spacing = (4.137 * size.y).max(1.1 * size.length());
    let extent = ((count as f32).sqrt() + 2.0) * spacing;
    let side_px = (extent / size.y * height_px).ceil();
    let distance = side_px / height_px * size.y / 2.0 / (FOV_DEGREES / 2.0).to_radians().tan();
    let mut pixels = Vec::new();
    for (seconds, elevation) in ELEVATION_DEGREES.into_iter().enumerate() {
        let Vec3 { x, y, z } = Vec3::Z.rotate_x(-elevation.to_radians()).rotate_y(0.02) * distance;
        let report = folder.json(&format!(
            "render model.throng -o crowd.png --count {count} --spacing {spacing} --lod {level} \
             --time {seconds} --eye {x},{y},{z} --target 0,0,0 --fov {FOV_DEGREES} --size {side_px}x{side_px}"
        ));
        assert_eq!(report["visible"], count);
        assert_eq!(report["lod_units"][0] == 0, level == "auto", "{report}");
        pixels.extend(drawn_pixels(folder));
    }
    (pixels.len() as f32, mean(&pixels))
}

/// The linear colour of each covered pixel of `crowd.png`.
fn drawn_pixels(folder: &Folder) -> Vec<Vec3> {
    let picture = image::open(folder.path("crowd.png")).unwrap().into_rgba8();
    let covered = picture.pixels().filter(|pixel| pixel[3] > 0);
    covered.map(|pixel| Color::from_srgb(pixel[0], pixel[1], pixel[2]).to_linear().into()).collect()
}

fn mean(pixels: &[Vec3]) -> Vec3 {
    pixels.iter().sum::<Vec3>() / pixels.len() as f32
}

/// The largest relative change of any channel. One that is nearly black beside the others hardly shows.
fn color_change(from: Vec3, to: Vec3) -> f32 {
    ((to - from).abs() / from.max(Vec3::splat(0.2 * from.max_element()))).max_element()
}

/// Prints a row of a table: the change of coverage and of colour at each size.
fn assert_keeps_the_crowd(source: impl AsRef<OsStr>) {
    let folder = Folder::new();
    let model = json_of(folder.command("bake -o model.throng").arg(source));
    let corner = |name| serde_json::from_value::<Vec3>(model["bounds"][name].clone()).unwrap();
    let changes = SIZES.map(|size| {
        let [(full, full_color), (own, color)] =
            ["0", "auto"].map(|level| look(&folder, corner("max") - corner("min"), size, level));
        [own / full - 1.0, color_change(full_color, color)]
    });
    let cells =
        changes.map(|[area, color]| format!("{:+.1}% | {:.1}%", 100.0 * area, 100.0 * color));
    let row = format!("| {} | {} |", model["name"].as_str().unwrap(), cells.join(" | "));
    println!("{row}");
    assert!(changes.as_flattened().iter().all(|change| change.abs() <= MOST_CHANGE), "{row}");
}

#[test]
fn the_soldier_keeps_its_crowd() {
    assert_keeps_the_crowd("builtin:soldier");
}

/// Near the horizon only the heads show, and then only the plumes, so a level with the right mean
/// colour can still be a band.
#[test]
fn a_dense_crowd_of_soldiers_keeps_its_colour_at_the_horizon() {
    let folder = Folder::new();
    let levels = folder.json("bake builtin:soldier")["lods"].as_array().unwrap().len();
    for (eye_height, first_level) in [(14, levels - 3), (6, levels - 1)] {
        let color = |level: usize| {
            folder.json(&format!(
                "render soldier.throng -o crowd.png --count 10000 --spacing 1.7 --lod {level} \
                 --eye 110,{eye_height},330 --target 0,1.5,0 --fov 0.3 --size 240x60"
            ));
            mean(&drawn_pixels(&folder))
        };
        let full = color(0);
        for level in first_level..levels {
            let own = color(level);
            assert!(color_change(full, own) <= MOST_CHANGE, "level {level} is {own}, not {full}");
        }
    }
}

/// A skin, an option of each outfit, and a colour for each region.
type Dress<'a> = (usize, &'a [usize], &'a [[u8; 3]]);

/// The model with no other choice than this dress, so that `--variety` puts it on every unit.
fn in_uniform(model: &Model, (skin, options, colors): Dress<'_>) -> Model {
    let mut data = model.data().clone();
    data.meta.materials = model.data().skin_materials(skin).to_vec();
    data.meta.skins.clear();
    for (index, vertex) in data.vertices.iter_mut().enumerate() {
        vertex.color = model.data().skin_color(skin, index);
    }
    for (outfit, &option) in data.meta.outfits.iter_mut().zip(options) {
        let worn = &outfit.options[option].parts;
        let hidden = Vec::from_iter(outfit.parts().filter(|part| !worn.contains(part)));
        for level in &model.data().meta.levels {
            let vertices = model.data().level_vertices(level);
            for draw in &level.draws {
                let triangles = data.indices[draw.indices.range()].chunks_mut(3);
                triangles
                    .filter(|it| hidden.contains(&vertices[it[0] as usize].part.into()))
                    .for_each(|it| it.fill(it[0]));
            }
        }
    }
    data.meta.outfits.clear();
    for (region, &color) in data.meta.regions.iter_mut().zip(colors) {
        // Under its own name, `team` would take no colour from its palette.
        region.name.push('s');
        (region.colors, region.painted) = (vec![color], vec![region.painted[skin]]);
    }
    Model::from_data(data).unwrap()
}

/// Prints the change of coverage and of colour at the last levels, in each dress.
fn assert_keeps_each_dress(folder: &Folder, dresses: &[Dress<'_>]) {
    let model = Model::load(folder.path("model.throng")).unwrap();
    let last = model.levels().len() - 1;
    assert!(model.levels().last().unwrap().triangle_count() <= 20);
    let spacing = 1.3 * model.bounds().diagonal();
    for &dress in dresses {
        folder.write("uniform.throng", in_uniform(&model, dress).to_bytes());
        let look = |level: usize| {
            let Vec3 { x, y, z } = Vec3::new(20.0, 34.0, 60.0) * spacing;
            folder.json(&format!(
                "render uniform.throng -o crowd.png --variety --count 81 --spacing {spacing} \
                 --lod {level} --eye {x},{y},{z} --target 0,0,0 --fov 7 --size 320x200"
            ));
            let pixels = drawn_pixels(folder);
            (pixels.len() as f32, mean(&pixels))
        };
        let (full, full_color) = look(0);
        for level in [last - 4, last - 2, last] {
            let (own, color) = look(level);
            let changes = [own / full - 1.0, color_change(full_color, color)];
            println!("{dress:?} at level {level}: {changes:.3?}");
            assert!(
                changes.iter().all(|it| it.abs() <= MOST_CHANGE),
                "{dress:?}, {level}: {changes:?}"
            );
        }
    }
}

#[test]
fn the_varied_soldier_keeps_its_crowd_in_each_dress() {
    let folder = Folder::new();
    let report = folder.json("bake builtin:varied-soldier -o model.throng");
    assert_eq!(report["regions"], serde_json::json!(["skin", "hair", "cloth"]));
    assert_eq!(report["skins"], serde_json::json!(["steel", "blackened", "bronze"]));
    assert_eq!(
        report["outfits"],
        serde_json::json!([{"name": "head", "options": ["helmet", "bare"]}])
    );
    assert_eq!(report["parts"], serde_json::json!(["body", "helmet"]));
    let (dark, light) =
        ([[101, 64, 41], [30, 25, 20], [20, 20, 20]], [[240, 196, 164], [220, 190, 110], [230; 3]]);
    assert_keeps_each_dress(&folder, &[(1, &[0], &dark), (2, &[1], &light)]);
}

/// By the first recipe of the manual.
#[test]
#[ignore = "needs THRONG_CORPUS"]
fn the_knight_keeps_its_crowd_in_each_dress() {
    let folder = Folder::new();
    let manual = include_str!("../../../../docs/recipe.md");
    let recipe = manual.split("```").nth(1).and_then(|it| it.strip_prefix("toml")).unwrap();
    assert!(recipe.lines().count() < 40);
    folder.write("Knight.toml", recipe);
    std::fs::copy(corpus().join("kaykit-knight/Knight.glb"), folder.path("Knight.glb")).unwrap();
    assert_eq!(folder.json("bake Knight.toml -o model.throng")["warnings"], serde_json::json!([]));
    let (red, blue, fair, dark) = ([208, 32, 32], [32, 64, 208], [222, 181, 134], [58, 42, 32]);
    assert_keeps_each_dress(
        &folder,
        &[(0, &[0, 0], &[blue, dark]), (0, &[1, 3], &[red, fair]), (0, &[1, 5], &[blue, dark])],
    );
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn three_corpus_characters_keep_their_crowds() {
    let corpus = corpus();
    CHARACTERS[..3].iter().for_each(|character| assert_keeps_the_crowd(corpus.join(character)));
}

#[test]
#[ignore = "takes minutes without a GPU"]
fn the_other_corpus_characters_keep_their_crowds() {
    let corpus = corpus();
    CHARACTERS[3..].iter().for_each(|character| assert_keeps_the_crowd(corpus.join(character)));
}
