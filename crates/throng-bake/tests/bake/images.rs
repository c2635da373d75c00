//! Every kind of image file.

use std::io::Cursor;

use image::{ImageFormat, RgbImage};
use serde_json::json;
use throng_asset::Model;
use throng_bake::{BakeErrorKind, BakeOptions};

use crate::support::*;

const KTX2: [&[u8]; 3] = [
    include_bytes!("../images/etc1s.ktx2"),
    include_bytes!("../images/uastc.ktx2"),
    include_bytes!("../images/uastc-zstd.ktx2"),
];
const QUARTERS: [[u8; 4]; 4] =
    [[220, 30, 30, 255], [30, 200, 60, 255], [40, 60, 230, 255], [240, 240, 240, 0]];

/// The figure with an image that a required extension names.
fn with_image(bytes: &[u8], extension: &str) -> Gltf {
    let mut gltf = Gltf::figure();
    gltf.embed_texture(bytes);
    gltf.json["materials"][0]["alphaMode"] = json!("BLEND");
    gltf.json["textures"][0] = json!({"extensions": {extension: {"source": 0}}});
    gltf.json["extensionsRequired"] = json!([extension]);
    gltf
}

fn assert_has_quarters(model: &Model, channels: usize) {
    assert_eq!(Vec::from_iter(model.warnings()), [""; 0]);
    let texture = &model.data().meta.textures[0];
    let [width, height] = texture.size.map(|texels| texels as usize);
    for (quarter, expected) in QUARTERS.iter().enumerate() {
        let [x, y] = [(quarter % 2, width), (quarter / 2, height)]
            .map(|(half, side)| side / 8 + half * side * 3 / 4);
        let texel = model.data().mip_texels(texture, 0)[y * width + x];
        let is_near = (0..channels).all(|at| texel[at].abs_diff(expected[at]) <= 12);
        assert!(is_near, "{texel:?} is not {expected:?}");
    }
}

#[test]
fn ktx2_images_decode_whatever_their_codec() {
    for bytes in KTX2 {
        assert_has_quarters(&with_image(bytes, "KHR_texture_basisu").bake(), 4);
    }
}

#[test]
fn a_damaged_ktx2_image_is_never_a_panic() {
    for whole in KTX2 {
        let cut = with_image(&whole[..whole.len() - 9], "KHR_texture_basisu").bake();
        assert_warns(&cut, &["plain colour", "KTX2"]);
        let flips = (12..128).map(|at| (at, vec![whole[at] ^ 0x80]));
        // Offsets and counts whose sums and products overflow.
        let huge = (12..104).step_by(4).map(|at| (at, vec![0xff; 8]));
        for (at, damage) in flips.chain(huge) {
            let mut bytes = whole.to_vec();
            bytes[at..at + damage.len()].copy_from_slice(&damage);
            if let Err(error) = with_image(&bytes, "KHR_texture_basisu")
                .try_bake(&BakeOptions::new().texture_size(64))
            {
                assert_says(error, &["image 0", "the limit is 16384 a side"]);
            }
        }
    }
}

#[test]
fn other_images_of_any_shape_decode_and_are_scaled_down() {
    let (width, height) = (2100, 37);
    let image = RgbImage::from_fn(width, height, |x, y| {
        let [red, green, blue, _] = QUARTERS[(2 * x / width + 2 * (2 * y / height)) as usize];
        [red, green, blue].into()
    });
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let mut bytes = Cursor::new(Vec::new());
        image.write_to(&mut bytes, format).unwrap();
        let gltf = with_image(bytes.get_ref(), "EXT_texture_webp");
        let model = gltf.try_bake(&BakeOptions::new().texture_size(256)).unwrap();
        assert_eq!(model.data().meta.textures[0].size, [256, 37]);
        assert_has_quarters(&model, 3);
    }
    let error = Gltf::figure().try_bake(&BakeOptions::new().texture_size(100)).unwrap_err();
    assert!(matches!(error.kind(), BakeErrorKind::Setting(_)), "{error}");
}
