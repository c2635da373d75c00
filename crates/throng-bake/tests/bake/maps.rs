//! Metallic-roughness factors and maps.

use serde_json::{Value, json};
use throng_asset::Model;
use throng_asset::data::{MaterialData, TextureRef, linear_from_srgb8};

use crate::support::*;

fn material(model: &Model) -> &MaterialData {
    &model.data().meta.materials[0]
}

fn texel(model: &Model, used: Option<TextureRef>, [u, v]: [f32; 2]) -> [u8; 4] {
    let texture = &model.data().meta.textures[used.unwrap().texture as usize];
    let [width, height] = texture.size.map(|texels| texels as f32);
    model.data().mip_texels(texture, 0)[((v * height).floor() * width + u * width) as usize]
}

/// A texture whose left and right halves have these texels.
fn halves(gltf: &mut Gltf, left: [u8; 4], right: [u8; 4]) -> Value {
    let view = gltf.view(&png(64, |x, _| if x < 32 { left } else { right }));
    let image = gltf.push("images", json!({"bufferView": view}));
    json!({"index": gltf.push("textures", json!({"source": image}))})
}

#[track_caller]
fn assert_close<const N: usize>(actual: [f32; N], expected: [f32; N]) {
    let is_close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.02);
    assert!(is_close, "{actual:?} is not {expected:?}");
}

#[test]
fn maps_and_factors_are_kept_and_averaged_where_the_surface_reads_them() {
    let mut gltf = Gltf::figure();
    let packed = halves(&mut gltf, [0, 255, 255, 7], [255, 51, 0, 7]);
    let mut occlusion = packed.clone();
    occlusion["strength"] = json!(0.5);
    let mut normal = halves(&mut gltf, [128, 128, 255, 255], [200, 128, 230, 255]);
    normal["scale"] = json!(2);
    gltf.json["materials"][0] = json!({
        "pbrMetallicRoughness": {"metallicFactor": 0.8, "metallicRoughnessTexture": packed},
        "occlusionTexture": occlusion,
        "normalTexture": normal,
        "emissiveTexture": halves(&mut gltf, [255; 4], [0, 0, 0, 255]),
        "emissiveFactor": [1, 0.5, 0],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 2}},
    });
    // Three quarters of the surface read the left half.
    let uvs = [0.0, 0.5, 1.0].map(|v| [[0.125, v], [0.625, v]]).concat();
    gltf.primitive()["attributes"]["TEXCOORD_0"] = gltf.floats(&uvs).into();
    let model = gltf.bake();
    let (baked, mean) = (material(&model), material(&model).mean);
    assert_eq!((baked.metallic, baked.roughness, baked.emissive), (0.8, 1.0, [2.0, 1.0, 0.0]));
    assert_eq!((baked.normal_scale, baked.occlusion_strength), (2.0, 0.5));
    assert_close([mean.metallic, mean.roughness, mean.occlusion], [0.6, 0.8, 0.625]);
    assert_close(mean.emissive, [1.5, 0.75, 0.0]);
    let spaces = model.data().meta.textures.iter().map(|texture| texture.srgb);
    assert_eq!(Vec::from_iter(spaces), [false, false, true], "one texture serves two maps");
    assert_eq!(texel(&model, baked.occlusion_texture, [0.9, 0.5]), [255, 51, 0, 255]);
    assert_eq!(model.warnings().len(), 0);
}

#[test]
fn flat_maps_fold_into_factors_and_unlit_needs_none() {
    let mut gltf = Gltf::figure();
    let flat = halves(&mut gltf, [0, 102, 51, 255], [0, 102, 51, 255]);
    gltf.json["materials"][0]["pbrMetallicRoughness"] = json!({"metallicRoughnessTexture": flat});
    let model = gltf.bake();
    assert_close([material(&model).metallic, material(&model).mean.roughness], [0.2, 0.4]);
    assert!(model.data().meta.textures.is_empty());

    gltf.json["materials"][0]["normalTexture"] = halves(&mut gltf, [255; 4], [0; 4]);
    gltf.json["materials"][0]["extensions"] = json!({"KHR_materials_unlit": {}});
    let model = gltf.bake();
    assert!(material(&model).unlit && model.data().meta.textures.is_empty());
}

