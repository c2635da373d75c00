//! A saved crowd with a valid checksum is refused, or can be saved again, posed, picked and played.

#![no_main]

use std::sync::LazyLock;

use throng::glam::Vec3;
use throng::{Crowd, Model, Ray};
use throng_asset::test_models;
use twox_hash::XxHash3_64;

/// It has the models that the seed names.
static EMPTY: LazyLock<Crowd> = LazyLock::new(|| {
    let (mut crowd, mut varied) = (Crowd::new(), test_models::varied_post_data());
    varied.meta.name = "varied".into();
    for data in [test_models::post_data(), varied, test_models::leg_data()] {
        crowd.add_model(Model::from_data(data).unwrap());
    }
    crowd
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let body = &input[..input.len().saturating_sub(8)];
    let save = [body, &XxHash3_64::oneshot(body).to_le_bytes()].concat();
    let mut crowd = EMPTY.clone();
    if crowd.restore(&save).is_err() {
        return;
    }
    EMPTY.clone().restore(&crowd.save()).unwrap();
    for seconds in [0.0, 0.1, 2.0] {
        for unit in crowd.units().take(32) {
            crowd.posed_vertices(unit, 0).unwrap();
            crowd.playback(unit).unwrap();
        }
        std::hint::black_box(crowd.events().map(|event| event.name().len()).sum::<usize>());
        std::hint::black_box(crowd.pick(Ray::new(Vec3::Y, Vec3::NEG_Y), !0));
        // A save may have a time scale that makes any step too long.
        _ = crowd.advance(seconds);
    }
    Vec::from_iter(crowd.units()).into_iter().for_each(|unit| _ = crowd.despawn(unit));
    assert!(crowd.is_empty());
});
