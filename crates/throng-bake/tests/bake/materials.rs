//! Colours, team colour and textures.

use glam::Vec2;
use serde_json::json;
use throng_asset::Model;
use throng_asset::data::{AlphaMode, Facing, Vertex, Wrap, srgb8_from_linear};

use crate::support::*;

fn first_vertex(model: &Model) -> Vertex {
    model.data().vertices[0]
}

fn halves(side: u32) -> Vec<u8> {
    png(side, |x, _| if x < side / 2 { [255, 0, 0, 255] } else { [0, 0, 255, 255] })
}

#[test]
fn vertex_colour_factor_and_a_flat_texture_multiply_into_the_vertices() {
    let mut gltf = Gltf::figure();
    gltf.embed_texture(&png(4, |_, _| [255, 255, 0, 9]));
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([0.5, 1, 1, 0.5]);
    gltf.primitive()["attributes"]["COLOR_0"] = gltf.floats(&[[0.5, 0.5, 1.0]; 6]).into();
    let model = gltf.bake();
    assert_eq!(
        first_vertex(&model).color,
        [srgb8_from_linear(0.25), srgb8_from_linear(0.5), 0, 255]
    );
    assert!(model.data().meta.textures.is_empty());
    assert_eq!(model.data().meta.team_color, [1.0; 3]);
}

#[test]
fn a_team_material_keeps_its_brightness_and_gives_up_its_hue() {
    let mut gltf = Gltf::figure();
    gltf.json["materials"][0]["pbrMetallicRoughness"] =
        json!({"baseColorFactor": [0.125, 0.25, 0.5, 1]});
    let by_recipe = gltf.bake_recipe("[[material]]\nname = 'cloth'\nteam_color = 1");
    gltf.json["materials"][0]["extras"] = json!({"team_color": 1.0});
    for model in [gltf.bake(), by_recipe] {
        let gray = srgb8_from_linear(0.5);
        assert_eq!(first_vertex(&model).color, [gray, gray, gray, 255]);
        assert_eq!(first_vertex(&model).team_weight, 255);
        assert_eq!(model.data().meta.team_color, [0.25, 0.5, 1.0]);
    }
}

#[test]
fn triangles_are_grouped_by_facing() {
    let mut gltf = Gltf::figure();
    gltf.json["materials"] =
        json!([{"alphaMode": "BLEND"}, {"doubleSided": true}, {"alphaMode": "MASK"}, {}]);
    let primitive = gltf.primitive().clone();
    let with_material = |material: usize| json!({"attributes": primitive["attributes"], "mode": 5, "material": material});
    gltf.json["meshes"][0]["primitives"] = (0..4).map(with_material).collect();
    let model = gltf.bake();
    let draws =
        model.data().meta.levels[0].draws.iter().map(|draw| (draw.facing, draw.indices.count));
    assert_eq!(
        Vec::from_iter(draws),
        [(Facing::Front, 12), (Facing::Both, 12), (Facing::Cutout, 24)]
    );
}

#[test]
fn a_texture_keeps_its_sampler_and_its_transformed_second_uv_set() {
    let mut gltf = Gltf::figure();
    gltf.embed_texture(&halves(100));
    gltf.json["textures"][0]["sampler"] =
        gltf.push("samplers", json!({"magFilter": 9728, "wrapS": 33071, "wrapT": 33648})).into();
    gltf.primitive()["attributes"]["TEXCOORD_1"] = gltf.floats(&[[1.0, 0.0]; 6]).into();
    let transform = json!({"offset": [0, 3], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 1], "texCoord": 1});
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": transform});
    let model = gltf.bake();
    let (meta, stored) =
        (&model.data().meta, Vec2::from(first_vertex(&model).uv.map(f32::from)) / 65535.0);
    let material = &meta.materials[0];
    let uv = Vec2::from(material.uv_min) + Vec2::from(material.uv_extent) * stored;
    assert_near(uv.extend(0.0), [0.0, 1.0, 0.0], 1e-4);
    let used = material.base_color_texture.unwrap();
    assert_eq!(
        (used.wrap, used.nearest, meta.textures[0].size),
        ([Wrap::Clamp, Wrap::Mirror], true, [100; 2])
    );
    assert_eq!(gltf.bake_recipe("texture_size = 64").data().meta.textures[0].side, 64);
}

#[test]
fn mips_stop_before_a_palette_bleeds_but_not_for_fine_detail() {
    let max_mip =
        |gltf: &Gltf| gltf.bake().data().meta.materials[0].base_color_texture.unwrap().max_mip;
    let mut detailed = Gltf::figure();
    detailed
        .embed_texture(&png(256, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    assert_eq!(max_mip(&detailed), 8);

    // Swatches of 32 texels stay apart until each is one texel.
    let mut palette = Gltf::figure();
    palette.embed_texture(&png(256, |x, y| {
        if (x / 32, y / 32) == (2, 2) { [200, 0, 0, 255] } else { [255; 4] }
    }));
    palette.primitive()["attributes"]["TEXCOORD_0"] = palette.floats(&[[2.5 / 8.0; 2]; 6]).into();
    assert_eq!(max_mip(&palette), 5);
}

#[test]
fn a_missing_or_damaged_image_is_a_warning_and_a_plain_colour() {
    let (mut missing, mut damaged) = (Gltf::figure(), Gltf::figure());
    missing.texture(json!({"uri": "skin.png"}));
    damaged.embed_texture(&halves(64)[..60]);
    for (gltf, cause) in [(missing, "skin.png"), (damaged, "does not decode")] {
        let model = gltf.bake_recipe("");
        assert_warns(&model, &["plain colour", cause]);
        assert_eq!(model.data().meta.materials[0].base_color_texture, None);
    }
}

#[test]
fn a_recipe_overrides_a_material() {
    let folder = Folder::new();
    folder.write("art/halves.png", halves(64));
    folder.write("figure.glb", Gltf::figure().glb());
    let recipe = "source = 'figure.glb'\n[[material]]\nname = 'cloth'\ncolor = '#8040FF80'\n\
                  texture = 'art\\halves.png'\nalpha_cutoff = 0.25\ndouble-sided = true";
    let model = throng_bake::bake(folder.write("red.toml", recipe), &Default::default()).unwrap();
    let material = &model.data().meta.materials[0];
    assert_eq!(first_vertex(&model).color, [0x80, 0x40, 0xff, 0x80]);
    assert_eq!((material.alpha_mode, material.double_sided), (AlphaMode::Mask(0.25), true));
    assert_eq!(model.data().mip_texels(&model.data().meta.textures[0], 0)[0], [255, 0, 0, 255]);

    let mut textured = Gltf::figure();
    textured.embed_texture(&halves(64));
    assert!(
        textured
            .bake_recipe("material = [{ name = 'cloth', texture = false }]")
            .data()
            .meta
            .textures
            .is_empty()
    );
}
