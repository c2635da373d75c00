//! `throng bench stream`.

use crate::support::Folder;

#[test]
fn the_benchmark_adds_and_swaps_its_models_within_the_budget() {
    let flags = "--count 9 --size 96x64 --models 2 --burst 2 --upload-budget 1";
    let run = Folder::new().json(&format!("bench stream {flags}"));
    let number = |key: &str| run[key].as_f64().unwrap();
    assert!(number("frame_ms_median") > 0.0 && number("frame_ms_p99") <= number("frame_ms_worst"));
    assert!((1e6..=f64::from(1 << 20)).contains(&number("model_upload_bytes_worst")), "{run}");
    // Each of the four has a texture of its own, of over a mebibyte.
    assert!(number("loading_frames") >= 4.0 && number("units") == 209.0, "{run}");
}
