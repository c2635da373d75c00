//! A baked file with valid checksums is refused, or can be posed, played, decoded and written again.

#![no_main]

use throng::glam::Vec3;
use throng::{Crowd, Model, Ray, Transform};
use throng_fuzz::exercise;

/// Writes the checksums that `docs/format.md` describes.
fn mend(file: &mut [u8]) -> Option<()> {
    let word =
        |file: &[u8], at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?) as usize);
    let table_end = 16 + 24 * word(file, 12)?;
    let mut end = table_end + 4;
    for entry in (16..table_end).step_by(24) {
        let start = end.next_multiple_of(16);
        end = start + word(file, entry + 8)?;
        let checksum = crc32fast::hash(file.get(start..end)?);
        file[entry + 16..][..4].copy_from_slice(&checksum.to_le_bytes());
    }
    let checksum = crc32fast::hash(file.get(..table_end)?);
    file.get_mut(table_end..table_end + 4)?.copy_from_slice(&checksum.to_le_bytes());
    Some(())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut file = input.to_vec();
    mend(&mut file);
    let Ok(model) = Model::from_bytes(&file) else { return };
    exercise(&model);
    assert!(Model::from_bytes(&model.to_bytes()).unwrap().data() == model.data());
    for texture in &model.data().meta.textures {
        for mip in 0..texture.mip_count() {
            let [width, height] = texture.mip_size(mip);
            assert_eq!(model.data().mip_texels(texture, mip).len() as u32, width * height);
        }
    }

    let mut crowd = Crowd::new();
    let id = crowd.add_model(model);
    let unit = crowd.spawn(id, Transform::IDENTITY).unwrap();
    for clip in Vec::from_iter(crowd.clips(id).unwrap().take(4)) {
        crowd.crossfade(unit, clip, 0.2).unwrap();
        for seconds in [0.1, 2.0] {
            crowd.advance(seconds).unwrap();
            std::hint::black_box((
                crowd.events().count(),
                crowd.pick(Ray::new(Vec3::Y, Vec3::NEG_Y), !0),
            ));
        }
    }
});
