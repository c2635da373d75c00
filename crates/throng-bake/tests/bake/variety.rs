//! Regions, skins and outfits: what a recipe selects, and what every level makes of it.

use glam::{Mat4, Vec2, Vec3};
use serde_json::json;
use throng_asset::Model;
use throng_asset::data::{AlphaMode, MaterialData, ModelData, TextureRef, Vertex};
use throng_bake::{
    BakeCache, BakeOptions, RecipeEditor, RegionSelection, bake, bake_bytes_with_recipe,
    input_files,
};

use crate::support::*;

const RED: [u8; 4] = [200, 30, 40, 255];

/// The figure with a second part, `hat`, of the same mesh and material.
fn hatted() -> Gltf {
    let mut gltf = Gltf::waving();
    gltf.node(Some(HAND), json!({"name": "hat", "mesh": 0}));
    gltf
}

fn texel(data: &ModelData, used: TextureRef, uv: Vec2) -> [u8; 4] {
    let texture = &data.meta.textures[used.texture as usize];
    data.texel(texture, 0, [0, 1].map(|axis| (uv[axis] * texture.size[axis] as f32) as u32))
}

fn material_of<'a>(model: &'a Model, skin: usize, part: &str) -> &'a MaterialData {
    let (data, part) = (model.data(), model.part_index(part).unwrap() as u8);
    let vertex = data.vertices.iter().find(|vertex| vertex.part == part).unwrap();
    &data.skin_materials(skin)[vertex.material()]
}

/// The regions' weights at a point of a part's texture coordinates.
fn weights(model: &Model, part: &str, uv: [f32; 2]) -> [u8; 4] {
    let material = material_of(model, 0, part);
    let map = material.region_texture.map_or([255; 4], |it| texel(model.data(), it, uv.into()));
    [0, 1, 2, 3].map(|it| (u32::from(map[it]) * u32::from(material.region_weights[it]) / 255) as u8)
}

/// The weights of each triangle of full detail, from the foot up.
fn weights_by_height(model: &Model) -> Vec<u8> {
    let (data, level) = (model.data(), &model.data().meta.levels[0]);
    let corners = |it: [u32; 3]| it.map(|index| data.level_vertices(level)[index as usize]);
    let mut triangles: Vec<[Vertex; 3]> = data.level_triangles(level).map(corners).collect();
    triangles.sort_by_key(|it| it.iter().map(|vertex| i32::from(vertex.position[1])).sum::<i32>());
    triangles.iter().map(|it| data.meta.materials[it[0].material()].region_weights[0]).collect()
}

#[test]
fn a_region_of_parts_takes_no_map_and_a_later_region_wins() {
    let model = hatted().bake_recipe(
        "[[region]]\nname = 'team'\nmaterials = 'cloth'\n\
         [[region]]\nname = 'felt'\nparts = 'hat'\ncolors = ['#102030', [1, 1, 1]]",
    );
    assert!(model.regions().eq(["team", "felt"]) && model.materials().eq(["cloth"]));
    assert_eq!(
        ["body", "hat"].map(|it| weights(&model, it, [0.5; 2])),
        [[255, 0, 0, 0], [0, 255, 0, 0]]
    );
    assert_eq!(model.data().meta.regions[1].colors, [[16, 32, 48], [255; 3]]);
    assert!(model.data().meta.textures.is_empty() && model.warnings().len() == 0);
}

#[test]
fn near_takes_a_whole_gradient_and_its_share_of_an_edge_but_not_its_neighbours() {
    let mut gltf = hatted();
    gltf.embed_texture(&png(16, |x, y| match x {
        0..6 => [[122, 29, 39, 255], RED, RED, [239, 100, 102, 255]][y as usize / 4],
        // Half red and half white, in linear light.
        6 => [229, 189, 190, 255],
        7..11 => [255; 4],
        _ => [135, 70, 52, 255],
    }));
    let model = gltf.bake_recipe("[[region]]\nname = 'team'\nparts = 'body'\nnear = '#c83038'");
    let at = |x: f32, y: f32| weights(&model, "body", [x / 16.0, y / 16.0])[0];
    assert_eq!([at(2.5, 1.5), at(2.5, 7.5), at(2.5, 14.5)], [255; 3]);
    assert_eq!([at(8.5, 7.5), at(13.5, 7.5), weights(&model, "hat", [0.1; 2])[0]], [0; 3]);
    assert!(at(6.5, 7.5).abs_diff(128) < 8, "{}", at(6.5, 7.5));
    let [red, green, _, brightest] = model.data().painted_color(0, 0);
    assert!(
        (0.4..0.7).contains(&red) && green < 0.15 && (brightest - red).abs() < 1e-3,
        "{red} {green}"
    );
}

