//! `render` and `bench crowd`.

use crate::support::*;

fn folder_with_soldier() -> Folder {
    let folder = Folder::new();
    folder.json("bake builtin:soldier -o soldier.throng");
    folder
}

#[test]
fn culling_changes_no_pixel_default_limits_only_round_and_the_counts_add_up() {
    let folder = folder_with_soldier();
    let scene =
        "render soldier.throng --count 2500 --camera ground --size 240x136 --time 0.4 -o out.png";
    let picture = |flags: &str| (folder.json(&format!("{scene} {flags}")), folder.read("out.png"));
    for raster in ["auto", "compute", "hardware"] {
        let (report, culled) = picture(&format!("--raster {raster}"));
        let (all, unculled) = picture(&format!("--raster {raster} --no-cull"));
        assert!(culled == unculled && all["visible"] == 2500, "{raster}");
        assert!(report["culled"].as_u64().unwrap() > 100);
        // Default limits have no compressed textures, which a GPU filters with other rounding.
        let [full, baseline] = [culled, picture(&format!("--raster {raster} --baseline")).1]
            .map(|file| image::load_from_memory(&file).unwrap().into_bytes());
        assert!(std::iter::zip(full, baseline).all(|(a, b)| a.abs_diff(b) <= 2), "{raster}");
    }

    let (report, _) = picture("--draw-distance 60 --views 2 --shadows --floor --show level");
    let [visible, culled, too_far] =
        ["visible", "culled", "too_far"].map(|key| report[key].as_u64().unwrap());
    let by_level =
        report["lod_units"].as_array().unwrap().iter().map(|units| units.as_u64().unwrap());
    assert_eq!((visible + culled + too_far, by_level.sum()), (2500, visible));
    assert!(visible > 0 && report["shadow_casters"].as_u64().unwrap() > 0);
}

#[test]
fn lights_and_an_environment_colour_the_floor_and_bad_ones_are_refused() {
    let folder = Folder::new();
    let mut hdr = Vec::new();
    image::codecs::hdr::HdrEncoder::new(&mut hdr)
        .encode(&[image::Rgb([0.0, 0.0, 4.0]); 8], 4, 2)
        .unwrap();
    folder.write("sky.hdr", &hdr);
    folder.write("cut.hdr", &hdr[..hdr.len() - 9]);
    let scene = "render builtin:sword --count 16 --floor --size 64x36 -o out.png";
    let floor = |flags: &str| {
        let report = folder.json(&format!("{scene} {flags}"));
        let picture = image::load_from_memory(&folder.read("out.png")).unwrap().into_rgb8();
        (report, picture.get_pixel(32, 18).0)
    };
    let [(_, plain), (report, lit), (_, [red, green, blue])] =
        ["", "--lights 9", "--environment sky.hdr"].map(floor);
    assert!(report["lights"] == 9 && report["thinned_lights"] == 0 && lit[0] > plain[0] + 20);
    // The floor's grey of 0.18, under the sun alone and with 4 more.
    assert_eq!([red, green, blue], [96, 96, 236]);
    folder.fails(&format!("{scene} --environment cut.hdr"), 1, &["cut.hdr"]);
    folder.fails(&format!("{scene} --lights 999999999"), 1, &["999999999 lights"]);
}

#[test]
fn draws_and_uploads_do_not_grow_with_the_units() {
    let folder = folder_with_soldier();
    let [few, many] = [9, 5000].map(|count| {
        folder.json(&format!(
            "bench crowd soldier.throng --count {count} --attach AP_hand_r=builtin:sword --views 2 \
             --lod 6 --raster hardware --size 64x64 --frames 2"
        ))
    });
    assert_eq!(many["units"], 10_000);
    for key in ["draws", "upload_bytes_per_frame"] {
        assert!(few[key] == many[key] && few[key].as_u64().unwrap() > 0, "{key}");
    }
    for key in ["frame_ms_median", "frame_ms_p99", "cpu_ms_median", "gpu_bytes"] {
        assert!(many[key].is_number(), "{key}");
    }
}

#[test]
fn bench_all_prints_a_row_for_each_scene() {
    let report = Folder::new().json("bench all --size 32x18 --count 100 --seconds 0");
    let scenes = report["scenes"].as_array().unwrap();
    assert_eq!(scenes.len(), 13);
    for scene in scenes {
        assert!(
            scene["frame_ms_median"].is_f64() && scene["triangles"].as_u64() > Some(0),
            "{scene}"
        );
        let name = scene["name"].as_str().unwrap();
        assert!(
            !name.ends_with("compute") || scene["compute_units"] == scene["visible"],
            "{scene}"
        );
        assert!(!name.ends_with("hardware") || scene["compute_units"] == 0, "{scene}");
    }
}
