//! `demo` with no display.

use crate::support::*;

#[test]
fn with_no_display_it_draws_both_armies_on_grass() {
    let folder = Folder::new();
    let mut command = folder.command("demo --count 640 --size 640x360 --frames 2");
    json_of(command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    let picture = image::load_from_memory(&folder.read("demo.png")).unwrap().into_rgb8();
    // Between the score, the map, the help and the panel.
    let middle = image::imageops::crop_imm(&picture, 210, 110, 165, 195).to_image();
    for channel in 0..3 {
        let leads = |pixel: &&image::Rgb<u8>| {
            (1..3).all(|step| pixel[channel].saturating_sub(pixel[(channel + step) % 3]) > 10)
        };
        assert!(middle.pixels().filter(leads).count() > 100, "channel {channel}");
    }
    folder.fails("demo --count 1", 2, &["--count"]);
}

#[test]
fn at_night_torches_light_the_field_and_the_sky_is_dark() {
    let folder = Folder::new();
    let mut command = folder.command("demo --night --count 640 --size 640x360 --msaa 1 --frames 1");
    json_of(command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    let picture = image::load_from_memory(&folder.read("demo.png")).unwrap().into_rgb8();
    let middle = image::imageops::crop_imm(&picture, 210, 110, 165, 195).to_image();
    let is_warm =
        |pixel: &&image::Rgb<u8>| pixel[0] > 120 && pixel[0] > pixel[1] && pixel[1] > pixel[2];
    assert!(middle.pixels().filter(is_warm).count() > 500);
    assert!(picture.get_pixel(20, 10).0.iter().all(|&channel| channel < 70));
}