#[test]
fn vertex_colours_and_joints_select_whole_triangles() {
    let mut gltf = Gltf::waving();
    let colors = gltf.floats(
        &[[0.6, 0.01, 0.02], [0.3, 0.005, 0.01], [0.0, 0.3, 0.6]].map(|it| [it; 2]).concat(),
    );
    gltf.primitive()["attributes"]["COLOR_0"] = json!(colors);
    let by_color =
        weights_by_height(&gltf.bake_recipe("region = { name = 'a', near = '#c01c28' }"));
    assert!(by_color[..2] == [255; 2] && by_color[3] == 0, "{by_color:?}");
    let by_joint = weights_by_height(&gltf.bake_recipe("region = { name = 'a', joints = 'arm' }"));
    assert_eq!(by_joint, [64, 64, 128, 191]);
    assert_eq!(
        weights_by_height(&gltf.bake_recipe("region = { name = 'a', joints = 'hips' }")),
        [255; 4]
    );
}

#[test]
fn four_masks_keep_their_weights_in_every_mip_level_and_are_watched() {
    let folder = Folder::new();
    folder.write("figure.glb", hatted().glb());
    let mask = folder.write(
        "mask.png",
        png(16, |x, _| std::array::from_fn(|it| 255 * u8::from(x as usize / 4 == it))),
    );
    let entry = |it| format!("[[region]]\nname = '{it}'\nmask = 'mask.png'\nchannel = '{it}'\n");
    let entries = ["red", "green", "blue", "alpha"].map(entry).concat();
    let recipe = folder.write("figure.toml", format!("source = 'figure.glb'\n{entries}"));
    let model = bake(&recipe, &BakeOptions::new()).unwrap();
    assert_eq!(
        [0.1, 0.9].map(|u| weights(&model, "hat", [u, 0.5])),
        [[255, 0, 0, 0], [0, 0, 0, 255]]
    );
    let [texture] = model.data().meta.textures[..] else { panic!("the parts share one map") };
    assert_eq!(model.data().texel(&texture, 4, [0; 2]), [64; 4]);
    assert!(input_files(&recipe, &BakeOptions::new()).contains(&mask));
}

#[test]
fn a_faulty_entry_is_named_with_its_line() {
    let five: String =
        (0..5).map(|it| format!("[[region]]\nname = 'r{it}'\nparts = 'hat'\n")).collect();
    let options = "options = [{ name = 'a' }, { name = 'b' }]";
    let many: String =
        (0..24).map(|it| format!("[[outfit]]\nname = 'o{it}'\n{options}\n")).collect();
    let cases: [(&str, &[&str]); 13] = [
        ("[[region]]\nname = 'a'\nparts = 'hut'", &["line 4", "nearest is \"hat\""]),
        ("[[region]]\nname = 'a'\nmaterials = 'clth'", &["line 4", "nearest is \"cloth\""]),
        ("[[region]]\nname = 'a'", &["line 2", "selects nothing"]),
        ("[[region]]\nname = 'a'\nnear = 'red'", &["line 4", "#rrggbb"]),
        ("[[region]]\nname = 'a'\nmask = 'lost.png'", &["line 4", "lost.png"]),
        (&five, &["line 15", "at most 4 regions"]),
        ("[[skin]]\nname = 'a'\nmaterial = { name = 'clth' }", &["line 4", "\"cloth\""]),
        ("[[skin]]\nname = 'default'\nmaterial = { name = 'cloth' }", &["line 3", "own skin"]),
        (
            "skin = { name = 'a', material = { name = 'cloth', team_color = 1 } }",
            &["all skins share"],
        ),
        ("outfit = { name = 'a', options = 'hat' }", &["line 2", "2 to 32 options"]),
        ("outfit = { name = 'a', options = ['hat', 'hat'] }", &["is named \"hat\" too"]),
        (
            "[[outfit]]\nname = 'a'\noptions = ['hat', 'body']\n[[outfit]]\nname = 'b'\noptions = ['hat', 'body']",
            &["line 7", "in the outfit \"a\" already"],
        ),
        (&many, &["line 72", "23 bits"]),
    ];
    for (recipe, parts) in cases {
        assert_says(hatted().try_recipe(recipe).unwrap_err(), parts);
    }
    let model = hatted().bake_recipe("[[region]]\nname = 'a'\nnear = '#00ff00'");
    assert_warns(&model, &["region \"a\"", "line 3", "selects nothing"]);
}

