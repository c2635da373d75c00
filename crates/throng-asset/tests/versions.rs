//! A file of each format version, which every later release must open.

use glam::Vec3;
use throng_asset::Model;
use throng_asset::data::{Storage, Wrap};

const VERSION_1: &[u8] = include_bytes!("v1/soldier.throng");
const VERSION_2: &[u8] = include_bytes!("v2/sword.throng");

#[test]
fn version_1_opens_whole() {
    let model = Model::from_bytes(VERSION_1).unwrap();
    assert_eq!((model.name(), model.joint_count(), model.frame_count()), ("soldier", 21, 37));
    assert!(model.parts().eq(["body", "helmet"]) && model.masks().eq(["upper_body"]));
    assert!(model.sockets().eq(["AP_hand_l", "AP_hand_r"]));
    let levels = model.levels().map(|level| (level.triangle_count(), level.vertex_count()));
    assert!(levels.eq([(1506, 2124), (108, 204), (8, 24)]));

    let [hit, charge] = ["hit", "charge"].map(|name| model.clip(name).unwrap());
    assert!(!hit.is_looping() && charge.is_looping() && (charge.ground_speed() - 4.5).abs() < 1e-3);
    let event = hit.event_at(0).unwrap();
    let payload = event.payload();
    assert_eq!((event.name(), event.time()), ("ouch", 0.25));
    assert_eq!((payload.int, payload.float, payload.string), (-7, 1.5, "left"));

    let data = model.data();
    let linen = data.meta.materials.iter().find(|material| material.name == "linen").unwrap();
    let texture = data.meta.textures[linen.base_color_texture.unwrap().texture as usize];
    let [red, green, ..] = data.texels[texture.mip_range(0)][0];
    assert!(texture.size == [64; 2] && red.abs_diff(220) <= 2 && green.abs_diff(30) <= 2);
    assert_eq!(model.file_info().format_version, 1);
    assert!(Model::from_bytes(&model.to_bytes()).unwrap().data() == data);
}

#[test]
fn version_1_is_posed_as_its_source_is() {
    // The box and the right hand, from an evaluator that shares no code with the baker.
    let expected = [
        (
            "hit",
            0.3,
            [[-0.5679, 0.0, -0.3317], [0.4034, 1.7987, 0.3798], [-0.4936, 0.9325, 0.0672]],
        ),
        (
            "charge",
            0.45,
            [[-0.5563, 0.0612, 1.5581], [0.399, 1.7982, 2.5564], [-0.434, 1.6388, 2.3198]],
        ),
    ];
    let model = Model::from_bytes(VERSION_1).unwrap();
    for (clip, seconds, points) in expected {
        let pose = model.clip(clip).unwrap().pose(seconds);
        let positions = pose.positions(0).unwrap().into_iter();
        let low = positions.clone().fold(Vec3::MAX, Vec3::min);
        let found =
            [low, positions.fold(Vec3::MIN, Vec3::max), pose.socket(1).unwrap().w_axis.truncate()];
        for (found, point) in found.into_iter().zip(points) {
            assert!(
                found.abs_diff_eq(point.into(), 0.005 * model.bounds().diagonal()),
                "{clip}: {found}"
            );
        }
    }
}

#[test]
fn version_2_opens_whole() {
    let model = Model::from_bytes(VERSION_2).unwrap();
    let (data, info) = (model.data(), model.file_info());
    assert_eq!((info.format_version, info.total_bytes), (2, VERSION_2.len()));
    let levels = model.levels().map(|level| (level.triangle_count(), level.vertex_count()));
    assert!(levels.eq([(92, 152), (50, 62), (27, 20), (13, 26)]));

    let steel = data.meta.materials.iter().find(|material| material.name == "steel").unwrap();
    let maps = [steel.base_color_texture, steel.occlusion_texture, steel.emissive_texture];
    assert!(maps.iter().all(|used| used.unwrap().wrap == [Wrap::Mirror, Wrap::Clamp]));
    let [color, occlusion, palette] =
        maps.map(|used| data.meta.textures[used.unwrap().texture as usize]);
    assert_eq!((palette.size, palette.storage), ([3, 2], Storage::Rgba8));
    assert_eq!(data.mip_texels(&palette, 0)[2..4], [[0, 0, 255, 255], [9, 9, 9, 255]]);
    for texture in [color, occlusion] {
        assert_eq!((texture.size, texture.storage), ([50, 38], Storage::Bc7 { allows_etc2: true }));
        for (texel, index) in data.mip_texels(&texture, 0).iter().zip(0..) {
            let source = [60 + 2 * (index % 50), 40 + 3 * (index / 50), 90, 255_u32];
            assert!((0..4).all(|at| u32::from(texel[at]).abs_diff(source[at]) <= 4), "{texel:?}");
        }
    }
}

#[test]
fn version_2_opens_with_its_optional_sections() {
    let model = Model::from_bytes(include_bytes!("v2/flag.throng")).unwrap();
    let clip = model.clip("flag").unwrap();
    assert!(model.settable_morphs().eq(["billow"]) && clip.ground_speed() == 1.5);
    assert!(model.notes().next().unwrap().contains("retargeted"));
    let billowed = Vec3::new(0.5, 0.0, 0.15);
    assert!(clip.pose(0.5).positions(0).unwrap().iter().any(|it| it.distance(billowed) < 0.002));
}

#[test]
fn version_2_opens_with_its_regions_skins_and_outfits() {
    let model = Model::from_bytes(include_bytes!("v2/varied.throng")).unwrap();
    assert!(model.regions().eq(["skin"]) && model.skins().eq(["steel", "bronze"]));
    assert!(model.outfits().eq(["head"]) && model.outfit_options(0).eq(["helmet", "bare"]));
    let (data, vertices) = (model.data(), 0..model.data().vertices.len());
    assert_eq!(data.meta.regions[0].colors, [[0xf0, 0xc4, 0xa4], [0x65, 0x40, 0x29]]);
    let recolored = vertices.filter(|&at| data.skin_color(0, at) != data.skin_color(1, at));
    assert!(recolored.map(|at| data.skin_color(1, at)).any(|[red, _, blue, _]| red > blue));
    assert!(Model::from_bytes(&model.to_bytes()).unwrap().data() == data);
}
