//! A crowd at `--lod auto` against the same crowd at full detail, as the renderer draws them.

use std::ffi::OsStr;

use throng::Color;
use throng::glam::Vec3;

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
    let (mut covered, mut sum) = (0.0, Vec3::ZERO);
    for (seconds, elevation) in ELEVATION_DEGREES.into_iter().enumerate() {
        let Vec3 { x, y, z } = Vec3::Z.rotate_x(-elevation.to_radians()).rotate_y(0.02) * distance;
        let report = folder.json(&format!(
            "render model.throng -o crowd.png --count {count} --spacing {spacing} --lod {level} \
             --time {seconds} --eye {x},{y},{z} --target 0,0,0 --fov {FOV_DEGREES} --size {side_px}x{side_px}"
        ));
        assert_eq!(report["visible"], count);
        assert_eq!(report["lod_units"][0] == 0, level == "auto", "{report}");
        let picture = image::open(folder.path("crowd.png")).unwrap().into_rgba8();
        for [red, green, blue, _] in picture.pixels().map(|pixel| pixel.0).filter(|p| p[3] > 0) {
            covered += 1.0;
            sum += Vec3::from(Color::from_srgb(red, green, blue).to_linear());
        }
    }
    (covered, sum / covered)
}

/// Prints a row of a table: the change of coverage and of colour at each size.
fn assert_keeps_the_crowd(source: impl AsRef<OsStr>) {
    let folder = Folder::new();
    let model = json_of(folder.command("bake -o model.throng").arg(source));
    let corner = |name| serde_json::from_value::<Vec3>(model["bounds"][name].clone()).unwrap();
    let changes = SIZES.map(|size| {
        let [(full, full_color), (own, color)] =
            ["0", "auto"].map(|level| look(&folder, corner("max") - corner("min"), size, level));
        // A channel that is nearly black beside the others hardly shows.
        let scale = full_color.max(Vec3::splat(0.2 * full_color.max_element()));
        [own / full - 1.0, ((color - full_color).abs() / scale).max_element()]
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

#[test]
fn three_corpus_characters_keep_their_crowds() {
    let Some(corpus) = corpus() else { return };
    CHARACTERS[..3].iter().for_each(|character| assert_keeps_the_crowd(corpus.join(character)));
}

#[test]
#[ignore = "takes minutes without a GPU"]
fn the_other_corpus_characters_keep_their_crowds() {
    let corpus = corpus().expect("THRONG_CORPUS names the characters");
    CHARACTERS[3..].iter().for_each(|character| assert_keeps_the_crowd(corpus.join(character)));
}