#[test]
fn skins_come_from_variants_and_from_the_recipe() {
    let mut gltf = hatted();
    gltf.embed_texture(&png(4, |x, _| [60 * x as u8, 0, 0, 255]));
    let gold = json!({"baseColorFactor": [1, 0.5, 0, 1], "roughnessFactor": 0.25});
    gltf.push(
        "materials",
        json!({"name": "gold", "pbrMetallicRoughness": gold, "alphaMode": "BLEND"}),
    );
    gltf.json["extensionsUsed"] = json!(["KHR_materials_variants"]);
    gltf.json["extensions"] =
        json!({"KHR_materials_variants": {"variants": [{"name": "rich"}, {"name": "poor"}]}});
    let mappings = json!([{"material": 1, "variants": [0]}, {"material": 0, "variants": [1]}]);
    gltf.primitive()["extensions"] = json!({"KHR_materials_variants": {"mappings": mappings}});
    let model = gltf.bake_recipe(
        "[[skin]]\nname = 'night'\n[[skin.material]]\nname = 'cloth'\ncolor = '#0000ff'\nunlit = true\n\
         [[skin]]\nname = 'rich'\nmaterial = { name = 'gold', metallic = 0.5 }",
    );
    assert!(model.skins().eq(["poor", "rich", "night"]) && model.warnings().len() == 0);
    let colors = [0, 1, 2].map(|skin| model.data().skin_color(skin, 0));
    assert_eq!(colors, [[255; 4], [255, 188, 0, 255], [0, 0, 255, 255]]);
    let [poor, rich, night] = [0, 1, 2].map(|skin| material_of(&model, skin, "hat"));
    assert_eq!((rich.roughness, rich.metallic, rich.base_color_texture), (0.25, 0.5, None));
    assert_eq!((poor.alpha_mode, rich.alpha_mode), (AlphaMode::Mask(0.0), AlphaMode::Blend));
    assert!(night.unlit && !poor.unlit && night.base_color_texture.is_some());
}

#[test]
fn a_skin_keeps_the_vertex_colours_that_a_black_one_hides() {
    let mut gltf = Gltf::waving();
    let colors = gltf.floats(&[0.0, 0.0, 1.0, 1.0, 1.0, 1.0].map(|it| [it, 1.0, 1.0]));
    gltf.primitive()["attributes"]["COLOR_0"] = json!(colors);
    let model = gltf.bake_recipe(
        "material = { name = 'cloth', color = '#000000' }\nskin = { name = 'a', material = { name = 'cloth', color = '#ffffff' } }",
    );
    for (index, vertex) in model.data().vertices.iter().enumerate() {
        let red = if vertex.bind_position().y < -0.5 { 0 } else { 255 };
        assert_eq!(model.data().skin_color(1, index), [red, 255, 255, 255]);
    }
}

#[test]
fn an_outfit_loses_the_options_that_are_left_out() {
    let outfit = "outfit = { name = 'top', options = ['hat', { name = 'none' }, { name = 'all', parts = ['hat', 'body'] }] }";
    let model = hatted().bake_recipe(outfit);
    assert!(model.outfits().eq(["top"]) && model.outfit_options(0).eq(["hat", "none", "all"]));
    assert_eq!(
        model.data().meta.outfits[0].options[2].parts,
        ["hat", "body"].map(|it| model.part_index(it).unwrap() as u32)
    );
    let model = hatted().bake_recipe(&format!("leave_out = 'hat'\n{outfit}"));
    assert!(model.outfit_options(0).eq(["none", "all"]));
}

