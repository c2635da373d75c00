//! Texture sizes, samplers, tangents and block compression.

use glam::{Vec2, Vec3};
use serde_json::json;
use throng_asset::Model;
use throng_asset::data::{Storage, TextureData, Vertex, Wrap};
use throng_bake::bake;

use crate::corpus::corpus;
use crate::support::*;

fn with_texture(bytes: &[u8]) -> Gltf {
    let mut gltf = Gltf::figure();
    gltf.embed_texture(bytes);
    gltf
}

fn first_texture(model: &Model) -> (TextureData, Vec<[u8; 4]>) {
    let texture = model.data().meta.textures[0];
    (texture, model.data().mip_texels(&texture, 0).into_owned())
}

fn texels_of(side: u32, color: impl Fn(u32, u32) -> [u8; 4]) -> Vec<[u8; 4]> {
    (0..side * side).map(|index| color(index % side, index / side)).collect()
}

fn noise(x: u32, y: u32) -> [u8; 4] {
    let mixed = (x * 7919 + y * 104_729 + 1).wrapping_mul(0x9e37_79b9);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) | 0xff00_0000).to_le_bytes()
}

fn gradient(x: u32, y: u32) -> [u8; 4] {
    [x as u8, y as u8, (x + y) as u8 / 2, 255]
}

fn smooth(x: u32, y: u32) -> [u8; 4] {
    [60 + x as u8 / 2, 40 + y as u8 / 2, 90, 255]
}

#[test]
fn an_image_of_any_size_keeps_its_texels() {
    for side in [2, 3, 32, 48, 100] {
        let (texture, texels) = first_texture(&with_texture(&png(side, noise)).bake());
        assert_eq!(texture.size, [side; 2]);
        assert!(texels == texels_of(side, noise), "{side}");
    }
}

#[test]
fn a_smooth_image_is_compressed_and_stays_close() {
    for side in [256, 250] {
        let model = with_texture(&png(side, smooth)).bake();
        let (texture, texels) = first_texture(&Model::from_bytes(&model.to_bytes()).unwrap());
        assert_eq!(texture.storage, Storage::Bc7 { allows_etc2: true });
        for (found, wanted) in texels.iter().zip(texels_of(side, smooth)) {
            assert!((0..4).all(|at| found[at].abs_diff(wanted[at]) <= 3), "{found:?} {wanted:?}");
        }
    }
    let mut clear = with_texture(&png(256, |x, y| [90, 40 + y as u8 / 2, 60, x as u8]));
    clear.json["materials"][0]["alphaMode"] = json!("BLEND");
    assert_eq!(first_texture(&clear.bake()).0.storage, Storage::Bc7 { allows_etc2: false });
}

#[test]
fn palettes_and_pixel_art_stay_exact() {
    let few_colors = |x: u32, y: u32| smooth(x % 16, y % 16 * 3);
    assert!(
        first_texture(&with_texture(&png(128, few_colors)).bake()).1 == texels_of(128, few_colors)
    );

    let unfiltered = "material = { name = 'cloth', filter = 'nearest' }";
    let model = with_texture(&png(256, gradient)).bake_recipe(unfiltered);
    assert!(first_texture(&model).1 == texels_of(256, gradient));

    // One block of swatches in a large image, which is smooth elsewhere.
    let swatches = |x: u32, y: u32| if x < 4 && y < 4 { noise(x, y) } else { smooth(x, y) };
    let mut gltf = with_texture(&png(256, swatches));
    assert!(first_texture(&gltf.bake()).0.storage != Storage::Rgba8);
    gltf.primitive()["attributes"]["TEXCOORD_0"] = gltf.floats(&[[1.5 / 256.0; 2]; 6]).into();
    assert!(first_texture(&gltf.bake()).1 == texels_of(256, swatches));
}

#[test]
fn a_recipe_keeps_or_sets_the_sampler() {
    let (mut gltf, folder) = (with_texture(&[]), Folder::new());
    let sampler = gltf.push("samplers", json!({"magFilter": 9728, "wrapS": 33071}));
    gltf.json["textures"][0] = json!({"sampler": sampler});
    assert_warns(&gltf.bake(), &["texture 0", "no image"]);
    folder.write("figure.glb", gltf.glb());
    folder.write("skin.png", png(16, noise));
    let with = |keys: &str| {
        let recipe = format!(
            "source = 'figure.glb'\n[[material]]\nname = 'cloth'\n\
             texture = 'skin.png'\nemissive_texture = 'skin.png'\n{keys}"
        );
        bake(folder.write("figure.toml", recipe), &Default::default())
    };
    for (keys, nearest, wrap) in [
        ("", true, [Wrap::Clamp, Wrap::Repeat]),
        ("filter = 'linear'\nwrap = 'Mirror'", false, [Wrap::Mirror; 2]),
        ("wrap = ['repeat', 'clamp']", true, [Wrap::Repeat, Wrap::Clamp]),
    ] {
        let model = with(keys).unwrap();
        let material = &model.data().meta.materials[0];
        for used in [material.base_color_texture, material.emissive_texture] {
            assert_eq!(used.map(|used| (used.nearest, used.wrap)), Some((nearest, wrap)), "{keys}");
        }
        assert_eq!(model.warnings().len(), 0);
        assert_eq!(material.base_color_texture, material.emissive_texture);
    }
    assert_says(with("filter = 'point'").unwrap_err(), &["line 6", "\"nearest\""]);
    assert_says(with("wrap = []").unwrap_err(), &["line 6", "U and V"]);
}