#[test]
fn a_map_on_a_second_uv_set_is_redrawn_or_else_averaged() {
    let mut gltf = Gltf::figure();
    gltf.json["materials"][0]["pbrMetallicRoughness"] =
        json!({"baseColorTexture": halves(&mut gltf, [255; 4], [0; 4])});
    for map in ["occlusionTexture", "normalTexture"] {
        gltf.json["materials"][0][map] =
            halves(&mut gltf, [218, 128, 218, 255], [128, 128, 255, 255]);
        gltf.json["materials"][0][map]["texCoord"] = json!(1);
    }
    // Its U runs along the first set's V.
    let turned = [0.02, 0.5, 0.98].map(|u| [[u, 1.0], [u, 0.0]]).concat();
    gltf.primitive()["attributes"]["TEXCOORD_1"] = gltf.floats(&turned).into();
    let model = gltf.bake();
    let occlusion = |uv| texel(&model, material(&model).occlusion_texture, uv)[0];
    assert_eq!([[0.2, 0.2], [0.8, 0.2], [0.2, 0.8]].map(occlusion), [218, 218, 128]);
    let [x, y, ..] = texel(&model, material(&model).normal_texture, [0.5, 0.2]);
    assert!(x.abs_diff(128) <= 1 && y.abs_diff(255 - 218) <= 1, "it leans to {x}, {y}");
    assert_eq!(model.warnings().len(), 0);

    gltf.primitive()["attributes"]["TEXCOORD_0"] = gltf.floats(&[[0.1; 2]; 6]).into();
    gltf.json["materials"][0]["occlusionTexture"]["index"] = json!(0);
    let model = gltf.bake();
    assert_warns(&model, &["\"cloth\"", "occlusion map", "mean value"]);
    assert_close([material(&model).mean.occlusion], [0.5]);
}

#[test]
fn specular_glossiness_becomes_metal_or_not() {
    let baked = |own: Value, mut gltf: Gltf| {
        gltf.json["materials"][0]["extensions"] =
            json!({"KHR_materials_pbrSpecularGlossiness": own});
        gltf.bake()
    };
    let gold = json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.8, 0.3], "glossinessFactor": 0.7});
    let paint = json!({"diffuseFactor": [1, 0.8, 0.3, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.7});
    for (own, metallic) in [(gold, 1.0), (paint, 0.0)] {
        let model = baked(own, Gltf::figure());
        assert_close([material(&model).metallic, material(&model).roughness], [metallic, 0.3]);
        assert_close(model.data().vertices[0].color.map(linear_from_srgb8), [1.0, 0.8, 0.3, 1.0]);
    }

    let mut gltf = Gltf::figure();
    let own = json!({
        "diffuseTexture": halves(&mut gltf, [0, 0, 0, 255], [200, 0, 0, 255]),
        "specularGlossinessTexture": halves(&mut gltf, [255, 255, 255, 204], [0, 0, 0, 0]),
    });
    let model = baked(own, gltf);
    let sides = |used| [0.2, 0.8].map(|u| texel(&model, used, [u, 0.5]));
    assert_eq!(sides(material(&model).base_color_texture), [[255; 4], [200, 0, 0, 255]]);
    assert_eq!(
        sides(material(&model).metallic_roughness_texture),
        [[255, 51, 255, 255], [255, 255, 0, 255]]
    );
}

#[test]
fn a_recipe_overrides_factors_and_maps() {
    let folder = Folder::new();
    folder.write("lamps.png", png(2, |x, _| [255 * x as u8; 4]));
    folder.write("figure.glb", Gltf::figure().glb());
    let recipe = "source = 'figure.glb'\n[[material]]\nname = 'cloth'\nmetallic = false\n\
                  roughness = 0.25\nemissive_texture = 'lamps.png'\nemissive_strength = 3\n\
                  normal_texture = 'lamps.png'\nnormal_scale = -1";
    let model = throng_bake::bake(folder.write("lit.toml", recipe), &Default::default()).unwrap();
    let baked = material(&model);
    assert_eq!((baked.metallic, baked.roughness, baked.emissive), (0.0, 0.25, [3.0; 3]));
    assert!(baked.normal_texture.is_some() && baked.normal_scale == -1.0);
    assert_close([baked.mean.emissive[0] / 3.0], [0.5]);
    assert!(
        material(&Gltf::figure().bake_recipe("material = { name = 'cloth', unlit = true }")).unlit
    );
}
