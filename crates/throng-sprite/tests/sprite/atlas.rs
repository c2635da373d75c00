//! Packing, and stored atlases.

use proptest::prelude::*;
use throng_sprite::glam::UVec2;
use throng_sprite::*;

use crate::host::*;

const VERSION_1: &[u8] = include_bytes!("version-1.atlas");

/// What the fixture holds.
fn sample_bitmaps() -> [(&'static str, Bitmap); 3] {
    let dot = |x: u32, y: u32| GREEN.alpha(f32::from((9..12).contains(&x) && (5..7).contains(&y)));
    [
        ("walk_10", Bitmap::from_fn([40, 50], |x, y| [6 * x as u8, 5 * y as u8, 0, 200])),
        ("walk_9", solid([30, 20], BLUE)),
        ("dot é", Bitmap::from_fn([100, 70], dot)),
    ]
}

fn sample_atlas() -> Atlas {
    let mut atlas = Atlas::new(AtlasOptions::new().page_size(64).trim(true)).unwrap();
    atlas.add_all(sample_bitmaps().iter().map(|(name, bitmap)| (*name, bitmap))).unwrap();
    atlas
}

fn assert_apart(atlas: &Atlas, padding: f32) {
    let padded = |(_, image): (&str, Image)| {
        let region = atlas.region(image).unwrap();
        let [position, size] = [region.position, region.size].map(|it| UVec2::from(it).as_vec2());
        (region.page, Rect::new(position - padding, size + 2.0 * padding))
    };
    let cells: Vec<(u32, Rect)> = atlas.images().map(padded).collect();
    for (index, &(page, cell)) in cells.iter().enumerate() {
        assert!(
            cell.min.min_element() >= 0.0 && cell.max.max_element() <= atlas.page_size() as f32
        );
        assert!(!cells[..index].iter().any(|other| other.0 == page && other.1.overlaps(cell)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]
    #[test]
    fn packed_rectangles_never_overlap(
        mip_levels in 1..=6u32,
        steps in prop::collection::vec(([1..70u32, 1..70u32], 0..4usize), 1..120),
    ) {
        let mut atlas = Atlas::new(AtlasOptions::new().page_size(256).mip_levels(mip_levels)).unwrap();
        for (step, &(size, choice)) in steps.iter().enumerate() {
            let image = atlas.add(&step.to_string(), &solid(size, RED)).unwrap();
            prop_assert_eq!(atlas.region(image).unwrap().size, size);
            if choice == 0 {
                let (_, image) = atlas.images().nth(size[0] as usize % atlas.images().len()).unwrap();
                atlas.remove(image).unwrap();
            }
            if step == 30 {
                atlas = Atlas::from_bytes(&atlas.to_bytes().unwrap()).unwrap();
            }
        }
        assert_apart(&atlas, [1.0, 1.0, 2.0, 4.0, 8.0, 16.0][mip_levels as usize - 1]);
        for image in Vec::from_iter(atlas.images().map(|(_, image)| image)) {
            atlas.remove(image).unwrap();
        }
        prop_assert!(atlas.usage().iter().all(|page| *page == PageUsage::default()));
    }
}

#[test]
fn occupancy_is_reported() {
    let mut atlas = small_atlas();
    atlas.add("a", &solid([24, 24], RED)).unwrap();
    let [page] = atlas.usage()[..] else { panic!("{atlas:?}") };
    assert_eq!((page.images, page.occupancy, page.reserved), (1, 576.0 / 4096.0, 0.25));
}

#[test]
fn mistakes_are_clear_errors_and_change_nothing() {
    let mut atlas = Atlas::new(AtlasOptions::new().page_size(64).max_pages(2)).unwrap();
    let (large, small) = (solid([56, 56], RED), solid([1, 1], RED));
    let gone = atlas.add("gone", &small).unwrap();
    atlas.remove(gone).unwrap();
    atlas.add("hero", &small).unwrap();
    let before = atlas.usage();
    for (error, words) in [
        (
            atlas.add("map", &solid([57, 9], RED)).err(),
            "\"map\" is 57x9, but a page of 64 holds at most 56",
        ),
        (atlas.add("hero", &small).err(), "already has an image named \"hero\""),
        (atlas.add("none", &solid([0, 4], RED)).err(), "\"none\" has no pixels"),
        (atlas.add_all([("a", &large), ("b", &large)]).err(), "no room for \"b\""),
        (atlas.image("heor").err(), "no image named \"heor\"; it has [\"hero\"]"),
        (atlas.remove(gone).err(), "was removed"),
        (Atlas::new(AtlasOptions::new().page_size(1000)).err(), "power of two"),
        (Atlas::load("missing.atlas").err(), "missing.atlas: "),
        (Bitmap::load("Cargo.toml").err(), "Cargo.toml: not a usable image"),
        (Bitmap::new([2, 2], &[0; 15]).err(), "takes 16 bytes"),
    ] {
        let error = error.expect(words).to_string();
        assert!(error.contains(words), "{error}");
    }
    assert_eq!(atlas.usage(), before);
}

#[test]
fn an_atlas_of_version_1_still_opens_and_draws() {
    let (mut host, stored) = (Host::new(), Atlas::from_bytes(VERSION_1).unwrap());
    let dot = stored.region(stored.image("dot é").unwrap()).unwrap();
    assert_eq!((stored.page_count(), dot.size, dot.trimmed), (2, [5, 4], [8, 4]));
    for (name, bitmap) in sample_bitmaps() {
        let mut plain = Atlas::new(AtlasOptions::new().page_size(128)).unwrap();
        plain.add(name, &bitmap).unwrap();
        let [got, expected] = [&stored, &plain].map(|atlas| {
            let sprite = Sprite::new(atlas.image(name).unwrap()).sampling(Sampling::PixelExact);
            host.paint(atlas, |canvas| canvas.draw(sprite.at([64.0, 64.0])))
        });
        assert!(got == expected && got.ink().size().x > 0.0, "{name}");
    }
}

#[test]
fn an_atlas_comes_back_from_its_bytes() {
    let atlas = sample_atlas();
    let bytes = atlas.to_bytes().unwrap();
    let loaded = Atlas::from_bytes(&bytes).unwrap();
    assert_eq!(loaded.to_bytes().unwrap(), bytes);
    for (name, image) in atlas.images() {
        assert_eq!(
            loaded.region(loaded.image(name).unwrap()).unwrap(),
            atlas.region(image).unwrap()
        );
    }
    assert!(
        (0..2).all(|page| loaded.page_picture(page).unwrap() == atlas.page_picture(page).unwrap())
    );
}

#[test]
fn damaged_and_newer_files_are_refused() {
    for index in 0..VERSION_1.len() {
        assert!(Atlas::from_bytes(&VERSION_1[..index]).is_err());
        let mut bytes = VERSION_1.to_vec();
        bytes[index] ^= 0x90;
        assert!(Atlas::from_bytes(&bytes).is_err());

        // A faulty writer's checksum is right.
        let (checked, checksum) = bytes.split_at_mut(VERSION_1.len() - 4);
        checksum.copy_from_slice(&crc32fast::hash(checked).to_le_bytes());
        if let Ok(atlas) = Atlas::from_bytes(&bytes) {
            assert_apart(&atlas, 4.0);
        }
    }
    let mut newer = VERSION_1.to_vec();
    newer[8] = ATLAS_FORMAT_VERSION as u8 + 1;
    assert!(Atlas::from_bytes(&newer).unwrap_err().to_string().contains("update Throng"));
}

#[test]
fn a_flip_book_shows_numbered_frames_in_turn() {
    let atlas = sample_atlas();
    let [first, last] = ["walk_9", "walk_10"].map(|name| atlas.image(name).unwrap());
    let book = FlipBook::new(atlas.frames("walk_").unwrap(), 4.0).unwrap();
    let times = [-0.1, 0.0, 0.25, 0.6];
    assert_eq!(times.map(|time| book.frame(time)), [last, first, last, first]);
    let book = book.looping(false);
    assert_eq!(times.map(|time| book.frame(time)), [first, first, last, last]);
    assert!(atlas.frames("run_").is_err() && FlipBook::new([], 4.0).is_err());
}