/// The figure faces +Z, with U along +X and V along +Y. Its map leans towards the tangent by 0.6,
/// and towards the bitangent by 0.3.
fn with_tangents(tangents: [[f32; 4]; 6], uvs: &[[f32; 2]]) -> Model {
    let mut gltf = with_texture(&png(64, |x, _| [204, 166, 222 + x as u8 % 2, 255]));
    gltf.json["materials"][0] = json!({"name": "cloth", "normalTexture": {"index": 0}});
    let attributes = [
        ("NORMAL", gltf.floats(&[[0.0, 0.0, 1.0]; 6])),
        ("TANGENT", gltf.floats(&tangents)),
        ("TEXCOORD_0", gltf.floats(uvs)),
    ];
    for (name, accessor) in attributes {
        gltf.primitive()["attributes"][name] = accessor.into();
    }
    gltf.bake()
}

/// The way in X and Y that the lowest and the highest triangle lean, as a shader finds it.
#[track_caller]
fn assert_leans(model: &Model, expected: [[f32; 2]; 2]) {
    let (data, level) = (model.data(), &model.data().meta.levels[0]);
    let corners = |triangle: [u32; 3]| triangle.map(|at| data.level_vertices(level)[at as usize]);
    let mut triangles = Vec::from_iter(data.level_triangles(level).map(corners));
    triangles.sort_by_key(|corners| corners.map(|v| i32::from(v.position[1])).iter().sum::<i32>());
    for (corners, expected) in [triangles[0], triangles[3]].into_iter().zip(expected) {
        let material = &data.meta.materials[corners[0].material()];
        let [a, b, c] = corners.map(|v: Vertex| material.uv(v.uv.map(f32::from).into()));
        let [p, q, r] = corners.map(|v| v.bind_position());
        let from_uv = glam::Mat2::from_cols(b - a, c - a).inverse();
        let along = |step: Vec2| Vec3::normalize((q - p) * step.x + (r - p) * step.y);
        let texture = &data.meta.textures[material.normal_texture.unwrap().texture as usize];
        let at = (((a + b + c) / 3.0).fract() * 64.0).as_uvec2();
        let texel = data.mip_texels(texture, 0)[(at.y * 64 + at.x) as usize];
        let [x, y, ..] = texel.map(|byte| f32::from(byte) / 127.5 - 1.0);
        let lean = (along(from_uv.x_axis) * x - along(from_uv.y_axis) * y).truncate();
        assert!(lean.abs_diff_eq(expected.into(), 0.03), "{lean} is not {expected:?}");
    }
    assert_eq!(Vec::from_iter(model.warnings()), [""; 0]);
}

#[test]
fn a_normal_map_follows_supplied_tangents() {
    let uvs_to = |end: f32| [0.0, 0.5, 1.0].map(|v| [[0.0, v * end], [end, v * end]]).concat();
    for uvs in [uvs_to(1.0), uvs_to(50.0)] {
        assert_leans(&with_tangents([[1.0, 0.0, 0.0, -1.0]; 6], &uvs), [[0.6, -0.3]; 2]);
        assert_leans(&with_tangents([[1.0, 0.0, 0.0, 1.0]; 6], &uvs), [[0.6, 0.3]; 2]);
        assert_leans(&with_tangents([[0.0, 1.0, 0.0, 1.0]; 6], &uvs), [[-0.3, 0.6]; 2]);
    }
    // The upper half reads the lower half's texels upside down, under the same tangents.
    let folded = [0.0, 1.0, 0.0].map(|v| [[0.0, v], [1.0, v]]).concat();
    assert_leans(&with_tangents([[1.0, 0.0, 0.0, 1.0]; 6], &folded), [[0.6, 0.3]; 2]);
    assert_leans(&with_tangents([[f32::NAN; 4]; 6], &uvs_to(1.0)), [[0.6, -0.3]; 2]);
}

#[test]
fn large_textures_get_a_warning_that_names_a_size() {
    let mut gltf = Gltf::figure();
    let view = gltf.view(&png(2048, |x, _| [(x / 1024) as u8 * 200, 0, 0, 255]));
    let add_map = |gltf: &mut Gltf| {
        let image = gltf.push("images", json!({"bufferView": view}));
        json!({"index": gltf.push("textures", json!({"source": image}))})
    };
    for map in ["normalTexture", "occlusionTexture", "emissiveTexture"] {
        gltf.json["materials"][0][map] = add_map(&mut gltf);
    }
    gltf.json["materials"][0]["emissiveFactor"] = json!([1, 1, 1]);
    gltf.json["materials"][0]["pbrMetallicRoughness"] =
        json!({"baseColorTexture": add_map(&mut gltf)});
    assert_warns(&gltf.bake(), &["4 textures take 86 MiB", "`texture_size = 1024`", "22 MiB"]);
    assert_eq!(gltf.bake_recipe("texture_size = 2048").warnings().len(), 0);
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn corpus_characters_make_small_files_and_textures() {
    // With the bytes of their textures as RGBA8.
    for (name, most_bytes, raw_bytes) in [
        ("fox/Fox.glb", 800_000, 5_592_404),
        ("kaykit-knight/Knight.glb", 2_500_000, 5_592_404),
        ("lumberjack/lumberjack.glb", 4_000_000, 16_777_212),
    ] {
        let model = baked(&corpus().join(name));
        let (file, textures) = (model.to_bytes().len(), model.sizes().texture_bytes);
        assert!(file < most_bytes && 3 * textures <= raw_bytes, "{name}: {file} and {textures}");
    }
}