#[test]
fn parts_of_another_file_follow_the_models_joints() {
    // Its joints are listed in another order, and it has a mesh on a node of its own.
    let mut other = Gltf::figure();
    other.json["nodes"][BODY]["name"] = json!("coat");
    let binds =
        other.floats(&[-1.0, 0.0].map(|y| Mat4::from_translation(Vec3::Y * y).to_cols_array()));
    other.json["skins"][0] = json!({"joints": [ARM, HIPS], "inverseBindMatrices": binds});
    other.primitive()["attributes"]["JOINTS_0"] =
        json!(other.accessor(&[1, 0, 0, 0].repeat(6), 5121, 6, "VEC4"));
    other.node(Some(HAND), json!({"name": "hat", "mesh": 0}));

    let folder = Folder::new();
    folder.write("figure.glb", Gltf::waving().glb());
    let file = folder.write("more/coat.glb", other.glb());
    let recipe = folder.write("figure.toml", "source = 'figure.glb'\nparts_from = 'more'");
    let model = bake(&recipe, &BakeOptions::new()).unwrap();
    assert!(
        model.parts().eq(["body", "hat", "coat"])
            && model.joint_count() == hatted().bake().joint_count()
    );
    let [own, whole] = [&model, &hatted().bake()].map(|it| positions(it, 0, 1.3));
    assert!(furthest(&own, &whole).max(furthest(&whole, &own)) < 0.01);
    assert!(input_files(&recipe, &BakeOptions::new()).contains(&file));

    other.json["nodes"][ARM]["translation"] = json!([0, 100, 0]);
    folder.write("more/coat.glb", other.glb());
    assert_says(
        bake(&recipe, &BakeOptions::new()).unwrap_err(),
        &["coat.glb", "other lengths, units or axes"],
    );
    for node in [0, HIPS, ARM] {
        other.json["nodes"][node]["name"] = json!(format!("bone{node}"));
    }
    folder.write("more/coat.glb", other.glb());
    assert_says(
        bake(&recipe, &BakeOptions::new()).unwrap_err(),
        &["coat.glb", "follows the joint \"bone"],
    );
}

#[test]
fn the_editor_adds_renames_and_removes_regions() {
    for recipe in ["# 1\n", "region = { name = 'old', parts = 'body' } # 1\n"] {
        let folder = Folder::new();
        folder.write("figure.toml", format!("source = 'figure.glb'\n{recipe}"));
        let source = folder.write("figure.glb", hatted().glb());
        let mut editor = RecipeEditor::open(source, &BakeOptions::new()).unwrap();
        let before = Vec::from_iter(editor.region_selections());
        let mut selection = RegionSelection::new("felt");
        assert_says(editor.add_region_selection(&selection).unwrap_err(), &["selects nothing"]);
        (selection.parts, selection.near) = (vec!["hat".into()], vec![[250, 251, 252]]);
        editor.add_region_selection(&selection).unwrap();
        editor.add_region_selection(&selection).unwrap();
        editor.set_region_tolerance(before.len() + 1, 0.25).unwrap();
        editor.rename_region("felt", "team").unwrap();
        (selection.region, selection.tolerance) = ("team".into(), 0.25);
        assert_eq!(editor.region_selections().last(), Some(selection));
        let model = editor.bake(&BakeOptions::new()).unwrap();
        assert_eq!(weights(&model, "hat", [0.5; 2])[model.region_index("team").unwrap()], 255);

        assert_says(editor.remove_region("tem").unwrap_err(), &["nearest is \"team\""]);
        assert_says(editor.remove_region_selection(9).unwrap_err(), &["no region entry 9"]);
        editor.remove_region_selection(before.len()).unwrap();
        editor.remove_region("team").unwrap();
        assert!(editor.region_selections().eq(before) && editor.text().contains("# 1"));
    }
}

#[test]
fn a_cache_follows_a_change_of_region_skin_or_outfit() {
    let recipe = |[part, color, option]: [&str; 3]| {
        format!(
            "source = 'a.glb'\nregion = {{ name = 'a', parts = '{part}' }}\nlevels.min_triangles = 2\n\
             skin = {{ name = 'b', material = {{ name = 'cloth', color = '{color}' }} }}\n\
             outfit = {{ name = 'c', options = ['{option}', {{ name = 'none' }}] }}"
        )
    };
    let (glb, cached) = (hatted().glb(), BakeOptions::new().cache(&BakeCache::new()));
    for words in [
        ["hat", "#ff0000", "hat"],
        ["body", "#ff0000", "hat"],
        ["body", "#00ff00", "hat"],
        ["body", "#00ff00", "body"],
    ] {
        let [reused, fresh] = [&cached, &BakeOptions::new()]
            .map(|options| bake_bytes_with_recipe("a", &glb, &recipe(words), options).unwrap());
        assert!(reused.data() == fresh.data(), "{words:?}");
    }
}
