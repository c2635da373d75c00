//! `throng atlas`, and the 2D layer's benchmarks.

use throng::sprite::{Atlas, Bitmap, Rgba};

use crate::support::Folder;

/// Clear, but for a square of 4 pixels.
fn png(size: [u32; 2]) -> Vec<u8> {
    let is_inked = |x: u32, y: u32| (8..12).contains(&x) && (8..12).contains(&y);
    Bitmap::from_fn(size, |x, y| Rgba::WHITE.alpha(is_inked(x, y).into())).to_png().unwrap()
}

#[test]
fn files_and_folders_are_trimmed_and_packed_for_the_runtime() {
    let folder = Folder::new();
    for name in ["art/hero/walk_1.png", "art/hero/walk_2.PNG", "icon.png"] {
        folder.write(name, png([40, 30]));
    }
    folder.write("art/notes.txt", "no image");
    let report = folder.json("atlas art icon.png -o game.atlas --page-size 64 --preview");
    assert_eq!(report["pages"][0]["images"], 3);
    assert_eq!(Bitmap::load(folder.path("game.atlas.0.png")).unwrap().size(), [64, 64]);

    let atlas = Atlas::load(folder.path("game.atlas")).unwrap();
    let icon = atlas.image("icon").unwrap();
    assert_eq!((icon.size(), atlas.region(icon).unwrap().size), ([40, 30], [6, 6]));
    assert_eq!(atlas.frames("hero/walk_").unwrap().len(), 2);

    folder.json("atlas icon.png art -o again.atlas --page-size 64");
    assert_eq!(folder.read("again.atlas"), folder.read("game.atlas"));
    let untrimmed = folder.json("atlas art icon.png -o game.atlas --page-size 64 --no-trim");
    assert_eq!(untrimmed["pages"].as_array().unwrap().len(), 3);
}

#[test]
fn bad_images_are_named_and_nothing_is_lost() {
    let folder = Folder::new();
    folder.write("a.png", png([100, 20]));
    folder.write("other/a.png", png([20, 20]));
    folder.write("cut.png", &png([20, 20])[..40]);
    folder.write("empty/notes.txt", "");
    folder.write("out", "earlier");
    for (arguments, parts) in [
        ("a.png -o out --page-size 64 --no-trim", ["a.png", "100x20"]),
        ("a.png cut.png -o out", ["cut.png", "not a usable image"]),
        ("a.png missing.png -o out", ["missing.png", "os error"]),
        ("a.png other -o out", ["a.png and other", "both be named"]),
        ("empty -o out", ["empty", "no PNG"]),
        ("a.png -o out --page-size 100", ["power of two", "100"]),
        ("-o a.png other/a.png", ["a.png", "an image's name"]),
        ("a.png -o other", ["other", "not a plain file"]),
    ] {
        folder.fails(&format!("atlas {arguments}"), 1, &parts);
    }
    assert_eq!((folder.read("out"), folder.read("a.png")), (b"earlier".into(), png([100, 20])));
}

#[test]
fn sprites_take_one_draw_on_sixteen_pages_and_static_ones_upload_next_to_nothing() {
    let scene = "bench sprites --count 200 --pages 16 --size 128x128 --frames 1 --baseline";
    for (flag, upload_bytes) in [("", 200 * 36..200 * 40), ("--static", 1..4096)] {
        let report = Folder::new().json(&format!("{scene} {flag}"));
        assert!(report["draws"] == 1 && report["visible"].as_u64() > Some(190), "{report}");
        assert!(upload_bytes.contains(&report["upload_bytes_per_frame"].as_u64().unwrap()));
    }
}

#[test]
fn the_pairs_tested_grow_in_step_with_the_sprites() {
    for count in [2000.0, 20_000.0] {
        let report = Folder::new().json(&format!("bench overlap --count {count} --frames 1"));
        let per_sprite = |field: &str| report[field].as_f64().unwrap() / count;
        assert!((3.5..4.5).contains(&(2.0 * per_sprite("pairs_overlapping"))), "{report}");
        assert!(per_sprite("pairs_tested") < 12.0, "{report}");
    }
}

#[test]
fn health_bars_are_drawn_over_moving_units_in_each_view_with_no_upload_of_their_own() {
    let folder = crate::support::folder_with_triangles(&["sail"]);
    let scene = "sail.gltf --count 400 --size 256x128 --views 2 --moving --baseline --health-bars";
    let report = folder.json(&format!("bench crowd {scene} --frames 1 --screenshot bars.png"));
    let bars = &report["health_bars"];
    assert!(bars["draws"] == 2 && bars["upload_bytes"].as_u64() < Some(1024), "{bars}");
    assert!((400..=800).contains(&bars["visible"].as_u64().unwrap()), "{bars}");
    let picture = Bitmap::load(folder.path("bars.png")).unwrap();
    assert!(
        picture.bytes().chunks(4).filter(|pixel| *pixel == [0x50, 0xe0, 0x50, 255]).count() > 100
    );
}
