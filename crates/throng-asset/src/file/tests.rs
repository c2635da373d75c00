use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use super::container::{self, Packing, Section};
use crate::data::{ExtraWeights, ModelData, Span, Storage, TextureData, Vertex};
use crate::test_models::{post, post_data, varied_post_data};
use crate::{LoadErrorKind, Model};

/// With all that version 2 adds.
fn textured_post() -> ModelData {
    let mut data = post_data();
    data.texels = (0..3 * 2 + 2 + 1).map(|index| [index; 4]).collect();
    data.blocks = (0..2 + 1 + 1 + 1).map(|index| [64 + index; 16]).collect();
    let storage = Storage::Bc7 { allows_etc2: true };
    data.meta.textures = vec![
        TextureData::new([3, 2], true, Span::new(0..9)),
        TextureData { storage, ..TextureData::new([7, 3], false, Span::new(0..5)) },
    ];
    (data.meta.materials[0].flat_shaded, data.meta.materials[0].is_atlas) = (true, true);
    data
}

#[test]
fn a_model_survives_the_file() {
    let bytes = Model::from_data(textured_post()).unwrap().to_bytes();
    let shifted = [&[0], &bytes[..]].concat();
    let loaded = Model::from_bytes(&shifted[1..]).unwrap();
    assert_eq!(loaded.data(), &textured_post());
    assert_eq!(loaded.file_info().total_bytes, bytes.len());
    assert_eq!(loaded.to_bytes(), bytes);
}

#[test]
fn regions_skins_and_outfits_survive_the_file() {
    let mut data = varied_post_data();
    data.meta.own_skin = Some("day".into());
    let model = Model::from_bytes(&Model::from_data(data.clone()).unwrap().to_bytes()).unwrap();
    assert_eq!(model.data(), &data);
    assert!(model.skins().eq(["day", "night"]) && model.outfit_options(0).eq(["arm", "none"]));
    assert_eq!((model.region_index("trim"), model.material_index("sleeve")), (Ok(1), Ok(1)));
    assert_eq!([0, 1].map(|option| data.is_worn(1, &[option])), [true, false]);
    let plain = post().to_bytes();
    assert!(container::read(&plain).unwrap().1.iter().all(|section| &section.tag != b"VARY"));
}

#[test]
fn impossible_regions_skins_and_outfits_are_refused() {
    let faults: [fn(&mut ModelData); 11] = [
        |data| data.meta.regions[0].painted.truncate(1),
        |data| data.meta.regions[0].painted[0][0] = f32::NAN,
        |data| data.meta.regions.truncate(1),
        |data| data.meta.materials[1].region_weights = [255, 1, 0, 0],
        |data| data.meta.textures[0].srgb = true,
        |data| data.vertices[50].set_region_weights([200, 200, 0, 0]),
        |data| data.meta.skins[0].materials.truncate(1),
        |data| data.meta.skins[0].materials[0].double_sided = true,
        |data| data.meta.skins[0].vertex_colors.truncate(1),
        |data| data.meta.outfits[0].options[0].parts.push(2),
        |data| data.meta.outfits.push(data.meta.outfits[0].clone()),
    ];
    for (index, fault) in faults.iter().enumerate() {
        let mut data = varied_post_data();
        fault(&mut data);
        let error = Model::from_bytes(&super::encode(&data).0).unwrap_err();
        assert!(matches!(error.kind(), LoadErrorKind::Invalid(_)), "fault {index}: {error}");
    }
}

#[test]
fn every_truncation_is_an_error() {
    let bytes = post().to_bytes();
    for length in 0..bytes.len() {
        let error = Model::from_bytes(&bytes[..length]).unwrap_err();
        assert!(error.to_string().contains("cut short"), "{length}: {error}");
    }
}

#[test]
fn every_changed_byte_and_any_extra_one_is_an_error() {
    let mut bytes = post().to_bytes();
    for index in 0..bytes.len() {
        bytes[index] ^= 1 << (index % 8);
        assert!(Model::from_bytes(&bytes).is_err(), "byte {index}");
        bytes[index] ^= 1 << (index % 8);
    }
    bytes.push(0);
    assert!(Model::from_bytes(&bytes).is_err());
}

#[test]
fn an_error_names_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cut.throng");
    std::fs::write(&path, &post().to_bytes()[..500]).unwrap();
    let message = Model::load(&path).unwrap_err().to_string();
    assert!(message.contains("cut.throng") && message.contains("damaged"), "{message}");
}

#[test]
fn a_newer_version_is_refused() {
    let mut bytes = post().to_bytes();
    bytes[8] += 1;
    assert!(matches!(
        Model::from_bytes(&bytes).unwrap_err().kind(),
        LoadErrorKind::NewerVersion(3)
    ));
}

#[test]
fn only_optional_unknown_sections_are_skipped() {
    let bytes = post().to_bytes();
    for required in [false, true] {
        let mut sections = container::read(&bytes).unwrap().1;
        sections
            .insert(1, Section { tag: *b"NEXT", required, bytes: b"later".into(), packing: None });
        assert_eq!(Model::from_bytes(&container::write(&sections)).is_err(), required);
    }
}

