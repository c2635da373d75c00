//! Units at `--lod auto` against full detail, pixel by pixel, as the renderer draws them.

use std::ffi::OsStr;

use image::{Rgba, Rgba32FImage, imageops};
use serde_json::Value;
use throng::Color;
use throng::glam::{Vec3, Vec4, Vec4Swizzles};

use crate::corpus::{CHARACTERS, corpus};
use crate::support::*;

/// A unit's height in pixels, and the most that it may differ there in steps of 8-bit sRGB.
const LIMITS: [(f32, f32); 5] = [(128.0, 5.0), (64.0, 5.0), (32.0, 6.0), (16.0, 7.0), (8.0, 8.0)];
const MOST_TRIANGLES_PER_PIXEL: f32 = 40.0;
const FOV_DEGREES: f32 = 5.0;
const BACKGROUND: Vec3 = Vec3::splat(0.16);
const BLUR_PX: f32 = 0.7;

struct Subject {
    folder: Folder,
    model: Value,
}

impl Subject {
    fn new(source: impl AsRef<OsStr>) -> Self {
        let folder = Folder::new();
        let model = json_of(folder.command("bake -o model.throng").arg(source));
        Self { folder, model }
    }

    fn case(name: &str) -> Self {
        Self::new(format!("{}/tests/looks/{name}.glb", env!("CARGO_MANIFEST_DIR")))
    }

    /// A few units from 25 degrees up, over grey, in linear light with their coverage as alpha.
    /// Also the triangles of each.
    fn draw(&self, height_px: f32, level: &str) -> (Rgba32FImage, f32) {
        let y = |corner| self.model["bounds"][corner][1].as_f64().unwrap() as f32;
        let (scale, rows) = (1.0 / (y("max") - y("min")), if height_px > 32.0 { 3 } else { 6 });
        let [width, height] =
            [1.3, 0.7].map(|share| ((rows as f32 * share + 1.5) * height_px) as u32);
        let distance = height as f32 / height_px / 2.0 / (FOV_DEGREES / 2.0).to_radians().tan();
        let Vec3 { x, y, z } = 0.5 * Vec3::Y + Vec3::Z.rotate_x(-25_f32.to_radians()) * distance;
        let report = self.folder.json(&format!(
            "render model.throng -o crowd.png --count {} --scale {scale} --spacing 1.3 --time 0.6 \
             --lod {level} --msaa 4 --eye {x},{y},{z} --target 0,0.5,0 --fov {FOV_DEGREES} --size {width}x{height}",
            rows * rows
        ));
        let drawn = image::open(self.folder.path("crowd.png")).unwrap().into_rgba8();
        let picture = Rgba32FImage::from_fn(width, height, |x, y| {
            let Rgba([red, green, blue, alpha]) = drawn[(x, y)];
            let light = Vec3::from(Color::from_srgb(red, green, blue).to_linear());
            let coverage = f32::from(alpha) / 255.0;
            Rgba(BACKGROUND.lerp(light, coverage).extend(coverage).into())
        });
        let count = |key: &str| report[key].as_f64().unwrap() as f32;
        (picture, count("triangles") / count("visible"))
    }
}

/// The root mean square over the units' pixels, after a slight blur.
fn difference(pictures: [&Rgba32FImage; 2]) -> f32 {
    let [own, full] = pictures.map(|picture| imageops::blur(picture, BLUR_PX));
    let encoded = |pixel: Vec4| {
        pixel.xyz().map(|light| 255.0 * (1.055 * light.powf(1.0 / 2.4) - 0.055).max(0.0))
    };
    let pairs = own.pixels().zip(full.pixels()).map(|(a, b)| [a.0, b.0].map(Vec4::from));
    let covered = pairs.filter(|[a, b]| a.w.max(b.w) > 0.05);
    let squares =
        Vec::from_iter(covered.map(|[a, b]| encoded(a).distance_squared(encoded(b)) / 3.0));
    assert!(squares.len() > 200, "only {} pixels are covered", squares.len());
    (squares.iter().sum::<f32>() / squares.len() as f32).sqrt()
}

/// Prints a row of a table: the difference at each size, and the triangles of a unit.
fn assert_looks_like_full_detail(subject: &Subject) {
    let found = LIMITS.map(|(height_px, _)| {
        let [(own, triangles), (full, _)] =
            ["auto", "0"].map(|level| subject.draw(height_px, level));
        (difference([&own, &full]), triangles)
    });
    let cells = found.map(|(difference, triangles)| format!("{difference:.1} ({triangles:.0})"));
    let row = format!("| {} | {} |", subject.model["name"].as_str().unwrap(), cells.join(" | "));
    println!("{row}");
    for ((difference, triangles), (height_px, limit)) in found.into_iter().zip(LIMITS) {
        assert!(difference <= limit && triangles <= MOST_TRIANGLES_PER_PIXEL * height_px, "{row}");
    }
}

#[test]
fn the_soldier_looks_like_full_detail() {
    assert_looks_like_full_detail(&Subject::new("builtin:soldier"));
}

#[test]
fn a_painted_face_survives() {
    let subject = Subject::case("painted-face");
    // Nothing but the eyes, which are five pixels wide, is darker than the ambient light on white.
    let [own, full] = ["auto", "0"].map(|level| {
        let (picture, _) = subject.draw(128.0, level);
        picture.pixels().filter(|pixel| pixel[3] == 1.0 && pixel[1] < 0.12).count() as f32
    });
    assert!(full > 10.0 && (own / full - 1.0).abs() < 0.3, "{own} dark pixels, not {full}");
}

#[test]
fn no_level_shows_the_body_under_a_coat() {
    let subject = Subject::case("coat-over-body");
    for level in 0..subject.model["lods"].as_array().unwrap().len() {
        let (picture, _) = subject.draw(64.0, &level.to_string());
        let covered = Vec::from_iter(picture.pixels().filter(|pixel| pixel[3] == 1.0));
        let red = covered.iter().filter(|pixel| pixel[0] > 0.5 * pixel[2]).count();
        assert!(covered.len() > 3000 && red == 0, "level {level}: {red} of {}", covered.len());
    }
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn the_knight_and_cesium_man_look_like_full_detail() {
    for character in ["kaykit-knight/Knight.glb", "cesium-man/CesiumMan.glb"] {
        assert_looks_like_full_detail(&Subject::new(corpus().join(character)));
    }
}

#[test]
#[ignore = "takes minutes without a GPU"]
fn every_corpus_character_looks_like_full_detail() {
    for character in CHARACTERS {
        assert_looks_like_full_detail(&Subject::new(corpus().join(character)));
    }
}