#[test]
fn a_false_unpacked_length_is_refused() {
    let file = post().to_bytes();
    let claiming = |tags: &[&[u8; 4]], padding: usize, length: fn(usize) -> usize| {
        let mut sections = container::read(&file).unwrap().1;
        for section in sections.iter_mut().filter(|section| tags.contains(&&section.tag)) {
            let unpacked_length = length(section.unpacked_length()) as u32;
            section.packing = Some(Packing { unpacked_length, ..section.packing.unwrap() });
            section.bytes.to_mut().extend(std::iter::repeat_n(0, padding));
        }
        container::write(&sections)
    };
    // These fail on the table alone.
    for (file, cause) in [
        (claiming(&[b"VERT"], 0, |_| u32::MAX as usize), "VERT does not unpack to the 4294967295"),
        (claiming(&[b"VERT", b"BONE"], 1 << 20, |_| 3 << 28), "over 1 GiB"),
    ] {
        let error = container::read(&file).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
    for (file, cause) in [
        (claiming(&[b"META"], 1 << 17, |_| 100 << 20), "metadata is over 16 MiB"),
        (claiming(&[b"VERT"], 1 << 20, |_| 1 << 29), "VERT does not unpack"),
        (claiming(&[b"VERT"], 0, |length| length + 32), "VERT does not unpack"),
        (claiming(&[b"VERT"], 0, |length| length - 32), "VERT does not unpack"),
    ] {
        let error = Model::from_bytes(&file).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn impossible_contents_are_refused_despite_valid_checksums() {
    let faults: [fn(&mut ModelData); 25] = [
        |data| data.meta.textures[0].size = [0, 4],
        |data| data.meta.textures[0].size = [u32::MAX; 2],
        |data| data.meta.textures[0].size = [4, 4],
        |data| data.meta.textures[0].side = 8,
        |data| data.meta.textures[1].storage = Storage::Rgba8,
        |data| data.blocks.truncate(4),
        |data| data.indices[0] = 1000,
        |data| data.vertices[0].bones[3] = 2,
        |data| data.vertices[0].weights = [200, 0, 0, 0],
        |data| data.vertices[0].part = 1,
        |data| data.matrices[3].0[0][0] = half::f16::NAN,
        |data| data.frames[5].time = -1.0,
        |data| data.meta.nodes[0].parent = Some(1),
        |data| data.meta.clips[0].frames.count = u32::MAX,
        |data| data.meta.sockets[0].bone = 9,
        |data| data.meta.levels.clear(),
        |data| data.meta.masks[0].weights.push(1.0),
        |data| data.meta.masks[0].weights[0] = 1.5,
        |data| data.meta.materials[0].mean.roughness = f32::NAN,
        |data| data.meta.levels[0].weights = 5,
        |data| data.extra_weights.push(ExtraWeights::default()),
        |data| data.extra_weights.resize(48, ExtraWeights { bones: [2; 4], weights: [1; 4] }),
        |data| data.meta.clips[0].duration = 1e30,
        |data| data.meta.clips[1].frames = data.meta.clips[0].frames,
        |data| data.meta.clips[1].tracks = data.meta.clips[0].tracks.clone(),
    ];
    for (index, fault) in faults.iter().enumerate() {
        let mut data = textured_post();
        fault(&mut data);
        let error = Model::from_bytes(&super::encode(&data).0).unwrap_err();
        assert!(matches!(error.kind(), LoadErrorKind::Invalid(_)), "fault {index}: {error}");
    }
}

#[test]
fn packed_vertices_keep_their_normal_material_and_weight_sum() {
    for step in 0..500 {
        let x = step as f32;
        let normal = glam::Vec3::new(x.sin(), (x * 1.7).cos(), (x * 0.3).sin()).normalize();
        let mut vertex = Vertex::default();
        vertex.set_material(4095 - step);
        vertex.set_normal(normal);
        vertex.set_influences(&[(7, x), (3, 31.0), (5, 0.01), (3, 2.0), (9, 77.7), (1, 40.0)], 4);
        assert!(vertex.normal().angle_between(normal) < 0.006);
        assert_eq!(vertex.material(), 4095 - step);
        assert_eq!(vertex.weights.map(u32::from).iter().sum::<u32>(), 255);
        assert!(vertex.weights.is_sorted_by(|a, b| a >= b));
    }
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_changed_section_with_valid_checksums_is_refused_or_can_be_posed(
        section: Index,
        changes in prop::collection::vec(any::<(Index, u8)>(), 1..4),
    ) {
        let file = super::encode(&textured_post()).0;
        let mut sections = container::read(&file).unwrap().1;
        // The metadata is the smallest part of the file, but holds most of what can go wrong.
        let chosen = section.index(2 * sections.len()).saturating_sub(sections.len());
        let mut bytes = sections[chosen].unpack().unwrap().into_owned();
        for (at, byte) in changes {
            let at = at.index(bytes.len() + 1);
            bytes.resize(bytes.len().max(at + 1), 0);
            bytes[at] = byte;
        }
        (sections[chosen].bytes, sections[chosen].packing) = (bytes.into(), None);
        match Model::from_bytes(&container::write(&sections)) {
            Err(error) => prop_assert!(matches!(error.kind(), LoadErrorKind::Invalid(_))),
            Ok(model) => {
                for texture in &model.data().meta.textures {
                    let [width, height] = texture.size;
                    prop_assert_eq!(model.data().mip_texels(texture, 0).len() as u32, width * height);
                }
                for pose in model.clips().map(|clip| clip.pose(0.6)) {
                    let blended = pose.blend(model.rest_pose(), 0.5).unwrap();
                    prop_assert!(blended.positions(0).and(pose.positions(model.levels().len() - 1)).is_some());
                    prop_assert_eq!(pose.socket(0).is_some(), model.sockets().len() > 0);
                }
            }
        }
    }
}
